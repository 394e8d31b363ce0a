package etcd_test

import (
	"io"
	"net"
	"testing"
	"time"

	"github.com/etcd-hook/etcd-hook/internal/etcd"
	"github.com/etcd-hook/etcd-hook/internal/etcd/etcdtest"
	"github.com/etcd-hook/etcd-hook/internal/must"
)

// delayed holds back each chunk that is written to it.
type delayed struct{ io.Writer }

func (d delayed) Write(chunk []byte) (int, error) {
	time.Sleep(50 * time.Millisecond)
	return d.Writer.Write(chunk)
}

// A member that was silent is then waited for only 40 ms, which a distant one can never meet.
func TestADistantMemberIsHeardAfterItWasSilent(t *testing.T) {
	t.Parallel()
	a := etcdtest.New(t, "a").Start(t)
	c, far := clusterOf(t, a), must.Get(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))
	defer func() { _ = far.Close() }()
	c.target.Endpoints[0].Address = far.Addr().String()
	if view := c.client.Observe(t.Context(), c.target); len(view.Reports) > 0 {
		t.Fatalf("nothing accepts yet, and the view is %+v", view)
	}
	go func() {
		for client, err := far.Accept(); err == nil; client, err = far.Accept() {
			if member, err := new(net.Dialer).DialContext(t.Context(), "tcp", a.Address); err == nil {
				go func() { _, _ = io.Copy(member, client) }()
				go func() { _, _ = io.Copy(delayed{client}, member) }()
			}
		}
	}()
	c.await("its answer", func(v etcd.View) bool { return v.Quorum && v.Reports["a"].Serves })
}
