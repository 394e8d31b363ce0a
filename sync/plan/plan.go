// Package plan decides what to do with a cluster: at most one disruptive action at a time, and which Pods and PVCs
// live. Every function here depends on its arguments alone, and changes nothing.
//
// This file lists the rules. claims.go has all that deletes a PVC, and pods.go all that deletes a member's Pod.
package plan

import (
	"cmp"

	"github.com/etcd-hook/etcd-hook/internal/etcd"
	"github.com/etcd-hook/etcd-hook/sync/describe"
	"github.com/etcd-hook/etcd-hook/sync/state"
)

// A rule returns the step that it calls for, or nil to leave the decision to the rules after it.
type rule func(*state.State) *Step

// rules has every rule, by priority.
var rules = []rule{
	standBack,
	awaitAdoption,
	stopOnDataLoss,
	pause,
	recoverFromSurvivor,
	found,
	park,
	restartLockedOut,
	restartBroken,
	awaitQuorum,
	// From here on, the leader answers and the member list is certain.
	disarm,
	deposeStalled,
	removeDead,
	configureAuth,
	reconnect,
	settleLearners,
	finishDowngrade,
	shrink,
	grow,
	awaitMembers,
	// From here on, every member is healthy, and the cluster has the right size unless space holds it back.
	finishRecovery,
	prepareVersion,
	roll,
	defragment,
	awaitExpansion,
	awaitLinks,
	holdForSpace,
	holdVersion,
}

// Next picks the one step to take now: that of the first rule which has one.
// Metadata, Secrets, snapshots and the return of a deleted Pod need no step, because every answer declares them.
// Nor does compaction, which disturbs no member.
func Next(s *state.State) *Step {
	step := firstStep(s)
	if step.Action == nil { // Blocked writes cannot wait for a member, or for anything else.
		return cmp.Or(unblockWrites(s), step)
	}
	return step
}

func firstStep(s *state.State) *Step {
	for _, rule := range rules {
		if step := rule(s); step != nil {
			return step
		}
	}
	return rest(state.ReasonSettled, "The cluster is as specified.")
}

func standBack(s *state.State) *Step {
	if s.DeletionTimestamp == nil {
		return nil
	}
	return rest("Deleting", "The cluster is being deleted.")
}

func pause(s *state.State) *Step {
	if !s.Spec.Paused {
		return nil
	}
	return rest("Paused", "Membership and Pods stay as they are. Set spec.paused to false to go on.")
}

// park stops every Pod, but never one that holds the last copy of its data: such a member is replaced first.
func park(s *state.State) *Step {
	if *s.Spec.Replicas > 0 || !s.Phase.Formed() || s.Members.Any((*state.Member).HoldsLastCopy) {
		return nil
	}
	if s.Parked {
		return rest(state.ReasonParked, "The cluster is parked and keeps its data. Raise spec.replicas to wake it.").
			with(Park{})
	}
	return act(Park{}, "Parking", "Stopping every member. The volumes stay. %s", describe.SilentNodes(s.Members))
}

func awaitQuorum(s *state.State) *Step {
	if s.Leader != nil {
		return nil
	}
	reason, remedy := "WaitingForQuorum", ""
	if !s.Phase.Formed() {
		reason = "Founding"
		if s.Members.Count(func(m *state.Member) bool { return m.Lost == "" }) < s.Majority() {
			remedy = "Too few founders are left. Delete this EtcdCluster and its PVCs, and create it again."
		}
	}
	return wait(reason, "Waiting for a leader. %s %s", describe.Unhealthy(s), remedy)
}

func awaitMembers(s *state.State) *Step {
	if len(s.Members.Unhealthy()) == 0 {
		return nil
	}
	return wait("WaitingForMembers", "Waiting for every member to be healthy. %s", describe.Unhealthy(s))
}

// configureAuth leaves auth alone if it came with a snapshot, or if someone turned it on by hand.
func configureAuth(s *state.State) *Step {
	switch root := s.RootLogin; {
	case root.Version != "" && s.Status.RootCredentials != root.Version:
		return call(etcd.Change{Kind: etcd.EnableAuth, Password: root.Password}, "ConfiguringAuth",
			"Requiring users, with root's password from Secret %s.", root.SecretName)
	case !s.Spec.Auth.Enabled && s.Status.RootCredentials != "":
		return call(etcd.Change{Kind: etcd.DisableAuth}, "ConfiguringAuth", "Turning auth off.")
	}
	return nil
}
