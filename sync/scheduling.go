package sync

import (
	"regexp"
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
func (c *cluster) crowdedOut(m *member) bool {
	taken := map[string]bool{}
	for _, voter := range c.voters() {
		taken[voter.node()] = true
	}
	wouldDo := 0
	for _, match := range keptOutByPods.FindAllStringSubmatch(schedulerVerdict(m.pod).Message, -1) {
		count, _ := strconv.Atoi(match[1])
		wouldDo += count
	}
	return wouldDo >= len(taken)
}
