package children

import "github.com/etcd-hook/etcd-hook/api/v1alpha1"

// Member declares an EtcdMember.
func (s *Set) Member(name string, facts v1alpha1.MemberFacts, node string) {
	spec := v1alpha1.MemberSpec{ClusterName: s.Cluster, MemberFacts: facts, Node: node}
	s.add(slotMembers, object(v1alpha1.APIVersion, v1alpha1.KindMember, name, spec),
		own{labels: map[string]string{v1alpha1.LabelMember: name}}, s.observed.Members[name].Metadata())
}
