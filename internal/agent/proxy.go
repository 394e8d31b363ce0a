package agent

import (
	"context"
	"fmt"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"net/http/httputil"
	"os"
	"sync"
	"time"

	"github.com/etcd-hook/etcd-hook/internal/task"
)

const dialTimeout = time.Second

// addressBook has the addresses that the hook hands out through a file.
//
// A joining etcd asks every member for its version, and waits for seconds on each that does not answer. That is the
// case for a member that is down, for another joiner, and for one whose old address is still in DNS. So a joiner
// reaches the others through this book, which has only those that are healthy.
type addressBook struct {
	path string
	mu   sync.Mutex
	last map[string]string
}

// read returns the addresses by member. The hook withdraws them once the member has started, and the last ones stay.
func (b *addressBook) read() map[string]string {
	b.mu.Lock()
	defer b.mu.Unlock()
	if text, err := os.ReadFile(b.path); err == nil && len(text) > 0 {
		b.last = parsePairs(string(text))
	}
	return maps.Clone(b.last)
}

// dial takes a member's host name and a port.
func (b *addressBook) dial(ctx context.Context, network, address string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	ip, known := b.read()[task.MemberOf(host)]
	if !known {
		return nil, fmt.Errorf("%s is not among the healthy members", host)
	}
	return (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, network, net.JoinHostPort(ip, port))
}

// ServeHTTP is a forward proxy to the members. TLS passes through it unopened.
func (b *addressBook) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodConnect {
		proxy := httputil.ReverseProxy{
			Rewrite:       func(*httputil.ProxyRequest) {},
			Transport:     &http.Transport{DialContext: b.dial, DisableKeepAlives: true},
			FlushInterval: -1,
			ErrorLog:      log.New(io.Discard, "", 0),
			// etcd would take any answer for the member's own.
			ErrorHandler: func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
		}
		proxy.ServeHTTP(w, r)
		return
	}
	member, err := b.dial(r.Context(), "tcp", r.Host)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer func() { _ = member.Close() }()
	client, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer func() { _ = client.Close() }()
	_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		_, _ = io.Copy(member, client)
		_ = member.Close()
	}()
	_, _ = io.Copy(client, member)
}

// serve returns the address on which handler answers until stop is called.
func serve(ctx context.Context, address string, handler http.Handler) (listening string, stop func(), err error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return "", nil, err
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 5 * time.Second}
	go func() { _ = server.Serve(listener) }()
	return listener.Addr().String(), func() { _, _ = server.Close(), listener.Close() }, nil
}
