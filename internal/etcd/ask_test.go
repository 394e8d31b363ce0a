package etcd

import (
	"context"
	"net"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/etcd-hook/etcd-hook/internal/must"
)

// The clock is a fake, so the waits are exact.
func TestAReadThatHungIsHardlyWaitedForUntilItAnswers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var hangs atomic.Bool
		const never, slow = time.Hour, 5 * silentWait
		for i, read := range []struct{ takes, wantWait time.Duration }{
			{never, readTimeout}, {never, silentWait}, {slow, silentWait}, {slow, slow},
		} {
			began := time.Now()
			_, _ = begin(t.Context(), &hangs, func(ctx context.Context) (*struct{}, error) {
				select {
				case <-ctx.Done():
				case <-time.After(read.takes):
				}
				return nil, ctx.Err()
			})()
			if waited := time.Since(began); waited != read.wantWait {
				t.Errorf("read %d was waited for %s, want %s", i, waited, read.wantWait)
			}
			time.Sleep(2 * readTimeout) // The read goes on in the background.
		}
	})
}

func TestASilentMemberIsRememberedBetweenSyncs(t *testing.T) {
	t.Parallel()
	hole := must.Get(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))
	defer func() { _ = hole.Close() }()
	client, silent := NewClient(), Endpoint{Name: "silent", Address: hole.Addr().String()}
	target := Target{Endpoints: []Endpoint{silent}}
	for deadline := time.Now().Add(time.Minute); !must.Get(client.link(target, silent)).statusHangs.Load(); {
		if client.Observe(t.Context(), target); time.Now().After(deadline) {
			t.Fatal("it is still not known to be silent")
		}
	}
}
