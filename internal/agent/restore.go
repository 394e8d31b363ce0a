package agent

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/internal/store"
	"github.com/etcd-hook/etcd-hook/internal/task"
)

// fetch puts a verified copy of the snapshot on the member's volume, for etcdutl.
func (a Agent) fetch(ctx context.Context, restore v1alpha1.Restore) error {
	files, err := store.New(restore.Source, a.SnapshotsDir, a.Getenv)
	if err != nil {
		return err
	}
	name := strings.TrimLeft(restore.Source.Path(), "/")
	if restore.Latest {
		if name, err = latest(ctx, files, name); err != nil {
			return err
		}
	}
	if err := a.stage(ctx, files, name); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("the snapshot %s does not exist", files.URI(name))
	} else if err != nil {
		return fmt.Errorf("cannot fetch %s: %w", files.URI(name), err)
	}
	return nil
}

func (a Agent) stage(ctx context.Context, files store.Store, name string) error {
	file, size, err := files.Open(ctx, name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	volume, err := os.OpenRoot(a.VolumeDir)
	if err != nil {
		return err
	}
	defer func() { _ = volume.Close() }()
	if err := volume.RemoveAll(task.StagingDir); err != nil { // etcdutl refuses what an earlier try left.
		return err
	}
	return store.WriteFile(volume, task.StagingSnapshot, verify(file, size))
}

// latest never falls back to an older file: that would lose data without a word.
func latest(ctx context.Context, files store.Store, folder string) (string, error) {
	names, err := files.List(ctx, folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("cannot list %s: %w", files.URI(folder), err)
	}
	for _, name := range slices.Backward(names) {
		if _, scheduled := task.ScheduledBy(name); scheduled {
			return path.Join(folder, name), nil
		}
	}
	return "", fmt.Errorf("no scheduled snapshot exists in %s; a schedule writes to NAMESPACE/CLUSTER below its destination", files.URI(folder))
}

// install moves what etcdutl made into place. Data that is already there is newer, and stays.
func (a Agent) install() error {
	volume, err := os.OpenRoot(a.VolumeDir)
	if err != nil {
		return err
	}
	defer func() { _ = volume.Close() }()
	if _, err = volume.Stat(task.DataDir); errors.Is(err, fs.ErrNotExist) {
		err = store.Rename(volume, task.StagingData, task.DataDir)
	}
	if err != nil {
		return err
	}
	return volume.RemoveAll(task.StagingDir)
}
