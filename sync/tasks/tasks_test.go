package tasks

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/children/pod"
)

func TestAPodThatNeverFinishesIsReplaced(t *testing.T) {
	created := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	sameInputs := func() string { return "" }
	for name, kind := range map[string]Kind{"snapshot": Snapshot, "defragment": Defragment, "restore": Restore} {
		for _, phase := range []corev1.PodPhase{corev1.PodPending, corev1.PodRunning} {
			observed := &children.Pod{}
			observed.CreationTimestamp, observed.Status.Phase = created, phase

			inTime := created.Add(time.Hour)
			if task := kind.Read(observed, inTime); !task.Active() || !task.Keep(true, sameInputs, inTime) {
				t.Errorf("%s, %s: it is given up after an hour", name, phase)
			}
			late := created.Add(13 * time.Hour)
			if task := kind.Read(observed, late); task.Trouble == "" || task.Keep(true, sameInputs, late) {
				t.Errorf("%s, %s: it stays, or no cause is named: %+v", name, phase, task)
			}

			done := children.ContainerStatus{Name: pod.TaskContainer}
			done.State.Terminated = &children.ContainerEvent{}
			observed.Status.ContainerStatuses = []children.ContainerStatus{done}
			if task := kind.Read(observed, late); task.Phase != Succeeded {
				t.Errorf("%s, %s: a success that is seen late does not count: %+v", name, phase, task)
			}
		}
	}
}

func TestAPodOnADeadNodeIsNamedWithItsRemedy(t *testing.T) {
	deleted := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	observed := &children.Pod{}
	observed.CreationTimestamp, observed.DeletionTimestamp, observed.Status.Phase = deleted, deleted, corev1.PodRunning
	if task := Defragment.Read(observed, deleted.Add(time.Second)); task.Trouble != "" {
		t.Errorf("a Pod that has just been deleted has trouble: %s", task.Trouble)
	}
	task := Defragment.Read(observed, deleted.Add(2*time.Minute))
	if !strings.Contains(task.Trouble, "delete the Node") {
		t.Errorf("got %q", task.Trouble)
	}
}
