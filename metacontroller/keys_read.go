package metacontroller

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

var (
	errNotStrings  = errors.New("labels and annotations must be an object of strings")
	errTooManyKeys = fmt.Errorf("labels or annotations are over the limit of %d keys", maxEntries)
	errLongKeys    = fmt.Errorf("labels or annotations are over the limit of %d MiB", maxValueBytes>>20)
)

// keyReader collects the names and values of one object, so that they take two allocations and not two for each key.
type keyReader struct {
	text []byte
	ends []int // where each name and each value ends in text
}

var keyReaders = sync.Pool{New: func() any { return new(keyReader) }}

// UnmarshalJSONFrom reads an object of strings. They share their memory, so clone one that must outlive the request.
func (k *Keys) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	*k = nil
	if open, err := in.ReadToken(); err != nil || open.Kind() == 'n' {
		return err
	} else if open.Kind() != '{' {
		return errNotStrings
	}
	r := keyReaders.Get().(*keyReader)
	defer keyReaders.Put(r)
	r.text, r.ends = r.text[:0], r.ends[:0]
	for in.PeekKind() != '}' {
		if err := r.readString(in); err != nil {
			return err
		}
	}
	if _, err := in.ReadToken(); err != nil {
		return err
	}
	*k = r.keys()
	return nil
}

func (r *keyReader) readString(in *jsontext.Decoder) error {
	quoted, err := in.ReadValue()
	switch {
	case err != nil:
		return err
	case quoted.Kind() != '"':
		return errNotStrings
	case len(r.ends) == 2*maxEntries:
		return errTooManyKeys
	case len(r.text)+len(quoted) > maxValueBytes:
		return errLongKeys
	case bytes.IndexByte(quoted, '\\') < 0:
		r.text = append(r.text, quoted[1:len(quoted)-1]...)
	default:
		r.text, err = jsontext.AppendUnquote(r.text, quoted)
	}
	r.ends = append(r.ends, len(r.text))
	return err
}

func (r *keyReader) keys() Keys {
	if len(r.ends) == 0 {
		return nil
	}
	keys, text, start := make(Keys, len(r.ends)/2), string(r.text), 0
	for i := range keys {
		middle, end := r.ends[2*i], r.ends[2*i+1]
		keys[i], start = Key{text[start:middle], text[middle:end]}, end
	}
	if !slices.IsSortedFunc(keys, byName) {
		slices.SortFunc(keys, byName)
	}
	return keys
}
