package agent

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/etcd-hook/etcd-hook/internal/etcd"
	"github.com/etcd-hook/etcd-hook/internal/task"
)

// DNS also caches "no such name", usually for 30 s. One lookup of a member's name before its Pod is in DNS hides that
// member from all the others for so long. The launcher holds etcd's first start back until no lookup can be too early.

const (
	// foundersPatience ends a founder's wait for the hook, which may be away.
	foundersPatience = 2 * time.Minute
	pollInterval     = 30 * time.Millisecond
	// startGap lies between the starts of two founders. A starting etcd opens its peer port, asks the others whether
	// the cluster exists, and only then answers. Those that start together wait a second for each other.
	startGap = 60 * time.Millisecond
)

// dnsProbes are the SRV records of the peer Service's ports, and how long to wait before asking for each.
// They come into being with the members' own names, so they can be asked in their place. Each is asked only once,
// since the answer is then cached. Kubernetes usually publishes a Pod at once, and otherwise tries again after 1 s
// and 3 s.
var dnsProbes = []struct {
	port  string
	after time.Duration
}{
	{task.PeerPortName, 150 * time.Millisecond},
	{task.MetricsPortName, 1150 * time.Millisecond},
	{task.ClientPortName, 2 * time.Second},
}

// launch is one run of the launcher.
type launch struct {
	Agent
	// command is etcd's command line, and peerURL the member's own.
	command []string
	peerURL *url.URL
	book    *addressBook
	log     io.Writer
}

// Launch does what must come before a member's first start, and returns the list of peers to start etcd with.
// It does nothing for a member that has data, or that may not start without any.
func (a Agent) Launch(ctx context.Context, command []string, log io.Writer) (peers string, err error) {
	l := launch{Agent: a, command: command, log: log}
	l.book = &addressBook{path: filepath.Join(a.AddressesDir, task.AddressesFile)}
	if l.peerURL, err = url.Parse(l.flag("--initial-advertise-peer-urls")); err != nil {
		return "", err
	}
	peers = a.Getenv(task.PeersVariable)
	switch _, listed := parsePairs(peers)[l.flag("--name")]; {
	case l.hasData() || !listed:
		return peers, nil
	case a.Getenv(task.StateVariable) == task.StateNew:
		return peers, l.awaitFounders(ctx, slices.Sorted(maps.Keys(parsePairs(peers))))
	default:
		return l.join(ctx)
	}
}

func (l launch) flag(name string) string {
	for _, arg := range l.command {
		if value, found := strings.CutPrefix(arg, name+"="); found {
			return value
		}
	}
	return ""
}

func (l launch) say(text string) { _, _ = fmt.Fprintln(l.log, task.Launcher+": "+text) }

func (l launch) hasData() bool {
	_, err := os.Stat(filepath.Join(l.VolumeDir, task.DataDir, "member", "wal"))
	return !errors.Is(err, fs.ErrNotExist)
}

// awaitFounders waits until each founder has an address. The hook then hands the addresses out, and begins to ask for
// this member's metrics. The kubelet takes a second to bring the first of those signs, and a NetworkPolicy may stop the
// second.
func (l launch) awaitFounders(ctx context.Context, founders []string) error {
	asked, stop, err := l.answerHook(ctx)
	if err != nil {
		return err
	}
	defer stop()
	l.say("waiting for every founder to have an address")
	deadline := time.Now().Add(foundersPatience)
	for !asked.Load() && len(l.book.read()) == 0 && ctx.Err() == nil && time.Now().Before(deadline) {
		pause(ctx, pollInterval)
	}
	l.awaitDNS(ctx, founders...)
	pause(ctx, time.Duration(slices.Index(founders, l.flag("--name")))*startGap)
	return ctx.Err()
}

// answerHook serves empty metrics on etcd's port until stop is called. asked is set once the hook has read them.
func (l launch) answerHook(ctx context.Context) (asked *atomic.Bool, stop func(), err error) {
	asked, metrics := &atomic.Bool{}, http.NewServeMux()
	metrics.HandleFunc("/metrics", func(_ http.ResponseWriter, r *http.Request) {
		if r.UserAgent() == etcd.UserAgent {
			asked.Store(true)
		}
	})
	_, stop, err = serve(ctx, strings.TrimPrefix(l.flag("--listen-metrics-urls"), "http://"), metrics)
	return asked, stop, err
}

// awaitDNS returns once DNS has these members, or when it should have.
func (l launch) awaitDNS(ctx context.Context, members ...string) {
	missing := slices.Clone(members)
	_, domain, _ := strings.Cut(l.peerURL.Hostname(), ".")
	for _, probe := range dnsProbes {
		pause(ctx, probe.after)
		lookup, cancel := context.WithTimeout(ctx, time.Second)
		_, records, _ := l.LookupSRV(lookup, probe.port, "tcp", domain+".") // A failure proves nothing either way.
		cancel()
		for _, record := range records {
			missing = slices.DeleteFunc(missing, func(name string) bool { return name == task.MemberOf(record.Target) })
		}
		if len(missing) == 0 {
			return
		}
	}
	l.say("going on, although DNS has not confirmed " + strings.Join(missing, ", "))
}

// parsePairs reads NAME=VALUE, separated by commas.
func parsePairs(text string) map[string]string {
	pairs := map[string]string{}
	for pair := range strings.SplitSeq(text, ",") {
		if name, value, found := strings.Cut(pair, "="); found {
			pairs[name] = value
		}
	}
	return pairs
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

// copyLauncher runs again after a reboot of the node, and then the launcher is no longer wanted.
func (a Agent) copyLauncher() error {
	if a.Getenv(task.ProgramVariable) != task.LauncherPath {
		return nil
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	from, err := os.Open(self)
	if err != nil {
		return err
	}
	defer func() { _ = from.Close() }()
	to, err := os.OpenFile(filepath.Join(a.VolumeDir, task.Launcher), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o755)
	if err != nil {
		return err
	}
	if _, err = io.Copy(to, from); err != nil {
		_ = os.Remove(to.Name()) // The member starts without it, and needs the room.
	}
	return errors.Join(err, to.Close())
}
