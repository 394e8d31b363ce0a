package sync

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
)

// maxLag is how many raft entries a member may be behind and still count. Reports are not taken at the same instant.
const maxLag = 5000

// member is one name, with whatever exists for it. Any of the pointers may be nil.
type member struct {
	name   string
	number int

	pod      *children.Pod
	claim    *children.Claim
	record   *children.Member
	listed   *etcd.Member
	report   *etcd.Report
	metrics  *etcd.Metrics
	endpoint etcd.Endpoint
	// requested is the size that its PVC asks for.
	requested resource.Quantity

	id    string
	ran   etcd.Version // the version that it last ran
	voter bool
	// gone: etcd itself says that it is no member, or a recovery has left it behind.
	gone bool
	// started: its volume has held data, or may have, so it must never start on an empty one.
	started bool
	// unverified: nothing says whose data is on its volume, and it has not answered, which would.
	unverified bool
	// healthy: it answers, follows a leader and keeps up. A voter also serves linearizable reads.
	healthy bool
	// steady: it is healthy, and nothing that is under way is about to stop it. Only steady voters count towards quorum.
	steady bool
	// lost says why it has no usable data. doomed says why it is to be replaced, which a lost member always is.
	lost, doomed string
}

func (c *cluster) classify(m *member) {
	if m.claim != nil {
		m.requested = children.Requested(m.claim)
	}
	var recorded v1alpha1.MemberFacts
	if m.record != nil {
		recorded = m.record.Spec.MemberFacts
	}
	m.id, m.unverified = cmp.Or(m.dataID(), recorded.ID), m.report == nil && c.holdsUnknownData(m)
	m.started = notedAsStarted(m.claim.Metadata()) || notedAsStarted(m.pod.Metadata()) || m.ready() || m.unverified && !c.view.Quorum
	m.voter = recorded.Role != v1alpha1.Learner && (m.pod == nil || m.pod.DeclaredLabels().Get(v1alpha1.LabelRole) != children.RoleLearner)
	if m.listed != nil {
		m.id, m.voter, m.started = m.listed.ID.String(), !m.listed.Learner, m.started || m.listed.Started
	}
	m.gone = c.view.Quorum && m.listed == nil || c.retired(m)

	m.ran = etcd.ParseVersion(cmp.Or(m.claimNote(children.NoteVersion), recorded.Version))
	if m.report != nil {
		m.ran = m.report.Version
		m.healthy = c.view.Quorum && m.report.Leader != 0 && (m.report.Serves || !m.voter) && !c.lags(m) && !c.corrupt(m)
		m.steady = m.healthy && !m.marked() && !m.upgrading() && !c.busyDefragmenting(m)
	} else {
		m.lost = c.whyLost(m)
	}
}

func (c *cluster) lags(m *member) bool {
	for _, other := range c.view.Reports {
		if other.Applied > m.report.Applied+maxLag {
			return true
		}
	}
	return false
}

func (c *cluster) corrupt(m *member) bool {
	return m.listed != nil && slices.Contains(c.view.Alarms, etcd.Alarm{Member: m.listed.ID, Kind: etcd.Corrupt})
}

// emptyVolumeSigns are what etcd says as it exits, when it finds its volume empty or rolled back.
var emptyVolumeSigns = []string{"couldn't find local name", "has already been bootstrapped", "is out of range [lastIndex"}

// whyLost needs proof. A member that is slow, Pending, out of memory or on a silent node still has its data.
//
// A missing PVC is proof for a voter, however far the caches lag: it was seen before the member became one.
func (c *cluster) whyLost(m *member) string {
	down := m.pod == nil || m.pod.Terminating() || m.pod.Status.Ended()
	switch {
	case c.Spec.InMemory():
		if down && m.started {
			return "its Pod is gone, and its data was in memory"
		}
	case m.claim == nil:
		if m.started || m.voter && (c.formed || len(c.Status.Founders) > 0) && !c.mayGetNewClaim(m) {
			return "its PVC is gone"
		}
	case m.claim.Terminating() && down && c.formed:
		return "its PVC is being deleted"
	case c.view.Quorum && m.dataID() != "" && m.dataID() != m.id:
		return "its PVC holds the data of another member"
	}
	if m.started && m.pod != nil {
		exit := m.container().Exit()
		if exit != nil && slices.ContainsFunc(emptyVolumeSigns, func(sign string) bool { return strings.Contains(exit.Message, sign) }) {
			return "its volume is empty"
		}
	}
	return ""
}

func (m *member) podNote(name string) string {
	if m.pod == nil {
		return ""
	}
	return m.pod.Note(name)
}

func (m *member) claimNote(name string) string {
	if m.claim == nil {
		return ""
	}
	return m.claim.Note(name)
}

// dataID is the ID under which it was seen to start.
func (m *member) dataID() string {
	return cmp.Or(m.claimNote(children.NoteMemberID), m.podNote(children.NoteMemberID))
}

func (m *member) podVersion() etcd.Version { return etcd.ParseVersion(m.podNote(children.NoteVersion)) }

// live reports whether it has a Pod that is not on its way out.
func (m *member) live() bool { return m.pod != nil && !m.pod.Terminating() && !m.pod.Status.Ended() }

// container returns the zero value if it has no Pod.
func (m *member) container() children.ContainerStatus {
	if m.pod == nil {
		return children.ContainerStatus{}
	}
	return m.pod.Status.Container(children.EtcdContainer)
}

func (m *member) running() bool { return m.live() && m.container().State.Running != nil }

// runningSince returns the zero time if the kubelet has not reported that it runs.
func (m *member) runningSince() time.Time {
	return cmp.Or(m.container().State.Running, &children.ContainerEvent{}).StartedAt
}

// trouble says what keeps its etcd from running, if the kubelet or the scheduler has told.
func (m *member) trouble() string {
	if m.pod == nil {
		return ""
	}
	return podTrouble(m.pod, children.RaiseContainer, children.EtcdContainer) + describeBinding(m.claim, m.pod)
}

func (m *member) ready() bool { return m.live() && ready(m.pod) }

func (m *member) marked() bool { return m.live() && m.podNote(children.NoteRestart) != "" }

// upgrading: the image has changed, and the old process still answers.
func (m *member) upgrading() bool { return m.report != nil && m.report.Version != m.podVersion() }

// holdsLastCopy: only its Pod keeps its PVC from vanishing.
func (m *member) holdsLastCopy() bool { return m.pod != nil && m.claim != nil && m.claim.Terminating() }
