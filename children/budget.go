package children

import (
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children/metadata"
	"github.com/etcd-hook/etcd-hook/children/naming"
	"github.com/etcd-hook/etcd-hook/children/record"
)

// Budget declares that evictions must leave this many voters, which reckons with these learners becoming voters.
func (s *Set) Budget(minVoters int, learners []string) {
	voters := s.MemberSelector()
	voters[v1alpha1.LabelRole] = naming.RoleVoter
	s.add(metadata.Budget, KindBudget.object(s.Cluster, policyv1.PodDisruptionBudgetSpec{
		MinAvailable: new(intstr.FromInt(minVoters)),
		Selector:     &metav1.LabelSelector{MatchLabels: voters},
	}), metadata.Own{Annotations: record.Budget{Learners: learners}.Encode()}, s.observed.Budgets[s.Cluster].Metadata())
}
