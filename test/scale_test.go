//go:build e2e

package test

import (
	"fmt"
	"testing"
	"time"

	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/internal/must"
)

func (c *cluster) scale(replicas int) {
	c.t.Helper()
	c.kubectl("scale", "etcdcluster", c.name, fmt.Sprint("--replicas=", replicas))
}

func (c *cluster) awaitMember(name string, role v1alpha1.Role) {
	c.t.Helper()
	eventually(c.t, func() string {
		for _, member := range c.get().Status.Members {
			if member.Name == name && member.Role == role && c.lives()[name] != "" {
				return ""
			}
		}
		return fmt.Sprintf("%s is no %s with a Pod", name, role)
	})
}

func TestScalesWithoutLosingAWrite(t *testing.T) {
	c := start(t, "replicas: 1")
	finish := c.application().write()
	for _, replicas := range []int{3, 5, 2, 1} {
		c.scale(replicas)
		c.settle()
		wantSame(t, "the budget", fmt.Sprint(max(replicas/2+1, replicas-1)),
			c.kubectl("get", "pdb", c.name, "-o", "jsonpath={.spec.minAvailable}"))
	}
	finish()
	c.awaitReplaced(c.member(1), c.member(2), c.member(3), c.member(4))
}

func TestEndsAtTheLastNumberOfReplicas(t *testing.T) {
	t.Parallel()
	c := prepare(t)
	c.create("replicas: 3")
	eventually(t, func() string { return unless(len(c.pods()) > 0, "no Pod") })
	c.scale(5)
	c.awaitMember(c.member(3), v1alpha1.Learner)
	c.scale(4)
	c.settle()
	c.scale(1)
	eventually(t, func() string { return unless(len(c.memberIDs()) < 4, "no member has gone") })
	c.scale(3)
	c.settle()
	wantSame(t, "members", 3, len(c.memberIDs()))
}

func TestParksAndWakes(t *testing.T) {
	c := start(t, "")
	check, id, ids := c.remember(), c.get().Status.ClusterID, c.memberIDs()
	c.scale(0)
	c.await(v1alpha1.Progressing, "Parked")
	c.edit(shared)
	c.wantKey("team", everywhere("a"))
	wantSame(t, "Pods", 0, len(c.pods()))
	c.scale(3)
	c.settle()
	wantSame(t, "cluster ID", id, c.get().Status.ClusterID)
	wantSame(t, "member IDs", ids, c.memberIDs())
	check(c)
}

func TestAStuckLearnerGoesFirstOrJoinsLater(t *testing.T) {
	c := start(t, "progressDeadlineSeconds: 3")
	stop := c.intercept("gate")
	ids := c.memberIDs()
	c.scale(4)
	c.awaitMember(c.member(3), v1alpha1.Learner)
	c.await(v1alpha1.Progressing, "ProgressDeadlineExceeded", c.member(3))
	c.scale(3)
	c.awaitReplaced(c.member(3))
	wantSame(t, "the voters", ids, c.memberIDs())

	// The membership changes under a learner that has not started.
	c.scale(4)
	c.awaitMember(c.member(4), v1alpha1.Learner)
	stop()
	c.destroyVolumes(c.member(1))
	eventually(t, func() string { return unless(c.memberIDs()[c.member(1)] == "", "the lost member is still listed") })
	c.kubectl("patch", "pod", c.member(4), "--type=json", "-p", `[{"op":"remove","path":"/spec/schedulingGates"}]`)
	c.awaitReplaced(c.member(1))
	c.awaitMember(c.member(4), v1alpha1.Follower)
}

func TestTheBudgetCountsOnlyVoters(t *testing.T) {
	c := start(t, "")
	c.intercept("gate") // It also keeps an evicted voter from coming back.
	c.scale(4)
	c.awaitMember(c.member(3), v1alpha1.Learner)
	c.kubectl("wait", "pdb/"+c.name, "--for=jsonpath={.status.disruptionsAllowed}=1")
	evict := func(name string) error {
		request := kube.CoreV1().RESTClient().Post().Namespace(c.namespace).Resource("pods").Name(name)
		eviction := &policyv1.Eviction{ObjectMeta: metav1.ObjectMeta{Name: name}}
		return request.SubResource("eviction").MaxRetries(0).Body(eviction).Do(t.Context()).Error()
	}
	must.Succeed(0, evict(c.member(0)))(t)
	throughout(t, 5*time.Second, func() string {
		return unless(evict(c.member(1)) != nil, "a second voter was evicted")
	})
	wantText(t, evict(c.member(1)).Error(), "disruption budget")
}

func TestFoundsAndGrowsWhereTheHooksImageCannotRun(t *testing.T) {
	t.Parallel()
	c := prepare(t)
	c.intercept("no-launcher")
	c.create("replicas: 2")
	c.settle()
	c.scale(3)
	c.settle()
	for _, pod := range c.pods() {
		wantSame(t, "init containers", 0, len(pod.Spec.InitContainers))
	}
}
