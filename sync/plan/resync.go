package plan

import (
	"time"

	"github.com/etcd-hook/etcd-hook/internal/clock"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
	"github.com/etcd-hook/etcd-hook/internal/space"
	"github.com/etcd-hook/etcd-hook/sync/state"
)

const (
	// AtRest is how soon trouble inside etcd is noticed on a quiet cluster. Trouble in Kubernetes is an event.
	AtRest = 30 * time.Second
	// afterChange lets the next step follow at once.
	afterChange = 50 * time.Millisecond
	// These are the shortest waits: for etcd, for a member or a write that may have failed silently, and for timers.
	pollEtcd   = 200 * time.Millisecond
	pollSilent = 2 * time.Second
	pollTimers = 10 * time.Second
	// backoffDivisor makes each wait a part of the time since anything moved, so a stuck cluster costs ever less.
	backoffDivisor = 25
)

// Activity is what the time of the next sync depends on, besides the state and the step.
type Activity struct {
	// ChildrenMissing says that the answer declares a child which is not observed.
	ChildrenMissing bool
	Traffic         Traffic
	// NextBackup is zero without a schedule.
	NextBackup time.Time
	// UsersAfter is how soon the work on users goes on, and ArchiverAfter how soon that is asked again.
	// Each is zero if there is no need.
	UsersAfter, ArchiverAfter time.Duration
}

// ResyncAfter says when to be asked again if nothing happens in Kubernetes.
func ResyncAfter(s *state.State, outcome Outcome, activity Activity) time.Duration {
	if outcome.Done || goesOnFromStatus(s, outcome.Step) {
		return afterChange
	}
	wait := AtRest
	if outcome.Awaits != User || activity.ChildrenMissing {
		wait = pollAfter(s, outcome.Step, activity.ChildrenMissing)
	}
	// The steps of a compaction follow each other as fast as if clients were writing.
	busy := activity.Traffic.Written || outcome.CompactedTo != 0 || mayFillSoon(s, activity.Traffic)
	wait = min(wait, spaceCheckAfter(s, busy))
	if !activity.NextBackup.IsZero() {
		wait = min(wait, max(activity.NextBackup.Sub(s.Now), pollEtcd))
	}
	for _, after := range []time.Duration{activity.UsersAfter, activity.ArchiverAfter} {
		if after > 0 {
			wait = min(wait, after)
		}
	}
	return wait.Round(time.Millisecond)
}

// goesOnFromStatus reports whether the next step waits only to see this answer's status. A change of status causes no
// sync by itself, which saves a fleet a third of them.
func goesOnFromStatus(s *state.State, step *Step) bool {
	switch step.Action.(type) {
	case Found, AdvanceRecovery:
		return true
	default:
		return s.Phase.Formed() && !s.FormationRecorded()
	}
}

func pollAfter(s *state.State, step *Step, childrenMissing bool) time.Duration {
	moved, shortest, running := s.Previous.ChangeBegan, pollTimers, s.Members.Where((*state.Member).Running)
	if childrenMissing || len(running) > 0 {
		shortest = pollSilent
	}
	for _, m := range running {
		started := m.RunningSince()
		moved = clock.Later(moved, started)
		if isStarting := !m.Steady && !m.AwaitsLaunch() && s.Now.Sub(started) < AtRest; isStarting {
			shortest = pollEtcd
		}
	}
	if unproven, _ := s.Links.Unproven(); step.Awaits == Etcd || unproven != nil || s.Members.Any(launcherRuns) {
		shortest = pollEtcd
	}
	return min(max(s.Now.Sub(moved)/backoffDivisor, shortest), AtRest)
}

// mayFillSoon reports whether clients that have paused would, at their recent rate, take half of the room that is left
// before an idle cluster is looked at again.
func mayFillSoon(s *state.State, traffic Traffic) bool {
	expected := int64(traffic.PeakGrowth * pollTimers.Seconds())
	return expected > 0 && s.Members.Any(func(m *state.Member) bool { return m.Healthy && expected > m.Room()/2 })
}

// spaceCheckAfter returns a part of the time in which writes could use up the quota, so that the hook looks again
// before they do. A cluster in which nothing was written lately is asked less often.
func spaceCheckAfter(s *state.State, written bool) time.Duration {
	part, shortest, wait := 0.25, time.Second, AtRest
	if !written {
		part, shortest = 0.7, pollTimers
	}
	if !written && s.HasAlarm(etcd.NoSpace) {
		return 2 * pollSilent // Writes are blocked until the hook sees that keys were deleted.
	}
	for _, m := range s.Members {
		if m.Healthy && m.Quota() > 0 {
			secondsLeft := float64(m.Room()) / space.WriteRate
			wait = min(wait, time.Duration(part*secondsLeft*float64(time.Second)))
		}
	}
	return max(wait, shortest)
}
