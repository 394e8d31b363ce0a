package sim

import (
	"context"
	"errors"
	"net"
	"slices"
	"strings"
	"time"

	podspec "github.com/etcd-hook/etcd-hook/children/pod"
	"github.com/etcd-hook/etcd-hook/children/record"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
)

const clusterID etcd.ID = 0xc1

// etcdClient is the hook's way into the model.
type etcdClient struct{ *World }

// reach returns the member that answers at an endpoint, if it is the one that should.
func (w *World) reach(target etcd.Target, endpoint etcd.Endpoint) *raftMember {
	ip, _, _ := net.SplitHostPort(endpoint.Address)
	p := w.podAt(ip)
	if p == nil || p.process == nil || !p.process.serving || w.hiddenFromHook(p.name) {
		return nil
	}
	if !w.connects(credentialsOf(target), p.process) {
		return nil
	}
	if member := w.raft.byID(p.process.data.id); member != nil && member.url == endpoint.PeerURL {
		return member
	}
	return nil
}

func (c etcdClient) Observe(_ context.Context, target etcd.Target) etcd.View {
	r, view, anyVoter := c.raft,
		etcd.View{Reports: map[string]etcd.Report{}, Metrics: map[string]*etcd.Metrics{}}, false
	anyServes := false
	for _, endpoint := range target.Endpoints {
		if c.onlyMetricsAnswer(endpoint) {
			view.Metrics[endpoint.Name] = &etcd.Metrics{}
		}
		m := c.reach(target, endpoint)
		if m == nil || c.sometimes(0.02) {
			continue
		}
		anyVoter = anyVoter || !m.learner
		data := c.processOf(m).data
		report := etcd.Report{
			ID: m.id, Version: m.ran, Applied: uint64(data.writes), Revision: data.revision(), Size: data.size,
			SizeInUse: min(r.database.inUse(), data.size),
		}
		if r.leader != nil && c.linked(m, r.leader) {
			report.Leader, report.Serves = r.leader.id, !m.learner && !c.stalled(m)
		}
		if anyServes = anyServes || report.Serves; endpoint.MetricsAddress != "" && !c.sometimes(0.02) {
			view.Metrics[endpoint.Name] = c.metricsOf(m)
		}
		if m.ran.Minor > 5 {
			report.Storage, report.DowngradeTo = etcd.Version{Minor: data.minor}, etcd.Version{Minor: r.downgradeTo}
		}
		view.Reports[endpoint.Name] = report
	}
	if !anyVoter {
		return etcd.View{Metrics: view.Metrics}
	}
	view.ClusterID, view.Quorum, view.Alarms = clusterID, anyServes && !c.sometimes(0.02), slices.Clone(r.alarms)
	for _, m := range r.members {
		view.Members = append(view.Members, etcd.Member{
			ID: m.id, PeerURL: m.url, Learner: m.learner, Started: m.published,
		})
	}
	if !view.Quorum && c.sometimes(0.5) { // One member's belief may be from before the newest joined.
		newest := r.members[len(r.members)-1]
		if len(view.Reports) > 1 || view.Reports[newest.name].ID == 0 {
			view.Members = view.Members[:len(view.Members)-1]
			delete(view.Reports, newest.name)
		}
	}
	return view
}

// onlyMetricsAnswer is true of a launcher, and of an etcd that has started without a quorum.
func (w *World) onlyMetricsAnswer(endpoint etcd.Endpoint) bool {
	ip, _, _ := net.SplitHostPort(endpoint.MetricsAddress)
	p := w.podAt(ip)
	if ip == "" || p == nil || w.hiddenFromHook(p.name) {
		return false
	}
	return p.launcher != nil || p.process != nil && !p.process.serving
}

// metricsOf counts only the peers that the member can dial itself, as etcd does for most of the time.
func (w *World) metricsOf(m *raftMember) *etcd.Metrics {
	metrics := &etcd.Metrics{Revision: w.processOf(m).data.revision(), Compacted: w.raft.database.compacted}
	metrics.AuthRevision = w.auth.Revision
	for _, peer := range w.raft.members {
		if peer != m && w.canDial(m, peer) && !slices.Contains(w.processOf(m).misjudges, w.processOf(peer)) {
			metrics.Peers = append(metrics.Peers, peer.id)
		}
	}
	return metrics
}

func (c etcdClient) Apply(_ context.Context, target etcd.Target, via etcd.Endpoint, change etcd.Change) error {
	asked := c.reach(target, via)
	if asked == nil || c.raft.leader == nil || c.sometimes(0.05) {
		return context.DeadlineExceeded
	}
	viaAnyone := slices.Contains([]etcd.ChangeKind{etcd.AddLearner, etcd.Readdress, etcd.Remove}, change.Kind)
	if asked != c.raft.leader && !viaAnyone {
		return errors.New("not leader")
	}
	var err error
	c.keepsQuorum(false, string(change.Kind), func() { err = c.change(c.processOf(asked), change) })
	if err == nil && c.sometimes(0.1) {
		c.log("fault", "the answer to %s is lost", change.Kind)
		return context.DeadlineExceeded
	}
	return err
}

func (w *World) change(via *process, change etcd.Change) error {
	r := w.raft
	m := r.byID(change.Member)
	switch change.Kind {
	case etcd.AddLearner:
		return w.addLearner(via, change.PeerURL)
	case etcd.Readdress:
		w.require(m == nil || !m.hadData, "a member that has started is given another ID")
		if m != nil {
			_ = w.remove(via, m) // etcd refuses the removal of no learner.
		}
		if w.sometimes(0.03) {
			return context.DeadlineExceeded
		}
		return w.addLearner(via, change.PeerURL)
	case etcd.Promote:
		return w.promote(m)
	case etcd.Remove:
		return w.remove(via, m)
	case etcd.MoveLeader:
		if m == nil || m.learner || !w.follows(m, r.leader) {
			return errors.New("bad leader transferee")
		}
		isPlanned := !w.rough && !w.stalled(r.leader) && len(r.alarms) == 0
		w.require(!isPlanned || !w.now.Before(w.network.staleUntil[m.name]),
			"followers cannot dial %s to renew leases", m.name)
		w.processOf(m).data.writes = r.acknowledged
		r.leader = m
		w.log("etcd", "%s leads", m.name)
	case etcd.EnableDowngrade:
		if r.downgradeTo != 0 || change.Version.Minor != r.minor-1 {
			return errors.New("invalid downgrade target version")
		}
		r.downgradeTo = change.Version.Minor
	case etcd.CancelDowngrade:
		r.downgradeTo = 0
	case etcd.Disarm:
		w.require(change.Alarm.Kind != etcd.Corrupt || r.byID(change.Alarm.Member) == nil,
			"a CORRUPT alarm is cleared while its member is still there")
		r.alarms = slices.DeleteFunc(r.alarms, func(alarm etcd.Alarm) bool { return alarm == change.Alarm })
	case etcd.Compact:
		w.compact(change.Revision)
	case etcd.Recount:
	default:
		return w.changeAuth(change)
	}
	return nil
}

const healthInterval = 5 * time.Second

func (w *World) addLearner(via *process, url string) error {
	r, most := w.raft, podspec.MaxLearners
	if r.leader.ran.Minor == 5 {
		most = 1
	}
	switch voters := len(r.voters()); {
	case via.strict && voters > 1 && len(w.connected(via, healthInterval)) <= (voters+1)/2:
		return etcd.ErrTooSoon
	case r.find(func(m *raftMember) bool { return m.url == url }) != nil:
		return errors.New("peer URLs already exist")
	case len(r.members)-voters >= most:
		return errors.New("too many learner members in cluster")
	}
	name, _, _ := strings.Cut(url[strings.Index(url, "//")+2:], ".")
	w.log("etcd", "adds %s as learner %s", name, r.add(name, url, true).id)
	return nil
}

func (w *World) promote(m *raftMember) error {
	if m == nil || !m.learner || !m.published {
		return errors.New("can only promote a learner member which is in sync with leader")
	}
	pod, budget := w.api.get(kindPod, m.name), w.api.get(kindBudget, clusterName)
	w.require(pod == nil || annotation(pod, record.PeersKey) == record.NoBootstrap.Peers,
		"%s votes while it could still start on an empty volume", m.name)
	m.learner = false
	w.require(budget == nil || int(get[float64](budget, "spec", "minAvailable")) > len(w.raft.voters())/2,
		"the budget lets evictions break the quorum")
	w.log("etcd", "promotes %s", m.name)
	return nil
}

func (w *World) remove(via *process, m *raftMember) error {
	r := w.raft
	if m == nil {
		return errors.New("member not found")
	}
	runningVoter := !m.learner && w.processOf(m) != nil
	if via.strict && runningVoter && len(w.connected(via, healthInterval))-1 <= (len(r.voters())-1)/2 {
		return etcd.ErrTooSoon
	}
	w.require(m != r.leader, "%s is removed while it leads", m.name)
	seen := w.controller.caches[kindPod][m.name]
	seenReady := seen != nil && !terminating(seen.tree) &&
		condition(get[tree](seen.tree, "status"), "Ready")["status"] == "True"
	neededVoter := !m.learner && len(r.voters()) <= w.fewestReplicas && !terminating(w.api.get(kindClaim, m.name))
	noClass := r.find(func(other *raftMember) bool { return other.learner && w.hasMissingClass(other.name) }) != nil
	inVain := neededVoter && seenReady && noClass && !w.controller.replaying
	w.require(!inVain, "%s is removed, and that makes no room for its replacement", m.name)
	holdsNoCopy := m.learner || !m.hadData
	excused := w.mayLose[m.name] || w.oversized() || w.spec.InMemory()
	if !holdsNoCopy && !excused && w.strandedTooLong(m) {
		excused, w.keptUntilWhole = true, m.name
	}
	w.require(holdsNoCopy || excused, "%s is removed, and nothing is wrong with it", m.name)
	r.members = slices.DeleteFunc(r.members, func(other *raftMember) bool { return other == m })
	w.log("etcd", "removes %s", m.name)
	return nil
}

// strandedTooLong: the member has had no working node for longer than the spec allows, and all that time no other
// voter has been without one.
func (w *World) strandedTooLong(m *raftMember) bool {
	since := w.strandedAlone[m.name]
	return !since.IsZero() && w.spec.ReplaceUnschedulableAfter.EndsWithin(w.now.Sub(since))
}

// oversized: there are more voters than the user asks for, or did in a spec that the hook may still be shown.
func (w *World) oversized() bool { return len(w.raft.voters()) > w.fewestReplicas }
