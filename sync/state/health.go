package state

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children/naming"
	"github.com/etcd-hook/etcd-hook/children/pod"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
	"github.com/etcd-hook/etcd-hook/sync/pods"
)

const (
	// maxLag is how many raft entries a member may be behind and still count. Reports are not taken at one instant.
	maxLag = 5000
	// StalledAfter is how long a member may fail to serve while the others do, before it counts as stalled.
	StalledAfter = 2 * time.Minute
)

// identify works out who a member is. etcd's word counts first, and then what its objects remember.
func identify(s *State, m *Member) {
	var remembered v1alpha1.MemberFacts
	if m.Resource != nil {
		remembered = m.Resource.Spec.MemberFacts
	}
	m.OwnClaim = m.Claim != nil && madeHere(s.Request, m.Claim)
	holdsUnknownData := m.Claim != nil && m.ClaimRecord.MemberID == "" && !m.OwnClaim
	m.ID, m.Unverified = cmp.Or(m.dataID(), remembered.ID), m.Report == nil && holdsUnknownData
	startIsRecorded, mayHaveRun := m.ClaimRecord.Started || m.PodRecord.Started, m.Unverified && !s.View.Quorum
	m.Started = startIsRecorded || m.Ready() || mayHaveRun

	labelledLearner := m.Pod != nil && m.Pod.DeclaredLabels().Get(v1alpha1.LabelRole) == naming.RoleLearner
	m.Voter = remembered.Role != v1alpha1.Learner && !labelledLearner
	if m.Listed != nil {
		m.ID, m.Voter, m.Started = m.Listed.ID.String(), !m.Listed.Learner, m.Started || m.Listed.Started
		m.Reserved = m.Listed.PeerURL == naming.ReservedURL(m.Name)
	}
	m.Gone = s.View.Quorum && m.Listed == nil || retired(s, m) || leftEarlier(s, m)

	identifyVersion(m, remembered.Version)
	m.MayGetNewClaim = s.Phase == Founding && m.Live() && m.Node() == "" && slices.Contains(s.Status.Founders, m.Name)
	m.PodHoldsData = s.Spec.InMemory() && m.Started || m.HoldsLastCopy()
}

// retired reports whether a recovery has left a member behind. Such members still believe in the old membership, and
// together could form a second cluster.
func retired(s *State, m *Member) bool {
	recovery := s.Status.Recovery
	return recovery != nil && m.Name != recovery.Survivor && m.Number < int(recovery.FirstNewMember)
}

// leftEarlier keeps a former member from counting again while etcd cannot be asked. Its PVC may wait for its
// replacement, and its Pod may stay on a dead node for good. Status counts a member's number, and lists the member for
// as long as it is one.
func leftEarlier(s *State, m *Member) bool {
	dropped := m.Number < int(s.Status.NextMember) && !s.inStatus(m.Name) && m.Resource == nil
	isSurvivor := s.Status.Recovery != nil && s.Status.Recovery.Survivor == m.Name
	leftovers := m.ClaimRecord.Stranded || m.Claim == nil || m.Claim.Terminating()
	return dropped && m.Listed == nil && !m.Live() && leftovers && !isSurvivor
}

func judgeHealth(s *State, m *Member) {
	m.Corrupt = m.Listed != nil && slices.Contains(s.View.Alarms, etcd.Alarm{Member: m.Listed.ID, Kind: etcd.Corrupt})
	m.Defragmenting = s.Defragment.Active() && s.Defragment.Record.Target == m.Name
	// The liveness probe would see to a process that hangs, but it begins only hours after the start.
	m.Hung = failingFor(m, s.Now) > pod.LongestPause(m.Quota())
	if m.Pod != nil {
		containers := append([]string{pod.EtcdContainer}, m.Pod.Status.UnreadyBesides(pod.EtcdContainer)...)
		m.Trouble = pods.Trouble(m.Pod, containers...) + pods.DescribeBinding(m.Claim, m.Pod)
	}
	m.StrandedSince = pods.NodeSilentSince(m.Pod, s.Now)
	if m.NodeIsSilent = !m.StrandedSince.IsZero(); m.NodeIsSilent {
		m.Trouble = "its node " + m.Node() + " does not answer"
	} else {
		m.StrandedSince = pods.SchedulerVerdict(m.Pod).LastTransitionTime
	}
	if m.Report == nil || m.NodeIsSilent {
		m.Lost = whyLost(s, m)
		return
	}
	follows := s.View.Quorum && m.Report.Leader != 0 && !lags(s, m)
	m.Healthy = follows && (m.Report.Serves || !m.Voter) && !m.Corrupt
	aboutToStop := m.Marked() || m.Upgrading() || s.BusyDefragmenting(m)
	m.Steady = m.Healthy && !aboutToStop
}

// BusyDefragmenting leaves out a task Pod that cannot start, which must not hold up everything else.
func (s *State) BusyDefragmenting(m *Member) bool {
	return m.Defragmenting && s.Defragment.Trouble == ""
}

func lags(s *State, m *Member) bool {
	for _, other := range s.View.Reports {
		if other.Applied > m.Report.Applied+maxLag {
			return true
		}
	}
	return false
}

// emptyVolumeSigns are what etcd says as it exits, when it finds its volume empty or rolled back.
var emptyVolumeSigns = []string{
	"couldn't find local name", "has already been bootstrapped", "is out of range [lastIndex",
}

// whyLost needs proof. A member that is slow, Pending, out of memory or on a silent node still has its data.
func whyLost(s *State, m *Member) string {
	switch down := !m.Live(); {
	case s.Spec.InMemory():
		if down && m.Started {
			return "its Pod is gone, and its data was in memory"
		}
	case m.Claim == nil:
		// A voter's PVC was seen before it became one, so no lag of the caches can explain its absence.
		hadClaim := m.Voter && s.Phase.Founded() && !m.MayGetNewClaim
		if m.Started || hadClaim {
			return "its PVC is gone"
		}
	case m.Claim.Terminating() && down && s.Phase.Formed():
		return "its PVC is being deleted"
	case s.View.Quorum && m.dataID() != "" && m.dataID() != m.ID:
		return "its PVC holds the data of another member"
	}
	if m.Started && slices.ContainsFunc(emptyVolumeSigns, m.ExitedWith) {
		return "its volume is empty"
	}
	return ""
}

// ExitedWith reports whether its etcd is not running, and had this text among its last words.
func (m *Member) ExitedWith(text string) bool {
	exit := m.Container().Exit()
	return exit != nil && strings.Contains(exit.Message, text)
}

// failingFor says how long a process that has served has been failing its readiness probe. One that has never served
// does not count: it may be opening or receiving a large database, which a restart would only begin again.
func failingFor(m *Member, now time.Time) time.Duration {
	if !m.Running() {
		return 0
	}
	// Only the kubelet changes this condition, so a silent node does not show here.
	failing := m.Pod.Status.Condition(corev1.ContainersReady)
	if failing.Status != corev1.ConditionFalse || failing.LastTransitionTime.Sub(m.RunningSince()) <= 2*time.Second {
		return 0
	}
	return now.Sub(failing.LastTransitionTime)
}

func isStalled(s *State, m *Member) bool {
	if m.Healthy || m.Defragmenting || s.Leader == nil || failingFor(m, s.Now) <= StalledAfter {
		return false
	}
	servedMeanwhile := func(other *Member) bool {
		return other.Ready() && s.Now.Sub(other.Pod.Status.Condition(corev1.PodReady).LastTransitionTime) > StalledAfter
	}
	return s.Voters.Count(servedMeanwhile) >= s.Majority()
}

func factsOf(s *State, m *Member) v1alpha1.MemberFacts {
	facts := v1alpha1.MemberFacts{ID: m.ID, Version: m.Ran.String(), Role: v1alpha1.Follower}
	if m == s.Leader {
		facts.Role = v1alpha1.Leader
	} else if !m.Voter {
		facts.Role = v1alpha1.Learner
	}
	switch {
	case m.Healthy:
		facts.Health = v1alpha1.Healthy
	case m.Lost != "":
		facts.Health = v1alpha1.Lost
	case !m.Started && m.Trouble == "":
		facts.Health = v1alpha1.Starting
	case !m.Live():
		facts.Health = v1alpha1.Stopped
	case m.Report == nil && m.Ready():
		facts.Health = v1alpha1.Unreachable
	default:
		facts.Health = v1alpha1.Unhealthy
	}
	return facts
}

// downSince outlasts a new Pod, so a member whose Pods keep failing does not look as if it had only just stopped.
func downSince(s *State, m *Member) time.Time {
	if m.Facts.Health == v1alpha1.Healthy || m.Facts.Health == v1alpha1.Unreachable {
		return time.Time{}
	}
	for _, before := range s.Status.Members {
		if before.Name == m.Name && !before.DownSince.IsZero() {
			return before.DownSince.Time
		}
	}
	return s.Now
}

// Revision returns how far it got, or 0 if it does not say.
func (m *Member) Revision() int64 {
	switch {
	case m.Report != nil:
		return m.Report.Revision
	case m.Metrics != nil:
		return m.Metrics.Revision
	default:
		return 0
	}
}
