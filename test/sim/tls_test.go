package sim

import (
	"fmt"
	"testing"
	"time"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children/naming"
)

// TestTrust changes the CA in every way, under an application that reads its Secret only when it starts.
// The first run of each story is calm, and the others have the everyday faults.
func TestTrust(t *testing.T) {
	for name, story := range map[string]func(*World){
		"rotate twice": func(w *World) {
			for range 2 {
				w.RotateCA()
				w.untilSettled()
			}
		},
		"rotate and drop": func(w *World) {
			old := w.signer()
			w.RotateCA()
			w.untilSettled()
			w.StartApplication()
			w.DropCA(old)
		},
		"drop before the members have restarted": func(w *World) {
			old, before := w.signer(), *w.application
			w.Edit("pauses", func(s *v1alpha1.ClusterSpec) { s.Paused = true })
			w.Wait(10 * time.Second)
			w.RotateCA()
			w.Wait(20 * time.Second)
			w.StartApplication()
			w.require(*w.application != before, "the client Secret is as before")
			w.DropCA(old)
			w.Wait(20 * time.Second)
			w.Edit("goes on", func(s *v1alpha1.ClusterSpec) { s.Paused = false })
		},
		"lose the CA": func(w *World) {
			old := w.signer()
			w.DeleteSecret(naming.CASecret)
			w.Await(v1alpha1.Degraded, "CAChangeWaiting")
			w.untilSettled()
			w.StartApplication()
			w.DropCA(old)
		},
		"lose the CA and the peers' certificate": func(w *World) {
			w.application = nil
			w.DeleteSecret(naming.CASecret)
			w.DeleteSecret(naming.PeerSecret)
		},
	} {
		for seed := range uint64(6) {
			t.Run(fmt.Sprint(name, "/", seed), func(t *testing.T) {
				w := New(seed, seed > 0, v1alpha1.ClusterSpec{Version: "3.6.17"})
				err := w.Run(func() {
					w.untilSettled()
					w.StartApplication()
					story(w)
					w.untilSettled()
					w.rough = false
					w.Settle()
				})
				if err != nil {
					t.Fatalf("%s\n%v", w.Transcript(), err)
				}
			})
		}
	}
}

// untilSettled first gives the hook time to notice what has just happened.
func (w *World) untilSettled() {
	w.Wait(10 * time.Second)
	w.until(w.unsettled)
}
