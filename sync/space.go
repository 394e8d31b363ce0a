package sync

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
	"github.com/etcd-hook/etcd-hook/internal/space"
)

// etcd raises NOSPACE when a member's file reaches the quota. Compaction turns history into free pages,
// which new writes use again. Only a defragmentation makes the file smaller.

// taskRetryAfter is how long a failed restore or defragmentation Pod stays, with its logs, before the next try.
const taskRetryAfter = 30 * time.Second

// curablePercent is the most of the quota that may be in use for a defragmentation to leave a member no longer full.
const curablePercent = 90

func (c *cluster) hasAlarm(kind etcd.AlarmKind) bool {
	return slices.ContainsFunc(c.view.Alarms, func(alarm etcd.Alarm) bool { return alarm.Kind == kind })
}

// full: the next writes would raise the alarm again. A member that is not healthy cannot be cured, and must not
// keep the others from taking writes.
func (m *member) full() bool {
	return m.healthy && !m.budget().Holds(m.report.Size)
}

// disarm clears an alarm whose cause is gone: its member was removed, or there is room again.
func (c *cluster) disarm() *step {
	for _, alarm := range c.view.Alarms {
		left := alarm.Member != 0 && !slices.ContainsFunc(c.view.Members, func(m etcd.Member) bool { return m.ID == alarm.Member })
		if left || alarm.Kind == etcd.NoSpace && c.first((*member).full) == nil {
			return call(etcd.Change{Kind: etcd.Disarm, Alarm: alarm}, "ClearingAlarm", "Clearing the %s alarm of member %s.", alarm.Kind, alarm.Member)
		}
	}
	return nil
}

// bloated: defragmenting is the way out of a full quota, or would win enough to be worth a member's pause.
func (c *cluster) bloated(m *member) bool {
	if !m.healthy || !m.voter || m.quota() == 0 {
		return false
	}
	size, inUse := m.report.Size, m.report.SizeInUse
	if c.hasAlarm(etcd.NoSpace) {
		return m.full() && inUse <= m.budget().Percent(curablePercent)
	}
	free := size - inUse
	mostlyFree := free >= size/2 && free >= min(100<<20, m.budget().Percent(25))
	nearQuota := size > m.budget().Percent(curablePercent) && free >= m.budget().Percent(20)
	return (mostlyFree || nearQuota) && len(c.voters()) >= minToRestart && size+inUse+space.Reserved <= c.volumeBytes(m)
}

func (c *cluster) defragPod() *children.Pod { return c.have.Pods[c.DefragPodName()] }

func (c *cluster) defragmenting(m *member) bool {
	pod := c.defragPod()
	return pod != nil && !finished(pod) && pod.Note(children.NoteTarget) == m.name
}

// busyDefragmenting leaves out a Pod that cannot start, which must not hold up everything else.
func (c *cluster) busyDefragmenting(m *member) bool {
	return c.defragmenting(m) && podTrouble(c.defragPod(), children.TaskContainer) == ""
}

// unblockWrites defragments without waiting for every member to be healthy. With NOSPACE there are no writes to protect.
func (c *cluster) unblockWrites() *step {
	if !c.hasAlarm(etcd.NoSpace) || !c.mayMaintain() {
		return nil
	}
	return c.defragment()
}

// mayMaintain: there is a leader, and the user has not told the hook to keep its hands off.
func (c *cluster) mayMaintain() bool {
	return c.leader != nil && !c.Spec.Paused && c.DeletionTimestamp == nil
}

func (c *cluster) defragment() *step {
	next := c.first(c.defragmenting)
	if next == nil {
		if next = cmp.Or(c.first(func(m *member) bool { return m != c.leader && c.bloated(m) }), c.first(c.bloated)); next == nil {
			return nil
		}
		switch {
		case c.defragPod() != nil:
			return wait("Defragmenting", "%s is to be defragmented, once the previous Pod is gone.", next.name)
		case next.metrics != nil && next.metrics.Snapshots > 0: // The member would hang until the stream ends.
			return wait("Defragmenting", "%s is to be defragmented, once it has finished streaming a snapshot. "+
				"If this lasts, delete that EtcdSnapshot, or stop the client that reads it.", next.name)
		}
	}
	if next == c.leader && len(c.voters()) > 1 {
		return c.moveLeader("Defragmenting", "it is to be defragmented")
	}
	step := wait("Defragmenting", "Defragmenting %s.", next.name)
	step.defragment = next
	return step
}

// keepsDefragPod: it is at work, or it failed a moment ago. One that has not started is withdrawn when the moment has passed.
func (c *cluster) keepsDefragPod(step *step) bool {
	pod := c.defragPod()
	if pod == nil {
		return step.defragment != nil
	}
	if finished(pod) {
		return !succeeded(pod) && c.now.Sub(endedAt(pod)) < taskRetryAfter
	}
	return step.defragment != nil && !outdatedTask(pod, &c.Spec) || pod.Status.Phase == corev1.PodRunning
}

func (c *cluster) noSpaceProblem() *problem {
	if !c.hasAlarm(etcd.NoSpace) {
		return nil
	}
	remedy := "Delete keys"
	if c.Spec.Options.KeepsAllHistory() {
		remedy = "All history is to be kept, so run etcdctl compact yourself"
	}
	return problemf("NoSpace", "The NOSPACE alarm blocks writes. %s, or raise options.quotaBackendBytes. "+
		"Writes resume by themselves once at most %d%% of the quota is in use.", remedy, curablePercent)
}
