//go:build e2e

package test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/internal/must"
)

func TestAFullQuotaClearsItself(t *testing.T) {
	c := start(t, "options: {quotaBackendBytes: 16777216}, "+shared)
	c.refuses("options: {quotaBackendBytes: 1000000000}", "needs a storage.size of at least 2292Mi")
	check, lives := c.remember(), c.lives()
	output, _ := c.application().fill(32)
	wantText(t, output, "database space exceeded")
	c.await(v1alpha1.Degraded, "NoSpace", "NOSPACE")
	check(c)
	throughout(t, 3*time.Second, func() string { return unless(c.readyPods() == 3, "a member is not Ready") })
	c.etcdctl("del", "--prefix", "fill/")
	c.settleWithLessHistory()
	c.remember()(c)
	wantSame(t, "restarts", lives, c.lives())
}

func TestALargerQuotaFreesAClusterOfOne(t *testing.T) {
	c := start(t, "replicas: 1, options: {quotaBackendBytes: 8388608}")
	output, _ := c.application().fill(16)
	wantText(t, output, "database space exceeded")
	c.edit("options: {quotaBackendBytes: 67108864}")
	c.settleWithLessHistory()
	c.remember()(c)
}

func TestDefragmentsFollowersFirst(t *testing.T) {
	c := start(t, "options: {quotaBackendBytes: 67108864, autoCompactionRetention: 2s}")
	app := c.application()
	must.Succeed(app.fill(24))(t)
	finish, leader := app.write(), c.get().Status.Leader
	c.etcdctl("del", "--prefix", "fill/")
	var log string
	eventually(t, func() string {
		log = c.logOf(hookNamespace, "etcdhook.io/hook")
		return unless(strings.Count(log, `"Defragmenting demo-`) >= 3, "the hook logged:\n%s", log) + c.unsettled()
	})
	finish()
	_, afterMove, _ := strings.Cut(log, "Moving leadership")
	wantText(t, afterMove, "Defragmenting "+leader)
	if sizes := c.etcdctl("endpoint", "status", "--cluster"); strings.Count(sizes, " kB, ") < 6 {
		t.Errorf("a database is still large:\n%s", sizes)
	}
}

func (c *cluster) settleWithLessHistory() {
	c.t.Helper()
	eventually(c.t, func() string { return c.unsettledBut("HistoryShortened") })
}

func TestWritesResumeWhileAMemberIsFrozen(t *testing.T) {
	c := startFreezable(t, "options: {quotaBackendBytes: 16777216}")
	app, frozen, leader := c.application(), c.follower(), c.get().Status.Leader
	c.inside(frozen, "killall -STOP etcd")
	eventually(t, func() string { return unless(c.readyPods() == 2, "the frozen member is Ready") })
	output, _ := app.fill(32)
	wantText(t, output, "database space exceeded")
	c.kubectl("exec", leader, "--", "etcdctl", "del", "--prefix", "fill/")
	lives := c.lives()
	eventually(t, func() string {
		output, err := c.tryEtcdctl("put", "k", "v")
		return unless(err == nil, "%s", output)
	})
	wantSame(t, "restarts", lives, c.lives())
	c.inside(frozen, "killall -CONT etcd")
	c.settleWithLessHistory()
}

func TestHistoryGoesBeforeWritesAreBlocked(t *testing.T) {
	c := start(t, "options: {quotaBackendBytes: 16777216}")
	c.application().churn(30_000, 10, 90)
	c.await(v1alpha1.Degraded, "HistoryShortened", "oldest history")
	c.etcdctl("get", "churn/0", fmt.Sprint("--rev=", c.revision()-100))
}

func TestHistoryStaysIfTheUserSaidSo(t *testing.T) {
	c := start(t, "replicas: 1, options: {quotaBackendBytes: 8388608, autoCompactionRetention: 0h}")
	c.remember()
	app := c.application()
	for range 3 {
		_, _ = app.fill(4) // The last is refused.
	}
	c.await(v1alpha1.Degraded, "NoSpace")
	throughout(t, 10*time.Second, func() string {
		output, err := c.tryEtcdctl("get", "x", "--rev=2")
		return unless(err == nil, "%s", output)
	})
	c.etcdctl("compact", fmt.Sprint(c.revision()))
	c.settle()
}

// A volume in memory is the one kind whose size every cluster enforces. The versions take turns, and run alone.
func TestTheSmallestVolumeDoesNotFill(t *testing.T) {
	for _, v := range []string{version35, version, version37} {
		t.Run(v, func(t *testing.T) {
			c := prepare(t)
			c.create("version: " + v + ", tls: {disabled: true}, storage: {medium: Memory, size: 1Gi}")
			c.settle()
			lives := c.lives()
			c.application().churn(1_000_000, 10, 100)
			wantSame(t, "restarts", lives, c.lives())
		})
	}
}

func TestNoMemberGetsTooSmallAQuota(t *testing.T) {
	c := start(t, "replicas: 1, storage: {size: 2Gi}")
	c.shelf()
	must.Succeed(c.application().fill(300))(t)
	path, _ := c.snapshot("large", "pvc: {claimName: backups}")
	lives := c.lives()
	c.edit("storage: {size: 1Gi}")
	c.request(v1alpha1.RequestReplace, c.member(0))
	c.await(v1alpha1.Progressing, "QuotaTooSmall", "set storage.size to at least 2Gi")
	c.edit("storage: {size: 2Gi}, options: {quotaBackendBytes: 67108864}")
	c.await(v1alpha1.Progressing, "QuotaTooSmall", "set options.quotaBackendBytes to at least")
	wantSame(t, "restarts", lives, c.lives())
	c.remember()(c)
	c.edit("options: null")
	c.awaitReplaced(c.member(0))

	restored := c.named("restored")
	restored.create("replicas: 1, bootstrap: {restore: {source: {pvc: {claimName: backups, subPath: " + path + "}}}}")
	restored.await(v1alpha1.Degraded, "RestoreFailed", "set storage.size to at least 2Gi")
	restored.edit("storage: {size: 2Gi}")
	restored.settle()
	restored.remember()(restored)
}

func TestADefragmentationWaitsForASnapshot(t *testing.T) {
	c := start(t, "")
	c.s3("emptyDir: {}")
	app := c.application()
	c.edit("paused: true")
	must.Succeed(app.fill(120))(t)
	c.etcdctl("del", "--prefix", "fill/")
	c.etcdctl("compact", "--physical", fmt.Sprint(c.revision()))
	c.remember()
	c.remember()
	app.serve("throttle", ":9000", "s3:9000")
	c.askSnapshot("slow", "s3: {"+s3At(app.pod+":9000")+"}")
	c.awaitSnapshot("slow", v1alpha1.SnapshotStarted, "Streaming")
	c.edit("paused: false")
	c.await(v1alpha1.Progressing, "Defragmenting", "finished streaming a snapshot")
	throughout(t, 5*time.Second, func() string { return unless(c.readyPods() == 3, "a member hangs") })
	c.awaitSnapshot("slow", v1alpha1.SnapshotComplete, "verified")
	c.settle()
}
