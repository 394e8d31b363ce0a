package plan

import (
	"cmp"
	"fmt"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
	"github.com/etcd-hook/etcd-hook/sync/describe"
	"github.com/etcd-hook/etcd-hook/sync/state"
)

// changeMembership holds a change back unless the request is as new as etcd's member list. A request from before
// a member joined or left would otherwise take it for lost, or act on a number of replicas that no longer holds.
func changeMembership(s *state.State, change *Step) *Step {
	if len(s.UnknownMembers) > 0 {
		return rest("UnknownMember", "%s", describe.UnknownMember(s))
	}
	if m := s.All.First(resourceLags); m != nil {
		return wait(change.Reason, "Waiting for EtcdMember/%s to catch up. %s", m.Name, describe.SeeEvents(s))
	}
	return change
}

// resourceLags reports whether a member's EtcdMember differs from what etcd says.
func resourceLags(m *state.Member) bool {
	switch {
	case m.Resource == nil:
		return !m.Gone
	case m.Resource.Terminating():
		return false // Someone's finalizer holds it, and Metacontroller no longer updates it.
	default:
		showsVoter := m.Resource.Spec.Role != v1alpha1.Learner
		return m.Gone || m.Resource.Spec.ID != m.ID || showsVoter != m.Voter
	}
}

// counted reports whether status keeps a member's number from being used again, once nothing else shows it.
func counted(s *state.State, m *state.Member) bool { return m.Number < int(s.Status.NextMember) }

// anotherIsReady reports whether the client Service has an endpoint besides this member.
func anotherIsReady(s *state.State, m *state.Member) bool {
	return s.Members.Any(func(other *state.Member) bool { return other != m && other.Ready() })
}

// remove takes a member out, if the others can do without it. Its PVC then goes too.
//
// With five voters of which two are down, a third may not go: two steady voters are no quorum of four.
// One of the two that are down may: three are.
func remove(s *state.State, m *state.Member, reason, why string) *Step {
	others := len(s.Voters.Steady().Without(m))
	if m.Healthy { // It may be what holds the others together.
		others = s.Links.ConnectedVoters(m)
	}
	switch {
	case m.Voter && others < state.Majority(len(s.Voters)-1):
		return wait(reason, "%s is to be removed (%s), once the others can keep quorum without it. %s",
			m.Name, why, describe.Obstacles(s))
	case m.Ready() && !anotherIsReady(s, m):
		return wait(reason, "%s is to be removed (%s), once another Pod is Ready to take its clients.", m.Name, why)
	case m.Ready() && why == m.RecreateReason && s.Members.Any((*state.Member).AwaitsSidecar): // A roll in memory.
		return wait(reason, "%s is to be removed (%s), once the others are ready. %s",
			m.Name, why, describe.Sidecars(s))
	case !counted(s, m):
		return poll(reason, "%s is to be removed (%s), once status has counted it.", m.Name, why)
	case claimLacksRecord(s, m):
		return wait(reason, "%s is to be removed (%s), once its PVC is marked to stay. %s",
			m.Name, why, describe.SeeEvents(s))
	case m == s.Leader:
		return changeMembership(s, moveLeader(s, reason, fmt.Sprintf("it is to be removed (%s)", why)))
	default:
		change := etcd.Change{Kind: etcd.Remove, Member: m.Listed.ID}
		return changeMembership(s, call(change, reason, "Removing %s: %s.", m.Name, why))
	}
}

// moveLeader hands over before the leader is stopped or removed, which would otherwise stall writes for an election.
// It prefers a successor that has nothing ahead of it, and the oldest, which a shrink takes last.
func moveLeader(s *state.State, reason, why string) *Step {
	others := s.Voters.Steady().Without(s.Leader)
	fit := others.Where(s.Links.ReachesAll)
	if len(fit) == 0 && s.Leader.Corrupt && !s.Links.RestartedLately(others...) {
		fit = others // Its alarm blocks every client already, and who follows the next leader shows the links.
	}
	if len(fit) == 0 {
		return wait(reason, "Waiting for a member that can take over from %s: %s. %s",
			s.Leader.Name, why, describe.Obstacles(s))
	}
	// Followers dial the leader to renew their clients' leases, which would run out if that failed.
	if dialled := fit.Where(s.Links.CanBeDialled); len(dialled) > 0 {
		fit = dialled
	} else if s.Leader.Healthy && !s.Leader.Corrupt {
		return wait(reason, "%s is to hand leadership over (%s), once DNS has had 30 s to learn the new address of "+
			"another member.", s.Leader.Name, why)
	}
	stays := func(m *state.Member) bool { return !m.ToBeReplaced() }
	undisturbed := func(m *state.Member) bool { return stays(m) && whyOutdated(m) == "" && !bloated(s, m) }
	successor := cmp.Or(fit.First(undisturbed), fit.First(stays), fit[0])
	return call(etcd.Change{Kind: etcd.MoveLeader, Member: successor.Listed.ID}, reason,
		"Moving leadership to %s from %s: %s.", successor.Name, s.Leader.Name, why)
}
