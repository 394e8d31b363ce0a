package sim

import (
	"cmp"
	"slices"
	"time"

	"github.com/etcd-hook/etcd-hook/children/record"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
)

const bloatedSize = 1 << 30

// Stall keeps a member from serving until it is restarted, or until its disk comes back much later.
func (w *World) Stall(name string) {
	w.log("fault", "the disk of %s stalls", name)
	w.mayLose[name] = w.mayLose[name] || w.spec.InMemory()
	w.pods[name].process.stalledUntil = w.now.Add(8 * time.Minute)
}

// DestroyVolume deletes a member's PVC and Pod, and etcd stops at once.
func (w *World) DestroyVolume(name string) {
	w.DeleteClaim(name)
	w.KillPod(name)
}

// DeleteClaim leaves the PVC Terminating while its Pod exists. Metacontroller sees that at once:
// nothing can protect a PVC that was deleted in the very moment in which its Pod is stopped.
func (w *World) DeleteClaim(name string) {
	w.log("fault", "the PVC of %s is deleted", name)
	w.mayLose[name] = true
	w.delete(kindClaim, name)
	w.deliver(kindClaim, len(w.api.unseen[kindClaim]))
}

// KillPod deletes a Pod with no grace.
func (w *World) KillPod(name string) {
	if p := w.pods[name]; p != nil {
		w.log("fault", "Pod %s is killed", name)
		w.mayLose[name] = w.mayLose[name] || w.spec.InMemory()
		w.kill(p)
		p.phase = "Failed"
		w.delete(kindPod, name)
	}
}

// EmptyVolume wipes a member's data and restarts its container.
func (w *World) EmptyVolume(name string) {
	w.log("fault", "the volume of %s is emptied", name)
	w.mayLose[name] = true
	data := w.dataOf(name)
	if p := w.pods[name]; p != nil && p.process != nil {
		w.exit(p, 137, "")
	}
	*data = volume{}
}

func (w *World) dataOf(name string) *volume {
	if p := w.pods[name]; w.spec.InMemory() && p != nil {
		return &p.memory
	}
	return cmp.Or(w.volumes[name], &volume{})
}

// intact: its data is there, and will stay.
func (w *World) intact(m *raftMember) bool {
	holder := w.api.get(kindClaim, m.name)
	if w.spec.InMemory() {
		holder = w.api.get(kindPod, m.name)
	}
	return !terminating(holder) && w.dataOf(m.name).id == m.id && !w.mayLose[m.name]
}

// canSpare: without this member's data, a quorum's worth is left. And the hook has had its chance
// to record that the member has started: until then, nothing can keep it from starting afresh.
func (w *World) canSpare(victim *raftMember) bool {
	voters := w.raft.voters()
	others := slices.DeleteFunc(slices.Clone(voters), func(m *raftMember) bool { return m == victim || !w.intact(m) })
	recorded := annotation(w.api.get(kindPod, victim.name), record.MemberIDKey) != "" &&
		(w.spec.InMemory() || annotation(w.api.get(kindClaim, victim.name), record.MemberIDKey) != "")
	return recorded && len(others) > len(voters)/2 && w.status()["clusterID"] != nil
}

// canLosePod: its data outlasts its Pod, or can be spared.
func (w *World) canLosePod(m *raftMember) bool {
	return w.canSpare(m) || !w.spec.InMemory() && !terminating(w.api.get(kindClaim, m.name))
}

// canLoseNode allows for the eviction of its Pods.
func (w *World) canLoseNode(n *node) bool {
	return !slices.ContainsFunc(w.raft.voters(), func(m *raftMember) bool {
		return w.pods[m.name] != nil && w.pods[m.name].node == n && !w.canLosePod(m)
	})
}

func (w *World) corrupt(victim *raftMember) {
	if w.canSpare(victim) && !w.raft.hasAlarm(etcd.Corrupt) {
		w.log("fault", "%s raises CORRUPT", victim.name)
		w.mayLose[victim.name] = true
		w.raft.alarms = append(w.raft.alarms, etcd.Alarm{Member: victim.id, Kind: etcd.Corrupt})
	}
}

// strike injects one fault, if the state allows it.
func (w *World) strike() {
	if w.raft == nil {
		return
	}
	victim := pick(w, w.raft.members)
	name, p := victim.name, w.pods[victim.name]
	spare := w.canSpare(victim)
	podIsSafe := w.canLosePod(victim)
	switch fault := w.random.IntN(23); {
	case fault == 0 && podIsSafe:
		w.KillPod(name)
	case fault == 1 && podIsSafe && p != nil:
		w.log("fault", "Pod %s is evicted", name)
		w.mayLose[name] = w.mayLose[name] || w.spec.InMemory()
		w.kill(p)
		p.phase = "Failed"
	case fault == 2 && p != nil && p.process != nil:
		w.log("fault", "%s crashes", name)
		w.exit(p, 137, "")
	case fault == 3 && spare && !w.spec.InMemory():
		w.DestroyVolume(name)
	case fault == 4 && spare:
		w.EmptyVolume(name)
	case fault == 5 && !w.spec.InMemory() && w.unsettled() == "" && *w.spec.Replicas > 0:
		for _, m := range w.raft.members[w.random.IntN(len(w.raft.members)):] {
			w.DeleteClaim(m.name)
		}
	case fault == 6:
		w.log("fault", "the hook cannot reach %s for a while", name)
		w.network.hiddenUntil[name] = w.now.Add(time.Duration(1+w.random.IntN(20)) * time.Second)
	case fault == 7:
		w.log("fault", "the hook restarts")
		w.restartHook()
	case fault == 8:
		kind := pick(w, []string{kindMember, kindMember, "Service", kindBudget})
		w.log("fault", "every %s is deleted", kind)
		for _, name := range sorted(w.api.objects[kind]) {
			w.delete(kind, name)
		}
	case fault == 9:
		w.corrupt(victim)
	case fault == 10:
		w.log("fault", "every database is bloated")
		for _, m := range w.raft.members {
			if data := w.dataOf(m.name); data.id != 0 && w.lowestQuota() > bloatedSize {
				data.size = max(data.size, bloatedSize)
			}
		}
	case fault == 11 && podIsSafe:
		w.log("fault", "%s finds no node from now on", name)
		w.noNode[name] = true
		w.KillPod(name)
	case (fault == 13 || fault == 14) && podIsSafe && p != nil:
		w.log("fault", "Pod %s is deleted", name)
		w.mayLose[name] = w.mayLose[name] || w.spec.InMemory()
		w.delete(kindPod, name)
		if other := pick(w, w.raft.members); fault == 14 && other != victim {
			w.corrupt(other)
		}
	case fault == 12 && w.couldWinElection(victim):
		w.log("fault", "%s wins an election", name)
		w.raft.leader = victim
	case fault == 15:
		w.Cut(name, pick(w, w.raft.members).name, time.Duration(1+w.random.IntN(60))*time.Second)
	case fault == 16 && w.processOf(victim) != nil && (spare || !w.spec.InMemory()):
		w.Stall(name)
	case fault == 17:
		w.Blind(time.Duration(1+w.random.IntN(40)) * time.Second)
	case fault == 18 && w.raft.leader != nil:
		w.Store(pick(w, []int64{400 << 20, 1 << 40}))
	case fault == 20 || fault == 21:
		if p != nil && p.node != nil && p.node.offSince.IsZero() && !w.spec.InMemory() && w.canLoseNode(p.node) {
			w.PowerOff(p.node)
			w.Wait(pick(w, []time.Duration{0, 0, time.Minute, 2 * time.Minute, 7 * time.Minute}))
		}
	case fault == 22:
		w.ChangeLeader()
	case fault == 19 && !w.spec.InMemory():
		if other := pick(w, w.raft.members); other != victim && mayMisjudge(w.processOf(victim), w.processOf(other)) {
			w.Misjudge(name, other.name)
		}
	}
}

func (w *World) couldWinElection(m *raftMember) bool {
	if w.raft.leader == nil || m.learner || !w.hasQuorum(m) {
		return false
	}
	return w.processOf(m).data.writes == w.raft.acknowledged && w.processOf(m).serving
}

// mayMisjudge: each started while DNS had the other's old address.
// Strict members are left out, as they can need the user.
func mayMisjudge(a, b *process) bool {
	return a != nil && b != nil && !a.strict && !b.strict && a.since.Sub(b.since).Abs() < dnsTTL
}

// FailPods ends each new Pod of a member before it serves, as a node that is short of disk does.
func (w *World) FailPods(name string, while time.Duration) {
	const lifetime = 15 * time.Second
	w.log("fault", "the Pods of %s fail for %s", name, while)
	for elapsed := time.Duration(0); elapsed < while; elapsed += tick {
		if p := w.pods[name]; p != nil {
			w.kill(p)
			p.notBefore = w.now.Add(lifetime)
			if elapsed%lifetime == 0 {
				p.phase = "Failed"
			}
		}
		w.Wait(tick)
	}
}
