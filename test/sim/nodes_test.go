package sim

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children/record"
)

// TestFlowsOfNodes keeps the stories of nodes that die or are drained.
func TestFlowsOfNodes(t *testing.T) {
	three, five, zonal, never := plain("3.6.17", 3), plain("3.6.17", 5), plain("3.6.17", 3), plain("3.6.17", 3)
	zonal.Storage.StorageClassName, never.ReplaceUnschedulableAfter = new(zonalClass), v1alpha1.Never
	hasty := plain("3.6.17", 3)
	hasty.ReplaceUnschedulableAfter = "5s"
	keep := func(name string, spec v1alpha1.ClusterSpec, story func(*World)) {
		keepFlow(t, name, spec, func(w *World) {
			w.Settle()
			story(w)
			w.PowerOn()
			w.Settle()
		})
	}
	keep("dead-node", three, func(w *World) {
		w.AddNode()
		w.PowerOff(w.pods["demo-0"].node)
		w.Wait(11 * time.Minute)
		w.require(w.raft.byName("demo-0") == nil && len(w.raft.voters()) == 3, "the cluster is not whole")
		w.requireSpread()
	})
	keep("silent-kubelet-under-the-leader", three, func(w *World) {
		w.SilenceKubelet(w.pods[w.raft.leader.name].node)
		w.Wait(12 * time.Minute)
		w.require(w.raft.byName("demo-0") == nil && len(w.raft.voters()) == 3, "the cluster is not whole")
	})
	keep("drained-learner", three, func(w *World) {
		w.AddNode()
		w.Scale(4)
		w.until(func() string { return unless(w.volumeNodes["demo-3"] != nil, "demo-3 has no volume") })
		w.Wait(tick)
		w.volumeNodes["demo-3"].cordoned = true
		w.KillPod("demo-3")
		w.Settle()
	})
	keep("a-learner-outlasts-a-short-patience", hasty, func(w *World) {
		w.Scale(4)
		w.until(func() string { return unless(w.volumeNodes["demo-3"] != nil, "demo-3 has no volume") })
		w.Wait(tick)
		w.noNode["demo-3"] = true
		w.KillPod("demo-3")
		w.Wait(45 * time.Second)
		w.require(w.raft.byName("demo-3") != nil, "it went before another member could have made room")
	})
	keep("a-kept-pvc-takes-the-last-volume", hasty, func(w *World) {
		w.noNode["demo-0"], w.noNode["demo-3"] = true, true
		w.KillPod("demo-0")
		w.Wait(2 * time.Minute)
		w.requireSaid(v1alpha1.Progressing, "delete pvc demo-0")
		w.delete(kindClaim, "demo-0")
		w.noNode["demo-3"] = false
	})
	keep("silent-kubelet-under-the-only-member", plain("3.6.17", 1), func(w *World) {
		w.SilenceKubelet(w.pods["demo-0"].node)
		w.Wait(12 * time.Minute)
		w.requireSaid(v1alpha1.Degraded, "Too few others are healthy to replace demo-0. Bring back the nodes node-1")
	})
	keep("no-recovery-from-a-member-without-a-node", three, func(w *World) {
		for _, name := range []string{"demo-0", "demo-1"} {
			w.noNode[name] = true
			w.KillPod(name)
		}
		w.Wait(time.Minute)
		w.requireSaid(v1alpha1.Available, "Members with data: demo-2 (")
		w.Request(v1alpha1.RequestRecoverFrom, "demo-0")
		w.Await(v1alpha1.Degraded, "RecoveryRefused")
		w.Request(v1alpha1.RequestRecoverFrom, "demo-2")
	})
	keepFlow(t, "volumes-that-are-noexec", three, func(w *World) {
		w.volumesAreNoexec = true
		w.Settle()
		w.Scale(4)
		w.Settle()
	})
	keep("dead-node-and-a-new-ca", v1alpha1.ClusterSpec{Version: "3.6.17"}, func(w *World) {
		w.PowerOff(w.pods["demo-0"].node)
		w.Wait(12 * time.Minute)
		old := w.signer()
		w.RotateCA()
		w.Wait(time.Minute)
		w.DropCA(old)
		w.Wait(time.Minute)
		w.require(get[any](w.status(), "ca", "retired") == nil, "the old CA stays")
	})
	keep("dead-node-and-never", never, func(w *World) {
		w.PowerOff(w.pods["demo-0"].node)
		w.Wait(15 * time.Minute)
	})
	keep("two-dead-nodes-return-in-turn", three, func(w *World) {
		w.PowerOff(w.nodes[0])
		w.PowerOff(w.nodes[1])
		w.Wait(15 * time.Minute)
		w.nodes[0].offSince = time.Time{}
		w.Wait(5 * time.Minute)
	})
	keep("dead-node-with-two-of-five", five, func(w *World) {
		w.PowerOff(w.nodes[0])
		w.Wait(15 * time.Minute)
	})
	keep("drain-every-node", three, func(w *World) {
		for _, old := range w.nodes[:3] {
			w.AddNode()
			w.Drain(old)
		}
		w.Settle()
		w.requireSpread()
	})
	keep("drain-a-node-with-two-of-five", five, func(w *World) {
		w.Drain(w.nodes[0])
		w.Settle()
	})
	keep("quick-drains-with-cached-dns", zonal, func(w *World) {
		w.CacheDNS()
		for _, old := range []*node{w.nodes[2], w.nodes[1], w.nodes[0]} {
			for range 3 {
				w.AddNode()
			}
			w.Drain(old)
		}
	})
	keep("drain-a-cluster-of-one", plain("3.6.17", 1), func(w *World) {
		w.requireSaid(v1alpha1.Resilient, "Drains are blocked")
		w.require(!w.budgetAllowsEviction(), "the budget lets the only member go")
		w.Edit("wants no budget", func(s *v1alpha1.ClusterSpec) { s.DisruptionBudget = v1alpha1.BudgetNone })
		w.Drain(w.nodes[0])
		w.nodes[0].cordoned = false
	})
}

func (w *World) requireSaid(kind, words string) {
	said := get[string](condition(w.status(), kind), "message")
	w.require(strings.Contains(said, words), "%s says: %s", kind, said)
}

func TestMembersStayApart(t *testing.T) {
	inMemory := plain("3.6.17", 3)
	inMemory.Storage.Medium = v1alpha1.MediumMemory
	for seed := range uint64(8) {
		for name, story := range map[string]struct {
			spec   v1alpha1.ClusterSpec
			change func(*World)
		}{
			"replace": {plain("3.6.17", 3), func(w *World) { w.Request(v1alpha1.RequestReplace, "demo-1") }},
			"roll":    {inMemory, func(w *World) { w.SetOption(200) }},
			"shrink": {plain("3.6.17", 5), func(w *World) {
				w.Request(v1alpha1.RequestReplace, "demo-2")
				w.untilSettled()
				w.rough = false // A member that misses an answer goes first.
				w.Scale(3)
			}},
		} {
			t.Run(fmt.Sprint(name, "/", seed), func(t *testing.T) {
				w := New(seed, true, story.spec)
				err := w.Run(func() {
					w.untilSettled()
					story.change(w)
					w.untilSettled()
					w.rough = false
					w.Settle()
					w.requireSpread()
				})
				if err != nil {
					t.Fatalf("%s\n%v", w.Transcript(), err)
				}
			})
		}
	}
}

func TestThePeerServiceChangesWhenLaunchersWaitForDNS(t *testing.T) {
	w := New(1, false, plain("3.6.17", 3))
	awaitLaunching := func(want string) {
		w.until(func() string {
			got := annotation(w.api.get("Service", clusterName), record.LaunchingKey)
			return unless(got == want, fmt.Sprintf("the peer Service names %q, and not %q", got, want))
		})
	}
	err := w.Run(func() {
		awaitLaunching("demo-0,demo-1,demo-2")
		w.Settle()
		awaitLaunching("")
		w.Scale(4)
		awaitLaunching("demo-3")
	})
	if err != nil {
		t.Fatalf("%s\n%v", w.Transcript(), err)
	}
}

func TestOffersNoRecoveryFromAVolumeThatIsBeingDeleted(t *testing.T) {
	w := New(1, false, plain("3.6.17", 3))
	err := w.Run(func() {
		w.Settle()
		w.DeleteClaim("demo-0")
		w.DestroyVolume("demo-1")
		w.DestroyVolume("demo-2")
		w.Wait(10 * time.Second)
		w.requireSaid(v1alpha1.Available, "Run etcdctl snapshot save")
	})
	if err != nil {
		t.Fatalf("%s\n%v", w.Transcript(), err)
	}
}
