package sync

import (
	"cmp"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
	"github.com/etcd-hook/etcd-hook/internal/space"
)

// etcd compacts by age or by count, and knows nothing of how much room history takes.
// So the hook drops the oldest part of it whenever the quota is nearly used up.

const (
	// tightPercent is how much of the quota may be in use before history goes early.
	tightPercent = 80
	// fragmentedPercent takes its place once the file is nearly as large as the quota, since not every free page fits a write.
	fragmentedPercent = 70
	// compactionShownFor is how long status tells of it afterwards.
	compactionShownFor = 10 * time.Minute
)

// planCompaction returns the calls that make room within the database, in order. They go beside the plan's step.
func (c *cluster) planCompaction() (changes []etcd.Change) {
	if !c.mayMaintain() || c.first((*member).tight) == nil {
		return nil
	}
	if revision := c.nextCompaction(); revision > 0 {
		changes = append(changes, etcd.Change{Kind: etcd.Compact, Revision: revision})
	}
	// A recount is a change of membership to raft, which a member in mid-defragmentation would stop for.
	if c.hasAlarm(etcd.NoSpace) && c.first(c.busyDefragmenting) == nil {
		changes = append(changes, etcd.Change{Kind: etcd.Recount, Member: c.leader.listed.ID, PeerURL: c.leader.listed.PeerURL})
	}
	return changes
}

func (m *member) tight() bool {
	if !m.healthy || m.quota() == 0 {
		return false
	}
	inUse, fileIsLarge := m.report.SizeInUse, m.report.Size > m.budget().Percent(curablePercent)
	return inUse > m.budget().Percent(tightPercent) || fileIsLarge && inUse > m.budget().Percent(fragmentedPercent)
}

// nextCompaction returns the revision that drops the oldest quarter of the history, or 0 if none is to go now.
// While writes are blocked it takes three quarters, since keys that were deleted go only with the newest history.
func (c *cluster) nextCompaction() int64 {
	last := cmp.Or(c.Status.Compaction, &v1alpha1.Compaction{})
	oldest := last.Revision
	if c.leader.metrics != nil {
		oldest = c.leader.metrics.Compacted
	}
	history, quarters, pause := c.leader.report.Revision-oldest, int64(1), c.spaceCheckAfter(true)
	if c.hasAlarm(etcd.NoSpace) {
		quarters, pause = 3, time.Second
	}
	if history <= 0 || c.Spec.Options.KeepsAllHistory() || c.now.Sub(last.Time.Time) < pause {
		return 0
	}
	return oldest + (history*quarters+3)/4
}

// spaceCheckAfter returns a part of the time in which writes could use up the quota, so that the hook looks again
// before they do. A cluster in which nothing was written lately is asked less often.
func (c *cluster) spaceCheckAfter(written bool) time.Duration {
	part, shortest, wait := 0.25, time.Second, atRest
	if !written {
		part, shortest = 0.7, pollTimers
	}
	if !written && c.hasAlarm(etcd.NoSpace) {
		return 2 * pollSilent // Writes are blocked until the hook sees that keys were deleted.
	}
	for _, m := range c.where(func(m *member) bool { return m.healthy && m.quota() > 0 }) {
		secondsLeft := float64(m.quota()-m.report.SizeInUse) / space.WriteRate
		wait = min(wait, time.Duration(part*secondsLeft*float64(time.Second)))
	}
	return max(wait, shortest)
}

// compaction is the status after this sync.
func (c *cluster) compaction() *v1alpha1.Compaction {
	if c.compactedTo == 0 {
		return c.Status.Compaction
	}
	return &v1alpha1.Compaction{Time: metav1.NewTime(c.now), Revision: c.compactedTo}
}

func (c *cluster) historyProblem() *problem {
	switch last := c.compaction(); {
	case c.hasAlarm(etcd.NoSpace):
		return nil
	case last != nil && c.now.Sub(last.Time.Time) < compactionShownFor:
		return problemf("HistoryShortened", "The quota was nearly full, so the oldest history is dropped early; see status.compaction. "+
			"To keep more, raise options.quotaBackendBytes. If you need less, lower options.autoCompactionRetention.")
	case c.first((*member).tight) != nil:
		return problemf("QuotaNearlyFull", "The quota is nearly full, and writes are blocked once it is. "+
			"Delete keys and history, or raise options.quotaBackendBytes.")
	}
	return nil
}
