package plan

import (
	"cmp"
	"slices"
	"time"

	"github.com/etcd-hook/etcd-hook/sync/describe"
	"github.com/etcd-hook/etcd-hook/sync/state"
)

// lockoutPause is how long a member gets to come back before the next is restarted, when the hook cannot ask it.
const lockoutPause = 15 * time.Second

// whyOutdated says why a member should be restarted now, if it should.
// One that is to be replaced is restarted only if it is down, since a quorum may be waiting for it.
func whyOutdated(m *state.Member) string {
	switch servesUntilReplaced := m.ToBeReplaced() && m.Report != nil; {
	case !m.Live() || m.Lost != "" || servesUntilReplaced:
		return ""
	case m.RecreateReason != "" && !m.PodHoldsData:
		return m.RecreateReason
	case m.WantedVersion != m.PodVersion:
		return "it is to run " + m.WantedVersion.String()
	default:
		return ""
	}
}

// restart takes two syncs: mark the Pod, then stop it once that mark, and no other, is observed.
//
// A cached Pod may look well when it has just been deleted. But all Pods come through one cache, in order, and a
// stale write is refused, so a request that shows a new mark also shows every restart that came before it.
func restart(s *state.State, m *state.Member, why string) *Step {
	var action Action
	switch marked := s.Members.Where((*state.Member).Marked); {
	case len(marked) != 1 || marked[0] != m:
		action = MarkForRestart{m.Name}
	case m.WantedVersion != m.PodVersion && (m.RecreateReason == "" || m.PodHoldsData):
		action = ChangeImage{m.Name}
	default:
		action = RecreatePod{m.Name}
	}
	return act(action, "Rolling", "Restarting %s: %s.", m.Name, why)
}

// restartBroken lets a change reach a member that is down, perhaps for the lack of it, and restarts one that is stuck.
// That needs no quorum.
func restartBroken(s *state.State) *Step {
	for _, m := range s.Members.Unhealthy() {
		why := whyOutdated(m)
		if why == "" && !m.PodHoldsData {
			why = whyStuck(m)
		}
		atWork := m.Defragmenting && !m.Hung
		if why != "" && !atWork && !isGettingNewClaim(s, m) && canDoWithout(s, m) {
			return restart(s, m, why)
		}
	}
	return nil
}

// isGettingNewClaim reports whether a founder's Pod must stay for now, as the proof that allows a new PVC.
func isGettingNewClaim(s *state.State, m *state.Member) bool {
	needsClaim := m.Claim == nil || m.Claim.Terminating() || m.WrongClass
	return !s.Spec.InMemory() && m.MayGetNewClaim && needsClaim
}

// canDoWithout is about a member that does not answer the hook, and so may still be serving, or even leading.
// Either the others can keep quorum, or the kubelet has seen it fail for long enough that this is no stale status.
func canDoWithout(s *state.State, m *state.Member) bool {
	surelyLearner := !m.Voter && (s.View.Quorum || !m.Started) // Its objects may not show a promotion yet.
	anotherLeads := s.Leader != nil && m != s.Leader
	if surelyLearner || anotherLeads && s.Links.ConnectedVoters(m) >= s.Majority() {
		return true
	}
	failsToStart := !m.Running() && (m.Trouble != "" || s.Now.Sub(m.Pod.CreationTimestamp) > startGrace)
	mayLead := s.Leader == nil && s.View.Quorum
	return m.Report == nil && (failsToStart || m.Hung) && !mayLead
}

// roll restarts healthy members one at a time, the newest first and the leader last.
func roll(s *state.State) *Step {
	if upgrading := s.Members.First((*state.Member).Upgrading); upgrading != nil {
		return poll("Rolling", "Waiting for %s to run %s.", upgrading.Name, upgrading.PodVersion)
	}
	outdated := s.Members.Where(func(m *state.Member) bool { return whyOutdated(m) != "" })
	if len(outdated) == 0 || whyRollHeld(s) != "" {
		return nil
	}
	next := cmp.Or(outdated.First((*state.Member).AwaitsSidecar),
		outdated.Last(func(m *state.Member) bool { return m != s.Leader }), outdated[0])
	why, voters := whyOutdated(next), len(s.Voters)
	// Another's mark is cleared by this answer, as it does not repeat it.
	othersTakeClients := anotherIsReady(s, next) && !s.Members.Any((*state.Member).AwaitsSidecar)
	othersServe := s.Links.ConnectedVoters(next) == voters-1 && (othersTakeClients || next.AwaitsSidecar())
	switch {
	case voters < minToRestart || !othersServe || next.Defragmenting:
		return wait("Rolling", "%s is to be restarted (%s), once the others are at rest and ready. %s %s",
			next.Name, why, describe.Links(s), describe.Sidecars(s))
	case next == s.Leader:
		return moveLeader(s, "Rolling", why)
	default:
		return restart(s, next, why)
	}
}

// restartLockedOut is for when the CA's key was lost together with a certificate that it had signed. Running members
// reject the replacement, so neither the hook nor a peer can get in, and no health check can gate the restart.
func restartLockedOut(s *state.State) *Step {
	lockedOut := s.Members.Where(func(m *state.Member) bool {
		return m.Live() && !m.PodHoldsData && s.Certificates.LocksOut(m.PodRecord.Created.Trust)
	})
	if len(lockedOut) == 0 {
		return nil
	}
	next := cmp.Or(lockedOut.First((*state.Member).Marked), lockedOut[0])
	returning := s.Members.First(func(m *state.Member) bool {
		if !m.Live() {
			return m.Lost == "" && wentDownLately(s, m)
		}
		return !slices.Contains(lockedOut, m) && !m.Healthy && s.Now.Sub(m.Pod.CreationTimestamp) < lockoutPause
	})
	if returning != nil {
		return poll("Rolling", "Waiting for %s to return before restarting %s, which does not trust the new CA.",
			returning.Name, next.Name)
	}
	return restart(s, next, "it does not trust the CA that replaced a lost one")
}
