// Package record reads and writes the annotations in which the hook keeps facts on its children.
//
// Metacontroller updates a child only if it has not changed since the hook saw it. So a stale answer can undo status,
// but never a record. Records are a stored format: a later release must read what an earlier one wrote.
package record

import "github.com/etcd-hook/etcd-hook/api/v1alpha1"

// The annotations. The fields of the records say what each one means.
const (
	MemberIDKey  = v1alpha1.Group + "/member-id"
	ClusterIDKey = v1alpha1.Group + "/cluster-id"
	StartedKey   = v1alpha1.Group + "/started"
	StrandedKey  = v1alpha1.Group + "/stranded"
	VersionKey   = v1alpha1.Group + "/version"

	ImageKey        = v1alpha1.Group + "/image"
	ImageRestartKey = v1alpha1.Group + "/image-from-restart"

	FlagPrefixKey    = v1alpha1.Group + "/flag-prefix"
	PeersKey         = v1alpha1.Group + "/initial-cluster"
	StateKey         = v1alpha1.Group + "/initial-cluster-state"
	HashCheckFlagKey = v1alpha1.Group + "/hash-check-flag"
	PeerCheckFlagKey = v1alpha1.Group + "/peer-check-flag"
	CertificatesKey  = v1alpha1.Group + "/certificates"
	ProgramKey       = v1alpha1.Group + "/program"
	AddressesKey     = v1alpha1.Group + "/addresses"
	RestartKey       = v1alpha1.Group + "/restart"

	InputsKey       = v1alpha1.Group + "/inputs"
	ClientTrustKey  = v1alpha1.Group + "/client-trust"
	PeerTrustKey    = v1alpha1.Group + "/peer-trust"
	TokenKeyKey     = v1alpha1.Group + "/token-key"
	QuotaKey        = v1alpha1.Group + "/quota"
	QuotaKeptKey    = v1alpha1.Group + "/quota-kept"
	RestartedForKey = v1alpha1.Group + "/restarted-for"
	PlainProxyKey   = v1alpha1.Group + "/plain-proxy"
	RebuildKey      = v1alpha1.Group + "/rebuild"

	FoundingKey  = v1alpha1.Group + "/founding"
	LaunchingKey = v1alpha1.Group + "/launching"
	LearnersKey  = v1alpha1.Group + "/learners"
	TargetKey    = v1alpha1.Group + "/target"
	ScheduledKey = v1alpha1.Group + "/slot"
)

// Annotations is an encoded record. A key whose value is empty is not declared.
type Annotations = map[string]string

func encodeBool(set bool) string {
	if set {
		return "true"
	}
	return ""
}
