package children

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children/metadata"
	"github.com/etcd-hook/etcd-hook/children/naming"
	"github.com/etcd-hook/etcd-hook/children/record"
	"github.com/etcd-hook/etcd-hook/internal/task"
)

// Services declares the headless Service that names the members, and the one that applications use.
// While the second is closed, it selects no Pod.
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
	s.add(metadata.ClientService, KindService.object(s.ClientService(), corev1.ServiceSpec{
		Selector: members,
		Ports:    []corev1.ServicePort{client},
	}), metadata.Own{Annotations: facts.Encode()}, s.observed.Services[s.ClientService()].Metadata())
}

func servicePort(name string, port int32) corev1.ServicePort {
	return corev1.ServicePort{Name: name, Port: port, TargetPort: intstr.FromInt32(port), Protocol: corev1.ProtocolTCP}
}
