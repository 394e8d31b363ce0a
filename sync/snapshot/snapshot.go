// Package snapshot answers Metacontroller for EtcdSnapshots.
package snapshot

import (
	"path"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/children/naming"
	"github.com/etcd-hook/etcd-hook/children/record"
	"github.com/etcd-hook/etcd-hook/internal/pack"
	"github.com/etcd-hook/etcd-hook/internal/task"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
	"github.com/etcd-hook/etcd-hook/sync/message"
	"github.com/etcd-hook/etcd-hook/sync/tasks"
)

// retries is how often the kubelet restarts a failing snapshot before it counts as Failed.
const retries = 2

// Reasons of the Ready condition that a schedule's condition does not count as trouble.
const (
	ReasonRunning = "Running"
	ReasonStored  = "Stored"
)

// Inputs is all that the answer for an EtcdSnapshot depends on.
type Inputs struct {
	Snapshot          *v1alpha1.EtcdSnapshot
	Children, Related *children.Objects
	// Image is the hook's own.
	Image string
	Now   time.Time
}

// Result is the answer.
type Result struct {
	Status   v1alpha1.SnapshotStatus
	Children []mc.Child
}

// Sync runs one Pod until it has reported, and drops it once that report is safe in status.
// The EtcdSnapshot fixes the file's name, and a Pod that finds the file only verifies it. So a snapshot is taken once.
func Sync(in Inputs) Result {
	snapshot := in.Snapshot
	if snapshot.Status.Phase.Final() {
		return Result{snapshot.Status, []mc.Child{}}
	}
	cluster := in.Related.Clusters[snapshot.Namespace+"/"+snapshot.Spec.ClusterRef.Name]
	work := tasks.Snapshot.Find(in.Children.Pods, naming.SnapshotPodName(snapshot.Name), in.Now)
	p := judge(snapshot, cluster, work)
	result := Result{v1alpha1.SnapshotStatus{Phase: p.phase, Artifact: p.artifact}, []mc.Child{}}
	ready := []metav1.Condition{p.ready}
	result.Status.Conditions = message.Stamp(ready, snapshot.Status.Conditions, snapshot.Generation, in.Now)
	if cluster == nil {
		return result
	}

	inputs := func() string { return children.TaskInputs(&cluster.Spec) }
	holdsVerdict := p.phase.Final() && work.Pod != nil
	if holdsVerdict || work.Keep(p.start || work.Pod != nil, inputs, in.Now) {
		cluster.Spec.Default()
		set := children.NewSet(cluster, in.Children, in.Related)
		set.SnapshotPod(work.PodName, in.Image, saveTask(snapshot, cluster), snapshot.Spec.Encryption)
		result.Children = set.Children()
	}
	return result
}

func saveTask(snapshot *v1alpha1.EtcdSnapshot, cluster *v1alpha1.EtcdCluster) task.Save {
	// The UID keeps a new EtcdSnapshot of an old name from taking the old file for its own.
	uid, _, _ := strings.Cut(string(snapshot.UID), "-")
	save := task.Save{Endpoint: naming.Of(cluster).Endpoint(), Destination: snapshot.Spec.Destination}
	name := snapshot.Name + "-" + uid + ".db"
	if scheduled := record.ReadParentSnapshot(snapshot.Annotations).Scheduled; !scheduled.IsZero() {
		name = task.Scheduled{Time: scheduled, ClusterUID: string(cluster.UID)}.Name()
		if backup := cluster.Spec.Backup; backup != nil {
			save.Keep = int(backup.Keep)
		}
	}
	name += pack.Suffix(snapshot.Spec.Compression != "", snapshot.Spec.Encryption != nil)
	folder := naming.Of(cluster).BackupFolder(save.Destination)
	save.File, save.Successor = path.Join(folder, name), cluster.Spec.Bootstrap.ComesFrom(save.Destination, folder)
	return save
}
