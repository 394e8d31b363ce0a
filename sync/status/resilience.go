package status

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/sync/describe"
	"github.com/etcd-hook/etcd-hook/sync/message"
	"github.com/etcd-hook/etcd-hook/sync/state"
)

// resilient says whether the loss of any one node would leave a quorum.
func resilient(s *state.State, available metav1.Condition) metav1.Condition {
	is := func(status metav1.ConditionStatus, reason, format string, args ...any) metav1.Condition {
		return message.Condition(v1alpha1.Resilient, status, reason, fmt.Sprintf(format, args...))
	}
	if available.Status != yes {
		return is(available.Status, "NotAvailable", "See the Available condition.")
	}
	if len(s.Voters) <= s.Majority() {
		return is(no, "TooFewMembers",
			"The loss of node %s would stop the cluster. Scale it to three members to survive that. %s",
			s.Voters[0].Node(), drainAdvice(s))
	}
	healthy := s.Voters.Healthy()
	if crowd := criticalGroup(s, s.Voters); len(crowd) > 1 && len(healthy) == len(s.Voters) {
		newest := crowd[len(crowd)-1]
		return is(no, "MembersShareNode", "%s share node %s, and its loss would stop the cluster. "+
			"See that a node without a member has room, and that nodeSelector, affinity and taints allow it. "+
			"Then run: %s", message.List(crowd.Names()), newest.Node(),
			message.AnnotateCommand(s.Names, v1alpha1.RequestReplace, newest.Name))
	}
	if criticalGroup(s, healthy) != nil {
		return is(no, "MemberUnhealthy",
			"The loss of one more node could stop the cluster, as these are not healthy: %s.",
			message.List(s.Voters.Unhealthy().Names()))
	}
	if cut, _ := s.Links.Cut(); cut != nil && s.Links.ConnectedVoters(s.Leader) < s.Majority() {
		return is(no, "MembersDisconnected",
			"The loss of the leader's node would stop the cluster. %s", describe.Links(s))
	}
	return is(yes, "Spread", "The loss of any one node would leave a quorum.")
}

// criticalGroup returns those of the members that are on a node without which the rest are no quorum, or nil.
func criticalGroup(s *state.State, members state.Members) state.Members {
	perNode := members.PerNode()
	for _, m := range members {
		if group := perNode[m.Node()]; len(members)-len(group) < s.Majority() {
			return group
		}
	}
	return nil
}

func drainAdvice(s *state.State) string {
	if s.Spec.DisruptionBudget == v1alpha1.BudgetNone {
		return "A drain of that node stops it too."
	}
	return "Drains are blocked, unless spec.disruptionBudget is None. To move a member with no outage, " +
		"cordon its node and run: " + message.AnnotateCommand(s.Names, v1alpha1.RequestReplace, s.Voters[0].Name)
}
