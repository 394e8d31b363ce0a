package sync

import (
	"cmp"
	"slices"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
)

// declare lists every child that should exist after the step. Whatever it leaves out is deleted.
func (c *cluster) declare(step *step) *children.Set {
	set := c.declareShared()
	for _, m := range c.members {
		if !m.gone {
			set.Member(m.name, c.facts(m), m.node())
		}
		if c.keepsClaim(m) {
			set.Claim(c.volume(m))
		}
		if c.keepsPod(m, step) {
			set.Pod(c.memberPod(m, step))
		}
	}

	if c.keepsRestorePod(step) {
		set.RestorePod(c.MemberName(0), c.image, c.path.target.String(), c.restoreInputs(), c.restoreBudget())
	}
	if c.keepsDefragPod(step) {
		set.DefragPod(cmp.Or(step.defragment, &member{}).name, c.image, len(c.voters()) == 1)
	}
	for _, slot := range c.backups.slots {
		set.Snapshot(slot)
	}
	set.KeepStrangers()
	c.awaitCertificates(set)
	return set
}

// declareShared starts a set with what belongs to no one member.
func (c *cluster) declareShared() *children.Set {
	set := children.NewSet(c.EtcdCluster, c.have, c.related)
	set.Services(c.closedToClients())
	set.ServiceAccount()
	// A learner that has started is about to vote, and the budget must be ready before it does.
	learners := names(c.where(func(m *member) bool { return !m.voter && (m.started || c.budgeted(m)) }))
	set.Budget(quorum(len(c.voters())+len(learners)), learners)
	c.certificates.declare(set)
	return set
}

func (c *cluster) keepsPod(m *member, step *step) bool {
	if m.gone || step.park || c.recoveryPhase() == v1alpha1.RecoveryStopping {
		return false
	}
	if m.pod == nil {
		return c.mayStart(m)
	}
	// A Pod that has ended is left out once, and returns as a new one, unless its data would go with it.
	ended := m.pod.Status.Ended() && m.lost == "" && !m.holdsLastCopy()
	return m != step.stop && !ended && m.podNote(children.NoteRebuild) == c.rebuildNote()
}

func (c *cluster) mayStart(m *member) bool {
	switch {
	case m.lost != "" || !c.certificates.ready || c.awaitsAdoption() || c.asleep() || c.tooSmallToJoin(m):
		return false
	case !m.voter && !m.started && c.roomForLearner():
		return false // The next add would outdate its list of peers.
	case !c.formed && !slices.Contains(c.Status.Founders, m.name):
		return false
	case c.Spec.InMemory():
		return !c.formed || c.view.Quorum
	default:
		// The PVC must be seen first. If the name were taken by a stranger's, the Pod would mount that.
		return m.claim != nil && !m.claim.Terminating()
	}
}

func (c *cluster) memberPod(m *member, step *step) children.MemberPod {
	pod := children.MemberPod{Name: m.name, Voter: m.voter, Join: c.join(m), Leaves: c.certificates.leaves}
	if m.started && !m.unverified {
		pod.Started, pod.MemberID = true, cmp.Or(m.podNote(children.NoteMemberID), m.id)
	}
	version := m.podVersion()
	if m == step.upgrade || version == (etcd.Version{}) {
		version = c.versionFor(m)
	}
	pod.Version = version.String()
	if m == step.mark {
		pod.Restart = step.message
	}
	if m.pod == nil {
		pod.Inputs, pod.Rebuild = c.inputs, c.rebuildNote()
		pod.Budget, pod.QuotaKept = c.budgetForNewPod(m), c.keepsQuota(m)
		pod.HookImage, pod.Primed, pod.RaiseRevision = c.image, c.primes(m), c.revisionToRaise(m)
		pod.ClientTrust, pod.PeerTrust, pod.TokenKey = c.certificates.trust.client, c.certificates.trust.peer, c.certificates.tokenKey
	}
	return pod
}

func (m *member) node() string {
	var node string
	if m.pod != nil {
		m.pod.Spec.Get("nodeName", &node)
	}
	return node
}
