package plan

import (
	"github.com/etcd-hook/etcd-hook/sync/state"
)

// leaving names the members that a new Pod need not keep away from. If they counted, then with one member on each node
// all nodes would tie for a replacement, and it would often join a member that stays.
//
// Each learner takes the place of one member, and shrink takes the newest of those to be replaced first.
func leaving(s *state.State, m *state.Member) []string {
	gone := s.All.Where(func(other *state.Member) bool { return other.Gone && other.Pod != nil })
	if m.Voter {
		return gone.Names()
	}
	replaced := s.Voters.Where((*state.Member).ToBeReplaced)
	return append(gone, replaced[max(len(replaced)-len(s.Learners), 0):]...).Names()
}

// mostCrowded returns the newest voter on a node that has the most of them.
func mostCrowded(s *state.State) *state.Member {
	perNode, most := s.Voters.PerNode(), 0
	for _, members := range perNode {
		most = max(most, len(members))
	}
	return s.Voters.Last(func(m *state.Member) bool { return len(perNode[m.Node()]) == most })
}
