package children

import corev1 "k8s.io/api/core/v1"

// Secret declares one of the cluster's Secrets. Contents are given only to create or change it: Metacontroller copies
// what is declared into an annotation, and the next answer without them removes that copy and leaves the data.
func (s *Set) Secret(role SecretRole, contents map[string]string) {
	observed := s.observed.Secrets[s.SecretName(role)].Metadata()
	secret := object("v1", "Secret", s.SecretName(role), nil)
	secret.Type, secret.StringData = string(corev1.SecretTypeTLS), contents
	secret.Metadata.OwnerReferences = s.retention(observed)
	slot := slotSecrets
	switch role {
	case ClientSecret:
		slot = slotClientSecret
	case TokenSecret:
		secret.Type = string(corev1.SecretTypeOpaque)
	default:
	}
	s.add(slot, secret, own{}, observed)
}
