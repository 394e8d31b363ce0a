package metadata

import (
	"slices"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"

	mc "github.com/etcd-hook/etcd-hook/metacontroller"
)

// room is what the user's keys may take of an object's annotations. The rest is for the spec in the last-applied copy.
const room = apivalidation.TotalAnnotationSizeLimitB - 32<<10

// fit holds back keys until the object's annotations, with Metacontroller's copy of all declared keys, are within the
// limit. Keys that are new or changed go first, the largest of them first, so what has landed stays.
func (m *Merger) fit(s Scope, user, before keySet, observed *mc.Meta) keySet {
	free, copies := room, 1
	if s == Secrets {
		copies = 2 // A Certificate repeats its keys in secretTemplate.
	}
	if observed != nil {
		lastApplied := observed.Annotations.Get(mc.LastAppliedAnnotation)
		foreign := rawSize(observed.Annotations) - rawSize(before.annotations) - len(lastApplied)
		free -= max(foreign, 0)
	}
	// Labels take room only in the copies, and annotations once more as themselves.
	size := func(keys mc.Keys, stored int) int { return stored*rawSize(keys) + copies*encodedSize(keys) }
	if free -= size(user.labels, 0) + size(user.annotations, 1); free >= 0 {
		return user
	}

	type candidate struct {
		field    string
		keys     *mc.Keys
		old, new mc.Key
		saving   int
	}
	var candidates []candidate
	weigh := func(field string, keys *mc.Keys, before mc.Keys, stored int) {
		for _, key := range *keys {
			c := candidate{field: field, keys: keys, new: key, saving: size(mc.Keys{key}, stored)}
			if value, ok := before.Lookup(key.Name); ok {
				c.old = mc.Key{Name: key.Name, Value: value}
				c.saving -= size(mc.Keys{c.old}, stored)
			}
			candidates = append(candidates, c)
		}
	}
	user = keySet{slices.Clone(user.labels), slices.Clone(user.annotations)}
	weigh("labels", &user.labels, before.labels, 0)
	weigh("annotations", &user.annotations, before.annotations, 1)
	slices.SortStableFunc(candidates, func(a, b candidate) int { return b.saving - a.saving })
	for _, c := range candidates {
		if free >= 0 || c.saving <= 0 {
			break
		}
		free += c.saving
		m.refuse(s, c.field, c.new.Name, "the object's annotations would exceed 256 KiB, "+
			"as Metacontroller stores a copy of every declared key there")
		if *c.keys = slices.DeleteFunc(*c.keys, func(key mc.Key) bool { return key == c.new }); c.old.Name != "" {
			*c.keys = c.keys.With(mc.Keys{c.old})
		}
	}
	return user
}

func rawSize(keys mc.Keys) int {
	size := 0
	for _, key := range keys {
		size += len(key.Name) + len(key.Value)
	}
	return size
}

// encodedSize is at least what the keys take in Metacontroller's JSON, which also escapes HTML.
func encodedSize(keys mc.Keys) int {
	size := rawSize(keys) + len(keys)*len(`"":"",`)
	for _, key := range keys {
		for _, r := range key.Value {
			switch {
			case r == '"' || r == '\\' || r == '\n':
				size++
			case r < ' ' || r == '<' || r == '>' || r == '&' || r == '\u2028' || r == '\u2029':
				size += len(`u003c`)
			}
		}
	}
	return size
}
