package sim

import (
	"math/rand/v2"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
)

var versions = []string{"3.5.20", "3.5.36", "3.5.36", "3.6.16", "3.6.17", "3.6.17", "3.7.4"}

// Play runs the story of one seed: a cluster is created, edited and harmed at random, and must converge once that
// stops.
func Play(seed uint64) (*World, error) {
	dice := rand.New(rand.NewPCG(seed, 1))
	spec := v1alpha1.ClusterSpec{
		Version: versions[dice.IntN(len(versions))], Replicas: new([]int32{1, 2, 3, 3, 3, 3, 3, 4}[dice.IntN(8)]),
	}
	spec.TLS.Disabled = dice.IntN(25) > 0 // Keys are slow to make.
	switch dice.IntN(10) {
	case 0:
		spec.Storage.Medium, spec.Replicas = v1alpha1.MediumMemory, new(int32(3))
	case 1:
		spec.Bootstrap = RestoreFrom([]string{"good.db", missingSnapshot}[dice.IntN(2)])
	}
	if dice.IntN(20) == 0 && !spec.InMemory() {
		spec.Storage.StorageClassName = new(missingClass)
	}
	spec.ReplaceUnschedulableAfter = []v1alpha1.Patience{"", "1m", "1m", v1alpha1.Never}[dice.IntN(4)]
	w := New(seed, true, spec)
	return w, w.Run(func() {
		if w.sometimes(0.5) {
			w.CacheDNS()
		}
		if w.sometimes(0.05) {
			w.BlockHookImage()
		}
		if spec.InMemory() && w.sometimes(0.1) {
			w.loseAllUnseen()
			return
		}
		if w.sometimes(0.05) {
			w.Blind(time.Duration(w.random.IntN(60)) * time.Second)
		}
		if w.sometimes(0.7) && spec.Bootstrap == nil && spec.Storage.StorageClassName == nil {
			w.Await(v1alpha1.Available, "Quorum")
		}
		for range 1 + w.random.IntN(7) {
			w.Wait(time.Duration(w.random.IntN(1+w.random.IntN(16))) * tick)
			if w.sometimes(0.5) {
				w.strike()
			} else {
				w.editAtRandom()
			}
		}
		w.Wait(time.Duration(w.random.IntN(16)) * tick)
		if w.sometimes(0.04) {
			w.Wait(longWait + time.Minute)
		}
		w.relent()
		if w.sometimes(0.08) {
			w.loseQuorum()
		}
		if w.until(w.unsettled); w.sometimes(0.05) && !spec.InMemory() &&
			condition(w.status(), v1alpha1.Progressing)["reason"] == "Settled" {
			w.Rebind()
		}
		w.until(w.unsettled)
		w.rough = false
		w.Settle()
	})
}

// RestoreFrom returns a bootstrap from a file.
func RestoreFrom(file string) *v1alpha1.Bootstrap {
	source := v1alpha1.Location{PVC: &v1alpha1.PVCLocation{ClaimName: "backups", SubPath: v1alpha1.RelativePath(file)}}
	return &v1alpha1.Bootstrap{Restore: v1alpha1.Restore{Source: source}}
}

func (w *World) editAtRandom() {
	switch edit := w.random.IntN(14); {
	case edit < 4:
		if replicas := pick(w, []int32{0, 1, 2, 3, 3, 4, 5}); replicas >= 3 || !w.spec.InMemory() {
			w.Scale(replicas)
		}
	case edit < 6:
		w.SetOption(pick(w, []int64{200, 300, 400, fatalMaxTxnOps}))
		if w.raft != nil && w.sometimes(0.3) { // in the middle of the roll
			w.Wait(time.Duration(w.random.IntN(3)) * tick)
			w.corrupt(pick(w, w.raft.members))
		}
	case edit < 9:
		w.editVersion()
	case edit == 9 && w.raft != nil && len(w.raft.voters()) > 0:
		if victim := pick(w, w.raft.members); len(w.raft.voters()) < 3 && w.unsettled() == "" || w.canSpare(victim) {
			w.Request(v1alpha1.RequestReplace, victim.name)
		}
	case edit == 10:
		w.Edit("toggles paused", func(s *v1alpha1.ClusterSpec) { s.Paused = !s.Paused })
	case edit == 12 && !w.spec.InMemory():
		whole := w.raft != nil && w.unsettled() == "" && len(w.pods) > 0
		if w.SetClass(missingClass); whole {
			w.Request(v1alpha1.RequestReplace, pick(w, w.raft.members).name)
			w.Wait(40 * time.Second)
		}
	case edit == 13:
		w.SetSize("1Gi")
	case !w.spec.TLS.Disabled:
		w.RotateCA()
	default:
		w.SetSize("20Gi")
	}
}

func (w *World) editVersion() {
	switch {
	// Until the hook has seen a member run, it has nothing to judge another minor against.
	case w.sometimes(0.15) || w.status()["version"] == nil:
		w.SetVersion(etcd.Version{Minor: etcd.ParseVersion(w.spec.Version).Minor, Patch: missingPatch}.String())
	case w.spec.Version == "3.5.36" && w.sometimes(0.4):
		w.SetVersion("3.6.17")
		for end := w.now.Add(time.Minute); w.status()["version"] != "3.6.17" && w.now.Before(end); {
			w.Wait(tick)
		}
		w.SetVersion("3.7.4")
	default:
		w.SetVersion(pick(w, versions))
	}
}

// relent takes back what could never work.
func (w *World) relent() {
	clear(w.noNode)
	w.PowerOn()
	w.Edit("repairs the spec", func(s *v1alpha1.ClusterSpec) {
		s.Paused, s.Storage.StorageClassName = false, nil
		if s.Storage.Size.Cmp(resource.MustParse("10Gi")) < 0 {
			s.Storage.Size = resource.MustParse("10Gi")
		}
		if s.Options.MaxTxnOps == fatalMaxTxnOps {
			s.Options.MaxTxnOps = 500
		}
		if version := etcd.ParseVersion(s.Version); version.Patch == missingPatch {
			s.Version = etcd.Version{Minor: version.Minor, Patch: 40}.String()
		}
		if s.Bootstrap != nil {
			s.Bootstrap = RestoreFrom("good.db")
		}
	})
	if w.raft != nil && w.raft.database.live > 0 && *w.spec.Replicas == 0 {
		w.Scale(3)
	}
	if w.raft != nil && w.raft.database.live > 0 {
		w.DeleteKeys(w.raft.database.live)
	}
}

// loseAllUnseen takes every Pod of a cluster in memory that the hook has never reached. It must not start again.
func (w *World) loseAllUnseen() {
	w.Blind(time.Hour)
	w.Await(v1alpha1.Available, "Unreachable")
	w.Wait(10 * time.Second)
	for _, name := range sorted(w.pods) {
		w.KillPod(name)
	}
	w.Await(v1alpha1.Available, "DataLost")
	w.Wait(time.Minute)
	w.require(len(w.pods) == 0, "a Pod has come back")
}

// loseQuorum takes half or more of the members away, with or without their volumes, and recovers as the status advises.
func (w *World) loseQuorum() {
	if w.until(w.unsettled); *w.spec.Replicas < 2 || w.spec.InMemory() {
		return
	}
	members := slices.Clone(w.raft.members)
	w.random.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
	if len(members) > 2 && w.sometimes(0.5) { // The survivor falls behind.
		w.Stall(members[0].name)
		w.Wait(10 * time.Second)
	}
	for _, m := range members[len(members)/2:] {
		if w.noNode[m.name] = w.sometimes(0.5); w.noNode[m.name] {
			w.KillPod(m.name)
		} else {
			w.DestroyVolume(m.name)
		}
	}
	w.Wait(4 * time.Second)
	w.Await(v1alpha1.Available, "NoQuorum")
	if w.sometimes(0.2) { // The survivor needs a change before it can start.
		w.SetOption(fatalMaxTxnOps)
		w.Request(v1alpha1.RequestRecoverFrom, members[0].name)
		w.Wait(20 * time.Second)
		w.SetOption(600)
	}
	w.Request(v1alpha1.RequestRecoverFrom, members[0].name)
	w.until(func() string { return unless(w.raft.rebuilds > 0, "the cluster is not rebuilt") })
	clear(w.noNode)
	for range w.random.IntN(3) {
		w.Wait(time.Duration(w.random.IntN(12)) * tick)
		w.KillPod(members[0].name)
	}
}
