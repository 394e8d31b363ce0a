// Package agent does the long work, in the Pods that the hook declares for it.
package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/keepalive"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/internal/archive"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
	"github.com/etcd-hook/etcd-hook/internal/pack"
	"github.com/etcd-hook/etcd-hook/internal/store"
	"github.com/etcd-hook/etcd-hook/internal/task"
)

const connectTimeout = 20 * time.Second

// Agent knows where its Pod has mounted things.
type Agent struct {
	SnapshotsDir, VolumeDir, RootTLSDir, PeerTLSDir, AddressesDir string

	Getenv func(string) string
	// LookupSRV has the signature of net.Resolver's.
	LookupSRV func(ctx context.Context, service, proto, name string) (string, []*net.SRV, error)
}

// InPod returns the agent for the Pods that package children builds.
func InPod() Agent {
	return Agent{
		SnapshotsDir: task.SnapshotsDir, VolumeDir: task.VolumeDir, RootTLSDir: task.RootTLSDir,
		PeerTLSDir: task.PeerTLSDir, AddressesDir: task.AddressesDir,
		Getenv: os.Getenv, LookupSRV: net.DefaultResolver.LookupSRV,
	}
}

// Run does the task in the environment, and returns the report for the hook.
func (a Agent) Run(ctx context.Context) (report []byte, err error) {
	var work task.Task
	if err := json.Unmarshal([]byte(a.Getenv(task.Variable)), &work); err != nil {
		return nil, fmt.Errorf("%s holds no task; this command is for Pods that the hook declares: %w",
			task.Variable, err)
	}
	switch {
	case work.Save != nil:
		saved, err := a.save(ctx, *work.Save)
		if err != nil {
			return nil, err
		}
		return json.Marshal(saved)
	case work.Archive != nil:
		return nil, a.archive(ctx, *work.Archive)
	case work.Fetch != nil:
		return nil, a.fetch(ctx, *work.Fetch)
	case work.Install:
		return nil, a.install()
	case work.CopyLauncher:
		return nil, a.copyLauncher()
	case work.Defragment != nil:
		return nil, a.defragment(ctx, *work.Defragment)
	case work.PlainProxy != nil:
		return nil, servePlain(ctx, *work.PlainProxy)
	case work.RaiseRevision != 0:
		return nil, a.raiseSurvivor(work.RaiseRevision)
	default:
		return nil, errors.New("this image does not know the task")
	}
}

// folder opens the folder at a path of a location.
func (a Agent) folder(location v1alpha1.Location, path string) (folder archive.Folder, err error) {
	if key := a.Getenv(task.KeyVariable); key != "" {
		if folder.Key, err = pack.ParseKey(key); err != nil {
			return folder, err
		}
	}
	folder.Path = strings.Trim(path, "/")
	folder.Store, err = store.New(location, a.SnapshotsDir, a.Getenv)
	return folder, err
}

// dialForStream bounds how far etcd may send ahead, and so the memory that a slow destination costs.
func (a Agent) dialForStream(endpoint string) (*grpc.ClientConn, error) {
	const window = 8 << 20
	return a.dial(endpoint, grpc.WithInitialWindowSize(window), grpc.WithInitialConnWindowSize(window),
		grpc.WithReadBufferSize(1<<20))
}

// readMetrics asks the client port, which is the only one that a task Pod is sure to reach.
func (a Agent) readMetrics(ctx context.Context, endpoint string) (*etcd.Metrics, error) {
	address, err := url.Parse(endpoint)
	if err != nil {
		return nil, err
	}
	creds, err := credentials(address, a.RootTLSDir)
	if err != nil {
		return nil, err
	}
	return etcd.ReadMetrics(ctx, address.Host, creds)
}

func (a Agent) dial(endpoint string, options ...grpc.DialOption) (*grpc.ClientConn, error) {
	address, err := url.Parse(endpoint)
	if err != nil {
		return nil, err
	}
	creds, err := credentials(address, a.RootTLSDir)
	if err != nil {
		return nil, err
	}
	// A member that vanishes in mid-call must not hold the Pod for ever.
	return etcd.Dial(address.Host, address.Hostname(), creds,
		append(options, grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 30 * time.Second}))...)
}

// credentials returns those in dir, or nil for an endpoint in plain text.
func credentials(endpoint *url.URL, dir string) (creds *etcd.Credentials, err error) {
	if endpoint.Scheme != "https" {
		return nil, nil
	}
	creds = &etcd.Credentials{}
	for name, into := range map[string]*[]byte{"ca.crt": &creds.CA, "tls.crt": &creds.Cert, "tls.key": &creds.Key} {
		if *into, err = os.ReadFile(filepath.Join(dir, name)); err != nil {
			return nil, err
		}
	}
	return creds, nil
}
