package metacontroller

import (
	"bytes"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// Fields is a JSON object whose values are not decoded.
type Fields map[string]jsontext.Value

// Decode reads one field into v, and leaves v alone if the field is missing. v must hold no resource.Quantity, which
// only the function Decode reads safely.
func (f Fields) Decode(name string, v any) error {
	raw, ok := f[name]
	if !ok {
		return nil
	}
	if err := decodeLoose(raw, v); err != nil {
		return fmt.Errorf("in %s, %w", name, withoutValue(err))
	}
	return nil
}

// Set encodes v as one field.
func (f Fields) Set(name string, v any) { f[name] = Encode(v) }

// SetInItem sets one field of the item with this name in a list, and leaves the other items as they are.
// If there is no such item it adds one, which Metacontroller merges into the observed item of that name.
func (f Fields) SetInItem(list, name, field string, v any) {
	var items []Fields
	if f.Decode(list, &items) != nil {
		items = nil // What is no list of objects has no item to keep.
	}
	i := slices.IndexFunc(items, func(item Fields) bool { return bytes.Equal(item["name"], Encode(name)) })
	if i < 0 {
		i, items = len(items), append(items, Fields{"name": Encode(name)})
	}
	items[i].Set(field, v)
	f.Set(list, items)
}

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

// CheckLists refuses a list in which different items have one key, such as a port for both TCP and UDP. Metacontroller
// would merge them into copies of the last, so an object with an immutable spec could never be updated.
func CheckLists(name string, value jsontext.Value) error {
	var items []Fields
	if value.Kind() == '{' {
		value = slices.Concat([]byte("["), value, []byte("]"))
	}
	if hasObjects := value.Kind() == '[' && decodeLoose(value, &items) == nil; !hasObjects {
		return nil
	}
	key, seen := listKey(items), map[string]Fields{}
	for _, item := range items {
		if twin := seen[string(item[key])]; key != "" && twin != nil && !reflect.DeepEqual(twin, item) {
			return fmt.Errorf("two items of %s have the %s %s, which Metacontroller cannot merge", name, key, item[key])
		}
		seen[string(item[key])] = item
		for _, field := range slices.Sorted(maps.Keys(item)) {
			if err := CheckLists(field, item[field]); err != nil {
				return err
			}
		}
	}
	return nil
}
