package sim

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/etcd-hook/etcd-hook/metacontroller"
)

// ResyncPeriod is the one that the chart gives the clusters' controller.
const ResyncPeriod = 30 * time.Second

const leaseDuration = 15 * time.Second

// controller is Metacontroller. Each kind of child has a cache of its own, and so has each kind of related object.
// A cache may lag, but never goes back.
type controller struct {
	caches      map[string]map[string]*stored
	frozenUntil map[string]time.Time
	dirty       bool
	// awayUntil is when a standby takes over.
	awayUntil time.Time
	// resyncAt is the earliest sync that the hook has asked for, and resyncedAt the last periodic one.
	resyncAt, resyncedAt time.Time
	// late is a request that timed out, and is yet to reach a replica.
	late []byte
	// lateNumber is its place among the requests, and current that of the request which the hook is answering.
	lateNumber, current int
	// replaying is set while it does.
	replaying bool
	afterSync func(parent *stored)

	// decoded spares decoding a child that is declared again as it was.
	decoded map[string]tree
	said    string
	saidAt  time.Time
	writes  int
	syncs   int
}

func (c *controller) init() {
	c.caches, c.frozenUntil = map[string]map[string]*stored{}, map[string]time.Time{}
	c.decoded = map[string]tree{}
	for _, cache := range allCaches {
		c.caches[cache] = map[string]*stored{}
	}
}

// deliver hands a cache the first count events that it has not seen.
func (w *World) deliver(kind string, count int) {
	for _, e := range w.api.unseen[kind][:count] {
		old := w.controller.caches[kind][e.name]
		statusOnly := kind == kindCluster && old != nil &&
			!reflect.DeepEqual(old.tree["status"], e.object.tree["status"])
		if w.controller.dirty = w.controller.dirty || !statusOnly; e.object == nil {
			delete(w.controller.caches[kind], e.name)
		} else {
			w.controller.caches[kind][e.name] = e.object
		}
	}
	w.api.unseen[kind] = w.api.unseen[kind][count:]
}

// allCaches names them. That of the children of a kind has the kind's name.
var allCaches = slices.Concat([]string{kindCluster}, childKinds, slices.Sorted(maps.Values(relatedCaches)))

// ChangeLeader has a standby take over. It does so only once the old leader's lease has run out, and lists every kind
// before its first sync. So its caches are at least as new as the old ones, and only timers are lost.
func (w *World) ChangeLeader() {
	w.log("fault", "Metacontroller's leader dies")
	c := &w.controller
	c.awayUntil, c.resyncAt, c.dirty = w.now.Add(leaseDuration), time.Time{}, true
}

func (w *World) stepController() {
	c := &w.controller
	if w.now.Before(c.awayUntil) {
		return
	}
	for _, kind := range allCaches {
		count := len(w.api.unseen[kind])
		if count == 0 || w.now.Before(c.frozenUntil[kind]) {
			continue
		}
		if w.sometimes(0.15) {
			count, c.frozenUntil[kind] = w.random.IntN(count), w.now.Add(time.Duration(w.random.IntN(4))*tick)
		}
		w.deliver(kind, count)
	}
	if c.late != nil && w.sometimes(0.05) {
		w.log("fault", "an old request arrives late")
		c.replaying, c.current = true, c.lateNumber
		w.call(c.late)
		c.late, c.replaying = nil, false
	}
	if w.now.Sub(c.resyncedAt) >= ResyncPeriod {
		c.dirty, c.resyncedAt = true, w.now
	}
	due := !c.resyncAt.IsZero() && !w.now.Before(c.resyncAt)
	if parent := c.caches[kindCluster][clusterName]; parent != nil && (c.dirty || due) {
		if c.dirty = false; due {
			c.resyncAt = time.Time{}
		}
		request := w.request(parent)
		if c.current = c.syncs; w.sometimes(0.02) {
			c.late, c.lateNumber = request, c.current
		}
		w.apply(parent, w.call(request))
		if c.afterSync != nil {
			c.afterSync(parent)
		}
	}
}

func (w *World) request(parent *stored) []byte {
	var body bytes.Buffer
	writeGroup := func(kind, cache string) {
		body.WriteString(`"` + groups[kind] + `":{`)
		comma := ""
		for name, object := range w.controller.caches[cache] {
			body.WriteString(comma + `"` + namespace + "/" + name + `":`)
			body.Write(object.json())
			comma = ","
		}
		body.WriteString("},")
	}
	body.Grow(64 << 10)
	fmt.Fprintf(&body, `{"controller":{"spec":{"resyncPeriodSeconds":%v}},"parent":`, ResyncPeriod.Seconds())
	body.Write(parent.json())
	body.WriteString(`,"children":{`)
	for _, kind := range childKinds {
		writeGroup(kind, kind)
	}
	body.WriteString(`"EtcdSnapshot.etcdhook.io/v1alpha1":{}},"related":{`)
	for kind, cache := range relatedCaches {
		writeGroup(kind, cache)
	}
	body.WriteString(`"Namespace.v1":{"kube-system":{"metadata":{"name":"kube-system","uid":"kube-system-uid"}}}}}`)
	return body.Bytes()
}

type answer struct {
	Status             tree             `json:"status"`
	Children           []jsontext.Value `json:"children"`
	ResyncAfterSeconds float64          `json:"resyncAfterSeconds"`
}

func (w *World) call(request []byte) answer {
	w.controller.syncs++
	recorder := httptest.NewRecorder()
	post, _ := http.NewRequestWithContext(context.Background(), http.MethodPost, "/sync", bytes.NewReader(request))
	w.hook.ServeHTTP(recorder, post)
	var a answer
	w.require(recorder.Code == http.StatusOK && metacontroller.Decode(recorder.Body.Bytes(), &a) == nil,
		"the hook answered %d: %s", recorder.Code, recorder.Body)
	return a
}

// apply deletes first, then creates and updates in any order, then writes the status whatever it has become since.
func (w *World) apply(parent *stored, a answer) {
	c := &w.controller
	w.narrate(a.Status)
	at := w.now.Add(time.Duration(a.ResyncAfterSeconds * float64(time.Second)))
	if a.ResyncAfterSeconds > 0 && (c.resyncAt.IsZero() || at.Before(c.resyncAt)) {
		c.resyncAt = at
	}
	wanted := map[[2]string]bool{}
	for _, raw := range a.Children {
		child := w.decode(raw)
		id := [2]string{get[string](child, "kind"), get[string](child, "metadata", "name")}
		w.require(!wanted[id], "%s is declared twice", id)
		wanted[id] = true
	}
	for _, kind := range childKinds {
		for _, name := range sorted(c.caches[kind]) {
			seen, live := c.caches[kind][name].tree, w.api.get(kind, name)
			sameObject := get[string](live, "metadata", "uid") == get[string](seen, "metadata", "uid")
			if !wanted[[2]string{kind, name}] && !terminating(live) && sameObject && w.succeeds() {
				w.hookDeletes(kind, name)
			}
		}
	}
	if w.rough {
		w.random.Shuffle(len(a.Children), reflect.Swapper(a.Children))
	}
	for _, raw := range a.Children {
		w.applyChild(raw)
	}
	if a.Status["observedGeneration"] = get[float64](parent.tree, "metadata", "generation"); w.succeeds() &&
		!w.writeStatus(a.Status) {
		c.dirty = true
	}
}

// succeeds says whether a write gets through. One that fails is tried again.
func (w *World) succeeds() bool {
	failed := w.sometimes(0.04)
	w.controller.dirty = w.controller.dirty || failed
	return !failed
}

func (w *World) decode(raw jsontext.Value) tree {
	child := w.controller.decoded[string(raw)]
	if child == nil {
		child = with(toTree(raw), "cluster-uid", "metadata", "labels", metacontroller.OwnerLabel)
		w.controller.decoded[string(raw)] = child
	}
	return child
}

func (w *World) applyChild(raw jsontext.Value) {
	desired := w.decode(raw)
	kind, name := get[string](desired, "kind"), get[string](desired, "metadata", "name")
	seen := w.controller.caches[kind][name]
	if seen != nil && (seen.settled == string(raw) || terminating(seen.tree)) {
		return
	}
	remember := func(object tree) tree {
		return with(object, string(metacontroller.Encode(desired)), "metadata", "annotations",
			metacontroller.LastAppliedAnnotation)
	}
	if seen == nil {
		owners := append(slices.Clone(get[[]any](desired, "metadata", "ownerReferences")), tree{
			"kind": kindCluster, "name": clusterName, "uid": "cluster-uid",
		})
		if w.succeeds() {
			w.hookCreates(kind, name, with(remember(desired), owners, "metadata", "ownerReferences"))
		}
		return
	}
	last := w.decodeLast(annotation(seen.tree, metacontroller.LastAppliedAnnotation))
	merged := merge(seen.tree, last, desired).(tree)
	if reflect.DeepEqual(last, desired) && reflect.DeepEqual(merged, seen.tree) {
		seen.settled = string(raw)
	} else if w.succeeds() {
		w.hookUpdates(kind, name, seen, remember(merged))
	}
}

func (w *World) decodeLast(applied string) tree {
	if applied == "" {
		return nil
	}
	return w.decode(jsontext.Value(applied))
}

// narrate logs what the hook says that it is doing, up to the details.
func (w *World) narrate(status tree) {
	progressing := condition(status, "Progressing")
	if message := get[string](progressing, "message"); message != w.controller.said {
		w.controller.said, w.controller.saidAt = message, w.now
		message, _, _ = strings.Cut(message, " If this lasts")
		w.log("hook", "%s: %s", progressing["reason"], message)
	}
}

func condition(status tree, kind string) tree {
	for _, condition := range get[[]any](status, "conditions") {
		if condition.(tree)["type"] == kind {
			return condition.(tree)
		}
	}
	return nil
}
