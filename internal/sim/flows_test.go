package sim

import (
	"testing"
	"time"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/internal/golden"
)

func plain(version string, replicas int32) v1alpha1.ClusterSpec {
	return v1alpha1.ClusterSpec{Version: version, Replicas: &replicas, TLS: v1alpha1.TLS{Disabled: true}}
}

// TestFlows keeps the main stories, without random faults, as transcripts that a person can read.
func TestFlows(t *testing.T) {
	three, restored := plain("3.6.17", 3), plain("3.6.17", 3)
	restored.Bootstrap = RestoreFrom("good.db")
	for name, flow := range map[string]struct {
		spec  v1alpha1.ClusterSpec
		steps []func(*World)
	}{
		"scale":                 {three, []func(*World){func(w *World) { w.Scale(5) }, func(w *World) { w.Scale(3) }}},
		"park":                  {three, []func(*World){func(w *World) { w.Scale(0) }, func(w *World) { w.Scale(3) }}},
		"roll":                  {three, []func(*World){func(w *World) { w.SetOption(200) }}},
		"roll-a-cluster-of-one": {plain("3.6.17", 1), []func(*World){func(w *World) { w.SetOption(200) }}},
		"upgrade-and-downgrade": {plain("3.5.36", 3), []func(*World){
			func(w *World) { w.SetVersion("3.7.4") }, func(w *World) { w.SetVersion("3.6.17") }, func(w *World) { w.SetVersion("3.5.36") },
		}},
		"two-upgrades-at-once": {plain("3.5.36", 3), []func(*World){func(w *World) {
			w.SetVersion("3.6.17")
			w.Await(v1alpha1.Progressing, "Settled")
			w.SetVersion("3.7.4")
		}}},
		"missing-image": {three, []func(*World){func(w *World) {
			w.SetVersion("3.6.999")
			w.Wait(10 * time.Second)
			w.KillPod("demo-1")
			w.Wait(10 * time.Second)
			w.Await(v1alpha1.Available, "Quorum")
			w.SetVersion("3.6.17")
		}}},
		"heal": {three, []func(*World){func(w *World) { w.DestroyVolume("demo-1") }, func(w *World) { w.EmptyVolume("demo-0") }}},
		"all-claims-deleted": {three, []func(*World){func(w *World) {
			for _, name := range []string{"demo-0", "demo-1", "demo-2"} {
				w.DeleteClaim(name)
			}
		}}},
		"restore": {restored, nil},
		"recover": {three, []func(*World){func(w *World) {
			w.DestroyVolume("demo-0")
			w.KillPod("demo-2")
			w.EmptyVolume("demo-2")
			w.Await(v1alpha1.Available, "NoQuorum")
			w.Wait(5 * time.Second)
			w.Request(v1alpha1.RequestRecoverFrom, "demo-1")
		}}},
		"rotate-ca": {v1alpha1.ClusterSpec{Version: "3.6.17"}, []func(*World){func(w *World) { w.RotateCA() }}},
	} {
		t.Run(name, func(t *testing.T) {
			w := New(1, false, flow.spec)
			if err := w.Run(func() {
				w.Settle()
				for _, step := range flow.steps {
					step(w)
					w.Settle()
				}
			}); err != nil {
				t.Fatalf("%s\n%v", w.Transcript(), err)
			}
			golden.Check(t, "../../testdata/transcripts/"+name+".txt", w.Transcript())
		})
	}
}
