package sim

import (
	"encoding/base64"
	"reflect"
	"slices"
	"strconv"

	"github.com/etcd-hook/etcd-hook/metacontroller"
)

const (
	kindCluster = "EtcdCluster"
	kindPod     = "Pod"
	kindClaim   = "PersistentVolumeClaim"
	kindSecret  = "Secret"
	kindMember  = "EtcdMember"
	kindBudget  = "PodDisruptionBudget"
)

// groups has the name of each kind of child on the wire.
var groups = map[string]string{
	kindPod: "Pod.v1", kindClaim: "PersistentVolumeClaim.v1", kindSecret: "Secret.v1", "Service": "Service.v1",
	"ServiceAccount": "ServiceAccount.v1",
	kindMember:       "EtcdMember.etcdhook.io/v1alpha1", kindBudget: "PodDisruptionBudget.policy/v1",
}

var childKinds = sorted(groups)

// relatedCaches names, for each kind that is also sent as related objects, the cache that those come from.
var relatedCaches = map[string]string{kindClaim: "related PVCs", kindSecret: "related Secrets"}

// stored is one version of an object.
type stored struct {
	tree
	encoded []byte
	// settled is a desired state that is known to need no update of this version.
	settled string
}

func (s *stored) json() []byte {
	if s.encoded == nil {
		s.encoded = metacontroller.Encode(s.tree)
	}
	return s.encoded
}

// event has no object if it is a deletion.
type event struct {
	name   string
	object *stored
}

// api is the API server's storage, and the watch events that Metacontroller has not seen yet.
type api struct {
	objects map[string]map[string]*stored
	unseen  map[string][]event
	version int
}

func (a *api) init() {
	a.objects, a.unseen = map[string]map[string]*stored{kindCluster: {}}, map[string][]event{}
	for kind := range groups {
		a.objects[kind] = map[string]*stored{}
	}
}

// get returns nil if there is no such object.
func (a *api) get(kind, name string) tree {
	if object := a.objects[kind][name]; object != nil {
		return object.tree
	}
	return nil
}

func (a *api) put(kind, name string, object tree) {
	a.version++
	version := &stored{tree: with(object, strconv.Itoa(a.version), "metadata", "resourceVersion")}
	a.objects[kind][name] = version
	a.publish(kind, event{name, version})
}

func (a *api) drop(kind, name string) {
	a.version++
	delete(a.objects[kind], name)
	a.publish(kind, event{name: name})
}

func (a *api) publish(kind string, e event) {
	a.unseen[kind] = append(a.unseen[kind], e)
	if cache, isRelated := relatedCaches[kind]; isRelated {
		a.unseen[cache] = append(a.unseen[cache], e)
	}
}

// create reports whether the object was admitted.
func (w *World) create(kind, name string, object tree) bool {
	if w.api.get(kind, name) != nil || kind == kindPod && w.api.get("ServiceAccount", clusterName) == nil ||
		kind == kindSecret && object["stringData"] == nil {
		return false
	}
	object = with(with(object, "uid-"+strconv.Itoa(w.api.version), "metadata", "uid"), w.timestamp(), "metadata",
		"creationTimestamp")
	switch kind {
	case kindPod:
		tolerations := append(slices.Clone(get[[]any](object, "spec", "tolerations")), tree{
			"key": "node.kubernetes.io/not-ready", "operator": "Exists",
		})
		object = with(with(object, tolerations, "spec", "tolerations"), "ClusterFirst", "spec", "dnsPolicy")
		w.pods[name] = &pod{name: name}
	case kindClaim:
		w.volumes[name] = &volume{}
	}
	w.api.put(kind, name, foldStringData(object))
	return true
}

// update reports whether seen is still the current version. An update that can never be valid is the hook's fault.
func (w *World) update(kind, name string, seen *stored, object tree) bool {
	if w.api.objects[kind][name] != seen {
		return false
	}
	before, after := get[tree](seen.tree, "spec"), get[tree](object, "spec")
	switch kind {
	case kindPod:
		w.require(reflect.DeepEqual(withoutImage(before), withoutImage(after)),
			"an update of Pod %s changes its spec, and is refused with its labels", name)
	case kindClaim:
		w.require(reflect.DeepEqual(with(before, nil, "resources"), with(after, nil, "resources")),
			"an update of PVC %s changes its spec", name)
	}
	w.api.put(kind, name, foldStringData(object))
	return true
}

func withoutImage(spec tree) tree {
	return with(spec, with(container(spec), nil, "image"), "containers")
}

func container(spec tree) tree { return get[[]any](spec, "containers")[0].(tree) }

func foldStringData(secret tree) tree {
	for key, text := range get[tree](secret, "stringData") {
		secret = with(secret, base64.StdEncoding.EncodeToString([]byte(text.(string))), "data", key)
	}
	return with(secret, nil, "stringData")
}

// delete leaves Pods to the kubelet, and PVCs to their protection.
func (w *World) delete(kind, name string) {
	switch object := w.api.get(kind, name); {
	case object == nil || terminating(object):
	case kind == kindPod || kind == kindClaim:
		w.api.put(kind, name, with(object, w.timestamp(), "metadata", "deletionTimestamp"))
	default:
		w.api.drop(kind, name)
	}
}
