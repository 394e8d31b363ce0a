// Package plan decides what to do with a cluster: at most one disruptive action at a time, and which Pods and PVCs
// live. Every function here depends on its arguments alone, and changes nothing.
//
// This file lists the rules. claims.go has all that deletes a PVC, and pods.go all that deletes a member's Pod.
package plan

import (
	"cmp"

	"github.com/etcd-hook/etcd-hook/children"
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
	awaitExposure,
	awaitSidecars,
	awaitLinks,
	holdForSpace,
	holdVersion,
	holdTemplate,
}

// Next picks the one step to take now: that of the first rule which has one.
// Metadata, Secrets, users, snapshots and the return of a deleted Pod need no step: every answer sees to them.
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

// awaitSidecars only reports. Until they are ready, the member gets no clients.
func awaitSidecars(s *state.State) *Step {
	if !s.Members.Any((*state.Member).AwaitsSidecar) {
		return nil
	}
	return wait("WaitingForMembers", "%s", describe.Sidecars(s))
}

// awaitExposure only reports. Every answer asks for these settings, and the hook is not told if they are refused.
func awaitExposure(s *state.State) *Step {
	service := s.Children.Services[s.ClientService()]
	if service == nil || children.IsExposedAs(service, s.Spec.ClientService) {
		return nil
	}
	cause := "Another Service may have its node port."
	if s.Spec.ClientService.NodePort == 0 {
		cause = "Its annotations must land first: see the MetadataApplied condition."
	}
	return wait("Exposing", "Waiting for Service %s to be as spec.clientService says. %s %s",
		s.ClientService(), cause, describe.SeeEvents(s))
}

func holdTemplate(s *state.State) *Step {
	if len(s.TemplateFaults) == 0 {
		return nil
	}
	return rest("InvalidPodTemplate", "%s", describe.TemplateFaults(s))
}
