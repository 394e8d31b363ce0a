package etcd

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/mvccpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
)

const (
	// A member that catches a watch up sends a thousand revisions at once, which could be gigabytes.
	maxWatchAnswer = 8 << 20
	// A fragment is as large as etcd's limit for a request.
	maxWatchFragment = 80 << 20

	leaseTimeout    = 2 * time.Second
	parallelLookups = 16
	maxKnownLeases  = 50_000
)

// ErrCompacted ends a watch whose next revision is gone.
var ErrCompacted = errors.New("etcd has compacted the revisions that were due next")

// WatchAnswer is an answer, or the error that ends the watch.
type WatchAnswer struct {
	*pb.WatchResponse
	Err error
}

// WatchAll watches every key from a revision on, until ctx ends. It ends with ResourceExhausted if an answer is very
// large. Only then ask for fragments, since cutting them costs the member much CPU.
func WatchAll(ctx context.Context, conn grpc.ClientConnInterface, from int64, fragments bool) <-chan WatchAnswer {
	answers := make(chan WatchAnswer)
	send := func(answer WatchAnswer) {
		select {
		case answers <- answer:
		case <-ctx.Done():
		}
	}
	go func() {
		send(WatchAnswer{Err: watchAll(ctx, conn, from, fragments, func(answer *pb.WatchResponse) {
			send(WatchAnswer{WatchResponse: answer})
		})})
	}()
	return answers
}

func watchAll(
	ctx context.Context, conn grpc.ClientConnInterface, from int64, fragments bool, use func(*pb.WatchResponse),
) error {
	limit := maxWatchAnswer
	if fragments {
		limit = maxWatchFragment
	}
	// A member that is cut off then ends the watch, and does not just fall silent.
	ctx = metadata.AppendToOutgoingContext(ctx, rpctypes.MetadataRequireLeaderKey, rpctypes.MetadataHasLeader)
	stream, err := pb.NewWatchClient(conn).Watch(ctx, grpc.MaxCallRecvMsgSize(limit))
	if err != nil {
		return err
	}
	all := PrefixRange("")
	// If this fails, Recv says why.
	_ = stream.Send(&pb.WatchRequest{RequestUnion: &pb.WatchRequest_CreateRequest{CreateRequest: &pb.WatchCreateRequest{
		Key: []byte(all.Key), RangeEnd: []byte(all.End), StartRevision: from, Fragment: fragments,
	}}})
	for {
		switch answer, err := stream.Recv(); {
		case err != nil:
			return err
		case answer.CompactRevision != 0:
			return ErrCompacted
		case answer.Canceled:
			return fmt.Errorf("etcd has ended the watch: %s", answer.CancelReason)
		default:
			use(answer)
		}
	}
}

// LeaseTTLs finds out for how many seconds leases were granted, which a watch does not say.
type LeaseTTLs struct {
	client pb.LeaseClient
	known  map[int64]int64
}

// NewLeaseTTLs asks through conn.
func NewLeaseTTLs(conn grpc.ClientConnInterface) *LeaseTTLs {
	return &LeaseTTLs{pb.NewLeaseClient(conn), map[int64]int64{}}
}

// Of returns TTLs by lease, which are valid until the next call. It has 0 for a lease that has ended.
// After an error, l must not be used again.
func (l *LeaseTTLs) Of(ctx context.Context, events []*mvccpb.Event) (map[int64]int64, error) {
	if len(l.known) > maxKnownLeases {
		clear(l.known)
	}
	var unknown []int64
	for _, event := range events {
		id := event.GetKv().GetLease()
		if _, isKnown := l.known[id]; id != 0 && !isKnown {
			l.known[id], unknown = 0, append(unknown, id)
		}
	}
	if len(unknown) == 0 {
		return l.known, nil
	}
	var mu sync.Mutex
	lookups, ctx := errgroup.WithContext(ctx)
	lookups.SetLimit(parallelLookups)
	for _, id := range unknown {
		lookups.Go(func() error {
			ctx, cancel := context.WithTimeout(ctx, leaseTimeout)
			defer cancel()
			lease, err := l.client.LeaseTimeToLive(ctx, &pb.LeaseTimeToLiveRequest{ID: id})
			mu.Lock()
			defer mu.Unlock()
			l.known[id] = lease.GetGrantedTTL()
			return err
		})
	}
	return l.known, lookups.Wait()
}
