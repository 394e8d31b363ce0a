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
	object, member := child.Kind+"/"+child.Metadata.Name, child.Metadata.Labels.Get(v1alpha1.LabelMember)
	labelsOf := func(s Scope) map[string]v1alpha1.LabelValue { return m.declared(s).Labels }
	for _, key := range child.Metadata.Labels {
		origins = append(origins, Origin{object, "label", key, layerOf(key, member, scope, labelsOf)})
	}
	annotationsOf := func(s Scope) map[string]v1alpha1.AnnotationValue { return m.declared(s).Annotations }
	for _, key := range child.Metadata.Annotations {
		origins = append(origins, Origin{object, "annotation", key, layerOf(key, member, scope, annotationsOf)})
	}
	return origins
}

func layerOf[V ~string](key mc.Key, member string, s Scope, keysOf func(Scope) map[string]V) string {
	if reserved(key.Name) {
		return "hook"
	}
	for _, layer := range []Scope{s, s.below(), Shared} {
		if value, ok := keysOf(layer)[key.Name]; ok && fillIn(string(value), member) == key.Value {
			return cmp.Or(string(layer), "shared")
		}
	}
	return "default"
}
