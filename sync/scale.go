package sync

import (
	"slices"
	"time"
)

const (
	// minToRestart is the smallest cluster that keeps quorum while a member restarts.
	minToRestart = 3
	// startGrace is how long a member that is on its way up is not taken for the unhealthy one in a shrink.
	startGrace = time.Minute
)

// keepers are the voters that are not to be replaced.
func (c *cluster) keepers() int {
	return len(c.where(func(m *member) bool { return m.voter && m.doomed == "" }))
}

// size is the number of keepers to aim for now.
func (c *cluster) size() int {
	replicas := int(*c.Spec.Replicas)
	switch {
	case replicas == 0: // Parking waits for a replacement.
		return max(c.keepers(), min(len(c.voters()), minToRestart))
	case replicas < minToRestart && c.first(c.restartAhead) != nil:
		return minToRestart // A cluster of one or two borrows members for the roll.
	default:
		return replicas
	}
}

// shrink removes one voter: first those to be replaced, then the unhealthy, then the newest.
func (c *cluster) shrink() *step {
	voters := c.voters()
	if len(voters) <= c.size() {
		return nil
	}
	slices.Reverse(voters)
	if i := slices.IndexFunc(voters, func(m *member) bool { return m.doomed != "" }); i >= 0 {
		return c.remove(voters[i], "Replacing", voters[i].doomed)
	}
	if c.first(c.comingUp) != nil {
		return wait("Shrinking", "Waiting for members to come up before choosing which to remove. %s", c.describeUnhealthy())
	}
	if i := slices.IndexFunc(voters, func(m *member) bool { return !m.healthy }); i >= 0 {
		return c.remove(voters[i], "Shrinking", "the cluster is too large, and it is unhealthy")
	}
	return c.remove(voters[0], "Shrinking", "the cluster is too large")
}

// comingUp: it is down for a wake or a restart, and has shown no sign of trouble.
func (c *cluster) comingUp(m *member) bool {
	if m.steady {
		return false
	}
	// How a Pod or a process ends says nothing of the one that follows it.
	if between := !m.live() || m.marked() || m.podVersion() != m.ran; between {
		return c.wentDownLately(m)
	}
	return m.trouble() == "" && c.now.Sub(m.pod.CreationTimestamp) < startGrace
}

// wentDownLately counts from the member's own stop, however long the change that led to it has taken.
// A parked member stopped long ago, so it counts from the wake.
func (c *cluster) wentDownLately(m *member) bool {
	return c.now.Sub(later(c.downSince(m), c.progressingSince())) < startGrace
}
