package sync

import (
	"cmp"
	"maps"
	"net"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
)

// cluster is all that is known in one sync, sorted into named states. Planning reads nothing else.
type cluster struct {
	*v1alpha1.EtcdCluster
	children.Names
	now   time.Time
	setup // how the hook is installed

	// From the request.
	have, related *children.Objects
	strays        strays
	certificates  certificates
	inputs        string
	target        etcd.Target

	// From the request and etcd together.
	view       etcd.View
	members    []*member // by number, including those that are gone but still have objects
	leader     *member   // nil unless there is quorum and the leader answers
	foreigners []etcd.Member
	formed     bool // the cluster has had a quorum, and so must never be founded again
	path       versionPath
	usage      usage
	backups    backups

	// compactedTo is set once this sync has dropped history.
	compactedTo int64
}

type setup struct {
	image       string // the hook's own
	certManager bool
}

func newCluster(parent *v1alpha1.EtcdCluster, request *Request, now time.Time, setup setup, memo *certificateMemo) (*cluster, error) {
	c := &cluster{
		EtcdCluster: parent, Names: children.NamesOf(parent), now: now, setup: setup,
		have: &request.Children, related: &request.Related, inputs: children.Inputs(parent.Spec.PodInputs),
	}
	c.strays = c.findStrays()
	var err error
	if c.certificates, err = memo.plan(c); err != nil {
		return nil, err
	}
	c.target = c.findTarget()
	return c, nil
}

func (c *cluster) findTarget() etcd.Target {
	target := etcd.Target{ClusterID: c.Status.ClusterID}
	if !c.Spec.TLS.Disabled {
		root := c.secret(children.RootSecret)
		target.TLS = &etcd.Credentials{CA: root.Get(children.CAKey), Cert: root.Get(corev1.TLSCertKey), Key: root.Get(corev1.TLSPrivateKeyKey)}
	}
	for _, name := range sortedKeys(c.have.Pods) {
		if _, isMember := c.MemberNumber(name); isMember && reachable(c.have.Pods[name]) {
			target.Endpoints = append(target.Endpoints, c.endpoint(c.have.Pods[name]))
		}
	}
	return target
}

// reachable is false where the address may be someone else's: that of a node, or one that the Pod has given up.
func reachable(pod *children.Pod) bool {
	var hostNetwork bool
	pod.Spec.Get("hostNetwork", &hostNetwork)
	return net.ParseIP(pod.Status.PodIP) != nil && !hostNetwork && !pod.Status.Ended() && !pod.Terminating()
}

func (c *cluster) endpoint(pod *children.Pod) etcd.Endpoint {
	address := func(port int) string { return net.JoinHostPort(pod.Status.PodIP, strconv.Itoa(port)) }
	endpoint := etcd.Endpoint{Name: pod.Name, Host: c.Host(pod.Name), PeerURL: c.PeerURL(pod.Name), Address: address(children.ClientPort)}
	if sealed := pod.Note(children.NotePeers) == children.Sealed.Peers; sealed && (!ready(pod) || !c.onlyRelabelling()) {
		endpoint.MetricsAddress = address(children.MetricsPort)
	}
	return endpoint
}

// onlyRelabelling guesses that this sync is about an edit of metadata, which is spared the cost of reading metrics.
// A wrong guess is safe: a step that needs them waits, and then the cluster is no longer settled.
func (c *cluster) onlyRelabelling() bool {
	edited := c.Generation != c.Status.ObservedGeneration || c.condition(v1alpha1.MetadataApplied).Reason == applying
	return edited && c.condition(v1alpha1.Progressing).Reason == settled && int(*c.Spec.Replicas) == len(c.Status.Members)
}

// observe joins what etcd said with the request.
func (c *cluster) observe(view etcd.View) {
	c.view, c.foreigners = view, nil
	c.formed = formationRecorded(&c.Status) || view.ClusterID != 0 || c.showsFormation()
	c.members = c.gatherMembers()
	for _, m := range c.members {
		c.classify(m)
	}
	c.leader = c.findLeader()
	c.path, c.usage = c.findVersionPath(), c.findUsage()
	for _, m := range c.members {
		m.doomed = c.whyDoomed(m)
	}
	c.backups = c.planBackups()
}

func (c *cluster) gatherMembers() []*member {
	byName := map[string]*member{}
	include := func(name string) *member {
		number, ours := c.MemberNumber(name)
		if !ours {
			return &member{}
		}
		if byName[name] == nil {
			byName[name] = &member{name: name, number: number, pod: c.have.Pods[name], claim: c.claim(name), record: c.have.Members[name], metrics: c.view.Metrics[name]}
		}
		return byName[name]
	}
	for _, name := range slices.Concat(sortedKeys(c.have.Pods), sortedKeys(c.have.Members), sortedKeys(c.have.Claims), sortedKeys(c.related.Claims)) {
		if c.have.Pods[name] != nil || c.have.Members[name] != nil || c.claim(name) != nil {
			include(name)
		}
	}
	if !c.formed && !c.awaitsAdoption() {
		for _, name := range c.founders() {
			include(name)
		}
	}
	for i, listed := range c.view.Members {
		if name, ours := c.MemberAt(listed.PeerURL); ours {
			include(name).listed = &c.view.Members[i]
			continue
		}
		c.foreigners = append(c.foreigners, listed)
		for _, m := range byName { // Someone has changed its peer URL. It is still a member, and must keep its data.
			if m.dataID() == listed.ID.String() {
				m.listed = &c.view.Members[i]
			}
		}
	}
	for _, endpoint := range c.target.Endpoints {
		if report, answered := c.view.Reports[endpoint.Name]; answered {
			byName[endpoint.Name].report, byName[endpoint.Name].endpoint = &report, endpoint
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b *member) int { return a.number - b.number })
}

// claim returns a member's PVC, child or not. Until a new cluster has adopted an earlier one's, they are not its own.
func (c *cluster) claim(name string) *children.Claim {
	if c.awaitsAdoption() {
		return c.have.Claims[name]
	}
	return cmp.Or(c.have.Claims[name], c.related.Claims[name])
}

// secret returns one of the cluster's Secrets, child or not, but never a stranger that merely has the name.
func (c *cluster) secret(role children.SecretRole) *children.Secret {
	name := c.SecretName(role)
	if related := c.related.Secrets[name]; c.have.Secrets[name] == nil && related != nil && related.Labels.Get(v1alpha1.LabelCluster) == c.Cluster {
		return related
	}
	return c.have.Secrets[name]
}

// findLeader asks for a majority of those who answer, since a deposed leader may not know it yet.
func (c *cluster) findLeader() *member {
	for _, m := range c.members {
		if m.report == nil || !c.view.Quorum || m.report.Leader != m.report.ID {
			continue
		}
		if 2*len(c.where(func(other *member) bool { return other.report != nil && other.report.Leader == m.report.ID })) > len(c.view.Reports) {
			return m
		}
	}
	return nil
}

// where returns the members that are not gone and pass the test.
func (c *cluster) where(test func(*member) bool) []*member {
	var found []*member
	for _, m := range c.members {
		if !m.gone && test(m) {
			found = append(found, m)
		}
	}
	return found
}

// first returns the lowest-numbered of them, or nil.
func (c *cluster) first(test func(*member) bool) *member {
	if found := c.where(test); len(found) > 0 {
		return found[0]
	}
	return nil
}

func (c *cluster) voters() []*member { return c.where(func(m *member) bool { return m.voter }) }

// nextMember is above every number that has ever been seen.
func (c *cluster) nextMember() int {
	next := int(c.Status.NextMember)
	for _, m := range c.members {
		next = max(next, m.number+1)
	}
	return next
}

// condition returns one from the status that came with the request, or the zero value.
func (c *cluster) condition(kind string) metav1.Condition {
	return *cmp.Or(meta.FindStatusCondition(c.Status.Conditions, kind), &metav1.Condition{})
}

func quorum(voters int) int { return voters/2 + 1 }

func sortedKeys[M ~map[string]V, V any](m M) []string { return slices.Sorted(maps.Keys(m)) }
