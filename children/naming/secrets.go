package naming

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/etcd-hook/etcd-hook/children/metadata"
)

// SecretRole tells a cluster's Secrets apart.
type SecretRole string

// The roles. Members mount the two -keys Secrets, which leaves the usual -tls names free for users' own.
const (
	CASecret     SecretRole = "ca"
	ServerSecret SecretRole = "server-keys"
	PeerSecret   SecretRole = "peer-keys"
	RootSecret   SecretRole = "root-tls"
	ClientSecret SecretRole = "client-tls"
	// TokenSecret has the key that signs login tokens. Only a cluster with auth gets one.
	TokenSecret SecretRole = "token-key"
)

// Secret describes one of a cluster's own Secrets.
type Secret struct {
	Role SecretRole
	Type corev1.SecretType
	// Scope is the field of spec.additionalMetadata that applies to it.
	Scope metadata.Scope
}

// Secrets is the one table of them. An entry makes a Secret a related object, adoptable, and part of every answer
// once something has given it contents.
var Secrets = []Secret{
	{CASecret, corev1.SecretTypeTLS, metadata.Secrets},
	{ServerSecret, corev1.SecretTypeTLS, metadata.Secrets},
	{PeerSecret, corev1.SecretTypeTLS, metadata.Secrets},
	{RootSecret, corev1.SecretTypeTLS, metadata.Secrets},
	{ClientSecret, corev1.SecretTypeTLS, metadata.ClientSecret},
	{TokenSecret, corev1.SecretTypeOpaque, metadata.Secrets},
}

// Keys of the cluster's Secrets, besides tls.crt and tls.key.
const (
	CAKey = "ca.crt"
	// GatewayCertKey and GatewayKeyKey are what etcd's JSON gateway presents to etcd.
	GatewayCertKey = "gateway.crt"
	GatewayKeyKey  = "gateway.key"
	// CrossKey is the signing CA, certified by the one before it.
	CrossKey = "cross.crt"
	// TokenKey is the one key of the TokenSecret.
	TokenKey = "token.key"

	// These are in the user's Secrets for backups.
	IdentityKey = "identity"
	GoogleKey   = "credentials.json"

	// A user's Secret also has these.
	EndpointKey = "endpoint"
	UsernameKey = "username"
	PasswordKey = "password"
)

// SecretName names one of the cluster's own Secrets.
func (n Names) SecretName(role SecretRole) string { return n.Cluster + "-" + string(role) }

// UserSecretName names the Secret of a declared user.
func (n Names) UserSecretName(user string) string { return n.Cluster + "-user-" + user }

// IssuedName names the Certificate, and cert-manager's Secret, that feeds one of the cluster's own Secrets.
func (n Names) IssuedName(role SecretRole) string {
	kind, _, _ := strings.Cut(string(role), "-")
	return n.Cluster + "-" + kind + "-issued"
}

// OwnsSecret reports whether a name is that of one of the cluster's own Secrets.
func (n Names) OwnsSecret(name string) bool {
	role, ok := strings.CutPrefix(name, n.Cluster+"-")
	return ok && slices.ContainsFunc(Secrets, func(secret Secret) bool { return string(secret.Role) == role })
}
