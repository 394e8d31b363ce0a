package sync

import (
	"cmp"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/internal/space"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
)

// A restore is part of the founding handshake: status.founders is written only once a Pod of its own has filled
// the first volume. No member's Pod knows of the snapshot, so no restart can roll the data back.

const restoreFailed = "RestoreFailed"

// restoreInputs changes when the user corrects something, so that the Pod is made anew.
func (c *cluster) restoreInputs() string {
	return children.Digest(mc.Encode([]any{c.Spec.Bootstrap, c.Spec.Version, children.TaskInputs(&c.Spec), c.restoreBudget()}))
}

func (c *cluster) restoreBudget() space.Budget {
	first := c.first(func(m *member) bool { return m.number == 0 })
	return c.specifiedBudget(cmp.Or(first, &member{}))
}

func (c *cluster) restore() *step {
	pod := c.have.Pods[c.RestorePodName()]
	if c.Spec.Bootstrap == nil || pod != nil && succeeded(pod) {
		return nil
	}
	step := wait("Restoring", "Restoring the snapshot in Pod %s.", c.RestorePodName())
	if pod == nil {
		step.message += " " + c.seeEvents()
	}
	step.restore = true
	return step
}

// keepsRestorePod leaves it out to try again, or once status shows its success.
func (c *cluster) keepsRestorePod(step *step) bool {
	pod := c.have.Pods[c.RestorePodName()]
	switch {
	case c.Spec.Bootstrap == nil || c.formed || len(c.Status.Founders) > 0:
		return false
	case pod == nil:
		return step.restore
	default:
		return succeeded(pod) || pod.Note(children.NoteInputs) == c.restoreInputs() && (!finished(pod) || c.now.Sub(endedAt(pod)) < taskRetryAfter)
	}
}

// restoreProblem stays up between tries.
func (c *cluster) restoreProblem() *problem {
	if c.Spec.Bootstrap == nil || c.formed || len(c.Status.Founders) > 0 {
		return nil
	}
	if pod := c.have.Pods[c.RestorePodName()]; pod != nil {
		if trouble := podTrouble(pod, children.FetchContainer, children.EtcdutlContainer, children.TaskContainer); trouble != "" {
			return problemf(restoreFailed, "The restore is failing, and no empty cluster will start: %s%s. It is retried, so correct that in place.",
				trouble, describeBinding(c.claim(c.MemberName(0)), pod))
		}
	}
	if before := c.condition(v1alpha1.Degraded); before.Reason == restoreFailed && before.ObservedGeneration == c.Generation {
		return &problem{before.Reason, before.Message}
	}
	return nil
}
