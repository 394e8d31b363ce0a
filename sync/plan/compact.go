package plan

import (
	"cmp"
	"time"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
	"github.com/etcd-hook/etcd-hook/sync/state"
)

// etcd compacts by age or by count, and knows nothing of how much room history takes.
// So the hook drops the oldest part of it whenever the quota is nearly used up.

// What is left of a small quota when it is nearly used up lasts only seconds under heavy writes, which is too short to
// notice and to compact. So the hook goes by what will be in use after lookAhead, up to this share of the quota.
const (
	lookAhead        = 5 * time.Second
	lookAheadPercent = 15
)

// Traffic is what the hook has lately seen of the clients. A replica that has just started has seen nothing.
type Traffic struct {
	// Written says that etcd's revision has moved in the last few seconds.
	Written bool
	// Growth is how many bytes a second come into use. PeakGrowth is remembered for longer, through a pause.
	Growth, PeakGrowth float64
}

// Compaction returns the calls that make room within the database, in order. They go beside the plan's step.
// archived is the last revision in the archive, or 0 if there is none. Later history stays.
func Compaction(s *state.State, traffic Traffic, archived int64) (changes []etcd.Change) {
	var expected int64
	if traffic.Written && !s.HasAlarm(etcd.NoSpace) {
		expected = int64(traffic.Growth * lookAhead.Seconds())
	}
	needsRoom := s.Members.Any(func(m *state.Member) bool {
		return m.NearQuotaAfter(min(expected, m.Budget().Percent(lookAheadPercent)))
	})
	if !mayMaintain(s) || !needsRoom {
		return nil
	}
	if revision := nextCompaction(s, archived); revision > 0 {
		changes = append(changes, etcd.Change{Kind: etcd.Compact, Revision: revision})
	}
	// A recount is a change of membership to raft, which a member in mid-defragmentation would stop for.
	if s.HasAlarm(etcd.NoSpace) && !s.Members.Any(s.BusyDefragmenting) {
		leader := s.Leader.Listed
		changes = append(changes, etcd.Change{Kind: etcd.Recount, Member: leader.ID, PeerURL: leader.PeerURL})
	}
	return changes
}

// nextCompaction returns the revision that drops the oldest quarter of the history, or 0 if none is to go now.
// While writes are blocked it takes three quarters, since keys that were deleted go only with the newest history.
func nextCompaction(s *state.State, archived int64) int64 {
	last := cmp.Or(s.Status.Compaction, &v1alpha1.Compaction{})
	oldest := last.Revision
	if s.Leader.Metrics != nil {
		oldest = s.Leader.Metrics.Compacted
	}
	history, quarters, pause := s.Leader.Report.Revision-oldest, int64(1), spaceCheckAfter(s, true)
	if s.HasAlarm(etcd.NoSpace) {
		quarters, pause = 3, time.Second
	}
	if history <= 0 || s.Spec.Options.KeepsAllHistory() || s.Now.Sub(last.Time.Time) < pause {
		return 0
	}
	revision := oldest + (history*quarters+3)/4
	if archived != 0 {
		revision = min(revision, archived)
	}
	if revision <= oldest {
		return 0
	}
	return revision
}
