package sim

import (
	"slices"
	"strings"
	"time"

	"github.com/etcd-hook/etcd-hook/internal/etcd"
	"github.com/etcd-hook/etcd-hook/internal/task"
	"github.com/etcd-hook/etcd-hook/metacontroller"
)

// Inputs that cannot work.
const (
	missingPatch    = 999
	fatalMaxTxnOps  = 666
	missingSnapshot = "missing.db"
	missingClass    = "misspelt"
)

// process is a running etcd.
type process struct {
	data  *volume
	image string
	since time.Time
	// serving: it has seen a quorum. Until then its client port hangs.
	serving       bool
	rebuilding    bool
	stoppedByHook bool
	quota         int64
	trust         trust
	// strict: it refuses a change of membership that it believes to be unsafe.
	strict bool
	// misjudges has the processes that it wrongly takes for disconnected, for as long as both run.
	misjudges []*process
	// stalledUntil: till then it names a leader and answers for its status, but can neither serve nor write to its
	// disk.
	stalledUntil time.Time
}

func (w *World) kill(p *pod) {
	if p.launcher = nil; p.process == nil {
		return
	}
	p.process = nil
	if r := w.raft; !w.hasQuorum(r.leader) {
		r.leader = nil
	}
}

// startEtcd returns what etcd says as it exits, or "" if it runs.
func (w *World) startEtcd(p *pod, object tree) string {
	args, version := get[[]any](container(get[tree](object, "spec")), "args"), imageVersion(object)
	if slices.Contains(args, any("--max-txn-ops=666")) {
		return "out of memory"
	}
	data := &p.memory
	if claim := claimOf(object); claim != "" {
		data = w.volumes[claim]
	}
	if data.id == 0 {
		if failure := w.bootstrap(p.name, object, data); failure != "" {
			return failure
		}
	}
	r, rebuilding := w.raft, slices.Contains(args, any("--force-new-cluster"))
	if version.Minor < data.minor {
		return "the data is of a newer version"
	}
	if rebuilding {
		w.rebuild(p.name, data)
		r.snapshotted = r.snapshotted || flagValue(args, "snapshot-count", 10_000) == 1
	}
	if target := raiseTarget(object); target > data.revision() {
		w.log("etcd", "the revision of %s is raised", p.name)
		w.require(len(r.members) == 1, "the revision of %s is raised while there are other members", p.name)
		data.raised, r.database.compacted, r.database.history = target-int64(data.writes), target, nil
	}
	w.checkLog(p.name, object, args)
	w.require(data.rebuilds == r.rebuilds, "%s starts with the membership from before the recovery", p.name)
	member := r.byID(data.id)
	if member == nil {
		return "the member has been permanently removed from the cluster"
	}
	w.checkVersion(member, version)
	if version.Minor < r.minor {
		return "the cluster's version is higher"
	}
	member.hadData, member.ran = true, version
	p.process = &process{
		data: data, image: imageOf(object), since: w.now, rebuilding: rebuilding,
		quota: flagValue(args, "quota-backend-bytes", 2<<30),
	}
	p.process.trust = w.mountedTrust()
	p.process.strict = !slices.Contains(args, any("--strict-reconfig-check=false"))
	return ""
}

// raiseTarget returns the revision that an init container moves the data to, or 0.
func raiseTarget(pod tree) int64 {
	var work task.Task
	for _, container := range get[[]any](pod, "spec", "initContainers") {
		_ = metacontroller.Decode([]byte(get[string](get[[]any](container.(tree), "env")[0].(tree), "value")), &work)
	}
	return work.RaiseRevision
}

// checkVersion holds the hook to the rules that etcd does not check.
func (w *World) checkVersion(member *raftMember, version etcd.Version) {
	r := w.raft
	if !r.formed {
		r.minor = min(r.minor, version.Minor)
		return
	}
	w.require(version.Minor <= r.minor+1, "%s starts on %s in a cluster of 3.%d", member.name, version, r.minor)
	for _, other := range r.members {
		tooOld := other.published && other.ran.Minor < version.Minor &&
			other.ran.Patch < map[int]int{5: 32, 6: 11}[other.ran.Minor]
		w.require(!tooOld || member.ran.Minor != version.Minor-1,
			"%s starts on %s while %s runs %s", member.name, version, other.name, other.ran)
	}
}

// bootstrap is what etcd does with an empty volume.
func (w *World) bootstrap(name string, object tree, data *volume) string {
	peers := peersOf(object)
	if !slices.ContainsFunc(peers, func(peer string) bool { return strings.HasPrefix(peer, name+"=") }) {
		return `couldn't find local name "` + name + `" in the initial cluster configuration`
	}
	founding := environment(object, task.StateVariable) == task.StateNew
	if founding && w.raft == nil {
		w.require(w.spec.Bootstrap == nil, "an empty cluster is founded in place of a restore")
		w.raft = &raft{minor: imageVersion(object).Minor}
		for _, peer := range peers {
			founder, url, _ := strings.Cut(peer, "=")
			w.raft.add(founder, url, false)
		}
	}
	member := w.raft.byName(name)
	anyPeer := w.raft.find(func(m *raftMember) bool { return w.processOf(m) != nil }) != nil
	exact := member != nil && len(peers) == len(w.raft.members) &&
		w.raft.find(func(m *raftMember) bool { return !slices.Contains(peers, m.name+"="+m.url) }) == nil
	switch {
	case founding && anyPeer && member != nil && member.published:
		return "member has already been bootstrapped"
	case founding && member == nil:
		return "the member has been permanently removed from the cluster"
	case !founding && !anyPeer:
		return "cannot fetch cluster info from peer urls"
	case !founding && !exact:
		return "error validating peerURLs: member count is unequal"
	case !founding && w.raft.downgradeTo != 0 && w.raft.minor != imageVersion(object).Minor+1:
		return "incompatible with current running cluster"
	}
	w.require(!member.hadData || member.learner, "%s runs under its old ID on an empty volume", name)
	*data = volume{id: member.id, rebuilds: w.raft.rebuilds}
	return ""
}

func (w *World) rebuild(name string, data *volume) {
	r := w.raft
	survivor := r.byID(data.id)
	if len(r.members) == 1 && survivor != nil {
		return
	}
	w.log("etcd", "%s forgets the other members", name)
	w.require(r.rebuilds == 0, "the cluster is rebuilt a second time")
	w.require(r.find(func(m *raftMember) bool { return w.processOf(m) != nil }) == nil,
		"the cluster is rebuilt while another member runs")
	r.members, r.acknowledged, r.alarms = []*raftMember{survivor}, data.writes, nil
	r.rebuilds++
	data.rebuilds = r.rebuilds
}

// restore leaves a volume alone if it has data.
func (w *World) restore(name string) {
	if w.volumes[name].id != 0 {
		return
	}
	w.require(w.raft == nil, "the snapshot is restored a second time")
	w.raft = &raft{minor: etcd.ParseVersion(w.spec.Version).Minor, acknowledged: 100, snapshotted: true}
	member := w.raft.add(name, w.names().PeerURL(name), false)
	member.hadData = true
	*w.volumes[name] = volume{id: member.id, writes: w.raft.acknowledged}
}
