package plan

import (
	"cmp"
	"strings"
	"time"

	"github.com/etcd-hook/etcd-hook/children/pod"
	"github.com/etcd-hook/etcd-hook/children/record"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
	"github.com/etcd-hook/etcd-hook/internal/task"
	"github.com/etcd-hook/etcd-hook/sync/pods"
	"github.com/etcd-hook/etcd-hook/sync/state"
)

// Nobody may look a new member's name up before its Pod is in DNS, or "no such name" is cached for 30 s.
// So its first Pod starts etcd through the launcher, which package agent has. Founders wait there until each has an
// address. A learner is added under a reserved URL, and gets its own once its launcher has found it in DNS.
//
// All of that only saves time. A member whose launcher fails starts without one.

const (
	// lateFounderAfter is how long a founder that runs waits for those that have no address yet.
	lateFounderAfter = 15 * time.Second
	// launcherPatience is longer than the launcher waits for DNS. The hook may be kept from its port.
	launcherPatience = 8 * time.Second
)

// usesLauncher says whether a new Pod for this member gets the launcher. If an earlier Pod has had a node, that one may
// have failed for it.
func usesLauncher(s *state.State, m *state.Member) bool {
	hasPeers := !m.Voter || s.Phase == state.Founding && len(s.Status.Founders) > 1
	hadPod := m.Resource != nil && m.Resource.Spec.Node != ""
	return !m.Started && hasPeers && (m.Reserved || !hadPod)
}

// launcherFails reports whether the init container that copies the launcher cannot run.
func launcherFails(m *state.Member) bool {
	return m.Live() && m.Node() != "" && !m.Running() && pods.Trouble(m.Pod, pod.LauncherContainer) != ""
}

func launchRecord(s *state.State, m *state.Member) record.Launch {
	current := m.PodRecord.Launch
	switch {
	case m.Pod == nil && usesLauncher(s, m):
		return record.Launch{Program: task.LauncherPath, Addresses: addressesFor(s, m)}
	case current.Program == "":
		return record.Launch{}
	case !m.AwaitsLaunch():
		return record.Launch{Program: task.EtcdPath}
	case m.Running(): // The launcher deletes its own file.
		current.Program = task.EtcdPath
	}
	current.Addresses = cmp.Or(addressesFor(s, m), current.Addresses)
	return current
}

// addressesFor returns "" while a founder is to wait.
func addressesFor(s *state.State, m *state.Member) string {
	hasAddress := func(other *state.Member) bool { return other.Live() && other.Pod.Status.PodIP != "" }
	peers := s.Members.Where(hasAddress)
	waitedLong := s.Members.Any(func(other *state.Member) bool {
		return other.Running() && s.Now.Sub(other.RunningSince()) > lateFounderAfter
	})
	switch {
	case s.View.Quorum || !m.Voter:
		peers = peers.Healthy()
	case s.Phase == state.Founding && len(peers) < len(s.Members) && !waitedLong:
		return ""
	}
	entries := make([]string, len(peers))
	for i, peer := range peers {
		entries[i] = peer.Name + "=" + peer.Pod.Status.PodIP
	}
	return strings.Join(entries, ",")
}

// readdress gives etcd a learner's own peer URL, once a lookup of it will succeed or no launcher is going to tell.
func readdress(s *state.State) *Step {
	m := s.Learners.First(func(m *state.Member) bool {
		silent := m.Running() && s.Now.Sub(m.RunningSince()) > launcherPatience
		noWordToCome := !m.AwaitsLaunch() || launcherFails(m) || silent
		return m.Reserved && m.Live() && (m.Metrics != nil || noWordToCome)
	})
	switch {
	case m == nil:
		return nil
	case !counted(s, m):
		return poll("Growing", "%s is to get its peer URL, once status has counted it.", m.Name)
	}
	change := etcd.Change{Kind: etcd.Readdress, Member: m.Listed.ID, PeerURL: s.PeerURL(m.Name)}
	return changeMembership(s, call(change, "Growing", "Giving learner %s its peer URL.", m.Name))
}

// PeerServiceRecord changes when a launcher begins to wait for DNS. When several Pods get their addresses at once,
// Kubernetes' EndpointSlice controller often finds its cache out of date, and tries again only after a second. A change
// to the Service makes it try at once.
func PeerServiceRecord(s *state.State) record.PeerService {
	return record.PeerService{Launching: s.Members.Where(launcherRuns).Names()}
}

// launcherRuns reports whether a member's launcher has all that it needs from the hook, and may answer or start etcd at
// any moment. Neither causes a sync.
func launcherRuns(m *state.Member) bool {
	return m.AwaitsLaunch() && m.Pod.Status.PodIP != "" && m.PodRecord.Launch.Addresses != "" && !launcherFails(m)
}
