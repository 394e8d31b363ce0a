package pod

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children/naming"
)

func TestOnlyANewClusterRequestsMemoryForItsQuota(t *testing.T) {
	for defaults, want := range map[int32]string{0: "128Mi", v1alpha1.CurrentDefaults: "2176Mi"} {
		cluster := &v1alpha1.EtcdCluster{Status: v1alpha1.ClusterStatus{Defaults: defaults}}
		got := NewBuilder(cluster, naming.Of(cluster)).memberResources(2 << 30).Requests[corev1.ResourceMemory]
		if got.String() != want {
			t.Errorf("with defaults %d: got %s, want %s", defaults, &got, want)
		}
	}
}
