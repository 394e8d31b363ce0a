//go:build e2e

package test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/internal/must"
)

func (c *cluster) askSnapshot(name, destination string) {
	c.t.Helper()
	c.apply("{apiVersion: %s, kind: EtcdSnapshot, metadata: {name: %s}, spec: {clusterRef: {name: %s}, destination: "+
		"{%s}}}", v1alpha1.APIVersion, name, c.name, destination)
}

func (c *cluster) awaitSnapshot(
	name string, phase v1alpha1.SnapshotPhase, words string,
) (status v1alpha1.SnapshotStatus) {
	c.t.Helper()
	eventually(c.t, func() string {
		status = fetch[v1alpha1.EtcdSnapshot](c, ours("etcdsnapshots"), name).Status
		ready := meta.FindStatusCondition(status.Conditions, v1alpha1.Ready)
		return unless(status.Phase == phase && strings.Contains(ready.Message, words),
			"want %s with %q, have %+v", phase, words, status)
	})
	return status
}

// snapshot takes one, and returns the file's path in its bucket or volume.
func (c *cluster) snapshot(name, destination string) (string, v1alpha1.Artifact) {
	c.t.Helper()
	c.askSnapshot(name, destination)
	artifact := *c.awaitSnapshot(name, v1alpha1.SnapshotComplete, "verified").Artifact
	return strings.SplitN(artifact.URI, "/", 4)[3], artifact
}

func (c *cluster) keys() string { return c.etcdctl("get", "--keys-only", "--prefix", "") }

func (c *cluster) destroy() {
	c.t.Helper()
	c.edit("storage: {whenDeleted: Delete}")
	c.settle()
	c.kubectl("delete", "etcdcluster", c.name, "--cascade=foreground")
}

func TestRestoresThroughS3(t *testing.T) {
	c := start(t, "")
	s3 := c.s3("emptyDir: {}")
	must.Succeed(c.application().fill(40))(t)
	check, keys := c.remember(), c.keys()
	key, artifact := c.snapshot("first", "s3: {"+s3+", key: '/$(HOME) a/'}")
	wantText(t, artifact.URI, "s3://backups/$(HOME) a/"+c.namespace+"/demo/first-")
	c.kubectl("delete", "etcdsnapshot", "first")
	c.destroy()

	c.create("bootstrap: {restore: {source: {s3: {" + s3 + ", key: '" + key + "'}}}}")
	c.settle()
	wantSame(t, "keys", keys, c.keys())
	check(c)
	c.remember()
	second := c.named("second")
	second.create("replicas: 1, bootstrap: {restore: {source: {s3: {" + s3 + ", key: '" + key + "'}}}}")
	second.settle()
	if c.revision() < artifact.Revision+1_000_000_000 || second.revision() <= c.revision() {
		t.Errorf("the snapshot has revision %d, its first restore %d, and its second %d", artifact.Revision,
			c.revision(), second.revision())
	}

	// Neither a restart nor a replacement rolls back.
	later, lives := c.remember(), c.lives()
	c.remove("pod", "-l", v1alpha1.LabelCluster+"="+c.name)
	c.awaitRestarts(lives, 3)
	c.destroyVolumes(c.member(0))
	c.awaitReplaced(c.member(0))
	later(c)
}

func TestRestoresThroughAVolume(t *testing.T) {
	c := start(t, "version: "+version35)
	c.shelf()
	check := c.remember()
	path, artifact := c.snapshot("first", "pvc: {claimName: backups, subPath: etcd}")
	wantSame(t, "checksum and size", fmt.Sprintf("%s %d", artifact.Checksum, artifact.SizeBytes),
		c.onShelf(fmt.Sprintf(`cd /backups; echo sha256:$(sha256sum %s | cut -d' ' -f1) $(wc -c <%[1]s)`, path)))
	c.apply(`{apiVersion: v1, kind: Pod, metadata: {name: etcdutl}, spec: {%s, restartPolicy: Never, volumes: [{name: b, persistentVolumeClaim: {claimName: backups}}],
  containers: [{name: main, %s, image: %q, command: [etcdutl, snapshot, status, -w, json, /b/%s], volumeMounts: [{name: b, mountPath: /b}]}]}}`,
		restrictedPod, restrictedContainer, c.pods()[0].Spec.Containers[0].Image, path)
	c.kubectl("wait", "pod/etcdutl", "--for=jsonpath={.status.phase}=Succeeded", "--timeout=2m")
	wantText(t, c.kubectl("logs", "etcdutl"), fmt.Sprint(`"revision":`, artifact.Revision))
	c.destroy()

	restored := c.named("restored")
	source := "bootstrap: {restore: {source: {pvc: {claimName: backups, subPath: %s}}}}"
	restored.create("replicas: 2, tls: {disabled: true}, " + fmt.Sprintf(source, "absent.db"))
	restored.await(v1alpha1.Degraded, "RestoreFailed", "pvc://backups/absent.db does not exist")
	c.onShelf("cd /backups; head -c 16416 " + path + " >short.db")
	restored.edit(source, "short.db")
	restored.await(v1alpha1.Degraded, "RestoreFailed", "truncated or corrupt")
	wantSame(t, "members' Pods", 0, len(restored.pods()))
	restored.refuses("bootstrap: null", "nor removed before the restore is done")
	restored.edit(source, path)
	restored.settle()
	check(restored)
}

func TestASnapshotThatFailsSaysWhy(t *testing.T) {
	c := start(t, "replicas: 1")
	s3 := c.s3("emptyDir: {medium: Memory, sizeLimit: 1Mi}")
	must.Succeed(c.application().fill(4))(t)
	c.kubectl("create", "secret", "generic", "wrong", "--from-literal=AWS_ACCESS_KEY_ID=tester",
		"--from-literal=AWS_SECRET_ACCESS_KEY=wrong")
	c.askSnapshot("full", "s3: {"+s3+"}")
	c.askSnapshot("wrong", "s3: {"+strings.Replace(s3, "name: s3", "name: wrong", 1)+"}")
	c.askSnapshot("absent", "s3: {"+strings.Replace(s3, "name: s3", "name: absent", 1)+"}")
	c.awaitSnapshot("absent", v1alpha1.SnapshotPending, `secret "absent" not found`)
	c.awaitSnapshot("wrong", v1alpha1.SnapshotFailed, "SignatureDoesNotMatch")
	failed := c.awaitSnapshot("full", v1alpha1.SnapshotFailed, "lack of space")

	empty := c.named("empty")
	key, _, _ := strings.Cut(strings.SplitN(failed.Conditions[0].Message, "s3://backups/", 2)[1], ": ")
	empty.create("bootstrap: {restore: {source: {s3: {" + s3 + ", key: " + key + "}}}}")
	empty.await(v1alpha1.Degraded, "RestoreFailed", "does not exist")
	c.settle()
}

func TestASnapshotOutlivesItsPod(t *testing.T) {
	c := start(t, "replicas: 1, "+shared)
	s3 := c.s3("emptyDir: {}")
	app := c.application()
	must.Succeed(app.fill(20))(t)
	app.serve("throttle", ":9000", "s3:9000")
	c.askSnapshot("slow", "s3: {"+s3At(app.pod+":9000")+"}")
	c.awaitSnapshot("slow", v1alpha1.SnapshotStarted, "Streaming")

	c.edit("additionalMetadata: {labels: {team: b}}")
	eventually(t, func() string {
		return unless(c.children()["Pod/slow-save"] != nil, "no Pod") + c.lacks("team", everywhere("b"))
	})
	if endpoints := c.kubectl("get", "endpointslices", "-o", "yaml"); strings.Contains(endpoints, "slow-save") {
		t.Error("a Service selects the snapshot's Pod")
	}
	first := c.uids()["Pod/slow-save"]
	c.kubectl("delete", "pod", "slow-save", "--grace-period=1")
	eventually(t, func() string {
		return unless(!slices.Contains([]string{"", first}, c.uids()["Pod/slow-save"]), "the Pod is not back")
	})
	key := strings.SplitN(c.awaitSnapshot("slow", v1alpha1.SnapshotComplete, "verified").Artifact.URI, "/", 4)[3]
	eventually(t, func() string { return unless(c.children()["Pod/slow-save"] == nil, "the Pod stays") })

	restored := c.named("restored")
	restored.create("replicas: 1, bootstrap: {restore: {source: {s3: {" + s3 + ", key: " + key + "}}}}")
	restored.settle()
	wantSame(t, "keys", c.keys(), restored.keys())
}

func TestSchedulesAndPrunesOnlyItsOwnSnapshots(t *testing.T) {
	c := start(t, "replicas: 1, "+shared)
	c.shelf()
	folder := c.namespace + "/demo"
	mine := "scheduled_20200101T0000Z_" + string(c.get().UID) + ".db"
	const predecessors, manual = "scheduled_20200101T0000Z_another-uid.db", "manual-1234.db"
	c.onShelf(fmt.Sprintf("mkdir -p /backups/%s && cd /backups/%[1]s && touch %s %s %s", folder, mine,
		predecessors, manual))
	check := c.remember()

	c.edit("backup: {schedule: '61 * * * *', keep: 1, destination: {pvc: {claimName: backups}}}")
	c.await(v1alpha1.BackupSucceeding, "InvalidSchedule", "61")
	c.edit("backup: {schedule: '* * * * *'}")
	c.await(v1alpha1.BackupSucceeding, "Stored")
	uri := c.get().Status.Backup.LastURI
	wantSame(t, "files", []string{manual, predecessors, uri[strings.LastIndex(uri, "/")+1:]},
		strings.Fields(c.onShelf("cd /backups/"+folder+" && find . -type f | cut -c3- | sort")))
	wantText(t, fmt.Sprint(slices.Collect(maps.Keys(c.children()))), "EtcdSnapshot/demo-")
	c.wantKey("team", everywhere("a"))

	restored := c.named("restored")
	restored.create("replicas: 1, bootstrap: {restore: {latest: true, source: {pvc: {claimName: backups, subPath: " +
		folder + "}}}}")
	uid := string(c.get().UID)
	restored.await(v1alpha1.Degraded, "RestoreFailed", "2 clusters have written", uid+" (newest 20",
		"another-uid (newest 2020-01-01T00:00:00Z, 0 bytes)")
	restored.edit("bootstrap: {restore: {clusterID: %s}}", uid)
	restored.settle()
	check(restored)

	c.edit("backup: {destination: {pvc: {claimName: absent}}}")
	c.await(v1alpha1.BackupSucceeding, "PodBlocked", `"absent" not found`)
}

func TestTaskPodsRunWhereMembersAreConfined(t *testing.T) {
	t.Parallel()
	c := prepare(t)
	c.shelf()
	app := c.newProbe("none")
	c.apply("{apiVersion: v1, kind: ResourceQuota, metadata: {name: limits}, spec: {hard: {limits.cpu: 100, " +
		"limits.memory: 100Gi}}}")
	const limited = "replicas: 1, tls: {disabled: true}, resources: {requests: {cpu: 1m}, limits: {cpu: 1, memory: " +
		"512Mi}}, "
	// One member on "every node": all nodes have the same operating system.
	c.create(limited + shared + `, options: {quotaBackendBytes: 8388608}, affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [
		{topologyKey: kubernetes.io/os, labelSelector: {matchLabels: {app.kubernetes.io/name: etcd}}},
		{topologyKey: kubernetes.io/os, labelSelector: {matchLabels: {team: a}}}]}}`)
	c.settle()
	check := c.remember()
	path, _ := c.snapshot("first", "pvc: {claimName: backups}")

	output, _ := app.fill(16)
	wantText(t, output, "database space exceeded")
	c.etcdctl("del", "--prefix", "fill/")
	c.settleWithLessHistory()

	restored := c.named("restored")
	restored.create(limited + "additionalMetadata: {pods: {labels: {app.kubernetes.io/name: other}}}, " +
		"taskResources: {limits: {cpu: 1, memory: 50Gi}}, " +
		"bootstrap: {restore: {source: {pvc: {claimName: backups, subPath: " + path + "}}}}")
	restored.await(v1alpha1.Degraded, "RestoreFailed", "Insufficient memory")
	restored.edit("taskResources: null")
	restored.settle()
	check(restored)
}

func TestStatusNamesAuthThatCameWithASnapshot(t *testing.T) {
	c := start(t, "replicas: 1")
	c.shelf()
	check := c.remember()
	c.etcdctl("user", "add", "root:secret")
	c.etcdctl("user", "grant-role", "root", "root")
	c.etcdctl("auth", "enable")
	path, _ := c.snapshot("with-auth", "pvc: {claimName: backups}")

	plain := c.named("plain")
	plain.create("tls: {disabled: true}, bootstrap: {restore: {source: {pvc: {claimName: backups, subPath: " + path +
		"}}}}")
	plain.obey(strings.Replace(plain.await(v1alpha1.Available, "AuthDenied", "auth on").Message, "--user root",
		"--user root:secret", 1))
	plain.settle()
	check(plain)
}
