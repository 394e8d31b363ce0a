package children

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children/metadata"
	"github.com/etcd-hook/etcd-hook/children/naming"
	"github.com/etcd-hook/etcd-hook/children/pod"
	"github.com/etcd-hook/etcd-hook/children/record"
	"github.com/etcd-hook/etcd-hook/internal/pki"
	"github.com/etcd-hook/etcd-hook/internal/task"
)

// Services declares the headless Service that names the members, and those that applications use.
// While the latter are closed, they select no Pod.
func (s *Set) Services(peers record.PeerService, facts record.ClientService) {
	client := servicePort(task.ClientPortName, naming.ClientPort)
	s.add(metadata.PeerService, KindService.object(s.Cluster, corev1.ServiceSpec{
		ClusterIP: corev1.ClusterIPNone,
		// Members must find each other before any can be ready.
		PublishNotReadyAddresses: true,
		Selector:                 s.MemberSelector(),
		Ports: []corev1.ServicePort{
			client,
			servicePort(task.PeerPortName, naming.PeerPort),
			servicePort(task.MetricsPortName, naming.MetricsPort),
		},
	}), metadata.Own{Annotations: peers.Encode()}, s.observed.Services[s.Cluster].Metadata())

	members := s.MemberSelector()
	if facts.Closed {
		members[v1alpha1.LabelComponent] = "none"
	}
	own := metadata.Own{Annotations: facts.Encode()}
	s.clientService(corev1.ServiceSpec{Selector: members, Ports: []corev1.ServicePort{client}}, own)

	if s.cluster.Spec.Auth.PlainTextClients {
		// A port that is named leads only to the Pods that have it.
		client.TargetPort = intstr.FromString(pod.PlainContainer)
		plain := KindService.object(s.PlainService(), corev1.ServiceSpec{
			Selector: members, Ports: []corev1.ServicePort{client},
		})
		s.add(metadata.PlainService, plain, metadata.Own{}, s.observed.Services[s.PlainService()].Metadata())
	}
}

// clientService exposes the Service in a new way only once its metadata is right. The API server may refuse a node
// port, and the rest of the update with it. And an annotation may be what keeps a load balancer private.
func (s *Set) clientService(spec corev1.ServiceSpec, own metadata.Own) {
	observed, exposure := s.observed.Services[s.ClientService()], s.cluster.Spec.ClientService
	metadataIsRight := s.add(metadata.ClientService, KindService.object(s.ClientService(), &spec), own,
		observed.Metadata())
	isStale := observed != nil && !metadataIsRight
	if exposure.External() && (isStale || s.metadata.RefusesAnnotation(metadata.ClientService)) {
		exposure = declaredExposure(observed)
	}
	spec.Type, spec.Ports[0].NodePort = exposure.Type, exposure.NodePort
	spec.LoadBalancerClass, spec.TrafficDistribution = exposure.LoadBalancerClass, exposure.TrafficDistribution
	spec.LoadBalancerSourceRanges = exposure.LoadBalancerSourceRanges
}

// declaredExposure returns what the hook last asked for. It leaves out what others have set, which the hook would
// otherwise take over, and then delete.
func declaredExposure(service *Service) (exposure v1alpha1.ClientService) {
	var spec corev1.ServiceSpec
	if service == nil || service.DecodeDeclaredSpec(&spec) != nil || len(spec.Ports) == 0 {
		return exposure
	}
	return v1alpha1.ClientService{
		Type: spec.Type, NodePort: spec.Ports[0].NodePort, TrafficDistribution: spec.TrafficDistribution,
		LoadBalancerClass: spec.LoadBalancerClass, LoadBalancerSourceRanges: spec.LoadBalancerSourceRanges,
	}
}

// IsExposedAs reports whether the API server has taken these settings for the client Service.
func IsExposedAs(service *Service, wanted v1alpha1.ClientService) bool {
	wanted.Advertise = ""
	return equality.Semantic.DeepEqual(declaredExposure(service), wanted)
}

// LoadBalancerAddresses returns those that a certificate can name, sorted. The Service may be nil.
func LoadBalancerAddresses(service *Service) (addresses []string) {
	if service == nil {
		return nil
	}
	for _, ingress := range service.Status.LoadBalancer.Ingress {
		addresses = append(addresses, ingress.IP, ingress.Hostname)
	}
	slices.Sort(addresses)
	return slices.DeleteFunc(slices.Compact(addresses), func(address string) bool { return !pki.ValidHost(address) })
}

func servicePort(name string, port int32) corev1.ServicePort {
	return corev1.ServicePort{Name: name, Port: port, TargetPort: intstr.FromInt32(port), Protocol: corev1.ProtocolTCP}
}
