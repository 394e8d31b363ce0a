// Package backup follows a cluster's schedule of snapshots, and keeps its archiver running.
// It runs beside the plan, and never waits for it.
//
// Each EtcdSnapshot is named by its time in the schedule, so declaring one twice is harmless.
package backup

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/children/record"
	"github.com/etcd-hook/etcd-hook/internal/clock"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
	"github.com/etcd-hook/etcd-hook/sync/message"
	"github.com/etcd-hook/etcd-hook/sync/snapshot"
)

// maxSnapshotObjects bounds the requests of a cluster that keeps many files. A snapshot's Pod prunes the files.
const maxSnapshotObjects = 24

// Inputs is all that backups depend on.
type Inputs struct {
	// Spec is nil if there are none.
	Spec *v1alpha1.Backup
	// Status is what the last answer reported.
	Status    *v1alpha1.BackupStatus
	Snapshots mc.Group[*children.Snapshot]
	// Created is when the EtcdCluster was created. No snapshot is owed for a time before that.
	Created, Now     time.Time
	Quorum, Deleting bool
	// ShouldServe says that the cluster has been founded, and is not parked.
	ShouldServe bool
	Archive     ArchiveInputs
}

// Result is the state of backups at this moment.
type Result struct {
	// Snapshots has the times of the EtcdSnapshots that should exist.
	Snapshots []time.Time
	// Next is the coming time in the schedule, and Overdue the second one after the last success.
	Next, Overdue time.Time
	Status        *v1alpha1.BackupStatus
	// Condition is nil without spec.backup.
	Condition *metav1.Condition
	// Invalid says that the schedule cannot be followed, and Condition says why.
	Invalid bool

	// Archiver is nil if its Pod is not in this answer. ArchiveBehind is nil unless it has reported.
	Archiver      *Archiver
	ArchiveBehind *time.Duration
	// Archived is the last revision that is known to be in the archive, or 0.
	Archived int64
	// PollAfter is set while the archiver is starting.
	PollAfter time.Duration
}

// scheduled is an EtcdSnapshot that the schedule has made.
type scheduled struct {
	*children.Snapshot
	time  time.Time
	ready metav1.Condition
}

// Plan decides which EtcdSnapshots exist, and whether the archiver does.
func Plan(in Inputs) Result {
	r, period := Result{Status: in.Status}, time.Hour
	if in.Spec != nil && in.Spec.Schedule != "" {
		period = r.planSchedule(in)
	}
	r.planArchive(in, period)
	return r
}

// planSchedule returns the schedule's period. That of an invalid one is so long that nothing is deleted for it.
func (r *Result) planSchedule(in Inputs) (period time.Duration) {
	snapshots := newestFirst(in.Snapshots)
	for _, s := range snapshots {
		isNewer := r.Status == nil || r.Status.LastSuccessTime.Before(&s.ready.LastTransitionTime)
		if artifact := s.Status.Artifact; artifact != nil && isNewer {
			r.Status = cmp.Or(r.Status, &v1alpha1.BackupStatus{}).DeepCopy()
			r.Status.LastSuccessTime, r.Status.LastURI = s.ready.LastTransitionTime, artifact.URI
		}
	}

	var due time.Time
	schedule, err := cron.ParseStandard("CRON_TZ=UTC " + strings.TrimSpace(in.Spec.Schedule))
	if err == nil {
		if r.Next = schedule.Next(in.Now); r.Next.IsZero() {
			err = errors.New("it names a date that never comes")
		}
		covered := in.Created
		if r.Status != nil {
			covered = clock.Later(covered, r.Status.LastSuccessTime.Time)
		}
		r.Overdue = schedule.Next(schedule.Next(covered))
		if len(snapshots) > 0 {
			covered = clock.Later(covered, snapshots[0].time)
		}
		due = latestDue(schedule, covered, in.Now)
	}
	busy := slices.ContainsFunc(snapshots, func(s scheduled) bool { return s.Status.Phase == v1alpha1.SnapshotStarted })
	start := !due.IsZero() && !busy && in.Quorum && !in.Deleting
	if start {
		r.Snapshots = append(r.Snapshots, due)
	}
	r.Snapshots = append(r.Snapshots, retained(snapshots, int(in.Spec.Keep), start)...)

	if r.Invalid = err != nil; r.Invalid {
		r.Condition = condition(metav1.ConditionFalse, "InvalidSchedule",
			"Correct spec.backup.schedule: "+message.Clip(err.Error())+".")
		return 10 * 365 * 24 * time.Hour
	}
	r.Condition = succeeding(in, snapshots, r.Status, !due.IsZero() && !start)
	if in.Spec.Continuous == nil {
		return 0
	}
	return meanPeriod(schedule)
}

// meanPeriod counts from a fixed date, so that it stays the same from sync to sync.
func meanPeriod(schedule cron.Schedule) time.Duration {
	const samples = 28
	first := schedule.Next(time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC))
	last := first
	for range samples {
		last = schedule.Next(last)
	}
	return max(last.Sub(first)/samples, time.Minute)
}

func newestFirst(all mc.Group[*children.Snapshot]) []scheduled {
	var snapshots []scheduled
	for _, one := range all {
		if at := record.ReadSnapshot(&one.Meta).Scheduled; !at.IsZero() {
			ready := cmp.Or(meta.FindStatusCondition(one.Status.Conditions, v1alpha1.Ready), &metav1.Condition{})
			snapshots = append(snapshots, scheduled{one, at, *ready})
		}
	}
	slices.SortFunc(snapshots, func(a, b scheduled) int { return b.time.Compare(a.time) })
	return snapshots
}

// latestDue returns the latest time in the schedule between covered and now, or zero. Earlier ones are skipped.
func latestDue(schedule cron.Schedule, covered, now time.Time) time.Time {
	// cron only looks forward, so look from ever further back.
	for window := time.Minute; window < 8*366*24*time.Hour; window *= 8 {
		var due time.Time
		from := clock.Later(now.Add(-window), covered)
		for next := schedule.Next(from); !next.IsZero() && !next.After(now); next = schedule.Next(next) {
			due = next
		}
		if !due.IsZero() || from.Equal(covered) {
			return due
		}
	}
	return time.Time{}
}

// retained returns the times of the existing EtcdSnapshots that stay: the newest successes, and a failure that no
// success has followed. One that has never started gives way when the next one starts.
func retained(snapshots []scheduled, keep int, nextStarts bool) (times []time.Time) {
	complete, failed := 0, 0
	for _, s := range snapshots {
		stays := !nextStarts
		switch s.Status.Phase {
		case v1alpha1.SnapshotComplete:
			complete++
			stays = complete <= min(keep, maxSnapshotObjects)
		case v1alpha1.SnapshotFailed:
			failed++
			stays = complete == 0 && failed == 1
		default:
		}
		if stays {
			times = append(times, s.time)
		}
	}
	return times
}

func condition(status metav1.ConditionStatus, reason, text string) *metav1.Condition {
	return new(message.Condition(v1alpha1.BackupSucceeding, status, reason, text))
}

func succeeding(in Inputs, snapshots []scheduled, status *v1alpha1.BackupStatus, late bool) *metav1.Condition {
	hasNews := func(s scheduled) bool { return s.ready.Reason != "" && s.ready.Reason != snapshot.ReasonRunning }
	if i := slices.IndexFunc(snapshots, hasNews); i >= 0 && snapshots[i].ready.Reason != snapshot.ReasonStored {
		s := snapshots[i]
		return condition(metav1.ConditionFalse, s.ready.Reason, "EtcdSnapshot "+s.Name+": "+s.ready.Message)
	}
	switch {
	case late && in.Quorum:
		return condition(metav1.ConditionFalse, "Overdue",
			"A snapshot is due while the one before still runs. See its Pod, or schedule less often.")
	case late && in.ShouldServe:
		return condition(metav1.ConditionFalse, "Overdue",
			"A snapshot is due, and waits for quorum. See the Available condition.")
	case status == nil || status.LastSuccessTime.IsZero():
		return condition(metav1.ConditionUnknown, "NoSnapshotYet", "Waiting for the first time in the schedule.")
	default:
		return condition(metav1.ConditionTrue, snapshot.ReasonStored,
			"The latest scheduled snapshot is stored and verified.")
	}
}
