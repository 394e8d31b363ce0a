package agent

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/etcd-hook/etcd-hook/internal/store"
	"github.com/etcd-hook/etcd-hook/internal/task"
)

// maxListed keeps the list of clusters within what the kubelet passes on of a container's last words.
const maxListed = 12

// latest returns the newest scheduled snapshot of one cluster. It never falls back to an older file, and never chooses
// between clusters: the newest of them may be an empty one that was created in place of the one that was lost.
func latest(ctx context.Context, files store.Store, folder, clusterID string) (string, error) {
	names, err := files.List(ctx, folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("cannot list %s: %w", files.URI(folder), err)
	}
	var newest []task.Scheduled // one for each cluster, the most recent first
	for _, name := range slices.Backward(names) {
		file, scheduled := task.ParseScheduled(name)
		if !scheduled {
			continue
		}
		if clusterID != "" && file.ClusterUID == clusterID {
			return path.Join(folder, name), nil
		}
		sameCluster := func(other task.Scheduled) bool { return other.ClusterUID == file.ClusterUID }
		if !slices.ContainsFunc(newest, sameCluster) {
			newest = append(newest, file)
		}
	}
	switch {
	case len(newest) == 0:
		return "", fmt.Errorf("no scheduled snapshot exists in %s; "+
			"a schedule writes to NAMESPACE/CLUSTER below its destination", files.URI(folder))
	case clusterID != "":
		return "", fmt.Errorf("%s has no snapshot of cluster %q; set clusterID to one of: %s", files.URI(folder),
			clusterID, describe(ctx, files, folder, newest))
	case len(newest) > 1:
		return "", fmt.Errorf("%d clusters have written to %s; set clusterID to one of: %s", len(newest),
			files.URI(folder), describe(ctx, files, folder, newest))
	}
	return path.Join(folder, newest[0].Name()), nil
}

func describe(ctx context.Context, files store.Store, folder string, newest []task.Scheduled) string {
	var entries []string
	for _, file := range newest[:min(len(newest), maxListed)] {
		size := "unreadable"
		if data, bytes, err := files.Open(ctx, path.Join(folder, file.Name())); err == nil {
			_ = data.Close()
			size = fmt.Sprintf("%d bytes", bytes)
		}
		entries = append(entries,
			fmt.Sprintf("%s (newest %s, %s)", file.ClusterUID, file.Time.Format(time.RFC3339), size))
	}
	if older := len(newest) - len(entries); older > 0 {
		entries = append(entries, fmt.Sprintf("and %d older ones", older))
	}
	return strings.Join(entries, ", ")
}
