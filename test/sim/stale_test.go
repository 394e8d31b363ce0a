package sim

import (
	"slices"
	"strconv"
	"testing"

	"github.com/etcd-hook/etcd-hook/children/record"
	"github.com/etcd-hook/etcd-hook/internal/task"
)

// idsOfFive counts three founders, and two IDs for each joiner: one for its reserved URL, and one for its own.
const idsOfFive = 7

// TestStaleRepeats sends each request of a create and a scale-up again: with every older status, and with its newest
// child missing.
func TestStaleRepeats(t *testing.T) {
	w := New(1, false, plain("3.6.17", 3))
	statuses, repeats := []any{nil}, 0
	check := func(parent *stored) {
		repeats++
		claims := sorted(w.controller.caches[kindClaim])
		for _, raw := range w.call(w.request(parent)).Children {
			child := w.decode(raw)
			name := get[string](child, "metadata", "name")
			number, _ := w.names().MemberNumber(name)
			w.require(number < 5, "a repeat declares %s", name)
			w.require(annotation(child, record.StateKey) != task.StateNew || w.status()["clusterID"] == nil,
				"a repeat would found %s again", name)
			if child["kind"] == kindClaim {
				claims = slices.DeleteFunc(claims, func(claim string) bool { return claim == name })
			}
		}
		w.require(len(claims) == 0, "a repeat drops the PVCs %v", claims)
	}
	w.controller.afterSync = func(parent *stored) {
		for _, status := range statuses {
			check(&stored{tree: with(parent.tree, status, "status")})
		}
		statuses = append(statuses, parent.tree["status"])

		var newest struct {
			cache   map[string]*stored
			name    string
			created int
		}
		for _, kind := range childKinds {
			for name, child := range w.controller.caches[kind] {
				if created, _ := strconv.Atoi(get[string](child.tree, "metadata",
					"uid")[len("uid-"):]); created > newest.created {
					newest.cache, newest.name, newest.created = w.controller.caches[kind], name, created
				}
			}
		}
		if child := newest.cache[newest.name]; child != nil {
			delete(newest.cache, newest.name)
			check(parent)
			newest.cache[newest.name] = child
		}
	}
	err := w.Run(func() {
		w.Settle()
		w.Scale(5)
		w.Settle()
		w.require(w.raft.lastID == idsOfFive, "%d IDs were given out in all", w.raft.lastID)
	})
	if err != nil || repeats < 100 {
		t.Fatalf("%s\nafter %d repeats: %v", w.Transcript(), repeats, err)
	}
}

// TestLateRequests sends each request again once a cluster has shrunk.
// Those that ask for five members must not get one added.
func TestLateRequests(t *testing.T) {
	w := New(1, false, plain("3.6.17", 5))
	var requests [][]byte
	w.controller.afterSync = func(parent *stored) { requests = append(requests, w.request(parent)) }
	err := w.Run(func() {
		w.Settle()
		w.Scale(3)
		w.Settle()
		w.controller.replaying = true
		for _, request := range requests {
			w.call(request)
			w.require(len(w.raft.members) == 3 && w.raft.lastID == 5, "a late request changes the membership")
		}
	})
	if err != nil || len(requests) < 10 {
		t.Fatalf("%s\nafter %d requests: %v", w.Transcript(), len(requests), err)
	}
}
