package agent

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/etcd-hook/etcd-hook/internal/etcd"
	"github.com/etcd-hook/etcd-hook/internal/etcd/etcdtest"
	"github.com/etcd-hook/etcd-hook/internal/must"
	"github.com/etcd-hook/etcd-hook/internal/task"
)

// launchRig is the Pod of member b. Its stand-in for etcd logs what it was given, and then that it has the data.
type launchRig struct {
	Agent
	peerURL, metrics string
	command          []string
	lookups          atomic.Int32
}

func newLaunchRig(t *testing.T, state, peerPort string) *launchRig {
	r := &launchRig{peerURL: "http://b.demo.invalid:" + peerPort, metrics: etcdtest.FreeAddress(t)}
	env := map[string]string{task.PeersVariable: "a=http://a.demo.invalid:1,b=" + r.peerURL, task.StateVariable: state}
	r.Agent = Agent{
		VolumeDir: t.TempDir(), AddressesDir: t.TempDir(), Getenv: func(name string) string { return env[name] },
		LookupSRV: func(context.Context, string, string, string) (string, []*net.SRV, error) {
			r.lookups.Add(1)
			return "", []*net.SRV{{Target: "a.demo.invalid."}, {Target: "b.demo.invalid."}}, nil
		},
	}
	script := `echo "$0 $ETCD_INITIAL_CLUSTER" >&2; mkdir -p ` + filepath.Join(r.VolumeDir, task.DataDir, "member/wal") +
		`; echo '{"msg":"applied snapshot"}' >&2; exec sleep 600`
	r.command = []string{
		"/bin/sh", "-c", script, "--listen-client-urls=http://0.0.0.0:2379", "--name=b",
		"--initial-advertise-peer-urls=" + r.peerURL, "--listen-metrics-urls=http://" + r.metrics,
	}
	return r
}

func (r *launchRig) handOut(addresses string) {
	must.Do(os.WriteFile(filepath.Join(r.AddressesDir, task.AddressesFile), []byte(addresses), 0o600))
}

// askAsHook returns once the launcher has answered.
func (r *launchRig) askAsHook(ctx context.Context) {
	for ctx.Err() == nil {
		if _, err := etcd.ReadMetrics(ctx, r.metrics, nil); err == nil {
			return
		}
		pause(ctx, pollInterval)
	}
}

func TestAFounderLooksNothingUpBeforeTheHooksWord(t *testing.T) {
	for name, give := range map[string]func(*launchRig, context.Context){
		"by the kubelet": func(r *launchRig, _ context.Context) { r.handOut("a=127.0.0.1") },
		"by a request":   (*launchRig).askAsHook,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, done := newLaunchRig(t, "new", "1"), make(chan error, 1)
			go func() {
				_, err := r.Launch(t.Context(), r.command, io.Discard)
				done <- err
			}()
			time.Sleep(2 * dnsProbes[0].after)
			if len(done) > 0 || r.lookups.Load() > 0 {
				t.Fatal("it has not waited")
			}
			give(r, t.Context())
			if err := <-done; err != nil || r.lookups.Load() != 1 {
				t.Errorf("got %v after %d lookups", err, r.lookups.Load())
			}
		})
	}
}

func TestAJoinerStartsEtcdOnceItIsListed(t *testing.T) {
	t.Parallel()
	var own atomic.Value
	own.Store("unix://b.reserved:0")
	member := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, `[{"peerURLs":["unix://c.reserved:0"]},{"peerURLs":[%q]}]`, own.Load())
	}))
	defer member.Close()
	r := newLaunchRig(t, "existing", must.Get(url.Parse(member.URL)).Port())
	r.handOut("a=127.0.0.1")
	go func() {
		r.askAsHook(t.Context())
		own.Store(r.peerURL)
	}()
	var log strings.Builder
	peers, want := must.Get(r.Launch(t.Context(), r.command, &log)), "c=unix://c.reserved:0,b="+r.peerURL
	if peers != want || strings.Count(log.String(), "--listen-client-urls=http://127.0.0.1:2379 "+want) != 1 {
		t.Errorf("got the peers %s, and the log: %s", peers, &log)
	}

	r.command[0] = "/absent" // With data, there is nothing to run.
	must.Get(r.Launch(t.Context(), r.command, io.Discard))
}

func TestTheLauncherLetsNoStartedMemberJoinAgain(t *testing.T) {
	r := newLaunchRig(t, "existing", "1")
	r.Getenv = func(string) string { return "sealed=http://127.0.0.1:2380" }
	if peers := must.Get(r.Launch(t.Context(), r.command, io.Discard)); peers != r.Getenv("") || r.hasRun() {
		t.Errorf("got the peers %s", peers)
	}
}

func (r *launchRig) hasRun() bool { return launch{Agent: r.Agent}.hasData() }

func TestTheProxyReachesOnlyMembersInTheBook(t *testing.T) {
	r, hello := newLaunchRig(t, "existing", "1"), http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})
	r.handOut("example=127.0.0.1") // httptest's certificate is for example.com.
	proxy := httptest.NewServer(&addressBook{path: filepath.Join(r.AddressesDir, task.AddressesFile)})
	defer proxy.Close()
	for _, member := range []*httptest.Server{httptest.NewServer(hello), httptest.NewTLSServer(hello)} {
		transport := member.Client().Transport.(*http.Transport)
		transport.Proxy = http.ProxyURL(must.Get(url.Parse(proxy.URL)))
		for host, reached := range map[string]bool{"example.com": true, "other.invalid": false} {
			target := strings.Replace(member.URL, "127.0.0.1", host, 1)
			request := must.Get(http.NewRequestWithContext(t.Context(), http.MethodGet, target, nil))
			response, err := transport.RoundTrip(request)
			if err == nil {
				_ = response.Body.Close()
			}
			if (err == nil) != reached {
				t.Errorf("%s: %v", target, err)
			}
		}
		member.Close()
	}
}
