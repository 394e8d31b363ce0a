package v1alpha1

// Metadata is a set of labels and annotations.
type Metadata struct {
	// Labels. Keys under etcdhook.io/ and metacontroller.k8s.io/, and controller-uid, are reserved.
	// +kubebuilder:validation:MaxProperties=512
	// +kubebuilder:validation:XValidation:rule="self.all(k, !(k.startsWith('etcdhook.io/') || k.startsWith('metacontroller.k8s.io/') || k == 'controller-uid'))",messageExpression="'the key %s is reserved for the operator'.format([self.filter(k, k.startsWith('etcdhook.io/') || k.startsWith('metacontroller.k8s.io/') || k == 'controller-uid')[0]])"
	// +kubebuilder:validation:XValidation:rule="self.all(k, !format.qualifiedName().validate(k).hasValue())",messageExpression="'the key %s is malformed: use at most 63 letters, digits, hyphens, underscores and dots, after an optional DNS prefix and a slash'.format([self.filter(k, format.qualifiedName().validate(k).hasValue())[0]])"
	// +optional
	Labels map[string]LabelValue `json:"labels,omitempty"`

	// Annotations, with the same reserved keys. A value has at most 64 KiB.
	// +kubebuilder:validation:MaxProperties=512
	// +kubebuilder:validation:XValidation:rule="self.all(k, !(k.startsWith('etcdhook.io/') || k.startsWith('metacontroller.k8s.io/') || k == 'controller-uid'))",messageExpression="'the key %s is reserved for the operator'.format([self.filter(k, k.startsWith('etcdhook.io/') || k.startsWith('metacontroller.k8s.io/') || k == 'controller-uid')[0]])"
	// +kubebuilder:validation:XValidation:rule="self.all(k, !format.qualifiedName().validate(k.lowerAscii()).hasValue())",messageExpression="'the key %s is malformed: use at most 63 letters, digits, hyphens, underscores and dots, after an optional DNS prefix and a slash'.format([self.filter(k, format.qualifiedName().validate(k.lowerAscii()).hasValue())[0]])"
	// +optional
	Annotations map[string]AnnotationValue `json:"annotations,omitempty"`
}

// MemberPlaceholder in a value stands for the member's name. Objects that belong to no member do not get such a key.
const MemberPlaceholder = "{etcdhook.member}"

// LabelValue is the value of a label.
//
// +kubebuilder:validation:MaxLength=63
// +kubebuilder:validation:Pattern=`^(([A-Za-z0-9]|\{etcdhook\.member\})(([-A-Za-z0-9_.]|\{etcdhook\.member\})*([A-Za-z0-9]|\{etcdhook\.member\}))?)?$`
type LabelValue string

// AnnotationValue is the value of an annotation.
//
// +kubebuilder:validation:MaxLength=65536
type AnnotationValue string

// AdditionalMetadata holds the keys for every child, and one slot per kind whose keys override them.
type AdditionalMetadata struct {
	Metadata `json:",inline"`

	// For the members' Pods.
	// +optional
	Pods Metadata `json:"pods,omitzero"`
	// For the members' PersistentVolumeClaims.
	// +optional
	VolumeClaims Metadata `json:"volumeClaims,omitzero"`
	// For the Service CLUSTER-client, which applications use.
	// +optional
	ClientService Metadata `json:"clientService,omitzero"`
	// For the Service CLUSTER-plain, which auth.plainTextClients adds.
	// +optional
	PlainService Metadata `json:"plainService,omitzero"`
	// For the headless Service that gives members their names.
	// +optional
	PeerService Metadata `json:"peerService,omitzero"`
	// For the EtcdMembers.
	// +optional
	Members Metadata `json:"members,omitzero"`
	// For the PodDisruptionBudget.
	// +optional
	PodDisruptionBudget Metadata `json:"podDisruptionBudget,omitzero"`
	// For the ServiceAccount, such as a workload identity for snapshots.
	// +optional
	ServiceAccount Metadata `json:"serviceAccount,omitzero"`
	// For Secrets, and for cert-manager's Certificates and their Secrets.
	// +optional
	Secrets Metadata `json:"secrets,omitzero"`
	// For the Secret CLUSTER-client-tls alone. Its keys override those of secrets.
	// +optional
	ClientSecret Metadata `json:"clientSecret,omitzero"`
	// For scheduled EtcdSnapshots, and for snapshot, restore and defragmentation Pods.
	// +optional
	Snapshots Metadata `json:"snapshots,omitzero"`
}
