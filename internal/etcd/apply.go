package etcd

import (
	"context"
	"errors"
	"fmt"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	"google.golang.org/grpc"
)

// changeTimeout bounds a change: etcd drops one that overlaps another, and never says so.
const changeTimeout = 3 * time.Second

// Apply makes a change through via, which must have answered in a view of the same target.
// It must be the leader, except for AddLearner, Readdress and Remove.
func (c *Client) Apply(ctx context.Context, target Target, via Endpoint, change Change) error {
	link, err := c.link(target, via)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, changeTimeout)
	defer cancel()
	err = rpctypes.Error(apply(ctx, link, change))
	if errors.Is(err, rpctypes.ErrUnhealthy) {
		return ErrTooSoon
	}
	return err
}

func apply(ctx context.Context, conn grpc.ClientConnInterface, change Change) (err error) {
	cluster, maintenance := pb.NewClusterClient(conn), pb.NewMaintenanceClient(conn)
	switch change.Kind {
	case Readdress:
		err = readdress(ctx, cluster, change)
	case AddLearner:
		err = addLearner(ctx, cluster, change.PeerURL)
	case Promote:
		_, err = cluster.MemberPromote(ctx, &pb.MemberPromoteRequest{ID: uint64(change.Member)})
	case Remove:
		_, err = cluster.MemberRemove(ctx, &pb.MemberRemoveRequest{ID: uint64(change.Member)})
	case MoveLeader:
		_, err = maintenance.MoveLeader(ctx, &pb.MoveLeaderRequest{TargetID: uint64(change.Member)})
	case EnableDowngrade: // etcd validates as part of enabling.
		_, err = maintenance.Downgrade(ctx, &pb.DowngradeRequest{
			Action: pb.DowngradeRequest_ENABLE, Version: fmt.Sprintf("3.%d", change.Version.Minor),
		})
	case CancelDowngrade:
		_, err = maintenance.Downgrade(ctx, &pb.DowngradeRequest{Action: pb.DowngradeRequest_CANCEL})
	case Compact:
		_, err = pb.NewKVClient(conn).Compact(ctx, &pb.CompactionRequest{Revision: change.Revision})
		err = unless(err, rpctypes.ErrCompacted)
	case Recount:
		// Members count their free pages only at the next write to disk, and a full cluster
		// takes none. Giving a member the peer URL that it has is one, and changes nothing.
		_, err = cluster.MemberUpdate(ctx, &pb.MemberUpdateRequest{
			ID: uint64(change.Member), PeerURLs: []string{change.PeerURL},
		})
	case Disarm:
		_, err = maintenance.Alarm(ctx, &pb.AlarmRequest{
			Action: pb.AlarmRequest_DEACTIVATE, MemberID: uint64(change.Alarm.Member),
			Alarm: pb.AlarmType(pb.AlarmType_value[string(change.Alarm.Kind)]),
		})
	default:
		err = applyAuth(ctx, pb.NewAuthClient(conn), change)
	}
	return err
}

func addLearner(ctx context.Context, cluster pb.ClusterClient, peerURL string) error {
	_, err := cluster.MemberAdd(ctx, &pb.MemberAddRequest{PeerURLs: []string{peerURL}, IsLearner: true})
	return err
}

// readdress removes a learner that has never started, and adds it at another URL. MemberUpdate would keep its ID. But
// before 3.5.32 and 3.6.12 that also lists the learner as a voter, while raft still has it as a learner.
func readdress(ctx context.Context, cluster pb.ClusterClient, change Change) error {
	_, err := cluster.MemberRemove(ctx, &pb.MemberRemoveRequest{ID: uint64(change.Member)})
	if unless(err, rpctypes.ErrMemberNotFound) != nil {
		return err
	}
	// 3.5 answers before raft counts the removal as applied, and until then raft drops the next change.
	// A linearizable read takes another round of raft.
	if _, err := cluster.MemberList(ctx, &pb.MemberListRequest{Linearizable: true}); err != nil {
		return err
	}
	return addLearner(ctx, cluster, change.PeerURL)
}

// unless drops the error that says the work was already done.
func unless(err, done error) error {
	if errors.Is(rpctypes.Error(err), done) {
		return nil
	}
	return err
}
