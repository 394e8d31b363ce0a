package state

import (
	"cmp"
	"maps"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/children/naming"
	"github.com/etcd-hook/etcd-hook/children/pod"
	"github.com/etcd-hook/etcd-hook/children/record"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
	"github.com/etcd-hook/etcd-hook/sync/certs"
	"github.com/etcd-hook/etcd-hook/sync/pods"
)

// Request is what Metacontroller has sent, before etcd is asked.
type Request struct {
	*v1alpha1.EtcdCluster
	naming.Names
	Now time.Time
	// Children and Related come from separate caches, and either may lag.
	Children, Related *children.Objects

	Previous Previous
	Orphans  Orphans
	// AwaitsAdoption says that there are objects which the parent must neither ignore nor take unasked.
	AwaitsAdoption bool
	// Inputs is the digest of the user's settings that a new Pod would be created with.
	Inputs string
	// TemplateFaults lists what spec.podTemplate may not do.
	TemplateFaults []string
	Restart        RestartRequest
	// LoadBalancer has the addresses of the client Service's load balancer.
	LoadBalancer []string
	// Target says where etcd is.
	Target etcd.Target

	// podRecords has the record of each member's Pod.
	podRecords  map[string]record.Pod
	userSecrets map[string]*children.Secret
}

// RestartRequest is the annotation that asks for a restart.
type RestartRequest struct {
	// Digest is that of its value, or of its last value if it has been removed. A new Pod has met that request.
	Digest string
	// Standing says that the annotation is there.
	Standing bool
}

func readRestartRequest(cluster *v1alpha1.EtcdCluster) RestartRequest {
	if value := cluster.Annotations[v1alpha1.RequestRestart]; value != "" {
		return RestartRequest{Digest: children.Digest([]byte(value)), Standing: true}
	}
	return RestartRequest{Digest: cluster.Status.LastRestart}
}

// Read takes a defaulted cluster. It removes from related the PVCs that no member may use.
func Read(cluster *v1alpha1.EtcdCluster, observed, related *children.Objects, now time.Time) *Request {
	r := &Request{
		EtcdCluster: cluster, Names: naming.Of(cluster), Now: now, Children: observed, Related: related,
		Previous: readPrevious(cluster, now), Inputs: children.Inputs(&cluster.Spec),
		Restart:    readRestartRequest(cluster),
		podRecords: make(map[string]record.Pod, len(observed.Pods)),
	}
	for name, object := range observed.Pods {
		if _, isMember := r.MemberNumber(name); isMember {
			r.podRecords[name] = record.ReadPod(&object.Meta)
		}
	}
	r.TemplateFaults = pod.NewBuilder(cluster, r.Names).TemplateFaults()
	r.LoadBalancer = children.LoadBalancerAddresses(observed.Services[r.ClientService()])
	r.userSecrets, r.Orphans = findUserSecrets(r), findOrphans(r)
	r.AwaitsAdoption = len(r.Orphans.Objects) > 0 && MayAdopt(&cluster.Status)
	r.Target = findTarget(r)
	return r
}

// FormationRecorded reports whether status shows that the cluster has had a quorum. The API server never lets status
// forget that.
func (r *Request) FormationRecorded() bool {
	return r.Status.ClusterID != "" || r.Status.NextMember > 0
}

// Requested returns the targets that the annotation of a one-time request names.
func (r *Request) Requested(annotation string) []string {
	return strings.Fields(strings.ReplaceAll(r.Annotations[annotation], ",", " "))
}

// Founders returns the members that found the cluster, or that would if it were founded now.
func (r *Request) Founders() []string {
	if len(r.Status.Founders) > 0 {
		return r.Status.Founders
	}
	count := int(*r.Spec.Replicas)
	if r.Spec.Bootstrap != nil {
		count = min(count, 1) // One member is restored, and the rest join it.
	}
	var names []string
	for number := range count {
		names = append(names, r.MemberName(number))
	}
	return names
}

// ClaimOf returns a member's PVC, child or not. An earlier cluster's PVCs do not count until they are adopted.
func (r *Request) ClaimOf(member string) *children.Claim {
	if r.AwaitsAdoption {
		return r.Children.Claims[member]
	}
	return cmp.Or(r.Children.Claims[member], r.Related.Claims[member])
}

// secret returns one of the cluster's Secrets, child or not, but never one that merely has the name.
func (r *Request) secret(role naming.SecretRole) (*children.Secret, certs.Owner) {
	name := r.SecretName(role)
	switch child, related := r.Children.Secrets[name], r.Related.Secrets[name]; {
	case child != nil:
		return child, certs.Child
	case related == nil:
		return nil, certs.Missing
	case related.Labels.Get(v1alpha1.LabelCluster) == r.Cluster:
		return related, certs.Released
	default:
		return nil, certs.Foreign
	}
}

// CertificateInputs returns what package certs needs. certManager says that the chart has cert-manager enabled.
func (r *Request) CertificateInputs(certManager bool) certs.Inputs {
	if r.Spec.TLS.Disabled {
		return certs.Inputs{TLS: r.Spec.TLS}
	}
	in := certs.Inputs{
		Names: r.Names, TLS: r.Spec.TLS, Auth: r.Spec.Auth.Enabled, CertManager: certManager,
		PlainClients: r.Spec.Auth.PlainTextClients, Users: r.certificateUsers(),
		Exposure: certs.Exposure{Advertised: r.Spec.ClientService.Advertise, LoadBalancer: r.LoadBalancer},
		RotateCA: r.Requested(v1alpha1.RequestRotateCA), DropCA: r.Requested(v1alpha1.RequestDropCA),
		Serving: r.FormationRecorded(), AwaitsAdoption: r.AwaitsAdoption,
		Secrets: map[naming.SecretRole]certs.Secret{}, Sources: map[string]certs.Data{},
	}
	for _, kind := range naming.Secrets {
		secret, owner := r.secret(kind.Role)
		in.Secrets[kind.Role] = certs.Secret{Owner: owner, Data: cmp.Or(secret, &children.Secret{}).Data}
	}
	for _, name := range certs.SourceNames(r.EtcdCluster) {
		if secret := r.Related.Secrets[name]; secret != nil {
			in.Sources[name] = secret.Data
		}
	}
	for _, name := range sortedKeys(r.podRecords) {
		if !r.isAbandoned(name) {
			in.Trusts = append(in.Trusts, r.podRecords[name].Created.Trust)
		}
	}
	return in
}

// isAbandoned reports whether a Pod is that of a former member, and stays only because its node is silent.
func (r *Request) isAbandoned(name string) bool {
	pod := r.Children.Pods[name]
	return pod.Terminating() && !pods.NodeSilentSince(pod, r.Now).IsZero() && !r.inStatus(name)
}

func (r *Request) inStatus(member string) bool {
	return slices.ContainsFunc(r.Status.Members, func(m v1alpha1.MemberStatus) bool { return m.Name == member })
}

func findTarget(r *Request) etcd.Target {
	target := etcd.Target{ClusterID: r.Status.ClusterID}
	if !r.Spec.TLS.Disabled {
		root, _ := r.secret(naming.RootSecret)
		target.TLS = &etcd.Credentials{
			CA: root.Get(naming.CAKey), Cert: root.Get(corev1.TLSCertKey), Key: root.Get(corev1.TLSPrivateKeyKey),
		}
	}
	for _, name := range sortedKeys(r.podRecords) {
		// The address must not be someone else's: that of a node, or one that the Pod has given up.
		// But where only the kubelet is silent, a deleted Pod runs on, and may lead.
		pod := r.Children.Pods[name]
		mayRun := pods.Live(pod) || !pods.NodeSilentSince(pod, r.Now).IsZero() && !r.isAbandoned(name)
		if net.ParseIP(pod.Status.PodIP) != nil && !pod.Spec.HostNetwork && mayRun {
			target.Endpoints = append(target.Endpoints, endpointOf(r, pod))
		}
	}
	return target
}

func endpointOf(r *Request, pod *children.Pod) etcd.Endpoint {
	address := func(port int) string { return net.JoinHostPort(pod.Status.PodIP, strconv.Itoa(port)) }
	endpoint := etcd.Endpoint{
		Name: pod.Name, Host: r.Host(pod.Name), PeerURL: r.PeerURL(pod.Name), Address: address(naming.ClientPort),
	}
	facts := r.podRecords[pod.Name]
	hasJoined := facts.InitialCluster.Peers == record.NoBootstrap.Peers
	launcherMayAnswer := facts.Launch.Addresses != ""
	if launcherMayAnswer || hasJoined && (!pods.Ready(pod) || !r.Previous.OnlyRelabelling) {
		endpoint.MetricsAddress = address(naming.MetricsPort)
	}
	return endpoint
}

func sortedKeys[M ~map[string]V, V any](m M) []string { return slices.Sorted(maps.Keys(m)) }
