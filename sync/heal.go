package sync

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
)

// stalledAfter is how long a member may fail to serve while the others do, before it is restarted.
const stalledAfter = 2 * time.Minute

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
		return "its replacement was requested"
	case patience != nil && m.voter && c.unschedulableFor(m.pod) > patience.Duration:
		return "its Pod has found no node for " + patience.Duration.String()
	case c.tooSmallToJoin(m):
		return "its quota would be too small for the data"
	case c.hasWrongClass(m):
		return "its PVC got no volume, and storage.storageClassName has changed"
	case c.Spec.InMemory() && m.live() && m.started:
		if c.stalled(m) {
			return "it has stopped serving"
		}
		return c.whyRecreate(m)
	}
	return ""
}

// corruptionIsClear: a quorum agrees on the data. Otherwise the accused may be the ones who are right.
func (c *cluster) corruptionIsClear() bool {
	return len(c.where(func(m *member) bool { return m.voter && !c.corrupt(m) })) >= quorum(len(c.voters()))
}

// whyStuck says why only a new process or Pod can mend a member whose spec has not changed.
func (c *cluster) whyStuck(m *member) string {
	if m.healthy || !m.live() || m.ready() || !m.voter || m.lost != "" || c.corrupt(m) {
		return ""
	}
	if c.stalled(m) || c.overdue(m) && (m.report == nil || c.defragmenting(m)) {
		return "it has stopped serving"
	}
	// The exit code of a killed process depends on how far etcd got, so only how long it ran tells.
	exit := cmp.Or(m.container().State.Terminated, m.container().LastState.Terminated)
	killedByProbe := exit != nil && exit.ExitCode != 0 && exit.Reason != "OOMKilled" && exit.FinishedAt.Sub(exit.StartedAt) > stalledAfter
	if killedByProbe && m.report == nil && !c.podHoldsData(m) && !children.AllowsSlowStart(m.pod) {
		return "its Pod gives etcd too little time to open its database"
	}
	return ""
}

// failingFor says how long a process that has served has been failing its readiness probe. One that has never served
// does not count: it may be opening or receiving a large database, which a restart would only begin again.
func (c *cluster) failingFor(m *member) time.Duration {
	if !m.running() {
		return 0
	}
	// Only the kubelet changes this condition, so a silent node does not show here.
	failing := m.pod.Status.Condition(corev1.ContainersReady)
	if failing.Status != corev1.ConditionFalse || failing.LastTransitionTime.Sub(m.runningSince()) <= 2*time.Second {
		return 0
	}
	return c.now.Sub(failing.LastTransitionTime)
}

// stalled: it has been failing for a long time in which a majority has served, so the fault is its own.
func (c *cluster) stalled(m *member) bool {
	othersServing := c.where(func(other *member) bool {
		return other.voter && other.ready() && c.now.Sub(other.pod.Status.Condition(corev1.PodReady).LastTransitionTime) > stalledAfter
	})
	return !m.healthy && !c.defragmenting(m) && c.leader != nil && c.failingFor(m) > stalledAfter && len(othersServing) >= quorum(len(c.voters()))
}

// overdue: it has been failing for longer than any defragmentation takes. The liveness probe would
// see to a process that hangs, but begins only hours after its start.
func (c *cluster) overdue(m *member) bool { return c.failingFor(m) > children.LongestPause(m.quota()) }

// deposeStalled lets a leader that goes on sending heartbeats, but cannot serve, be restarted like any member.
func (c *cluster) deposeStalled() *step {
	if why := c.whyStuck(c.leader); why != "" && c.connectedVoters(c.leader) >= quorum(len(c.voters())) {
		return c.moveLeader("Rolling", why)
	}
	return nil
}

// removeDead goes before adding, which needs a quorum of the larger cluster to be up.
func (c *cluster) removeDead() *step {
	dead := cmp.Or(
		c.first(func(m *member) bool { return m.lost != "" }),
		// One that is Ready and has merely missed an answer is still a good copy, so its replacement joins first.
		c.first(func(m *member) bool { return m.doomed != "" && m.voter && !m.healthy && !m.ready() }))
	if dead == nil {
		return nil
	}
	return c.remove(dead, "Replacing", dead.doomed)
}
