package children

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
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

// UserSecret declares the Secret of a user. Contents has only the keys that are to change. With relabelLater, a Secret
// that needs no other write keeps its metadata in this answer.
func (s *Set) UserSecret(user string, contents map[string]string, relabelLater bool) {
	name := s.UserSecretName(user)
	secret, observed := KindSecret.object(name, nil), s.observed.Secrets[name].Metadata()
	secret.Type, secret.StringData = string(corev1.SecretTypeOpaque), contents
	secret.Metadata.OwnerReferences = s.retention(observed)
	own := metadata.Own{Labels: map[string]string{v1alpha1.LabelUser: user}}
	isRight := s.add(metadata.UserSecret(user), secret, own, observed)
	if relabelLater && !isRight && observed != nil && len(contents) == 0 {
		added := &s.children[len(s.children)-1].Metadata
		added.Labels, added.Annotations = observed.RepeatKeys()
	}
}

// UserOf returns the user that the hook made this Secret for, or "" if it is any other Secret.
func UserOf(names naming.Names, secret *Secret) string {
	user, named := strings.CutPrefix(secret.Name, names.UserSecretName(""))
	if !named {
		return ""
	}
	if cmp.Or(secret.DeclaredLabels().Get(v1alpha1.LabelUser), secret.Labels.Get(v1alpha1.LabelUser)) != user {
		return ""
	}
	return user
}
