package sim

import (
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/etcd-hook/etcd-hook/internal/space"
)

// onTheSmallestVolume plays a story on a cluster that has settled, and has no history yet.
func onTheSmallestVolume(t *testing.T, story func(w *World, d *database)) {
	t.Helper()
	spec := plain("3.6.17", 3)
	spec.Storage.Size = resource.MustParse("1Gi")
	w := New(1, false, spec)
	err := w.Run(func() {
		w.Settle()
		w.raft.database.compacted = w.revision()
		story(w, &w.raft.database)
	})
	if err != nil {
		t.Fatalf("%s\n%v", w.Transcript(), err)
	}
}

func (w *World) compactions() int { return strings.Count(w.Transcript(), "etcd    drops") }

func TestHeavyWritesMayPause(t *testing.T) {
	for before := 15 * time.Second; before < 27*time.Second; before += time.Second {
		onTheSmallestVolume(t, func(w *World, d *database) {
			d.largeValues = true
			w.Churn(space.WriteRate)
			w.Wait(before)
			d.idle = true
			w.Wait(7 * time.Second)
			d.idle = false
			w.Wait(30 * time.Second)
			w.require(!strings.Contains(w.Transcript(), "NOSPACE"), "writes were blocked")
		})
	}
}

func TestHistoryStaysOnceALoadHasEnded(t *testing.T) {
	onTheSmallestVolume(t, func(w *World, _ *database) {
		for range 48 { // That fills three quarters of the quota.
			w.Store(space.WriteRate / 2)
			w.Wait(tick)
		}
		w.Wait(10 * time.Second) // Small writes go on.
		before := w.compactions()
		w.Wait(2 * time.Minute)
		w.require(w.compactions() == before, "history is dropped %d more times", w.compactions()-before)
	})
}
