package plan

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/children/pod"
	"github.com/etcd-hook/etcd-hook/internal/must"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
	"github.com/etcd-hook/etcd-hook/sync/state"
)

func TestOnlyMembersThatCrowdAReplacementOutMakeRoom(t *testing.T) {
	const apart, preemption = " node(s) didn't match pod anti-affinity rules",
		". preemption: 0/3 nodes are available: 3 node(s) didn't match pod anti-affinity rules."
	for verdict, makesRoom := range map[string]bool{
		"0/3 nodes are available: 3" + apart +
			preemption: true,
		"0/4 nodes are available: 1 node(s) were unschedulable, 3" + apart +
			".": true,
		"0/3 nodes are available: 1 node(s) were unschedulable, 2" + apart +
			preemption: false,
		"0/6 nodes are available: 2 node(s) were unschedulable, 4" + apart +
			".": false,
		"0/3 nodes are available: 3 Insufficient memory" +
			preemption: false,
		"0/3 nodes are available: pod has unbound immediate PersistentVolumeClaims. not found": false,

		"0/3 nodes are available: 3 node(s) didn't match pod topology spread constraints (missing required label).": false,
	} {
		s := &state.State{Request: &state.Request{EtcdCluster: &v1alpha1.EtcdCluster{}}}
		for _, node := range []string{"a", "b", "c"} {
			s.Voters = append(s.Voters, &state.Member{Pod: &children.Pod{Spec: children.PodSpec{NodeName: node}}})
		}
		learner := &state.Member{Pod: &children.Pod{}}
		learner.Pod.Status.Conditions = []children.PodCondition{
			{Type: corev1.PodScheduled, Reason: corev1.PodReasonUnschedulable, Message: verdict},
		}
		if crowdedOut(s, learner) != makesRoom {
			t.Errorf("%s: want %t", verdict, makesRoom)
		}
	}
}

func TestAPodThatKillsASlowStartIsMadeAnew(t *testing.T) {
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	killed := children.ContainerStatus{Name: pod.EtcdContainer}
	killed.State.Running, killed.LastState.Terminated = &children.ContainerEvent{StartedAt: now},
		&children.ContainerEvent{ExitCode: 2, StartedAt: now.Add(-5 * time.Minute), FinishedAt: now}
	for probes, stuck := range map[string]bool{`,"livenessProbe":{}`: true,
		`,"livenessProbe":{"initialDelaySeconds":3600}`: false} {
		m := &state.Member{Voter: true, Pod: &children.Pod{}}
		must.Do(mc.Decode([]byte(`{"containers":[{"name":"sidecar"},{"name":"etcd"`+probes+`}]}`), &m.Pod.Spec))
		if m.Pod.Status.ContainerStatuses = []children.ContainerStatus{killed}; (whyStuck(m) != "") != stuck {
			t.Errorf("with %q: %q", probes, whyStuck(m))
		}
	}
}
