package sync

import (
	"cmp"
	"slices"
	"time"

	"github.com/etcd-hook/etcd-hook/children"
)

// lockoutPause is how long a member gets to come back before the next is restarted, when the hook cannot ask it.
const lockoutPause = 15 * time.Second

// whyRecreate names the changes that only a new Pod can take.
func (c *cluster) whyRecreate(m *member) string {
	if m.pod == nil {
		return ""
	}
	if changed := children.ChangedInputs(m.podNote(children.NoteInputs), c.inputs); len(changed) > 0 {
		return list(changed) + " changed"
	}
	if c.certificates.ready && m.trust() != c.certificates.trust {
		return "the trusted CAs changed"
	}
	if m.claim != nil && m.claim.CreationTimestamp.After(m.pod.CreationTimestamp) {
		return "its PVC was made anew, perhaps in another size"
	}
	if m.podNote(children.NoteQuotaKept) != "" && m.report != nil && !c.keepsQuota(m) {
		return "the data fits the lower quota"
	}
	if c.tokenKeyChanged(m) {
		return "the key for login tokens changed"
	}
	return ""
}

// whyOutdated says why a member should be restarted now, if it should.
// One that is to be replaced is restarted only if it is down, since a quorum may be waiting for it.
func (c *cluster) whyOutdated(m *member) string {
	if !m.live() || m.lost != "" || m.doomed != "" && m.report != nil {
		return ""
	}
	if why := c.whyRecreate(m); why != "" && !c.podHoldsData(m) {
		return why
	}
	if version := c.versionFor(m); version != m.podVersion() {
		return "it is to run " + version.String()
	}
	return ""
}

// podHoldsData: a new Pod would not find the data, so only the image can change.
func (c *cluster) podHoldsData(m *member) bool {
	return c.Spec.InMemory() && m.started || m.holdsLastCopy()
}

// restartAhead: the member works, and a restart awaits it, now or once the version path opens.
func (c *cluster) restartAhead(m *member) bool {
	return m.healthy && m.voter && m.doomed == "" && (c.whyRecreate(m) != "" || c.path.held == "" && m.podVersion() != c.path.target)
}

// restart takes two syncs: mark the Pod, then stop it once that mark, and no other, is observed.
//
// A cached Pod may look well when it has just been deleted. But all Pods come through one cache, in order, and a
// stale write is refused, so a request that shows a new mark also shows every restart that came before it.
func (c *cluster) restart(m *member, why string) *step {
	step := wait("Rolling", "Restarting %s: %s.", m.name, why)
	switch marked := c.where((*member).marked); {
	case len(marked) != 1 || marked[0] != m:
		step.mark = m
	case c.versionFor(m) != m.podVersion() && (c.whyRecreate(m) == "" || c.podHoldsData(m)):
		step.upgrade = m
	default:
		step.stop = m
	}
	return step
}

// restartBroken lets a change reach a member that is down, perhaps for the lack of it, and restarts one that is stuck.
// That needs no quorum.
func (c *cluster) restartBroken() *step {
	why := func(m *member) string {
		if c.podHoldsData(m) {
			return c.whyOutdated(m)
		}
		return cmp.Or(c.whyOutdated(m), c.whyStuck(m))
	}
	broken := c.first(func(m *member) bool {
		atWork := c.defragmenting(m) && !c.overdue(m)
		return !m.healthy && !atWork && !c.isGettingNewClaim(m) && why(m) != "" && c.canDoWithout(m)
	})
	if broken == nil {
		return nil
	}
	return c.restart(broken, why(broken))
}

// canDoWithout: a member that does not answer the hook may still be serving, or even leading.
// Either the others can keep quorum, or the kubelet has seen it fail for long enough that this is no stale status.
func (c *cluster) canDoWithout(m *member) bool {
	surelyLearner := !m.voter && (c.view.Quorum || !m.started) // Its objects may not show a promotion yet.
	if surelyLearner || c.leader != nil && m != c.leader && c.connectedVoters(m) >= quorum(len(c.voters())) {
		return true
	}
	stuck := m.trouble() != "" || c.now.Sub(m.pod.CreationTimestamp) > startGrace
	return m.report == nil && (!m.running() && stuck || c.overdue(m)) && (c.leader != nil || !c.view.Quorum)
}

// roll restarts healthy members one at a time, the newest first and the leader last.
func (c *cluster) roll() *step {
	outdated := c.where(func(m *member) bool { return c.whyOutdated(m) != "" })
	if upgrading := c.first((*member).upgrading); upgrading != nil {
		step := wait("Rolling", "Waiting for %s to run %s.", upgrading.name, upgrading.podVersion())
		step.onEtcd = true
		return step
	}
	if len(outdated) == 0 || c.whyRollHeld() != "" {
		return nil
	}
	slices.Reverse(outdated)
	next := outdated[max(slices.IndexFunc(outdated, func(m *member) bool { return m != c.leader }), 0)]
	why, voters := c.whyOutdated(next), len(c.voters())
	// Another's mark is cleared by this answer, as it does not repeat it.
	othersServe := c.connectedVoters(next) == voters-1 && c.anotherIsReady(next)
	switch {
	case voters < minToRestart || !othersServe || c.defragmenting(next):
		return wait("Rolling", "%s is to be restarted (%s), once the others are at rest and ready. %s", next.name, why, c.describeLinks())
	case next == c.leader:
		return c.moveLeader("Rolling", why)
	default:
		return c.restart(next, why)
	}
}

// restartLockedOut is for when the CA's key was lost together with a certificate that it had signed. The replacement is
// one that running members reject, so neither the hook nor a peer can get in, and no health check can gate the restart.
func (c *cluster) restartLockedOut() *step {
	lockedOut := func(m *member) bool {
		return m.live() && !c.podHoldsData(m) && c.certificates.locksOut(m.trust())
	}
	next := cmp.Or(c.first(func(m *member) bool { return lockedOut(m) && m.marked() }), c.first(lockedOut))
	if next == nil {
		return nil
	}
	returning := c.first(func(m *member) bool {
		if !m.live() {
			return m.lost == "" && c.wentDownLately(m)
		}
		return !lockedOut(m) && !m.healthy && c.now.Sub(m.pod.CreationTimestamp) < lockoutPause
	})
	if returning != nil {
		step := wait("Rolling", "Waiting for %s to return before restarting %s, which does not trust the new CA.", returning.name, next.name)
		step.onEtcd = true
		return step
	}
	return c.restart(next, "it does not trust the CA that replaced a lost one")
}
