package children

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children/record"
)

func TestALoadBalancerOpensOnlyWithAllItsAnnotations(t *testing.T) {
	for annotation, want := range map[string]corev1.ServiceType{
		"example.com/internal": corev1.ServiceTypeLoadBalancer, corev1.AnnotationLoadBalancerSourceRangesKey: "",
	} {
		cluster := &v1alpha1.EtcdCluster{}
		cluster.Spec.ClientService.Type = corev1.ServiceTypeLoadBalancer
		cluster.Spec.AdditionalMetadata.ClientService.Annotations = annotations{annotation: "127.0.0.0/8"}
		set := NewSet(cluster, &Objects{}, &Objects{})
		set.Services(record.PeerService{}, record.ClientService{})
		if got := set.Children()[1].Spec.(*corev1.ServiceSpec).Type; got != want {
			t.Errorf("with %s, the type is %q", annotation, got)
		}
	}
}
