package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// EtcdSnapshot takes one snapshot of an EtcdCluster. Deleting it leaves the file.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Cluster",type=string,JSONPath=`.spec.clusterRef.name`
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Size",type=integer,JSONPath=`.status.artifact.sizeBytes`
// +kubebuilder:printcolumn:name="Revision",type=integer,JSONPath=`.status.artifact.revision`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`,priority=1
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 63",message="metadata.name must have at most 63 characters: a Pod is named after it"
type EtcdSnapshot struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// What to snapshot, and where to.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="spec cannot change: create another EtcdSnapshot"
	Spec SnapshotSpec `json:"spec"`
	// How it went.
	// +optional
	Status SnapshotStatus `json:"status,omitzero"`
}

// SnapshotSpec is what the user asks for.
type SnapshotSpec struct {
	// The EtcdCluster, in this namespace.
	ClusterRef NameRef `json:"clusterRef"`

	// The file goes to NAMESPACE/CLUSTER/ below the key or subPath given here. Status has its full name.
	Destination Location `json:"destination"`

	Packing `json:",inline"`
}

// Packing says how files are stored.
type Packing struct {
	// Zstd compresses snapshots. Unset leaves them plain. An archive's segments are always compressed.
	// +kubebuilder:validation:Enum=Zstd
	// +optional
	Compression string `json:"compression,omitempty"`

	// Encrypts the files. Keep a copy of the key elsewhere, since nothing can be restored without it.
	// +optional
	Encryption *Encryption `json:"encryption,omitempty"`
}

// Encryption names the key of backup files.
type Encryption struct {
	// A Secret whose key identity has what age-keygen writes.
	// Of several identities, the first encrypts and all decrypt.
	SecretRef NameRef `json:"secretRef"`
}

// SnapshotPhase is how far a snapshot is.
type SnapshotPhase string

// The phases. The last two are final.
const (
	SnapshotPending  SnapshotPhase = "Pending"
	SnapshotStarted  SnapshotPhase = "Started"
	SnapshotComplete SnapshotPhase = "Complete"
	SnapshotFailed   SnapshotPhase = "Failed"
)

// Final reports whether nothing more will happen.
func (p SnapshotPhase) Final() bool { return p == SnapshotComplete || p == SnapshotFailed }

// SnapshotStatus is how a snapshot went.
//
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.phase) || !(oldSelf.phase in ['Complete', 'Failed']) || (has(self.phase) && self.phase == oldSelf.phase)",message="Complete and Failed are final; this answer was stale and will be retried"
type SnapshotStatus struct {
	// The generation that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Pending, Started, Complete or Failed.
	// +kubebuilder:validation:MaxLength=16
	// +optional
	Phase SnapshotPhase `json:"phase,omitempty"`

	// The verified file.
	// +optional
	Artifact *Artifact `json:"artifact,omitempty"`

	// Ready is True once the file is stored and verified, and otherwise says why not.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// Artifact is a snapshot file.
type Artifact struct {
	// s3://BUCKET/KEY, gs://BUCKET/KEY, azure://CONTAINER/KEY or pvc://CLAIM/PATH.
	URI string `json:"uri"`

	// The file's size.
	SizeBytes int64 `json:"sizeBytes"`

	// sha256: and the hash of the whole file.
	Checksum string `json:"checksum"`

	// The snapshot has every write up to this revision, and any that landed in the moment before streaming began.
	// It is absent if the Pod that stored the file was deleted before it could report.
	// +optional
	Revision int64 `json:"revision,omitempty"`
}
