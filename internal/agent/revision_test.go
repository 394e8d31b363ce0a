package agent

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/etcd-hook/etcd-hook/internal/etcd/etcdtest"
	"github.com/etcd-hook/etcd-hook/internal/must"
	"github.com/etcd-hook/etcd-hook/internal/task"
)

// runIn starts a member in a folder of the agent's volume, writes a key, stops it, and returns the revision of that
// write.
func runIn(t *testing.T, agent Agent, folder string, snapshotCount uint64, check func(*clientv3.Client)) int64 {
	member := etcdtest.New(t, "a")
	member.Config.Dir, member.Config.SnapshotCount = filepath.Join(agent.VolumeDir, folder), snapshotCount
	defer member.Start(t).Stop()
	check(member.Client())
	return must.Get(member.Client().Put(t.Context(), folder, "x")).Header.Revision
}

func TestTheRevisionIsRaisedOnceAndWatchersStartAfresh(t *testing.T) {
	agent := Agent{VolumeDir: t.TempDir()}
	runIn(t, agent, task.DataDir, 1000, func(*clientv3.Client) {})
	if err := agent.raiseSurvivor(5000); err == nil || !strings.Contains(err.Error(), "no raft snapshot") {
		t.Errorf("while joiners would replay the log: %v", err)
	}
	before := runIn(t, agent, task.DataDir, 1, func(*clientv3.Client) {})
	for _, want := range []int64{5001, 5002} {
		must.Do(agent.raiseSurvivor(5000))
		got := runIn(t, agent, task.DataDir, 1000, func(client *clientv3.Client) {
			event := <-client.Watch(t.Context(), "lost", clientv3.WithRev(before+10))
			if !errors.Is(event.Err(), rpctypes.ErrCompacted) ||
				must.Get(client.Get(t.Context(), "", clientv3.WithPrefix())).Count != 1 {
				t.Errorf("a watch from a lost revision got %+v", event)
			}
		})
		if got != want {
			t.Errorf("the next write has revision %d, want %d", got, want)
		}
	}
}

func TestInstallGivesAFreshRevisionAndNeverReplacesData(t *testing.T) {
	agent, least := Agent{VolumeDir: t.TempDir()}, task.FreshRevision(0, time.Now())
	runIn(t, agent, task.StagingData, 1, func(*clientv3.Client) {})
	must.Do(agent.install())
	must.Do(os.MkdirAll(filepath.Join(agent.VolumeDir, task.StagingData), 0o700))
	must.Do(agent.install())
	revision := runIn(t, agent, task.DataDir, 1, func(client *clientv3.Client) {
		if must.Get(client.Get(t.Context(), task.StagingData)).Count != 1 {
			t.Error("the restored key is gone")
		}
	})
	if revision <= least || len(must.Get(os.ReadDir(agent.VolumeDir))) != 1 {
		t.Errorf("revision %d, want above %d, and nothing left of the staging", revision, least)
	}
}

func TestALaterRestoreStartsAboveAllThatAnEarlierOneGaveOut(t *testing.T) {
	first := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	for _, snapshot := range []int64{1, 2_000_000_000, task.FreshRevision(1, first.Add(-time.Minute)), 1 << 55} {
		start := task.FreshRevision(snapshot, first)
		again := task.FreshRevision(snapshot, first.Add(time.Minute))
		if start <= snapshot || again <= start+60*50_000 {
			t.Errorf("from %d: %d, and a minute later %d", snapshot, start, again)
		}
	}
}
