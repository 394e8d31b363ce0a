// Package pods reads what the kubelet and the scheduler say of a Pod, whether it is a member's or a task's.
package pods

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/etcd-hook/etcd-hook/children"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
	"github.com/etcd-hook/etcd-hook/sync/message"
)

// stopGrace is how long a deleted Pod may stay, after its grace period, before its node is taken for silent.
const stopGrace = 30 * time.Second

// Ready reports whether the Pod's Ready condition is True.
func Ready(pod *children.Pod) bool {
	return pod.Status.Condition(corev1.PodReady).Status == corev1.ConditionTrue
}

// Live reports whether there is a Pod, and it has neither ended nor been deleted.
func Live(pod *children.Pod) bool { return pod != nil && !pod.Terminating() && !pod.Status.Ended() }

// SchedulerVerdict returns the zero value unless the Pod is live and has found no node.
func SchedulerVerdict(pod *children.Pod) children.PodCondition {
	if !Live(pod) {
		return children.PodCondition{}
	}
	if scheduled := pod.Status.Condition(corev1.PodScheduled); scheduled.Reason == corev1.PodReasonUnschedulable {
		scheduled.Message, _, _ = strings.Cut(scheduled.Message, " preemption: ")
		return scheduled
	}
	return children.PodCondition{}
}

// UnschedulableFor says how long the Pod has found no node.
func UnschedulableFor(pod *children.Pod, now time.Time) time.Duration {
	if verdict := SchedulerVerdict(pod); verdict.Reason != "" {
		return now.Sub(verdict.LastTransitionTime)
	}
	return 0
}

// NodeSilentSince returns the zero time unless the Pod's node has stopped reporting. The hook sees no Nodes, but
// Kubernetes leaves two signs on their Pods. It marks a Ready Pod as not Ready, and leaves its containers' status
// alone. Minutes later it deletes any Pod, which then stays until a kubelet confirms that it has stopped.
func NodeSilentSince(pod *children.Pod, now time.Time) time.Time {
	if pod == nil || pod.Spec.NodeName == "" || pod.Status.Ended() {
		return time.Time{}
	}
	ready := pod.Status.Condition(corev1.PodReady)
	markedFromOutside := ready.Status == corev1.ConditionFalse && ready.Reason != "ReadinessGatesNotReady" &&
		pod.Status.Condition(corev1.ContainersReady).Status == corev1.ConditionTrue
	switch {
	case markedFromOutside:
		return ready.LastTransitionTime
	case pod.Terminating() && now.Sub(pod.DeletionTimestamp) > stopGrace:
		return pod.DeletionTimestamp
	default:
		return time.Time{}
	}
}

// Trouble says what keeps these containers from running, in words that stay the same from one retry to the next.
func Trouble(pod *children.Pod, containers ...string) string {
	if verdict := SchedulerVerdict(pod); verdict.Reason != "" {
		return "its Pod finds no node (" + message.Clip(verdict.Message) + ")"
	}
	for _, name := range containers {
		container := pod.Status.Container(name)
		waiting := cmp.Or(container.State.Waiting, &children.ContainerEvent{})
		switch exit := container.Exit(); {
		case strings.Contains(waiting.Reason, "Image"):
			return "the image " + message.Clip(container.Image) + " cannot be pulled on node " + pod.Spec.NodeName
		case strings.HasSuffix(waiting.Reason, "Error"):
			return message.Clip(waiting.Message)
		case exit != nil && exit.ExitCode != 0:
			return DescribeExit(name, exit)
		}
	}
	if pod.Status.Phase == corev1.PodFailed {
		return "its Pod failed (" + cmp.Or(pod.Status.Reason, "no reason given") + ")"
	}
	return ""
}

// maxExitMessage has room for the list of clusters that a restore may ask the user to choose from.
const maxExitMessage = 2000

// flagRefusal matches what Go's flag package says of a command line.
var flagRefusal = regexp.MustCompile(`(?m)^(flag provided but not defined:|invalid (boolean )?value ".*" for) .*$`)

// DescribeExit quotes the last line that a container wrote.
func DescribeExit(container string, exit *children.ContainerEvent) string {
	if exit.Reason == "OOMKilled" {
		return "container " + container + " ran out of memory"
	}
	lines := strings.Split(strings.TrimSpace(exit.Message), "\n")
	last := lines[len(lines)-1]
	if refusal := flagRefusal.FindString(exit.Message); refusal != "" { // The usage follows it.
		last = refusal + " (check spec.options, and that the image runs spec.version)"
	}
	var logged struct {
		Message string `json:"msg"`
		Error   string `json:"error"`
	}
	if mc.Decode([]byte(last), &logged) == nil {
		last = cmp.Or(logged.Error, logged.Message)
	}
	last = message.ClipTo(maxExitMessage, last)
	return strings.TrimSuffix(fmt.Sprintf("container %s exited with code %d: %s", container, exit.ExitCode, last), ": ")
}

// Unbound reports whether a PVC has no volume yet.
func Unbound(claim *children.Claim) bool {
	return claim.Spec.VolumeName == "" && claim.Status.Phase != corev1.ClaimBound
}

// DescribeBinding names the class of a PVC that keeps its Pod from a node, since the scheduler does not.
// The result continues the sentence that Trouble began.
func DescribeBinding(claim *children.Claim, pod *children.Pod) string {
	verdict := strings.ToLower(SchedulerVerdict(pod).Message)
	waitsForVolume := strings.Contains(verdict, "volume") || strings.Contains(verdict, "storage")
	if claim == nil || !Unbound(claim) || !waitsForVolume {
		return ""
	}
	class := "the default StorageClass"
	if declared := children.DeclaredClass(claim); declared != nil {
		class = fmt.Sprintf("StorageClass %q", *declared)
	}
	return fmt.Sprintf(", as PVC %s gets no volume from %s; if that class is wrong or missing, "+
		"correct spec.storage.storageClassName", claim.Name, class)
}
