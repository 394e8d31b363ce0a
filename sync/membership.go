package sync

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
)

// changeMembership holds a change back unless the request is as new as etcd's member list. A request from before
// a member joined or left would otherwise take it for lost, or act on a number of replicas that no longer holds.
func (c *cluster) changeMembership(change *step) *step {
	if len(c.foreigners) > 0 {
		return rest("UnknownMember", "%s", c.foreignerProblem().message)
	}
	if i := slices.IndexFunc(c.members, (*member).recordLags); i >= 0 {
		return wait(change.reason, "Waiting for EtcdMember/%s to catch up. %s", c.members[i].name, c.seeEvents())
	}
	return change
}

func (m *member) recordLags() bool {
	switch {
	case m.record == nil:
		return !m.gone
	case m.record.Terminating():
		return false // Someone's finalizer holds it, and Metacontroller no longer updates it.
	default:
		return m.gone || m.record.Spec.ID != m.id || (m.record.Spec.Role == v1alpha1.Learner) == m.voter
	}
}

// steadyVoters counts the voters that the leader can rely on, other than this one.
func (c *cluster) steadyVoters(except *member) int {
	return len(c.where(func(m *member) bool { return m != except && m.voter && m.steady }))
}

// anotherIsReady: the client Service has an endpoint besides this member.
func (c *cluster) anotherIsReady(m *member) bool {
	return c.first(func(other *member) bool { return other != m && other.ready() }) != nil
}

// remove takes a member out, if the others can do without it.
//
// With five voters of which two are down, a third may not go: two steady voters are no quorum of four.
// One of the two that are down may: three are.
func (c *cluster) remove(m *member, reason, why string) *step {
	others := c.steadyVoters(m)
	if m.healthy { // It may be what holds the others together.
		others = c.connectedVoters(m)
	}
	if m.voter && others < quorum(len(c.voters())-1) {
		return wait(reason, "%s is to be removed (%s), once the others can keep quorum without it. %s", m.name, why, c.describeObstacles())
	}
	if m.ready() && !c.anotherIsReady(m) {
		return wait(reason, "%s is to be removed (%s), once another Pod is Ready to take its clients.", m.name, why)
	}
	if m.number >= int(c.Status.NextMember) { // With nothing left to show its number, the next member would get it again.
		step := wait(reason, "%s is to be removed (%s), once status has counted it.", m.name, why)
		step.onEtcd = true
		return step
	}
	if m == c.leader {
		return c.changeMembership(c.moveLeader(reason, fmt.Sprintf("it is to be removed (%s)", why)))
	}
	return c.changeMembership(call(etcd.Change{Kind: etcd.Remove, Member: m.listed.ID}, reason, "Removing %s: %s.", m.name, why))
}

// moveLeader hands over before the leader is stopped or removed, which would otherwise stall writes for an election.
// It prefers an heir that has nothing ahead of it, and the oldest, which a shrink takes last.
func (c *cluster) moveLeader(reason, why string) *step {
	fit := func(m *member) bool { return m != c.leader && m.voter && m.steady && c.reachesAll(m) }
	heir := cmp.Or(
		c.first(func(m *member) bool { return fit(m) && m.doomed == "" && c.whyOutdated(m) == "" && !c.bloated(m) }),
		c.first(func(m *member) bool { return fit(m) && m.doomed == "" }),
		c.first(fit))
	if heir == nil {
		return wait(reason, "Waiting for a member that can take over from %s: %s. %s", c.leader.name, why, c.describeObstacles())
	}
	return call(etcd.Change{Kind: etcd.MoveLeader, Member: heir.listed.ID}, reason, "Moving leadership to %s from %s: %s.", heir.name, c.leader.name, why)
}
