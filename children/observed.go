package children

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
)

// The observed kinds.
type (
	// Member is an EtcdMember.
	Member = mc.Object[v1alpha1.MemberSpec, mc.Ignored]
	// Snapshot is an EtcdSnapshot.
	Snapshot = mc.Object[mc.Fields, v1alpha1.SnapshotStatus]
	// Pod is a Pod.
	Pod = mc.Object[PodSpec, PodStatus]
	// Claim is a PersistentVolumeClaim.
	Claim = mc.Object[ClaimSpec, ClaimStatus]
	// Service is a Service.
	Service = mc.Object[mc.Ignored, ServiceStatus]
	// Other is an object of which only the metadata matters.
	Other = mc.Object[mc.Ignored, mc.Ignored]
)

// Secret is a Secret.
type Secret struct {
	mc.Meta `json:"metadata"`
	Data    map[string][]byte `json:"data"`
}

// Metadata returns nil if there is no Secret.
func (s *Secret) Metadata() *mc.Meta {
	if s == nil {
		return nil
	}
	return &s.Meta
}

// Get returns nil if there is no Secret or no such key.
func (s *Secret) Get(key string) []byte {
	if s == nil {
		return nil
	}
	return s.Data[key]
}

// ClaimStatus is the part of a PVC's status that the hook reads.
type ClaimStatus struct {
	Phase    corev1.PersistentVolumeClaimPhase `json:"phase"`
	Capacity struct {
		Storage resource.Quantity `json:"storage"`
	} `json:"capacity"`
}

// ServiceStatus is the part of a Service's status that the hook reads.
type ServiceStatus struct {
	LoadBalancer struct {
		Ingress []struct {
			IP       string `json:"ip"`
			Hostname string `json:"hostname"`
		} `json:"ingress"`
	} `json:"loadBalancer"`
}

// PodStatus is the part of a Pod's status that the hook reads.
type PodStatus struct {
	Phase                 corev1.PodPhase   `json:"phase"`
	Reason                string            `json:"reason"`
	PodIP                 string            `json:"podIP"`
	Conditions            []PodCondition    `json:"conditions"`
	InitContainerStatuses []ContainerStatus `json:"initContainerStatuses"`
	ContainerStatuses     []ContainerStatus `json:"containerStatuses"`
}

// PodCondition is one of a Pod's conditions.
type PodCondition struct {
	Type               corev1.PodConditionType `json:"type"`
	Status             corev1.ConditionStatus  `json:"status"`
	Reason             string                  `json:"reason"`
	Message            string                  `json:"message"`
	LastTransitionTime time.Time               `json:"lastTransitionTime"`
}

// ContainerStatus is what the kubelet says of a container.
type ContainerStatus struct {
	Name         string         `json:"name"`
	Image        string         `json:"image"`
	Ready        bool           `json:"ready"`
	RestartCount int            `json:"restartCount"`
	State        ContainerState `json:"state"`
	LastState    ContainerState `json:"lastState"`
}

// ContainerState has at most one field set.
type ContainerState struct {
	Waiting    *ContainerEvent `json:"waiting"`
	Running    *ContainerEvent `json:"running"`
	Terminated *ContainerEvent `json:"terminated"`
}

// ContainerEvent has the details of any of the states.
type ContainerEvent struct {
	Reason     string    `json:"reason"`
	Message    string    `json:"message"`
	ExitCode   int       `json:"exitCode"`
	StartedAt  time.Time `json:"startedAt"`
	FinishedAt time.Time `json:"finishedAt"`
}

// Condition returns the zero value if the Pod has none of this type.
func (s *PodStatus) Condition(kind corev1.PodConditionType) PodCondition {
	for _, condition := range s.Conditions {
		if condition.Type == kind {
			return condition
		}
	}
	return PodCondition{}
}

// Container returns the zero value if the kubelet has not reported on it. Injected containers may come first.
func (s *PodStatus) Container(name string) ContainerStatus {
	for _, statuses := range [][]ContainerStatus{s.ContainerStatuses, s.InitContainerStatuses} {
		for _, status := range statuses {
			if status.Name == name {
				return status
			}
		}
	}
	return ContainerStatus{}
}

// UnreadyBesides names the other containers that are not ready. An init container is ready once it has succeeded.
func (s *PodStatus) UnreadyBesides(name string) (names []string) {
	for _, statuses := range [][]ContainerStatus{s.InitContainerStatuses, s.ContainerStatuses} {
		for _, status := range statuses {
			if !status.Ready && status.Name != name {
				names = append(names, status.Name)
			}
		}
	}
	return names
}

// Ended reports whether no container of the Pod will run again.
func (s *PodStatus) Ended() bool {
	return s.Phase == corev1.PodFailed || s.Phase == corev1.PodSucceeded
}

// Exit returns how the container last ended, or nil if it runs or never ran.
func (c ContainerStatus) Exit() *ContainerEvent {
	switch {
	case c.State.Running != nil:
		return nil
	case c.State.Terminated != nil:
		return c.State.Terminated
	default:
		return c.LastState.Terminated
	}
}
