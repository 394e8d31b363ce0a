package sync

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
)

// taskRetryAfter is how long a failed restore or defragmentation Pod stays, with its logs, before the next try.
const taskRetryAfter = 30 * time.Second

func (c *cluster) hasAlarm(kind etcd.AlarmKind) bool {
	return slices.ContainsFunc(c.view.Alarms, func(alarm etcd.Alarm) bool { return alarm.Kind == kind })
}

func (m *member) quota() int64 {
	quota, _ := strconv.ParseInt(m.podNote(children.NoteQuota), 10, 64)
	return quota
}

// full leaves a tenth of the quota as room, so that a cleared alarm is not raised again by the next write.
func (m *member) full() bool { return m.report != nil && m.report.Size > m.quota()/10*9 }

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

// bloated: defragmenting would win enough. That is half the file and no trifle, or else the way out of a full quota.
func (c *cluster) bloated(m *member) bool {
	if m.report == nil || m.quota() == 0 {
		return false
	}
	free := m.report.Size - m.report.SizeInUse
	if c.hasAlarm(etcd.NoSpace) {
		return m.full() && m.report.SizeInUse < m.quota()/100*85
	}
	return len(c.voters()) >= minToRestart && free >= m.report.Size/2 && free >= min(100<<20, m.quota()/4)
}

func (c *cluster) defragPod() *children.Pod { return c.have.Pods[c.DefragPodName()] }

func (c *cluster) defragmenting(m *member) bool {
	pod := c.defragPod()
	return pod != nil && !finished(pod) && pod.Note(children.NoteTarget) == m.name
}

func (c *cluster) defragment() *step {
	next := c.first(c.defragmenting)
	if next == nil {
		if next = cmp.Or(c.first(func(m *member) bool { return m != c.leader && c.bloated(m) }), c.first(c.bloated)); next == nil {
			return nil
		}
		if c.defragPod() != nil {
			return wait("Defragmenting", "%s is to be defragmented, once the previous Pod is gone.", next.name)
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
	return step.defragment != nil || pod.Status.Phase == corev1.PodRunning
}

// compact turns deleted keys into free pages at once, since a full cluster cannot wait for auto-compaction.
func (c *cluster) compact() *step {
	if !c.hasAlarm(etcd.NoSpace) || c.Spec.Options.AutoCompactionRetention == "0" {
		return nil
	}
	change := etcd.Change{Kind: etcd.Compact, Revision: c.leader.report.Revision, Member: c.leader.listed.ID, PeerURL: c.leader.listed.PeerURL}
	step := call(change, "Compacting", "The quota is full. Dropping history, and waiting for keys to be deleted.")
	step.onEtcd = false
	return step
}
