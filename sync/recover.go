package sync

import (
	"fmt"
	"slices"
	"strings"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
	"github.com/etcd-hook/etcd-hook/internal/task"
)

// A recovery moves through status.recovery, which the API server lets only advance. Each phase acts only once it is
// observed, so by the time a second member joins, no request can still ask for the rebuild.

func (c *cluster) recoveryPhase() v1alpha1.RecoveryPhase {
	if c.Status.Recovery == nil {
		return ""
	}
	return c.Status.Recovery.Phase
}

// retired members still believe in the old membership, and together could form a second cluster.
func (c *cluster) retired(m *member) bool {
	recovery := c.Status.Recovery
	return recovery != nil && m.name != recovery.Survivor && m.number < int(recovery.FirstNewMember)
}

// rebuildNote is what a member's Pod must have been created with, in the current phase.
// It covers the user's inputs, so that a survivor that fails for the lack of a change gets it.
func (c *cluster) rebuildNote() string {
	if c.recoveryPhase() != v1alpha1.RecoveryRebuilding {
		return ""
	}
	return fmt.Sprintf("%d,%s", c.Status.Recovery.Step, children.Digest([]byte(c.inputs)))
}

// revisionToRaise is for the survivor's first start as an ordinary member, before any client or joiner can reach it.
// By then it has applied its whole log, so no entry is replayed at another revision than it was meant for.
func (c *cluster) revisionToRaise(m *member) int64 {
	if c.recoveryPhase() != v1alpha1.RecoveryGrowing || m.name != c.Status.Recovery.Survivor {
		return 0
	}
	return c.Status.Recovery.Revision
}

func (c *cluster) recover() *step {
	if survivor, _ := c.requestedSurvivor(); survivor != nil {
		next := v1alpha1.Recovery{Survivor: survivor.name, Phase: v1alpha1.RecoveryStopping, FirstNewMember: int32(c.nextMember())}
		return c.advanceRecovery(next, "Stopping every member, to rebuild the cluster from %s.")
	}
	anyPod := slices.ContainsFunc(c.members, func(m *member) bool { return m.pod != nil })
	rebuilt := c.first(func(m *member) bool { return m.podNote(children.NoteRebuild) != "" })
	switch phase := c.recoveryPhase(); {
	case phase == v1alpha1.RecoveryStopping && anyPod:
		return wait("Recovering", "Waiting for every member's Pod to be gone. If one is on a dead node, delete the Node.")
	case phase == v1alpha1.RecoveryStopping:
		return c.enterPhase(v1alpha1.RecoveryRebuilding, "Starting %s as the only member.")
	case phase == v1alpha1.RecoveryRebuilding:
		return c.finishRebuild(rebuilt)
	case rebuilt != nil:
		return wait("Recovering", "Waiting for %s to restart as an ordinary member.", rebuilt.name)
	}
	return nil
}

func (c *cluster) finishRebuild(survivor *member) *step {
	leads := survivor != nil && survivor == c.leader && survivor.healthy && survivor.podNote(children.NoteRebuild) == c.rebuildNote()
	learner := slices.IndexFunc(c.view.Members, func(m etcd.Member) bool { return m.Learner })
	switch {
	case leads && learner >= 0: // Before 3.5.25 and 3.6.6, a rebuild keeps them.
		id := c.view.Members[learner].ID
		return call(etcd.Change{Kind: etcd.Remove, Member: id}, "Recovering", "Removing learner %s, which the rebuild has left behind.", id)
	case !leads || len(c.view.Members) > 1:
		return wait("Recovering", "Waiting for the survivor to lead alone. %s", c.describeUnhealthy())
	}
	step := c.enterPhase(v1alpha1.RecoveryGrowing, "%s leads alone. Restarting it as an ordinary member, with a fresh revision.")
	step.recovery.Revision = task.FreshRevision(survivor.report.Revision, c.now)
	return step
}

func (c *cluster) finishRecovery() *step {
	if c.recoveryPhase() != v1alpha1.RecoveryGrowing || c.keepers() < c.size() {
		return nil
	}
	return c.enterPhase(v1alpha1.RecoveryDone, "The cluster that was rebuilt from %s is whole. Releasing the old volumes.")
}

func (c *cluster) enterPhase(phase v1alpha1.RecoveryPhase, format string) *step {
	next := *c.Status.Recovery
	next.Phase = phase
	return c.advanceRecovery(next, format)
}

func (c *cluster) advanceRecovery(next v1alpha1.Recovery, format string) *step {
	if next.Step = 1; c.Status.Recovery != nil {
		next.Step += c.Status.Recovery.Step
	}
	step := wait("Recovering", format, next.Survivor)
	step.recovery = &next
	return step
}

// spentRecoverFrom is the status after a step. A request that finds nothing to recover is spent too:
// left in a manifest, it would otherwise strike at the next short outage.
func (c *cluster) spentRecoverFrom(step *step) string {
	request := strings.TrimSpace(c.Annotations[v1alpha1.RequestRecoverFrom])
	accepted := step.recovery != nil && step.recovery.Phase == v1alpha1.RecoveryStopping
	if accepted || request == c.Status.SpentRecoverFrom || c.view.Quorum || c.asleep() || !formationRecorded(&c.Status) {
		return request
	}
	return ""
}

// requestedSurvivor returns the member that a fresh request names, or why the request cannot be met.
func (c *cluster) requestedSurvivor() (survivor *member, refusal string) {
	request := strings.TrimSpace(c.Annotations[v1alpha1.RequestRecoverFrom])
	if request == c.spentRecoverFrom(&step{}) {
		return nil, ""
	}
	i := slices.IndexFunc(c.members, func(m *member) bool { return m.name == request || m.id == request })
	var why string
	switch {
	case c.kubeletSeesQuorum():
		why = "a majority of the members is Ready, so the cluster may be serving out of the hook's reach"
	case i < 0 || !c.members[i].started:
		why = "no member of that name or ID has started"
	case c.members[i].lost != "":
		why = c.members[i].lost
	case !c.members[i].voter:
		why = "it is a learner"
	case c.Spec.InMemory() || c.members[i].claim == nil || c.members[i].claim.Terminating():
		why = "its data would vanish with its Pod; save it with etcdctl snapshot save, and restore that into a new cluster"
	default:
		return c.members[i], ""
	}
	return nil, fmt.Sprintf("Cannot recover from %q: %s.", request, why)
}

// recoveryAdvice says who survives and how to go on.
func (c *cluster) recoveryAdvice() string {
	var survivors []string
	for _, m := range c.where(func(m *member) bool { return m.voter && m.started && m.lost == "" }) {
		progress := "revision unknown"
		if revision := c.revision(m); revision > 0 {
			progress = fmt.Sprintf("revision %d", revision)
		}
		survivors = append(survivors, fmt.Sprintf("%s (%s)", m.name, progress))
	}
	if len(survivors) == 0 {
		return "No member is known to have data. Restore a snapshot into a new cluster."
	}
	advice := fmt.Sprintf("Members with data: %s. If a majority will not come back, rebuild from the one that got furthest, and lose what it lacks: "+
		"kubectl -n %s annotate --overwrite etcdcluster %s %s=MEMBER", strings.Join(survivors, ", "), c.Namespace, c.Cluster, v1alpha1.RequestRecoverFrom)
	if c.Status.SpentRecoverFrom != "" {
		advice += " (its current value is spent: to use that member again, remove the annotation first)"
	}
	return advice
}

func (c *cluster) revision(m *member) int64 {
	switch {
	case m.report != nil:
		return m.report.Revision
	case m.metrics != nil:
		return m.metrics.Revision
	default:
		return 0
	}
}
