package sync

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
)

const replacementRequested = "its replacement was requested"

// whyDoomed says why a member is to be replaced. A live one is replaced by adding first, and a dead one by removing first.
func (c *cluster) whyDoomed(m *member) string {
	patience := c.Spec.ReplaceUnschedulableAfter
	switch {
	case m.lost != "":
		return m.lost
	case m.claim != nil && m.claim.Terminating():
		return "its PVC is being deleted"
	case c.corrupt(m) && c.corruptionIsClear():
		return "its data is corrupt"
	case slices.ContainsFunc(c.requested(v1alpha1.RequestReplace), func(target string) bool { return target == m.name || target == m.id }):
		return replacementRequested
	case patience != nil && m.voter && c.unschedulableFor(m) > patience.Duration:
		return "its Pod has found no node for " + patience.Duration.String()
	case c.Spec.InMemory() && m.live() && m.started:
		return c.whyRecreate(m)
	}
	return ""
}

// corruptionIsClear: a quorum agrees on the data. Otherwise the accused may be the ones who are right.
func (c *cluster) corruptionIsClear() bool {
	return len(c.where(func(m *member) bool { return m.voter && !c.corrupt(m) })) >= quorum(len(c.voters()))
}

func (c *cluster) unschedulableFor(m *member) time.Duration {
	if !m.live() {
		return 0
	}
	if scheduled := m.pod.Status.Condition(corev1.PodScheduled); scheduled.Reason == corev1.PodReasonUnschedulable {
		return c.now.Sub(scheduled.LastTransitionTime)
	}
	return 0
}

// removeDead goes before adding, which etcd refuses while one of three voters is down.
func (c *cluster) removeDead() *step {
	dead := cmp.Or(
		c.first(func(m *member) bool { return m.lost != "" }),
		// One that is Ready and has merely not answered is still a good copy, unless the user says otherwise.
		c.first(func(m *member) bool {
			return m.doomed != "" && m.voter && !m.healthy && (m.report != nil || !m.ready() || m.doomed == replacementRequested)
		}))
	if dead == nil {
		return nil
	}
	return c.remove(dead, "Replacing", dead.doomed)
}
