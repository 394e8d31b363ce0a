package pod

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children/naming"
)

// placeLikeMember spreads over nodes by anti-affinity and over zones by a constraint.
// As two constraints, neither would count on nodes that have no zone.
func (b Builder) placeLikeMember(pod *corev1.PodSpec, leaving []string) {
	spec, members := &b.cluster.Spec, &metav1.LabelSelector{MatchLabels: b.MemberSelector()}
	pod.PriorityClassName = spec.PriorityClassName

	pod.Affinity = cmp.Or(spec.Affinity.DeepCopy(), &corev1.Affinity{})
	sameNode := corev1.PodAffinityTerm{TopologyKey: corev1.LabelHostname, LabelSelector: members}
	apart := cmp.Or(pod.Affinity.PodAntiAffinity, &corev1.PodAntiAffinity{
		PreferredDuringSchedulingIgnoredDuringExecution: []corev1.WeightedPodAffinityTerm{
			{Weight: 100, PodAffinityTerm: sameNode},
		},
	})
	required := apart.RequiredDuringSchedulingIgnoredDuringExecution
	noTask := metav1.LabelSelectorRequirement{
		Key: v1alpha1.LabelComponent, Operator: metav1.LabelSelectorOpNotIn, Values: []string{naming.ComponentTask},
	}
	for _, term := range required {
		// Such a term also keeps out every Pod that it matches, and task Pods have the user's shared labels.
		if term.LabelSelector != nil {
			term.LabelSelector.MatchExpressions = append(term.LabelSelector.MatchExpressions, noTask)
		}
	}
	if spec.Spread == v1alpha1.SpreadRequired {
		required = append(required, sameNode)
	}
	apart.RequiredDuringSchedulingIgnoredDuringExecution = required
	pod.Affinity.PodAntiAffinity = apart

	constraints := spec.TopologySpreadConstraints
	if len(constraints) == 0 {
		constraints = []corev1.TopologySpreadConstraint{
			{MaxSkew: 1, TopologyKey: corev1.LabelTopologyZone, WhenUnsatisfiable: corev1.ScheduleAnyway},
		}
	}
	for _, constraint := range constraints {
		constraint.LabelSelector = cmp.Or(constraint.LabelSelector, members)
		pod.TopologySpreadConstraints = append(pod.TopologySpreadConstraints, constraint)
	}
	if len(leaving) > 0 {
		disregard(pod, leaving)
	}
}

// disregard leaves some members out of every rule that keeps this Pod apart from others. It names them, because a label
// could no longer be put on a Pod that is being deleted.
func disregard(pod *corev1.PodSpec, members []string) {
	narrow := func(selector **metav1.LabelSelector) {
		if *selector = (*selector).DeepCopy(); *selector != nil {
			(*selector).MatchExpressions = append((*selector).MatchExpressions, metav1.LabelSelectorRequirement{
				Key: v1alpha1.LabelMember, Operator: metav1.LabelSelectorOpNotIn, Values: members,
			})
		}
	}
	apart := pod.Affinity.PodAntiAffinity
	for i := range apart.PreferredDuringSchedulingIgnoredDuringExecution {
		narrow(&apart.PreferredDuringSchedulingIgnoredDuringExecution[i].PodAffinityTerm.LabelSelector)
	}
	for i := range apart.RequiredDuringSchedulingIgnoredDuringExecution {
		narrow(&apart.RequiredDuringSchedulingIgnoredDuringExecution[i].LabelSelector)
	}
	for i := range pod.TopologySpreadConstraints {
		narrow(&pod.TopologySpreadConstraints[i].LabelSelector)
	}
}
