package archive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.etcd.io/etcd/api/v3/mvccpb"
	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/grpc"

	"github.com/etcd-hook/etcd-hook/internal/etcd"
	"github.com/etcd-hook/etcd-hook/internal/etcd/etcdtest"
	"github.com/etcd-hook/etcd-hook/internal/must"
	"github.com/etcd-hook/etcd-hook/internal/store"
	"github.com/etcd-hook/etcd-hook/internal/task"
)

// rig is a real etcd, and a folder for its archive.
type rig struct {
	*testing.T
	member *etcdtest.Member
	client *clientv3.Client
	dir    string
	folder Folder
	work   task.Archive
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	r := &rig{T: t, member: etcdtest.New(t, "a").Start(t), dir: t.TempDir()}
	r.client, r.folder.Store = r.member.Client(), must.Get(store.NewFolder(r.dir, "folder"))
	r.work.ClusterUID, r.work.FlushInterval.Duration, r.work.Keep.Duration = "uid", 200*time.Millisecond, time.Hour
	return r
}

// running is an archiver whose store can fail.
type running struct {
	*Archiver
	store.Store
	rig  *rig
	down atomic.Bool
	stop func()
}

func (a *running) Put(ctx context.Context, name string, data io.Reader) error {
	if a.down.Load() {
		return errors.New("the store is down")
	}
	return a.Store.Put(ctx, name, data)
}

func (r *rig) start() *running {
	a := &running{Store: r.folder.Store, rig: r}
	a.Archiver = &Archiver{
		Folder: Folder{Store: a, Key: r.folder.Key}, Archive: r.work, Log: slog.New(slog.DiscardHandler),
		Dial: func() (*grpc.ClientConn, error) { return etcd.Dial(r.member.Address, "", nil) },
		AuthRevision: func(context.Context) (int64, error) {
			return int64(r.member.Server.AuthStore().Revision()), nil
		},
	}
	ctx, cancel := context.WithCancel(r.Context())
	var done sync.WaitGroup
	done.Go(func() { a.Run(ctx) })
	a.stop = func() { cancel(); done.Wait() }
	r.Cleanup(a.stop)
	return a
}

// kill ends it without its last flush.
func (a *running) kill() {
	a.down.Store(true)
	a.stop()
}

// catchUp waits until all that was written so far can be restored, also by its time.
func (a *running) catchUp() *running {
	a.rig.Helper()
	a.await(func(report task.Archived) bool {
		return report.Revision == a.rig.revision() && !report.Earliest.IsZero()
	})
	return a
}

func (a *running) await(holds func(task.Archived) bool) {
	a.rig.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(a.Report()); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			a.rig.Fatalf("at revision %d, the archiver reports %+v", a.rig.revision(), a.Report())
		}
	}
}

func (r *rig) revision() int64 { return r.member.Server.KV().Rev() }

func (r *rig) put(key, value string, options ...clientv3.OpOption) int64 {
	return must.Get(r.client.Put(r.Context(), key, value, options...)).Header.Revision
}

func (r *rig) files(pattern string) []string {
	return must.Get(filepath.Glob(filepath.Join(r.dir, subfolder, pattern)))
}

func restoreTo(t *testing.T, folder Folder, target Target) (string, error) {
	path := filepath.Join(t.TempDir(), "snapshot.db")
	plan, err := folder.Plan(t.Context(), target)
	if err != nil {
		return "", err
	}
	return path, folder.Restore(t.Context(), plan, path, func(int64) error { return nil })
}

// contents describes every key in full, and the revision.
func contents(t *testing.T, client *clientv3.Client, revision int64) (text string, kvs []*mvccpb.KeyValue) {
	read := must.Get(client.Get(t.Context(), "", clientv3.WithPrefix(), clientv3.WithRev(revision)))
	if revision == 0 {
		revision = read.Header.Revision
	}
	var lines strings.Builder
	for _, kv := range read.Kvs {
		fmt.Fprintf(&lines, "%q=%q created %d, modified %d, version %d, lease %d\n",
			kv.Key, kv.Value, kv.CreateRevision, kv.ModRevision, kv.Version, kv.Lease)
	}
	return fmt.Sprintf("%sat revision %d\n", &lines, revision), read.Kvs
}

// wantExact wants a target to give what the source had at a revision. It returns the restored member.
func (r *rig) wantExact(target Target, revision int64) *etcdtest.Member {
	r.Helper()
	restored := etcdtest.Restore(r.T, must.Succeed(restoreTo(r.T, r.folder, target))(r.T))
	want, _ := contents(r.T, r.client, revision)
	if got, _ := contents(r.T, restored.Client(), 0); got != want {
		r.Fatalf("restoring %+v gives\n%.3000s\nand the source had\n%.3000s", target, got, want)
	}
	return restored
}

func (r *rig) wantRefusal(target Target, words ...string) {
	r.Helper()
	_, err := restoreTo(r.T, r.folder, target)
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			r.Errorf("restoring %+v: want %q, got %v", target, word, err)
		}
	}
}
