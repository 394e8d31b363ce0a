package plan

import (
	"cmp"

	"github.com/etcd-hook/etcd-hook/children/naming"
	"github.com/etcd-hook/etcd-hook/children/pod"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
	"github.com/etcd-hook/etcd-hook/sync/describe"
	"github.com/etcd-hook/etcd-hook/sync/pods"
	"github.com/etcd-hook/etcd-hook/sync/state"
)

// roomForLearner reports whether one more learner is needed, and can be added now. Learners join in batches, because
// one that starts while the member list changes exits.
func roomForLearner(s *state.State) bool {
	voters, batch := len(s.Voters), 1
	if s.Versions.Floor > 5 && s.Versions.Target.Minor > 5 {
		batch = pod.MaxLearners
	}
	needed := len(s.Learners) < min(batch, wantedVoters(s)-stayingVoters(s))
	allowed := s.Leader != nil && !s.Spec.Paused && len(s.UnknownMembers) == 0
	batchIsOpen := !s.Learners.Any(func(m *state.Member) bool { return m.Pod != nil || m.Started })
	// The hook need not reach a member that is to go, or it could never be replaced. A learner costs no quorum.
	up := s.Voters.Count(func(m *state.Member) bool { return m.Steady || m.ToBeReplaced() && m.Ready() })
	enoughAreUp := voters == 1 || up >= state.Majority(voters+1)
	return needed && allowed && batchIsOpen && enoughAreUp && whyGrowthHeld(s) == ""
}

// grow adds one learner. etcd goes first, so a PVC that it does not list never joined.
func grow(s *state.State) *Step {
	if stayingVoters(s) >= wantedVoters(s) || whyGrowthHeld(s) != "" {
		return nil
	}
	name, reason, why := s.MemberName(s.NextMember), "Growing", "the cluster is too small"
	if old := s.Members.Last((*state.Member).ToBeReplaced); old != nil {
		reason, why = "Replacing", "it replaces "+old.Name+", as "+old.ReplaceReason
	} else if len(s.Voters) >= int(*s.Spec.Replicas) {
		why = "a restart needs three members to keep quorum"
	}
	if !roomForLearner(s) {
		return changeMembership(s, wait(reason,
			"A member is to be added, once enough of the others are healthy. %s", describe.Unhealthy(s)))
	}
	add := etcd.Change{Kind: etcd.AddLearner, PeerURL: naming.ReservedURL(name)}
	return changeMembership(s, call(add, reason, "Adding %s as a learner: %s.", name, why))
}

// settleLearners promotes or removes each learner, before any other change of size.
func settleLearners(s *state.State) *Step {
	learners := s.Learners
	if len(learners) == 0 || roomForLearner(s) {
		return nil
	}
	learner := func(test func(*state.State, *state.Member) bool) *state.Member {
		return learners.First(func(m *state.Member) bool { return test(s, m) })
	}
	if m := learners.First((*state.Member).ToBeReplaced); m != nil {
		return remove(s, m, "Replacing", m.ReplaceReason)
	}
	if stayingVoters(s)+len(learners) > wantedVoters(s) {
		unhealthy := learners.First(func(m *state.Member) bool { return !m.Healthy })
		return remove(s, cmp.Or(unhealthy, learners[len(learners)-1]), "Shrinking", "it is no longer needed")
	}
	if m := learner(readyToVote); m != nil {
		promote := etcd.Change{Kind: etcd.Promote, Member: m.Listed.ID}
		return changeMembership(s, call(promote, "Growing", "Promoting %s to a voter.", m.Name))
	}
	if step := readdress(s); step != nil {
		return step
	}
	if steady := learners.Steady(); len(steady) > 0 {
		return wait("Growing", "Waiting for the objects of %s to show that it has started. %s",
			steady[0].Name, describe.SeeEvents(s))
	}
	if m := learner(refusedByDowngrade); m != nil {
		return call(etcd.Change{Kind: etcd.CancelDowngrade}, "Growing",
			"Ending etcd's downgrade mode, in which %s cannot join.", m.Name)
	}
	return cmp.Or(makeRoom(s, learners[0]), wait("Growing", "Waiting for a learner to catch up. %s %s",
		describe.Unhealthy(s), KeptClaimAdvice(s, learners[0])))
}

// readyToVote reports whether a learner has caught up, can no longer start on an empty volume, and is counted by the
// disruption budget.
func readyToVote(s *state.State, m *state.Member) bool {
	if !m.Steady {
		return false
	}
	idIsRecorded := m.PodRecord.MemberID == m.ID && (s.Spec.InMemory() || m.ClaimRecord.MemberID == m.ID)
	budgetIsReady := s.Children.Budgets[s.Cluster] == nil || inBudget(s, m)
	return m.CannotBootstrap() && idIsRecorded && budgetIsReady
}

// makeRoom removes a live member before its replacement has joined, if that is known to give the replacement a node.
// A Pod also finds none for a missing StorageClass, or while an autoscaler starts one. A good copy would then go for
// nothing.
func makeRoom(s *state.State, learner *state.Member) *Step {
	old, voters := s.Members.Last((*state.Member).ToBeReplaced), len(s.Voters)
	canSpareOne := voters >= max(wantedVoters(s), minToRestart) && len(s.Voters.Steady()) == voters
	if old == nil || pods.UnschedulableFor(learner.Pod, s.Now) < state.CrowdedAfter || !canSpareOne {
		return nil
	}
	if crowdedOut(s, learner) {
		return remove(s, old, "Replacing", old.ReplaceReason+", and its replacement finds no node")
	}
	return wait("Replacing", "%s stays until its replacement has joined. %s Correct that, or add a node. "+
		"If %[1]s itself takes the room, delete its Pod and any PVC.", old.Name, describe.Unhealthy(s))
}
