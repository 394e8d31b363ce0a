package snapshot

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children/record"
	"github.com/etcd-hook/etcd-hook/internal/task"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
	"github.com/etcd-hook/etcd-hook/sync/message"
	"github.com/etcd-hook/etcd-hook/sync/pods"
	"github.com/etcd-hook/etcd-hook/sync/tasks"
)

// progress is how far a snapshot has got.
type progress struct {
	phase    v1alpha1.SnapshotPhase
	ready    metav1.Condition
	artifact *v1alpha1.Artifact
	// start says that it has no Pod, and should get one.
	start bool
}

func notReady(phase v1alpha1.SnapshotPhase, reason, format string, args ...any) progress {
	text := fmt.Sprintf(format, args...)
	return progress{phase: phase, ready: message.Condition(v1alpha1.Ready, metav1.ConditionFalse, reason, text)}
}

const pending, started, failed = v1alpha1.SnapshotPending, v1alpha1.SnapshotStarted, v1alpha1.SnapshotFailed

func judge(snapshot *v1alpha1.EtcdSnapshot, cluster *v1alpha1.EtcdCluster, work tasks.Task) progress {
	name := snapshot.Spec.ClusterRef.Name
	scheduled := record.ReadParentSnapshot(snapshot.Annotations).FromSchedule
	switch {
	case work.Phase == tasks.Succeeded:
		return readReport(work)
	case cluster == nil && work.Pod != nil:
		return notReady(failed, "ClusterDeleted", "EtcdCluster %s was deleted before the snapshot was done.", name)
	case cluster == nil:
		return notReady(pending, "ClusterNotFound", "Waiting for EtcdCluster %s to exist in this namespace.", name)
	case scheduled && !metav1.IsControlledBy(snapshot, cluster):
		return notReady(failed, "EarlierCluster",
			"An earlier cluster of this name scheduled this snapshot, and it is not taken again. Delete it.")
	case work.Pod != nil:
		return judgePod(work)
	case !meta.IsStatusConditionTrue(cluster.Status.Conditions, v1alpha1.Available):
		return notReady(pending, "ClusterUnavailable", "Waiting for EtcdCluster %s to be Available.", name)
	}
	p := notReady(pending, ReasonRunning, "Waiting for the Pod. If this lasts, see the SyncError events.")
	if snapshot.Status.Phase == started {
		p = notReady(pending, ReasonRunning, "The Pod was lost, and no partial file is visible. Starting again.")
	}
	p.start = true
	return p
}

func readReport(work tasks.Task) progress {
	var saved task.Saved
	if err := mc.Decode([]byte(work.Container().State.Terminated.Message), &saved); err != nil {
		return notReady(failed, "NoReport", "The Pod ended without a report. Create another EtcdSnapshot.")
	}
	ready := message.Condition(v1alpha1.Ready, metav1.ConditionTrue, ReasonStored,
		"The snapshot is stored and verified at "+saved.Artifact.URI)
	if cause := saved.RetentionError; cause != "" {
		ready.Reason = "RetentionFailed"
		ready.Message = "The snapshot is stored, but older ones could not be deleted: " + message.Clip(cause) + "."
	}
	return progress{phase: v1alpha1.SnapshotComplete, ready: ready, artifact: &saved.Artifact}
}

func judgePod(work tasks.Task) progress {
	container := work.Container()
	failure := cmp.Or(container.State.Terminated, container.LastState.Terminated)
	switch running := container.State.Running != nil; {
	case !pods.Live(work.Pod):
		return notReady(started, "Interrupted",
			"The Pod was stopped, and no partial file is visible. It will be started again.")
	case failure != nil && container.RestartCount >= retries && !running:
		return notReady(failed, "Failed", "Nothing was stored: %s. Correct that, and create another EtcdSnapshot.",
			pods.DescribeExit(container.Name, failure))
	case work.Phase == tasks.Failed:
		return notReady(started, "Retrying", "Pod %s is replaced: %s.", work.Pod.Name, work.Trouble)
	case failure != nil:
		return notReady(started, "Retrying", "Trying again after: %s.", pods.DescribeExit(container.Name, failure))
	case work.Trouble != "":
		return notReady(pending, "PodBlocked", "Pod %s cannot start: %s.", work.Pod.Name, work.Trouble)
	case !running:
		return notReady(pending, ReasonRunning,
			"Waiting for Pod %s to start. If this lasts, see its events.", work.Pod.Name)
	default:
		return notReady(started, ReasonRunning, "Streaming the snapshot.")
	}
}
