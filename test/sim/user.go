package sim

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children/naming"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
	"github.com/etcd-hook/etcd-hook/metacontroller"
)

// Edit changes the spec.
func (w *World) Edit(what string, change func(*v1alpha1.ClusterSpec)) {
	w.log("user", "%s", what)
	change(&w.spec)
	if replicas := int(*w.spec.Replicas); w.fewestReplicas == 0 || replicas < w.fewestReplicas {
		w.fewestReplicas = max(replicas, 1)
	}
	cluster := w.api.get(kindCluster, clusterName)
	cluster = with(cluster, get[float64](cluster, "metadata", "generation")+1, "metadata", "generation")
	w.api.put(kindCluster, clusterName, with(cluster, toTree(w.spec), "spec"))
}

// Scale sets spec.replicas.
func (w *World) Scale(replicas int32) {
	w.Edit(fmt.Sprint("sets replicas to ", replicas), func(s *v1alpha1.ClusterSpec) { s.Replicas = &replicas })
}

// SetVersion sets spec.version.
func (w *World) SetVersion(version string) {
	w.Edit("sets version to "+version, func(s *v1alpha1.ClusterSpec) { s.Version = version })
}

// SetOption changes an input of the Pods.
func (w *World) SetOption(maxTxnOps int64) {
	w.Edit(fmt.Sprint("sets options.maxTxnOps to ", maxTxnOps), func(s *v1alpha1.ClusterSpec) {
		s.Options.MaxTxnOps = maxTxnOps
	})
}

// SetClass sets storage.storageClassName. The empty name unsets it.
func (w *World) SetClass(class string) {
	w.Edit(fmt.Sprintf("sets the StorageClass to %q", class), func(s *v1alpha1.ClusterSpec) {
		if s.Storage.StorageClassName = &class; class == "" {
			s.Storage.StorageClassName = nil
		}
	})
}

// SetSize sets storage.size.
func (w *World) SetSize(size string) {
	w.Edit("sets storage.size to "+size, func(s *v1alpha1.ClusterSpec) { s.Storage.Size = resource.MustParse(size) })
}

// Rebind deletes the EtcdCluster, binds its volumes to bare PVCs by hand, and has a new EtcdCluster adopt those.
func (w *World) Rebind() {
	w.log("user", "creates the cluster again, on PVCs without annotations")
	w.adopted = true
	for _, name := range sorted(w.pods) {
		w.kill(w.pods[name])
		delete(w.pods, name)
		w.api.drop(kindPod, name)
	}
	for _, name := range sorted(w.api.objects[kindMember]) {
		w.api.drop(kindMember, name)
	}
	for _, name := range sorted(w.volumes) {
		w.api.put(kindClaim, name, with(with(w.api.get(kindClaim, name), nil, "metadata", "annotations"), w.timestamp(),
			"metadata", "creationTimestamp"))
	}
	w.api.put(kindCluster, clusterName, with(with(w.api.get(kindCluster, clusterName), nil, "status"), w.timestamp(),
		"metadata", "creationTimestamp"))
	for _, kind := range allCaches { // With a new UID, nothing that is left over from the old parent would be applied.
		w.deliver(kind, len(w.api.unseen[kind]))
	}
	w.controller.late = nil
}

// Request annotates the cluster.
func (w *World) Request(annotation, target string) {
	w.log("user", "sets %s=%s", annotation, target)
	if annotation == v1alpha1.RequestReplace {
		w.mayLose[target] = true
	}
	w.annotate(annotation, target)
}

// RotateCA keeps the fingerprint, which no seed fixes, out of the transcript.
func (w *World) RotateCA() {
	w.log("user", "asks for a new CA")
	w.annotate(v1alpha1.RequestRotateCA, w.signer())
}

func (w *World) annotate(key, value string) {
	w.api.put(kindCluster, clusterName,
		with(w.api.get(kindCluster, clusterName), value, "metadata", "annotations", key))
}

func (w *World) names() naming.Names {
	return naming.Of(&v1alpha1.EtcdCluster{
		ObjectMeta: metav1.ObjectMeta{Name: clusterName, Namespace: namespace}, Spec: w.spec,
	})
}

// Await waits for a condition to have one of these reasons.
func (w *World) Await(kind string, reasons ...string) {
	w.until(func() string {
		got := condition(w.status(), kind)
		if !slices.Contains(reasons, get[string](got, "reason")) ||
			got["observedGeneration"] != get[any](w.api.get(kindCluster, clusterName), "metadata", "generation") {
			return fmt.Sprintf("%s is %v", kind, got)
		}
		return ""
	})
}

func (w *World) until(complaint func() string) {
	for deadline := w.now.Add(30 * time.Minute); complaint() != ""; w.Wait(tick) {
		w.require(w.now.Before(deadline), "no convergence: %s", complaint())
	}
}

// Settle waits until the cluster really is as specified, and then wants silence, also from a new version of the hook.
func (w *World) Settle() {
	w.until(w.unsettled)
	writes, authCalls := w.controller.writes, w.auth.calls
	w.restartHook()
	w.Wait(31 * time.Second)
	if w.unsettled() != "" { // Trouble inside etcd is noticed only at the next resync.
		w.Settle()
		return
	}
	w.require(w.controller.writes == writes, "a converged cluster causes %d writes", w.controller.writes-writes)
	w.require(w.auth.calls == authCalls, "a converged cluster causes %d calls about users", w.auth.calls-authCalls)
	w.fewestReplicas = max(int(*w.spec.Replicas), 1)
}

func (w *World) unsettled() string {
	status := w.status()
	reason := get[string](condition(status, v1alpha1.Progressing), "reason")
	for _, kind := range allCaches {
		if w.lagging(kind) || w.controller.dirty {
			return "caches lag"
		}
	}
	atRest := reason == "Settled" || reason == "Parked" || reason == "VersionHeld"
	if !atRest || condition(status, v1alpha1.MetadataApplied)["status"] != "True" {
		return fmt.Sprint("the status says ", status["conditions"])
	}
	for _, name := range sorted(w.api.objects[kindSecret]) {
		w.require(!strings.Contains(annotation(w.api.get(kindSecret, name), metacontroller.LastAppliedAnnotation),
			"PRIVATE KEY"), "a key stays in an annotation of %s", name)
	}
	if *w.spec.Replicas == 0 {
		return unless(len(w.pods) == 0 || w.status()["clusterID"] == nil, "Pods still run")
	}
	return cmp.Or(w.unlikeSpec(reason == "VersionHeld"), w.usersUnlikeSpec())
}

// unlikeSpec looks at the models, and not at what the hook says.
func (w *World) unlikeSpec(versionHeld bool) string {
	r, replicas := w.raft, int(*w.spec.Replicas)
	rightInEtcd := r != nil && len(r.voters()) == replicas && len(r.members) == replicas
	rightObjects := len(slices.DeleteFunc(sorted(w.pods), isArchiver)) == replicas &&
		len(w.api.objects[kindMember]) == replicas
	rightVolumes := len(w.volumes) == replicas || w.spec.InMemory()
	if !rightInEtcd || !rightObjects || !rightVolumes {
		return "the numbers of members, Pods and volumes are not those of the spec"
	}
	compacting := condition(w.status(), v1alpha1.Degraded)["reason"] == "HistoryShortened"
	available := condition(w.status(), v1alpha1.Available)["status"] == "True"
	if !r.versionDueAt.IsZero() || len(r.alarms) > 0 || compacting || !available {
		return "etcd is not at rest"
	}
	for _, m := range r.members {
		pod := w.api.get(kindPod, m.name)
		going := pod == nil || terminating(pod) || terminating(w.api.get(kindClaim, m.name))
		switch {
		case going || !w.ready(w.pods[m.name]) || condition(get[tree](pod, "status"), "Ready")["status"] != "True":
			return m.name + " is not ready"
		case r.find(func(other *raftMember) bool { return !w.canDial(m, other) && other != m }) != nil ||
			w.hiddenFromHook(m.name):
			return m.name + " is cut off"
		case m.ran != etcd.ParseVersion(w.spec.Version) && !versionHeld:
			return m.name + " runs " + m.ran.String()
		case w.spec.Options.MaxTxnOps != 0 && !slices.Contains(get[[]any](container(get[tree](pod, "spec")), "args"),
			any(fmt.Sprint("--max-txn-ops=", w.spec.Options.MaxTxnOps))):
			return m.name + " has old options"
		case w.processOf(m).trust != w.mountedTrust():
			return m.name + " still trusts other CAs"
		case w.predatesItsClaim(pod):
			return m.name + " was built for another volume"
		case w.processOf(m).data.size == bloatedSize && replicas >= 3:
			return m.name + " is not defragmented"
		}
	}
	return ""
}

func unless(ok bool, complaint string) string {
	if ok {
		return ""
	}
	return complaint
}
