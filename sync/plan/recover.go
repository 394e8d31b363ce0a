package plan

import (
	"fmt"
	"slices"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
	"github.com/etcd-hook/etcd-hook/internal/task"
	"github.com/etcd-hook/etcd-hook/sync/describe"
	"github.com/etcd-hook/etcd-hook/sync/message"
	"github.com/etcd-hook/etcd-hook/sync/state"
)

// A recovery moves through status.recovery, which the API server lets only advance. Each phase acts only once it is
// observed, so by the time a second member joins, no request can still ask for the rebuild.

// rebuildID is what a member's Pod must have been created with, in the current phase.
// It covers the user's inputs, so that a survivor that fails for the lack of a change gets it.
func rebuildID(s *state.State) string {
	if s.RecoveryPhase() != v1alpha1.RecoveryRebuilding {
		return ""
	}
	return fmt.Sprintf("%d,%s", s.Status.Recovery.Step, children.Digest([]byte(s.Inputs)))
}

// revisionToRaise is for the survivor's first start as an ordinary member, before any client or joiner can reach it.
// By then it has applied its whole log, so no entry is replayed at another revision than it was meant for.
func revisionToRaise(s *state.State, m *state.Member) int64 {
	if s.RecoveryPhase() != v1alpha1.RecoveryGrowing || m.Name != s.Status.Recovery.Survivor {
		return 0
	}
	return s.Status.Recovery.Revision
}

func recoverFromSurvivor(s *state.State) *Step {
	if survivor := s.RecoverFrom.Survivor; survivor != nil {
		next := v1alpha1.Recovery{Survivor: survivor.Name, FirstNewMember: int32(s.NextMember)}
		return advance(s, next, v1alpha1.RecoveryStopping, "Stopping every member, to rebuild the cluster from %s.")
	}
	withPods := s.All.Where(func(m *state.Member) bool { return m.Pod != nil })
	anyPod := len(withPods) > 0
	rebuilt := s.Members.First(func(m *state.Member) bool { return m.PodRecord.Created.Rebuild != "" })
	switch phase := s.RecoveryPhase(); {
	case phase == v1alpha1.RecoveryStopping && anyPod:
		return wait("Recovering", "Waiting for the Pods of %s to be gone. %s",
			message.List(withPods.Names()), describe.SilentNodes(withPods))
	case phase == v1alpha1.RecoveryStopping:
		return advance(s, *s.Status.Recovery, v1alpha1.RecoveryRebuilding, "Starting %s as the only member.")
	case phase == v1alpha1.RecoveryRebuilding:
		return finishRebuild(s, rebuilt)
	case rebuilt != nil:
		return wait("Recovering", "Waiting for %s to restart as an ordinary member.", rebuilt.Name)
	}
	return nil
}

func finishRebuild(s *state.State, survivor *state.Member) *Step {
	isCurrent := survivor != nil && survivor.PodRecord.Created.Rebuild == rebuildID(s)
	leads := isCurrent && survivor == s.Leader && survivor.Healthy
	switch learner := slices.IndexFunc(s.View.Members, func(m etcd.Member) bool { return m.Learner }); {
	case leads && learner >= 0: // Before 3.5.25 and 3.6.6, a rebuild keeps them.
		id := s.View.Members[learner].ID
		return call(etcd.Change{Kind: etcd.Remove, Member: id}, "Recovering",
			"Removing learner %s, which the rebuild has left behind.", id)
	case !leads || len(s.View.Members) > 1:
		return wait("Recovering", "Waiting for the survivor to lead alone. %s", describe.Unhealthy(s))
	}
	next := *s.Status.Recovery
	next.Revision = task.FreshRevision(survivor.Report.Revision, s.Now)
	return advance(s, next, v1alpha1.RecoveryGrowing,
		"%s leads alone. Restarting it as an ordinary member, with a fresh revision.")
}

func finishRecovery(s *state.State) *Step {
	if s.RecoveryPhase() != v1alpha1.RecoveryGrowing || stayingVoters(s) < wantedVoters(s) {
		return nil
	}
	return advance(s, *s.Status.Recovery, v1alpha1.RecoveryDone,
		"The cluster that was rebuilt from %s is whole. Releasing the old volumes.")
}

// advance takes a format whose one argument is the survivor's name.
func advance(s *state.State, next v1alpha1.Recovery, phase v1alpha1.RecoveryPhase, format string) *Step {
	if next.Phase, next.Step = phase, 1; s.Status.Recovery != nil {
		next.Step += s.Status.Recovery.Step
	}
	return act(AdvanceRecovery{next}, "Recovering", format, next.Survivor)
}
