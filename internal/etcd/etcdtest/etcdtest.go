// Package etcdtest runs real etcd members inside a test, on loopback.
package etcdtest

import (
	"net"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/etcdutl/v3/snapshot"
	"go.etcd.io/etcd/server/v3/embed"
	"go.etcd.io/etcd/server/v3/etcdserver/api/v3client"
	"go.uber.org/zap"

	"github.com/etcd-hook/etcd-hook/internal/etcd"
	"github.com/etcd-hook/etcd-hook/internal/must"
	"github.com/etcd-hook/etcd-hook/internal/pki"
)

// Member is a member that may not have started.
type Member struct {
	etcd.Endpoint
	Config *embed.Config
	*embed.Etcd
	// Stop may be called more than once.
	Stop func()
}

// FreeAddress returns a loopback address that nothing listens on.
func FreeAddress(t testing.TB) string {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	defer func() { _ = must.Get(listener, err).Close() }()
	return listener.Addr().String()
}

// New prepares a member that founds a cluster of one.
func New(t testing.TB, name string) *Member {
	client, peer, metrics := FreeAddress(t), FreeAddress(t), FreeAddress(t)
	at := func(address string) []url.URL { return []url.URL{{Scheme: "http", Host: address}} }
	config := embed.NewConfig()
	config.Name, config.Dir, config.InitialCluster = name, t.TempDir(), name+"=http://"+peer
	config.ListenClientUrls, config.AdvertiseClientUrls = at(client), at(client)
	config.ListenPeerUrls, config.AdvertisePeerUrls, config.ListenMetricsUrls = at(peer), at(peer), at(metrics)
	config.TickMs, config.ElectionMs, config.UnsafeNoFsync, config.BcryptCost = 20, 400, true, 4
	config.ZapLoggerBuilder = embed.NewZapLoggerBuilder(zap.NewNop())
	return &Member{
		Endpoint: etcd.Endpoint{Name: name, Host: "localhost", PeerURL: "http://" + peer, Address: client},
		Config:   config,
	}
}

// Secure makes the client port want mutual TLS, and returns root's credentials, also as files in dir.
func (m *Member) Secure(t testing.TB) (creds *etcd.Credentials, dir string) {
	ca, err := pki.NewAuthority("test", nil, time.Now())
	must.Do(err)
	write := func(profile pki.Profile) (*etcd.Credentials, string) {
		pair, dir := must.Get(ca.Issue(profile, time.Now())), t.TempDir()
		creds := &etcd.Credentials{CA: ca.Signer.Chain.PEM(), Cert: pair.Chain.PEM(), Key: pair.KeyPEM}
		for name, data := range map[string][]byte{"ca.crt": creds.CA, "tls.crt": creds.Cert, "tls.key": creds.Key} {
			must.Do(os.WriteFile(filepath.Join(dir, name), data, 0o600))
		}
		return creds, dir
	}
	_, server := write(pki.Profile{Hosts: []string{"localhost", "127.0.0.1"}, Server: true, Client: true})
	info := &m.Config.ClientTLSInfo
	info.TrustedCAFile, info.CertFile, info.KeyFile = server+"/ca.crt", server+"/tls.crt", server+"/tls.key"
	info.ClientCertAuth = true
	m.Config.ListenClientUrls[0].Scheme, m.Config.AdvertiseClientUrls[0].Scheme = "https", "https"
	return write(pki.Profile{CommonName: "root", Client: true})
}

// Launch starts the member, and does not wait for a quorum.
func (m *Member) Launch(t testing.TB) {
	server, err := embed.StartEtcd(m.Config)
	m.Etcd, m.Stop = must.Get(server, err), sync.OnceFunc(func() {
		server.Server.HardStop()
		server.Close()
	})
	t.Cleanup(m.Stop)
}

// Start starts the member, and waits until it serves.
func (m *Member) Start(t testing.TB) *Member {
	m.Launch(t)
	select {
	case <-m.Server.ReadyNotify():
	case <-time.After(time.Minute):
		t.Fatalf("%s did not start", m.Name)
	}
	return m
}

// Restore starts a member on a snapshot, as etcdutl restores it.
func Restore(t testing.TB, path string) *Member {
	m := New(t, "restored")
	m.Config.Dir = filepath.Join(m.Config.Dir, "data")
	must.Do(snapshot.NewV3(zap.NewNop()).Restore(snapshot.RestoreConfig{
		SnapshotPath: path, Name: m.Name, OutputDataDir: m.Config.Dir, PeerURLs: []string{m.PeerURL},
		InitialCluster: m.Config.InitialCluster, InitialClusterToken: m.Config.InitialClusterToken,
	}))
	return m.Start(t)
}

// Client talks to the member without the network.
func (m *Member) Client() *clientv3.Client { return v3client.New(m.Server) }
