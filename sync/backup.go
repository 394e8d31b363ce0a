package sync

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
)

// maxSnapshotObjects bounds the requests of a cluster that keeps many files. The files are pruned by the snapshot's Pod.
const maxSnapshotObjects = 24

const invalidSchedule = "InvalidSchedule"

// backups is the schedule at this moment. Each EtcdSnapshot is named by its time, so declaring one twice is harmless.
type backups struct {
	slots []time.Time
	// next is the coming time in the schedule, and overdue the second one after the last success.
	next, overdue time.Time
	status        *v1alpha1.BackupStatus
	condition     *metav1.Condition
}

type scheduled struct {
	*children.Snapshot
	slot  time.Time
	ready metav1.Condition
}

func (c *cluster) planBackups() backups {
	b := backups{status: c.Status.Backup}
	if c.Spec.Backup == nil {
		return b
	}
	snapshots := c.scheduledSnapshots()
	for _, s := range snapshots {
		if artifact := s.Status.Artifact; artifact != nil && (b.status == nil || b.status.LastSuccessTime.Before(&s.ready.LastTransitionTime)) {
			b.status = &v1alpha1.BackupStatus{LastSuccessTime: s.ready.LastTransitionTime, LastURI: artifact.URI}
		}
	}

	var due time.Time
	schedule, err := cron.ParseStandard("CRON_TZ=UTC " + strings.TrimSpace(c.Spec.Backup.Schedule))
	if err == nil {
		if b.next = schedule.Next(c.now); b.next.IsZero() {
			err = errors.New("it names a date that never comes")
		}
		covered := c.CreationTimestamp.Time
		if b.status != nil {
			covered = later(covered, b.status.LastSuccessTime.Time)
		}
		b.overdue = schedule.Next(schedule.Next(covered))
		if len(snapshots) > 0 {
			covered = later(covered, snapshots[0].slot)
		}
		due = dueSlot(schedule, covered, c.now)
	}
	busy := slices.ContainsFunc(snapshots, func(s scheduled) bool { return s.Status.Phase == v1alpha1.SnapshotStarted })
	start := !due.IsZero() && !busy && c.view.Quorum && c.DeletionTimestamp == nil
	if start {
		b.slots = append(b.slots, due)
	}

	complete, failed := 0, 0
	for _, s := range snapshots {
		keep := !start // One that never started gives way to the next.
		switch s.Status.Phase {
		case v1alpha1.SnapshotComplete:
			complete++
			keep = complete <= min(int(c.Spec.Backup.Keep), maxSnapshotObjects)
		case v1alpha1.SnapshotFailed:
			failed++
			keep = complete == 0 && failed == 1
		default:
		}
		if keep {
			b.slots = append(b.slots, s.slot)
		}
	}
	b.condition = new(c.backupCondition(snapshots, b, !due.IsZero() && !start, err))
	return b
}

// scheduledSnapshots returns them newest first.
func (c *cluster) scheduledSnapshots() []scheduled {
	var snapshots []scheduled
	for _, snapshot := range c.have.Snapshots {
		if slot, err := time.Parse(time.RFC3339, snapshot.Note(children.NoteSlot)); err == nil {
			ready := cmp.Or(meta.FindStatusCondition(snapshot.Status.Conditions, v1alpha1.Ready), &metav1.Condition{})
			snapshots = append(snapshots, scheduled{snapshot, slot, *ready})
		}
	}
	slices.SortFunc(snapshots, func(a, b scheduled) int { return b.slot.Compare(a.slot) })
	return snapshots
}

// dueSlot returns the latest time in the schedule between covered and now, or zero. Missed ones before it are skipped.
func dueSlot(schedule cron.Schedule, covered, now time.Time) time.Time {
	// cron only looks forward, so look from ever further back.
	for window := time.Minute; window < 8*366*24*time.Hour; window *= 8 {
		var due time.Time
		from := later(now.Add(-window), covered)
		for next := schedule.Next(from); !next.IsZero() && !next.After(now); next = schedule.Next(next) {
			due = next
		}
		if !due.IsZero() || from.Equal(covered) {
			return due
		}
	}
	return time.Time{}
}

func (c *cluster) backupCondition(snapshots []scheduled, b backups, late bool, scheduleErr error) metav1.Condition {
	is := func(status metav1.ConditionStatus, reason, format string, args ...any) metav1.Condition {
		return condition(v1alpha1.BackupSucceeding, status, reason, fmt.Sprintf(format, args...))
	}
	if scheduleErr != nil {
		return is(no, invalidSchedule, "Correct spec.backup.schedule: %s.", clip(scheduleErr.Error()))
	}
	// The newest snapshot that has anything to say.
	if i := slices.IndexFunc(snapshots, func(s scheduled) bool { return s.ready.Reason != "" && s.ready.Reason != snapshotRunning }); i >= 0 && snapshots[i].ready.Reason != snapshotStored {
		return is(no, snapshots[i].ready.Reason, "EtcdSnapshot %s: %s", snapshots[i].Name, snapshots[i].ready.Message)
	}
	switch {
	case late && c.view.Quorum:
		return is(no, "Overdue", "A snapshot is due while the one before still runs. See its Pod, or schedule less often.")
	case late && c.formed && !c.asleep():
		return is(no, "Overdue", "A snapshot is due, and waits for quorum. See the Available condition.")
	case b.status == nil:
		return is(unknown, "NoSnapshotYet", "Waiting for the first time in the schedule.")
	default:
		return is(yes, snapshotStored, "The latest scheduled snapshot is stored and verified.")
	}
}
