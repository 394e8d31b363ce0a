package sim

import (
	"fmt"
	"reflect"
	"strings"
	"time"

	podspec "github.com/etcd-hook/etcd-hook/children/pod"
	"github.com/etcd-hook/etcd-hook/children/record"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
	"github.com/etcd-hook/etcd-hook/internal/task"
)

const provisionerAnnotation = "volume.kubernetes.io/storage-provisioner"

// pod is what the scheduler and the kubelet know of a Pod.
type pod struct {
	name, ip string
	node     *node
	// memory is its emptyDir.
	memory  volume
	process *process
	// launcher is set while that runs in place of etcd, and launched from then on.
	// copyFails says that its init container cannot run.
	launcher            *launcher
	launched, copyFails bool
	// What the kubelet will report.
	phase         string
	waiting, exit tree
	unschedulable string
	isReady       bool
	// readinessSince is when isReady last changed.
	readinessSince string
	restarts       int
	notBefore      time.Time
}

func imageOf(pod tree) string { return get[string](container(get[tree](pod, "spec")), "image") }

func imageVersion(pod tree) etcd.Version {
	_, tag, _ := strings.Cut(imageOf(pod), ":")
	return etcd.ParseVersion(tag)
}

func (w *World) stepKubelet() {
	for _, name := range sorted(w.pods) {
		if w.sometimes(0.25) {
			continue
		}
		p, object := w.pods[name], w.api.get(kindPod, name)
		if p.node != nil && !p.node.offSince.IsZero() {
			w.stepSilentNode(p, object)
			continue
		}
		if terminating(object) {
			if p.process != nil && w.sometimes(0.6) { // It drains its clients, and goes on voting meanwhile.
				continue
			}
			w.kill(p)
			delete(w.pods, name)
			w.api.drop(kindPod, name)
			continue
		}
		if p.ip == "" {
			w.schedule(p, object)
		} else if p.phase != "Failed" && p.phase != "Succeeded" {
			w.runContainer(p, object)
		}
		if !w.sometimes(0.2) {
			w.reportStatus(p)
		}
	}
	for _, name := range sorted(w.volumes) {
		w.stepClaim(name)
	}
}

// claimOf returns the name of the Pod's data PVC, if it has one.
func claimOf(pod tree) string {
	if volumes := get[[]any](pod, "spec", "volumes"); len(volumes) > 0 {
		return get[string](volumes[0].(tree), "persistentVolumeClaim", "claimName")
	}
	return ""
}

func (w *World) schedule(p *pod, object tree) {
	claim := w.api.get(kindClaim, claimOf(object))
	unusable := claim == nil || terminating(claim) || w.hasMissingClass(claimOf(object))
	if !w.noNode[p.name] && (claimOf(object) == "" || !unusable) {
		p.node = w.pickNode(object)
	}
	if p.node == nil {
		if p.unschedulable == "" {
			p.unschedulable = w.timestamp()
		}
		return
	}
	p.unschedulable, p.readinessSince = "", w.timestamp()
	if claim != nil {
		w.volumeNodes[claimOf(object)] = p.node
	}
	if member := w.raft.byName(p.name); w.network.cachesDNS && member != nil && member.hadData {
		w.network.staleUntil[p.name] = w.now.Add(dnsTTL)
	}
	for host := 1; p.ip == ""; host++ { // The lowest free address, so that they are reused at once.
		if ip := fmt.Sprint("127.0.0.", host); w.podAt(ip) == nil {
			p.ip = ip
		}
	}
	// Binding also clears Unschedulable.
	w.api.put(kindPod, p.name, with(with(object, p.node.name, "spec", "nodeName"), nil, "status"))
}

func (w *World) hasMissingClass(claim string) bool {
	return get[string](w.api.get(kindClaim, claim), "spec", "storageClassName") == missingClass
}

func (w *World) podAt(ip string) *pod {
	for _, p := range w.pods {
		if p.ip == ip {
			return p
		}
	}
	return nil
}

func (w *World) stepClaim(name string) {
	claim, used := w.api.get(kindClaim, name), false
	for _, p := range w.pods {
		used = used || p.ip != "" && claimOf(w.api.get(kindPod, p.name)) == name
	}
	size := get[tree](claim, "spec", "resources", "requests")
	switch {
	case terminating(claim) && !used:
		delete(w.volumes, name)
		delete(w.volumeNodes, name)
		w.api.drop(kindClaim, name)
	case used && size["storage"] != get[any](claim, "status", "capacity", "storage"):
		claim = with(claim, "sim", "metadata", "annotations", provisionerAnnotation)
		w.api.put(kindClaim, name, with(claim, tree{"phase": "Bound", "capacity": size}, "status"))
	}
}

func (w *World) runContainer(p *pod, object tree) {
	if get[string](container(get[tree](object, "spec")), "name") == podspec.TaskContainer {
		w.runTask(p, object)
		return
	}
	version := imageVersion(object)
	imageChanged := p.launcher != nil && imageVersion(p.launcher.pod) != version
	if imageChanged || p.process != nil && (p.process.image != imageOf(object) || p.process.stoppedByHook) {
		w.exit(p, 0, "")
		p.notBefore = w.now
	}
	trust := w.mountedTrust()
	secretIsMissing := !w.spec.TLS.Disabled && (trust.clients == "" || trust.peers == "")
	if p.process != nil || w.now.Before(p.notBefore) || secretIsMissing {
		return
	}
	if p.waiting = nil; version.Patch == missingPatch || imageOf(object) == w.missingImage {
		p.waiting = tree{"reason": "ErrImagePull"}
		return
	}
	if object = w.launch(p, object); object == nil {
		return
	}
	p.phase = "Running"
	if failure := w.startEtcd(p, object); failure != "" {
		w.log("etcd", "%s exits: %s", p.name, failure)
		w.exit(p, 1, failure)
	}
}

// exit ends the container. The kubelet starts it again after a back-off.
func (w *World) exit(p *pod, code float64, message string) {
	w.kill(p)
	p.exit, p.waiting = tree{"exitCode": code, "message": message, "finishedAt": w.timestamp()},
		tree{"reason": "CrashLoopBackOff"}
	p.notBefore = w.now.Add(time.Duration(min(p.restarts, 4)) * 5 * time.Second)
	p.restarts++
}

// runTask takes two steps, so that it can be seen running.
func (w *World) runTask(p *pod, object tree) {
	if p.phase != "Running" {
		p.phase = "Running"
		return
	}
	if isArchiver(p.name) {
		w.runArchiver()
		return
	}
	p.phase, p.exit = "Succeeded", tree{"exitCode": 0.0, "finishedAt": w.timestamp()}
	if target := annotation(object, record.TargetKey); target != "" {
		member := w.raft.byName(target)
		leadsOthers := member == w.raft.leader && len(w.raft.voters()) > 1
		if member != nil && w.processOf(member) != nil && !leadsOthers {
			w.processOf(member).data.size = w.raft.database.inUse()
		}
	} else if strings.Contains(fmt.Sprint(get[any](object, "spec", "initContainers")), missingSnapshot) {
		p.phase, p.exit = "Failed", tree{
			"exitCode": 1.0, "message": "the snapshot does not exist", "finishedAt": w.timestamp(),
		}
	} else {
		w.restore(claimOf(object))
	}
}

func (w *World) reportStatus(p *pod) {
	object := w.api.get(kindPod, p.name)
	main := container(get[tree](object, "spec"))
	status := tree{"name": main["name"], "image": main["image"], "restartCount": float64(p.restarts)}
	switch {
	case p.process != nil:
		status["state"] = tree{"running": tree{"startedAt": p.process.since.Format(time.RFC3339)}}
	case p.launcher != nil:
		status["state"] = tree{"running": tree{"startedAt": p.launcher.since.Format(time.RFC3339)}}
	case p.waiting != nil:
		status["state"], status["lastState"] = tree{"waiting": p.waiting}, tree{"terminated": p.exit}
	case p.exit != nil:
		status["state"] = tree{"terminated": p.exit}
	}
	conditions := []any{}
	if p.unschedulable != "" {
		message := "no node fits"
		if w.hasMissingClass(claimOf(object)) {
			message = "pod has unbound immediate PersistentVolumeClaims"
		}
		conditions = append(conditions, tree{
			"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": message,
			"lastTransitionTime": p.unschedulable,
		})
	}
	if w.ready(p) != p.isReady {
		p.isReady, p.readinessSince = !p.isReady, w.timestamp()
	}
	if p.ip != "" {
		readiness := tree{
			"status": map[bool]string{true: "True", false: "False"}[p.isReady], "lastTransitionTime": p.readinessSince,
		}
		conditions = append(conditions, with(readiness, "Ready", "type"), with(readiness, "ContainersReady", "type"))
	}
	report := tree{"phase": p.phase, "podIP": p.ip, "conditions": conditions, "containerStatuses": []any{status}}
	if p.copyFails {
		waiting := tree{"waiting": tree{"reason": "ErrImagePull"}}
		report["initContainerStatuses"] = []any{tree{
			"name": podspec.LauncherContainer, "image": "etcd-hook", "state": waiting,
		}}
	}
	if !reflect.DeepEqual(report, object["status"]) {
		w.api.put(kindPod, p.name, with(object, report, "status"))
	}
}

// environment resolves a variable as the kubelet does at each start: from the Pod as it is now.
func environment(pod tree, variable string) string {
	for _, entry := range get[[]any](container(get[tree](pod, "spec")), "env") {
		if entry := entry.(tree); entry["name"] == variable {
			path := get[string](entry, "valueFrom", "fieldRef", "fieldPath")
			return get[string](entry, "value") +
				annotation(pod, strings.TrimSuffix(strings.TrimPrefix(path, "metadata.annotations['"), "']"))
		}
	}
	return ""
}

func peersOf(pod tree) []string { return strings.Split(environment(pod, task.PeersVariable), ",") }
