package plan

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/sync/pods"
	"github.com/etcd-hook/etcd-hook/sync/state"
)

// The hook sees no Nodes. Why a Pod finds none, it can only read from the scheduler's message,
// which counts the nodes by the first check that each one failed.

// keptOutByPods matches the last two checks. A node that fails only there would do, but for the Pods that are placed.
var keptOutByPods = regexp.MustCompile(`(\d+) node\(s\) didn't ` +
	`(?:match pod anti-affinity rules|satisfy existing pods anti-affinity rules|` +
	`match pod topology spread constraints)(?:[,.]|$)`)

// crowdedOut reports whether only the members keep this one from each of their nodes, so that any of them would make
// room. That is known if they keep it from every node, or if the rules are about single nodes and it is kept from as
// many as they have.
func crowdedOut(s *state.State, m *state.Member) bool {
	verdict, keptFrom, nodes := pods.SchedulerVerdict(m.Pod).Message, 0, 0
	for _, match := range keptOutByPods.FindAllStringSubmatch(verdict, -1) {
		count, _ := strconv.Atoi(match[1])
		keptFrom += count
	}
	_, _ = fmt.Sscanf(verdict, "0/%d nodes", &nodes)
	taken := map[string]bool{}
	for _, voter := range s.Voters {
		taken[voter.Node()] = true
	}
	return keptFrom > 0 && (keptFrom == nodes || keptFrom == len(taken) && keepsApartByNode(&s.Spec))
}

// keepsApartByNode reports whether no rule that a member must obey is about zones, or any other group of nodes.
func keepsApartByNode(spec *v1alpha1.ClusterSpec) bool {
	var keys []string
	if affinity := spec.Affinity; affinity != nil && affinity.PodAntiAffinity != nil {
		for _, term := range affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution {
			keys = append(keys, term.TopologyKey)
		}
	}
	for _, rule := range spec.TopologySpreadConstraints {
		if rule.WhenUnsatisfiable == corev1.DoNotSchedule {
			keys = append(keys, rule.TopologyKey)
		}
	}
	return !slices.ContainsFunc(keys, func(key string) bool { return key != corev1.LabelHostname })
}
