package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// EtcdMember shows one member of an EtcdCluster. The hook writes it: an edit is undone, and deleting it costs nothing.
//
// +kubebuilder:object:root=true
// +kubebuilder:printcolumn:name="Cluster",type=string,JSONPath=`.spec.clusterName`
// +kubebuilder:printcolumn:name="Role",type=string,JSONPath=`.spec.role`
// +kubebuilder:printcolumn:name="Health",type=string,JSONPath=`.spec.health`
// +kubebuilder:printcolumn:name="Version",type=string,JSONPath=`.spec.version`
// +kubebuilder:printcolumn:name="ID",type=string,JSONPath=`.spec.id`
// +kubebuilder:printcolumn:name="Node",type=string,JSONPath=`.spec.node`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type EtcdMember struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// What the hook last saw. It is in spec because Metacontroller does not write a child's status.
	Spec MemberSpec `json:"spec"`
}

// MemberSpec describes a member.
type MemberSpec struct {
	// The EtcdCluster that this member belongs to.
	ClusterName string `json:"clusterName"`

	MemberFacts `json:",inline"`

	// The node that its Pod is on.
	// +optional
	Node string `json:"node,omitempty"`
}

// MemberFacts is what etcd and the kubelet say of a member.
type MemberFacts struct {
	// etcd's member ID, in hexadecimal.
	// +optional
	ID string `json:"id,omitempty"`

	// Leader, Follower or Learner.
	// +optional
	Role Role `json:"role,omitempty"`

	// Healthy, Starting, Unhealthy, Unreachable, Stopped or Lost.
	// +optional
	Health Health `json:"health,omitempty"`

	// The etcd version that it last ran.
	// +optional
	Version string `json:"version,omitempty"`
}

// Role is a member's part in raft.
type Role string

// The roles.
const (
	Leader   Role = "Leader"
	Follower Role = "Follower"
	Learner  Role = "Learner"
)

// Health sums up a member's state.
type Health string

// The states.
const (
	// Healthy members serve reads and follow the leader.
	Healthy Health = "Healthy"
	// Starting members have not joined yet.
	Starting Health = "Starting"
	// Unhealthy members crash, have no leader, cannot serve or lag far behind.
	Unhealthy Health = "Unhealthy"
	// Unreachable members are Ready for the kubelet, but do not answer the hook.
	Unreachable Health = "Unreachable"
	// Stopped members have no Pod, and keep their data.
	Stopped Health = "Stopped"
	// Lost members have no usable data, and can only be replaced.
	Lost Health = "Lost"
)
