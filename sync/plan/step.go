package plan

import (
	"errors"
	"fmt"
	"strings"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
	"github.com/etcd-hook/etcd-hook/sync/message"
)

// Step is what to do next, and why. Its reason and message are only for status, the log and the tests to show.
type Step struct {
	Reason, Message string
	// Action is nil if the step only waits.
	Action Action
	Awaits Awaited
}

// Awaited says whose move is next, and so how soon the hook must look again.
type Awaited int

// What a step can wait for.
const (
	// Kubernetes causes a sync by itself when an object changes.
	Kubernetes Awaited = iota
	// Etcd causes none, so it is polled.
	Etcd
	// User means that the hook has nothing to wait for.
	User
)

// Action is one of the types below.
type Action interface{ isAction() }

// The actions.
type (
	// Call makes one change in etcd.
	Call struct{ etcd.Change }
	// MarkForRestart announces a member's restart on its Pod.
	MarkForRestart struct{ Member string }
	// RecreatePod leaves a marked Pod out of the answer, so that it is made anew.
	RecreatePod struct{ Member string }
	// ChangeImage restarts a marked Pod in place, on another version.
	ChangeImage struct{ Member string }
	// Defragment runs the task Pod for one member.
	Defragment struct{ Member string }
	// Restore runs the task Pod that fills the first volume.
	Restore struct{}
	// Found writes the founders to status.
	Found struct{ Founders []string }
	// AdvanceRecovery writes the next phase of a recovery to status.
	AdvanceRecovery struct{ v1alpha1.Recovery }
	// Park leaves every member's Pod out of the answer.
	Park struct{}
)

func (Call) isAction()            {}
func (MarkForRestart) isAction()  {}
func (RecreatePod) isAction()     {}
func (ChangeImage) isAction()     {}
func (Defragment) isAction()      {}
func (Restore) isAction()         {}
func (Found) isAction()           {}
func (AdvanceRecovery) isAction() {}
func (Park) isAction()            {}

// wait returns a step that does nothing until something changes in Kubernetes.
func wait(reason, format string, args ...any) *Step {
	return &Step{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// poll returns a step that waits for etcd.
func poll(reason, format string, args ...any) *Step {
	return &Step{Reason: reason, Message: fmt.Sprintf(format, args...), Awaits: Etcd}
}

// rest returns a wait that only the user can end.
func rest(reason, format string, args ...any) *Step {
	return &Step{Reason: reason, Message: fmt.Sprintf(format, args...), Awaits: User}
}

func act(action Action, reason, format string, args ...any) *Step {
	return wait(reason, format, args...).with(action)
}

func call(change etcd.Change, reason, format string, args ...any) *Step {
	return poll(reason, format, args...).with(Call{change})
}

func (s Step) with(action Action) *Step {
	s.Action = action
	return &s
}

// Outcome is a step, and what etcd said to the calls of this sync.
type Outcome struct {
	*Step
	// Done says that the step's Call succeeded, and Err says why it failed. Neither is set in a dry run.
	Done bool
	Err  error
	// CompactedTo is set if this sync has dropped history.
	CompactedTo int64
}

// Text is the step's message, and what etcd said to its Call.
func (o Outcome) Text() string {
	switch {
	case o.Err == nil:
		return strings.TrimSpace(o.Message)
	case errors.Is(o.Err, etcd.ErrTooSoon):
		return fmt.Sprintf("%s Retrying: %v. If this lasts, delete the Pod of a follower.", o.Message, o.Err)
	default:
		return fmt.Sprintf("%s Retrying after: %s.", o.Message, message.Clip(o.Err.Error()))
	}
}
