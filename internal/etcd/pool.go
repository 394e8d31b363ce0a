package etcd

import (
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
)

const (
	// idleTimeout is shorter than the resync of a cluster at rest, so only clusters on the move hold connections.
	idleTimeout = 8 * time.Second
	// maxLinks bounds memory when a whole fleet is on the move: each connection takes about 70 KiB.
	maxLinks = 256
)

// Client talks to any number of clusters. It uses etcd's gRPC API directly: clientv3 waits and retries
// on a dead address, and each such wait would hold one of Metacontroller's workers.
type Client struct {
	mu    sync.Mutex
	links map[linkKey]*link
}

// NewClient returns a client that has no connections yet.
func NewClient() *Client { return &Client{links: map[linkKey]*link{}} }

type linkKey struct {
	address, peerURL string
	credentials      [sha256.Size]byte
}

// link is a connection to one member.
type link struct {
	*grpc.ClientConn
	expiry *time.Timer
	used   time.Time
	// Each is set while the last call of its kind ran into its deadline.
	statusHangs, readHangs, metricsHang atomic.Bool
}

func (c *Client) link(target Target, endpoint Endpoint) (*link, error) {
	key := linkKey{address: endpoint.Address, peerURL: endpoint.PeerURL}
	if t := target.TLS; t != nil {
		key.credentials = sha256.Sum256(slices.Concat(t.CA, t.Cert, t.Key))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if old := c.links[key]; old != nil && old.expiry.Stop() {
		// gRPC would wait out a back-off before it tried a failed address again.
		if old.GetState() != connectivity.TransientFailure {
			old.expiry.Reset(idleTimeout)
			old.used = time.Now()
			return old, nil
		}
		_ = old.Close()
	}
	conn, err := Dial(endpoint.Address, endpoint.Host, target.TLS, grpc.WithReadBufferSize(4<<10),
		grpc.WithWriteBufferSize(4<<10))
	if err != nil {
		delete(c.links, key)
		return nil, err
	}
	if len(c.links) >= maxLinks {
		c.evictOldest()
	}
	fresh := &link{ClientConn: conn, used: time.Now()}
	fresh.expiry = time.AfterFunc(idleTimeout, func() { c.drop(key, fresh) })
	c.links[key] = fresh
	return fresh, nil
}

// evictOldest hands the least recently used link to its timer, which leaves a read that is under way the time to end.
func (c *Client) evictOldest() {
	oldest := slices.MinFunc(slices.Collect(maps.Keys(c.links)), func(a, b linkKey) int {
		return c.links[a].used.Compare(c.links[b].used)
	})
	c.links[oldest].expiry.Reset(2*readTimeout - time.Since(c.links[oldest].used))
	delete(c.links, oldest)
}

func (c *Client) drop(key linkKey, idle *link) {
	c.mu.Lock()
	if c.links[key] == idle {
		delete(c.links, key)
	}
	c.mu.Unlock()
	_ = idle.Close()
}

// Dial prepares a connection to one address, whose certificate must be valid for host.
func Dial(address, host string, creds *Credentials, options ...grpc.DialOption) (*grpc.ClientConn, error) {
	transport := insecure.NewCredentials()
	if creds != nil {
		config, err := creds.TLSConfig(host)
		if err != nil {
			return nil, err
		}
		transport = credentials.NewTLS(config)
	}
	return grpc.NewClient("passthrough:///"+address,
		append(options, grpc.WithTransportCredentials(transport), grpc.WithNoProxy())...)
}

// TLSConfig wants a server whose certificate is valid for host.
func (c *Credentials) TLSConfig(host string) (*tls.Config, error) {
	pair, err := tls.X509KeyPair(c.Cert, c.Key)
	if err != nil {
		return nil, fmt.Errorf("client certificate: %w", err)
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(c.CA) {
		return nil, errors.New("ca.crt holds no certificate")
	}
	return &tls.Config{
		ServerName: host, RootCAs: roots, MinVersion: tls.VersionTLS12,
		GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &pair, nil },
	}, nil
}
