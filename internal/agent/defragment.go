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
	_, err = member.Defragment(ctx, &pb.DefragmentRequest{})
	return err
}
