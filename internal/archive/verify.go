package archive

import (
	"context"
	"io"
	"iter"
	"path"
	"slices"
)

// Size returns that of all its files.
func (c Cluster) Size() (size int64) {
	for _, snapshot := range c.Snapshots {
		size += snapshot.Size
	}
	for _, run := range c.runs() {
		for _, file := range slices.Concat(run.Bases, run.Segments) {
			size += file.Size
		}
	}
	return size
}

// Verify reads each of a cluster's files to its end, and yields nil or what is wrong with it.
func (f Folder) Verify(ctx context.Context, cluster Cluster) iter.Seq[error] {
	snapshot := func(path string) error {
		_, err := f.copySnapshot(ctx, path, io.Discard)
		return err
	}
	return func(yield func(error) bool) {
		for _, scheduled := range cluster.Snapshots {
			if !yield(snapshot(path.Join(f.Path, scheduled.Name))) {
				return
			}
		}
		for _, run := range cluster.runs() {
			for _, base := range run.Bases {
				if !yield(snapshot(f.pathOf(base))) {
					return
				}
			}
			for _, segment := range run.Segments {
				if !yield(f.readSegment(ctx, segment, visitor{})) {
					return
				}
			}
		}
	}
}
