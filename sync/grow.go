package sync

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
)

const (
	// crowdedAfter is how long a replacement may look for a node before the member that it replaces makes room.
	crowdedAfter = 30 * time.Second
	// primerPatience is how long the hook's image is tried on a joiner. Healing must not depend on it.
	primerPatience = 15 * time.Second
)

func (c *cluster) learners() []*member { return c.where(func(m *member) bool { return !m.voter }) }

// roomForLearner: one more is needed, and can be added now. Learners join in batches,
// because one that starts while the member list changes exits.
func (c *cluster) roomForLearner() bool {
	voters, most := len(c.voters()), 1
	if c.path.floor > 5 && c.path.target.Minor > 5 {
		most = children.MaxLearners
	}
	needed := len(c.learners()) < min(most, c.size()-c.keepers())
	allowed := c.leader != nil && !c.Spec.Paused && len(c.foreigners) == 0
	batchIsOpen := c.first(func(m *member) bool { return !m.voter && (m.pod != nil || m.started) }) == nil
	// The hook need not reach a member that is to go, or it could never be replaced. A learner costs no quorum.
	connected := c.where(func(m *member) bool { return m.voter && (m.steady || m.doomed != "" && m.ready()) })
	return needed && allowed && batchIsOpen && (voters == 1 || len(connected) >= quorum(voters+1)) && c.whyGrowthHeld() == ""
}

// grow adds one learner. etcd goes first, so a PVC that it does not list never joined.
func (c *cluster) grow() *step {
	if c.keepers() >= c.size() || c.whyGrowthHeld() != "" {
		return nil
	}
	name, reason, why := c.MemberName(c.nextMember()), "Growing", "the cluster is too small"
	if old := c.first(func(m *member) bool { return m.doomed != "" }); old != nil {
		reason, why = "Replacing", "it replaces "+old.name+", as "+old.doomed
	} else if len(c.voters()) >= int(*c.Spec.Replicas) {
		why = "a restart needs three members to keep quorum"
	}
	if !c.roomForLearner() {
		return c.changeMembership(wait(reason, "A member is to be added, once enough of the others are healthy. %s", c.describeUnhealthy()))
	}
	return c.changeMembership(call(etcd.Change{Kind: etcd.AddLearner, PeerURL: c.PeerURL(name)}, reason, "Adding %s as a learner: %s.", name, why))
}

// settleLearners promotes or removes each learner, before any other change of size.
func (c *cluster) settleLearners() *step {
	learners := c.learners()
	if len(learners) == 0 || c.roomForLearner() {
		return nil
	}
	learner := func(test func(*member) bool) *member {
		return c.first(func(m *member) bool { return !m.voter && test(m) })
	}
	if m := learner(func(m *member) bool { return m.doomed != "" }); m != nil {
		return c.remove(m, "Replacing", m.doomed)
	}
	if c.keepers()+len(learners) > c.size() {
		return c.remove(cmp.Or(learner(func(m *member) bool { return !m.healthy }), learners[len(learners)-1]), "Shrinking", "it is no longer needed")
	}
	if m := learner(c.readyToVote); m != nil {
		return c.changeMembership(call(etcd.Change{Kind: etcd.Promote, Member: m.listed.ID}, "Growing", "Promoting %s to a voter.", m.name))
	}
	if m := learner(c.primerFails); m != nil {
		return c.restart(m, "the hook's image does not run there, so it joins without")
	}
	if m := learner(func(m *member) bool { return m.steady }); m != nil {
		return wait("Growing", "Waiting for the objects of %s to show that it has started. %s", m.name, c.seeEvents())
	}
	if m := learner(c.refusedByDowngrade); m != nil {
		return call(etcd.Change{Kind: etcd.CancelDowngrade}, "Growing", "Ending etcd's downgrade mode, in which %s cannot join.", m.name)
	}
	return cmp.Or(c.makeRoom(learners[0]), wait("Growing", "Waiting for a learner to catch up. %s", c.describeUnhealthy()))
}

func (c *cluster) primerFails(m *member) bool {
	return m.live() && !c.primes(m) && c.unschedulableFor(m.pod) == 0 && podTrouble(m.pod, children.PrimerContainer) != ""
}

// primes says whether a new Pod for this member starts through the primer, which saves a joiner 7 s.
func (c *cluster) primes(m *member) bool {
	return !m.voter && !m.started && (m.record == nil || c.now.Sub(m.record.CreationTimestamp) < primerPatience)
}

// readyToVote: it has caught up, it can no longer start on an empty volume, and evictions already reckon with it.
func (c *cluster) readyToVote(m *member) bool {
	return m.steady && m.pod.Annotations.Get(children.NotePeers) == children.Sealed.Peers && m.podNote(children.NoteMemberID) == m.id &&
		(c.Spec.InMemory() || m.claimNote(children.NoteMemberID) == m.id) &&
		(c.have.Budgets[c.Cluster] == nil || c.budgeted(m))
}

// budgeted: the budget reckons with this learner. That is never taken back, so a stale budget that says so is right.
func (c *cluster) budgeted(m *member) bool {
	budget := c.have.Budgets[c.Cluster]
	return budget != nil && slices.Contains(strings.Split(budget.Note(children.NoteLearners), ","), m.name)
}

// makeRoom removes a live member before its replacement has joined, if that is known to give the replacement a node.
// A Pod also finds none for a missing StorageClass, or while an autoscaler starts one, and then a good copy would go for nothing.
func (c *cluster) makeRoom(learner *member) *step {
	old, voters := c.first(func(m *member) bool { return m.doomed != "" }), len(c.voters())
	if old == nil || c.unschedulableFor(learner.pod) < crowdedAfter || voters < max(c.size(), minToRestart) || c.steadyVoters(nil) < voters {
		return nil
	}
	if c.crowdedOut(learner) {
		return c.remove(old, "Replacing", old.doomed+", and its replacement finds no node")
	}
	return wait("Replacing", "%s stays until its replacement has joined. %s Correct that, or add a node. If %[1]s itself takes the room, delete its Pod and any PVC.",
		old.name, c.describeUnhealthy())
}
