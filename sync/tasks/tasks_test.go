package tasks

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/children/pod"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
)

func TestAPodThatNeverFinishesIsReplaced(t *testing.T) {
	created := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	sameInputs := func() string { return "" }
	for name, kind := range map[string]Kind{"snapshot": Snapshot, "defragment": Defragment, "restore": Restore} {
		for _, phase := range []corev1.PodPhase{corev1.PodPending, corev1.PodRunning} {
			observed := &children.Pod{}
			observed.CreationTimestamp, observed.Status.Phase = created, phase

			inTime := created.Add(time.Hour)
			if task := kind.read(observed, inTime); !task.Active() || !task.Keep(true, sameInputs, inTime) {
				t.Errorf("%s, %s: it is given up after an hour", name, phase)
			}
			late := created.Add(13 * time.Hour)
			if task := kind.read(observed, late); task.Trouble == "" || task.Keep(true, sameInputs, late) {
				t.Errorf("%s, %s: it stays, or no cause is named: %+v", name, phase, task)
			}

			done := children.ContainerStatus{Name: pod.TaskContainer}
			done.State.Terminated = &children.ContainerEvent{}
			observed.Status.ContainerStatuses = []children.ContainerStatus{done}
			if task := kind.read(observed, late); task.Phase != Succeeded {
				t.Errorf("%s, %s: a success that is seen late does not count: %+v", name, phase, task)
			}
		}
	}
}

func TestWorkOnASilentNode(t *testing.T) {
	deleted := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	stuck, later := &children.Pod{}, deleted.Add(2*time.Minute)
	stuck.CreationTimestamp, stuck.DeletionTimestamp = deleted, deleted
	stuck.Spec.NodeName, stuck.Status.Phase = "n1", corev1.PodRunning
	observed := mc.Group[*children.Pod]{"work": stuck}
	if task := Snapshot.Find(observed, "work", deleted.Add(time.Second)); task.Pod != stuck || task.Trouble != "" {
		t.Errorf("a Pod that has just been deleted is given up: %+v", task)
	}
	// Two restores must never write to one volume.
	if task := Restore.Find(observed, "work", later); task.Pod != stuck || !strings.Contains(task.Trouble, "node n1") {
		t.Errorf("got %+v", task)
	}
	for _, want := range []string{"work-attempt2", "work-attempt3"} {
		if task := Snapshot.Find(observed, "work", later); task.Phase != Absent || task.PodName != want {
			t.Errorf("want a new Pod %s, got %+v", want, task)
		}
		observed[want] = &children.Pod{Meta: mc.Meta{CreationTimestamp: later}}
		if task := Snapshot.Find(observed, "work", later); task.Phase != Pending || task.PodName != want {
			t.Errorf("want Pod %s to stay, got %+v", want, task)
		}
		observed[want] = stuck
	}
}
