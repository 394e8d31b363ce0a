// Package metacontroller speaks version v2 of Metacontroller's CompositeController hook protocol.
// It knows the wire types, the HTTP rules and how an answer is merged, and nothing of etcd.
package metacontroller

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Hook answers Metacontroller. O holds the kinds of children and related objects that it knows.
type Hook[O any] interface {
	Sync(ctx context.Context, request *SyncRequest[O]) (*SyncResponse, error)
	Customize(request *CustomizeRequest) (*CustomizeResponse, error)
	Decorate(request *DecorateRequest[O]) (*DecorateResponse, error)
}

// SyncRequest is a parent and what exists for it. Its parts come from separate caches, and any may lag.
type SyncRequest[O any] struct {
	Controller Controller     `json:"controller"`
	Parent     jsontext.Value `json:"parent"`
	Children   O              `json:"children"`
	Related    O              `json:"related"`

	// DryRun asks for the answer without any side effect.
	DryRun bool `json:"-"`
}

// Controller is the part of a CompositeController that says how it calls the hook.
type Controller struct {
	Spec struct {
		ResyncPeriodSeconds float64 `json:"resyncPeriodSeconds"`
		Hooks               struct {
			Sync *struct {
				Version string `json:"version"`
			} `json:"sync"`
		} `json:"hooks"`
	} `json:"spec"`
}

// Resync returns the ResyncAfterSeconds that gets a sync within this time. If the controller's own period
// sees to that, it asks for none, which would only add a second series of syncs.
func (c Controller) Resync(within time.Duration) float64 {
	if period := c.Spec.ResyncPeriodSeconds; period > 0 && period <= within.Seconds() {
		return 0
	}
	return within.Seconds()
}

func (c Controller) speaksV2() bool {
	return c.Spec.Hooks.Sync == nil || c.Spec.Hooks.Sync.Version == "v2"
}

// SyncResponse lists every child that should exist. Metacontroller deletes the others.
type SyncResponse struct {
	Status             any     `json:"status"`
	Children           []Child `json:"children"`
	ResyncAfterSeconds float64 `json:"resyncAfterSeconds,omitzero"`
}

// Child is a desired object, with only the fields that the hook wants to own.
type Child struct {
	APIVersion string    `json:"apiVersion"`
	Kind       string    `json:"kind"`
	Metadata   ChildMeta `json:"metadata"`
	Spec       any       `json:"spec,omitzero"`

	// The core kinds that have no spec.
	Type                         string            `json:"type,omitzero"`
	StringData                   map[string]string `json:"stringData,omitzero"`
	AutomountServiceAccountToken *bool             `json:"automountServiceAccountToken,omitzero"`
}

// ChildMeta always sends its maps. A map or list that is no longer sent is deleted whole, with other people's
// entries; an empty one is pruned entry by entry. For the same reason, owners that were once sent must stay non-nil.
type ChildMeta struct {
	Name            string                  `json:"name"`
	Namespace       string                  `json:"namespace"`
	Labels          Keys                    `json:"labels"`
	Annotations     Keys                    `json:"annotations"`
	OwnerReferences []metav1.OwnerReference `json:"ownerReferences,omitzero"`
}

// CustomizeRequest asks which other objects a parent's sync needs.
type CustomizeRequest struct {
	Parent jsontext.Value `json:"parent"`
}

// CustomizeResponse is cached by Metacontroller until the parent's generation changes.
type CustomizeResponse struct {
	RelatedResources []RelatedRule `json:"relatedResources"`
}

// RelatedRule selects related objects. Without a namespace it matches in every namespace.
type RelatedRule struct {
	APIVersion    string                `json:"apiVersion"`
	Resource      string                `json:"resource"`
	Namespace     string                `json:"namespace,omitzero"`
	Names         []string              `json:"names,omitzero"`
	LabelSelector *metav1.LabelSelector `json:"labelSelector,omitzero"`
}

var (
	// Kubernetes' types are tagged for encoding/json's meaning of omitempty.
	encoding = json.JoinOptions(jsonv1.OmitEmptyWithLegacySemantics(true), json.Deterministic(true),
		jsontext.AllowDuplicateNames(true))
	// Refusing duplicate names would mean tracking every name, and Metacontroller never sends any.
	decoding        = jsontext.AllowDuplicateNames(true)
	checkedDecoding = json.JoinOptions(decoding, json.WithUnmarshalers(checkedQuantities))
)

// Encode writes v as Kubernetes would, with sorted map keys.
// It panics on a type that is not JSON, which is the caller's bug.
func Encode(v any) jsontext.Value {
	raw, err := json.Marshal(v, encoding)
	if err != nil {
		panic(err)
	}
	return raw
}

// Checksum returns the SHA-256 of what Encode would, without keeping that in memory.
func Checksum(v any) (sum [sha256.Size]byte) {
	hash := sha256.New()
	if err := json.MarshalWrite(hash, v, encoding); err != nil {
		panic(err)
	}
	hash.Sum(sum[:0])
	return sum
}

// Decode reads JSON into v. Its errors name the place and never quote the value, which may be secret.
func Decode(data []byte, v any) error {
	return withoutValue(json.Unmarshal(data, v, checkedDecoding))
}

// DecodeStrict is a Decode that refuses unknown fields.
func DecodeStrict(data []byte, v any) error {
	return withoutValue(json.Unmarshal(data, v, checkedDecoding, json.RejectUnknownMembers(true)))
}

// decodeLoose is a faster Decode for types that hold no quantity. Its errors may quote the value.
func decodeLoose(data []byte, v any) error { return json.Unmarshal(data, v, decoding) }

func withoutValue(err error) error {
	if mismatch, ok := errors.AsType[*json.SemanticError](err); ok {
		if errors.Is(mismatch.Err, json.ErrUnknownName) {
			return fmt.Errorf("the field %q is unknown", mismatch.JSONPointer)
		}
		cause := "has the wrong type"
		if mismatch.Err != nil {
			cause = "is invalid: " + mismatch.Err.Error()
		}
		return fmt.Errorf("the value at %q %s", cmp.Or(mismatch.JSONPointer, "/"), cause)
	}
	return err
}
