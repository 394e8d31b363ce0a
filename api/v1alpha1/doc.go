// Package v1alpha1 holds the etcdhook.io custom resources. The CRDs and the API reference are generated from it.
//
// A rule that stored objects may break comes as a pair. One has optionalOldSelf, and holds for new values.
// The other holds for edits, and also admits what was there before, so that no cluster is locked out of edits or
// status. As one rule, the API server could not bound their cost.
//
// +kubebuilder:object:generate=true
// +groupName=etcdhook.io
package v1alpha1

// The API group and its kinds.
const (
	Group      = "etcdhook.io"
	APIVersion = Group + "/v1alpha1"

	KindCluster  = "EtcdCluster"
	KindMember   = "EtcdMember"
	KindSnapshot = "EtcdSnapshot"
)

// Labels that the hook sets. Selectors use these and no others.
const (
	LabelCluster   = Group + "/cluster"
	LabelMember    = Group + "/member"
	LabelComponent = Group + "/component"
	LabelRole      = Group + "/role"
	LabelUser      = Group + "/user"
)

// One-time requests: annotations that a user puts on an EtcdCluster. Each value acts once, so a GitOps tool cannot
// replay it.
const (
	// RequestReplace names members to replace, by name or ID, separated by commas.
	RequestReplace = Group + "/replace"
	// RequestRecoverFrom names the member to rebuild a cluster from after it has lost quorum.
	RequestRecoverFrom = Group + "/recover-from"
	// RequestRotateCA names the signing CA to retire, by its fingerprint.
	RequestRotateCA = Group + "/rotate-ca"
	// RequestDropCA names CAs that applications no longer need, by fingerprint, separated by commas.
	RequestDropCA = Group + "/drop-ca"
	// RequestRestart restarts the members, one at a time, whenever it gets another value.
	RequestRestart = Group + "/restart"
)

// Requests lists them all.
var Requests = []string{RequestReplace, RequestRecoverFrom, RequestRotateCA, RequestDropCA, RequestRestart}

// NameRef names an object in the same namespace.
type NameRef struct {
	// The object's name.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`
	Name string `json:"name"`
}
