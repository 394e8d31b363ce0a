package agent

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/internal/archive"
	"github.com/etcd-hook/etcd-hook/internal/database"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
	"github.com/etcd-hook/etcd-hook/internal/pack"
	"github.com/etcd-hook/etcd-hook/internal/store"
	"github.com/etcd-hook/etcd-hook/internal/task"
)

func (a Agent) save(ctx context.Context, work task.Save) (task.Saved, error) {
	folder, err := a.folder(work.Destination, "")
	if err != nil {
		return task.Saved{}, err
	}
	name := strings.TrimPrefix(work.File, "/")
	// An earlier Pod may have stored the file and been deleted before it could report.
	artifact, err := inspect(ctx, folder, name)
	if errors.Is(err, fs.ErrNotExist) {
		artifact, err = a.stream(ctx, work.Endpoint, folder, name)
	}
	if scheduled, is := task.ParseScheduled(path.Base(name)); err == nil && is && work.Successor {
		folder.Path = path.Dir(name)
		err = folder.MarkSuccessor(ctx, scheduled.ClusterUID)
	}
	if artifact.URI = folder.Store.URI(name); err != nil {
		return task.Saved{}, fmt.Errorf("cannot save %s: %w", artifact.URI, err)
	}
	saved := task.Saved{Artifact: artifact}
	if err := prune(ctx, folder.Store, name, work.Keep); err != nil {
		saved.RetentionError = err.Error()
	}
	return saved, nil
}

// measure takes in a file's bytes.
type measure struct {
	hash hash.Hash
	size int64
}

func (m *measure) Write(data []byte) (int, error) {
	m.size += int64(len(data))
	return m.hash.Write(data)
}

func (m *measure) artifact(revision int64) v1alpha1.Artifact {
	return v1alpha1.Artifact{SizeBytes: m.size, Checksum: fmt.Sprintf("sha256:%x", m.hash.Sum(nil)), Revision: revision}
}

func inspect(ctx context.Context, folder archive.Folder, name string) (v1alpha1.Artifact, error) {
	file, err := folder.Store.Open(ctx, name)
	if err != nil {
		return v1alpha1.Artifact{}, err
	}
	defer func() { _ = file.Close() }()
	stored := &measure{hash: sha256.New()}
	snapshot, err := pack.Unpack(name, folder.Key, io.TeeReader(file, stored))
	if err == nil {
		_, err = io.Copy(io.Discard, database.Verify(snapshot))
	}
	return stored.artifact(0), err
}

func (a Agent) stream(
	ctx context.Context, endpoint string, folder archive.Folder, name string,
) (v1alpha1.Artifact, error) {
	conn, err := a.dialForStream(endpoint)
	if err != nil {
		return v1alpha1.Artifact{}, err
	}
	defer func() { _ = conn.Close() }()
	snapshot, err := etcd.OpenSnapshot(ctx, conn)
	if err != nil {
		return v1alpha1.Artifact{}, err
	}
	packed, stored := pack.Pack(name, folder.Key, database.Verify(snapshot)), &measure{hash: sha256.New()}
	defer func() { _ = packed.Close() }()
	err = folder.Store.Put(ctx, name, io.TeeReader(packed, stored))
	return stored.artifact(snapshot.Lowest), err
}

// prune leaves keep files, counting back from the one just verified, of those that the same cluster's schedule wrote.
func prune(ctx context.Context, files store.Store, verified string, keep int) error {
	folder, newest := path.Split(verified)
	own, scheduled := task.ParseScheduled(newest)
	if !scheduled || keep < 1 {
		return nil
	}
	entries, err := files.List(ctx, folder)
	if err != nil {
		return err
	}
	older := slices.DeleteFunc(entries, func(entry store.File) bool {
		file, scheduled := task.ParseScheduled(entry.Name)
		return !scheduled || file.ClusterUID != own.ClusterUID || !file.Time.Before(own.Time)
	})
	for _, entry := range older[:max(len(older)-(keep-1), 0)] {
		if err := files.Delete(ctx, path.Join(folder, entry.Name)); err != nil {
			return err
		}
	}
	return nil
}
