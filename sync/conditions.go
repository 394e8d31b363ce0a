package sync

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
)

const (
	yes     = metav1.ConditionTrue
	no      = metav1.ConditionFalse
	unknown = metav1.ConditionUnknown

	noQuorum    = "NoQuorum"
	unreachable = "Unreachable"
	applying    = "Applying"
	authDenied  = "AuthDenied"
)

func condition(kind string, status metav1.ConditionStatus, reason, message string) metav1.Condition {
	return metav1.Condition{Type: kind, Status: status, Reason: reason, Message: strings.TrimSpace(message)}
}

// kubeletSeesQuorum is a second opinion: the readiness probe passes only with quorum.
func (c *cluster) kubeletSeesQuorum() bool {
	return len(c.where(func(m *member) bool { return m.voter && m.ready() })) >= quorum(len(c.voters()))
}

func (c *cluster) available(step *step) metav1.Condition {
	is := func(status metav1.ConditionStatus, reason, message string) metav1.Condition {
		return condition(v1alpha1.Available, status, reason, message)
	}
	switch phase := c.recoveryPhase(); {
	case c.asleep():
		return is(no, "Parked", "The cluster is parked. Raise spec.replicas to start it.")
	case c.awaitsAdoption(), c.totalLoss(), step.park, !c.formed && !c.kubeletSeesQuorum(),
		phase == v1alpha1.RecoveryStopping, phase == v1alpha1.RecoveryRebuilding:
		return is(no, step.reason, step.message)
	case c.hasAlarm(etcd.Corrupt):
		return is(no, "Corrupt", "The CORRUPT alarm blocks reads and writes. See the Degraded condition.")
	case c.view.Quorum && c.first((*member).ready) == nil:
		return is(no, "NotReady", "etcd has quorum. Waiting for a Pod to be Ready, so that the Service has an endpoint.")
	case c.view.Quorum && c.seenClosed():
		return is(no, "Founding", "etcd has quorum. Waiting for Service "+c.ClientService()+" to lead to the members. "+c.seeEvents())
	case c.view.Quorum:
		return is(yes, "Quorum", "etcd has quorum.")
	case c.view.Denied && c.kubeletSeesQuorum():
		return is(unknown, authDenied, c.deniedAdvice())
	case len(c.view.Reports) == 0 && c.kubeletSeesQuorum():
		return is(unknown, unreachable, fmt.Sprintf("The Pods are Ready, but the hook cannot reach etcd. Let it through to port %d, "+
			"in NetworkPolicies and any service mesh.", children.ClientPort))
	default:
		return is(no, noQuorum, "etcd has no quorum. "+c.describeUnhealthy()+" "+c.recoveryAdvice())
	}
}

// progressingSince is when the current change began. Each edit of the spec begins a new one.
func (c *cluster) progressingSince() time.Time {
	if before := c.condition(v1alpha1.Progressing); before.Status == yes && before.ObservedGeneration == c.Generation {
		return before.LastTransitionTime.Time
	}
	return c.now
}

func (c *cluster) progressing(step *step) metav1.Condition {
	if step.resting {
		return condition(v1alpha1.Progressing, no, step.reason, step.message)
	}
	reason, message, since := step.reason, step.outcome(), c.progressingSince()
	if deadline := time.Duration(c.Spec.ProgressDeadlineSeconds) * time.Second; c.now.Sub(since) > deadline {
		reason, message = "ProgressDeadlineExceeded", fmt.Sprintf("%s has taken more than %s. %s", reason, deadline, message)
	}
	progressing := condition(v1alpha1.Progressing, yes, reason, message)
	progressing.LastTransitionTime = metav1.NewTime(since)
	return progressing
}

// outcome is the message, and what etcd said to the change.
func (s *step) outcome() string {
	switch {
	case s.err == nil:
		return strings.TrimSpace(s.message)
	case errors.Is(s.err, etcd.ErrTooSoon):
		return fmt.Sprintf("%s Retrying: %v. If this lasts, delete the Pod of a follower.", s.message, s.err)
	default:
		return fmt.Sprintf("%s Retrying after: %s.", s.message, clip(s.err.Error()))
	}
}

func describeRefusal(refusal children.Refusal) string {
	return fmt.Sprintf("%s[%s] (%s)", refusal.Field, clip(refusal.Key), clip(refusal.Why))
}

func metadataApplied(set *children.Set) metav1.Condition {
	var refused []string
	for _, refusal := range set.Refused() {
		refused = append(refused, describeRefusal(refusal))
	}
	pending := slices.Concat(set.Stale(), set.Missing())
	switch {
	case len(refused) > 0:
		return condition(v1alpha1.MetadataApplied, no, "KeysRefused", "Correct these keys of spec.additionalMetadata, which are held back: "+list(refused)+".")
	case len(pending) > 0:
		return condition(v1alpha1.MetadataApplied, no, applying, "Waiting for "+list(pending)+". If this lasts, see the SyncError events.")
	default:
		return condition(v1alpha1.MetadataApplied, yes, "Applied", "Every child has exactly the declared labels and annotations.")
	}
}
