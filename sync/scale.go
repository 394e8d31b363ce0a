package sync

import (
	"cmp"
	"slices"
	"time"

	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
)

const (
	// minToRestart is the smallest cluster that keeps quorum while a member restarts.
	minToRestart = 3
	// startGrace is how long a member that is on its way up is not taken for the unhealthy one in a shrink.
	startGrace = time.Minute
	// crowdedAfter is how long a replacement may look for a node before the member that it replaces makes room.
	crowdedAfter = 30 * time.Second
)

// keepers are the voters that are not to be replaced.
func (c *cluster) keepers() int {
	return len(c.where(func(m *member) bool { return m.voter && m.doomed == "" }))
}

// size is the number of keepers to aim for now.
func (c *cluster) size() int {
	replicas := int(*c.Spec.Replicas)
	switch {
	case replicas == 0: // Parking waits for a replacement.
		return max(c.keepers(), min(len(c.voters()), minToRestart))
	case replicas < minToRestart && c.first(c.restartAhead) != nil:
		return minToRestart // A cluster of one or two borrows members for the roll.
	default:
		return replicas
	}
}

// grow adds one learner. etcd goes first, so a PVC that it does not list never joined.
func (c *cluster) grow() *step {
	voters := len(c.voters())
	if c.keepers() >= c.size() {
		return nil
	}
	name, reason, why := c.MemberName(c.nextMember()), "Growing", "the cluster is too small"
	if old := c.first(func(m *member) bool { return m.doomed != "" }); old != nil {
		reason, why = "Replacing", "it replaces "+old.name+", as "+old.doomed
	} else if voters >= int(*c.Spec.Replicas) {
		why = "a restart needs three members to keep quorum"
	}
	if voters > 1 && c.steadyVoters(nil) < quorum(voters+1) {
		return wait(reason, "A member is to be added, once enough of the others are healthy. %s", c.describeUnhealthy())
	}
	return c.changeMembership(call(etcd.Change{Kind: etcd.AddLearner, PeerURL: c.PeerURL(name)}, reason, "Adding %s as a learner: %s.", name, why))
}

// settleLearner promotes or removes the learner, so that there is never a second one.
func (c *cluster) settleLearner() *step {
	learner := c.first(func(m *member) bool { return !m.voter })
	switch {
	case learner == nil:
		return nil
	case learner.doomed != "":
		return c.remove(learner, "Replacing", learner.doomed)
	case c.keepers() >= c.size():
		return c.remove(learner, "Shrinking", "it is no longer needed")
	case !learner.steady:
		return cmp.Or(c.makeRoom(learner), wait("Growing", "Waiting for the learner to catch up. %s", c.describeUnhealthy()))
	case !c.readyToVote(learner):
		return wait("Growing", "Waiting for the objects of %s to show that it has started. %s", learner.name, c.seeEvents())
	}
	return c.changeMembership(call(etcd.Change{Kind: etcd.Promote, Member: learner.listed.ID}, "Growing", "Promoting %s to a voter.", learner.name))
}

// readyToVote: it can no longer start on an empty volume, and evictions already reckon with it.
func (c *cluster) readyToVote(m *member) bool {
	budget := c.have.Budgets[c.Cluster]
	return m.pod.Annotations.Get(children.NotePeers) == children.Sealed.Peers && m.podNote(children.NoteMemberID) == m.id &&
		(c.Spec.InMemory() || m.claimNote(children.NoteMemberID) == m.id) &&
		(budget == nil || budget.Spec.MinAvailable.IntValue() >= quorum(len(c.voters())+1))
}

// makeRoom removes a live member before its replacement has joined, when every node that would do is taken.
func (c *cluster) makeRoom(learner *member) *step {
	old, voters := c.first(func(m *member) bool { return m.doomed != "" }), len(c.voters())
	if old == nil || c.unschedulableFor(learner) < crowdedAfter || voters < max(c.size(), minToRestart) || c.steadyVoters(nil) < voters {
		return nil
	}
	return c.remove(old, "Replacing", old.doomed+", and its replacement finds no node")
}

// shrink removes one voter: first those to be replaced, then the unhealthy, then the newest.
func (c *cluster) shrink() *step {
	voters := c.voters()
	if len(voters) <= c.size() {
		return nil
	}
	slices.Reverse(voters)
	if i := slices.IndexFunc(voters, func(m *member) bool { return m.doomed != "" }); i >= 0 {
		return c.remove(voters[i], "Replacing", voters[i].doomed)
	}
	if c.first(c.comingUp) != nil {
		return wait("Shrinking", "Waiting for members to come up before choosing which to remove. %s", c.describeUnhealthy())
	}
	if i := slices.IndexFunc(voters, func(m *member) bool { return !m.healthy }); i >= 0 {
		return c.remove(voters[i], "Shrinking", "the cluster is too large, and it is unhealthy")
	}
	return c.remove(voters[0], "Shrinking", "the cluster is too large")
}

// comingUp: it is down for a wake or a restart, and has shown no sign of trouble.
func (c *cluster) comingUp(m *member) bool {
	if m.steady || m.pod != nil && podTrouble(m.pod, children.EtcdContainer) != "" && m.podVersion() == m.ran {
		return false
	}
	since := c.progressingSince()
	if m.live() && m.podVersion() == m.ran {
		since = m.pod.CreationTimestamp
	}
	return c.now.Sub(since) < startGrace
}
