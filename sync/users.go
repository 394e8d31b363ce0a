package sync

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/etcd-hook/etcd-hook/sync/access"
	"github.com/etcd-hook/etcd-hook/sync/state"
)

const (
	// changesTimeout ends one sync's changes to users. The next goes on from there.
	changesTimeout = 1500 * time.Millisecond
	// parallelSequences lets etcd write several changes to disk at once.
	parallelSequences = 8
)

// applyUsers makes the calls that package access asks for.
func (h *Hook) applyUsers(ctx context.Context, s *state.State, plan *access.Plan) (outcome access.Outcome) {
	query := plan.Query()
	if query == nil {
		return outcome
	}
	view, err := h.Etcd.ReadAuth(ctx, s.Target, s.Leader.Endpoint, *query)
	if err != nil {
		return access.Outcome{Err: err}
	}
	if sequences := plan.Changes(&view); len(sequences) > 0 {
		outcome.Made, outcome.Err = h.applySequences(ctx, s, sequences)
		if len(outcome.Made) > 0 {
			query.Expected = nil
			if view, err = h.Etcd.ReadAuth(ctx, s.Target, s.Leader.Endpoint, *query); err != nil {
				outcome.Err = err
				return outcome
			}
		}
	}
	outcome.View = &view
	return outcome
}

// applySequences returns the part of each sequence that succeeded, and an error if there was any.
func (h *Hook) applySequences(
	ctx context.Context, s *state.State, sequences []access.Sequence,
) ([]access.Sequence, error) {
	ctx, cancel := context.WithTimeout(ctx, changesTimeout)
	defer cancel()
	made := make([]access.Sequence, len(sequences))
	failures := make([]error, len(sequences))
	var calls errgroup.Group
	calls.SetLimit(parallelSequences)
	for i, sequence := range sequences {
		run := func() error {
			made[i], failures[i] = h.applySequence(ctx, s, sequence)
			return nil
		}
		if h.Serial {
			_ = run()
		} else {
			calls.Go(run)
		}
	}
	_ = calls.Wait() // Each failure is kept above.
	err := cmp.Or(failures...)
	return slices.DeleteFunc(made, func(sequence access.Sequence) bool { return len(sequence.Changes) == 0 }), err
}

// applySequence returns the part that succeeded.
func (h *Hook) applySequence(ctx context.Context, s *state.State, sequence access.Sequence) (access.Sequence, error) {
	for i, change := range sequence.Changes {
		if err := h.Etcd.Apply(ctx, s.Target, s.Leader.Endpoint, change); err != nil {
			sequence.Changes = sequence.Changes[:i]
			return sequence, fmt.Errorf("trying to %s: %w", sequence.Purpose, err)
		}
	}
	return sequence, nil
}
