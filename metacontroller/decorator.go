package metacontroller

import "github.com/go-json-experiment/json/jsontext"

// DecoratorAnnotation names the DecoratorController that made an object. It looks after no other, and adopts none.
const DecoratorAnnotation = "metacontroller.k8s.io/decorator-controller"

// DecorateRequest is a DecoratorController's call: a parent, and the objects that this controller has made for it.
// Unlike a second CompositeController, it leaves the parent's status alone.
type DecorateRequest[O any] struct {
	Parent      jsontext.Value `json:"object"`
	Attachments O              `json:"attachments"`
}

// DecorateResponse lists every attachment that should exist. Metacontroller deletes the others.
type DecorateResponse struct {
	Attachments        []Child `json:"attachments"`
	ResyncAfterSeconds float64 `json:"resyncAfterSeconds,omitzero"`
}
