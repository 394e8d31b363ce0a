package children

import (
	"cmp"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
)

// Origin says where one key of one child came from.
type Origin struct {
	Object, Field string
	mc.Key
	// Layer is default, shared, the name of a slot, or hook.
	Layer string
}

// Origins explains every key of every child.
func (s *Set) Origins() []Origin {
	var origins []Origin
	user := &s.cluster.Spec.AdditionalMetadata
	for i, child := range s.children {
		top, object := s.slots[i], child.Kind+"/"+child.Metadata.Name
		for _, key := range child.Metadata.Labels {
			layer := layerOf(key, top, func(s slot) map[string]v1alpha1.LabelValue { return s.of(user).Labels })
			origins = append(origins, Origin{object, "label", key, layer})
		}
		for _, key := range child.Metadata.Annotations {
			layer := layerOf(key, top, func(s slot) map[string]v1alpha1.AnnotationValue { return s.of(user).Annotations })
			origins = append(origins, Origin{object, "annotation", key, layer})
		}
	}
	return origins
}

func layerOf[V ~string](key mc.Key, s slot, keysOf func(slot) map[string]V) string {
	if reserved(key.Name) {
		return "hook"
	}
	for _, layer := range []slot{s, s.below(), slotShared} {
		if value, ok := keysOf(layer)[key.Name]; ok && string(value) == key.Value {
			return cmp.Or(string(layer), "shared")
		}
	}
	return "default"
}
