package etcd

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
)

const (
	// readTimeout bounds each read. A hook call that waits holds one of Metacontroller's workers.
	readTimeout = 600 * time.Millisecond
	// silentWait is how long a member is waited for after it ran into the deadline. Its call goes on
	// in the background, and an answer earns it the full wait next time.
	silentWait = 40 * time.Millisecond
)

// answer is what came back from one endpoint.
type answer struct {
	endpoint Endpoint
	link     *link
	status   *pb.StatusResponse
	revision int64
}

// Observe asks every member at once, then reads the member list. What does not answer in time is left out.
func (c *Client) Observe(ctx context.Context, target Target) View {
	view := View{Reports: map[string]Report{}, Revisions: map[string]int64{}}
	var answers []answer
	for _, a := range c.askAll(ctx, target) {
		if a.status == nil {
			view.Revisions[a.endpoint.Name] = a.revision
		} else if target.ClusterID == "" || target.ClusterID == ID(a.status.GetHeader().GetClusterId()).String() {
			answers = append(answers, a)
		}
	}
	slices.SortStableFunc(answers, func(a, b answer) int { return authority(b.status) - authority(a.status) })

	ctx, cancel := context.WithTimeout(ctx, 2*readTimeout)
	defer cancel()
	source := slices.IndexFunc(answers, func(a answer) bool { return view.readMembers(ctx, a) })
	if source < 0 {
		return view
	}
	for _, a := range answers {
		if ID(a.status.GetHeader().GetClusterId()) == view.ClusterID && lists(view.Members, a) {
			view.Reports[a.endpoint.Name] = report(a.status)
		}
	}
	view.Alarms = alarms(answers[source].status)
	return view
}

// authority ranks whom to ask for the member list: a leader, the newest one, then those that follow one.
func authority(status *pb.StatusResponse) int {
	switch status.Leader {
	case 0:
		return 0
	case status.GetHeader().GetMemberId():
		return 2 + int(min(status.RaftTerm, 1<<30))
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
	return slices.DeleteFunc(answers, func(a answer) bool { return a.status == nil && a.revision == 0 })
}

// ask waits for a member's status, but not for long if its client port is likely to hang:
// because it did last time, or because the metrics port has already answered.
func ask(ctx context.Context, endpoint Endpoint, link *link) answer {
	a, patience := answer{endpoint: endpoint, link: link}, readTimeout
	if link.silent.Load() {
		patience = silentWait
	}
	status := background(ctx, func(ctx context.Context) *pb.StatusResponse {
		status, err := pb.NewMaintenanceClient(link).Status(ctx, &pb.StatusRequest{})
		link.silent.Store(err != nil && ctx.Err() != nil)
		return status
	})
	var revision <-chan int64
	if endpoint.MetricsAddress != "" {
		revision = background(ctx, func(ctx context.Context) int64 { return scrapeRevision(ctx, endpoint.MetricsAddress) })
	}
	for timeout := time.After(patience); ; {
		select {
		case a.status = <-status:
			return a
		case a.revision = <-revision:
			if a.revision > 0 {
				timeout = time.After(silentWait)
			}
		case <-timeout:
			return a
		}
	}
}

// background runs a read to its own deadline, even if the sync that began it is over.
func background[T any](ctx context.Context, read func(context.Context) T) <-chan T {
	result := make(chan T, 1)
	go func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), readTimeout)
		defer cancel()
		result <- read(ctx)
	}()
	return result
}

// readMembers takes the member list from a, and reports whether a is the member that its Pod should be.
func (v *View) readMembers(ctx context.Context, a answer) bool {
	for _, linearizable := range []bool{true, false} {
		if a.status.IsLearner || linearizable && a.status.Leader == 0 {
			continue
		}
		ctx, cancel := context.WithTimeout(ctx, readTimeout)
		list, err := pb.NewClusterClient(a.link).MemberList(ctx, &pb.MemberListRequest{Linearizable: linearizable})
		cancel()
		if err != nil {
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

func report(status *pb.StatusResponse) Report {
	r := Report{
		ID: ID(status.GetHeader().GetMemberId()), Leader: ID(status.Leader),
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

var scraper = &http.Client{
	Transport:     &http.Transport{DisableKeepAlives: true, DisableCompression: true},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// scrapeRevision returns 0 if the member does not tell.
func scrapeRevision(ctx context.Context, address string) int64 {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+"/metrics", nil)
	if err != nil {
		return 0
	}
	response, err := scraper.Do(request)
	if err != nil {
		return 0
	}
	defer func() { _ = response.Body.Close() }()
	for lines := bufio.NewScanner(io.LimitReader(response.Body, 1<<20)); lines.Scan(); {
		if value, ok := strings.CutPrefix(lines.Text(), "etcd_debugging_mvcc_current_revision "); ok {
			revision, _ := strconv.ParseFloat(value, 64)
			return int64(revision)
		}
	}
	return 0
}
