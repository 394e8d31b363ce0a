package main

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/etcd-hook/etcd-hook/internal/archive"
)

func listClusters(ctx context.Context, folder archive.Folder) ([]archive.Cluster, error) {
	clusters, err := folder.List(ctx)
	if err == nil && len(clusters) == 0 {
		err = fmt.Errorf("no scheduled snapshot and no archive exists in %s; "+
			"a cluster writes to NAMESPACE/CLUSTER below its destination", folder.URI())
	}
	return clusters, err
}

func listBackups(ctx context.Context, folder archive.Folder, std streams) error {
	clusters, err := listClusters(ctx, folder)
	say := func(format string, args ...any) { _, _ = fmt.Fprintf(std.out, format+"\n", args...) }
	for _, cluster := range clusters {
		say("Cluster %s, %s", cluster.UID, humanize.IBytes(uint64(cluster.Size())))
		for _, snapshot := range cluster.Snapshots {
			say("  Snapshot %s, %s", snapshot.Name, humanize.IBytes(uint64(snapshot.Size)))
		}
		for _, timeline := range cluster.Timelines {
			say("  Timeline %d", timeline.Number)
			for i, run := range timeline.Runs {
				if i > 0 {
					say("    Gap      revisions %d to %d are missing", timeline.Runs[i-1].End.Revision+1, run.From)
				}
				if start, exists := run.Window(); exists {
					say("    Window   from %s to %s", start, run.End)
				} else {
					say("    No base  revisions %d to %d cannot be restored", run.From, run.End.Revision)
				}
			}
		}
	}
	return err
}

func verifyBackups(ctx context.Context, folder archive.Folder, std streams) error {
	clusters, err := listClusters(ctx, folder)
	if err != nil {
		return err
	}
	var size int64
	for _, cluster := range clusters {
		size += cluster.Size()
	}
	folder.Progress = newProgress(size, std.err)
	files, bad, gaps := 0, 0, 0
	for _, cluster := range clusters {
		for _, timeline := range cluster.Timelines {
			gaps += len(timeline.Runs) - 1
		}
		for err := range folder.Verify(ctx, cluster) {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			if files++; err != nil {
				bad++
				_, _ = fmt.Fprintln(std.out, err)
			}
		}
	}
	switch {
	case bad > 0:
		return fmt.Errorf("%d of %d files cannot be used", bad, files)
	case gaps > 0:
		return fmt.Errorf("all %d files are sound, but revisions are missing; see sync-hook backups list", files)
	default:
		_, err = fmt.Fprintf(std.out, "All %d files are sound, and no revision is missing between them.\n", files)
		return err
	}
}

func restoreBackup(
	ctx context.Context, folder archive.Folder, target archive.Target, output string, std streams,
) error {
	plan, err := folder.Plan(ctx, target)
	if err != nil {
		return err
	}
	folder.Progress = newProgress(plan.Size, std.err)
	if err := folder.Restore(ctx, plan, output, func(int64) error { return nil }); err != nil {
		return err
	}
	if plan.Revision == 0 {
		_, err = fmt.Fprintf(std.out, "Wrote %s, from %s.\n", output, folder.Store.URI(plan.Snapshot))
	} else {
		_, err = fmt.Fprintf(std.out, "Wrote %s, at revision %d.\n", output, plan.Revision)
	}
	return err
}

// newProgress prints a line every two seconds, which suits a terminal and a log alike.
func newProgress(total int64, out io.Writer) func(bytes int) {
	read, shown := int64(0), time.Now()
	return func(bytes int) {
		if read += int64(bytes); time.Since(shown) >= 2*time.Second {
			shown = time.Now()
			_, _ = fmt.Fprintf(out, "Read %s of %s.\n", humanize.IBytes(uint64(read)), humanize.IBytes(uint64(total)))
		}
	}
}
