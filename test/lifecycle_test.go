//go:build e2e

package test

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
)

func TestFoundsAnySizeWithoutARestart(t *testing.T) {
	t.Parallel()
	c := prepare(t)
	for name, spec := range map[string]string{"one": "replicas: 1", "two": "replicas: 2, tls: {disabled: true}",
		"five": "replicas: 5"} {
		c := c.named(name)
		c.create(spec)
		c.settle()
		status := c.get().Status
		wantSame(t, "members that etcd lists", len(status.Founders),
			strings.Count(c.etcdctl("member", "list"), "started"))
		wantText(t, c.etcdctl("member", "list"), c.memberIDs()[status.Leader])
		for _, life := range c.lives() {
			wantText(t, life, "etcd:0")
		}
	}
}

func TestRefusesAStatusThatForgets(t *testing.T) {
	c := start(t, "replicas: 1")
	for _, field := range []string{"founders", "clusterID", "nextMember"} {
		output, _ := c.tryKubectl("", "patch", "etcdcluster", c.name, "--subresource=status", "--type=merge", "-p",
			`{"status":{"`+field+`":null}}`)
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
	c.obey(message)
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

func TestAdoptsAVolumeThatWasBoundByHand(t *testing.T) {
	c := start(t, "replicas: 1")
	check := c.remember()
	c.request(v1alpha1.RequestReplace, c.member(0))
	c.awaitReplaced(c.member(0))
	for _, patch := range []string{`{"metadata":{"annotations":null}}`,
		`{"metadata":{"annotations":null,"labels":null}}`} {
		c.kubectl("delete", "etcdcluster", c.name, "--cascade=foreground")
		c.kubectl("patch", "pvc", c.member(1), "--type=merge", "-p", patch)
		c.kubectl("annotate", "pvc", c.member(1), "pv.kubernetes.io/bind-completed=yes")
		c.create("replicas: 1")
		c.adopt()
		check(c)
	}
}

func TestIsFoundedOnceOutOfTheHooksReach(t *testing.T) {
	t.Parallel()
	c := prepare(t)
	c.intercept("walled")
	c.create("tls: {disabled: true}, storage: {medium: Memory, size: 1Gi}")
	c.await(v1alpha1.Available, "Unreachable")
	eventually(t, func() string { return unless(c.readyPods() == 3, "a member is not Ready") })
	c.remember()
	c.kubectl("delete", "pod", "-l", v1alpha1.LabelMember)
	throughout(t, 5*time.Second, func() string { return unless(len(c.pods()) == 0, "a Pod came back") })
	c.await(v1alpha1.Available, "DataLost")
}

func TestComesUpOnceItsClassIsCorrected(t *testing.T) {
	t.Parallel()
	c := prepare(t)
	c.create("storage: {size: 1Gi, storageClassName: misspelt}")
	c.await(v1alpha1.Progressing, "Founding", "finds no node")
	c.kubectl("delete", "pvc", c.member(0))
	// Were demo-0 not seen to be stuck yet, the other two could found the cluster, which would then replace it.
	eventually(t, func() string {
		pods := c.pods()
		stuck := len(pods) == 3 && time.Since(pods[0].CreationTimestamp.Time) > 20*time.Second
		return unless(stuck, "the Pod of demo-0 is still new")
	})
	c.await(v1alpha1.Degraded, "MemberUnhealthy", `PVC demo-0 gets no volume from StorageClass "misspelt"`)
	c.edit("storage: {storageClassName: null}")
	c.settle()
	wantSame(t, "the first member", c.member(0), c.get().Status.Members[0].Name)
}

func TestRefusesWhatCannotWork(t *testing.T) {
	t.Parallel()
	c := prepare(t)
	for spec, remedy := range map[string]string{
		"resources: {requests: {memory: 2Gi}, limits: {memory: 1Gi}}": "requests.memory is above limits.memory",
		"tls: {extraSANs: ['*.etcd..example.com']}":                   "*.etcd..example.com is no DNS name",
		"version: 3.6.2":                          "3.6.6 or later",
		"version: 3.5.18":                         "3.5.25 or later",
		"storage: {medium: Memory, size: 256Mi}":  "at least 1Gi",
		"options: {quotaBackendBytes: 536870912}": "at least 1408Mi",
	} {
		if err := fmt.Sprint(c.tryCreate(spec + ", replicas: 3")); !strings.Contains(err, remedy) {
			t.Errorf("%s: want %q in: %s", spec, remedy, err)
		}
	}
}
