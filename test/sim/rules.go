package sim

import (
	"slices"
	"strings"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children/record"
	"github.com/etcd-hook/etcd-hook/internal/task"
)

// Every write of the hook's passes through here, and through the safety rules.
// The rules about starting etcd are in process.go, and those about membership in client.go.

func (w *World) hookCreates(kind, name string, object tree) {
	w.controller.writes++
	if !w.create(kind, name, object) {
		return
	}
	if kind == kindPod || kind == kindClaim {
		w.log("api", "creates %s %s", kind, name)
	}
	member := w.raft.byName(name)
	switch {
	case kind == kindSecret && userOf(name) != "":
		w.require(w.auth.Enabled || w.auth.turnedOffByHand, "a user gets a Secret while auth is off")
		w.require(!w.auth.byHand[userOf(name)], "a Secret is made for a user that someone else has made")
	case kind == kindSecret:
		w.mountSecrets() // With the old Secret lost, there is no order that could spare the members.
	case kind == kindClaim:
		w.require(member == nil || !member.hadData || member.learner,
			"a new PVC is made for %s, which has had data", name)
	case kind == kindPod && strings.HasPrefix(name, clusterName+"-defrag"):
		target := w.raft.byName(annotation(object, record.TargetKey))
		w.require(target != w.raft.leader || len(w.raft.voters()) == 1, "the leader is to be defragmented")
	case kind == kindPod && !isArchiver(name):
		w.checkJoin(name, object)
		w.checkQuota(name, object)
		w.checkSource(name, object)
		proven := get[string](w.api.get(kindClaim, name), "metadata", "annotations", record.VersionKey) != ""
		w.require(!proven || imageVersion(object).Patch != missingPatch || w.lagging(kindClaim),
			"%s returns on a version that has never run", name)
	}
}

// checkSource: a member's Pod comes after a restore, and forgets the other members only while a recovery asks for that.
func (w *World) checkSource(name string, pod tree) {
	if _, isMember := w.names().MemberNumber(name); !isMember {
		return
	}
	w.require(w.spec.Bootstrap == nil || w.raft != nil, "Pod %s is made before the snapshot is restored", name)
	rebuilds := slices.Contains(get[[]any](container(get[tree](pod, "spec")), "args"), any("--force-new-cluster"))
	w.require(!rebuilds || w.recoveryPhase() == v1alpha1.RecoveryRebuilding,
		"Pod %s could rebuild the cluster again", name)
}

// checkQuota: a Pod whose quota is lower than that of the running members must have room for the data.
func (w *World) checkQuota(name string, pod tree) {
	if w.raft == nil || w.raft.leader == nil || w.rough { // A hook that gets no answers cannot know the size.
		return
	}
	quota := flagValue(get[[]any](container(get[tree](pod, "spec")), "args"), "quota-backend-bytes", 2<<30)
	w.require(quota >= w.lowestQuota() || quota > w.raft.database.inUse(),
		"the quota of %s is too small for the data", name)
}

func (w *World) lagging(kind string) bool { return len(w.api.unseen[kind]) > 0 }

func (w *World) hookUpdates(kind, name string, seen *stored, object tree) {
	w.controller.writes++
	if !w.update(kind, name, seen, object) {
		return
	}
	if kind == kindSecret {
		w.keepsQuorum(false, "a new certificate in "+name, w.mountSecrets)
	}
	if name == w.names().ClientService() && annotation(object, record.FoundingKey) == "" {
		w.require(w.auth.Enabled || !w.auth.fromTheStart, "the Service opens before auth is on")
	}
	if kind != kindPod {
		return
	}
	w.checkJoin(name, object)
	if before, after := imageVersion(seen.tree), imageVersion(object); before != after {
		w.log("api", "sets the image of %s to %s", name, after)
		w.stopping(name)
	}
}

// checkJoin: once the hook can know of a quorum, nothing that it writes may found a cluster.
func (w *World) checkJoin(name string, pod tree) {
	formed := get[string](w.controller.caches[kindCluster][clusterName].tree, "status", "clusterID") != ""
	w.require(!formed && !w.adopted || annotation(pod, record.StateKey) != task.StateNew,
		"Pod %s could found the cluster again", name)
}

func (w *World) hookDeletes(kind, name string) {
	w.controller.writes++
	switch kind {
	case kindClaim:
		w.log("api", "deletes %s %s", kind, name)
		w.require(w.hasMissingClass(name) || w.raft != nil && w.raft.byName(name) == nil,
			"the PVC of %s is deleted while etcd lists it", name)
		w.require(w.recoveryPhase() == "" || w.recoveryPhase() == v1alpha1.RecoveryDone,
			"the PVC of %s is deleted before the recovery is over", name)
		w.require(name != w.keptUntilWhole || len(w.raft.voters()) >= w.fewestReplicas,
			"the PVC of %s is deleted before its replacement votes", name)
	case kindPod:
		w.log("api", "deletes %s %s", kind, name)
		claim, member := w.controller.caches[kindClaim][name], w.raft.byName(name)
		phase := w.recoveryPhase()
		rebuilds := phase == v1alpha1.RecoveryStopping || phase == v1alpha1.RecoveryRebuilding
		if member != nil && member.hadData && !rebuilds {
			w.require(claim == nil || !terminating(claim.tree), "Pod %s is deleted, and its data with it", name)
			w.require(!w.spec.InMemory() || member.learner, "Pod %s is deleted, and its data was in memory", name)
		}
		w.stopping(name)
	case kindMember:
	case kindBudget:
		w.require(w.spec.DisruptionBudget == v1alpha1.BudgetNone, "the budget is deleted")
	default:
		w.require(userOf(name) != "" || name == w.names().PlainService(), "%s %s is deleted", kind, name)
	}
	w.delete(kind, name)
}

// stopping checks a restart that the hook has caused.
func (w *World) stopping(name string) {
	p, member := w.pods[name], w.raft.byName(name)
	if p == nil || p.process == nil || member == nil {
		return
	}
	spec := get[tree](w.controller.caches[kindCluster][clusterName].tree, "spec")
	exempt := spec["replicas"] == 0.0 || w.recoveryPhase() == v1alpha1.RecoveryStopping || p.process.rebuilding
	w.keepsQuorum(exempt, "stopping "+name, func() { p.process.stoppedByHook = true })
	w.require(exempt || member != w.raft.leader, "%s is stopped while it leads", name)
}

// keepsQuorum makes a change, and checks that a cluster which was working still is.
func (w *World) keepsQuorum(exempt bool, what string, change func()) {
	before := w.working()
	change()
	w.require(exempt || !before || w.working(), "%s costs the cluster its quorum", what)
}

// working: a quorum runs that the hook has no reason to think is about to stop.
// A Pod that someone else has deleted counts until the hook can know.
func (w *World) working() bool {
	if w.raft == nil || w.raft.leader == nil {
		return false
	}
	up := slices.DeleteFunc(w.backers(w.raft.leader), func(m *raftMember) bool {
		process, cached := w.processOf(m), w.controller.caches[kindPod][m.name]
		return process.stoppedByHook || !w.controller.replaying && cached != nil && terminating(cached.tree)
	})
	return len(up) > len(w.raft.voters())/2
}

func (w *World) status() tree { return get[tree](w.api.get(kindCluster, clusterName), "status") }

// recoveryPhase is the one that the hook sees.
func (w *World) recoveryPhase() v1alpha1.RecoveryPhase {
	return v1alpha1.RecoveryPhase(get[string](w.controller.caches[kindCluster][clusterName].tree, "status",
		"recovery", "phase"))
}
