// Package tasks has the life cycle of task Pods: when one starts, times out, is tried again, and may go.
//
// The hook cannot delete a Pod. It leaves the Pod out of one answer, and a later answer declares it anew.
package tasks

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/children/pod"
	"github.com/etcd-hook/etcd-hook/children/record"
	"github.com/etcd-hook/etcd-hook/internal/clock"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
	"github.com/etcd-hook/etcd-hook/sync/pods"
)

// attemptInfix comes between a task Pod's name and its number, from the second attempt on.
const attemptInfix = "-attempt"

// Kind is how the Pods of one kind of task are treated.
type Kind struct {
	// containers are those whose trouble is the task's, in the order in which they run.
	containers []string
	// deadline is how long a Pod gets to finish. It is far more than the largest database needs, because the next try
	// begins from nothing. It is zero for work that never finishes.
	deadline time.Duration
	// retryAfter is how long a failed Pod stays, with its logs, before the next try.
	retryAfter time.Duration
	// restartsInPlace says that the kubelet tries again by itself, so only the end of the Pod is a failure.
	restartsInPlace bool
	// keepsResult keeps a Pod that has succeeded, because it is the only proof of that until status has it.
	keepsResult bool
	// interruptible lets a change of the user's settings replace the Pod at any time.
	// Any other Pod is replaced for a change only while it cannot start.
	interruptible bool
	// relocates starts the work again elsewhere when the Pod's node is silent. The old Pod may still be running.
	relocates bool
}

// The kinds of task.
var (
	Snapshot = Kind{
		containers: []string{pod.TaskContainer},
		deadline:   12 * time.Hour, restartsInPlace: true, keepsResult: true, relocates: true,
	}
	Archive = Kind{
		containers: []string{pod.TaskContainer}, restartsInPlace: true, interruptible: true, relocates: true,
	}
	Defragment = Kind{
		containers: []string{pod.TaskContainer},
		deadline:   2 * time.Hour, retryAfter: 30 * time.Second, relocates: true,
	}
	Restore = Kind{
		containers: []string{pod.FetchContainer, pod.EtcdutlContainer, pod.TaskContainer},
		deadline:   12 * time.Hour, retryAfter: 30 * time.Second, keepsResult: true, interruptible: true,
	}
)

// Phase is how far a task has got.
type Phase int

// The phases.
const (
	Absent Phase = iota
	Pending
	Running
	Succeeded
	Failed
)

// Task is an observed task Pod, or the lack of one.
type Task struct {
	// PodName is that of the Pod, or of the next one.
	PodName string
	Pod     *children.Pod
	Record  record.Task
	Phase   Phase
	// Trouble says what keeps it from running, or why it failed.
	Trouble string

	kind Kind
}

// Find returns the latest attempt at the task whose first Pod has this name. A Pod on a silent node keeps its name for
// good, so the next attempt gets another. Earlier Pods are in no answer, and so are deleted.
func (k Kind) Find(observed mc.Group[*children.Pod], name string, now time.Time) Task {
	latest, attempt := name, 1
	for other := range observed {
		suffix, isAttempt := strings.CutPrefix(other, name+attemptInfix)
		if !isAttempt {
			continue
		}
		if number, err := strconv.Atoi(suffix); err == nil && number > attempt {
			latest, attempt = other, number
		}
	}
	t := k.read(observed[latest], now)
	if k.relocates && t.Phase != Succeeded && !pods.NodeSilentSince(t.Pod, now).IsZero() {
		t, latest = Task{kind: k}, name+attemptInfix+strconv.Itoa(attempt+1)
	}
	t.PodName = latest
	return t
}

// read classifies a Pod, which may be nil. It goes by the task's container, since an injected sidecar may keep the
// Pod running after that has ended.
func (k Kind) read(observed *children.Pod, now time.Time) Task {
	t := Task{Pod: observed, kind: k}
	if observed == nil {
		return t
	}
	t.Record, t.Trouble = record.ReadTask(&observed.Meta), pods.Trouble(observed, k.containers...)
	switch exit := t.Container().State.Terminated; {
	case exit != nil && exit.ExitCode == 0:
		t.Phase = Succeeded
	case !pods.NodeSilentSince(observed, now).IsZero():
		t.Phase = Failed
		t.Trouble = fmt.Sprintf("its node %s does not answer; if that is dead, delete the Node", observed.Spec.NodeName)
	case observed.Status.Ended(), exit != nil && !k.restartsInPlace:
		t.Phase = Failed
	case k.deadline > 0 && now.Sub(observed.CreationTimestamp) > k.deadline:
		t.Phase = Failed
		t.Trouble = cmp.Or(t.Trouble, fmt.Sprintf("it did not finish in %.0f hours", k.deadline.Hours()))
	case observed.Status.Phase == corev1.PodRunning:
		t.Phase = Running
	default:
		t.Phase = Pending
	}
	return t
}

// Container returns the status of the container that ends the task. The task must have a Pod.
func (t Task) Container() children.ContainerStatus { return t.Pod.Status.Container(pod.TaskContainer) }

// Active reports whether it has a Pod that has not finished.
func (t Task) Active() bool { return t.Phase == Pending || t.Phase == Running }

// Keep says whether the Pod is in this answer. wanted says that the work is still called for.
// inputs returns the digest of the settings that a new Pod would be made from.
func (t Task) Keep(wanted bool, inputs func() string, now time.Time) bool {
	switch t.Phase {
	case Absent:
		return wanted
	case Succeeded:
		return t.kind.keepsResult
	default:
	}
	blocked := t.Phase == Pending && t.Trouble != ""
	switch outdated := (t.kind.interruptible || blocked) && t.Record.Inputs != inputs(); {
	case outdated:
		return false
	case t.Phase == Failed:
		return t.kind.retryAfter > 0 && now.Sub(t.endedAt()) < t.kind.retryAfter
	default:
		return wanted || t.Phase == Running
	}
}

func (t Task) endedAt() time.Time {
	last := t.Pod.CreationTimestamp
	for _, container := range slices.Concat(t.Pod.Status.InitContainerStatuses, t.Pod.Status.ContainerStatuses) {
		if exit := container.Exit(); exit != nil {
			last = clock.Later(last, exit.FinishedAt)
		}
	}
	return last
}
