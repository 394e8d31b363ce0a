package sync

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/etcd-hook/etcd-hook/children"
)

// The hook sees no Nodes. Why a Pod finds none, it can only read from the scheduler's message,
// which counts the nodes by the first check that each one failed.

// keptOutByPods matches the last two checks. A node that fails only there would do, but for the Pods that are placed.
var keptOutByPods = regexp.MustCompile(`(\d+) node\(s\) didn't (?:match pod anti-affinity rules|satisfy existing pods anti-affinity rules|match pod topology spread constraints)(?:[,.]|$)`)

// schedulerVerdict returns the zero value unless the Pod is there and has found no node.
func schedulerVerdict(pod *children.Pod) children.PodCondition {
	if pod == nil || pod.Terminating() || pod.Status.Ended() {
		return children.PodCondition{}
	}
	if scheduled := pod.Status.Condition(corev1.PodScheduled); scheduled.Reason == corev1.PodReasonUnschedulable {
		scheduled.Message, _, _ = strings.Cut(scheduled.Message, " preemption: ")
		return scheduled
	}
	return children.PodCondition{}
}

func (c *cluster) unschedulableFor(pod *children.Pod) time.Duration {
	if verdict := schedulerVerdict(pod); verdict.Reason != "" {
		return c.now.Sub(verdict.LastTransitionTime)
	}
	return 0
}

func waitsForVolume(pod *children.Pod) bool {
	message := strings.ToLower(schedulerVerdict(pod).Message)
	return strings.Contains(message, "volume") || strings.Contains(message, "storage")
}

// crowdedOut reports whether only the members keep this one from each of their nodes, so that any of them would make room.
// That is known if they keep it from every node, or if the rules are about single nodes and it is kept from as many as they have.
func (c *cluster) crowdedOut(m *member) bool {
	verdict, keptFrom, nodes := schedulerVerdict(m.pod).Message, 0, 0
	for _, match := range keptOutByPods.FindAllStringSubmatch(verdict, -1) {
		count, _ := strconv.Atoi(match[1])
		keptFrom += count
	}
	_, _ = fmt.Sscanf(verdict, "0/%d nodes", &nodes)
	taken := map[string]bool{}
	for _, voter := range c.voters() {
		taken[voter.node()] = true
	}
	return keptFrom > 0 && (keptFrom == nodes || keptFrom == len(taken) && c.keepsApartByNode())
}

// keepsApartByNode: no rule that a member must obey is about zones, or any other group of nodes.
func (c *cluster) keepsApartByNode() bool {
	var terms []corev1.PodAffinityTerm
	if affinity := c.Spec.Affinity; affinity != nil && affinity.PodAntiAffinity != nil {
		terms = affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	}
	return !slices.ContainsFunc(terms, func(term corev1.PodAffinityTerm) bool { return term.TopologyKey != corev1.LabelHostname }) &&
		!slices.ContainsFunc(c.Spec.TopologySpreadConstraints, func(rule corev1.TopologySpreadConstraint) bool {
			return rule.WhenUnsatisfiable == corev1.DoNotSchedule && rule.TopologyKey != corev1.LabelHostname
		})
}
