package agent

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"runtime/debug"
	"time"

	"github.com/etcd-hook/etcd-hook/internal/archive"
	"github.com/etcd-hook/etcd-hook/internal/database"
	"github.com/etcd-hook/etcd-hook/internal/space"
	"github.com/etcd-hook/etcd-hook/internal/store"
	"github.com/etcd-hook/etcd-hook/internal/task"
)

// fetch puts a verified snapshot on the member's volume, for etcdutl.
func (a Agent) fetch(ctx context.Context, restore task.Fetch) error {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(math.MaxInt64)) // A replay remembers each key that changes.
	folder, err := a.folder(restore.Source, restore.Source.Path())
	if err != nil {
		return err
	}
	staging, snapshot := filepath.Join(a.VolumeDir, task.StagingDir), filepath.Join(a.VolumeDir, task.StagingSnapshot)
	if err := os.RemoveAll(staging); err != nil { // etcdutl refuses what an earlier try left.
		return err
	}
	if err := os.Mkdir(staging, 0o770); err != nil {
		return err
	}
	plan := archive.Plan{Snapshot: folder.Path}
	if restore.NamesFolder() {
		target := archive.Target{ClusterUID: restore.ClusterID, Revision: restore.ToRevision}
		if target.Time, err = archive.ParseTime(restore.ToTime); err != nil {
			return err
		}
		plan, err = folder.Plan(ctx, target)
	}
	if restore.Optional && errors.Is(err, archive.ErrEmpty) {
		return database.WriteEmpty(snapshot)
	}
	if err != nil {
		return err
	}
	return folder.Restore(ctx, plan, snapshot, func(size int64) error { return checkFit(restore.Budget, size) })
}

func checkFit(budget space.Budget, size int64) error {
	if budget.Holds(size) {
		return nil
	}
	return fmt.Errorf("the snapshot has %s, which would fill the quota of %s and block writes; %s",
		space.Mebibytes(size), space.Mebibytes(budget.Quota), budget.Remedy(size))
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
