package sync

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
)

// report builds the status. It holds nothing that changes on an idle cluster, since each change is a write.
func (c *cluster) report(step *step, set *children.Set) *v1alpha1.ClusterStatus {
	status := &v1alpha1.ClusterStatus{
		Selector:         labels.Set(c.MemberSelector()).String(),
		Endpoint:         c.Endpoint(),
		ClusterID:        c.clusterID(),
		Founders:         slices.Concat(c.Status.Founders, step.founders),
		Defaults:         c.Status.Defaults,
		QuotaBytes:       c.usage.lowestQuota,
		CA:               c.certificates.ca,
		RootCredentials:  c.rootCredentials(step),
		Backup:           c.backups.status,
		Compaction:       c.compaction(),
		Recovery:         cmp.Or(step.recovery, c.Status.Recovery),
		SpentRecoverFrom: c.spentRecoverFrom(step),
	}
	if step.founders != nil {
		status.Defaults = v1alpha1.CurrentDefaults
	}
	if c.formed {
		status.NextMember = int32(c.nextMember())
	}
	if c.first(func(m *member) bool { return m.ran.Known() }) != nil {
		status.Version = c.path.lowest.String()
	}
	if c.leader != nil {
		status.Leader = c.leader.name
	}
	for _, m := range c.where(func(*member) bool { return true }) {
		entry := v1alpha1.MemberStatus{Name: m.name, MemberFacts: c.facts(m), DownSince: metav1.NewTime(c.downSince(m))}
		if !c.view.Quorum && !c.kubeletSeesQuorum() {
			entry.Revision = c.revision(m)
		}
		status.Members = append(status.Members, entry)
		if m.pod != nil {
			status.Replicas++
		}
		if m.voter && m.healthy {
			status.ReadyMembers++
		}
	}

	available := c.available(step)
	conditions := []metav1.Condition{available, c.progressing(step), c.degraded(step, available), metadataApplied(set)}
	if c.backups.condition != nil {
		conditions = append(conditions, *c.backups.condition)
	}
	status.Conditions = stamp(conditions, c.Status.Conditions, c.Generation, c.now)
	return status
}

func (c *cluster) clusterID() string { return cmp.Or(c.Status.ClusterID, c.view.ClusterID.String()) }

// stamp gives conditions their generation, and the time at which their status last changed.
func stamp(conditions, before []metav1.Condition, generation int64, now time.Time) []metav1.Condition {
	for i := range conditions {
		condition := &conditions[i]
		condition.ObservedGeneration = generation
		if !condition.LastTransitionTime.IsZero() {
			continue
		}
		condition.LastTransitionTime = metav1.NewTime(now)
		if old := meta.FindStatusCondition(before, condition.Type); old != nil && old.Status == condition.Status {
			condition.LastTransitionTime = old.LastTransitionTime
		}
	}
	return conditions
}

func (c *cluster) facts(m *member) v1alpha1.MemberFacts {
	facts := v1alpha1.MemberFacts{ID: m.id, Version: m.ran.String(), Role: v1alpha1.Follower}
	if m == c.leader {
		facts.Role = v1alpha1.Leader
	} else if !m.voter {
		facts.Role = v1alpha1.Learner
	}
	switch {
	case m.healthy:
		facts.Health = v1alpha1.Healthy
	case m.lost != "":
		facts.Health = v1alpha1.Lost
	case !m.started && m.trouble() == "":
		facts.Health = v1alpha1.Starting
	case !m.live():
		facts.Health = v1alpha1.Stopped
	case m.report == nil && m.ready():
		facts.Health = v1alpha1.Unreachable
	default:
		facts.Health = v1alpha1.Unhealthy
	}
	return facts
}

// downSince is when a member stopped serving, or the zero time if it serves.
// It outlasts a new Pod, so a member whose Pods keep failing does not look as if it had only just stopped.
func (c *cluster) downSince(m *member) time.Time {
	if health := c.facts(m).Health; health == v1alpha1.Healthy || health == v1alpha1.Unreachable {
		return time.Time{}
	}
	for _, before := range c.Status.Members {
		if before.Name == m.name && !before.DownSince.IsZero() {
			return before.DownSince.Time
		}
	}
	return c.now
}
