package archive

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/etcd-hook/etcd-hook/internal/etcd"
)

// etcd does not know when a write was made, and a watch may deliver it much later. So the archiver asks for the newest
// revision at short intervals, also while the store is out of reach. Each answer is a mark.

const (
	markEvery   = 200 * time.Millisecond
	markTimeout = time.Second
	// maxMarks last for 14 hours of constant writes. Later writes are still archived, but without their times.
	maxMarks = 1 << 18
)

// marks are those that are not stored yet, after the last one that is. Of each revision it has the first and the last.
type marks struct {
	mu     sync.Mutex
	points []Point
}

func (m *marks) add(mark Point) {
	m.mu.Lock()
	defer m.mu.Unlock()
	count := len(m.points)
	if count == maxMarks || count >= 2 && m.points[count-2].Revision == mark.Revision {
		count--
	}
	m.points = append(m.points[:count], mark)
}

// countUpTo counts the marks up to a revision.
func (m *marks) countUpTo(revision int64) int {
	if i := slices.IndexFunc(m.points, func(mark Point) bool { return mark.Revision > revision }); i >= 0 {
		return i
	}
	return len(m.points)
}

// upTo returns the marks up to a revision.
func (m *marks) upTo(revision int64) []Point {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.points[:m.countUpTo(revision)])
}

// dropBefore forgets what is stored, but for the last mark, with which the next segment begins.
func (m *marks) dropBefore(stored time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.points = slices.DeleteFunc(m.points, func(mark Point) bool { return mark.Time.Before(stored) })
}

// firstAfter returns when a later revision was first seen, or zero if none was.
func (m *marks) firstAfter(revision int64) time.Time {
	m.mu.Lock()
	defer m.mu.Unlock()
	if i := m.countUpTo(revision); i < len(m.points) {
		return m.points[i].Time
	}
	return time.Time{}
}

// now is rounded up to what a file can hold, so that no mark claims a revision for too early a time.
func now() time.Time { return time.UnixMilli(time.Now().UnixMilli() + 1) }

func (a *Archiver) markRevisions(ctx context.Context) error {
	conn, err := a.Dial()
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	for ticks := time.Tick(markEvery); ; <-ticks {
		reading, cancel := context.WithTimeout(ctx, markTimeout)
		revision, err := etcd.ReadRevision(reading, conn)
		if cancel(); err != nil {
			return err
		}
		a.marks.add(Point{revision, now()})
		a.note(markLoop, nil)
	}
}
