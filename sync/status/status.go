// Package status builds an EtcdCluster's status. It comes last in a sync, so nothing in that sync decides on it.
package status

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/sync/access"
	"github.com/etcd-hook/etcd-hook/sync/backup"
	"github.com/etcd-hook/etcd-hook/sync/message"
	"github.com/etcd-hook/etcd-hook/sync/plan"
	"github.com/etcd-hook/etcd-hook/sync/state"
)

// Inputs is what the stages before have worked out.
type Inputs struct {
	State   *state.State
	Outcome plan.Outcome
	Access  access.Result
	Backup  backup.Result
	// Children is the answer.
	Children *children.Set
	// Steps are those that this replica has taken lately, and status may not show.
	Steps []v1alpha1.Step
}

// Build returns the status. It holds nothing that changes on an idle cluster, since each change is a write.
func Build(in Inputs) *v1alpha1.ClusterStatus {
	s := in.State
	status := &v1alpha1.ClusterStatus{
		Selector:              labels.Set(s.MemberSelector()).String(),
		Endpoint:              s.Endpoint(),
		ClusterID:             s.ClusterID,
		Founders:              s.Status.Founders,
		Defaults:              s.Status.Defaults,
		QuotaBytes:            s.Usage.LowestQuota,
		CA:                    s.Certificates.CA,
		RootCredentials:       in.Access.RootCredentials,
		Access:                in.Access.Status,
		LoadBalancerAddresses: s.LoadBalancer,
		WrongImage:            s.Versions.WrongImage,
		LastRestart:           s.Restart.Digest,
		Backup:                in.Backup.Status,
		Compaction:            s.Status.Compaction,
		Recovery:              s.Status.Recovery,
		RecentSteps:           mergeSteps(s.Status.RecentSteps, in.Steps),
	}
	if s.RecoverFrom.Spent {
		status.SpentRecoverFrom = s.RecoverFrom.Value
	}
	recordOutcome(status, s, in.Outcome)
	recordMembers(status, s)

	availability := judgeAvailability(s, in.Outcome.Step)
	conditions := []metav1.Condition{
		availability.Condition,
		progressing(s, in.Outcome),
		degraded(s, in.Outcome.Step, availability, in.Access.Problem, status.Compaction),
		metadataApplied(in.Children),
		resilient(s, availability.Condition),
	}
	for _, optional := range []*metav1.Condition{in.Access.Condition, in.Backup.Condition} {
		if optional != nil {
			conditions = append(conditions, *optional)
		}
	}
	status.Conditions = message.Stamp(conditions, s.Status.Conditions, s.Generation, s.Now)
	return status
}

// recordOutcome writes what later syncs must know of this one.
func recordOutcome(status *v1alpha1.ClusterStatus, s *state.State, outcome plan.Outcome) {
	switch action := outcome.Action.(type) {
	case plan.Found:
		status.Founders, status.Defaults = action.Founders, v1alpha1.CurrentDefaults
	case plan.AdvanceRecovery:
		if status.Recovery = &action.Recovery; action.Phase == v1alpha1.RecoveryStopping {
			status.SpentRecoverFrom = s.RecoverFrom.Value
		}
	}
	if outcome.CompactedTo != 0 {
		status.Compaction = &v1alpha1.Compaction{Time: metav1.NewTime(s.Now), Revision: outcome.CompactedTo}
	}
}

func recordMembers(status *v1alpha1.ClusterStatus, s *state.State) {
	if s.Phase.Formed() {
		status.NextMember = int32(s.NextMember)
	}
	if s.Leader != nil {
		status.Leader = s.Leader.Name
	}
	quorumIsLost := !s.View.Quorum && !s.KubeletSeesQuorum()
	for _, m := range s.Members {
		entry := v1alpha1.MemberStatus{
			Name: m.Name, MemberFacts: m.Facts, Node: m.Node(), DownSince: metav1.NewTime(m.DownSince),
		}
		if quorumIsLost {
			entry.Revision = m.Revision()
		}
		status.Members = append(status.Members, entry)
		if m.Ran.Known() {
			status.Version = s.Versions.Lowest.String()
		}
		if m.Pod != nil {
			status.Replicas++
		}
		if m.Voter && m.Healthy {
			status.ReadyMembers++
		}
	}
}
