package sync

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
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
func (c *cluster) rebuildNote() string {
	if c.recoveryPhase() != v1alpha1.RecoveryRebuilding {
		return ""
	}
	return strconv.Itoa(int(c.Status.Recovery.Step))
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
	case phase == v1alpha1.RecoveryRebuilding && (rebuilt == nil || !rebuilt.healthy || len(c.view.Members) > 1):
		return wait("Recovering", "Waiting for the survivor to lead alone. %s", c.describeUnhealthy())
	case phase == v1alpha1.RecoveryRebuilding:
		return c.enterPhase(v1alpha1.RecoveryGrowing, "%s leads alone. Restarting it as an ordinary member.")
	case rebuilt != nil:
		return wait("Recovering", "Waiting for %s to restart as an ordinary member.", rebuilt.name)
	}
	return nil
}

func (c *cluster) finishRecovery() *step {
	if c.recoveryPhase() != v1alpha1.RecoveryGrowing {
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
	if accepted || request == c.Status.SpentRecoverFrom || c.view.Quorum || c.asleep() || c.Status.ClusterID == "" {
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
	if m.report != nil {
		return m.report.Revision
	}
	return c.view.Revisions[m.name]
}
