package agent

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"google.golang.org/grpc"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/internal/store"
	"github.com/etcd-hook/etcd-hook/internal/task"
)

const (
	connectTimeout = 20 * time.Second
	// window is how far etcd may send ahead, and so bounds the memory that a slow destination costs.
	window = 8 << 20
)

func (a Agent) save(ctx context.Context, work task.Save) (task.Saved, error) {
	files, err := store.New(work.Destination, a.SnapshotsDir, a.Getenv)
	if err != nil {
		return task.Saved{}, err
	}
	name := strings.TrimPrefix(work.File, "/")
	// An earlier Pod may have stored the file and been deleted before it could report.
	artifact, err := inspect(ctx, files, name)
	if errors.Is(err, fs.ErrNotExist) {
		artifact, err = a.stream(ctx, work.Endpoint, files, name)
	}
	if artifact.URI = files.URI(name); err != nil {
		return task.Saved{}, fmt.Errorf("cannot save %s: %w", artifact.URI, err)
	}
	saved := task.Saved{Artifact: artifact}
	if err := prune(ctx, files, name, work.Keep); err != nil {
		saved.RetentionError = err.Error()
	}
	return saved, nil
}

func inspect(ctx context.Context, files store.Store, name string) (v1alpha1.Artifact, error) {
	file, size, err := files.Open(ctx, name)
	if err != nil {
		return v1alpha1.Artifact{}, err
	}
	defer func() { _ = file.Close() }()
	verified := verify(file, size)
	_, err = io.Copy(io.Discard, verified)
	return v1alpha1.Artifact{SizeBytes: size, Checksum: verified.checksum()}, err
}

func (a Agent) stream(ctx context.Context, endpoint string, files store.Store, name string) (v1alpha1.Artifact, error) {
	conn, err := a.dial(endpoint, grpc.WithInitialWindowSize(window), grpc.WithInitialConnWindowSize(window),
		grpc.WithReadBufferSize(1<<20))
	if err != nil {
		return v1alpha1.Artifact{}, err
	}
	defer func() { _ = conn.Close() }()

	// One connection means one member, and after a linearizable read it has every acknowledged write.
	readCtx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	read, err := pb.NewKVClient(conn).Range(readCtx, &pb.RangeRequest{Key: []byte{0}, CountOnly: true},
		grpc.WaitForReady(true))
	if err != nil {
		return v1alpha1.Artifact{}, fmt.Errorf("etcd does not answer: %w", err)
	}
	chunks, err := pb.NewMaintenanceClient(conn).Snapshot(ctx, &pb.SnapshotRequest{})
	if err != nil {
		return v1alpha1.Artifact{}, err
	}
	first, err := chunks.Recv()
	if err != nil {
		return v1alpha1.Artifact{}, err
	}
	size := int64(len(first.Blob)) + int64(first.RemainingBytes) + sha256.Size
	verified := verify(&chunkReader{chunks, first.Blob}, size)
	err = files.Put(ctx, name, size, verified)
	return v1alpha1.Artifact{
		SizeBytes: size, Checksum: verified.checksum(), Revision: read.GetHeader().GetRevision(),
	}, err
}

type chunkReader struct {
	chunks pb.Maintenance_SnapshotClient
	rest   []byte
}

func (r *chunkReader) Read(p []byte) (int, error) {
	for len(r.rest) == 0 {
		chunk, err := r.chunks.Recv()
		if err != nil {
			return 0, err
		}
		r.rest = chunk.Blob
	}
	n := copy(p, r.rest)
	r.rest = r.rest[n:]
	return n, nil
}

// prune leaves keep files, counting back from the one just verified, of those that the same cluster's schedule wrote.
func prune(ctx context.Context, files store.Store, verified string, keep int) error {
	folder, newest := path.Split(verified)
	own, scheduled := task.ParseScheduled(newest)
	if !scheduled || keep < 1 {
		return nil
	}
	names, err := files.List(ctx, folder)
	if err != nil {
		return err
	}
	older := slices.DeleteFunc(names, func(name string) bool {
		file, scheduled := task.ParseScheduled(name)
		return !scheduled || file.ClusterUID != own.ClusterUID || name >= newest
	})
	for _, name := range older[:max(len(older)-(keep-1), 0)] {
		if err := files.Delete(ctx, path.Join(folder, name)); err != nil {
			return err
		}
	}
	return nil
}
