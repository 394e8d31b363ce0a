package children

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children/metadata"
	"github.com/etcd-hook/etcd-hook/children/record"
	"github.com/etcd-hook/etcd-hook/internal/space"
	"github.com/etcd-hook/etcd-hook/internal/task"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
)

func labelsOf(child mc.Child) labels.Set {
	set := labels.Set{}
	for _, key := range child.Metadata.Labels {
		set[key.Name] = key.Value
	}
	return set
}

func TestTaskPodsHaveLimitsAndNoMemberKeepsThemOut(t *testing.T) {
	backups := v1alpha1.Location{PVC: &v1alpha1.PVCLocation{ClaimName: "backups"}}
	cluster := &v1alpha1.EtcdCluster{}
	cluster.Name, cluster.Spec.Bootstrap = "demo", &v1alpha1.Bootstrap{Restore: v1alpha1.Restore{Source: backups}}
	cluster.Spec.AdditionalMetadata.Labels = map[string]v1alpha1.LabelValue{"app": "store"}
	usersTerm := corev1.PodAffinityTerm{
		LabelSelector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": "store"}},
	}
	cluster.Spec.Affinity = &corev1.Affinity{
		PodAntiAffinity: &corev1.PodAntiAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{usersTerm},
		},
	}
	cluster.Spec.Default()

	set := NewSet(cluster, &Objects{}, &Objects{})
	set.Pod(MemberPod{Name: "demo-0", Record: record.Pod{Version: "3.6.17"}})
	set.SnapshotPod("first", "hook", task.Save{Destination: backups}, nil)
	set.DefragPod(set.DefragPodName(), "demo-0", "hook", false)
	set.RestorePod("demo-0", "hook", "3.6.17", "", space.Budget{})
	member := set.Children()[0]
	apart := member.Spec.(corev1.PodSpec).Affinity.PodAntiAffinity
	term := apart.RequiredDuringSchedulingIgnoredDuringExecution[0]
	keptOut, err := metav1.LabelSelectorAsSelector(term.LabelSelector)
	if err != nil || !keptOut.Matches(labelsOf(member)) || len(usersTerm.LabelSelector.MatchExpressions) > 0 {
		t.Fatalf("the term must still keep members apart, and the spec stay as it is: %v %v", keptOut, err)
	}
	for _, pod := range set.Children()[1:] {
		if has := labelsOf(pod); keptOut.Matches(has) || has[metadata.NameLabel] == "etcd" || has["app"] != "store" {
			t.Errorf("%s has the labels %v", pod.Metadata.Name, has)
		}
		spec := pod.Spec.(corev1.PodSpec)
		for _, container := range slices.Concat(spec.InitContainers, spec.Containers) {
			if limits := container.Resources.Limits; limits.Cpu().IsZero() || limits.Memory().IsZero() {
				t.Errorf("container %s of %s has the limits %v", container.Name, pod.Metadata.Name, limits)
			}
		}
	}
}
