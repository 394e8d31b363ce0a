package archive

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/etcd-hook/etcd-hook/internal/clock"
	"github.com/etcd-hook/etcd-hook/internal/task"
)

// resume goes on from the last write that this timeline has in the store.
func (a *Archiver) resume(ctx context.Context) error {
	_, timeline, err := a.listOwn(ctx)
	if len(timeline.Runs) > 0 {
		a.update(func(run *currentRun) { *run = summarise(timeline, lastOf(timeline.Runs).End) })
	}
	return err
}

func (a *Archiver) listOwn(ctx context.Context) (own Cluster, current Timeline, err error) {
	clusters, err := a.Folder.List(ctx)
	if i := slices.IndexFunc(clusters, func(c Cluster) bool { return c.UID == a.ClusterUID }); i >= 0 {
		own = clusters[i]
	}
	if i := slices.IndexFunc(own.Timelines, func(t Timeline) bool { return t.Number == a.Timeline }); i >= 0 {
		current = own.Timelines[i]
	}
	return own, current, err
}

// summarise sums up the run that has reached end. It has no base if files before end are missing.
func summarise(timeline Timeline, end Point) currentRun {
	summary := currentRun{from: end.Revision, end: end}
	var segments []File
	for i, run := range timeline.Runs {
		if run.End.Revision < end.Revision {
			summary.gap = &task.Gap{After: run.End.Revision, Through: end.Revision}
			continue
		}
		// A later run is from another archiver that is ahead of this one.
		if run.From <= end.Revision {
			summary.from = run.From
			if i > 0 {
				summary.gap.Through = run.From
			}
		}
		if len(run.Bases) > 0 && !summary.oldestBase.IsBase {
			summary.oldestBase = run.Bases[0]
		}
		if len(run.Bases) > 0 {
			summary.newestBase = *lastOf(run.Bases)
		}
		segments = append(segments, run.Segments...)
	}
	for _, segment := range segments {
		if segment.Last > summary.newestBase.First {
			summary.segments, summary.bytes = summary.segments+1, summary.bytes+segment.Size
		}
	}
	return summary
}

// tidy deletes what is no longer to be kept, and takes in what the store really has. So a base that someone has deleted
// is taken again.
func (a *Archiver) tidy(ctx context.Context) error {
	before := a.current()
	if before.end.Revision == 0 {
		return nil
	}
	own, timeline, err := a.listOwn(ctx)
	if err != nil {
		return err
	}
	a.adopt(timeline, before)
	if a.Successor && !own.IsSuccessor && before.newestBase.IsBase {
		if err := a.Folder.MarkSuccessor(ctx, a.ClusterUID); err != nil {
			return err
		}
	}
	old := own.expired(time.Now().Add(-a.Keep.Duration))
	for _, file := range old {
		if err := a.Folder.Store.Delete(ctx, a.Folder.pathOf(file)); err != nil {
			return fmt.Errorf("cannot delete old files in %s: %w", a.Folder.URI(), err)
		}
	}
	if len(old) == 0 {
		return nil
	}
	before = a.current()
	if _, timeline, err = a.listOwn(ctx); err == nil {
		a.adopt(timeline, before)
	}
	return err
}

// adopt takes a list of the store that was begun when the run was as before.
func (a *Archiver) adopt(timeline Timeline, before currentRun) {
	found := summarise(timeline, before.end)
	a.update(func(run *currentRun) {
		if run.from == before.from { // Otherwise another run has begun since.
			found.end = run.end
			if found.newestBase.Last <= run.end.Revision {
				found.end.Time = clock.Later(run.end.Time, found.newestBase.Time)
			}
			*run = found
		}
	})
}
