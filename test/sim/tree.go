package sim

import (
	"maps"
	"slices"

	"github.com/etcd-hook/etcd-hook/metacontroller"
)

// tree is an object as Metacontroller and the API server's storage see it. A stored one is never changed.
type tree = map[string]any

func toTree(v any) tree {
	var t tree
	if err := metacontroller.Decode(metacontroller.Encode(v), &t); err != nil {
		panic(err)
	}
	return t
}

// get returns the zero value if the path is not there.
func get[T any](t tree, path ...string) T {
	for _, key := range path[:len(path)-1] {
		t, _ = t[key].(tree)
	}
	value, _ := t[path[len(path)-1]].(T)
	return value
}

// with returns a copy of t in which the path has this value, or with nil is gone.
func with(t tree, value any, path ...string) tree {
	changed := make(tree, len(t)+1)
	maps.Copy(changed, t)
	switch key := path[0]; {
	case len(path) > 1:
		changed[key] = with(get[tree](t, key), value, path[1:]...)
	case value == nil:
		delete(changed, key)
	default:
		changed[key] = value
	}
	return changed
}

func annotation(t tree, key string) string { return get[string](t, "metadata", "annotations", key) }

func terminating(t tree) bool { return get[string](t, "metadata", "deletionTimestamp") != "" }

func sorted[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
