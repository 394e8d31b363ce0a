package sync

import (
	"time"

	"github.com/etcd-hook/etcd-hook/sync/state"
)

const (
	// quietAfter is how long the revision must stand still for a cluster to count as idle.
	// Two syncs can follow each other faster than two writes.
	quietAfter = 3 * time.Second
	// minSampleInterval keeps one large write between two close syncs from passing for a high rate.
	minSampleInterval = time.Second
	// growthFadesIn is how long a high rate of growth is remembered. A compaction or a pause hides it from one sample.
	growthFadesIn = 30 * time.Second
)

// traffic is what one replica has seen of a cluster's writes, from sync to sync.
type traffic struct {
	revision  int64
	writtenAt time.Time // when a sync last saw the revision move

	inUse     int64
	sampledAt time.Time
	// growth is the recent peak of how many bytes a second come into use.
	growth float64
}

func (t *traffic) observe(s *state.State) {
	if s.Leader == nil {
		return
	}
	if revision := s.Leader.Report.Revision; revision != t.revision {
		t.revision, t.writtenAt = revision, s.Now
	}
	elapsed := s.Now.Sub(t.sampledAt).Seconds()
	if elapsed < minSampleInterval.Seconds() {
		return
	}
	if !t.sampledAt.IsZero() {
		remembered := t.growth * max(1-elapsed/growthFadesIn.Seconds(), 0)
		t.growth = max(float64(s.Usage.InUse-t.inUse)/elapsed, remembered)
	}
	t.inUse, t.sampledAt = s.Usage.InUse, s.Now
}

func (t *traffic) writtenLately(now time.Time) bool { return now.Sub(t.writtenAt) < quietAfter }
