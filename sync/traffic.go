package sync

import (
	"math"
	"time"

	"github.com/etcd-hook/etcd-hook/internal/space"
	"github.com/etcd-hook/etcd-hook/sync/plan"
	"github.com/etcd-hook/etcd-hook/sync/state"
)

const (
	// quietAfter is how long the revision must stand still for a cluster to count as idle.
	// Two syncs can follow each other faster than two writes.
	quietAfter = 3 * time.Second
	// minSampleInterval keeps one large write between two close syncs from passing for a high rate.
	minSampleInterval = time.Second
	// A high rate of growth is forgotten gradually. growthHalfLife bridges a sample in which a compaction hides it, and
	// peakHalfLife a pause of the clients.
	growthHalfLife = 5 * time.Second
	peakHalfLife   = 20 * time.Second
)

// trafficMeter is what one replica has seen of a cluster's writes, from sync to sync.
type trafficMeter struct {
	revision  int64
	writtenAt time.Time // when a sync last saw the revision move

	inUse        int64
	sampledAt    time.Time
	growth, peak float64
}

// measure adds what this sync has seen.
func (t *trafficMeter) measure(s *state.State) plan.Traffic {
	if s.Leader != nil && s.Leader.Report.Revision != t.revision {
		t.revision, t.writtenAt = s.Leader.Report.Revision, s.Now
	}
	if s.Usage.InUse > 0 && s.Now.Sub(t.sampledAt) >= minSampleInterval {
		t.sample(s.Usage.InUse, s.Now)
	}
	return plan.Traffic{Written: s.Now.Sub(t.writtenAt) < quietAfter, Growth: t.growth, PeakGrowth: t.peak}
}

func (t *trafficMeter) sample(inUse int64, now time.Time) {
	if !t.sampledAt.IsZero() {
		seconds := now.Sub(t.sampledAt).Seconds()
		rate := min(float64(inUse-t.inUse)/seconds, space.WriteRate)
		t.growth = max(rate, t.growth*math.Exp2(-seconds/growthHalfLife.Seconds()))
		t.peak = max(rate, t.peak*math.Exp2(-seconds/peakHalfLife.Seconds()))
	}
	t.inUse, t.sampledAt = inUse, now
}
