package etcd

import (
	"context"
	"fmt"
	"io"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"google.golang.org/grpc"
)

// snapshotPatience is how long a member may take to answer a read, before and after it begins a snapshot.
const snapshotPatience = 20 * time.Second

// ReadRevision returns the revision of the newest acknowledged write, by a linearizable read.
func ReadRevision(ctx context.Context, conn grpc.ClientConnInterface, options ...grpc.CallOption) (int64, error) {
	read, err := pb.NewKVClient(conn).Range(ctx, &pb.RangeRequest{Key: []byte{0}, CountOnly: true}, options...)
	if err != nil {
		return 0, fmt.Errorf("etcd does not answer: %w", err)
	}
	return read.GetHeader().GetRevision(), nil
}

// Snapshot is a member's database, followed by its SHA-256.
type Snapshot struct {
	io.Reader
	// Its revision is at least Lowest and at most Highest. Only opening it would tell more.
	Lowest, Highest int64
}

// OpenSnapshot begins to stream a snapshot, until ctx ends.
func OpenSnapshot(ctx context.Context, conn grpc.ClientConnInterface) (snapshot Snapshot, err error) {
	revision := func() (int64, error) {
		ctx, cancel := context.WithTimeout(ctx, snapshotPatience)
		defer cancel()
		return ReadRevision(ctx, conn, grpc.WaitForReady(true))
	}
	// One connection means one member, and after a linearizable read it has every acknowledged write.
	if snapshot.Lowest, err = revision(); err != nil {
		return snapshot, err
	}
	chunks, err := pb.NewMaintenanceClient(conn).Snapshot(ctx, &pb.SnapshotRequest{})
	if err != nil {
		return snapshot, err
	}
	first, err := chunks.Recv()
	if err != nil {
		return snapshot, err
	}
	snapshot.Reader = &chunkReader{chunks, first.Blob}
	snapshot.Highest, err = revision()
	return snapshot, err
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
