package metacontroller

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"
)

// These are the memory that a part of some JSON takes at worst, when it is decoded into maps.
const (
	entryCost  = 64
	objectCost = 384
)

// shape says what JSON that is not decoded yet will become.
type shape struct {
	entries int // the items of all its lists and the fields of all its objects
	objects int
}

func (s shape) cost() int { return s.entries*entryCost + s.objects*objectCost }

var brace, bracket, comma = []byte("{"), []byte("["), []byte(",")

// roughShape is nearly free and never too small. It is too large where strings contain punctuation.
// count is bytes.Count or strings.Count.
func roughShape[T []byte | string](data T, count func(T, T) int) shape {
	objects := count(data, T(brace))
	return shape{objects + count(data, T(bracket)) + count(data, T(comma)), objects}
}

// exactShape parses the JSON, up to its first error.
func exactShape(data []byte) shape {
	var s shape
	in := jsontext.NewDecoder(bytes.NewBuffer(data), decoding)
	for {
		within, position := in.StackIndex(in.StackDepth())
		token, err := in.ReadToken()
		if err != nil {
			return s
		}
		if token.Kind() == '{' {
			s.objects++
		}
		isItem, isValue := within == '[' && token.Kind() != ']', within == '{' && position%2 == 1
		if isItem || isValue {
			s.entries++
		}
	}
}
