package sync

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
	"github.com/etcd-hook/etcd-hook/sync/plan"
	"github.com/etcd-hook/etcd-hook/sync/state"
	"github.com/etcd-hook/etcd-hook/sync/status"
)

// compact returns the revision that it has compacted to, or 0. It stops at the first call that fails, and the next
// sync plans them again.
func (h *Hook) compact(ctx context.Context, s *state.State, traffic plan.Traffic, archived int64) (compactedTo int64) {
	for _, change := range plan.Compaction(s, traffic, archived) {
		if h.Etcd.Apply(ctx, s.Target, s.Leader.Endpoint, change) != nil {
			break
		}
		if change.Kind == etcd.Compact {
			compactedTo = change.Revision
			h.log(s, "Compacting", "Dropped the oldest history, as the quota is nearly full.",
				"revision", change.Revision)
		}
	}
	return compactedTo
}

// apply makes a change through the leader. A member that applies etcd's own check can believe for good that a
// restarted peer is not connected, and then refuses every change of membership. So the others are tried next.
func (h *Hook) apply(ctx context.Context, s *state.State, change etcd.Change) (err error) {
	others := s.Voters.Steady().Without(s.Leader).Where(func(m *state.Member) bool {
		return m.Listed.ID != change.Member
	})
	for _, via := range append(state.Members{s.Leader}, others...) {
		if err = h.Etcd.Apply(ctx, s.Target, via.Endpoint, change); !errors.Is(err, etcd.ErrTooSoon) {
			break
		}
	}
	return err
}

// observeAgain lets the same answer follow up on a change. Without quorum it returns the state from before.
func (h *Hook) observeAgain(ctx context.Context, s *state.State, change etcd.Change) *state.State {
	target := s.Target
	if change.Kind == etcd.Remove { // Some versions panic when a removed member is asked for its status.
		target.Endpoints = slices.DeleteFunc(slices.Clone(target.Endpoints), func(e etcd.Endpoint) bool {
			return s.View.Reports[e.Name].ID == change.Member
		})
	}
	if view := h.Etcd.Observe(ctx, target); view.Quorum {
		return state.New(s.Request, s.Certificates, view)
	}
	return s
}

// logStep logs and remembers the step if it is news. Status shows what the other replica has logged, and the memo
// what status does not show yet.
func (h *Hook) logStep(s *state.State, outcome plan.Outcome, memo *memo) {
	text := outcome.Text()
	isNews := text != memo.logged && (outcome.Done || !strings.HasSuffix(s.Previous.Message, text))
	if !isNews || !worthLogging(outcome) {
		return
	}
	if memo.logged = text; outcome.Action != nil && outcome.Err == nil {
		h.logAction(s, outcome.Reason, text, memo)
	} else {
		h.log(s, outcome.Reason, text)
	}
}

// logAction also remembers what was done, for status.recentSteps.
func (h *Hook) logAction(s *state.State, reason, text string, memo *memo) {
	h.log(s, reason, text)
	taken := v1alpha1.Step{Time: metav1.NewTime(s.Now.Truncate(time.Second)), Reason: reason, Message: text}
	steps := append(slices.Clone(memo.steps), taken)
	memo.steps = steps[max(len(steps)-status.MaxSteps, 0):]
}

func (h *Hook) log(s *state.State, reason, text string, details ...any) {
	h.Log.Info(text, append([]any{"cluster", s.Namespace + "/" + s.Cluster, "reason", reason}, details...)...)
	h.steps.WithLabelValues(reason).Inc()
}

func worthLogging(outcome plan.Outcome) bool {
	switch outcome.Action.(type) {
	case nil:
		return outcome.Awaits == plan.User
	case plan.RecreatePod, plan.ChangeImage:
		return false // A restart is logged when its Pod is marked.
	default:
		return !errors.Is(outcome.Err, etcd.ErrTooSoon)
	}
}
