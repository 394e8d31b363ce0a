package sim

import (
	"strings"
	"testing"
	"time"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
)

// TestRefusals has the stories in which the right thing to do is nothing.
func TestRefusals(t *testing.T) {
	for name, story := range map[string]func(*World){
		"a request to recover is left in the manifest": func(w *World) {
			w.Request(v1alpha1.RequestRecoverFrom, "demo-0")
			w.Wait(10 * time.Second)
			w.strand("demo-1", "demo-2")
			w.Wait(time.Minute)
			w.require(w.recoveryPhase() == "", "a spent request starts a recovery")
		},
		"the survivor's volume is empty": func(w *World) {
			w.strand("demo-1", "demo-2")
			w.EmptyVolume("demo-0")
			w.Wait(time.Minute)
			w.Request(v1alpha1.RequestRecoverFrom, "demo-0")
			w.Wait(time.Minute)
			w.require(w.recoveryPhase() == "", "a member without data is the survivor")
		},
		"those who would stay reach only the leader": func(w *World) {
			w.Scale(5)
			w.Settle()
			w.Cut("demo-1", "demo-2", time.Hour)
			w.Cut("demo-1", "demo-3", time.Hour)
			w.Cut("demo-2", "demo-3", time.Hour)
			w.Scale(4)
			w.Wait(time.Minute)
			w.require(len(w.raft.members) == 5, "a member goes while the others cannot reach each other")
		},
		"the next upgrade is asked for while the hook cannot see the end of the last": func(w *World) {
			w.SetVersion("3.5.36")
			w.Settle()
			w.SetVersion("3.6.17")
			w.until(func() string { return unless(w.status()["version"] == "3.6.17", "a member is on 3.5") })
			w.strand("demo-0")
			w.Wait(2 * time.Second)
			w.Blind(time.Minute)
			w.SetVersion("3.7.4")
			w.Wait(10 * time.Second)
			clear(w.noNode)
			w.Settle()
		},
		"one member accuses the other two of corruption": func(w *World) {
			for _, m := range w.raft.members[1:] {
				w.raft.alarms = append(w.raft.alarms, etcd.Alarm{Member: m.id, Kind: etcd.Corrupt})
			}
			w.Wait(time.Minute)
			w.require(!strings.Contains(w.Transcript(), "Replacing"),
				"a member is to be replaced on the word of a minority")
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := New(1, false, plain("3.6.17", 3))
			if err := w.Run(func() { w.Settle(); story(w) }); err != nil {
				t.Fatalf("%s\n%v", w.Transcript(), err)
			}
		})
	}
}

// strand kills members' Pods, and lets the new ones find no node.
func (w *World) strand(members ...string) {
	for _, name := range members {
		w.noNode[name] = true
		w.KillPod(name)
	}
}
