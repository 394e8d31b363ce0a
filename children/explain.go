package children

import (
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
		slot, object := s.slots[i], child.Kind+"/"+child.Metadata.Name
		for _, key := range child.Metadata.Labels {
			origins = append(origins, Origin{object, "label", key, layerOf(key, slot, slot.of(user).Labels, user.Labels)})
		}
		for _, key := range child.Metadata.Annotations {
			origins = append(origins, Origin{object, "annotation", key, layerOf(key, slot, slot.of(user).Annotations, user.Annotations)})
		}
	}
	return origins
}

func layerOf[V ~string](key mc.Key, s slot, inSlot, shared map[string]V) string {
	sets := func(layer map[string]V) bool {
		value, ok := layer[key.Name]
		return ok && string(value) == key.Value
	}
	switch {
	case reserved(key.Name):
		return "hook"
	case sets(inSlot):
		return string(s)
	case sets(shared):
		return "shared"
	default:
		return "default"
	}
}
