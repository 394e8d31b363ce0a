package children

import (
	"strings"

	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
)

// Budget declares that evictions must leave this many voters, which reckons with these learners becoming voters.
func (s *Set) Budget(minVoters int, learners []string) {
	voters := s.MemberSelector()
	voters[v1alpha1.LabelRole] = RoleVoter
	s.add(slotBudget, object("policy/v1", "PodDisruptionBudget", s.Cluster, policyv1.PodDisruptionBudgetSpec{
		MinAvailable: new(intstr.FromInt(minVoters)),
		Selector:     &metav1.LabelSelector{MatchLabels: voters},
	}), own{annotations: map[string]string{NoteLearners: strings.Join(learners, ",")}}, s.observed.Budgets[s.Cluster].Metadata())
}
