package metacontroller

import (
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Key is one label or annotation.
type Key struct{ Name, Value string }

// Keys are labels or annotations, sorted by name. Kubernetes sends them sorted, so unlike a map
// they are read, layered, compared and written in one pass each, however many there are.
type Keys []Key

// KeysOf sorts a map.
func KeysOf[V ~string](values map[string]V) Keys {
	keys := make(Keys, 0, len(values))
	for name, value := range values {
		keys = append(keys, Key{name, string(value)})
	}
	slices.SortFunc(keys, byName)
	return keys
}

func byName(a, b Key) int { return strings.Compare(a.Name, b.Name) }

// Lookup returns a key's value.
func (k Keys) Lookup(name string) (string, bool) {
	i, found := slices.BinarySearchFunc(k, Key{Name: name}, byName)
	if !found {
		return "", false
	}
	return k[i].Value, true
}

// Get returns a key's value, or "".
func (k Keys) Get(name string) string {
	value, _ := k.Lookup(name)
	return value
}

// With returns k overridden by top. It may share memory with either.
func (k Keys) With(top Keys) Keys {
	if len(top) == 0 {
		return k
	}
	merged := make(Keys, 0, len(k)+len(top))
	for _, key := range top {
		i, found := slices.BinarySearchFunc(k, key, byName)
		merged = append(append(merged, k[:i]...), key)
		if found {
			i++
		}
		k = k[i:]
	}
	return append(merged, k...)
}

// Contains reports whether k has all of want, with the same values.
func (k Keys) Contains(want Keys) bool {
	for _, key := range k {
		if len(want) > 0 && key == want[0] {
			want = want[1:]
		}
	}
	return len(want) == 0
}

// MarshalJSONTo writes an object, also when there are no keys.
func (k Keys) MarshalJSONTo(out *jsontext.Encoder) error {
	object := append(out.AvailableBuffer(), '{')
	for i, key := range k {
		if i > 0 {
			object = append(object, ',')
		}
		var nameErr, valueErr error
		object, nameErr = jsontext.AppendQuote(object, key.Name)
		object, valueErr = jsontext.AppendQuote(append(object, ':'), key.Value)
		if nameErr != nil || valueErr != nil {
			return errors.Join(nameErr, valueErr)
		}
	}
	return out.WriteValue(append(object, '}'))
}
