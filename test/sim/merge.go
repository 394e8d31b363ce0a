package sim

import (
	"maps"
	"slices"
)

// merge is Metacontroller's three-way merge. It shares no code with the hook's idea of it.
func merge(observed, last, desired any) any {
	switch have := observed.(type) {
	case tree:
		before, _ := last.(tree)
		want, _ := desired.(tree)
		merged := maps.Clone(have)
		for key := range before {
			if _, stays := want[key]; !stays {
				delete(merged, key) // whole, with whatever others have put inside
			}
		}
		for key, value := range want {
			merged[key] = merge(have[key], before[key], value)
		}
		return merged
	case []any:
		before, _ := last.([]any)
		want, _ := desired.([]any)
		return mergeList(have, before, want)
	default:
		return desired
	}
}

func mergeList(have, before, want []any) []any {
	all := slices.Concat(have, before, want)
	keys := []string{"containerPort", "port", "mountPath", "name", "uid", "ip", "path"}
	i := slices.IndexFunc(keys, func(key string) bool {
		return len(all) > 0 && !slices.ContainsFunc(all, func(item any) bool {
			fields, _ := item.(tree)
			return fields[key] == nil
		})
	})
	if i < 0 {
		return want
	}
	find := func(list []any, item any) any {
		for _, other := range list {
			if other.(tree)[keys[i]] == item.(tree)[keys[i]] {
				return other
			}
		}
		return nil
	}
	merged := []any{}
	for _, item := range have {
		if wanted := find(want, item); wanted != nil {
			merged = append(merged, merge(item, find(before, item), wanted))
		} else if find(before, item) == nil {
			merged = append(merged, item)
		}
	}
	for _, item := range want {
		if find(have, item) == nil {
			merged = append(merged, item)
		}
	}
	return merged
}
