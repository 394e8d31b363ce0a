package metacontroller

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// Fields is a JSON object whose values are not decoded.
type Fields map[string]jsontext.Value

// Get decodes one field into v, and leaves v alone if the field is missing or of another type.
func (f Fields) Get(name string, v any) {
	if raw, ok := f[name]; ok {
		_ = Decode(raw, v)
	}
}

// Set encodes v as one field.
func (f Fields) Set(name string, v any) { f[name] = Encode(v) }

// maxRepeatDepth is how far Repeat descends, which is further than any spec that the hook declares.
// Each level copies all that is below it. What lies deeper is repeated whole.
const maxRepeatDepth = 12

// Repeat returns the observed values of exactly the spec fields that the hook declared before.
//
// Merging that changes nothing, whatever defaulting and admission did to the object. Anything else is refused
// where the spec is immutable, and the metadata of the same update with it: a dropped field would be deleted,
// and a declared one would undo a webhook's edit.
func Repeat(meta *Meta, observed Fields) Fields {
	return repeatObject(meta.lastApplied().Spec, observed, 1)
}

func repeatObject(declared, observed Fields, depth int) Fields {
	repeated := make(Fields, len(declared))
	for name, before := range declared {
		if now, ok := observed[name]; ok {
			repeated[name] = repeatValue(before, now, depth)
		}
	}
	return repeated
}

func repeatValue(declared, observed jsontext.Value, depth int) jsontext.Value {
	if depth > maxRepeatDepth || bytes.Equal(declared, observed) {
		return observed
	}
	var before, now Fields
	if observed.Kind() == '{' && decodeLoose(declared, &before) == nil && decodeLoose(observed, &now) == nil {
		return Encode(repeatObject(before, now, depth+1))
	}
	var ours, all []Fields
	if decodeLoose(declared, &ours) != nil || decodeLoose(observed, &all) != nil {
		return observed
	}
	key := listKey(slices.Concat(ours, all))
	if key == "" {
		return observed // Such a list is replaced whole, so what admission appended must be repeated too.
	}
	// Each observed item is used once, so the result is never larger than what was observed.
	unused := make(map[string][]Fields, len(all))
	for _, item := range all {
		unused[string(item[key])] = append(unused[string(item[key])], item)
	}
	items := make([]Fields, 0, len(ours))
	for _, item := range ours {
		if matches := unused[string(item[key])]; len(matches) > 0 {
			items = append(items, repeatObject(item, matches[0], depth+1))
			unused[string(item[key])] = matches[1:]
		}
	}
	return Encode(items)
}

// listKey returns the field by which Metacontroller merges these items, or "" if it replaces the list.
func listKey(items []Fields) string {
	for _, key := range []string{"containerPort", "port", "mountPath", "name", "uid", "ip", "path"} {
		if !slices.ContainsFunc(items, func(item Fields) bool { return item[key] == nil }) {
			return key
		}
	}
	return ""
}
