package plan

import (
	"cmp"

	"github.com/etcd-hook/etcd-hook/children/pod"
	"github.com/etcd-hook/etcd-hook/sync/describe"
	"github.com/etcd-hook/etcd-hook/sync/state"
)

// whyStuck says why only a new process or Pod can mend a member whose spec has not changed.
func whyStuck(m *state.Member) string {
	if launcherFails(m) && !m.Reserved {
		return "the hook's image does not run there, so it starts without"
	}
	failing := m.Voter && m.Live() && !m.Healthy && !m.Ready()
	if !failing || m.Lost != "" || m.Corrupt {
		return ""
	}
	hangs := m.Hung && (m.Report == nil || m.Defragmenting)
	if m.Stalled || hangs {
		return "it has stopped serving"
	}
	if m.Report == nil && !m.PodHoldsData && killedWhileStarting(m) {
		return "its Pod gives etcd too little time to open its database"
	}
	return ""
}

// killedWhileStarting reports whether a liveness probe without an initial delay seems to have ended its process.
// The exit code of a killed process depends on how far etcd got, so only how long it ran tells.
func killedWhileStarting(m *state.Member) bool {
	probe := m.Pod.Spec.Container(pod.EtcdContainer).LivenessProbe
	exit := cmp.Or(m.Container().State.Terminated, m.Container().LastState.Terminated)
	if probe == nil || probe.InitialDelaySeconds != 0 || exit == nil {
		return false
	}
	return exit.ExitCode != 0 && exit.Reason != "OOMKilled" && exit.FinishedAt.Sub(exit.StartedAt) > state.StalledAfter
}

// deposeStalled lets a leader that goes on sending heartbeats, but cannot serve, be restarted like any member.
func deposeStalled(s *state.State) *Step {
	if why := whyStuck(s.Leader); why != "" && s.Links.ConnectedVoters(s.Leader) >= s.Majority() {
		return moveLeader(s, "Rolling", why)
	}
	return nil
}

// removeDead goes before adding, which needs a quorum of the larger cluster to be up.
func removeDead(s *state.State) *Step {
	dead := cmp.Or(
		s.Members.First(func(m *state.Member) bool { return m.Lost != "" }),
		// One that is Ready and has merely missed an answer is still a good copy, so its replacement joins first.
		s.Voters.First(func(m *state.Member) bool { return m.ToBeReplaced() && !m.Healthy && !m.Ready() }))
	if dead == nil {
		return nil
	}
	return remove(s, dead, "Replacing", dead.ReplaceReason)
}

// reconnect restarts one of two followers that started together, and still report no connection once DNS has caught
// up. If a message to a peer's old address fails after the new one is connected, etcd takes the peer for disconnected
// for good. Afterwards the two have not started together, so a real fault of the network causes no second restart.
func reconnect(s *state.State) *Step {
	a, b := s.Links.Cut()
	if a == nil {
		return nil
	}
	startedTogether := a.RunningSince().Sub(b.RunningSince()).Abs() < state.DNSPatience
	lasts := !s.Links.RestartedLately(a, b) && s.Now.Sub(s.Previous.ChangeBegan) > state.DNSPatience
	othersAreSteady := len(s.Voters.Steady().Without(b)) == len(s.Voters)-1
	othersServe := othersAreSteady && s.Links.ConnectedVoters(b) >= s.Majority()
	canStop := othersServe && !b.PodHoldsData && !b.Defragmenting
	if !startedTogether || !lasts || !canStop {
		return nil
	}
	return restart(s, b, "it reports no connection to "+a.Name)
}

// awaitLinks keeps a cluster from counting as settled while the loss of its leader could cost it its quorum.
func awaitLinks(s *state.State) *Step {
	cut, _ := s.Links.Cut()
	a, b := s.Links.Unproven()
	inDoubt := a != nil && s.Links.RestartedLately(a, b) && !s.Previous.OnlyRelabelling
	if cut == nil && !inDoubt {
		return nil
	}
	return wait("WaitingForMembers", "%s", describe.Links(s))
}
