package sync

import (
	"fmt"
	"slices"
	"time"

	"github.com/etcd-hook/etcd-hook/children"
)

// Following the leader does not show that two members can reach each other. A recreated Pod has a new address, and
// DNS may give out the old one for 30 s. It still works, since it dials the others. But two such Pods cannot find each
// other, so they have no quorum once the leader stops.

const (
	// staleBelief is how long a member may go on believing in a connection to a process that has ended.
	staleBelief = 10 * time.Second
	// dnsPatience is twice the time for which DNS usually caches.
	dnsPatience = time.Minute
)

// linked reports whether two healthy voters are known to reach each other. One connection is enough for both directions.
func (c *cluster) linked(a, b *member) bool {
	if a == c.leader || b == c.leader {
		return true // The other's linearizable read went through the leader.
	}
	return c.sees(a, b) || c.sees(b, a)
}

// sees trusts a member's word only if it cannot be about the other's previous process.
func (c *cluster) sees(m, other *member) bool {
	current := !other.runningSince().After(m.runningSince()) || c.now.Sub(other.runningSince()) > staleBelief
	return current && m.metrics != nil && slices.Contains(m.metrics.Peers, other.listed.ID)
}

// connectedVoters counts the most steady voters, other than this one, of which each reaches all the others.
func (c *cluster) connectedVoters(except *member) int {
	return c.largestLinkedGroup(c.where(func(m *member) bool { return m != except && m.voter && m.steady }))
}

func (c *cluster) largestLinkedGroup(members []*member) int {
	a, b := c.findUnlinked(members)
	if a == nil {
		return len(members)
	}
	without := func(out *member) int {
		return c.largestLinkedGroup(slices.DeleteFunc(slices.Clone(members), func(m *member) bool { return m == out }))
	}
	return max(without(a), without(b))
}

// findUnlinked returns two of the members that are not known to reach each other, or nil.
func (c *cluster) findUnlinked(members []*member) (a, b *member) {
	for i, a := range members {
		for _, b := range members[i+1:] {
			if !c.linked(a, b) {
				return a, b
			}
		}
	}
	return nil, nil
}

func (c *cluster) healthyVoters() []*member {
	return c.where(func(m *member) bool { return m.voter && m.healthy })
}

// reachesAll: were it to lead, no healthy voter would be cut off.
func (c *cluster) reachesAll(m *member) bool {
	return !slices.ContainsFunc(c.healthyVoters(), func(other *member) bool { return other != m && !c.linked(m, other) })
}

// findCut returns two healthy voters whose metrics show no connection between them, or nil.
func (c *cluster) findCut() (a, b *member) {
	return c.findUnlinked(slices.DeleteFunc(c.healthyVoters(), func(m *member) bool { return m.metrics == nil }))
}

// describeLinks says why the healthy voters do not all count.
func (c *cluster) describeLinks() string {
	if a, b := c.findCut(); a != nil {
		return fmt.Sprintf("%s and %s cannot reach each other, which after a restart lasts as long as DNS caches. "+
			"If it lasts longer, check the network between them, and then delete Pod %[2]s.", a.name, b.name)
	}
	if a, b := c.findUnlinked(c.healthyVoters()); a != nil {
		return fmt.Sprintf("It is not known yet whether %s and %s reach each other. If this lasts, let the hook through to their port %d.",
			a.name, b.name, children.MetricsPort)
	}
	return ""
}

// awaitLinks keeps a cluster from counting as settled while the loss of its leader could cost it its quorum.
func (c *cluster) awaitLinks() *step {
	cut, _ := c.findCut()
	a, b := c.findUnlinked(c.healthyVoters())
	inDoubt := a != nil && c.restartedLately(a, b) && !c.onlyRelabelling()
	if cut == nil && !inDoubt {
		return nil
	}
	return wait("WaitingForMembers", "%s", c.describeLinks())
}

// reconnect restarts one of two followers that started together, and still report no connection once DNS has caught up.
// If a message to a peer's old address fails after the new one is connected, etcd takes the peer for disconnected for good.
// Afterwards the two have not started together, so a real fault of the network causes no second restart.
func (c *cluster) reconnect() *step {
	a, b := c.findCut()
	if a == nil {
		return nil
	}
	startedTogether := a.runningSince().Sub(b.runningSince()).Abs() < dnsPatience
	lasts := !c.restartedLately(a, b) && c.now.Sub(c.progressingSince()) > dnsPatience
	voters := len(c.voters())
	othersServe := c.steadyVoters(b) == voters-1 && c.connectedVoters(b) >= quorum(voters)
	canStop := othersServe && !c.podHoldsData(b) && !c.defragmenting(b)
	if !startedTogether || !lasts || !canStop {
		return nil
	}
	return c.restart(b, "it reports no connection to "+a.name)
}

func (c *cluster) restartedLately(a, b *member) bool {
	return c.now.Sub(later(a.runningSince(), b.runningSince())) < dnsPatience
}

func (c *cluster) linkProblem() *problem {
	a, b := c.findCut()
	if a == nil || c.restartedLately(a, b) {
		return nil
	}
	return &problem{"MembersDisconnected", c.describeLinks()}
}
