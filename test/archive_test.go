//go:build e2e

package test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"filippo.io/age"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/internal/must"
)

// awaitArchived waits until all that was written so far can be restored.
func (c *cluster) awaitArchived() {
	c.t.Helper()
	revision := c.revision()
	eventually(c.t, func() string {
		c.poke()
		status := c.get().Status.Backup
		return unless(status != nil && status.ArchivedRevision >= revision && !status.Earliest.IsZero(),
			"revision %d is not archived: %+v", revision, c.condition(v1alpha1.BackupSucceeding))
	})
}

func (c *cluster) newKey(secret string) {
	c.kubectl("create", "secret", "generic", secret,
		"--from-literal=identity="+must.Get(age.GenerateX25519Identity()).String())
}

func TestRestoresTheSecondBeforeADeletion(t *testing.T) {
	for _, etcdVersion := range []string{version35, version37} {
		t.Run(etcdVersion, func(t *testing.T) {
			c := start(t, "version: "+etcdVersion+", auth: {enabled: true}, "+shared)
			s3 := c.s3("emptyDir: {}")
			c.newKey("key")
			c.newKey("wrong")
			c.edit("backup: {continuous: {flushInterval: 1s}, encryption: {secretRef: {name: key}}, "+
				"compression: Zstd, destination: {s3: {%s}}}", s3)
			c.await(v1alpha1.BackupSucceeding, "Archiving")
			c.wantKey("team", everywhere("a"))
			c.wantQuiet(c.poke)

			c.etcdctl("user", "add", "by-hand:secret")
			c.etcdctl("put", "--lease", strings.Fields(c.etcdctl("lease", "grant", "3600"))[1], "leased", "x")
			c.remove("pod", "demo-archiver", c.get().Status.Leader)
			eventually(t, func() string { return unless(c.readyPods() < 3, "no Pod has gone") })
			c.settle()
			check, keys := c.remember(), c.keys()
			c.awaitArchived()
			eventually(t, func() string {
				bases := c.kubectl("exec", "s3", "--", "/rclone", "lsf", "-R",
					"--include=*.db.zst.age", "/data/backups")
				return unless(strings.Count(bases, ".db.") > 1, "no base has the new user: %s", bases)
			})
			time.Sleep(time.Second)
			before := time.Now().UTC().Format(time.RFC3339Nano)
			c.etcdctl("del", "--prefix", "")
			time.Sleep(time.Second)
			c.awaitArchived()

			restored := c.named("restored")
			const restore = "bootstrap: {restore: {toTime: '%s', encryption: {secretRef: {name: %s}}, " +
				"source: {s3: {%s, key: %s/demo}}}}"
			restored.create("version: " + etcdVersion + ", replicas: 1, " +
				fmt.Sprintf(restore, "2020-01-01T00:00:00Z", "key", s3, c.namespace))
			restored.await(v1alpha1.Degraded, "RestoreFailed", "reaches only from")
			restored.edit(restore, before, "wrong", s3, c.namespace)
			restored.await(v1alpha1.Degraded, "RestoreFailed", "the key is wrong")
			restored.edit(restore, before, "key", s3, c.namespace)
			restored.settle()
			wantSame(t, "keys", keys, restored.keys())
			check(restored)
			wantText(t, restored.etcdctl("lease", "list"), "found 1 leases")
			wantText(t, restored.etcdctl("user", "list"), "by-hand")
		})
	}
}

func TestOneManifestServesTheInstallAndEachDisaster(t *testing.T) {
	t.Parallel()
	c := prepare(t)
	c.shelf()
	manifest := "backup: {continuous: {flushInterval: 1s}, destination: {pvc: {claimName: backups}}}, bootstrap: " +
		"{restore: {latest: true, optional: true, source: {pvc: {claimName: backups, subPath: " +
		c.namespace + "/demo}}}}"
	keys := ""
	for range 3 {
		c.create(manifest)
		c.settle()
		wantSame(t, "keys", keys, c.keys())
		c.await(v1alpha1.BackupSucceeding, "Archiving")
		c.remember()
		keys = c.keys()
		c.awaitArchived()
		c.destroy()
	}
}

func TestTheArchiveOutlastsItsStoreAndARecovery(t *testing.T) {
	c := start(t, "")
	c.shelf()
	c.edit("backup: {continuous: {flushInterval: 1s}, destination: {pvc: {claimName: backups}}}")
	c.await(v1alpha1.BackupSucceeding, "Archiving")
	folder := "/backups/" + c.namespace + "/demo/archive"
	c.onShelf("chmod -R a-w " + folder)
	check := c.remember()
	c.await(v1alpha1.BackupSucceeding, "ArchiveFailing", "permission denied")
	c.onShelf("chmod -R u+w " + folder)
	c.awaitArchived()
	revision := c.revision()

	c.destroyVolumes(c.member(1), c.member(2))
	c.await(v1alpha1.Available, "NoQuorum")
	c.request(v1alpha1.RequestRecoverFrom, c.member(0))
	c.awaitReplaced(c.member(1), c.member(2))
	later := c.remember()
	c.awaitArchived()

	source := ", source: {pvc: {claimName: backups, subPath: " + c.namespace + "/demo}}}}"
	earlier, newest := c.named("earlier"), c.named("newest")
	earlier.create(fmt.Sprint("replicas: 1, bootstrap: {restore: {toRevision: ", revision, source))
	newest.create("replicas: 1, bootstrap: {restore: {latest: true" + source)
	earlier.settle()
	newest.settle()
	check(earlier)
	wantSame(t, "keys before the recovery", 1, len(strings.Fields(earlier.keys())))
	later(newest)
}
