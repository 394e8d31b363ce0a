package agent

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/etcd-hook/etcd-hook/internal/task"
)

// joinTries allows for a member list that changes just as etcd reads it, which makes etcd exit.
const joinTries = 4

// caughtUp has what etcd logs once it holds the cluster's data: by snapshot, or else by log.
var caughtUp = [][]byte{[]byte(`"msg":"applied snapshot"`), []byte(`"msg":"published local member`)}

// join fetches the cluster's data. If etcd keeps exiting by itself, join succeeds all the same. The real start then
// fails in the same way, where the kubelet can see the failure.
func (l launch) join(ctx context.Context) (peers string, err error) {
	l.awaitDNS(ctx, l.flag("--name"))
	for range joinTries {
		if peers, err = l.awaitMembership(ctx); err != nil {
			return "", err
		}
		if err := l.catchUp(ctx, peers); err != nil || l.hasData() {
			return peers, err
		}
		pause(ctx, 2*pollInterval)
	}
	return peers, ctx.Err()
}

// awaitMembership returns the list of peers, once it has this member's URL. Meanwhile it answers on the metrics port.
// That tells the hook that the member is in DNS, and that etcd may be given its URL.
func (l launch) awaitMembership(ctx context.Context) (string, error) {
	_, stop, err := l.answerHook(ctx)
	if err != nil {
		return "", err
	}
	defer stop()
	l.say("waiting to be in etcd's member list")
	// The hook usually acts within a moment. If it is away, the members are asked less and less often.
	began, said := time.Now(), map[string]bool{}
	for ; ctx.Err() == nil; pause(ctx, min(pollInterval+time.Since(began)/20, time.Second)) {
		for member := range l.book.read() {
			peers, err := l.askForPeers(ctx, member)
			if parsePairs(peers)[l.flag("--name")] == l.peerURL.String() {
				return peers, nil
			}
			if err == nil {
				break
			}
			if !said[member] {
				l.say(fmt.Sprintf("cannot ask %s: %v", member, err))
				said[member] = true
			}
		}
	}
	return "", ctx.Err()
}

// askForPeers reads the member list from another member's peer port, as etcd does.
func (l launch) askForPeers(ctx context.Context, member string) (string, error) {
	_, domain, _ := strings.Cut(l.peerURL.Hostname(), ".")
	host, transport := member+"."+domain, &http.Transport{DialContext: l.book.dial, DisableKeepAlives: true}
	creds, err := credentials(l.peerURL, l.PeerTLSDir)
	if creds != nil && err == nil {
		transport.TLSClientConfig, err = creds.TLSConfig(host)
	}
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	list := url.URL{Scheme: l.peerURL.Scheme, Host: net.JoinHostPort(host, l.peerURL.Port()), Path: "/members"}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, list.String(), nil)
	if err != nil {
		return "", err
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	var members []struct {
		PeerURLs []string `json:"peerURLs"`
	}
	if err := json.NewDecoder(response.Body).Decode(&members); err != nil {
		return "", err
	}
	var peers []string
	for _, listed := range members {
		for _, peerURL := range listed.PeerURLs {
			peers = append(peers, task.MemberAt(peerURL)+"="+peerURL)
		}
	}
	return strings.Join(peers, ","), nil
}

// catchUp runs etcd until it has the cluster's data, and stops it.
//
// etcd serves only once it has applied its own announcement. The leader usually commits that before it cuts the
// joiner's snapshot, so the joiner never sees the entry, and tries again only after 7 s. Started again, it succeeds at
// once.
func (l launch) catchUp(ctx context.Context, peers string) error {
	proxy, stop, err := serve(ctx, "127.0.0.1:0", l.book)
	if err != nil {
		return err
	}
	defer stop()

	// Out of the hook's sight, this run cannot be promoted just before it stops.
	// Its log must have the usual level and form, whatever the user has chosen.
	args := append(slices.Clone(l.command[1:]), "--log-level=info")
	args = slices.DeleteFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "--log-format=") })
	for i, arg := range args {
		if strings.HasPrefix(arg, "--listen-client-urls=") {
			args[i] = strings.Replace(arg, "0.0.0.0", "127.0.0.1", 1)
		}
	}
	etcd := exec.CommandContext(ctx, l.command[0], args...)
	etcd.Env = append(os.Environ(), task.PeersVariable+"="+peers,
		"HTTP_PROXY=http://"+proxy, "HTTPS_PROXY=http://"+proxy, "NO_PROXY=", "no_proxy=", "ETCD_LOG_FORMAT=")
	output, err := etcd.StderrPipe()
	if err != nil {
		return err
	}
	if err := etcd.Start(); err != nil {
		return err
	}
	for lines := bufio.NewScanner(output); lines.Scan(); {
		_, _ = fmt.Fprintln(l.log, lines.Text())
		if slices.ContainsFunc(caughtUp, func(sign []byte) bool { return bytes.Contains(lines.Bytes(), sign) }) {
			break
		}
	}
	// etcd has synced what it logged. A gentle stop would wait for the announcement.
	_ = etcd.Process.Kill()
	_ = etcd.Wait()
	return ctx.Err()
}
