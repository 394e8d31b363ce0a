//go:build e2e

package test

import (
	"flag"
	"strings"
	"testing"
	"time"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
)

var rolls = flag.Int("rolls", 2, "how many rolls TestRollsInARowKeepQuorum makes")

func (c *cluster) awaitVersion(want string) {
	c.t.Helper()
	c.settle()
	for _, member := range c.get().Status.Members {
		wantSame(c.t, member.Name+"'s version", want, member.Version)
	}
}

func TestUpgradesAndDowngradesUnderWrites(t *testing.T) {
	c := start(t, "version: "+version35)
	finish, uids := c.application().write(), c.uids()
	for _, next := range []string{version, version37, version, version35} {
		c.edit("version: %s", next)
		c.awaitVersion(next)
	}
	finish()
	wantSame(t, "UIDs", uids, c.uids())
}

// etcd lets no member join until a downgrade has ended, and ends none while a member has yet to join.
func TestReplacesAndGrowsAroundADowngrade(t *testing.T) {
	c := start(t, "")
	check := c.remember()
	c.edit("version: %s", version35)
	c.await(v1alpha1.Progressing, "Rolling")
	c.kubectl("annotate", "etcdcluster", c.name, v1alpha1.RequestReplace+"="+c.member(1))
	c.scale(4)
	c.awaitReplaced(c.member(1))
	c.awaitVersion(version35)
	check(c)
}

func TestHoldsAVersionPathThatEtcdDoesNotSupport(t *testing.T) {
	c := start(t, "version: "+version35)
	lives := c.lives()
	c.edit("version: %s", version37)
	c.await(v1alpha1.Progressing, "VersionHeld", "3.6.11 or a later 3.6")
	wantSame(t, "restarts", lives, c.lives())

	c.edit("version: %s", version)
	c.await(v1alpha1.Progressing, "Rolling")
	c.edit("version: %s", version37)
	c.await(v1alpha1.Progressing, "VersionHeld", version35)
	c.edit("version: %s", version35) // Half-way, going back needs no downgrade.
	c.awaitVersion(version35)
}

func TestAMissingImageStopsOneMemberOnly(t *testing.T) {
	c := start(t, "")
	check, lives := c.remember(), c.lives()
	c.edit("version: 3.6.999")
	c.await(v1alpha1.Degraded, "MemberUnhealthy", "cannot be pulled")
	throughout(t, 8*time.Second, func() string {
		return unless(c.readyPods() >= 2, "only %d Pods are Ready", c.readyPods())
	})
	c.edit("version: %s", version)
	c.awaitRestarts(lives, 1)
	check(c)
}

func TestRollsTheBrokenMemberFirst(t *testing.T) {
	c := start(t, "")
	finish, broken := c.application().write(), c.member(0)
	c.kubectl("set", "image", "pod/"+broken, "etcd=registry.invalid/broken")
	c.await(v1alpha1.Degraded, "MemberUnhealthy", broken)
	lives := c.lives()
	c.edit("resources: {requests: {memory: 100Mi}}")
	c.awaitRestarts(lives, 3)
	finish()
	log := c.logOf(hookNamespace, "etcdhook.io/hook")
	if first := from(log, "Restarting "); !strings.HasPrefix(first, "Restarting "+broken+": resources changed") {
		t.Errorf("the roll began with: %s", first)
	}
}

func TestARollStopsWhenPodsAreDenied(t *testing.T) {
	c := start(t, "")
	stop := c.intercept("deny")
	lives := c.lives()
	c.edit("options: {maxTxnOps: 500}")
	c.await(v1alpha1.Progressing, "WaitingForMembers", "its Pod has not appeared", "SyncError")
	throughout(t, 5*time.Second, func() string {
		return unless(c.restarted(lives) == 1, "%d Pods are gone", c.restarted(lives))
	})
	wantText(t, c.kubectl("describe", "etcdcluster", c.name), "denied by the test")
	stop()
	c.awaitRestarts(lives, 3)
}

func TestAClusterOfOneRollsWithoutLosingQuorum(t *testing.T) {
	c := start(t, "replicas: 1, version: "+olderPatch)
	finish, ids := c.application().write(), c.memberIDs()
	c.edit("version: %s, options: {maxTxnOps: 500}", version)
	c.awaitVersion(version)
	finish()
	wantSame(t, "the member", ids, c.memberIDs())
}

// Where DNS caches, two recreated members cannot reach each other for a while, and a quorum of them is none.
func TestRollsInARowKeepQuorum(t *testing.T) {
	c := start(t, "")
	finish := c.application().write()
	for roll := range *rolls {
		lives := c.lives()
		c.edit("resources: {requests: {memory: %dMi}}", 100+roll)
		eventually(t, func() string {
			if c.restarted(lives) > 0 && c.readyPods() == 0 {
				t.Fatalf("no member serves in roll %d: %s", roll+1, c.condition(v1alpha1.Progressing).Message)
			}
			return unless(c.restarted(lives) == 3, "the roll is not over") + c.unsettled()
		})
	}
	finish()
}
