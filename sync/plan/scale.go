package plan

import (
	"time"

	"github.com/etcd-hook/etcd-hook/internal/clock"
	"github.com/etcd-hook/etcd-hook/sync/describe"
	"github.com/etcd-hook/etcd-hook/sync/state"
)

const (
	// minToRestart is the smallest cluster that keeps quorum while a member restarts.
	minToRestart = 3
	// startGrace is how long a member that is on its way up is not taken for the unhealthy one in a shrink.
	startGrace = time.Minute
)

// stayingVoters counts the voters that are not to be replaced.
func stayingVoters(s *state.State) int {
	return len(s.Voters) - s.Voters.Count((*state.Member).ToBeReplaced)
}

// wantedVoters is the number of staying voters to aim for now.
func wantedVoters(s *state.State) int {
	switch replicas := int(*s.Spec.Replicas); {
	case replicas == 0: // Parking waits for a replacement.
		return max(stayingVoters(s), min(len(s.Voters), minToRestart))
	case replicas < minToRestart && rollIsAhead(s):
		return minToRestart // A cluster of one or two borrows members for the roll.
	default:
		return replicas
	}
}

// rollIsAhead reports whether a restart awaits a working voter, now or once etcd is ready for the new version.
func rollIsAhead(s *state.State) bool {
	return s.Voters.Any(func(m *state.Member) bool {
		versionChanges := s.Versions.Held == "" && m.PodVersion != s.Versions.Target
		return m.Healthy && !m.ToBeReplaced() && (m.RecreateReason != "" || versionChanges)
	})
}

// shrink removes one voter: first those to be replaced, then the unhealthy, then one that shares a node.
func shrink(s *state.State) *Step {
	if len(s.Voters) <= wantedVoters(s) {
		return nil
	}
	if m := s.Voters.Last((*state.Member).ToBeReplaced); m != nil {
		return remove(s, m, "Replacing", m.ReplaceReason)
	}
	if s.Members.Any(func(m *state.Member) bool { return comingUp(s, m) }) {
		return wait("Shrinking", "Waiting for members to come up before choosing which to remove. %s",
			describe.Unhealthy(s))
	}
	if m := s.Voters.Last(func(m *state.Member) bool { return !m.Healthy }); m != nil {
		return remove(s, m, "Shrinking", "the cluster is too large, and it is unhealthy")
	}
	return remove(s, mostCrowded(s), "Shrinking", "the cluster is too large")
}

// comingUp reports whether a member is down for a wake or a restart, and has shown no sign of trouble.
func comingUp(s *state.State, m *state.Member) bool {
	if m.Steady {
		return false
	}
	// How a Pod or a process ends says nothing of the one that follows it.
	if between := !m.Live() || m.Marked() || m.PodVersion != m.Ran; between {
		return wentDownLately(s, m)
	}
	return m.Trouble == "" && s.Now.Sub(m.Pod.CreationTimestamp) < startGrace
}

// wentDownLately counts from the member's own stop, however long the change that led to it has taken.
// A parked member stopped long ago, so it counts from the wake.
func wentDownLately(s *state.State, m *state.Member) bool {
	return s.Now.Sub(clock.Later(m.DownSince, s.Previous.ChangeBegan)) < startGrace
}
