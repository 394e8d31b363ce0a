package record

import (
	"strings"
	"time"

	mc "github.com/etcd-hook/etcd-hook/metacontroller"
)

// Task is the record on a task Pod. It never changes.
type Task struct {
	// Inputs is a digest of the user's settings that the Pod was made from.
	Inputs string
	// Target names the member that a defragmentation works on.
	Target string
}

// ReadTask returns the zero value if there is no Pod.
func ReadTask(pod *mc.Meta) Task { return Task{pod.Declared(InputsKey), pod.Declared(TargetKey)} }

// Encode is the inverse of ReadTask.
func (t Task) Encode() Annotations { return Annotations{InputsKey: t.Inputs, TargetKey: t.Target} }

// ClientService is the record on the Service for applications.
type ClientService struct {
	// Closed says that it leads to no member, because the cluster is still being founded.
	Closed bool
}

// ReadClientService returns the zero value if there is no Service.
func ReadClientService(service *mc.Meta) ClientService {
	return ClientService{service.Declared(FoundingKey) != ""}
}

// Encode is the inverse of ReadClientService.
func (s ClientService) Encode() Annotations { return Annotations{FoundingKey: encodeBool(s.Closed)} }

// PeerService is the record on the headless Service. Nothing reads it: what counts is that the Service changes.
type PeerService struct {
	// Launching names the members that wait to be in DNS.
	Launching []string
}

// Encode returns its annotations.
func (s PeerService) Encode() Annotations {
	return Annotations{LaunchingKey: strings.Join(s.Launching, ",")}
}

// Budget is the record on the PodDisruptionBudget.
type Budget struct {
	// Learners names those that the budget already counts as voters.
	Learners []string
}

// ReadBudget returns the zero value if there is no budget.
func ReadBudget(budget *mc.Meta) Budget {
	return Budget{strings.FieldsFunc(budget.Declared(LearnersKey), func(r rune) bool { return r == ',' })}
}

// Encode is the inverse of ReadBudget.
func (b Budget) Encode() Annotations { return Annotations{LearnersKey: strings.Join(b.Learners, ",")} }

// Snapshot is the record on an EtcdSnapshot that a schedule has made.
type Snapshot struct {
	// FromSchedule is false for a snapshot that a user has asked for.
	FromSchedule bool
	// Scheduled is its time in the schedule, or zero if that cannot be read.
	Scheduled time.Time
}

// ReadSnapshot reads an EtcdSnapshot that is a cluster's child.
func ReadSnapshot(snapshot *mc.Meta) Snapshot { return parseSnapshot(snapshot.Declared(ScheduledKey)) }

// ReadParentSnapshot reads the annotations of an EtcdSnapshot that is the parent of a sync.
func ReadParentSnapshot(annotations map[string]string) Snapshot {
	return parseSnapshot(annotations[ScheduledKey])
}

func parseSnapshot(value string) Snapshot {
	scheduled, _ := time.Parse(time.RFC3339, value)
	return Snapshot{FromSchedule: value != "", Scheduled: scheduled}
}

// Encode is the inverse of ReadSnapshot.
func (s Snapshot) Encode() Annotations {
	return Annotations{ScheduledKey: s.Scheduled.UTC().Format(time.RFC3339)}
}
