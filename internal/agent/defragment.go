package agent

import (
	"context"
	"errors"
	"fmt"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"google.golang.org/grpc"

	"github.com/etcd-hook/etcd-hook/internal/task"
)

func (a Agent) defragment(ctx context.Context, work task.Defragment) error {
	conn, err := a.dial(work.Endpoint)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	member := pb.NewMaintenanceClient(conn)

	// Leadership may have moved since the hook declared this Pod.
	statusCtx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	status, err := member.Status(statusCtx, &pb.StatusRequest{}, grpc.WaitForReady(true))
	if err != nil {
		return fmt.Errorf("the member does not answer: %w", err)
	}
	if status.Leader == status.GetHeader().GetMemberId() && !work.EvenLeader {
		return errors.New("the member has become the leader, so it was left alone")
	}
	if err := a.checkNoSnapshot(statusCtx, work.Endpoint); err != nil {
		return err
	}
	_, err = member.Defragment(ctx, &pb.DefragmentRequest{})
	return err
}

// checkNoSnapshot: a defragmentation waits for every snapshot that is being streamed, and the member hangs meanwhile.
// The hook has checked that too, but a snapshot may have begun since.
func (a Agent) checkNoSnapshot(ctx context.Context, endpoint string) error {
	metrics, err := a.readMetrics(ctx, endpoint)
	if err != nil {
		return fmt.Errorf("cannot tell whether the member is streaming a snapshot: %w", err)
	}
	if metrics.Snapshots > 0 {
		return errors.New("the member is streaming a snapshot, so it was left alone")
	}
	return nil
}
