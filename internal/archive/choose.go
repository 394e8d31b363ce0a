package archive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/etcd-hook/etcd-hook/internal/store"
)

const (
	// maxListed keeps a list within what the kubelet passes on of a container's last words.
	maxListed = 12
	// timeTolerance is how long before a target time a write may be made, and still be left out of the restore.
	timeTolerance = time.Second
)

// ErrEmpty says that a folder could be read, and has no file at all.
var ErrEmpty = errors.New("it is empty, and a cluster writes to NAMESPACE/CLUSTER below its destination")

// Target says what to restore. With neither a revision nor a time, that is the last write.
type Target struct {
	// ClusterUID is needed if several clusters have written to the folder.
	ClusterUID string
	Revision   int64
	Time       time.Time
}

// Plan is the files that give a Target.
type Plan struct {
	// Snapshot is the path of the file to start from, and Size that of all files.
	Snapshot string
	Size     int64
	// Revision is the one to end at. It is 0 if the snapshot is to be taken as it is.
	Revision int64
	base     File
	segments []File
}

// Plan never falls back to older data, Of several clusters it takes the newest only if that was restored from this
// folder: it may otherwise be an empty one that was created in place of the one that was lost.
func (f Folder) Plan(ctx context.Context, target Target) (Plan, error) {
	clusters, err := f.List(ctx)
	if err != nil {
		return Plan{}, err
	}
	if len(clusters) == 0 {
		return Plan{}, fmt.Errorf("no scheduled snapshot and no archive exists in %s: %w", f.URI(), f.whyNoBackup(ctx))
	}
	cluster, err := f.choose(clusters, target.ClusterUID)
	if err != nil {
		return Plan{}, err
	}
	switch {
	case !target.Time.IsZero():
		return f.planTime(ctx, cluster, target.Time)
	case target.Revision != 0:
		return f.planRevision(cluster, target.Revision)
	case cluster.newestIsSnapshot():
		newest := lastOf(cluster.Snapshots)
		return Plan{Snapshot: path.Join(f.Path, newest.Name), Size: newest.Size}, nil
	default:
		byEnd := func(a, b Run) int { return cmp.Compare(a.End.Revision, b.End.Revision) }
		return f.planRevision(cluster, slices.MaxFunc(cluster.runs(), byEnd).End.Revision)
	}
}

// whyNoBackup takes nothing for empty that a wrong path could lead to, nor a manual snapshot.
func (f Folder) whyNoBackup(ctx context.Context) error {
	if file, err := f.Store.Open(ctx, f.Path); err == nil {
		_ = file.Close()
		return errors.New("it is a file, and not a folder")
	}
	for _, folder := range []string{f.Path, path.Join(f.Path, subfolder)} {
		files, err := f.Store.List(ctx, folder)
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(files, func(file store.File) bool { return file.Name != subfolder }); i >= 0 {
			return fmt.Errorf("it has only other files, such as %s; name a cluster's folder, which is "+
				"NAMESPACE/CLUSTER below its destination, or a snapshot's file", files[i].Name)
		}
	}
	return ErrEmpty
}

func (c Cluster) newestIsSnapshot() bool {
	return len(c.Snapshots) > 0 && lastOf(c.Snapshots).Time.Equal(c.Newest())
}

func (f Folder) choose(clusters []Cluster, uid string) (Cluster, error) {
	switch i := slices.IndexFunc(clusters, func(c Cluster) bool { return c.UID == uid }); {
	case uid != "" && i >= 0:
		return clusters[i], nil
	case uid != "":
		return Cluster{}, fmt.Errorf("%s has no snapshot of cluster %q; set clusterID to one of: %s", f.URI(), uid,
			describeClusters(clusters))
	case len(clusters) > 1 && !clusters[0].IsSuccessor:
		return Cluster{}, fmt.Errorf("%d clusters have written to %s; set clusterID to one of: %s", len(clusters),
			f.URI(), describeClusters(clusters))
	default:
		return clusters[0], nil
	}
}

func describeClusters(clusters []Cluster) string {
	var entries []string
	for _, cluster := range clusters {
		var size int64
		for _, run := range cluster.runs() {
			if len(run.Bases) > 0 {
				size = lastOf(run.Bases).Size
			}
		}
		if cluster.newestIsSnapshot() {
			size = lastOf(cluster.Snapshots).Size
		}
		entries = append(entries,
			fmt.Sprintf("%s (newest %s, %d bytes)", cluster.UID, FormatTime(cluster.Newest()), size))
	}
	return newestOf(entries)
}

// newestOf joins entries that have the newest first.
func newestOf(entries []string) string {
	if older := len(entries) - maxListed; older > 0 {
		entries = append(entries[:maxListed], fmt.Sprintf("and %d older ones", older))
	}
	return strings.Join(entries, ", ")
}

// outside refuses a target, and says what can be restored.
func (f Folder) outside(cluster Cluster, target string) error {
	var windows []string
	for _, run := range slices.Backward(cluster.runs()) {
		if start, exists := run.Window(); exists {
			windows = append(windows, fmt.Sprintf("from %s to %s", start, run.End))
		}
	}
	if len(windows) == 0 {
		return fmt.Errorf("%s cannot be restored: %s has no archive with a base snapshot", target, f.URI())
	}
	return fmt.Errorf("%s cannot be restored: the archive in %s reaches only %s", target, f.URI(), newestOf(windows))
}

func (f Folder) planRevision(cluster Cluster, revision int64) (Plan, error) {
	for _, run := range slices.Backward(cluster.runs()) {
		if start, exists := run.Window(); exists && start.Revision <= revision && revision <= run.End.Revision {
			return f.planFrom(run, Point{revision, run.End.Time}), nil
		}
	}
	return Plan{}, f.outside(cluster, fmt.Sprint("revision ", revision, cluster.gapBefore(revision)))
}

// gapBefore names what is missing between a revision and the last base before it, if anything.
func (c Cluster) gapBefore(revision int64) string {
	for _, timeline := range c.Timelines {
		for i, run := range slices.Backward(timeline.Runs) {
			if i > 0 && timeline.Runs[i-1].End.Revision < revision && revision <= run.End.Revision {
				return fmt.Sprintf(", which needs the missing revisions %d to %d,",
					timeline.Runs[i-1].End.Revision+1, run.From)
			}
		}
	}
	return ""
}

// planFrom starts from the newest base before the target, which also has the newest users.
func (f Folder) planFrom(run Run, target Point) Plan {
	var base File
	for _, candidate := range run.Bases {
		if candidate.Last <= target.Revision && (!candidate.Time.After(target.Time) || !base.IsBase) {
			base = candidate
		}
	}
	plan := Plan{Snapshot: f.pathOf(base), Size: base.Size, Revision: target.Revision, base: base}
	reached := base.First
	for _, segment := range run.Segments {
		if segment.Last > reached && reached < target.Revision {
			plan.segments, plan.Size, reached = append(plan.segments, segment), plan.Size+segment.Size, segment.Last
		}
	}
	return plan
}

func (f Folder) planTime(ctx context.Context, cluster Cluster, at time.Time) (Plan, error) {
	for _, run := range slices.Backward(cluster.runs()) {
		start, exists := run.Window()
		if !exists || at.Before(start.Time) || at.After(run.End.Time) {
			continue
		}
		before, after, err := f.marksAround(ctx, run, at)
		if err != nil {
			return Plan{}, err
		}
		if before.Revision != after.Revision && at.Sub(before.Time) > timeTolerance {
			return Plan{}, fmt.Errorf("%s cannot be restored exactly: the archive has the writes between %s and %s, "+
				"but not their times, because the archiver could not watch etcd; "+
				"name one of those times, or a revision", FormatTime(at), before, after)
		}
		return f.planFrom(run, Point{before.Revision, at}), nil
	}
	return Plan{}, f.outside(cluster, FormatTime(at))
}

// marksAround returns the last mark up to a time in the run's window, and the first from then on.
func (f Folder) marksAround(ctx context.Context, run Run, at time.Time) (before, after Point, err error) {
	consider := func(mark Point) {
		if !mark.Time.After(at) && mark.Time.After(before.Time) && mark.Revision >= before.Revision {
			before = mark
		}
		if !mark.Time.Before(at) && (after.Time.IsZero() || mark.Time.Before(after.Time)) {
			after = mark
		}
	}
	for _, base := range run.Bases {
		if run.reaches(base) {
			consider(Point{base.Last, base.Time})
		}
	}
	segments := slices.SortedStableFunc(slices.Values(run.Segments), byTime)
	next, _ := slices.BinarySearchFunc(segments, at, func(file File, at time.Time) int { return file.Time.Compare(at) })
	for _, segment := range slices.Backward(segments[:min(next+1, len(segments))]) {
		if !segment.Time.After(before.Time) {
			break
		}
		if err := f.readSegment(ctx, segment, visitor{mark: consider}); err != nil {
			return before, after, err
		}
	}
	return before, after, nil
}
