// Package history checks what etcd's clients have seen: that their operations are linearizable, and that a watcher got
// every write once and in order.
package history

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/anishathalye/porcupine"
)

// Kind is a kind of operation.
type Kind int

// The kinds.
const (
	Get Kind = iota
	Put
	// Swap puts only if the key has the expected value.
	Swap
)

// Operation is one call. No two calls write the same value.
type Operation struct {
	Kind Kind
	// Value is what was written, or for a Get what was read. It is empty for a key that does not exist.
	Key, Value, Expected string
	Began, Ended         time.Time
	// Failed says that no answer came, so a write may or may not have happened.
	Failed bool
	// Revision is that of a write that is known to have happened, and otherwise 0.
	Revision int64
}

// Event is a write, as the watcher got it.
type Event struct {
	Value    string
	Revision int64
	Seen     time.Time
}

const checkTimeout = 5 * time.Minute

// Check takes the events up to a moment after the last operation.
func Check(operations []Operation, events []Event) error {
	watched := map[string]Event{}
	for i, event := range events {
		if i > 0 && event.Revision <= events[i-1].Revision {
			return fmt.Errorf("the watcher got revision %d after %d", event.Revision, events[i-1].Revision)
		}
		watched[event.Value] = event
	}
	var known []porcupine.Operation
	for _, op := range operations {
		event, wasWatched := watched[op.Value]
		switch {
		case op.Failed && (op.Kind == Get || !wasWatched):
			continue
		case op.Failed: // The watcher tells that it happened, and by when.
			op.Revision, op.Ended = event.Revision, event.Seen
		case op.Kind != Get && op.Revision != event.Revision:
			return fmt.Errorf("%q was written at revision %d, and watched at %d", op.Value, op.Revision, event.Revision)
		}
		known = append(known, porcupine.Operation{Input: op, Call: op.Began.UnixNano(), Return: op.Ended.UnixNano()})
	}
	if result := porcupine.CheckOperationsTimeout(model, known, checkTimeout); result != porcupine.Ok {
		return fmt.Errorf("the history is not shown to be linearizable: %s", result)
	}
	return nil
}

// register is one key.
type register struct {
	value    string
	revision int64
}

var model = porcupine.Model{
	Partition: func(history []porcupine.Operation) [][]porcupine.Operation {
		perKey := map[string][]porcupine.Operation{}
		for _, op := range history {
			key := op.Input.(Operation).Key
			perKey[key] = append(perKey[key], op)
		}
		return slices.Collect(maps.Values(perKey))
	},
	Init: func() any { return register{} },
	Step: func(state, input, _ any) (bool, any) {
		before, op := state.(register), input.(Operation)
		switch {
		case op.Kind == Get:
			return op.Value == before.value, before
		case op.Kind == Swap && op.Expected != before.value:
			return op.Revision == 0, before
		default:
			return op.Revision > before.revision, register{op.Value, op.Revision}
		}
	},
}

// Stall is a time in which no write was acknowledged.
type Stall struct{ From, To time.Time }

// Stalls returns those that are longer than this.
func Stalls(operations []Operation, longerThan time.Duration) (stalls []Stall) {
	var acknowledged []time.Time
	for _, op := range operations {
		if !op.Failed && op.Revision != 0 {
			acknowledged = append(acknowledged, op.Ended)
		}
	}
	slices.SortFunc(acknowledged, time.Time.Compare)
	for i := 1; i < len(acknowledged); i++ {
		if acknowledged[i].Sub(acknowledged[i-1]) > longerThan {
			stalls = append(stalls, Stall{acknowledged[i-1], acknowledged[i]})
		}
	}
	return stalls
}

// Verdict is what the probe reports.
type Verdict struct {
	Operations, Events int
	// Fault is empty if the history is sound.
	Fault  string
	Stalls []Stall
}
