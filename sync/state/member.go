package state

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/children/pod"
	"github.com/etcd-hook/etcd-hook/children/record"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
	"github.com/etcd-hook/etcd-hook/internal/space"
	"github.com/etcd-hook/etcd-hook/sync/pods"
)

// Member is one name, with whatever exists for it. Any of the pointers may be nil.
type Member struct {
	Name   string
	Number int

	Pod         *children.Pod
	Claim       *children.Claim
	Resource    *children.Member // the EtcdMember
	PodRecord   record.Pod
	ClaimRecord record.Claim

	Listed   *etcd.Member
	Report   *etcd.Report
	Metrics  *etcd.Metrics
	Endpoint etcd.Endpoint

	// Who it is. identify sets these.

	ID    string
	Voter bool
	// Ran is the version that it last ran, and PodVersion the one that its Pod has now.
	Ran, PodVersion etcd.Version
	// RanImage is the spec.image that Ran came from, if any.
	RanImage string
	// Gone says that etcd no longer lists it, or that a recovery has left it behind.
	Gone bool
	// Reserved says that etcd lists it as a learner, but does not have its peer URL yet.
	Reserved bool
	// Started says that its volume has held data, or may have, so it must never start on an empty one.
	Started bool
	// Unverified says that nothing tells whose data is on its volume, and that it has not answered, which would tell.
	Unverified bool
	// OwnClaim says that the hook created its PVC for this EtcdCluster.
	OwnClaim bool
	// MayGetNewClaim says that it is a founder whose Pod has never had a node, in a cluster that has never formed.
	MayGetNewClaim bool
	// PodHoldsData says that a new Pod would not find its data, so only the image can change.
	PodHoldsData bool

	// How it is. judgeHealth sets these.

	// Healthy says that it answers, follows a leader and keeps up. A voter also serves linearizable reads.
	Healthy bool
	// Steady says that it is healthy, and that nothing under way is about to stop it. Only steady voters count
	// towards quorum.
	Steady                 bool
	Corrupt, Defragmenting bool
	// Hung says that it has been failing for longer than any defragmentation takes.
	Hung bool
	// Lost says why it has no usable data.
	Lost string
	// NodeIsSilent says that its Pod's node has stopped reporting. Even if its etcd runs on, it gets no clients.
	NodeIsSilent bool
	// StrandedSince is set while its node is silent, or its Pod finds none. Its data may be intact.
	StrandedSince time.Time
	// Trouble says what keeps its etcd from running, if the kubelet or the scheduler has told.
	Trouble string

	// What it needs. judgeNeeds sets these.

	Facts v1alpha1.MemberFacts
	// DownSince is when it stopped serving. It is zero while it serves.
	DownSince time.Time
	// Stalled says that it has been failing for a long time in which a majority has served, so the fault is its own.
	Stalled bool
	// WrongClass says that its PVC is stuck without a volume, and that the spec now names another StorageClass.
	WrongClass bool
	// VolumeSize is what its volume has, or will have when it is made.
	VolumeSize resource.Quantity
	// Specified is the budget that the spec gives it on that volume.
	Specified space.Budget
	// KeepsQuota says that the specified quota is lower than the present one, and that the data may not fit it.
	KeepsQuota bool
	// WantedVersion is the version that its Pod should have now, and WantedImage the spec.image for that, if any.
	WantedVersion etcd.Version
	WantedImage   string
	// RecreateReason names a change that only a new Pod can take.
	RecreateReason string
	// ReplaceReason says why another member must take its place. A lost member always has one.
	ReplaceReason string
}

// dataID is the ID under which it was seen to start.
func (m *Member) dataID() string { return cmp.Or(m.ClaimRecord.MemberID, m.PodRecord.MemberID) }

// Live reports whether it has a Pod that is not on its way out.
func (m *Member) Live() bool { return pods.Live(m.Pod) }

// Ready reports whether its Pod is live and Ready.
func (m *Member) Ready() bool { return m.Live() && pods.Ready(m.Pod) }

// Container returns the status of etcd's container, or the zero value if it has no Pod.
func (m *Member) Container() children.ContainerStatus {
	if m.Pod == nil {
		return children.ContainerStatus{}
	}
	return m.Pod.Status.Container(pod.EtcdContainer)
}

// Running reports whether the kubelet says that its etcd runs.
func (m *Member) Running() bool { return m.Live() && m.Container().State.Running != nil }

// RunningSince returns the zero time if the kubelet has not reported that it runs.
func (m *Member) RunningSince() time.Time {
	return cmp.Or(m.Container().State.Running, &children.ContainerEvent{}).StartedAt
}

// Node returns "" unless its Pod has been given one.
func (m *Member) Node() string {
	if m.Pod == nil {
		return ""
	}
	return m.Pod.Spec.NodeName
}

// FindsNoNode reports whether it is stranded because the scheduler has no place for its Pod.
func (m *Member) FindsNoNode() bool { return !m.StrandedSince.IsZero() && !m.NodeIsSilent }

// AwaitsSidecar reports whether a container other than etcd's keeps its Pod from being Ready.
func (m *Member) AwaitsSidecar() bool {
	return m.Live() && !m.Ready() && len(m.Pod.Status.UnreadyBesides(pod.EtcdContainer)) > 0
}

// Marked reports whether its Pod is marked as the next to restart.
func (m *Member) Marked() bool { return m.Live() && m.PodRecord.Restart != "" }

// AwaitsLaunch reports whether its Pod has the launcher, and the launcher has not failed or handed over to etcd.
func (m *Member) AwaitsLaunch() bool {
	if !m.Live() || m.PodRecord.Launch.Program == "" || m.Started {
		return false
	}
	container := m.Container()
	// On a volume that is mounted noexec, containerd reports an exit, and CRI-O creates no container.
	refused := container.State.Waiting != nil && container.State.Waiting.Reason == "CreateContainerError"
	return container.Exit() == nil && container.RestartCount == 0 && !refused
}

// CannotBootstrap reports whether its Pod, as the kubelet sees it, would exit if it found its volume empty.
func (m *Member) CannotBootstrap() bool { return m.Pod != nil && record.CannotBootstrap(&m.Pod.Meta) }

// Upgrading reports whether its image has changed, and the old process still answers.
func (m *Member) Upgrading() bool { return m.Report != nil && m.Report.Version != m.PodVersion }

// HoldsLastCopy reports whether only its Pod keeps its PVC from vanishing.
func (m *Member) HoldsLastCopy() bool { return m.Pod != nil && m.Claim != nil && m.Claim.Terminating() }

// ToBeReplaced reports whether it has a ReplaceReason.
func (m *Member) ToBeReplaced() bool { return m.ReplaceReason != "" }

// Members is a list of members, sorted by number.
type Members []*Member

// Where returns a new list of those that pass the test.
func (list Members) Where(test func(*Member) bool) Members {
	var found Members
	for _, m := range list {
		if test(m) {
			found = append(found, m)
		}
	}
	return found
}

// First returns the first that passes the test, or nil.
func (list Members) First(test func(*Member) bool) *Member {
	if i := slices.IndexFunc(list, test); i >= 0 {
		return list[i]
	}
	return nil
}

// Last returns the last that passes the test, or nil.
func (list Members) Last(test func(*Member) bool) *Member {
	for _, m := range slices.Backward(list) {
		if test(m) {
			return m
		}
	}
	return nil
}

// Any reports whether one passes the test.
func (list Members) Any(test func(*Member) bool) bool { return slices.ContainsFunc(list, test) }

// Count counts those that pass the test.
func (list Members) Count(test func(*Member) bool) (count int) {
	for _, m := range list {
		if test(m) {
			count++
		}
	}
	return count
}

// Without returns a new list that lacks one member.
func (list Members) Without(left *Member) Members {
	return list.Where(func(m *Member) bool { return m != left })
}

// Healthy returns those that are healthy.
func (list Members) Healthy() Members { return list.Where(func(m *Member) bool { return m.Healthy }) }

// Unhealthy returns the others.
func (list Members) Unhealthy() Members {
	return list.Where(func(m *Member) bool { return !m.Healthy })
}

// Steady returns those that are steady.
func (list Members) Steady() Members { return list.Where(func(m *Member) bool { return m.Steady }) }

// PerNode groups them by the node of their Pods. Those without one are under "".
func (list Members) PerNode() map[string]Members {
	groups := map[string]Members{}
	for _, m := range list {
		groups[m.Node()] = append(groups[m.Node()], m)
	}
	return groups
}

// Nodes returns the nodes that their Pods are on, sorted.
func (list Members) Nodes() []string {
	perNode := list.PerNode()
	delete(perNode, "")
	return sortedKeys(perNode)
}

// Names returns their names.
func (list Members) Names() []string {
	names := make([]string, len(list))
	for i, m := range list {
		names[i] = m.Name
	}
	return names
}
