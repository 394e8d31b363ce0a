package agent

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/etcd-hook/etcd-hook/internal/task"
)

// caughtUp has what etcd logs once it holds the cluster's data: by snapshot, or else by log.
var caughtUp = [][]byte{[]byte(`"msg":"applied snapshot"`), []byte(`"msg":"published local member`)}

// CatchUp runs a joining etcd until it has the cluster's data, and stops it. It does nothing if there is data already.
//
// etcd serves only once it has applied its own announcement. The leader usually commits that before it cuts the
// joiner's snapshot, so the joiner never sees the entry, and tries again only after 7 s. Started again, it succeeds at
// once.
//
// If etcd exits by itself, CatchUp succeeds too. The real start then fails in the same way, where the kubelet can see
// the failure.
func (a Agent) CatchUp(ctx context.Context, command []string, log io.Writer) error {
	if _, err := os.Stat(filepath.Join(a.VolumeDir, task.DataDir, "member", "wal")); !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	awaitTurn(ctx, a.Getenv(task.PeersVariable), command)

	// Out of the hook's sight, this run cannot be promoted just before it stops.
	args := slices.Clone(command[1:])
	for i, arg := range args {
		if strings.HasPrefix(arg, "--listen-client-urls=") {
			args[i] = strings.Replace(arg, "0.0.0.0", "127.0.0.1", 1)
		}
	}
	etcd := exec.CommandContext(ctx, command[0], args...)
	output, err := etcd.StderrPipe()
	if err != nil {
		return err
	}
	if err := etcd.Start(); err != nil {
		return err
	}
	for lines := bufio.NewScanner(output); lines.Scan(); {
		_, _ = fmt.Fprintln(log, lines.Text())
		if slices.ContainsFunc(caughtUp, func(sign []byte) bool { return bytes.Contains(lines.Bytes(), sign) }) {
			break
		}
	}
	// etcd has synced what it logged. A gentle stop would wait for the announcement.
	_ = etcd.Process.Kill()
	_ = etcd.Wait()
	return ctx.Err()
}

// awaitTurn keeps two joiners from starting together. Each listens, and asks the other for its version before it
// answers anyone, so they would wait for each other for 7 s. Both wait here until DNS knows them, and then the newer
// lets the other go first.
func awaitTurn(ctx context.Context, peers string, command []string) {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	pause := func(d time.Duration) {
		select {
		case <-ctx.Done():
		case <-time.After(d):
		}
	}
	var newest string
	for peer := range strings.SplitSeq(peers, ",") {
		name, address, _ := strings.Cut(peer, "=")
		peerURL, err := url.Parse(address)
		for newest = name; err == nil && ctx.Err() == nil; pause(50 * time.Millisecond) {
			if _, unknown := net.DefaultResolver.LookupHost(ctx, peerURL.Hostname()); unknown == nil {
				break
			}
		}
	}
	if slices.Contains(command, "--name="+newest) {
		pause(200 * time.Millisecond)
	}
}

func (a Agent) copyProgram() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	from, err := os.Open(self)
	if err != nil {
		return err
	}
	defer func() { _ = from.Close() }()
	to, err := os.OpenFile(filepath.Join(a.ProgramDir, task.Program), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o755)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close())
}
