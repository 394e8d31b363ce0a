package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// CurrentDefaults is the ClusterStatus.Defaults of a cluster that is founded now.
const CurrentDefaults = 2

// Condition types.
const (
	Available       = "Available"
	Progressing     = "Progressing"
	Degraded        = "Degraded"
	MetadataApplied = "MetadataApplied"
	// Resilient is True when the loss of any one node would leave a quorum.
	Resilient = "Resilient"
	// AccessApplied is present while spec.auth is enabled. It is True when etcd's users are as declared.
	AccessApplied = "AccessApplied"
	// BackupSucceeding is present while spec.backup is set.
	BackupSucceeding = "BackupSucceeding"
	// Ready is the condition of an EtcdSnapshot.
	Ready = "Ready"
)

// ClusterStatus is what the hook found. Metacontroller writes it with no check against the version that
// the hook saw, so these rules make the API server refuse a stale answer that would forget a fact.
//
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.founders) || (has(self.founders) && self.founders == oldSelf.founders)",message="founders is written once; this answer was stale and will be retried"
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.clusterID) || (has(self.clusterID) && self.clusterID == oldSelf.clusterID)",message="clusterID is written once; this answer was stale and will be retried"
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.nextMember) || (has(self.nextMember) && self.nextMember >= oldSelf.nextMember)",message="nextMember only rises; this answer was stale and will be retried"
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.recovery) || (has(self.recovery) && (self.recovery.step > oldSelf.recovery.step || (self.recovery.step == oldSelf.recovery.step && self.recovery.?revision.orValue(0) == oldSelf.recovery.?revision.orValue(0))))",message="recovery only moves forward; this answer was stale and will be retried"
type ClusterStatus struct {
	// The generation that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// The number of members that have a Pod.
	// +optional
	Replicas int32 `json:"replicas"`

	// The number of voters that serve linearizable reads and keep up with the leader.
	// +optional
	ReadyMembers int32 `json:"readyMembers"`

	// The label selector of the members' Pods.
	// +optional
	Selector string `json:"selector,omitempty"`

	// The URL for applications.
	// +optional
	Endpoint string `json:"endpoint,omitempty"`

	// The lowest version that a member runs.
	// +optional
	Version string `json:"version,omitempty"`

	// The member that leads.
	// +optional
	Leader string `json:"leader,omitempty"`

	// etcd's cluster ID, from the first quorum on.
	// +kubebuilder:validation:MaxLength=16
	// +optional
	ClusterID string `json:"clusterID,omitempty"`

	// The members that the cluster was founded with.
	// +kubebuilder:validation:MaxItems=9
	// +kubebuilder:validation:items:MaxLength=63
	// +optional
	Founders []string `json:"founders,omitempty"`

	// The generation of defaults that the cluster was founded with.
	// From 2 on, the default memory request covers the quota.
	// A cluster that was founded earlier, or adopted, keeps requesting 128Mi,
	// since its nodes may have no room for more.
	// +optional
	Defaults int32 `json:"defaults,omitempty"`

	// The lowest quota that a member has. It stays while no member has a Pod.
	// +optional
	QuotaBytes int64 `json:"quotaBytes,omitempty"`

	// The number of the next member. Numbers are never reused.
	// It is set once the cluster is known to have had a quorum.
	// +optional
	NextMember int32 `json:"nextMember,omitempty"`

	// The members, in the order of their numbers.
	// +optional
	Members []MemberStatus `json:"members,omitempty"`

	// The self-issued CAs.
	// +optional
	CA *CAStatus `json:"ca,omitempty"`

	// The UID and resourceVersion of the Secret whose password root has, or certificate if the spec names none.
	// It is set while the hook has auth on.
	// +optional
	RootCredentials string `json:"rootCredentials,omitempty"`

	// What the hook has found of etcd's users. It is set while the hook looks after them.
	// +optional
	Access *AccessStatus `json:"access,omitempty"`

	// The addresses that a load balancer has given the client Service.
	// +optional
	LoadBalancerAddresses []string `json:"loadBalancerAddresses,omitempty"`

	// The version that spec.image runs. It is set while that is not spec.version.
	// +optional
	WrongImage *ImageVersion `json:"wrongImage,omitempty"`

	// A digest of the last value of etcdhook.io/restart, so that it acts once even if it is removed and set again.
	// +optional
	LastRestart string `json:"lastRestart,omitempty"`

	// Scheduled snapshots, and the archive.
	// +optional
	Backup *BackupStatus `json:"backup,omitempty"`

	// The last time that the hook dropped history early, because the quota was nearly full.
	// +optional
	Compaction *Compaction `json:"compaction,omitempty"`

	// The latest recovery from lost quorum.
	// +optional
	Recovery *Recovery `json:"recovery,omitempty"`

	// The value of etcdhook.io/recover-from that has been dealt with, and so does nothing more.
	// +optional
	SpentRecoverFrom string `json:"spentRecoverFrom,omitempty"`

	// The last ten things that the hook did, the oldest first.
	// +optional
	RecentSteps []Step `json:"recentSteps,omitempty"`

	// Available, Progressing, Degraded, Resilient and MetadataApplied; also AccessApplied while spec.auth is enabled,
	// and BackupSucceeding while spec.backup is set.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// MemberStatus is one member in the cluster's status.
type MemberStatus struct {
	// The name of the member, its Pod and its PVC.
	Name string `json:"name"`

	MemberFacts `json:",inline"`

	// The node that its Pod is on.
	// +optional
	Node string `json:"node,omitempty"`

	// Since when it has not been serving. It is absent while the member is Healthy or Unreachable.
	// +optional
	DownSince metav1.Time `json:"downSince,omitzero"`

	// How far this member got. It is shown only while there is no quorum, to choose a survivor by.
	// +optional
	Revision int64 `json:"revision,omitempty"`
}

// ImageVersion says which etcd an image was seen to run.
type ImageVersion struct {
	// The image.
	Image string `json:"image"`

	// The version that etcd reported.
	Version string `json:"version"`
}

// Step is one thing that the hook did.
type Step struct {
	// When it did that.
	Time metav1.Time `json:"time"`

	// The reason that the Progressing condition had.
	Reason string `json:"reason"`

	// What it did, and why.
	Message string `json:"message"`
}

// CAStatus lists CAs by the fingerprints that rotation requests name.
type CAStatus struct {
	// The CA that signs. Annotate the cluster with etcdhook.io/rotate-ca set to this value to replace it.
	Signer string `json:"signer"`

	// Earlier CAs that are still trusted. Annotate the cluster with etcdhook.io/drop-ca set to one to drop it.
	// +optional
	Retired []string `json:"retired,omitempty"`
}

// BackupStatus reports on the schedule.
type BackupStatus struct {
	// When the newest verified snapshot was finished.
	// +optional
	LastSuccessTime metav1.Time `json:"lastSuccessTime,omitzero"`

	// Where that snapshot is.
	// +optional
	LastURI string `json:"lastURI,omitempty"`

	// With backup.continuous, the first moment that can be restored, since the last gap in the archive.
	// +optional
	Earliest metav1.MicroTime `json:"earliest,omitzero"`

	// The last such moment, which is refreshed about every 30 s. It stands still while nothing is written.
	// +optional
	Latest metav1.MicroTime `json:"latest,omitzero"`

	// The revision of the last archived write, refreshed as latest is.
	// +optional
	ArchivedRevision int64 `json:"archivedRevision,omitempty"`
}

// Compaction records a drop of history.
type Compaction struct {
	// When it happened.
	Time metav1.Time `json:"time"`

	// The history before this revision is gone.
	Revision int64 `json:"revision"`
}

// RecoveryPhase is a stage of a recovery.
type RecoveryPhase string

// The phases, in order.
const (
	RecoveryStopping   RecoveryPhase = "Stopping"
	RecoveryRebuilding RecoveryPhase = "Rebuilding"
	RecoveryGrowing    RecoveryPhase = "Growing"
	RecoveryDone       RecoveryPhase = "Done"
)

// Recovery records a rebuild from one member.
type Recovery struct {
	// The member that the cluster is rebuilt from.
	Survivor string `json:"survivor"`

	// Stopping, Rebuilding, Growing or Done.
	Phase RecoveryPhase `json:"phase"`

	// Counts the phases of all recoveries so far, so that none can be repeated.
	Step int32 `json:"step"`

	// Members with a lower number, other than the survivor, never start again.
	FirstNewMember int32 `json:"firstNewMember"`

	// The revision that the rebuilt cluster goes on from. It is above any that the lost members gave out.
	// +optional
	Revision int64 `json:"revision,omitempty"`
}
