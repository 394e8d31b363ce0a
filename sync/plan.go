package sync

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
)

// plan picks the one step to take now: that of the first rule which has one. It is a pure function of the cluster.
// Metadata, Secrets, snapshots and the return of a deleted Pod need no step: every answer declares them.
// Nor does compaction, which disturbs no member.
func (c *cluster) plan() *step {
	step := c.firstStep()
	if step.onlyWaits() { // Blocked writes cannot wait for a member, or for anything else.
		return cmp.Or(c.unblockWrites(), step)
	}
	return step
}

func (c *cluster) firstStep() *step {
	for _, rule := range []func() *step{
		c.standBack,
		c.awaitAdoption,
		c.stopOnTotalLoss,
		c.pause,
		c.recover,
		c.found,
		c.park,
		c.restartLockedOut,
		c.restartBroken,
		c.awaitQuorum,
		// From here on, the leader answers and the member list is certain.
		c.disarm,
		c.deposeStalled,
		c.removeDead,
		c.configureAuth,
		c.reconnect,
		c.settleLearners,
		c.finishDowngrade,
		c.shrink,
		c.grow,
		c.awaitMembers,
		// From here on, every member is healthy, and the cluster has the right size unless space holds it back.
		c.finishRecovery,
		c.prepareVersion,
		c.roll,
		c.defragment,
		c.awaitExpansion,
		c.awaitLinks,
		c.holdForSpace,
	} {
		if step := rule(); step != nil {
			return step
		}
	}
	if c.path.held != "" {
		return rest("VersionHeld", "%s", c.path.held)
	}
	return rest(settled, "The cluster is as specified.")
}

const settled = "Settled"

// step is what to do next, and why. The reason and message are what status, the log and the tests show.
type step struct {
	reason, message string
	// resting says that the hook has nothing to wait for.
	resting bool
	// onEtcd says that the wait is for etcd, whose progress causes no event in Kubernetes.
	onEtcd bool

	// At most one of these is set.
	change     *etcd.Change
	mark       *member // announce its restart
	stop       *member // leave its Pod out, so that it is made anew
	upgrade    *member // change its image in place
	defragment *member
	founders   []string
	recovery   *v1alpha1.Recovery
	restore    bool
	park       bool

	// What came of the change.
	done bool
	err  error
}

// acts reports whether the step does more than wait. A restart counts when it is announced.
func (s *step) acts() bool {
	return s.change != nil && !errors.Is(s.err, etcd.ErrTooSoon) || s.mark != nil || s.defragment != nil ||
		s.founders != nil || s.recovery != nil || s.restore || s.park
}

// onlyWaits reports whether the step changes nothing.
func (s *step) onlyWaits() bool { return !s.acts() && s.stop == nil && s.upgrade == nil }

// wait returns a step that does nothing, unless the caller adds to it.
func wait(reason, format string, args ...any) *step {
	return &step{reason: reason, message: fmt.Sprintf(format, args...)}
}

// rest is a wait that only the user can end.
func rest(reason, format string, args ...any) *step {
	s := wait(reason, format, args...)
	s.resting = true
	return s
}

func call(change etcd.Change, reason, format string, args ...any) *step {
	s := wait(reason, format, args...)
	s.change, s.onEtcd = &change, true
	return s
}

func (c *cluster) standBack() *step {
	if c.DeletionTimestamp == nil {
		return nil
	}
	return rest("Deleting", "The cluster is being deleted.")
}

func (c *cluster) pause() *step {
	if !c.Spec.Paused {
		return nil
	}
	return rest("Paused", "Membership and Pods stay as they are. Set spec.paused to false to go on.")
}

func (c *cluster) awaitQuorum() *step {
	if c.leader != nil {
		return nil
	}
	reason, remedy := "WaitingForQuorum", ""
	if !c.formed {
		reason = "Founding"
	}
	if !c.formed && len(c.where(func(m *member) bool { return m.lost == "" })) < quorum(len(c.voters())) {
		remedy = "Too few founders are left. Delete this EtcdCluster and its PVCs, and create it again."
	}
	return wait(reason, "Waiting for a leader. %s %s", c.describeUnhealthy(), remedy)
}

func (c *cluster) awaitMembers() *step {
	if c.first(func(m *member) bool { return !m.healthy }) == nil {
		return nil
	}
	return wait("WaitingForMembers", "Waiting for every member to be healthy. %s", c.describeUnhealthy())
}
