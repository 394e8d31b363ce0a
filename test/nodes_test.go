//go:build e2e

package test

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/internal/must"
)

// workers returns the nodes that take Pods, and skips the test if they are too few.
func workers(t *testing.T, least int) []string {
	t.Helper()
	var names []string
	for _, node := range must.Succeed(kube.CoreV1().Nodes().List(t.Context(), metav1.ListOptions{}))(t).Items {
		if !node.Spec.Unschedulable && len(node.Spec.Taints) == 0 {
			names = append(names, node.Name)
		}
	}
	if len(names) < least {
		t.Skipf("it needs %d nodes that take Pods", least)
	}
	return names
}

// cordon keeps new Pods off these nodes until undo is called, or the test ends.
func cordon(t *testing.T, nodes ...string) (undo func()) {
	t.Helper()
	must.Succeed(run("", "kubectl", append([]string{"cordon"}, nodes...)...))(t)
	undo = func() { must.Succeed(run("", "kubectl", append([]string{"uncordon"}, nodes...)...))(t) }
	t.Cleanup(undo)
	return undo
}

func without(all []string, left ...string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(name string) bool { return slices.Contains(left, name) })
}

// nodes has the node of each member.
func (c *cluster) nodes() map[string]string {
	nodes := map[string]string{}
	for _, member := range c.get().Status.Members {
		nodes[member.Name] = member.Node
	}
	return nodes
}

// memberOn returns the member that is on a node.
func (c *cluster) memberOn(node string) string {
	c.t.Helper()
	for member, its := range c.nodes() {
		if its == node {
			return member
		}
	}
	c.t.Fatalf("no member is on %s", node)
	return ""
}

func (c *cluster) wantSpread() {
	c.t.Helper()
	c.await(v1alpha1.Resilient, "Spread")
	nodes := slices.Sorted(maps.Values(c.nodes()))
	wantSame(c.t, "the members' nodes", slices.Compact(slices.Clone(nodes)), nodes)
}

// zones counts those that have a member.
func (c *cluster) zones() int {
	zones := map[string]bool{}
	for _, name := range c.nodes() {
		node := must.Succeed(kube.CoreV1().Nodes().Get(c.t.Context(), name, metav1.GetOptions{}))(c.t)
		zones[node.Labels[corev1.LabelTopologyZone]] = true
	}
	return len(zones)
}

// onOtherStorage creates more clusters beside this one: one in memory, and one on each class that the user lists.
func (c *cluster) onOtherStorage(spec func(*cluster) string) []*cluster {
	kinds := map[string]string{"memory": "medium: Memory"}
	for class := range strings.FieldsSeq(os.Getenv("E2E_STORAGE_CLASSES")) {
		kinds["on-"+class] = "storageClassName: " + class
	}
	var others []*cluster
	for name, kind := range kinds {
		other := c.named(name)
		other.create("storage: {size: 1Gi, " + kind + "}, " + spec(other))
		other.settle()
		others = append(others, other)
	}
	return others
}

// onEachStorage returns a settled cluster on each kind of storage, the default class first.
func onEachStorage(t *testing.T, spec func(*cluster) string) []*cluster {
	c := prepare(t)
	c.create(spec(c))
	c.settle()
	return append([]*cluster{c}, c.onOtherStorage(spec)...)
}

func TestReplacementsStayApart(t *testing.T) {
	workers(t, 3)
	t.Parallel()
	for _, c := range onEachStorage(t, func(*cluster) string { return "" }) {
		zones := c.zones()
		for range 2 {
			leader := c.get().Status.Leader
			c.request(v1alpha1.RequestReplace, leader)
			c.awaitReplaced(leader)
			c.wantSpread()
			wantSame(t, "the zones of "+c.name, zones, c.zones())
		}
		wantText(t, c.kubectl("describe", "etcdcluster", c.name), "Recent Steps", "its replacement was requested")
	}
}

func TestARollInMemoryStaysApart(t *testing.T) {
	workers(t, 3)
	c := start(t, "storage: {medium: Memory, size: 1Gi}")
	zones := c.zones()
	c.edit("options: {maxTxnOps: 500}")
	c.awaitReplaced(c.member(0), c.member(1), c.member(2))
	c.wantSpread()
	wantSame(t, "zones", zones, c.zones())
}

func TestSaysWhenMembersShareANode(t *testing.T) {
	c := start(t, "nodeSelector: {"+corev1.LabelHostname+": "+workers(t, 1)[0]+"}")
	c.await(v1alpha1.Resilient, "MembersShareNode", "demo-0, demo-1, demo-2 share node", v1alpha1.RequestReplace)
}

func TestABackupVolumeOnOneNodeServesMembersOnOthers(t *testing.T) {
	workers(t, 3)
	c := start(t, "")
	check := c.remember()
	c.shelf()
	file, _ := c.snapshot("first", "pvc: {claimName: backups}")
	restored := c.named("restored")
	restored.create("bootstrap: {restore: {source: {pvc: {claimName: backups, subPath: " + file + "}}}}")
	restored.settle()
	restored.wantSpread()
	check(restored)
}

// drain takes only this cluster's members, and leaves the node cordoned until the test ends.
func (c *cluster) drain(node, timeout string) error {
	cordon(c.t, node)
	_, err := run("", "kubectl", "drain", node, "--ignore-daemonsets", "--timeout="+timeout,
		fmt.Sprint("--delete-emptydir-data=", c.get().Spec.InMemory()),
		"--pod-selector=drained="+c.namespace+"."+c.name)
	return err
}

func (c *cluster) drainable() string {
	return "additionalMetadata: {labels: {drained: " + c.namespace + "." + c.name + "}}"
}

func TestDrainsEnd(t *testing.T) {
	nodes := workers(t, 4)
	clusters := onEachStorage(t, func(c *cluster) string { return "replaceUnschedulableAfter: 5s, " + c.drainable() })
	for _, c := range clusters {
		defer c.application().write()()
	}
	for _, node := range nodes {
		for _, c := range clusters {
			must.Succeed(0, c.drain(node, patience.String()))(t)
		}
		for _, c := range clusters {
			eventually(t, func() string {
				stays := slices.Contains(slices.Collect(maps.Values(c.nodes())), node)
				return unless(!stays, "a member of %s stays", c.name) + c.unsettled()
			})
			// A zonal volume can lead its member to the node of another.
			if resilient := c.condition(v1alpha1.Resilient); resilient.Reason == "MembersShareNode" {
				t.Log(resilient.Message)
				c.obey(resilient.Message)
				c.await(v1alpha1.Resilient, "Spread")
				c.settle()
			}
			c.wantSpread()
		}
		must.Succeed(run("", "kubectl", "uncordon", node))(t)
	}
}

func TestAClusterOfOneSaysHowToDrainItsNode(t *testing.T) {
	workers(t, 2)
	c := prepare(t)
	c.create("replicas: 1, " + c.drainable())
	c.settle()
	check, first := c.remember(), c.nodes()[c.member(0)]
	if err := c.drain(first, "3s"); err == nil {
		t.Fatal("the only member was evicted")
	}
	c.obey(c.await(v1alpha1.Resilient, "TooFewMembers", "Drains are blocked", first).Message)
	c.awaitReplaced(c.member(0))
	check(c)
	c.edit("disruptionBudget: None")
	must.Succeed(0, c.drain(c.nodes()[c.member(1)], patience.String()))(t)
}

// harm stops or cuts nodes through the user's command, until undo is called or the test ends.
func harm(t *testing.T, verb string, nodes ...string) (undo func()) {
	t.Helper()
	each := func(verb string) {
		for _, node := range nodes {
			must.Succeed(run("", os.Getenv(nodeCommand), verb, node))(t)
		}
	}
	each(verb)
	harmed := true
	undo = func() {
		if !harmed {
			return
		}
		harmed = false
		each(map[string]string{"stop": "start", "cut": "mend"}[verb])
		eventually(t, func() string {
			taints, err := run("", "kubectl", append([]string{"get", "nodes", "-o=jsonpath={..taints}"}, nodes...)...)
			return unless(err == nil && !strings.Contains(taints, "NoExecute"), "the nodes have the taints %s", taints)
		})
	}
	t.Cleanup(undo)
	return undo
}

const nodeCommand = "E2E_NODE_COMMAND"

// harmableWorkers is workers, for a test that calls harm.
func harmableWorkers(t *testing.T, least int) []string {
	t.Helper()
	if os.Getenv(nodeCommand) == "" {
		t.Skip(nodeCommand + " is not set")
	}
	return workers(t, least)
}
