package archive

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"google.golang.org/grpc"

	"github.com/etcd-hook/etcd-hook/internal/task"
)

// retryAfter is the pause after any failure.
const retryAfter = 250 * time.Millisecond

// Archiver keeps a continuous backup of one cluster. Three loops do that side by side: one writes segments, one notes
// the time of revisions, and one takes bases and deletes old files.
//
// It keeps nothing but what is in the store, so it may be killed at any moment, and two may run at once.
type Archiver struct {
	Folder Folder
	task.Archive
	// Dial makes a new connection, which may lead to another member.
	Dial func() (*grpc.ClientConn, error)
	// AuthRevision returns that of etcd's users and roles.
	AuthRevision func(context.Context) (int64, error)
	Log          *slog.Logger

	marks marks
	// baseMayBeDue wakes the loop that takes bases.
	baseMayBeDue chan struct{}

	mu       sync.Mutex
	run      currentRun
	failures [loops]failure
}

// failure is the zero value while a loop works.
type failure struct {
	since time.Time
	text  string
}

// currentRun sums up the run that is being written, so that its files need not be kept in memory.
type currentRun struct {
	// from and end are as in Run. end.Revision is 0 until the archiver knows where to begin.
	from int64
	end  Point
	// oldestBase and newestBase are the zero value while it has none.
	oldestBase, newestBase File
	// segments and bytes count what has been written since the newest base.
	segments int
	bytes    int64
	// gap is the one before this run, if its timeline has an earlier run.
	gap *task.Gap
}

// loop names one of the three.
type loop int

const (
	segmentLoop loop = iota
	markLoop
	baseLoop
	loops
)

// Run returns once ctx has ended, and what was received by then is stored.
func (a *Archiver) Run(ctx context.Context) {
	a.baseMayBeDue = make(chan struct{}, 1)
	a.retry(ctx, baseLoop, a.resume)
	var running sync.WaitGroup
	running.Go(func() { a.retry(ctx, markLoop, a.markRevisions) })
	running.Go(func() { a.retry(ctx, baseLoop, (&keeper{Archiver: a}).keep) })
	a.retry(ctx, segmentLoop, (&tail{Archiver: a}).follow)
	running.Wait()
}

// retry repeats work until it succeeds or ctx ends.
func (a *Archiver) retry(ctx context.Context, of loop, work func(context.Context) error) {
	for ctx.Err() == nil {
		err := work(ctx)
		if ctx.Err() != nil {
			return
		}
		if a.note(of, err); err == nil {
			return
		}
		pause(ctx, retryAfter)
	}
}

func pause(ctx context.Context, length time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
}

// note keeps a loop's present failure for the Report, or clears it.
func (a *Archiver) note(of loop, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch present := &a.failures[of]; {
	case err == nil:
		*present = failure{}
	case present.since.IsZero():
		*present = failure{time.Now(), err.Error()}
		a.Log.Warn("Trying again until it works.", "error", err)
	default:
		present.text = err.Error()
	}
}

func (a *Archiver) current() currentRun {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.run
}

func (a *Archiver) update(change func(*currentRun)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	change(&a.run)
}

// newFile has what all of this archiver's files have.
func (a *Archiver) newFile() File { return File{Cluster: a.ClusterUID, Timeline: a.Timeline} }

// Report says how far the archive reaches.
func (a *Archiver) Report() task.Archived {
	a.mu.Lock()
	defer a.mu.Unlock()
	run := a.run
	report := task.Archived{ClusterUID: a.ClusterUID, Revision: run.end.Revision, Gap: run.gap}
	for _, failure := range append(a.failures[:], failure{since: a.marks.firstAfter(run.end.Revision)}) {
		if !failure.since.IsZero() {
			report.Behind = max(report.Behind, time.Since(failure.since))
			report.Failure = cmp.Or(report.Failure, failure.text)
		}
	}
	if base := run.oldestBase; base.IsBase && base.Last <= run.end.Revision {
		report.Earliest, report.Latest = base.Time, run.end.Time
	}
	return report
}
