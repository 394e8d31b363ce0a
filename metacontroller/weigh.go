package metacontroller

import (
	"bytes"
	"errors"
	"reflect"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// The size of a body does not bound its memory: the three bytes of "{}," can become a struct of any size.
const (
	// maxDecodedBytes is for the lists, maps and structs of one request. The size of the body bounds its strings.
	maxDecodedBytes = 32 << 20
	// maxObjects is for children and related objects together. A cluster of nine has under a hundred.
	maxObjects = 1000
	// maxEntries is for one set of labels or annotations, and for one value that is decoded later, such as the parent.
	maxEntries = 50_000
	// maxValueBytes is for such a value and for an object's metadata. The API server accepts no larger object.
	maxValueBytes = 3 << 20
	// maxStringBytes is for a string such as a message, which the hook may split into many.
	maxStringBytes = 1 << 20
)

const (
	// valueOverhead stands for the spare room in the list or map that holds a value.
	valueOverhead = 32
	// minChildren is what an answer is taken to have while few children exist.
	minChildren = 16
)

// weigher weighs a request while it is decoded, and stops at the first value that is over a limit or over the budget.
type weigher struct {
	options json.Options
	reading
}

// reading is what a weigher knows of the current request.
type reading struct {
	share       *share
	decoded     int
	objects     int
	parentBytes int
	refusal     error
}

// Weighers are reused because their options remember how each type is decoded.
var weighers = sync.Pool{New: func() any {
	w := &weigher{}
	w.options = json.JoinOptions(decoding, json.WithUnmarshalers(json.JoinUnmarshalers(
		json.UnmarshalFromFunc(w.readString),
		json.UnmarshalFromFunc(w.readRaw),
		json.UnmarshalFromFunc(w.readMeta),
		json.UnmarshalFromFunc(w.weigh),
		checkedQuantities,
	)))
	return w
}}

// decodeWithin is Decode for a request. It grows the request's share to match what the request will need.
func decodeWithin(share *share, data []byte, request any) error {
	w := weighers.Get().(*weigher)
	defer weighers.Put(w)
	w.reading = reading{share: share}
	if err := json.Unmarshal(data, request, w.options); err != nil {
		if w.refusal != nil {
			return w.refusal
		}
		return withoutValue(err)
	}
	// Any part of the parent may be copied into every child. The cap lets such a request run beside small ones.
	return share.growTo(min(w.parentBytes*max(w.objects, minChildren), workingBytes*3/4))
}

// weigh is called before each value that has no function of its own above.
// It returns errors.ErrUnsupported, which has the value decoded as usual.
func (w *weigher) weigh(in *jsontext.Decoder, target any) error {
	// A list that grows is in memory twice while it is copied.
	if err := w.add(in, 2*int(reflect.TypeOf(target).Elem().Size())); err != nil {
		return err
	}
	return errors.ErrUnsupported
}

// unweighed turns the weigher off for one value.
var unweighed = json.WithUnmarshalers(nil)

// readMeta weighs metadata afterwards, as a whole, which is faster. That is safe because its lists have limits.
func (w *weigher) readMeta(in *jsontext.Decoder, meta *Meta) error {
	if w.objects++; w.objects > maxObjects {
		return w.refuse(in, "the request is over the limit of %d objects", maxObjects)
	}
	start := in.InputOffset()
	err := json.UnmarshalDecode(in, meta, unweighed)
	switch {
	case errors.Is(err, errTooManyKeys):
		return w.refuse(in, "%v", errTooManyKeys)
	case errors.Is(err, errTooManyOwners):
		return w.refuse(in, "%v", errTooManyOwners)
	case errors.Is(err, errLongKeys), in.InputOffset()-start > maxValueBytes:
		return w.refuse(in, "an object's metadata is over the limit of %d MiB", maxValueBytes>>20)
	case err != nil:
		return err
	}
	if err := addLater(w, in, meta.Annotations.Get(LastAppliedAnnotation), strings.Count); err != nil {
		return err
	}
	if err := addLater[[]byte](w, in, meta.ManagedFields.withApplier, bytes.Count); err != nil {
		return err
	}
	keys := (len(meta.Labels) + len(meta.Annotations)) * int(reflect.TypeFor[Key]().Size())
	return w.add(in, keys+cap(meta.OwnerReferences)*int(reflect.TypeFor[Owner]().Size()))
}

func (w *weigher) readString(in *jsontext.Decoder, target *string) error {
	if in.PeekKind() != '"' {
		return errors.ErrUnsupported
	}
	token, err := in.ReadToken()
	if err != nil {
		return err
	}
	if *target = token.String(); len(*target) > maxStringBytes {
		return w.refuse(in, "a string is over the limit of %d MiB", maxStringBytes>>20)
	}
	return w.add(in, 0)
}

// readRaw reads the parent, or one field of a spec.
func (w *weigher) readRaw(in *jsontext.Decoder, target *jsontext.Value) error {
	raw, err := in.ReadValue()
	if err != nil {
		return err
	}
	if err := addLater[[]byte](w, in, raw, bytes.Count); err != nil {
		return err
	}
	*target = raw.Clone()
	if in.StackDepth() == 1 {
		w.parentBytes = len(raw)
		return nil
	}
	// Repeat copies a field once for each level that it descends.
	return w.add(in, len(raw)*min(bytes.Count(raw, brace), maxRepeatDepth))
}

// addLater weighs JSON that the hook decodes when it needs it. A rough figure will do while the request is light.
func addLater[T []byte | string](w *weigher, in *jsontext.Decoder, data T, count func(T, T) int) error {
	if len(data) > maxValueBytes {
		return w.refuse(in, "a value is over the limit of %d MiB", maxValueBytes>>20)
	}
	shape := roughShape(data, count)
	if shape.entries > maxEntries || w.decoded+shape.cost() > maxDecodedBytes/2 {
		shape = exactShape([]byte(data))
	}
	if shape.entries > maxEntries {
		return w.refuse(in, "a value is over the limit of %d list items and fields", maxEntries)
	}
	return w.add(in, shape.cost())
}

func (w *weigher) add(in *jsontext.Decoder, size int) error {
	if w.decoded += size + valueOverhead; w.decoded > maxDecodedBytes {
		return w.refuse(in, "the lists and maps are over the limit of %d MiB once decoded", maxDecodedBytes>>20)
	}
	// A share stands for several times its size in memory, so half of the estimate is enough.
	w.refusal = w.share.growTo(w.decoded / 2)
	return w.refusal
}

func (w *weigher) refuse(in *jsontext.Decoder, format string, args ...any) error {
	w.refusal = tooLarge(format+", at %.200q", append(args, in.StackPointer())...)
	return w.refusal
}
