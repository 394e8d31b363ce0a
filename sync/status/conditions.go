package status

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/children/naming"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
	"github.com/etcd-hook/etcd-hook/sync/describe"
	"github.com/etcd-hook/etcd-hook/sync/message"
	"github.com/etcd-hook/etcd-hook/sync/plan"
	"github.com/etcd-hook/etcd-hook/sync/state"
)

const (
	yes     = metav1.ConditionTrue
	no      = metav1.ConditionFalse
	unknown = metav1.ConditionUnknown
)

// availability is the Available condition.
type availability struct {
	metav1.Condition
	// isFault says that it tells of a fault, and not of a wait that ends by itself or that the user asked for.
	isFault bool
}

func judgeAvailability(s *state.State, step *plan.Step) availability {
	is := func(status metav1.ConditionStatus, reason, text string) availability {
		return availability{message.Condition(v1alpha1.Available, status, reason, text), s.DataLost || s.AwaitsAdoption}
	}
	fault := func(status metav1.ConditionStatus, reason, text string) availability {
		return availability{is(status, reason, text).Condition, true}
	}
	founding := !s.Phase.Formed() && !s.KubeletSeesQuorum()
	rebuilding := s.RecoveryPhase() == v1alpha1.RecoveryStopping || s.RecoveryPhase() == v1alpha1.RecoveryRebuilding
	switch {
	case s.Parked:
		return is(no, state.ReasonParked, "The cluster is parked. Raise spec.replicas to start it.")
	case s.AwaitsAdoption, s.DataLost, step.Action == plan.Park{}, founding, rebuilding:
		return is(no, step.Reason, step.Message)
	case s.HasAlarm(etcd.Corrupt):
		return is(no, "Corrupt", "The CORRUPT alarm blocks reads and writes. See the Degraded condition.")
	case s.View.Quorum && !s.Members.Any((*state.Member).Ready):
		return is(no, "NotReady",
			"etcd has quorum. Waiting for a Pod to be Ready, so that the Service has an endpoint.")
	case s.View.Quorum && s.ClosedToClients:
		return is(no, "Founding", fmt.Sprintf("etcd has quorum. Waiting for Service %s to lead to the members. %s",
			s.ClientService(), describe.SeeEvents(s)))
	case s.View.Quorum:
		return is(yes, "Quorum", "etcd has quorum.")
	case s.View.Denied && s.KubeletSeesQuorum():
		return fault(unknown, "AuthDenied", deniedAdvice(s))
	case len(s.View.Reports) == 0 && s.KubeletSeesQuorum():
		return fault(unknown, "Unreachable", fmt.Sprintf("The Pods are Ready, but the hook cannot reach etcd. "+
			"If their nodes (%s) have just failed, that shows here within a minute. Otherwise let the hook through to "+
			"port %d, in NetworkPolicies and any service mesh.", message.List(s.Voters.Nodes()), naming.ClientPort))
	default:
		return fault(no, "NoQuorum", "etcd has no quorum. "+describe.Unhealthy(s)+" "+recoveryAdvice(s))
	}
}

// deniedAdvice is for a cluster whose auth came with a snapshot, or was turned on by hand.
func deniedAdvice(s *state.State) string {
	remedy := "Give the operator's client certificate the common name root"
	if s.Spec.TLS.Disabled {
		remedy = "That needs TLS. Restore into a cluster without tls.disabled"
	}
	anyMember := cmp.Or(s.Members.First((*state.Member).Running), &state.Member{Name: "MEMBER"})
	return fmt.Sprintf("etcd has auth on, and the hook cannot log in as root. %s, or turn auth off with: "+
		"kubectl -n %s exec -it %s -- etcdctl --user root auth disable", remedy, s.Namespace, anyMember.Name)
}

func progressing(s *state.State, outcome plan.Outcome) metav1.Condition {
	if outcome.Awaits == plan.User {
		return message.Condition(v1alpha1.Progressing, no, outcome.Reason, outcome.Message)
	}
	reason, text, since := outcome.Reason, outcome.Text(), s.Previous.ChangeBegan
	if deadline := time.Duration(s.Spec.ProgressDeadlineSeconds) * time.Second; s.Now.Sub(since) > deadline {
		reason, text = "ProgressDeadlineExceeded", fmt.Sprintf("%s has taken more than %s. %s", reason, deadline, text)
	}
	condition := message.Condition(v1alpha1.Progressing, yes, reason, text)
	condition.LastTransitionTime = metav1.NewTime(since)
	return condition
}

func metadataApplied(set *children.Set) metav1.Condition {
	var refused []string
	for _, refusal := range set.Refused() {
		refused = append(refused, describe.Refusal(refusal))
	}
	switch pending := slices.Concat(set.Stale(), set.Missing()); {
	case len(refused) > 0:
		return message.Condition(v1alpha1.MetadataApplied, no, "KeysRefused",
			"Correct these labels and annotations in the spec, which are held back: "+message.List(refused)+".")
	case len(pending) > 0:
		return message.Condition(v1alpha1.MetadataApplied, no, state.ReasonApplying,
			"Waiting for "+message.List(pending)+". If this lasts, see the SyncError events.")
	default:
		return message.Condition(v1alpha1.MetadataApplied, yes, "Applied",
			"Every child has exactly the declared labels and annotations.")
	}
}
