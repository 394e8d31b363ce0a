package children

import (
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"k8s.io/apimachinery/pkg/api/resource"

	mc "github.com/etcd-hook/etcd-hook/metacontroller"
)

// An observed spec is kept whole, so that an answer can repeat it. The fields that the hook reads are also decoded,
// and a request in which one has the wrong type is refused.

// PodSpec is the spec of an observed Pod.
type PodSpec struct {
	Fields      mc.Fields
	NodeName    string
	HostNetwork bool
	Containers  []Container
}

// Container is the part of a container's spec that the hook reads.
type Container struct {
	Name          string `json:"name"`
	Image         string `json:"image"`
	LivenessProbe *Probe `json:"livenessProbe"`
}

// Probe is the part of a probe that the hook reads.
type Probe struct {
	InitialDelaySeconds int32 `json:"initialDelaySeconds"`
}

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (s *PodSpec) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	if err := json.UnmarshalDecode(in, &s.Fields); err != nil {
		return err
	}
	return errors.Join(
		s.Fields.Decode("nodeName", &s.NodeName),
		s.Fields.Decode("hostNetwork", &s.HostNetwork),
		s.Fields.Decode("containers", &s.Containers))
}

// Container returns the zero value if the Pod has none of this name. Injected containers may come first.
func (s *PodSpec) Container(name string) Container {
	for _, container := range s.Containers {
		if container.Name == name {
			return container
		}
	}
	return Container{}
}

// ClaimSpec is the spec of an observed PVC.
type ClaimSpec struct {
	Fields           mc.Fields
	VolumeName       string
	StorageClassName *string
	// Requested is the size that it asks for.
	Requested resource.Quantity
}

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (s *ClaimSpec) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	if err := json.UnmarshalDecode(in, &s.Fields); err != nil {
		return err
	}
	var resources struct {
		Requests struct {
			Storage jsontext.Value `json:"storage"`
		} `json:"requests"`
	}
	err := errors.Join(
		s.Fields.Decode("volumeName", &s.VolumeName),
		s.Fields.Decode("storageClassName", &s.StorageClassName),
		s.Fields.Decode("resources", &resources))
	// The API server accepts sizes that take too long to parse. Such a PVC may be someone else's, and must not stop
	// the cluster's syncs, so its size counts as zero.
	if size := resources.Requests.Storage; err == nil && size != nil && mc.CheckQuantity(size) == nil {
		return mc.Decode(size, &s.Requested)
	}
	return err
}
