package metadata

import (
	"cmp"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
)

// Origin says where one key of one child came from.
type Origin struct {
	Object, Field string
	mc.Key
	// Layer is default, shared, the name of a scope, or hook.
	Layer string
}

// Explain returns the origin of every key of a child that was merged in this scope.
func (m *Merger) Explain(scope Scope, child mc.Child) []Origin {
	var origins []Origin
	user, object := &m.cluster.Spec.AdditionalMetadata, child.Kind+"/"+child.Metadata.Name
	for _, key := range child.Metadata.Labels {
		layer := layerOf(key, scope, func(s Scope) map[string]v1alpha1.LabelValue { return s.of(user).Labels })
		origins = append(origins, Origin{object, "label", key, layer})
	}
	annotationsOf := func(s Scope) map[string]v1alpha1.AnnotationValue { return s.of(user).Annotations }
	for _, key := range child.Metadata.Annotations {
		origins = append(origins, Origin{object, "annotation", key, layerOf(key, scope, annotationsOf)})
	}
	return origins
}

func layerOf[V ~string](key mc.Key, s Scope, keysOf func(Scope) map[string]V) string {
	if reserved(key.Name) {
		return "hook"
	}
	for _, layer := range []Scope{s, s.below(), Shared} {
		if value, ok := keysOf(layer)[key.Name]; ok && string(value) == key.Value {
			return cmp.Or(string(layer), "shared")
		}
	}
	return "default"
}
