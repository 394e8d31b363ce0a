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
}

// Location is a place in a bucket or on a volume.
//
// +kubebuilder:validation:XValidation:rule="has(self.s3) != has(self.pvc)",message="set exactly one of s3 and pvc"
type Location struct {
	// A bucket on S3 or a compatible server.
	// +optional
	S3 *S3Location `json:"s3,omitempty"`

	// A PersistentVolumeClaim in this namespace.
	// +optional
	PVC *PVCLocation `json:"pvc,omitempty"`
}

// S3Location is a place in a bucket.
type S3Location struct {
	// The server's URL, such as https://s3.eu-west-1.amazonaws.com.
	// +kubebuilder:validation:MaxLength=255
	// +kubebuilder:validation:XValidation:rule="self.matches('^https?://[^/@?# ]+/?$')",message="must be http:// or https:// and a host, with no path or credentials"
	Endpoint string `json:"endpoint"`

	// The bucket, which must exist.
	// +kubebuilder:validation:MinLength=3
	// +kubebuilder:validation:MaxLength=63
	Bucket string `json:"bucket"`

	// A prefix when saving. When restoring, the snapshot's key, or with latest its folder.
	// +optional
	Key RelativePath `json:"key,omitempty"`

	// A Secret with AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and optionally AWS_SESSION_TOKEN and ca.crt.
	// Unset means the workload identity of the cluster's ServiceAccount.
	// +optional
	CredentialsSecretRef *NameRef `json:"credentialsSecretRef,omitempty"`

	// The bucket's region. Unset, the server is asked.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Region string `json:"region,omitempty"`

	// Put the bucket into the URL's path and not into the host name.
	// +optional
	ForcePathStyle bool `json:"forcePathStyle,omitempty"`
}

// PVCLocation is a place on a volume.
type PVCLocation struct {
	// The PersistentVolumeClaim.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	ClaimName string `json:"claimName"`

	// A folder when saving. When restoring, the snapshot's path, or with latest its folder.
	// +optional
	SubPath RelativePath `json:"subPath,omitempty"`
}

// RelativePath is a path that stays inside its bucket or volume.
//
// +kubebuilder:validation:MaxLength=512
// +kubebuilder:validation:XValidation:rule="!self.matches('(^|/)[.][.](/|$)')",message="must not contain .."
type RelativePath string

// Path returns the key or subPath.
func (l Location) Path() string {
	if l.S3 != nil {
		return string(l.S3.Key)
	}
	return string(l.PVC.SubPath)
}

// Valid reports whether exactly one place is set.
func (l Location) Valid() bool { return (l.S3 == nil) != (l.PVC == nil) }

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
	// s3://BUCKET/KEY or pvc://CLAIM/PATH.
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

// Backup is a schedule of snapshots.
type Backup struct {
	// A five-field cron expression in UTC, or @hourly, @daily, @weekly or @monthly.
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:XValidation:rule="self.matches('^ *(@(hourly|daily|weekly|monthly)|([-0-9A-Za-z*?,/]+ +){4}[-0-9A-Za-z*?,/]+) *$')",message="must be five cron fields, such as \"0 * * * *\", or @hourly, @daily, @weekly or @monthly"
	Schedule string `json:"schedule"`

	// How many of this cluster's scheduled snapshots stay. Older ones go once a newer one is verified.
	// +kubebuilder:default=24
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=10000
	// +optional
	Keep int32 `json:"keep,omitempty"`

	// Files go to NAMESPACE/CLUSTER/ below the key or subPath given here.
	Destination Location `json:"destination"`
}

// Bootstrap says where a new cluster's data comes from.
type Bootstrap struct {
	// Start from a snapshot.
	Restore Restore `json:"restore"`
}

// Restore names a snapshot.
//
// +kubebuilder:validation:XValidation:rule="(has(self.source.s3) && has(self.source.s3.key)) || (has(self.source.pvc) && has(self.source.pvc.subPath))",message="source needs s3.key or pvc.subPath: the snapshot, or with latest its folder"
// +kubebuilder:validation:XValidation:rule="!has(self.clusterID) || (has(self.latest) && self.latest)",message="clusterID chooses among the snapshots of a folder: set latest to true, or remove clusterID"
type Restore struct {
	// The snapshot file, or with latest the folder that a schedule wrote to.
	Source Location `json:"source"`

	// Take the newest scheduled snapshot in the folder that source names, such as PREFIX/NAMESPACE/CLUSTER.
	// +optional
	Latest bool `json:"latest,omitempty"`

	// Whose snapshots latest chooses from, where several clusters have written to the folder. It is the metadata.uid
	// of the EtcdCluster that wrote them, which is in each file's name.
	// Without it, such a restore stops and lists them.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	ClusterID string `json:"clusterID,omitempty"`
}
