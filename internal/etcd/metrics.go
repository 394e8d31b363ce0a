package etcd

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
)

// Metrics is what a member tells only through /metrics.
type Metrics struct {
	// Revision is known here even while the client port hangs for lack of quorum.
	Revision int64 `json:"revision,omitempty"`
	// Compacted is the revision before which history is gone.
	Compacted int64 `json:"compacted,omitempty"`
	// AuthRevision is that of its users and roles. Any other way to learn it is a raft write.
	AuthRevision int64 `json:"authRevision,omitempty"`
	// Peers are the members that this one believes it is connected to.
	Peers []ID `json:"peers,omitempty"`
	// Snapshots is how many it is streaming to clients.
	Snapshots int `json:"snapshots,omitempty"`
}

// UserAgent tells the hook from others who read metrics.
const UserAgent = "etcd-hook"

// maxMetricsBytes is many times what a member exports.
const maxMetricsBytes = 4 << 20

// ReadMetrics reads them from a member's metrics port, or with credentials from its client port.
func ReadMetrics(ctx context.Context, address string, creds *Credentials) (*Metrics, error) {
	scheme, transport := "http://", &http.Transport{DisableKeepAlives: true, DisableCompression: true}
	if creds != nil {
		host, _, _ := net.SplitHostPort(address)
		config, err := creds.TLSConfig(host)
		if err != nil {
			return nil, err
		}
		scheme, transport.TLSClientConfig = "https://", config
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, scheme+address+"/metrics", nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", UserAgent)
	response, err := transport.RoundTrip(request) // It follows no redirect.
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("/metrics answered %s", response.Status)
	}
	metrics, lines := &Metrics{}, bufio.NewScanner(io.LimitReader(response.Body, maxMetricsBytes))
	for lines.Scan() {
		metrics.read(lines.Bytes())
	}
	if lines.Err() != nil {
		return nil, lines.Err()
	}
	return metrics, nil
}

// read takes in one line, such as: etcd_network_active_peers{Local="a",Remote="b"} 1
// A full parser would build some 1,500 series for each member and sync, of which these few matter.
func (m *Metrics) read(line []byte) {
	value := func() int64 {
		number, _ := strconv.ParseFloat(string(line[bytes.LastIndexByte(line, ' ')+1:]), 64)
		return int64(number)
	}
	label := func(name string) string {
		_, rest, _ := strings.Cut(string(line), name+`="`)
		text, _, _ := strings.Cut(rest, `"`)
		return text
	}
	isSnapshot := func() bool { return bytes.Contains(line, []byte(`grpc_method="Snapshot"`)) }
	switch string(line[:max(bytes.IndexAny(line, "{ "), 0)]) {
	case "etcd_debugging_mvcc_current_revision":
		m.Revision = value()
	case "etcd_debugging_mvcc_compact_revision":
		m.Compacted = max(value(), 0)
	case "etcd_debugging_auth_revision":
		m.AuthRevision = value()
	case "etcd_network_active_peers":
		if peer, err := strconv.ParseUint(label("Remote"), 16, 64); err == nil && value() > 0 {
			m.Peers = append(m.Peers, ID(peer))
		}
	case "grpc_server_started_total":
		if isSnapshot() {
			m.Snapshots += int(value())
		}
	case "grpc_server_handled_total":
		if isSnapshot() {
			m.Snapshots -= int(value())
		}
	}
}
