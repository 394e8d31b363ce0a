package etcd

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"sync"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
)

// Observe asks every member at once, then reads the member list. What does not answer in time is left out.
func (c *Client) Observe(ctx context.Context, target Target) View {
	view := View{Reports: map[string]Report{}, Metrics: map[string]*Metrics{}}
	var answers []answer
	for _, a := range c.askAll(ctx, target) {
		view.Denied = view.Denied || a.denied
		ofAnotherCluster := a.status != nil && target.ClusterID != "" &&
			target.ClusterID != ID(a.status.GetHeader().GetClusterId()).String()
		if a.metrics != nil && !ofAnotherCluster {
			view.Metrics[a.endpoint.Name] = a.metrics
		}
		if a.status != nil && !ofAnotherCluster {
			answers = append(answers, a)
		}
	}
	slices.SortStableFunc(answers, func(a, b answer) int { return authority(b) - authority(a) })

	ctx, cancel := context.WithTimeout(ctx, 2*readTimeout)
	defer cancel()
	source := slices.IndexFunc(answers, func(a answer) bool { return view.readMembers(ctx, a) })
	if source < 0 {
		return view
	}
	for _, a := range answers {
		if ID(a.status.GetHeader().GetClusterId()) == view.ClusterID && lists(view.Members, a) {
			view.Reports[a.endpoint.Name] = report(a)
		}
	}
	view.Alarms = alarms(answers[source].status)
	return view
}

// authority ranks whom to ask for the member list: a leader that serves, the newest one, then others that serve.
func authority(a answer) int {
	switch {
	case !a.serves:
		return 0
	case a.status.Leader == a.status.GetHeader().GetMemberId():
		return 2 + int(min(a.status.RaftTerm, 1<<30))
	default:
		return 1
	}
}

func (c *Client) askAll(ctx context.Context, target Target) []answer {
	answers := make([]answer, len(target.Endpoints))
	var asking sync.WaitGroup
	for i, endpoint := range target.Endpoints {
		// Unusable credentials are reported by whoever checks the Secrets.
		if link, err := c.link(target, endpoint); err == nil {
			asking.Go(func() { answers[i] = ask(ctx, endpoint, link) })
		}
	}
	asking.Wait()
	return answers
}

// readMembers takes the member list from a, and reports whether a is the member that its Pod should be.
func (v *View) readMembers(ctx context.Context, a answer) bool {
	for _, linearizable := range []bool{true, false} {
		if a.status.IsLearner || linearizable && !a.serves {
			continue
		}
		ctx, cancel := context.WithTimeout(ctx, readTimeout)
		list, err := pb.NewClusterClient(a.link).MemberList(ctx, &pb.MemberListRequest{Linearizable: linearizable})
		cancel()
		if err != nil {
			v.Denied = v.Denied || denied(err)
			continue
		}
		members := make([]Member, len(list.Members))
		for i, m := range list.Members {
			members[i] = Member{ID(m.ID), strings.Join(m.PeerURLs, ","), m.IsLearner, len(m.ClientURLs) > 0}
		}
		if list.GetHeader().GetClusterId() != a.status.GetHeader().GetClusterId() || !lists(members, a) {
			return false
		}
		v.ClusterID, v.Members, v.Quorum = ID(list.GetHeader().GetClusterId()), members, linearizable
		return true
	}
	return false
}

func lists(members []Member, a answer) bool {
	return slices.ContainsFunc(members, func(m Member) bool {
		return m.ID == ID(a.status.GetHeader().GetMemberId()) && m.PeerURL == a.endpoint.PeerURL
	})
}

func report(a answer) Report {
	status := a.status
	r := Report{
		ID: ID(status.GetHeader().GetMemberId()), Leader: ID(status.Leader), Serves: a.serves,
		Version: ParseVersion(status.Version), Storage: ParseVersion(status.StorageVersion),
		Applied: status.RaftAppliedIndex, Revision: status.GetHeader().GetRevision(),
		Size: status.DbSize, SizeInUse: status.DbSizeInUse,
	}
	if status.GetDowngradeInfo().GetEnabled() {
		r.DowngradeTo = ParseVersion(status.DowngradeInfo.TargetVersion)
	}
	return r
}

// alarms reads the entries of a status that look like "memberID:1 alarm:NOSPACE". Listing alarms would be a raft write.
func alarms(status *pb.StatusResponse) []Alarm {
	var found []Alarm
	for _, text := range status.Errors {
		var alarm Alarm
		for field := range strings.FieldsSeq(text) {
			switch name, value, _ := strings.Cut(field, ":"); name {
			case "memberID":
				id, _ := strconv.ParseUint(value, 10, 64)
				alarm.Member = ID(id)
			case "alarm":
				alarm.Kind = AlarmKind(value)
			}
		}
		if alarm.Kind != "" {
			found = append(found, alarm)
		}
	}
	slices.SortFunc(found, func(a, b Alarm) int {
		return strings.Compare(string(a.Kind)+a.Member.String(), string(b.Kind)+b.Member.String())
	})
	return found
}
