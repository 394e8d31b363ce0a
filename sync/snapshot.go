package sync

import (
	"cmp"
	"fmt"
	"path"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/internal/task"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
)

const (
	// snapshotRetries is how often the kubelet restarts a failing snapshot before it counts as Failed.
	snapshotRetries = 2

	snapshotRunning = "Running"
	snapshotStored  = "Stored"
)

// syncSnapshot runs one Pod until it has reported, and drops it once that report is safe in status.
// The file's name is fixed by the EtcdSnapshot, and a Pod that finds it there only verifies it, so it is taken once.
func (h *Hook) syncSnapshot(snapshot *v1alpha1.EtcdSnapshot, request *Request) *mc.SyncResponse {
	if snapshot.Status.Phase.Final() {
		return &mc.SyncResponse{Status: snapshot.Status, Children: []mc.Child{}}
	}
	cluster := request.Related.Clusters[snapshot.Namespace+"/"+snapshot.Spec.ClusterRef.Name]
	pod := request.Children.Pods[children.SnapshotPodName(snapshot.Name)]
	status, ready := judgeSnapshot(snapshot, cluster, pod)
	status.Conditions = stamp([]metav1.Condition{ready}, snapshot.Status.Conditions, snapshot.Generation, h.Now())
	if status.Phase != snapshot.Status.Phase && !request.DryRun {
		h.Log.Info(ready.Message, "snapshot", snapshot.Namespace+"/"+snapshot.Name, "reason", ready.Reason)
	}

	response := &mc.SyncResponse{Status: status, Children: []mc.Child{}, ResyncAfterSeconds: atRest.Seconds()}
	startsOver := cluster != nil && pod != nil && !status.Phase.Final() && (pod.Status.Ended() || outdatedTask(pod, &cluster.Spec))
	if cluster != nil && !startsOver && (pod != nil || ready.Reason == snapshotRunning) {
		cluster.Spec.Default()
		set := children.NewSet(cluster, &request.Children, &request.Related)
		set.SnapshotPod(snapshot.Name, h.Image, saveTask(snapshot, cluster))
		response.Children = set.Children()
	}
	return response
}

func judgeSnapshot(snapshot *v1alpha1.EtcdSnapshot, cluster *v1alpha1.EtcdCluster, pod *children.Pod) (v1alpha1.SnapshotStatus, metav1.Condition) {
	notYet := func(phase v1alpha1.SnapshotPhase, reason, format string, args ...any) (v1alpha1.SnapshotStatus, metav1.Condition) {
		return v1alpha1.SnapshotStatus{Phase: phase}, condition(v1alpha1.Ready, no, reason, fmt.Sprintf(format, args...))
	}
	name := snapshot.Spec.ClusterRef.Name
	switch {
	case pod != nil && succeeded(pod):
		var saved task.Saved
		if err := mc.Decode([]byte(pod.Status.Container(children.TaskContainer).State.Terminated.Message), &saved); err != nil {
			return notYet(v1alpha1.SnapshotFailed, "NoReport", "The Pod ended without a report. Create another EtcdSnapshot.")
		}
		ready := condition(v1alpha1.Ready, yes, snapshotStored, "The snapshot is stored and verified at "+saved.Artifact.URI)
		if saved.RetentionError != "" {
			ready.Reason, ready.Message = "RetentionFailed", "The snapshot is stored, but older ones could not be deleted: "+clip(saved.RetentionError)+"."
		}
		return v1alpha1.SnapshotStatus{Phase: v1alpha1.SnapshotComplete, Artifact: &saved.Artifact}, ready
	case cluster == nil && pod != nil:
		return notYet(v1alpha1.SnapshotFailed, "ClusterDeleted", "EtcdCluster %s was deleted before the snapshot was done.", name)
	case cluster == nil:
		return notYet(v1alpha1.SnapshotPending, "ClusterNotFound", "Waiting for EtcdCluster %s to exist in this namespace.", name)
	case snapshot.Annotations[children.NoteSlot] != "" && !metav1.IsControlledBy(snapshot, cluster):
		return notYet(v1alpha1.SnapshotFailed, "EarlierCluster", "An earlier cluster of this name scheduled this snapshot, and it is not taken again. Delete it.")
	case pod == nil && !meta.IsStatusConditionTrue(cluster.Status.Conditions, v1alpha1.Available):
		return notYet(v1alpha1.SnapshotPending, "ClusterUnavailable", "Waiting for EtcdCluster %s to be Available.", name)
	case pod == nil && snapshot.Status.Phase == v1alpha1.SnapshotStarted:
		return notYet(v1alpha1.SnapshotPending, snapshotRunning, "The Pod was lost, and no partial file is visible. Starting again.")
	case pod == nil:
		return notYet(v1alpha1.SnapshotPending, snapshotRunning, "Waiting for the Pod. If this lasts, see the SyncError events.")
	}

	container := pod.Status.Container(children.TaskContainer)
	failure := cmp.Or(container.State.Terminated, container.LastState.Terminated)
	switch trouble := podTrouble(pod, children.TaskContainer); {
	case pod.Terminating() || pod.Status.Ended():
		return notYet(v1alpha1.SnapshotStarted, "Interrupted", "The Pod was stopped, and no partial file is visible. It will be started again.")
	case failure != nil && container.RestartCount >= snapshotRetries && container.State.Running == nil:
		return notYet(v1alpha1.SnapshotFailed, "Failed", "Nothing was stored: %s. Correct that, and create another EtcdSnapshot.", describeExit(container.Name, failure))
	case failure != nil:
		return notYet(v1alpha1.SnapshotStarted, "Retrying", "Trying again after: %s.", describeExit(container.Name, failure))
	case trouble != "":
		return notYet(v1alpha1.SnapshotPending, "PodBlocked", "Pod %s cannot start: %s.", pod.Name, trouble)
	case container.State.Running == nil:
		return notYet(v1alpha1.SnapshotPending, snapshotRunning, "Waiting for Pod %s to start. If this lasts, see its events.", pod.Name)
	default:
		return notYet(v1alpha1.SnapshotStarted, snapshotRunning, "Streaming the snapshot.")
	}
}

func saveTask(snapshot *v1alpha1.EtcdSnapshot, cluster *v1alpha1.EtcdCluster) task.Save {
	// The UID keeps a new EtcdSnapshot of an old name from taking the old file for its own.
	uid, _, _ := strings.Cut(string(snapshot.UID), "-")
	save := task.Save{Endpoint: children.NamesOf(cluster).Endpoint(), Destination: snapshot.Spec.Destination}
	name := snapshot.Name + "-" + uid + ".db"
	if slot, err := time.Parse(time.RFC3339, snapshot.Annotations[children.NoteSlot]); err == nil {
		name = task.Scheduled{Time: slot, ClusterUID: string(cluster.UID)}.Name()
		if backup := cluster.Spec.Backup; backup != nil {
			save.Keep = int(backup.Keep)
		}
	}
	save.File = path.Join(snapshot.Spec.Destination.Path(), snapshot.Namespace, cluster.Name, name)
	return save
}
