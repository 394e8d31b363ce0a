package state

import (
	"slices"
	"time"
)

const (
	// staleBelief is how long a member may go on believing in a connection to a process that has ended.
	staleBelief = 10 * time.Second
	// dnsLag is how long DNS usually caches, and the time that Kubernetes takes to publish an address.
	dnsLag = 32 * time.Second
	// DNSPatience is twice the time for which DNS usually caches.
	DNSPatience = time.Minute
)

// Links says which voters reach each other.
//
// Following the leader does not show that. A recreated Pod has a new address, and DNS may give out the old one for
// 30 s. The Pod still works, since it dials the others. But two such Pods cannot find each other, so they have no
// quorum once the leader stops.
type Links struct {
	leader *Member
	voters Members
	now    time.Time
}

// linked reports whether two healthy voters are known to reach each other. One connection serves both directions.
func (l Links) linked(a, b *Member) bool {
	if a == l.leader || b == l.leader {
		return true // The other's linearizable read went through the leader.
	}
	return l.sees(a, b) || l.sees(b, a)
}

// sees trusts a member's word only if it cannot be about the other's previous process.
func (l Links) sees(m, other *Member) bool {
	current := !other.RunningSince().After(m.RunningSince()) || l.now.Sub(other.RunningSince()) > staleBelief
	return current && m.Metrics != nil && slices.Contains(m.Metrics.Peers, other.Listed.ID)
}

// ConnectedVoters counts the most steady voters, other than this one, of which each reaches all the others.
func (l Links) ConnectedVoters(except *Member) int {
	return l.largestGroup(l.voters.Steady().Without(except))
}

func (l Links) largestGroup(members Members) int {
	a, b := l.findUnlinked(members)
	if a == nil {
		return len(members)
	}
	return max(l.largestGroup(members.Without(a)), l.largestGroup(members.Without(b)))
}

func (l Links) findUnlinked(members Members) (a, b *Member) {
	for i, a := range members {
		for _, b := range members[i+1:] {
			if !l.linked(a, b) {
				return a, b
			}
		}
	}
	return nil, nil
}

// Unproven returns two healthy voters that are not known to reach each other, or nil.
func (l Links) Unproven() (a, b *Member) { return l.findUnlinked(l.voters.Healthy()) }

// Cut returns two healthy voters whose metrics show no connection between them, or nil.
func (l Links) Cut() (a, b *Member) {
	return l.findUnlinked(l.voters.Where(func(m *Member) bool { return m.Healthy && m.Metrics != nil }))
}

// ReachesAll reports whether no healthy voter would be cut off if this member led.
func (l Links) ReachesAll(m *Member) bool {
	return !l.voters.Any(func(other *Member) bool { return other.Healthy && other != m && !l.linked(m, other) })
}

// CanBeDialled reports whether DNS has had time to learn the address of a member's Pod. A link does not show that,
// since it may have been dialled from that Pod. A launcher starts a member's first Pod only once DNS has it.
func (l Links) CanBeDialled(m *Member) bool {
	hasAddressSince := m.RunningSince()
	if m.Container().RestartCount > 0 {
		hasAddressSince = m.Pod.CreationTimestamp
	}
	return m.PodRecord.Launch.Program != "" || l.now.Sub(hasAddressSince) >= dnsLag
}

// RestartedLately reports whether DNS may still have an old address of any of the members.
func (l Links) RestartedLately(members ...*Member) bool {
	return Members(members).Any(func(m *Member) bool { return l.now.Sub(m.RunningSince()) < DNSPatience })
}
