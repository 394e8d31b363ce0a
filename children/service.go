package children

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
)

// Services declares the headless Service that names the members, and the one that applications use.
// While founding, the second selects no Pod.
func (s *Set) Services(founding bool) {
	client := servicePort("client", ClientPort)
	s.add(slotPeerService, object("v1", "Service", s.Cluster, corev1.ServiceSpec{
		ClusterIP: corev1.ClusterIPNone,
		// Members must find each other before any can be ready.
		PublishNotReadyAddresses: true,
		Selector:                 s.MemberSelector(),
		Ports:                    []corev1.ServicePort{client, servicePort("peer", PeerPort), servicePort("metrics", MetricsPort)},
	}), own{}, s.observed.Services[s.Cluster].Metadata())

	members := s.MemberSelector()
	if founding {
		members[v1alpha1.LabelComponent] = "none"
	}
	s.add(slotClientService, object("v1", "Service", s.ClientService(), corev1.ServiceSpec{
		Selector: members,
		Ports:    []corev1.ServicePort{client},
	}), own{annotations: map[string]string{NoteFounding: flag(founding)}}, s.observed.Services[s.ClientService()].Metadata())
}

func servicePort(name string, port int32) corev1.ServicePort {
	return corev1.ServicePort{Name: name, Port: port, TargetPort: intstr.FromInt32(port), Protocol: corev1.ProtocolTCP}
}
