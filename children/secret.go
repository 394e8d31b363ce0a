package children

import (
	"github.com/etcd-hook/etcd-hook/children/metadata"
	"github.com/etcd-hook/etcd-hook/children/naming"
)

// Secret declares one of the cluster's Secrets. Contents are given only to create or change it: Metacontroller copies
// what is declared into an annotation, and the next answer without them removes that copy and leaves the data.
func (s *Set) Secret(kind naming.Secret, contents map[string]string) {
	name := s.SecretName(kind.Role)
	secret, observed := KindSecret.object(name, nil), s.observed.Secrets[name].Metadata()
	secret.Type, secret.StringData = string(kind.Type), contents
	secret.Metadata.OwnerReferences = s.retention(observed)
	s.add(kind.Scope, secret, metadata.Own{}, observed)
}
