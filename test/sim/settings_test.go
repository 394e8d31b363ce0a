package sim

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
)

const ownRepository = "example.com/etcd:"

// setImage names an image that runs one version, in a spec that asks for another or the same.
func (w *World) setImage(runs, specified string) {
	w.Edit("sets version to "+specified+", with an image of "+runs, func(s *v1alpha1.ClusterSpec) {
		s.Version, s.Image = specified, ownRepository+runs
	})
}

// wantImages counts the Pods by their tags.
func (w *World) wantImages(want map[string]int) {
	have := map[string]int{}
	for name := range w.pods {
		have[imageOf(w.api.get(kindPod, name))[len(ownRepository):]]++
	}
	w.require(maps.Equal(want, have), "the images are %v", have)
}

func (w *World) podUIDs() (uids []string) {
	for _, name := range sorted(w.pods) {
		uids = append(uids, get[string](w.api.get(kindPod, name), "metadata", "uid"))
	}
	return uids
}

func TestFlowsOfImages(t *testing.T) {
	own := plain("3.6.16", 3)
	own.Image = ownRepository + "3.6.16-0"
	keepFlow(t, "own-image", own, func(w *World) {
		w.Settle()
		w.setImage("3.6.16-1", "3.6.16")
		w.Settle()
		before := w.podUIDs()
		w.setImage("3.7.4-0", "3.7.4")
		w.Settle()
		w.require(slices.Equal(before, w.podUIDs()), "the upgrade was not in place")
		w.setImage("3.6.17-0", "3.6.17")
		w.Settle()
		w.wantImages(map[string]int{"3.6.17-0": 3})
	})
	keepFlow(t, "image-of-another-version", own, func(w *World) {
		w.Settle()
		for _, mistake := range []struct{ runs, specified string }{
			{"3.7.4-0", "3.6.16"}, {"3.7.4-0", "3.6.17"}, {"3.6.16-1", "3.6.17"},
		} {
			w.setImage(mistake.runs, mistake.specified)
			w.Await(v1alpha1.Progressing, "VersionHeld")
			w.KillPod("demo-1")
			w.Wait(time.Minute)
			w.wantImages(map[string]int{"3.6.16-0": 2, mistake.runs: 1})
			w.setImage("3.6.16-0", "3.6.16")
			w.Settle()
			w.wantImages(map[string]int{"3.6.16-0": 3})
		}
	})
	keepFlow(t, "version-without-its-image", own, func(w *World) {
		w.Settle()
		w.SetVersion("3.7.4")
		w.Await(v1alpha1.Progressing, "VersionHeld")
		w.Scale(0)
		w.Settle()
		w.Scale(3)
		w.Settle()
		w.wantImages(map[string]int{"3.6.16-0": 3})
	})
	keepFlow(t, "own-image-that-is-missing", own, func(w *World) {
		w.Settle()
		w.missingImage = ownRepository + "3.6.16-typo"
		w.Scale(0)
		w.Settle()
		w.setImage("3.6.16-typo", "3.6.16")
		w.Scale(3)
		w.Wait(time.Minute)
		w.wantImages(map[string]int{"3.6.16-0": 2, "3.6.16-typo": 1})
		w.KillPod("demo-0")
		w.Wait(time.Minute)
		w.wantImages(map[string]int{"3.6.16-0": 2, "3.6.16-typo": 1})
		w.setImage("3.6.16-1", "3.6.16")
		w.Settle()
	})
	keepFlow(t, "own-image-that-was-withdrawn", own, func(w *World) {
		w.Settle()
		w.Scale(0)
		w.Settle()
		w.missingImage = own.Image
		w.Scale(3)
		w.Wait(time.Minute)
		w.setImage("3.6.16-1", "3.6.16")
		w.Settle()
		w.wantImages(map[string]int{"3.6.16-1": 3})
	})
	own.Replicas = new(int32(1))
	keepFlow(t, "image-of-another-version-for-a-cluster-of-one", own, func(w *World) {
		w.Settle()
		w.setImage("3.6.17-0", "3.6.16")
		w.Await(v1alpha1.Progressing, "VersionHeld")
		w.Settle()
		w.wantImages(map[string]int{"3.6.16-0": 1})
	})
}

func TestFlowsOfARestartRequest(t *testing.T) {
	keepFlow(t, "restart-request", plain("3.6.17", 3), func(w *World) {
		restarts := func(change func()) (count int) {
			w.Settle()
			before := w.podUIDs()
			change()
			w.Wait(time.Second)
			w.Settle()
			return len(slices.DeleteFunc(w.podUIDs(), func(uid string) bool { return slices.Contains(before, uid) }))
		}
		request := func(value string) func() { return func() { w.Request(v1alpha1.RequestRestart, value) } }
		w.require(restarts(request("noon")) == 3, "not every member has restarted")
		w.require(restarts(request("")) == 0, "withdrawing the request restarts members")
		w.KillPod("demo-1")
		w.require(restarts(request("noon")) == 0, "a value acts twice")
	})
}
