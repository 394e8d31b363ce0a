package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// EtcdCluster is an etcd cluster. A spec with only a version gives three members with mutual TLS and retained volumes.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=etcd
// +kubebuilder:subresource:status
// +kubebuilder:subresource:scale:specpath=.spec.replicas,statuspath=.status.replicas,selectorpath=.status.selector
// +kubebuilder:printcolumn:name="Ready",type=integer,JSONPath=`.status.readyMembers`
// +kubebuilder:printcolumn:name="Replicas",type=integer,JSONPath=`.spec.replicas`
// +kubebuilder:printcolumn:name="Version",type=string,JSONPath=`.status.version`
// +kubebuilder:printcolumn:name="Leader",type=string,JSONPath=`.status.leader`
// +kubebuilder:printcolumn:name="Available",type=string,JSONPath=`.status.conditions[?(@.type=="Available")].status`
// +kubebuilder:printcolumn:name="Activity",type=string,JSONPath=`.status.conditions[?(@.type=="Progressing")].reason`
// +kubebuilder:printcolumn:name="Problem",type=string,JSONPath=`.status.conditions[?(@.type=="Degraded")].reason`
// +kubebuilder:printcolumn:name="Backup",type=date,JSONPath=`.status.backup.lastSuccessTime`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Endpoint",type=string,JSONPath=`.status.endpoint`,priority=1
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Progressing")].message`,priority=1
// +kubebuilder:validation:XValidation:rule="self.metadata.name.matches('^[a-z]([-a-z0-9]{0,38}[a-z0-9])?$')",message="metadata.name must be at most 40 lower-case letters, digits and hyphens, and start with a letter: Services and host names are derived from it"
// +kubebuilder:validation:XValidation:rule="self.metadata.name != 'kube-system'",message="metadata.name must not be kube-system: that Namespace is the second owner of retained volumes, and owners are told apart by name"
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.status) || has(self.status)",message="status cannot be removed: it records that the cluster was founded"
// +kubebuilder:validation:XValidation:rule="has(self.spec.bootstrap) == has(oldSelf.spec.bootstrap) || (has(oldSelf.spec.bootstrap) && has(oldSelf.status) && has(oldSelf.status.clusterID))",message="spec.bootstrap cannot be added later, nor removed before the restore is done: create a new EtcdCluster instead"
type EtcdCluster struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// What the cluster should be.
	Spec ClusterSpec `json:"spec"`
	// What the cluster is. Nothing in it changes while the cluster is idle.
	// +optional
	Status ClusterStatus `json:"status,omitzero"`
}

// ClusterSpec is what the user asks for.
//
// +kubebuilder:validation:XValidation:rule="!has(self.storage.medium) || self.storage.medium != 'Memory' || self.replicas >= 3",message="storage.medium Memory needs 3 or more replicas and cannot be parked: its data lives only in running Pods"
// +kubebuilder:validation:XValidation:rule="!has(self.storage.medium) || self.storage.medium != 'Memory' || !has(self.bootstrap)",message="bootstrap.restore needs a volume to restore into, so it cannot be combined with storage.medium Memory"
// +kubebuilder:validation:XValidation:optionalOldSelf=true,rule="oldSelf.hasValue() || !has(self.options) || !has(self.options.quotaBackendBytes) || quantity(string(self.storage.size)).asApproximateFloat() >= 2.0 * double(self.options.quotaBackendBytes) + 402653184.0",messageExpression="'this options.quotaBackendBytes needs a storage.size of at least %dMi: twice the quota, and 384Mi for the log'.format([(self.options.quotaBackendBytes + 524287) / 524288 + 384])"
// +kubebuilder:validation:XValidation:rule="!has(self.options) || !has(self.options.quotaBackendBytes) || quantity(string(self.storage.size)).asApproximateFloat() >= 2.0 * double(self.options.quotaBackendBytes) + 402653184.0 || (has(oldSelf.options) && has(oldSelf.options.quotaBackendBytes) && oldSelf.options.quotaBackendBytes >= self.options.quotaBackendBytes && quantity(string(self.storage.size)).compareTo(quantity(string(oldSelf.storage.size))) >= 0)",messageExpression="'this options.quotaBackendBytes needs a storage.size of at least %dMi: twice the quota, and 384Mi for the log'.format([(self.options.quotaBackendBytes + 524287) / 524288 + 384])"
// +kubebuilder:validation:XValidation:rule="(has(self.tls) && has(self.tls.disabled) && self.tls.disabled) == (has(oldSelf.tls) && has(oldSelf.tls.disabled) && oldSelf.tls.disabled)",message="TLS cannot be turned on or off on an existing cluster: take a snapshot and restore it into a new one"
// +kubebuilder:validation:XValidation:rule="!(has(self.auth) && has(self.auth.enabled) && self.auth.enabled && has(self.tls) && has(self.tls.disabled) && self.tls.disabled)",message="auth needs TLS: passwords must not cross the network in plain text"
// +kubebuilder:validation:XValidation:rule="self.clusterDomain == oldSelf.clusterDomain",message="clusterDomain cannot change: it is part of every member's identity"
// +kubebuilder:validation:XValidation:rule="!(has(self.tls) && has(self.tls.disabled) && self.tls.disabled && has(self.clientService) && (has(self.clientService.advertise) || (has(self.clientService.type) && self.clientService.type != 'ClusterIP')))",message="clientService.type NodePort or LoadBalancer, and advertise, need TLS: with tls.disabled, anyone who reaches the port could read and change everything"
// +kubebuilder:validation:XValidation:rule="!(has(self.image) && has(self.imageRepository))",message="use either image or imageRepository, not both"
type ClusterSpec struct {
	// The etcd version, such as 3.6.17. A leading v is accepted. Changing it upgrades or downgrades
	// the cluster one member at a time; a path that etcd does not support is held before any Pod stops.
	// Patches before 3.5.25 and 3.6.6 are refused, except on a cluster that has one already.
	// +kubebuilder:validation:MaxLength=16
	// +kubebuilder:validation:XValidation:rule="self.matches('^v?3[.][567][.](0|[1-9][0-9]{0,2})$')",message="must be a full etcd version such as 3.6.17, in 3.5, 3.6 or 3.7"
	// +kubebuilder:validation:XValidation:optionalOldSelf=true,rule="!self.matches('^v?3[.](5[.](1?[0-9]|2[0-4])|6[.][0-5])$') || (oldSelf.hasValue() && oldSelf.value() == self)",message="this patch of etcd mishandles learners, which can crash a member or block a recovery: use 3.5.25 or later, or 3.6.6 or later"
	Version string `json:"version"`

	// The number of voting members. Use an odd number. 0 parks the cluster: the Pods stop and the data stays.
	// +kubebuilder:default=3
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=9
	// +optional
	Replicas *int32 `json:"replicas,omitempty"`

	// Where each member keeps its data.
	// +kubebuilder:default={}
	// +optional
	Storage Storage `json:"storage,omitzero"`

	// Labels and annotations for the cluster's objects. Edits reach them in place and restart nothing.
	// +optional
	AdditionalMetadata AdditionalMetadata `json:"additionalMetadata,omitzero"`

	// Certificates. The default is mutual TLS for clients and peers, from a CA that the cluster has to itself.
	// +optional
	TLS TLS `json:"tls,omitzero"`

	// etcd's own users and roles.
	// +optional
	Auth Auth `json:"auth,omitzero"`

	// How clients reach the cluster, also from outside Kubernetes.
	// +optional
	ClientService ClientService `json:"clientService,omitzero"`

	// etcd's image with any tag or digest, in place of imageRepository. It must run spec.version, so change them
	// together, and have etcd and etcdutl in /usr/local/bin.
	// +kubebuilder:validation:MaxLength=512
	// +kubebuilder:validation:XValidation:rule="self.matches('^[a-zA-Z0-9][-a-zA-Z0-9._]*((:[0-9]+)?(/[a-z0-9][-a-z0-9._]*)+)?(:[a-zA-Z0-9_][-a-zA-Z0-9._]*|(:[a-zA-Z0-9_][-a-zA-Z0-9._]*)?@sha(256|512):[0-9a-f]{64,128})$')",message="must be an image with a tag or a digest, such as registry.example.com/etcd:3.6.17-0"
	// +optional
	Image string `json:"image,omitempty"`

	// Where the first data comes from. It is used once, when the cluster is founded.
	// +optional
	Bootstrap *Bootstrap `json:"bootstrap,omitempty"`

	// Snapshots on a schedule.
	// +optional
	Backup *Backup `json:"backup,omitempty"`

	// The resources of each container of snapshot, restore and defragmentation Pods. Changing them restarts no member.
	// Unset means requests of 50m CPU and 96Mi, and limits of 1 CPU and 512Mi.
	// +optional
	TaskResources Resources `json:"taskResources,omitzero"`

	// While true, membership and Pods stay as they are, and the hook drops no history.
	// Metadata and status still follow, and a deleted Pod still returns.
	// +optional
	Paused bool `json:"paused,omitempty"`

	// How long a change may take before the Progressing condition calls it stuck. Work goes on regardless.
	// +kubebuilder:default=600
	// +kubebuilder:validation:Minimum=1
	// +optional
	ProgressDeadlineSeconds int32 `json:"progressDeadlineSeconds,omitempty"`

	// How long a member may be without a working node before it is replaced, such as 10m, or Never. That covers a Pod
	// that finds no node, and one on a node that has gone silent. The time counts only while all other members are
	// healthy, and the old PVC stays until the replacement votes.
	// +kubebuilder:default="10m"
	// +kubebuilder:validation:MaxLength=24
	// +kubebuilder:validation:XValidation:rule="self.matches('^(Never|([0-9]{1,5}[hms]){1,3})$')",message="must be a duration such as 90s, 10m or 1h30m, or Never"
	// +optional
	ReplaceUnschedulableAfter Patience `json:"replaceUnschedulableAfter,omitempty"`

	// With Quorum, a PodDisruptionBudget lets evictions take one voter at a time, and never the quorum.
	// None makes no budget, so that a drain can also stop a cluster of one or two. Unset means Quorum.
	// +kubebuilder:validation:Enum=Quorum;None
	// +optional
	DisruptionBudget string `json:"disruptionBudget,omitempty"`

	// The DNS domain of the Kubernetes cluster. It cannot change later.
	// +kubebuilder:default="cluster.local"
	// +kubebuilder:validation:MaxLength=80
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`
	// +optional
	ClusterDomain string `json:"clusterDomain,omitempty"`

	PodInputs `json:",inline"`
}

// Patience is a duration, or Never.
type Patience string

// Never is the Patience that does not end.
const Never Patience = "Never"

// PodInputs are the fields that shape a member's Pod. Changing one restarts the members, one at a time.
type PodInputs struct {
	// etcd's settings.
	// +optional
	Options Options `json:"options,omitzero"`

	// How members spread. Preferred spreads them over nodes and zones where it can. Required also refuses
	// to put two on one node. Your own podAntiAffinity replaces the preference for nodes, and your own
	// topologySpreadConstraints the one for zones. Unset means Preferred.
	// +kubebuilder:validation:Enum=Preferred;Required
	// +optional
	Spread string `json:"spread,omitempty"`

	// The etcd image without its tag. Unset means gcr.io/etcd-development/etcd.
	// +kubebuilder:validation:MaxLength=255
	// +kubebuilder:validation:XValidation:rule="self.matches('^[a-zA-Z0-9][-a-zA-Z0-9._]*((:[0-9]+)?(/[a-z0-9][-a-z0-9._]*)+)?$')",message="must be an image name with no tag or digest: the tag comes from spec.version"
	// +optional
	ImageRepository string `json:"imageRepository,omitempty"`

	// Secrets for pulling images, for members and for snapshot, restore and maintenance Pods.
	// +optional
	ImagePullSecrets []corev1.LocalObjectReference `json:"imagePullSecrets,omitempty"`

	// The etcd container's resources. With neither a request nor a limit, CPU requests 100m, and memory requests
	// 128Mi plus the quota; with storage.medium Memory, 512Mi more for the log.
	// +optional
	Resources Resources `json:"resources,omitzero"`

	// Passed to each member's Pod.
	// +optional
	Affinity *corev1.Affinity `json:"affinity,omitempty"`

	// Passed to each member's Pod. A constraint with no labelSelector selects this cluster's members.
	// +optional
	TopologySpreadConstraints []corev1.TopologySpreadConstraint `json:"topologySpreadConstraints,omitempty"`

	// Passed to every Pod.
	// +optional
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`

	// Passed to every Pod.
	// +optional
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`

	// Passed to each member's Pod.
	// +optional
	PriorityClassName string `json:"priorityClassName,omitempty"`

	// Replaces the default of user, group and fsGroup 65532.
	// Use {} to leave the IDs to the platform, as OpenShift needs.
	// runAsNonRoot and the RuntimeDefault seccomp profile stay unless you set them.
	// +optional
	SecurityContext *corev1.PodSecurityContext `json:"securityContext,omitempty"`

	// Set fields override the default: a read-only root, no capabilities and no privilege escalation.
	// +optional
	ContainerSecurityContext *corev1.SecurityContext `json:"containerSecurityContext,omitempty"`

	// Changes to each member's Pod.
	// +optional
	PodTemplate *PodTemplate `json:"podTemplate,omitempty"`
}

// PodTemplate has no metadata, because additionalMetadata.pods changes that without a restart.
type PodTemplate struct {
	// Part of a Pod's spec, which is merged as kubectl merges a strategic patch. etcd's container is named etcd.
	// What the hook relies on cannot be changed: the Degraded condition names it, and no member restarts.
	// +kubebuilder:pruning:PreserveUnknownFields
	// +optional
	Spec runtime.RawExtension `json:"spec,omitzero"`
}

// Resources are a container's requests and limits.
//
// +kubebuilder:validation:XValidation:optionalOldSelf=true,rule="oldSelf.hasValue() || !(has(self.requests) && has(self.limits) && 'cpu' in self.requests && 'cpu' in self.limits && quantity(string(self.requests['cpu'])).isGreaterThan(quantity(string(self.limits['cpu']))))",message="requests.cpu is above limits.cpu, so no Pod could be made: lower the request to the limit, or raise the limit"
// +kubebuilder:validation:XValidation:rule="!(has(self.requests) && has(self.limits) && 'cpu' in self.requests && 'cpu' in self.limits && quantity(string(self.requests['cpu'])).isGreaterThan(quantity(string(self.limits['cpu'])))) || (has(oldSelf.requests) && has(oldSelf.limits) && 'cpu' in oldSelf.requests && 'cpu' in oldSelf.limits && quantity(string(oldSelf.requests['cpu'])).isGreaterThan(quantity(string(oldSelf.limits['cpu']))))",message="requests.cpu is above limits.cpu, so no Pod could be made: lower the request to the limit, or raise the limit"
// +kubebuilder:validation:XValidation:optionalOldSelf=true,rule="oldSelf.hasValue() || !(has(self.requests) && has(self.limits) && 'memory' in self.requests && 'memory' in self.limits && quantity(string(self.requests['memory'])).isGreaterThan(quantity(string(self.limits['memory']))))",message="requests.memory is above limits.memory, so no Pod could be made: lower the request to the limit, or raise the limit"
// +kubebuilder:validation:XValidation:rule="!(has(self.requests) && has(self.limits) && 'memory' in self.requests && 'memory' in self.limits && quantity(string(self.requests['memory'])).isGreaterThan(quantity(string(self.limits['memory'])))) || (has(oldSelf.requests) && has(oldSelf.limits) && 'memory' in oldSelf.requests && 'memory' in oldSelf.limits && quantity(string(oldSelf.requests['memory'])).isGreaterThan(quantity(string(oldSelf.limits['memory']))))",message="requests.memory is above limits.memory, so no Pod could be made: lower the request to the limit, or raise the limit"
// +kubebuilder:validation:XValidation:optionalOldSelf=true,rule="oldSelf.hasValue() || !(has(self.requests) && has(self.limits) && 'ephemeral-storage' in self.requests && 'ephemeral-storage' in self.limits && quantity(string(self.requests['ephemeral-storage'])).isGreaterThan(quantity(string(self.limits['ephemeral-storage']))))",message="requests.ephemeral-storage is above limits.ephemeral-storage, so no Pod could be made: lower the request to the limit, or raise the limit"
// +kubebuilder:validation:XValidation:rule="!(has(self.requests) && has(self.limits) && 'ephemeral-storage' in self.requests && 'ephemeral-storage' in self.limits && quantity(string(self.requests['ephemeral-storage'])).isGreaterThan(quantity(string(self.limits['ephemeral-storage'])))) || (has(oldSelf.requests) && has(oldSelf.limits) && 'ephemeral-storage' in oldSelf.requests && 'ephemeral-storage' in oldSelf.limits && quantity(string(oldSelf.requests['ephemeral-storage'])).isGreaterThan(quantity(string(oldSelf.limits['ephemeral-storage']))))",message="requests.ephemeral-storage is above limits.ephemeral-storage, so no Pod could be made: lower the request to the limit, or raise the limit"
type Resources corev1.ResourceRequirements

// Values of ClusterSpec.DisruptionBudget, PodInputs.Spread, Storage.Medium and Storage.WhenDeleted.
const (
	BudgetQuorum      = "Quorum"
	BudgetNone        = "None"
	SpreadPreferred   = "Preferred"
	SpreadRequired    = "Required"
	MediumMemory      = "Memory"
	WhenDeletedRetain = "Retain"
	WhenDeletedDelete = "Delete"
)

// Storage describes a member's volume.
//
// +kubebuilder:validation:XValidation:rule="(has(self.medium) && self.medium == 'Memory') == (has(oldSelf.medium) && oldSelf.medium == 'Memory')",message="medium cannot change: take a snapshot and restore it into a new cluster"
type Storage struct {
	// The size of each volume, at least 1Gi. Raising it expands the volumes online, where their class allows.
	// Lowering it applies to new members only, and none is added whose volume would be too small for the data.
	// +kubebuilder:default="10Gi"
	// +kubebuilder:validation:XValidation:optionalOldSelf=true,rule="oldSelf.hasValue() || quantity(string(self)).compareTo(quantity('1Gi')) >= 0",message="must be at least 1Gi: under load, etcd's log alone takes 512Mi"
	// +kubebuilder:validation:XValidation:rule="quantity(string(self)).compareTo(quantity('1Gi')) >= 0 || quantity(string(self)).compareTo(quantity(string(oldSelf))) >= 0",message="must be at least 1Gi: under load, etcd's log alone takes 512Mi"
	// +optional
	Size resource.Quantity `json:"size,omitzero"`

	// The StorageClass of new volumes. Unset means the default class.
	// Existing volumes keep theirs until their member is replaced.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	StorageClassName *string `json:"storageClassName,omitempty"`

	// Memory keeps the data in the Pod's memory and makes no PVC. A member that loses its Pod is replaced.
	// +kubebuilder:validation:Enum="";Memory
	// +optional
	Medium string `json:"medium,omitempty"`

	// What happens to volumes and Secrets when the EtcdCluster is deleted: Retain or Delete.
	// +kubebuilder:default=Retain
	// +kubebuilder:validation:Enum=Retain;Delete
	// +optional
	WhenDeleted string `json:"whenDeleted,omitempty"`
}
