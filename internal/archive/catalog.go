package archive

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"time"

	"github.com/etcd-hook/etcd-hook/internal/clock"
	"github.com/etcd-hook/etcd-hook/internal/pack"
	"github.com/etcd-hook/etcd-hook/internal/store"
	"github.com/etcd-hook/etcd-hook/internal/task"
)

// Folder is where one name's backups lie: NAMESPACE/CLUSTER below a destination.
type Folder struct {
	Store store.Store
	Path  string
	// Key is nil if nothing is encrypted.
	Key *pack.Key
	// Progress, if set, is told of each packed byte that is read.
	Progress func(bytes int)
}

func (f Folder) pathOf(file File) string { return path.Join(f.Path, subfolder, file.Name()) }

// URI names the folder in messages.
func (f Folder) URI() string { return f.Store.URI(f.Path) }

// Cluster has what one EtcdCluster has written to a folder.
type Cluster struct {
	UID string
	// IsSuccessor says that it was restored from this folder, and so goes on with the data of the clusters before it.
	IsSuccessor bool
	// Snapshots are the scheduled ones. They and the timelines have the oldest first.
	Snapshots []Snapshot
	Timelines []Timeline
}

// Snapshot is a scheduled snapshot.
type Snapshot struct {
	store.File
	Time time.Time
}

// Timeline is a history in which the data has not gone back in time.
type Timeline struct {
	Number int64
	// Runs have the oldest first, and a gap between each and the next.
	Runs []Run
}

// Run is files between which no revision is missing.
type Run struct {
	// It has every write after the revision From, up to End.
	From int64
	End  Point
	// Bases are sorted by time, and Segments by revision. Segments overlap if two archivers were at work.
	Bases, Segments []File
}

// Window returns the first point that can be restored. All from there to End can. There is none without a base.
func (r Run) Window() (start Point, exists bool) {
	i := slices.IndexFunc(r.Bases, r.reaches)
	if i < 0 {
		return Point{}, false
	}
	return Point{r.Bases[i].Last, r.Bases[i].Time}, true
}

// reaches reports whether the segments go as far as the base may.
func (r Run) reaches(base File) bool { return base.Last <= r.End.Revision }

// List returns the clusters that have backups in the folder, the most recent first.
func (f Folder) List(ctx context.Context) ([]Cluster, error) {
	snapshots, err := f.Store.List(ctx, f.Path)
	if err != nil {
		return nil, fmt.Errorf("cannot list %s: %w", f.URI(), err)
	}
	archived, err := f.Store.List(ctx, path.Join(f.Path, subfolder))
	if err != nil {
		return nil, fmt.Errorf("cannot list %s: %w", f.URI(), err)
	}
	var clusters []Cluster
	of := func(uid string) *Cluster {
		i := slices.IndexFunc(clusters, func(c Cluster) bool { return c.UID == uid })
		if i < 0 {
			i, clusters = len(clusters), append(clusters, Cluster{UID: uid})
		}
		return &clusters[i]
	}
	for _, entry := range snapshots {
		if scheduled, is := task.ParseScheduled(entry.Name); is {
			cluster := of(scheduled.ClusterUID)
			cluster.Snapshots = append(cluster.Snapshots, Snapshot{entry, scheduled.Time})
		}
	}
	for _, file := range parseFiles(archived) {
		of(file.Cluster).add(file)
	}
	for i, cluster := range clusters {
		isMark := func(entry store.File) bool { return entry.Name == cluster.UID+successorSuffix }
		clusters[i].IsSuccessor = slices.ContainsFunc(snapshots, isMark)
		for _, run := range cluster.runs() {
			slices.SortStableFunc(run.Bases, byTime)
		}
	}
	slices.SortStableFunc(clusters, func(a, b Cluster) int { return b.Newest().Compare(a.Newest()) })
	return clusters, nil
}

// successorSuffix follows a cluster's UID, in the name of the empty file that marks it.
const successorSuffix = ".successor"

// MarkSuccessor says of a cluster that has stored a backup that it was restored from this folder.
func (f Folder) MarkSuccessor(ctx context.Context, uid string) error {
	return f.Store.Put(ctx, path.Join(f.Path, uid+successorSuffix), bytes.NewReader(nil))
}

// from returns the revision that a run must have reached to go on with this file.
func (f File) from() int64 {
	if f.IsBase {
		return f.First
	}
	return f.First - 1
}

func parseFiles(entries []store.File) (files []File) {
	for _, entry := range entries {
		if file, ok := parseFile(entry.Name, entry.Size); ok {
			files = append(files, file)
		}
	}
	slices.SortStableFunc(files, func(a, b File) int {
		return cmp.Or(cmp.Compare(a.Timeline, b.Timeline), cmp.Compare(a.from(), b.from()))
	})
	return files
}

// add takes files in the order of parseFiles.
func (c *Cluster) add(file File) {
	if len(c.Timelines) == 0 || lastOf(c.Timelines).Number != file.Timeline {
		c.Timelines = append(c.Timelines, Timeline{Number: file.Timeline})
	}
	timeline := lastOf(c.Timelines)
	if len(timeline.Runs) == 0 || lastOf(timeline.Runs).End.Revision < file.from() {
		timeline.Runs = append(timeline.Runs, Run{From: file.from(), End: Point{Revision: file.from()}})
	}
	run := lastOf(timeline.Runs)
	if file.IsBase {
		run.Bases = append(run.Bases, file)
	} else {
		run.Segments, run.End.Revision = append(run.Segments, file), max(run.End.Revision, file.Last)
	}
	if run.reaches(file) {
		run.End.Time = clock.Later(run.End.Time, file.Time)
	}
}

func byTime(a, b File) int { return a.Time.Compare(b.Time) }

func lastOf[T any](items []T) *T { return &items[len(items)-1] }

// runs returns those of all timelines, the oldest first.
func (c Cluster) runs() (runs []Run) {
	for _, timeline := range c.Timelines {
		runs = append(runs, timeline.Runs...)
	}
	return runs
}

// Newest returns the time of its newest backup.
func (c Cluster) Newest() (newest time.Time) {
	if len(c.Snapshots) > 0 {
		newest = lastOf(c.Snapshots).Time
	}
	for _, run := range c.runs() {
		newest = clock.Later(newest, run.End.Time)
	}
	return newest
}
