package children

import (
	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children/metadata"
)

// Member declares an EtcdMember.
func (s *Set) Member(name string, facts v1alpha1.MemberFacts, node string) {
	spec := v1alpha1.MemberSpec{ClusterName: s.Cluster, MemberFacts: facts, Node: node}
	s.add(metadata.Members, KindMember.object(name, spec),
		metadata.Own{Labels: map[string]string{v1alpha1.LabelMember: name}}, s.observed.Members[name].Metadata())
}
