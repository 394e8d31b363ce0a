package etcd

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

const (
	// readTimeout bounds each read. A hook call that waits holds one of Metacontroller's workers.
	readTimeout = 600 * time.Millisecond
	// silentWait is how long a read is waited for after it ran into the deadline. It goes on
	// in the background, and an answer earns it the full wait next time.
	silentWait = 40 * time.Millisecond
)

// answer is what came back from one endpoint. Any part may be missing.
type answer struct {
	endpoint Endpoint
	link     *link
	status   *pb.StatusResponse
	denied   bool
	serves   bool
	metrics  *Metrics
}

// ask puts every question to one member.
func ask(ctx context.Context, endpoint Endpoint, link *link) answer {
	a := answer{endpoint: endpoint, link: link}
	metrics := func() (*Metrics, error) { return nil, nil }
	if endpoint.MetricsAddress != "" {
		metrics = begin(ctx, &link.metricsHang, func(ctx context.Context) (*Metrics, error) {
			return ReadMetrics(ctx, endpoint.MetricsAddress, nil)
		})
	}
	var err error
	a.status, err = begin(ctx, &link.statusHangs, func(ctx context.Context) (*pb.StatusResponse, error) {
		return pb.NewMaintenanceClient(link).Status(ctx, &pb.StatusRequest{})
	})()
	a.denied = denied(err)

	// A member goes on naming a leader while its disk is stalled, or its link to that leader is cut.
	// Only a linearizable read, as clients make them, shows that it can serve.
	if a.status.GetLeader() != 0 && !a.status.IsLearner {
		_, err := begin(ctx, &link.readHangs, func(ctx context.Context) (*pb.RangeResponse, error) {
			return pb.NewKVClient(link).Range(ctx, &pb.RangeRequest{Key: []byte{0}, CountOnly: true})
		})()
		// etcd checks permissions and alarms only once the read has been agreed on.
		usersChanged := errors.Is(rpctypes.Error(err), rpctypes.ErrAuthOldRevision)
		a.serves = err == nil || denied(err) || usersChanged || status.Code(err) == codes.DataLoss
	}
	a.metrics, _ = metrics()
	return a
}

// denied reports whether etcd has auth on, and takes the caller for no user or one without the right.
func denied(err error) bool {
	err = rpctypes.Error(err)
	return errors.Is(err, rpctypes.ErrUserEmpty) || errors.Is(err, rpctypes.ErrUserNotFound) ||
		errors.Is(err, rpctypes.ErrPermissionDenied)
}

// begin starts a read that runs to its own deadline, even if the sync that began it is over. The function
// that it returns waits for the result, but not for long if hangs says that the last such read never ended.
func begin[T any](ctx context.Context, hangs *atomic.Bool, read func(context.Context) (*T, error)) func() (*T, error) {
	patience := readTimeout
	if hangs.Load() {
		patience = silentWait
	}
	var value *T
	var err error
	done, giveUpAt := make(chan struct{}), time.Now().Add(patience)
	go func() {
		defer close(done)
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), readTimeout)
		defer cancel()
		began := time.Now()
		value, err = read(ctx)
		hangs.Store(err != nil && time.Since(began) > readTimeout/2)
	}()
	return func() (*T, error) {
		select {
		case <-done:
		case <-time.After(time.Until(giveUpAt)):
		}
		select { // If both have happened by now, the result counts.
		case <-done:
			return value, err
		default:
			return nil, context.DeadlineExceeded
		}
	}
}
