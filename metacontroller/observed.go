package metacontroller

import (
	"bytes"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"k8s.io/apimachinery/pkg/types"
)

const (
	// LastAppliedAnnotation is where Metacontroller keeps the hook's previous answer for a child.
	LastAppliedAnnotation = "metacontroller.k8s.io/last-applied-configuration"
	// OwnerLabel holds the parent's UID. A child that loses it is released, and an orphan that gains it is adopted.
	OwnerLabel = "controller-uid"
)

// Meta is the metadata of an observed object.
type Meta struct {
	Name              string    `json:"name"`
	Namespace         string    `json:"namespace"`
	UID               string    `json:"uid"`
	ResourceVersion   string    `json:"resourceVersion"`
	CreationTimestamp time.Time `json:"creationTimestamp"`
	DeletionTimestamp time.Time `json:"deletionTimestamp"`
	Labels            Keys      `json:"labels"`
	Annotations       Keys      `json:"annotations"`
	OwnerReferences   Owners    `json:"ownerReferences"`
	ManagedFields     managers  `json:"managedFields"`

	previous *previous
}

// previous is what the hook declared last time.
type previous struct {
	Metadata struct {
		Labels      Keys `json:"labels"`
		Annotations Keys `json:"annotations"`
	} `json:"metadata"`
	Spec Fields `json:"spec"`
}

// scratchBuffers spare each child a copy of its annotation, which would be a tenth of all that a sync allocates.
var scratchBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func (m *Meta) lastApplied() *previous {
	if m.previous == nil {
		text := scratchBuffers.Get().(*bytes.Buffer)
		defer scratchBuffers.Put(text)
		text.Reset()
		text.WriteString(m.Annotations.Get(LastAppliedAnnotation))
		m.previous = &previous{}
		if err := decodeLoose(text.Bytes(), m.previous); err != nil {
			m.previous = &previous{} // Missing or damaged: nothing is known to have been declared.
		}
	}
	return m.previous
}

// Terminating reports whether the object is being deleted. Metacontroller no longer updates it.
func (m *Meta) Terminating() bool { return !m.DeletionTimestamp.IsZero() }

// OwnedBy reports whether an object with this UID is among its owners.
func (m *Meta) OwnedBy(uid types.UID) bool {
	return slices.ContainsFunc(m.OwnerReferences, func(owner Owner) bool { return owner.UID == uid })
}

// DeclaredLabels returns the labels of the hook's last applied answer.
func (m *Meta) DeclaredLabels() Keys { return m.lastApplied().Metadata.Labels }

// DeclaredAnnotations returns the annotations of the hook's last applied answer.
func (m *Meta) DeclaredAnnotations() Keys { return m.lastApplied().Metadata.Annotations }

// RepeatKeys returns the labels and annotations that the hook declared last, to declare them again. It leaves out the
// owner label, which Metacontroller adds, and which would stop the sync if it were an earlier parent's.
func (m *Meta) RepeatKeys() (labels, annotations Keys) {
	isOwnerLabel := func(key Key) bool { return key.Name == OwnerLabel }
	return slices.DeleteFunc(slices.Clone(m.DeclaredLabels()), isOwnerLabel), m.DeclaredAnnotations()
}

// DeclaresField reports whether the hook's last applied answer had this field in its spec.
func (m *Meta) DeclaresField(name string) bool { return m.lastApplied().Spec[name] != nil }

// DecodeDeclaredSpec reads the spec of the hook's last applied answer into v.
func (m *Meta) DecodeDeclaredSpec(v any) error { return Decode(Encode(m.lastApplied().Spec), v) }

// Declared returns an annotation as the hook last declared it, even if someone has edited it since.
// It returns "" if there is no object.
func (m *Meta) Declared(name string) string {
	if m == nil {
		return ""
	}
	if declared := m.DeclaredAnnotations(); len(declared) > 0 {
		return declared.Get(name)
	}
	return m.Annotations.Get(name)
}

// Matches reports whether the object has the desired keys, and no keys that are left over from an earlier answer.
func (m *Meta) Matches(desired ChildMeta) bool {
	// Metacontroller adds one key of its own to what was declared.
	same := func(declared, desired Keys, added string) bool {
		count := len(declared)
		if _, has := declared.Lookup(added); has {
			count--
		}
		return count == len(desired) && declared.Contains(desired)
	}
	return m.Labels.Contains(desired.Labels) && m.Annotations.Contains(desired.Annotations) &&
		same(m.DeclaredLabels(), desired.Labels, OwnerLabel) &&
		same(m.DeclaredAnnotations(), desired.Annotations, DecoratorAnnotation)
}

// ServerSideApplied reports whether Metacontroller wrote this child with --apply-strategy=server-side-apply,
// which leaves no last-applied annotation and makes an applier own the owner label.
func (m *Meta) ServerSideApplied() bool {
	_, merged := m.Annotations.Lookup(LastAppliedAnnotation)
	return !merged && m.ManagedFields.appliedOwnerLabel()
}

// managers is managedFields. It is the bulk of a request and rarely needed, so it is kept only if an applier is in it.
type managers struct{ withApplier jsontext.Value }

func (m *managers) UnmarshalJSON(data []byte) error {
	if bytes.Contains(data, []byte(`Apply"`)) {
		m.withApplier = bytes.Clone(data)
	}
	return nil
}

func (m managers) appliedOwnerLabel() bool {
	type entry struct {
		Operation string         `json:"operation"`
		Fields    jsontext.Value `json:"fieldsV1"`
	}
	var entries []entry
	return m.withApplier != nil && Decode(m.withApplier, &entries) == nil &&
		slices.ContainsFunc(entries, func(e entry) bool {
			return e.Operation == "Apply" && bytes.Contains(e.Fields, []byte(`"f:`+OwnerLabel+`"`))
		})
}

// Object is an observed object, of which only the named parts are decoded.
type Object[Spec, Status any] struct {
	Meta   `json:"metadata"`
	Spec   Spec   `json:"spec"`
	Status Status `json:"status"`
}

// Metadata returns the object's metadata, or nil if there is no object.
func (o *Object[Spec, Status]) Metadata() *Meta {
	if o == nil {
		return nil
	}
	return &o.Meta
}

// Ignored stands for a part of an object that is not needed.
type Ignored struct{}

// Group is the observed objects of one kind, by name. It is nil if the controller does not watch the kind.
type Group[T interface{ Metadata() *Meta }] map[string]T

// AnyGroup is a Group of any kind.
type AnyGroup interface {
	AppendMeta(all []*Meta) []*Meta
}

// AppendMeta appends the metadata of every object.
func (g Group[T]) AppendMeta(all []*Meta) []*Meta {
	for _, object := range g {
		all = append(all, object.Metadata())
	}
	return all
}

// UnmarshalJSONFrom keys the objects by their own names, not by the namespace/name of the wire.
func (g *Group[T]) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	*g = Group[T]{}
	if open, err := in.ReadToken(); err != nil || open.Kind() == 'n' {
		return err
	} else if open.Kind() != '{' {
		return errors.New("the objects of a kind must be in a map")
	}
	for in.PeekKind() != '}' {
		if err := in.SkipValue(); err != nil {
			return err
		}
		var object T
		if err := json.UnmarshalDecode(in, &object); err != nil {
			return err
		}
		meta := object.Metadata()
		if meta == nil || meta.Name == "" {
			return errors.New("an object has no metadata.name")
		}
		if _, taken := (*g)[meta.Name]; taken {
			return errors.New("two objects have the same name")
		}
		(*g)[meta.Name] = object
	}
	_, err := in.ReadToken()
	return err
}
