//go:build e2e

package test

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/internal/must"
)

// These tests stop nodes or cut them off, so they are not parallel.

// leadingMetacontroller returns the node of the Metacontroller that is at work.
func leadingMetacontroller(t *testing.T) string {
	t.Helper()
	c := &cluster{t: t, namespace: "metacontroller"}
	holder := c.kubectl("get", "lease", "metacontroller", "-o", "jsonpath={.spec.holderIdentity}")
	pod, _, _ := strings.Cut(holder, "_")
	return c.kubectl("get", "pod", pod, "-o", "jsonpath={.spec.nodeName}")
}

// One node dies with a member, a snapshot that is being taken, and the Metacontroller that leads.
func TestHealsFromADeadNode(t *testing.T) {
	nodes, c := harmableWorkers(t, 4), prepare(t)
	dead := leadingMetacontroller(t)
	others := without(nodes, dead)
	undo := cordon(t, others[2:]...)
	c.create("replaceUnschedulableAfter: 60s")
	c.settle()
	undo()
	victim := c.memberOn(dead)

	undo = cordon(t, dead)
	c.s3("emptyDir: {}")
	app := c.application()
	undo()
	must.Succeed(app.fill(20))(t)
	app.serve("throttle", ":9000", "s3:9000")
	undo = cordon(t, others...)
	c.askSnapshot("slow", "s3: {"+s3At(app.pod+":9000")+"}")
	c.awaitSnapshot("slow", v1alpha1.SnapshotStarted, "Streaming")
	undo()

	finish, began := app.write(), time.Now()
	powerOn := harm(t, "stop", dead)
	c.edit(shared)
	eventually(t, func() string { return unless(c.condition(v1alpha1.Available).Reason != "", "nothing syncs") })
	t.Logf("a standby syncs after %s", time.Since(began).Round(time.Second))
	c.await(v1alpha1.Degraded, "MemberUnhealthy", victim+": its node "+dead+" does not answer")
	eventually(t, func() string {
		whole := c.memberIDs()[victim] == "" && c.get().Status.ReadyMembers == 3
		if claim := c.children()["PersistentVolumeClaim/"+victim]; claim.GetDeletionTimestamp() != nil {
			wantSame(t, "voters when the old PVC goes", 3, strings.Count(c.etcdctl("member", "list"), ", false"))
		}
		return unless(whole, "%s", c.condition(v1alpha1.Progressing).Message)
	})
	t.Logf("whole after %s", time.Since(began).Round(time.Second))
	c.await(v1alpha1.Progressing, "Settled")
	c.wantSpread()
	c.awaitSnapshot("slow", v1alpha1.SnapshotComplete, "verified")

	ids := c.memberIDs()
	powerOn()
	c.awaitReplaced(victim)
	wantSame(t, "members", ids, c.memberIDs())
	finish()
}

// One node dies with a member on each other kind of storage, and with the Pod that defragments a member elsewhere.
func TestWorkAndMembersOfAnyStorageLeaveADeadNode(t *testing.T) {
	nodes, c := harmableWorkers(t, 4), prepare(t)
	dead, others := nodes[0], nodes[1:]
	undo := cordon(t, others[2:]...)
	clusters := c.onOtherStorage(func(*cluster) string { return "replaceUnschedulableAfter: 5s" })
	undo()
	for _, other := range clusters {
		other.memberOn(dead)
		defer other.remember()(other)
	}

	undo = cordon(t, dead)
	c.create("options: {quotaBackendBytes: 67108864, autoCompactionRetention: 2s}")
	c.settle()
	app := c.application()
	must.Succeed(app.fill(24))(t)
	defer app.write()()
	stopIntercepting := c.intercept("endless")
	undo()
	undo = cordon(t, others...)
	c.etcdctl("del", "--prefix", "fill/")
	c.await(v1alpha1.Progressing, "Defragmenting")
	c.kubectl("wait", "pod/demo-defrag", "--for=create", "--for=condition=Ready", "--timeout="+patience.String())
	stopIntercepting()
	undo()

	harm(t, "stop", dead)
	eventually(t, func() string {
		sizes := c.etcdctl("endpoint", "status", "--cluster")
		return unless(strings.Count(sizes, " kB, ") >= 6, "a database is still large:\n%s", sizes)
	})
	for _, other := range clusters {
		eventually(t, func() string {
			stays := slices.Contains(slices.Collect(maps.Values(other.nodes())), dead)
			return unless(!stays && other.get().Status.ReadyMembers == 3, "%s is not whole", other.name)
		})
		other.wantSpread()
	}
}

func TestChangesOutlastACutOfTheLeadersNode(t *testing.T) {
	harmableWorkers(t, 3)
	c := prepare(t)
	c.kubectl("create", "secret", "generic", "root", "--from-literal=password=secret")
	c.create("auth: {enabled: true, rootCredentialsSecretRef: {name: root}}")
	c.settle()
	check, ids := c.remember(), c.memberIDs()
	for _, change := range []struct{ edit, reason string }{
		{"version: " + version37, "Rolling"}, {"options: {maxTxnOps: 500}", "Rolling"}, {"replicas: 5", "Growing"},
	} {
		node := c.nodes()[c.get().Status.Leader]
		c.edit("%s", change.edit)
		c.await(v1alpha1.Progressing, change.reason)
		mend := harm(t, "cut", node)
		time.Sleep(20 * time.Second)
		mend()
		c.awaitVersion(version37)
		for name, id := range ids {
			wantSame(t, "the ID of "+name, id, c.memberIDs()[name])
		}
		check(c)
	}
}

func TestTheRemediesForLostNodesWork(t *testing.T) {
	nodes, c := harmableWorkers(t, 4), prepare(t)
	// One Metacontroller and one replica of the hook must stay up.
	spared := leadingMetacontroller(t)
	hook := &cluster{t: t, namespace: hookNamespace}
	hooksNode := hook.kubectl("get", "pods", "-l", "etcdhook.io/hook", "-o", "jsonpath={.items[0].spec.nodeName}")
	dead := without(nodes, spared, hooksNode)[:2]
	undo := cordon(t, without(nodes, dead[0], dead[1], spared)...)
	inMemory := c.named("memory")
	c.create("")
	inMemory.create("storage: {medium: Memory, size: 1Gi}")
	c.settle()
	inMemory.settle()
	undo()
	check, survivor, lost := c.remember(), c.memberOn(spared), []string{c.memberOn(dead[0]), c.memberOn(dead[1])}

	mend := harm(t, "cut", dead...)
	advice := inMemory.await(v1alpha1.Available, "NoQuorum", "Bring back the nodes", "etcdctl snapshot save").Message
	if strings.Contains(advice, v1alpha1.RequestRecoverFrom) {
		t.Errorf("a cluster in memory is offered a recovery: %s", advice)
	}
	inMemory.kubectl("exec", inMemory.memberOn(spared), "-c", "etcd", "--",
		"etcdctl", "snapshot", "save", "/var/lib/etcd/saved.db")

	advice = c.await(v1alpha1.Available, "NoQuorum", "with data: "+survivor+" (revision ").Message
	c.obey(strings.Replace(advice, "MEMBER", survivor, 1))
	c.await(v1alpha1.Progressing, "Recovering", "kubectl delete node "+dead[0]+" "+dead[1])
	// Deleting the Nodes would do the same, but not every cluster lets them register again.
	c.kubectl(append([]string{"delete", "pod", "--force"}, lost...)...)
	c.awaitReplaced(lost...)
	check(c)

	// The old members have run all along, and still have a quorum among themselves.
	finish, ids := c.application().write(), c.memberIDs()
	mend()
	throughout(t, 10*time.Second, c.unsettled)
	wantSame(t, "members", ids, c.memberIDs())
	finish()
}
