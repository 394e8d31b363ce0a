package sim

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/internal/golden"
	"github.com/etcd-hook/etcd-hook/internal/space"
)

func plain(version string, replicas int32) v1alpha1.ClusterSpec {
	return v1alpha1.ClusterSpec{Version: version, Replicas: &replicas, TLS: v1alpha1.TLS{Disabled: true}}
}

// TestFlows keeps the main stories, without random faults, as transcripts that a person can read.
func TestFlows(t *testing.T) {
	three, restored := plain("3.6.17", 3), plain("3.6.17", 3)
	restored.Bootstrap = RestoreFrom("good.db")
	small := plain("3.6.17", 3)
	small.Options.QuotaBackendBytes = 100 << 20
	smallest := plain("3.6.17", 3)
	smallest.Storage.Size = resource.MustParse("1Gi")
	for name, flow := range map[string]struct {
		spec  v1alpha1.ClusterSpec
		steps []func(*World)
	}{
		"scale":                 {three, []func(*World){func(w *World) { w.Scale(5) }, func(w *World) { w.Scale(3) }}},
		"park":                  {three, []func(*World){func(w *World) { w.Scale(0) }, func(w *World) { w.Scale(3) }}},
		"roll":                  {three, []func(*World){func(w *World) { w.SetOption(200) }}},
		"roll-a-cluster-of-one": {plain("3.6.17", 1), []func(*World){func(w *World) { w.SetOption(200) }}},
		"roll-a-cluster-of-one-that-borrows-slowly": {plain("3.6.17", 1), []func(*World){func(w *World) {
			w.noNode["demo-1"] = true
			w.SetOption(200)
			w.Wait(2 * time.Minute)
			clear(w.noNode)
			w.Settle()
			w.require(w.volumes["demo-0"] != nil, "a borrowed member took the place of demo-0")
		}}},
		"shrink-while-a-pod-keeps-failing": {plain("3.6.17", 5), []func(*World){func(w *World) {
			w.FailPods("demo-1", 15*time.Second)
			w.Scale(4)
			w.FailPods("demo-1", 90*time.Second)
			w.require(w.raft.byName("demo-1") == nil, "demo-1 is still a member")
		}}},
		"upgrade-and-downgrade": {plain("3.5.36", 3), []func(*World){
			func(w *World) { w.SetVersion("3.7.4") }, func(w *World) { w.SetVersion("3.6.17") },
			func(w *World) { w.SetVersion("3.5.36") },
		}},
		"grow-right-after-a-downgrade": {three, []func(*World){func(w *World) {
			w.SetVersion("3.5.36")
			w.Await(v1alpha1.Progressing, "Rolling")
			w.Scale(4)
		}}},
		"replace-during-a-downgrade": {three, []func(*World){func(w *World) {
			w.SetVersion("3.5.36")
			w.Await(v1alpha1.Progressing, "Rolling")
			w.DestroyVolume("demo-1")
		}}},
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
		"heal": {three, []func(*World){
			func(w *World) { w.DestroyVolume("demo-1") }, func(w *World) { w.EmptyVolume("demo-0") },
		}},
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
		"roll-with-cached-dns": {three, []func(*World){func(w *World) {
			w.CacheDNS()
			w.SetOption(200)
		}}},
		"followers-misjudge-each-other": {three, []func(*World){func(w *World) {
			w.Misjudge("demo-1", "demo-2")
			w.Await(v1alpha1.Progressing, "WaitingForMembers")
		}}},
		"the-last-two-misjudge-each-other": {three, []func(*World){func(w *World) {
			w.Misjudge("demo-0", "demo-1")
			w.DestroyVolume("demo-2")
		}}},
		"corrupt-leader-of-two-that-misjudge-each-other": {three, []func(*World){func(w *World) {
			w.Misjudge("demo-1", "demo-2")
			w.corrupt(w.raft.leader)
		}}},
		"corrupt-leader-of-members-that-dns-keeps-apart": {plain("3.6.17", 4), []func(*World){func(w *World) {
			w.CacheDNS()
			w.corrupt(w.raft.leader)
			for _, name := range []string{"demo-1", "demo-2", "demo-3"} {
				w.KillPod(name)
			}
		}}},
		"stalled-follower": {three, []func(*World){func(w *World) {
			w.Stall("demo-1")
			w.Await(v1alpha1.Degraded, "MemberUnhealthy")
		}}},
		"bare-volumes": {plain("3.6.17", 1), []func(*World){
			func(w *World) { w.Request(v1alpha1.RequestReplace, "demo-0") }, (*World).Rebind,
		}},
		"misspelt-class": {three, []func(*World){func(w *World) {
			w.SetClass(missingClass)
			w.Request(v1alpha1.RequestReplace, "demo-1")
			w.Wait(time.Minute)
			w.SetClass("")
		}}},
		"smaller-volume": {three, []func(*World){func(w *World) {
			w.Store(400 << 20)
			w.SetSize("1Gi")
			w.Request(v1alpha1.RequestReplace, "demo-1")
			w.Await(v1alpha1.Progressing, "QuotaTooSmall")
			w.SetSize("2Gi")
		}}},
		"lower-quota-while-parked": {plain("3.6.17", 1), []func(*World){func(w *World) {
			w.Store(400 << 20)
			w.Scale(0)
		}, func(w *World) {
			w.Edit("lowers the quota", func(s *v1alpha1.ClusterSpec) { s.Options.QuotaBackendBytes = 100 << 20 })
			w.Scale(1)
			w.Await(v1alpha1.Progressing, "QuotaTooSmall")
			w.require(len(w.raft.alarms) == 0, "writes are blocked")
			w.Edit("corrects the quota", func(s *v1alpha1.ClusterSpec) { s.Options.QuotaBackendBytes = 1 << 30 })
		}}},
		"hung-cluster-of-one": {plain("3.6.17", 1), []func(*World){func(w *World) {
			w.Stall("demo-0")
			w.pods["demo-0"].process.stalledUntil, w.pods["demo-0"].process.serving = w.now.Add(time.Hour), false
			w.Await(v1alpha1.Available, "NoQuorum")
		}}},
		"full-quota-with-a-member-down": {small, []func(*World){func(w *World) {
			w.noNode["demo-2"] = true
			w.KillPod("demo-2")
			w.Store(100 << 20)
			w.Await(v1alpha1.Degraded, "NoSpace")
			w.DeleteKeys(13 << 20) // That leaves 87% in use.
			w.until(func() string { return unless(len(w.raft.alarms) == 0, "writes are blocked") })
			clear(w.noNode)
			w.DeleteKeys(50 << 20)
		}}},
		"history-fills-the-quota": {small, []func(*World){func(w *World) {
			w.Churn(300_000)
			w.Wait(8 * time.Minute)
			w.require(!strings.Contains(w.Transcript(), "NOSPACE"), "writes were blocked")
			w.Await(v1alpha1.Degraded, "HistoryShortened")
			w.Churn(0)
		}}},
		"history-waits-for-the-archive": {small, []func(*World){func(w *World) {
			w.Archive()
			w.restartHook()
			w.Await(v1alpha1.BackupSucceeding, "Archiving")
			w.Churn(300_000)
			w.archive.downSince = w.now
			w.Wait(8 * time.Minute)
			w.Await(v1alpha1.BackupSucceeding, "ArchiveFailing")
			w.Churn(0)
			w.archive.downSince, w.raft.database.idle = time.Time{}, true
			w.Await(v1alpha1.BackupSucceeding, "Archiving")
		}}},
		"heavy-writes-on-the-smallest-volume": {smallest, []func(*World){func(w *World) {
			w.ChurnHeavily(space.WriteRate)
			w.Wait(2 * time.Minute)
			w.require(!strings.Contains(w.Transcript(), "NOSPACE"), "writes were blocked")
			w.Churn(0)
		}}},
		"rotate-ca": {v1alpha1.ClusterSpec{Version: "3.6.17"}, []func(*World){func(w *World) { w.RotateCA() }}},
	} {
		keepFlow(t, name, flow.spec, func(w *World) {
			w.Settle()
			for _, step := range flow.steps {
				step(w)
				w.Settle()
			}
		})
	}
}

// TestFlowsOfFounding keeps the stories that begin before a cluster has settled.
func TestFlowsOfFounding(t *testing.T) {
	misspelt, inMemory := plain("3.6.17", 3), plain("3.6.17", 3)
	misspelt.Storage.StorageClassName, inMemory.Storage.Medium = new(missingClass), v1alpha1.MediumMemory
	keepFlow(t, "founding-with-a-misspelt-class", misspelt, func(w *World) {
		w.Wait(10 * time.Second)
		w.SetClass("")
		w.Settle()
	})
	misspelt.Replicas = new(int32(1))
	keepFlow(t, "founding-with-two-corrections", misspelt, func(w *World) {
		w.Wait(10 * time.Second)
		w.SetClass("")
		w.SetOption(200)
		w.Settle()
	})
	keepFlow(t, "new-members-with-cached-dns", plain("3.6.17", 3), func(w *World) {
		w.CacheDNS()
		for _, change := range []struct {
			make    func()
			latePod string
		}{{func() {}, "demo-2"}, {func() { w.Scale(5) }, "demo-4"}, {func() { w.DestroyVolume("demo-1") }, "demo-5"}} {
			change.make()
			w.noNode[change.latePod] = true
			w.Wait(5 * time.Second)
			clear(w.noNode)
			w.Wait(12 * time.Second)
			w.require(w.unsettled() == "", "a new member waits for DNS")
		}
	})
	keepFlow(t, "new-members-without-the-hooks-image", plain("3.6.17", 3), func(w *World) {
		w.CacheDNS()
		w.BlockHookImage()
		w.Settle()
		w.DestroyVolume("demo-1")
		w.Settle()
	})
	keepFlow(t, "founded-out-of-reach", inMemory, (*World).loseAllUnseen)
}

func keepFlow(t *testing.T, name string, spec v1alpha1.ClusterSpec, story func(*World)) {
	t.Run(name, func(t *testing.T) {
		w := New(1, false, spec)
		if err := w.Run(func() { story(w) }); err != nil {
			t.Fatalf("%s\n%v", w.Transcript(), err)
		}
		golden.Check(t, "../../testdata/transcripts/"+name+".txt", w.Transcript())
	})
}

// Nothing else bounds Metacontroller's back-off after the hook was away.
func TestTheChartHasTheResyncPeriodOfTheModel(t *testing.T) {
	manifests, err := os.ReadFile("../../deploy/install.yaml")
	want := fmt.Sprintf("resyncPeriodSeconds: %v\n  parentResource:\n    apiVersion: %s\n    resource: etcdclusters\n",
		ResyncPeriod.Seconds(), v1alpha1.APIVersion)
	if err != nil || !strings.Contains(string(manifests), want) {
		t.Errorf("want %q: %v", want, err)
	}
}
