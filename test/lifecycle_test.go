//go:build e2e

package test

import (
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
)

func TestFoundsAnySizeWithoutARestart(t *testing.T) {
	t.Parallel()
	c := prepare(t)
	for name, spec := range map[string]string{"one": "replicas: 1", "two": "replicas: 2, tls: {disabled: true}", "five": "replicas: 5"} {
		c := c.named(name)
		c.create(spec)
		c.settle()
		status := c.get().Status
		wantSame(t, "members that etcd lists", len(status.Founders), strings.Count(c.etcdctl("member", "list"), "started"))
		wantText(t, c.etcdctl("member", "list"), c.memberIDs()[status.Leader])
		for _, life := range c.lives() {
			wantText(t, life, "etcd:0")
		}
	}
}

func TestRefusesAStatusThatForgets(t *testing.T) {
	c := start(t, "replicas: 1")
	for _, field := range []string{"founders", "clusterID", "nextMember"} {
		output, _ := c.tryKubectl("", "patch", "etcdcluster", c.name, "--subresource=status", "--type=merge", "-p", `{"status":{"`+field+`":null}}`)
		wantText(t, output, field, "stale")
	}
}

func TestEtcdMembersAreDisposable(t *testing.T) {
	c := start(t, "")
	check, ids, before := c.remember(), c.memberIDs(), c.uids()
	c.kubectl("delete", "etcdmembers", "--all")
	eventually(t, func() string { return unless(len(c.uids()) == len(before), "they are not back") + c.unsettled() })
	after := c.uids()
	for _, uids := range []map[string]string{before, after} {
		maps.DeleteFunc(uids, func(name, _ string) bool { return strings.HasPrefix(name, "EtcdMember/") })
	}
	wantSame(t, "the other objects", before, after)
	wantSame(t, "member IDs", ids, c.memberIDs())
	check(c)
}

func TestPodsReturnOnTheirVolumes(t *testing.T) {
	c := start(t, "")
	check, ids, lives := c.remember(), c.memberIDs(), c.lives()
	c.remove("pod", "--all")
	c.awaitRestarts(lives, 3)

	lives = c.lives()
	for name := range lives { // The kubelet fails a Pod that is past its deadline.
		c.kubectl("patch", "pod", name, "-p", `{"spec":{"activeDeadlineSeconds":1}}`)
	}
	c.awaitRestarts(lives, 3)
	wantSame(t, "member IDs", ids, c.memberIDs())
	check(c)
}

func TestTotalLossStartsNothing(t *testing.T) {
	c := start(t, "")
	c.destroyVolumes(c.member(0), c.member(1), c.member(2))
	c.await(v1alpha1.Available, "DataLost", "spec.bootstrap.restore")
	throughout(t, 5*time.Second, func() string {
		return unless(len(c.pods()) == 0 && c.kubectl("get", "pvc", "-o", "name") == "", "a Pod or PVC came back")
	})
}

func TestLeavesTheUserIDToThePlatform(t *testing.T) {
	t.Parallel()
	c := prepare(t)
	c.intercept("uid")
	c.create("securityContext: {}, replicas: 1")
	c.settle()
	c.edit("replicas: 2")
	c.settle()
	wantSame(t, "user", 1000650000, *c.pods()[1].Spec.SecurityContext.RunAsUser)
	c.remember()(c)
}

// adopt runs the command that the cluster's status gives.
func (c *cluster) adopt() {
	c.t.Helper()
	message := c.await(v1alpha1.Available, "AdoptionNeeded").Message
	uids := c.uids()
	throughout(c.t, 3*time.Second, func() string {
		for _, pod := range c.pods() {
			if uids["Pod/"+pod.Name] != string(pod.UID) {
				return "a Pod was started before the adoption"
			}
		}
		return ""
	})
	must(run("", "sh", "-c", from(message, "kubectl ")))(c.t)
	c.settle()
}

func TestAdoptsWhatAnEarlierClusterOfItsNameLeft(t *testing.T) {
	t.Parallel()
	c := prepare(t)
	c.name = c.namespace // Owners are merged by name, so this is a trap of its own.
	c.create("")
	c.settle()
	check, id := c.remember(), c.get().Status.ClusterID
	for _, cascade := range []string{"background", "foreground"} {
		c.kubectl("delete", "etcdcluster", c.name, "--cascade="+cascade)
		eventually(t, func() string {
			return unless(len(c.children()) == 3+5, "want only PVCs and Secrets, have %v", c.uids())
		})
		c.create("")
		c.adopt()
		wantSame(t, "cluster ID", id, c.get().Status.ClusterID)
		check(c)
	}

	c.edit("storage: {whenDeleted: Delete}")
	c.settle()
	c.kubectl("delete", "etcdcluster", c.name)
	eventually(t, func() string { return unless(len(c.children()) == 0, "left: %v", c.uids()) })
}

// A backup tool brings every object back without owners, under a parent with a new UID and no status.
func TestAdoptsARestoredNamespace(t *testing.T) {
	c := start(t, shared)
	check := c.remember()
	c.kubectl("delete", "etcdcluster", c.name, "--cascade=orphan")
	c.create("")
	c.adopt()
	c.wantKey("team", everywhere(""))
	check(c)
}

func TestPausedChangesNothingButMetadata(t *testing.T) {
	c := start(t, "")
	lives := c.lives()
	c.edit("paused: true, replicas: 5, options: {maxTxnOps: 500}, " + shared)
	c.wantKey("team", everywhere("a"))
	c.await(v1alpha1.Progressing, "Paused")
	throughout(t, 7*time.Second, func() string { return unless(maps.Equal(lives, c.lives()), "the Pods changed") })
}
