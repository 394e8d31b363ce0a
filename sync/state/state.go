// Package state turns a request and etcd's answers into facts. It takes no step, and does no I/O.
//
// A State is complete when New returns, and nothing changes it afterwards. After a change in etcd, a sync makes a new
// one.
package state

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/children/record"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
	"github.com/etcd-hook/etcd-hook/sync/access"
	"github.com/etcd-hook/etcd-hook/sync/certs"
	"github.com/etcd-hook/etcd-hook/sync/tasks"
)

// State is all that is known of a cluster at one moment.
type State struct {
	*Request
	Certificates *certs.Result
	View         etcd.View

	Phase Phase
	// Parked says that no member has a Pod, and none should.
	Parked bool
	// DataLost says that a cluster was founded, and none of its data is left.
	DataLost bool
	// ClusterID is empty until the hook has reached etcd.
	ClusterID string

	// Members are sorted by number. All also has those that are gone, but still have objects.
	All, Members, Voters, Learners Members
	// Leader is nil unless there is quorum and the leader answers.
	Leader *Member
	// UnknownMembers are in etcd's list, at a peer URL that is not this cluster's.
	UnknownMembers []etcd.Member
	// NextMember is above every number that has ever been seen.
	NextMember int

	Links       Links
	Versions    VersionPath
	Usage       Usage
	RecoverFrom RecoveryRequest
	RootLogin   access.RootLogin

	Restore, Defragment, Archiver tasks.Task
	// ClosedToClients says that the client Service is seen to lead nowhere.
	ClosedToClients bool
	Budget          record.Budget
}

// New joins what etcd said with the request. Each line may use the facts of the lines before it.
func New(r *Request, certificates *certs.Result, view etcd.View) *State {
	s := &State{
		Request: r, Certificates: certificates, View: view,
		ClusterID:       cmp.Or(r.Status.ClusterID, view.ClusterID.String()),
		Restore:         tasks.Restore.Find(r.Children.Pods, r.RestorePodName(), r.Now),
		Archiver:        tasks.Archive.Find(r.Children.Pods, r.ArchiverPodName(), r.Now),
		Defragment:      tasks.Defragment.Find(r.Children.Pods, r.DefragPodName(), r.Now),
		ClosedToClients: record.ReadClientService(r.Children.Services[r.ClientService()].Metadata()).Closed,
		Budget:          record.ReadBudget(r.Children.Budgets[r.Cluster].Metadata()),
	}
	s.Phase = findPhase(r, view)
	s.All, s.UnknownMembers = gatherMembers(s)
	for _, m := range s.All {
		identify(s, m)
		judgeHealth(s, m)
	}
	sortMembers(s)
	s.Leader = findLeader(s)
	s.Links = Links{leader: s.Leader, voters: s.Voters, now: r.Now}
	s.Versions, s.Usage = findVersionPath(s), findUsage(s)
	for _, m := range s.All {
		judgeNeeds(s, m)
	}
	s.Parked, s.DataLost = isParked(s), isDataLost(s)
	s.RecoverFrom, s.RootLogin = readRecoveryRequest(s), readRootLogin(s)
	return s
}

// Preview returns the state of a cluster whose members are imagined healthy.
func Preview(cluster *v1alpha1.EtcdCluster, related *children.Objects, now time.Time) *State {
	up := &v1alpha1.EtcdCluster{ObjectMeta: cluster.ObjectMeta, Spec: cluster.Spec}
	up.Status.NextMember, up.Status.Defaults = max(*up.Spec.Replicas, 1), v1alpha1.CurrentDefaults
	up.Status.Access = &v1alpha1.AccessStatus{Enabled: up.Spec.Auth.Enabled}
	version := etcd.ParseVersion(up.Spec.Version)
	s := &State{
		Request: Read(up, &children.Objects{}, related, now), Certificates: new(certs.Preview(up)),
		Phase: Running, Versions: VersionPath{Target: version},
	}
	for number := range int(*up.Spec.Replicas) {
		m := &Member{Name: s.MemberName(number), Voter: true, Started: true, Healthy: true, Ran: version}
		judgeNeeds(s, m)
		s.All = append(s.All, m)
	}
	sortMembers(s)
	return s
}

// HasAlarm reports whether any member has raised this alarm.
func (s *State) HasAlarm(kind etcd.AlarmKind) bool {
	return slices.ContainsFunc(s.View.Alarms, func(alarm etcd.Alarm) bool { return alarm.Kind == kind })
}

// Majority is the number of voters that make a quorum now.
func (s *State) Majority() int { return Majority(len(s.Voters)) }

// Majority returns the number of voters that make a quorum among so many.
func Majority(voters int) int { return voters/2 + 1 }

// KubeletSeesQuorum is a second opinion on etcd's: the readiness probe passes only with quorum.
func (s *State) KubeletSeesQuorum() bool { return s.Voters.Count((*Member).Ready) >= s.Majority() }

// gatherMembers finds every member that has an object, is a founder, or is in etcd's list.
func gatherMembers(s *State) (all Members, unknown []etcd.Member) {
	byName := map[string]*Member{}
	include := func(name string) *Member {
		if number, isMember := s.MemberNumber(name); isMember && byName[name] == nil {
			claim := s.ClaimOf(name)
			byName[name] = &Member{
				Name: name, Number: number, Pod: s.Children.Pods[name], Claim: claim,
				Resource: s.Children.Members[name], Metrics: s.View.Metrics[name],
				PodRecord: s.podRecords[name], ClaimRecord: record.ReadClaim(claim.Metadata()),
			}
		}
		return byName[name]
	}
	for name := range s.podRecords {
		include(name)
	}
	for name := range s.Children.Members {
		include(name)
	}
	for _, claims := range []mc.Group[*children.Claim]{s.Children.Claims, s.Related.Claims} {
		for name := range claims {
			if s.ClaimOf(name) != nil {
				include(name)
			}
		}
	}
	if !s.Phase.Formed() && !s.AwaitsAdoption {
		for _, name := range s.Founders() {
			include(name)
		}
	}
	for i, listed := range s.View.Members {
		if name, ours := s.MemberAt(listed.PeerURL); ours {
			include(name).Listed = &s.View.Members[i]
			continue
		}
		unknown = append(unknown, listed)
		for _, m := range byName { // Someone has changed its peer URL. It is still a member, and must keep its data.
			if m.dataID() == listed.ID.String() {
				m.Listed = &s.View.Members[i]
			}
		}
	}
	for _, endpoint := range s.Target.Endpoints {
		if report, answered := s.View.Reports[endpoint.Name]; answered {
			byName[endpoint.Name].Report, byName[endpoint.Name].Endpoint = &report, endpoint
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b *Member) int { return a.Number - b.Number }), unknown
}

func sortMembers(s *State) {
	s.Members = s.All.Where(func(m *Member) bool { return !m.Gone })
	s.Voters = s.Members.Where(func(m *Member) bool { return m.Voter })
	s.Learners = s.Members.Where(func(m *Member) bool { return !m.Voter })
	s.NextMember = int(s.Status.NextMember)
	for _, m := range s.All {
		s.NextMember = max(s.NextMember, m.Number+1)
	}
}

// findLeader asks for a majority of those who answer, since a deposed leader may not know it yet.
func findLeader(s *State) *Member {
	return s.All.First(func(m *Member) bool {
		if m.Report == nil || !s.View.Quorum || m.Report.Leader != m.Report.ID {
			return false
		}
		follows := func(other *Member) bool { return other.Report != nil && other.Report.Leader == m.Report.ID }
		return 2*s.Members.Count(follows) > len(s.View.Reports)
	})
}

// Rebuilding reports whether a recovery is under way, and has not given the data its fresh revision yet.
func (s *State) Rebuilding() bool {
	return s.RecoveryPhase() == v1alpha1.RecoveryStopping || s.RecoveryPhase() == v1alpha1.RecoveryRebuilding
}
