package etcd_test

import (
	"errors"
	"net"
	"slices"
	"testing"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/server/v3/embed"

	"github.com/etcd-hook/etcd-hook/internal/etcd"
	"github.com/etcd-hook/etcd-hook/internal/etcd/etcdtest"
)

type cluster struct {
	*testing.T
	client *etcd.Client
	target etcd.Target
}

func clusterOf(t *testing.T, members ...*etcdtest.Member) *cluster {
	c := &cluster{T: t, client: etcd.NewClient()}
	for _, m := range members {
		c.target.Endpoints = append(c.target.Endpoints, m.Endpoint)
	}
	return c
}

func (c *cluster) await(what string, holds func(etcd.View) bool) etcd.View {
	c.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		if view := c.client.Observe(c.Context(), c.target); holds(view) {
			return view
		} else if time.Now().After(deadline) {
			c.Fatalf("want %s, have %+v", what, view)
		}
	}
}

// apply retries as the hook's next sync would.
func (c *cluster) apply(via *etcdtest.Member, change etcd.Change) {
	c.Helper()
	c.await(string(change.Kind), func(etcd.View) bool {
		return c.client.Apply(c.Context(), c.target, via.Endpoint, change) == nil
	})
}

func (c *cluster) enableAuth(via *etcdtest.Member) {
	c.apply(via, etcd.Change{Kind: etcd.AddUser, User: "root", Password: "secret"})
	c.apply(via, etcd.Change{Kind: etcd.GrantRole, User: "root", Role: "root"})
	c.apply(via, etcd.Change{Kind: etcd.EnableAuth})
}

func hasQuorum(view etcd.View) bool { return view.Quorum }

// pair grows a cluster of one by a voter.
func pair(t *testing.T) (*cluster, *etcdtest.Member, *etcdtest.Member) {
	a, b := etcdtest.New(t, "a").Start(t), etcdtest.New(t, "b")
	c := clusterOf(t, a, b)
	c.apply(a, etcd.Change{Kind: etcd.AddLearner, PeerURL: "unix://b.reserved:0"})
	listed := c.await("quorum", hasQuorum).Members
	reserved := listed[slices.IndexFunc(listed, func(m etcd.Member) bool { return m.Learner })]
	c.apply(a, etcd.Change{Kind: etcd.Readdress, Member: reserved.ID, PeerURL: b.PeerURL})
	err := c.client.Apply(t.Context(), c.target, a.Endpoint, etcd.Change{Kind: etcd.AddLearner, PeerURL: b.PeerURL})
	if err == nil {
		t.Error("a repeated add must fail")
	}
	for _, m := range c.await("quorum", hasQuorum).Members {
		if joiner := m.PeerURL == b.PeerURL; m.Learner != joiner || m.Started == joiner {
			t.Errorf("before the joiner starts: %+v", m)
		}
	}
	b.Config.InitialCluster, b.Config.ClusterState = a.Config.InitialCluster+","+b.Config.InitialCluster,
		embed.ClusterStateFlagExisting
	b.Start(t)
	view := c.await("the learner's answer", func(v etcd.View) bool { return len(v.Reports) == 2 })
	c.apply(a, etcd.Change{Kind: etcd.Promote, Member: view.Reports["b"].ID})
	return c, a, b
}

func TestMembershipChanges(t *testing.T) {
	t.Parallel()
	c, a, b := pair(t)
	err := c.client.Apply(t.Context(), c.target, a.Endpoint, etcd.Change{
		Kind: etcd.AddLearner, PeerURL: "http://127.0.0.1:1",
	})
	if !errors.Is(err, etcd.ErrTooSoon) {
		t.Errorf("an add right after a join: %v", err)
	}
	heir := etcd.ID(b.Server.MemberID())
	c.apply(a, etcd.Change{Kind: etcd.MoveLeader, Member: heir})
	c.await("the new leader", func(v etcd.View) bool { return v.Reports["a"].Leader == heir })
	c.target.Endpoints = c.target.Endpoints[1:]
	c.apply(b, etcd.Change{Kind: etcd.Remove, Member: etcd.ID(a.Server.MemberID())})
	view := c.await("one member", func(v etcd.View) bool { return v.Quorum && len(v.Members) == 1 })
	if view.Members[0].ID != heir || view.Reports["b"].Version.Minor != 7 {
		t.Errorf("after the removal: %+v", view)
	}
}

func TestSeesWhatItCanWithoutQuorum(t *testing.T) {
	t.Parallel()
	c, a, b := pair(t)
	b.Stop()
	view := c.await("no leader", func(v etcd.View) bool { return v.Reports["a"].ID != 0 && v.Reports["a"].Leader == 0 })
	if view.Quorum || view.Reports["a"].Serves || len(view.Members) != 2 || view.ClusterID == 0 {
		t.Errorf("a survivor's view: %+v", view)
	}

	// After a restart, its client port hangs.
	a.Stop()
	a.Launch(t)
	c.target.Endpoints[0].MetricsAddress = a.Config.ListenMetricsUrls[0].Host
	c.await("the revision", func(v etcd.View) bool {
		return v.Metrics["a"] != nil && v.Metrics["a"].Revision > 0 && len(v.Reports) == 0
	})
}

func TestAMemberThatNamesALeaderMayNotServe(t *testing.T) {
	t.Parallel()
	c, a, b := pair(t)
	c.target.Endpoints[1].MetricsAddress = b.Config.ListenMetricsUrls[0].Host
	c.await("both to serve", func(v etcd.View) bool {
		return v.Reports["a"].Serves && v.Reports["b"].Serves && v.Metrics["b"] != nil &&
			slices.Contains(v.Metrics["b"].Peers, v.Reports["a"].ID)
	})
	disk := b.Server.Backend().BatchTx()
	disk.Lock() // It can apply nothing more.
	defer disk.Unlock()
	if _, err := a.Client().Put(t.Context(), "k", "v"); err != nil {
		t.Fatal(err)
	}
	c.await("only the leader to serve", func(v etcd.View) bool {
		return v.Quorum && v.Reports["b"].Leader != 0 && !v.Reports["b"].Serves
	})
}

func TestTellsAuthFromSilence(t *testing.T) {
	t.Parallel()
	a := etcdtest.New(t, "a").Start(t)
	c := clusterOf(t, a)
	c.enableAuth(a)
	c.await("to be denied", func(v etcd.View) bool { return v.Denied && !v.Quorum })
}

func TestIgnoresAnotherClusterAtAReusedAddress(t *testing.T) {
	t.Parallel()
	other := etcdtest.New(t, "a").Start(t)
	c := clusterOf(t, other)
	id := c.await("quorum", hasQuorum).ClusterID

	c.target.ClusterID = (id + 1).String()
	if view := c.client.Observe(t.Context(), c.target); view.ClusterID != 0 || len(view.Reports) > 0 {
		t.Errorf("with another cluster ID: %+v", view)
	}
	c.target.ClusterID, c.target.Endpoints[0].PeerURL = "", "http://127.0.0.1:1"
	if view := c.client.Observe(t.Context(), c.target); view.ClusterID != 0 || len(view.Reports) > 0 {
		t.Errorf("with another peer URL: %+v", view)
	}
}

func TestASilentMemberDoesNotHideTheOthers(t *testing.T) {
	t.Parallel()
	hole, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = hole.Close() }()
	c := clusterOf(t, &etcdtest.Member{Endpoint: etcd.Endpoint{Name: "silent", Address: hole.Addr().String()}},
		etcdtest.New(t, "a").Start(t))
	for range 2 { // That holds both before and after it is known to be silent.
		if view := c.await("quorum", hasQuorum); len(view.Reports) != 1 {
			t.Errorf("got %+v", view)
		}
	}
}

func TestAlarmsAndCompaction(t *testing.T) {
	t.Parallel()
	a := etcdtest.New(t, "a").Start(t)
	c, alarm := clusterOf(t, a), etcd.Alarm{Member: etcd.ID(a.Server.MemberID()), Kind: etcd.NoSpace}
	if _, err := a.Client().Put(t.Context(), "k", "v"); err != nil {
		t.Fatal(err)
	}
	if _, err := a.Server.Alarm(t.Context(), &pb.AlarmRequest{Action: pb.AlarmRequest_ACTIVATE,
		MemberID: uint64(alarm.Member), Alarm: pb.AlarmType_NOSPACE}); err != nil {
		t.Fatal(err)
	}
	view := c.await("the alarm", func(v etcd.View) bool { return len(v.Alarms) == 1 && v.Alarms[0] == alarm })
	for range 2 {
		c.apply(a, etcd.Change{Kind: etcd.Compact, Revision: view.Reports["a"].Revision})
		c.apply(a, etcd.Change{Kind: etcd.Recount, Member: alarm.Member, PeerURL: a.PeerURL})
		c.apply(a, etcd.Change{Kind: etcd.Disarm, Alarm: alarm})
	}
	c.await("no alarm", func(v etcd.View) bool { return v.Quorum && len(v.Alarms) == 0 })

	c.apply(a, etcd.Change{Kind: etcd.EnableDowngrade, Version: etcd.ParseVersion("3.6.17")})
	c.await("the downgrade", func(v etcd.View) bool { return v.Reports["a"].DowngradeTo.Minor == 6 })
	c.apply(a, etcd.Change{Kind: etcd.CancelDowngrade})
	c.await("no downgrade", func(v etcd.View) bool { return v.Quorum && !v.Reports["a"].DowngradeTo.Known() })
}

func TestTLSAndAuth(t *testing.T) {
	t.Parallel()
	a := etcdtest.New(t, "a")
	c := clusterOf(t, a)
	c.target.TLS, _ = a.Secure(t)
	a.Start(t)
	store := a.Server.AuthStore()
	c.enableAuth(a)
	c.await("quorum with auth", hasQuorum)
	if c.apply(a, etcd.Change{Kind: etcd.DisableAuth}); store.IsAuthEnabled() {
		t.Error("auth is still on")
	}

	impostor := clusterOf(t, a)
	impostor.target.TLS, impostor.target.Endpoints[0].Host = c.target.TLS, "another-member"
	if view := impostor.client.Observe(t.Context(), impostor.target); len(view.Reports) > 0 {
		t.Error("a certificate for another name was accepted")
	}
}
