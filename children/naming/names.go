// Package naming derives the names, ports and URLs of a cluster. Stored objects and etcd's member list depend on
// them, so none may change.
package naming

import (
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/internal/task"
)

// A member's ports.
const (
	ClientPort  = 2379
	PeerPort    = 2380
	MetricsPort = 2381
	// PlainPort is that of the proxy for clients without TLS.
	PlainPort = 2382
)

// Values of v1alpha1.LabelComponent. Only members match the selectors of the Services and the budget.
const (
	ComponentMember = "member"
	ComponentTask   = "task"
)

// Values of v1alpha1.LabelRole.
const (
	RoleVoter    = "voter"
	RoleArchiver = "archiver"
	RoleLearner  = "learner"
)

// Names has the names of one cluster.
type Names struct {
	Cluster, Namespace string
	// Domain is what members' names are under.
	Domain string

	serviceDomain, scheme string
}

// Of returns the names of a defaulted cluster.
func Of(cluster *v1alpha1.EtcdCluster) Names {
	n := Names{Cluster: cluster.Name, Namespace: cluster.Namespace, scheme: "https://"}
	if cluster.Spec.TLS.Disabled {
		n.scheme = "http://"
	}
	n.serviceDomain = cluster.Namespace + ".svc." + cluster.Spec.ClusterDomain
	n.Domain = cluster.Name + "." + n.serviceDomain
	return n
}

// MemberName is also the name of the member's Pod and PVC.
func (n Names) MemberName(number int) string { return n.Cluster + "-" + strconv.Itoa(number) }

// MemberNumber is the inverse of MemberName.
func (n Names) MemberNumber(name string) (int, bool) {
	number, err := strconv.ParseUint(name[strings.LastIndexByte(name, '-')+1:], 10, 30)
	return int(number), err == nil && name == n.MemberName(int(number))
}

// Host is a member's fully qualified name, which unlike a shorter one is in its own /etc/hosts from the start.
func (n Names) Host(member string) string { return member + "." + n.Domain }

// PeerURL is a member's identity in etcd's member list.
func (n Names) PeerURL(member string) string { return n.URL(n.Host(member), PeerPort) }

// ReservedURL stands for a learner in etcd's member list until its Pod is in DNS. It causes no lookup, and leads
// nowhere.
func ReservedURL(member string) string { return "unix://" + member + ".reserved:0" }

// MemberAt is the inverse of PeerURL and of ReservedURL.
func (n Names) MemberAt(peerURL string) (string, bool) {
	name := task.MemberAt(peerURL)
	_, ok := n.MemberNumber(name)
	return name, ok && (peerURL == n.PeerURL(name) || peerURL == ReservedURL(name))
}

// ClientURL reaches one member.
func (n Names) ClientURL(member string) string { return n.URL(n.Host(member), ClientPort) }

// Endpoint reaches any ready member.
func (n Names) Endpoint() string { return n.URL(n.ClientService()+"."+n.serviceDomain, ClientPort) }

// URL has the scheme that the cluster uses.
func (n Names) URL(host string, port int) string { return n.scheme + host + ":" + strconv.Itoa(port) }

// ClientService is the Service for applications. The peer Service is named like the cluster.
func (n Names) ClientService() string { return n.Cluster + "-client" }

// PlainService is the Service for applications that have only a password.
func (n Names) PlainService() string { return n.Cluster + "-plain" }

// PeerHosts are the names that a peer certificate must cover.
func (n Names) PeerHosts() []string { return []string{"*." + n.Domain} }

// ServerHosts are the names that a server certificate must cover.
func (n Names) ServerHosts() []string {
	return append(n.PeerHosts(), n.ClientService()+"."+n.serviceDomain)
}

// ShortHosts are the other names by which a client may reach the cluster.
func (n Names) ShortHosts() []string {
	client, peers := n.ClientService()+"."+n.Namespace, n.Cluster+"."+n.Namespace+".svc"
	return []string{
		n.ClientService(), client, client + ".svc", peers, n.Domain, "*." + peers, "localhost", "127.0.0.1", "::1",
	}
}

// ServiceAccountName avoids the one that every namespace has.
func (n Names) ServiceAccountName() string {
	if n.Cluster == "default" {
		return "default-etcd"
	}
	return n.Cluster
}

// RestorePodName names the Pod that fills the first volume.
func (n Names) RestorePodName() string { return n.Cluster + "-restore" }

// ArchiverPodName names the Pod of a continuous backup.
func (n Names) ArchiverPodName() string { return n.Cluster + "-archiver" }

// BackupFolder is the path of the cluster's backups within a bucket or volume.
func (n Names) BackupFolder(destination v1alpha1.Location) string {
	return path.Join(destination.Path(), n.Namespace, n.Cluster)
}

// DefragPodName is the same for every member, so that only one runs at a time.
func (n Names) DefragPodName() string { return n.Cluster + "-defrag" }

// SnapshotName names the EtcdSnapshot of one time in the schedule.
func (n Names) SnapshotName(scheduled time.Time) string {
	return n.Cluster + "-" + scheduled.UTC().Format("20060102-1504") + "z"
}

// SnapshotPodName names the Pod of an EtcdSnapshot.
func SnapshotPodName(snapshot string) string { return snapshot + "-save" }

// MemberSelector selects the members' Pods.
func (n Names) MemberSelector() map[string]string {
	return map[string]string{v1alpha1.LabelCluster: n.Cluster, v1alpha1.LabelComponent: ComponentMember}
}
