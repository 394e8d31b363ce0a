package sim

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/metacontroller"
)

// slots returns each slot by the children that it is for. The shared one is under "".
func slots(all *v1alpha1.AdditionalMetadata) map[string]*v1alpha1.Metadata {
	return map[string]*v1alpha1.Metadata{
		"": &all.Metadata, kindPod: &all.Pods, kindClaim: &all.VolumeClaims, kindMember: &all.Members,
		kindBudget: &all.PodDisruptionBudget,
		kindSecret: &all.Secrets, "Secret/demo-client-tls": &all.ClientSecret, "ServiceAccount": &all.ServiceAccount,
		"Service/demo": &all.PeerService, "Service/demo-client": &all.ClientService,
	}
}

var declarable = []string{"team", "example.com/tier", "app.kubernetes.io/name"}

func setOrDelete[V ~string](w *World, keys map[string]V) map[string]V {
	if w.sometimes(0.15) {
		return nil
	}
	changed := map[string]V{}
	maps.Copy(changed, keys)
	if key := pick(w, declarable); w.sometimes(0.35) {
		delete(changed, key)
	} else {
		changed[key] = pick(w, []V{"a", "b", ""})
	}
	return changed
}

// foreign holds the keys that others have set, by the object's UID and field.
type foreign map[[2]string]map[string]string

func (f foreign) meddle(w *World) {
	kind := pick(w, childKinds)
	if len(w.api.objects[kind]) == 0 {
		return
	}
	name, field := pick(w, sorted(w.api.objects[kind])), pick(w, []string{"labels", "annotations"})
	object, key := w.api.get(kind, name), pick(w, declarable)
	value := pick(w, []any{"theirs", "others", nil})
	if w.sometimes(0.5) {
		key = pick(w, []string{"other.example.com/a", "other.example.com/b"})
		id := [2]string{get[string](object, "metadata", "uid"), field}
		if f[id] == nil {
			f[id] = map[string]string{}
		}
		if delete(f[id], key); value != nil {
			f[id][key] = value.(string)
		}
	} else if get[any](w.decodeLast(annotation(object, metacontroller.LastAppliedAnnotation)), "metadata",
		field, key) == nil {
		return // Only a declared key can be tampered with.
	}
	w.log("other", "sets %s[%s] of %s %s to %v", field, key, kind, name, value)
	w.api.put(kind, name, with(object, value, "metadata", field, key))
}

// want is the naive model: maps laid over each other.
func (f foreign) want(w *World, kind string, object tree, field string) map[string]string {
	want, all := map[string]string{}, slots(&w.spec.AdditionalMetadata)
	if field == "labels" {
		want = map[string]string{
			"app.kubernetes.io/name": "etcd", "app.kubernetes.io/instance": clusterName,
			"app.kubernetes.io/managed-by": "etcd-hook",
		}
	}
	if field == "annotations" && kind == kindPod {
		want["cluster-autoscaler.kubernetes.io/safe-to-evict"] = "true"
	}
	for _, slot := range []*v1alpha1.Metadata{all[""], all[kind],
		all[kind+"/"+get[string](object, "metadata", "name")]} {
		if slot != nil {
			for key, value := range get[tree](toTree(slot), field) {
				want[key] = value.(string)
			}
		}
	}
	maps.Copy(want, f[[2]string{get[string](object, "metadata", "uid"), field}])
	return want
}

func (f foreign) check(w *World) {
	for _, kind := range childKinds {
		for name, object := range w.api.objects[kind] {
			for _, field := range []string{"labels", "annotations"} {
				got := map[string]string{}
				for key, value := range get[tree](object.tree, "metadata", field) {
					if !strings.HasPrefix(key, v1alpha1.Group+"/") && key != provisionerAnnotation &&
						key != metacontroller.OwnerLabel && key != metacontroller.LastAppliedAnnotation {
						got[key] = value.(string)
					}
				}
				diff := cmp.Diff(f.want(w, kind, object.tree, field), got)
				w.require(diff == "", "the %s of %s %s (-want +got):\n%s", field, kind, name, diff)
			}
		}
	}
}

// TestMetadataProperty: any sequence of edits, by the user and by others, ends with exactly the declared keys
// plus the foreign ones, restarts nothing, and then causes no write.
func TestMetadataProperty(t *testing.T) {
	for seed := range uint64(100) {
		spec := plain("3.6.17", 2)
		spec.TLS.Disabled = seed%10 > 0
		w, others := New(seed, true, spec), foreign{}
		err := w.Run(func() {
			for round := range 25 {
				w.Wait(time.Duration(w.random.IntN(2)) * tick)
				if w.sometimes(0.5) {
					others.meddle(w)
					continue
				}
				w.Edit(fmt.Sprint("edits metadata in round ", round), func(s *v1alpha1.ClusterSpec) {
					all := slots(&s.AdditionalMetadata)
					slot := all[pick(w, append(sorted(all), "", "", ""))]
					slot.Labels, slot.Annotations = setOrDelete(w, slot.Labels), setOrDelete(w, slot.Annotations)
					if w.sometimes(0.05) {
						s.AdditionalMetadata = v1alpha1.AdditionalMetadata{}
					}
				})
			}
			w.rough = false
			w.Settle()
			others.check(w)
			w.require(!strings.Contains(w.Transcript(), "deletes"), "an object was deleted")
		})
		if err != nil {
			t.Fatalf("%s\nseed %d: %v", w.Transcript(), seed, err)
		}
	}
}
