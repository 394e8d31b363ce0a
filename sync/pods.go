package sync

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
)

func ready(pod *children.Pod) bool {
	return pod.Status.Condition(corev1.PodReady).Status == corev1.ConditionTrue
}

// succeeded and finished look at the task's container, since an injected sidecar may keep its Pod running.
func succeeded(pod *children.Pod) bool {
	exit := pod.Status.Container(children.TaskContainer).State.Terminated
	return exit != nil && exit.ExitCode == 0
}

func finished(pod *children.Pod) bool {
	return pod.Status.Ended() || pod.Status.Container(children.TaskContainer).State.Terminated != nil
}

// outdatedTask: a task Pod cannot start, and the user has since changed what it was made from.
func outdatedTask(pod *children.Pod, spec *v1alpha1.ClusterSpec) bool {
	blocked := pod.Status.Phase != corev1.PodRunning && podTrouble(pod, children.TaskContainer) != ""
	return blocked && pod.Note(children.NoteInputs) != children.TaskInputs(spec)
}

func endedAt(pod *children.Pod) time.Time {
	last := pod.CreationTimestamp
	for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if exit := container.Exit(); exit != nil {
			last = later(last, exit.FinishedAt)
		}
	}
	return last
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// podTrouble says what keeps these containers from running, in words that stay the same from one retry to the next.
func podTrouble(pod *children.Pod, containers ...string) string {
	if verdict := schedulerVerdict(pod); verdict.Reason != "" {
		return "its Pod finds no node (" + clip(verdict.Message) + ")"
	}
	for _, name := range containers {
		container := pod.Status.Container(name)
		waiting := cmp.Or(container.State.Waiting, &children.ContainerEvent{})
		switch exit := container.Exit(); {
		case strings.Contains(waiting.Reason, "Image"):
			return "the image of container " + name + " cannot be pulled"
		case strings.HasSuffix(waiting.Reason, "Error"):
			return clip(waiting.Message)
		case exit != nil && exit.ExitCode != 0:
			return describeExit(name, exit)
		}
	}
	if pod.Status.Phase == corev1.PodFailed {
		return "its Pod failed (" + cmp.Or(pod.Status.Reason, "no reason given") + ")"
	}
	return ""
}

// maxLastWords has room for the list of clusters that a restore may ask the user to choose from.
const maxLastWords = 2000

func describeExit(container string, exit *children.ContainerEvent) string {
	if exit.Reason == "OOMKilled" {
		return "container " + container + " ran out of memory"
	}
	lines := strings.Split(strings.TrimSpace(exit.Message), "\n")
	last := lines[len(lines)-1]
	var logged struct {
		Message string `json:"msg"`
		Error   string `json:"error"`
	}
	if mc.Decode([]byte(last), &logged) == nil {
		last = cmp.Or(logged.Error, logged.Message)
	}
	return strings.TrimSuffix(fmt.Sprintf("container %s exited with code %d: %s", container, exit.ExitCode, clipTo(maxLastWords, last)), ": ")
}
