package agent

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/etcd-hook/etcd-hook/internal/space"
	"github.com/etcd-hook/etcd-hook/internal/store"
	"github.com/etcd-hook/etcd-hook/internal/task"
)

// fetch puts a verified copy of the snapshot on the member's volume, for etcdutl.
func (a Agent) fetch(ctx context.Context, restore task.Fetch) error {
	files, err := store.New(restore.Source, a.SnapshotsDir, a.Getenv)
	if err != nil {
		return err
	}
	name := strings.TrimLeft(restore.Source.Path(), "/")
	if restore.Latest {
		if name, err = latest(ctx, files, name, restore.ClusterID); err != nil {
			return err
		}
	}
	if err := a.stage(ctx, files, name, restore.Budget); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("the snapshot %s does not exist", files.URI(name))
	} else if err != nil {
		return fmt.Errorf("cannot fetch %s: %w", files.URI(name), err)
	}
	return nil
}

func (a Agent) stage(ctx context.Context, files store.Store, name string, budget space.Budget) error {
	file, size, err := files.Open(ctx, name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	if !budget.Holds(size) {
		return fmt.Errorf("it has %s, which would fill the quota of %s and block writes; %s",
			space.Mebibytes(size), space.Mebibytes(budget.Quota), budget.Remedy(size))
	}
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

// install gives what etcdutl made a fresh revision, and moves it into place.
// Data that is already there is newer, and stays.
func (a Agent) install() error {
	volume, err := os.OpenRoot(a.VolumeDir)
	if err != nil {
		return err
	}
	defer func() { _ = volume.Close() }()
	if _, err = volume.Stat(task.DataDir); errors.Is(err, fs.ErrNotExist) {
		err = a.raiseRevision(task.StagingData, func(current int64) int64 {
			return task.FreshRevision(current, time.Now())
		})
		if err == nil {
			err = store.Rename(volume, task.StagingData, task.DataDir)
		}
	}
	if err != nil {
		return err
	}
	return volume.RemoveAll(task.StagingDir)
}
