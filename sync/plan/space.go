package plan

import (
	"cmp"
	"slices"

	"github.com/etcd-hook/etcd-hook/internal/etcd"
	"github.com/etcd-hook/etcd-hook/internal/space"
	"github.com/etcd-hook/etcd-hook/sync/state"
	"github.com/etcd-hook/etcd-hook/sync/tasks"
)

// etcd raises NOSPACE when a member's file reaches the quota. Compaction turns history into free pages,
// which new writes use again. Only a defragmentation makes the file smaller.

// full reports whether the next writes would raise the alarm again. A member that is not healthy cannot be cured, and
// must not keep the others from taking writes.
func full(m *state.Member) bool { return m.Healthy && !m.Budget().Holds(m.Report.Size) }

// disarm clears an alarm whose cause is gone: its member was removed, or there is room again.
func disarm(s *state.State) *Step {
	for _, alarm := range s.View.Alarms {
		listed := slices.ContainsFunc(s.View.Members, func(m etcd.Member) bool { return m.ID == alarm.Member })
		memberLeft := alarm.Member != 0 && !listed
		if memberLeft || alarm.Kind == etcd.NoSpace && !s.Members.Any(full) {
			return call(etcd.Change{Kind: etcd.Disarm, Alarm: alarm}, "ClearingAlarm",
				"Clearing the %s alarm of member %s.", alarm.Kind, alarm.Member)
		}
	}
	return nil
}

// bloated reports whether defragmenting is the way out of a full quota, or would win enough to be worth a pause.
func bloated(s *state.State, m *state.Member) bool {
	if !m.Healthy || !m.Voter || m.Quota() == 0 {
		return false
	}
	budget, size, inUse := m.Budget(), m.Report.Size, m.Report.SizeInUse
	if s.HasAlarm(etcd.NoSpace) {
		return full(m) && inUse <= budget.Percent(state.CurablePercent)
	}
	free := size - inUse
	mostlyFree := free >= size/2 && free >= min(100<<20, budget.Percent(25))
	nearQuota := size > budget.Percent(state.CurablePercent) && free >= budget.Percent(20)
	copyFits := size+inUse+space.Reserved <= m.Specified.Volume
	return (mostlyFree || nearQuota) && len(s.Voters) >= minToRestart && copyFits
}

// unblockWrites defragments without waiting for every member to be healthy. With NOSPACE there are no writes to
// protect.
func unblockWrites(s *state.State) *Step {
	if !s.HasAlarm(etcd.NoSpace) || !mayMaintain(s) {
		return nil
	}
	return defragment(s)
}

// mayMaintain reports whether there is a leader, and the user has not told the hook to keep its hands off.
func mayMaintain(s *state.State) bool {
	return s.Leader != nil && !s.Spec.Paused && s.DeletionTimestamp == nil
}

// defragment takes one member at a time, and the leader last.
func defragment(s *state.State) *Step {
	next := s.Members.First(func(m *state.Member) bool { return m.Defragmenting })
	if next == nil {
		due := s.Members.Where(func(m *state.Member) bool { return bloated(s, m) })
		if len(due) == 0 {
			return nil
		}
		switch next = cmp.Or(due.First(func(m *state.Member) bool { return m != s.Leader }), due[0]); {
		case s.Defragment.Phase != tasks.Absent:
			return wait("Defragmenting", "%s is to be defragmented, once the previous Pod is gone.", next.Name)
		case next.Metrics != nil && next.Metrics.Snapshots > 0: // The member would hang until the stream ends.
			return wait("Defragmenting", "%s is to be defragmented, once it has finished streaming a snapshot. "+
				"If this lasts, delete that EtcdSnapshot, or stop the client that reads it.", next.Name)
		}
	}
	if next == s.Leader && len(s.Voters) > 1 {
		return moveLeader(s, "Defragmenting", "it is to be defragmented")
	}
	return act(Defragment{next.Name}, "Defragmenting", "Defragmenting %s.", next.Name)
}
