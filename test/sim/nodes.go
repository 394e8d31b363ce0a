package sim

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/internal/must"
	"github.com/etcd-hook/etcd-hook/metacontroller"
)

// Kubernetes' default timings for a node that has gone silent.
const (
	notReadyAfter = 50 * time.Second
	evictedAfter  = notReadyAfter + 300*time.Second
)

// zonalClass has volumes that any node of their zone can mount. Those of other classes stay on their node.
const zonalClass = "zonal"

type node struct {
	name, zone string
	cordoned   bool
	// offSince is zero while it runs.
	offSince time.Time
}

// AddNode adds the next node. Zones go a, b, c, a and so on.
func (w *World) AddNode() {
	count := len(w.nodes)
	w.nodes = append(w.nodes, &node{name: fmt.Sprint("node-", count+1), zone: string(rune('a' + count%3))})
}

// PowerOff stops a node at once. Nothing tells the API server.
func (w *World) PowerOff(n *node) {
	w.log("fault", "%s is powered off", n.name)
	n.offSince = w.now
	for _, name := range sorted(w.pods) {
		if p := w.pods[name]; p.node == n {
			w.kill(p)
			p.memory, w.mayLose[name] = volume{}, w.mayLose[name] || w.spec.InMemory()
		}
	}
}

// SilenceKubelet is PowerOff as the API server sees it. The node's processes go on.
func (w *World) SilenceKubelet(n *node) {
	w.log("fault", "the kubelet of %s stops", n.name)
	n.offSince = w.now
}

// PowerOn starts every node that is off.
func (w *World) PowerOn() {
	for _, n := range w.nodes {
		if !n.offSince.IsZero() {
			w.log("fault", "%s is powered on", n.name)
			n.offSince = time.Time{}
		}
	}
}

// Drain evicts the Pods of a node, each as soon as the budget lets it, and leaves the node cordoned.
func (w *World) Drain(n *node) {
	w.log("user", "drains %s", n.name)
	n.cordoned = true
	w.until(func() string {
		for _, name := range sorted(w.pods) {
			if w.pods[name].node != n {
				continue
			}
			if !terminating(w.api.get(kindPod, name)) && w.budgetAllowsEviction() {
				w.log("user", "evicts %s", name)
				w.keepsQuorumWithout(name)
				w.delete(kindPod, name)
			}
			return name + " is still on " + n.name
		}
		return ""
	})
}

func (w *World) budgetAllowsEviction() bool {
	ready := 0
	for _, pod := range w.api.objects[kindPod] {
		if !terminating(pod.tree) && condition(get[tree](pod.tree, "status"), "Ready")["status"] == "True" {
			ready++
		}
	}
	return ready > int(get[float64](w.api.get(kindBudget, clusterName), "spec", "minAvailable"))
}

// keepsQuorumWithout checks that a majority could follow one of the others.
func (w *World) keepsQuorumWithout(name string) {
	stops := func(m *raftMember) bool { return m.name == name }
	couldLead := func(m *raftMember) bool {
		return !stops(m) && len(slices.DeleteFunc(w.backers(m), stops)) > len(w.raft.voters())/2
	}
	w.require(w.raft.find(couldLead) != nil || w.spec.DisruptionBudget == v1alpha1.BudgetNone,
		"the eviction of %s costs the cluster its quorum", name)
}

// stepSilentNode is what the control plane does to a Pod whose kubelet does not report.
func (w *World) stepSilentNode(p *pod, object tree) {
	switch silent := w.now.Sub(p.node.offSince); {
	case silent > evictedAfter:
		w.delete(kindPod, p.name)
	case silent > notReadyAfter && p.isReady:
		p.isReady, p.readinessSince = false, w.timestamp()
		status := get[tree](object, "status")
		conditions := []any{tree{"type": "Ready", "status": "False", "lastTransitionTime": p.readinessSince}}
		if containers := condition(status, "ContainersReady"); containers != nil {
			conditions = append(conditions, containers)
		}
		w.api.put(kindPod, p.name, with(object, conditions, "status", "conditions"))
	}
}

// pickNode is the scheduler. It returns nil if no node can mount the Pod's volume.
// A tie goes to the first node, which in a rough world is any.
func (w *World) pickNode(object tree) *node {
	claim := claimOf(object)
	boundTo := w.volumeNodes[claim]
	zonal := get[string](w.api.get(kindClaim, claim), "spec", "storageClassName") == zonalClass
	fit := slices.DeleteFunc(slices.Clone(w.nodes), func(n *node) bool {
		mounts := boundTo == nil || boundTo == n || zonal && boundTo.zone == n.zone
		return !mounts || n.cordoned || !n.offSince.IsZero()
	})
	if len(fit) == 0 {
		return nil
	}
	if w.rough {
		w.random.Shuffle(len(fit), func(i, j int) { fit[i], fit[j] = fit[j], fit[i] })
	}
	crowding := w.crowding(object)
	return slices.MinFunc(fit, func(a, b *node) int { return crowding(a) - crowding(b) })
}

// crowding counts the Pods that this one's own rules would keep it from, on a node and in its zone.
func (w *World) crowding(object tree) func(*node) int {
	var spec struct {
		Affinity *corev1.Affinity                  `json:"affinity"`
		Spread   []corev1.TopologySpreadConstraint `json:"topologySpreadConstraints"`
	}
	must.Do(json.Unmarshal(metacontroller.Encode(object["spec"]), &spec))
	perNode, perZone := map[*node]int{}, map[string]int{}
	for name, p := range w.pods {
		if p.node == nil || spec.Affinity == nil {
			continue
		}
		other := labels.Set{}
		for key, value := range get[tree](w.api.get(kindPod, name), "metadata", "labels") {
			other[key] = value.(string)
		}
		matches := func(selector *metav1.LabelSelector) bool {
			return must.Get(metav1.LabelSelectorAsSelector(selector)).Matches(other)
		}
		apart := spec.Affinity.PodAntiAffinity.PreferredDuringSchedulingIgnoredDuringExecution[0]
		if matches(apart.PodAffinityTerm.LabelSelector) {
			perNode[p.node]++
		}
		if matches(spec.Spread[0].LabelSelector) {
			perZone[p.node.zone]++
		}
	}
	return func(n *node) int { return perNode[n] + perZone[n.zone] }
}

// requireSpread wants each member on a node of its own, and the hook to say so.
func (w *World) requireSpread() {
	taken := map[*node]bool{}
	for _, m := range w.raft.members {
		n := w.pods[m.name].node
		w.require(!taken[n], "two members share %s", n.name)
		taken[n] = true
	}
	w.require(condition(w.status(), v1alpha1.Resilient)["status"] == "True", "status does not call it resilient")
}

// watchStranded keeps strandedAlone. The hook learns of a dead node late, so another's counts only from then on.
func (w *World) watchStranded() {
	strandedFor := func(m *raftMember, least time.Duration) bool {
		p := w.pods[m.name]
		if p == nil || p.node == nil {
			return least == 0 || p != nil && p.unschedulable != ""
		}
		return !p.node.offSince.IsZero() && w.now.Sub(p.node.offSince) >= least
	}
	voters := w.raft.voters()
	for _, m := range voters {
		another := slices.ContainsFunc(voters, func(other *raftMember) bool {
			return other != m && strandedFor(other, notReadyAfter)
		})
		switch since := w.strandedAlone[m.name]; {
		case another || w.processOf(m) != nil && w.pods[m.name].isReady:
			delete(w.strandedAlone, m.name)
		case since.IsZero() && strandedFor(m, 0):
			w.strandedAlone[m.name] = w.now
		}
	}
}
