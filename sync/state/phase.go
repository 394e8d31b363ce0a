package state

import (
	"fmt"
	"strings"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/children/record"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
	"github.com/etcd-hook/etcd-hook/sync/pods"
)

// Phase is where a cluster is in its life. A cluster never returns to a phase before Running.
type Phase int

// The phases, in order.
const (
	// Preparing waits for the objects that the founders need.
	Preparing Phase = iota
	// Restoring is Preparing for a cluster whose first volume is filled from a snapshot.
	Restoring
	// Founding has its founders in status, and waits for their first quorum.
	Founding
	Running
	// Recovering rebuilds the cluster from one member. status.recovery says how far that has got.
	Recovering
)

// Formed reports whether the cluster has had a quorum, and so must never be founded again.
func (p Phase) Formed() bool { return p >= Running }

// Founded reports whether a member may ever have been started.
func (p Phase) Founded() bool { return p >= Founding }

func findPhase(r *Request, view etcd.View) Phase {
	formed := r.FormationRecorded() || view.ClusterID != 0 || childrenShowFormation(r)
	switch recovery := r.Status.Recovery; {
	case formed && recovery != nil && recovery.Phase != v1alpha1.RecoveryDone:
		return Recovering
	case formed:
		return Running
	case len(r.Status.Founders) > 0:
		return Founding
	case r.Spec.Bootstrap != nil:
		return Restoring
	default:
		return Preparing
	}
}

// childrenShowFormation looks for traces of a quorum, since status may be stale or lost, and etcd out of reach.
// A Pod is Ready only with quorum. A volume whose contents are unknown may hold a cluster, so it counts too.
func childrenShowFormation(r *Request) bool {
	for name, claim := range r.Children.Claims {
		_, isMember := r.MemberNumber(name)
		if isMember && (record.ReadClaim(&claim.Meta).Started || !madeHere(r, claim)) {
			return true
		}
	}
	for name, pod := range r.podRecords {
		if pod.Started || pods.Ready(r.Children.Pods[name]) {
			return true
		}
	}
	return false
}

// madeHere reports whether the hook created a PVC for this EtcdCluster. Any other was adopted, and may hold anything.
func madeHere(r *Request, claim *children.Claim) bool {
	return !claim.CreationTimestamp.Before(r.CreationTimestamp.Time) && children.MadeByHook(claim)
}

// isParked also holds for a parked cluster that is paused, whatever its replicas are now.
func isParked(s *State) bool {
	wanted := *s.Spec.Replicas == 0 || s.Spec.Paused && s.Previous.Parked
	return wanted && s.Phase != Founding && !s.Members.Any(func(m *Member) bool { return m.Pod != nil })
}

func isDataLost(s *State) bool {
	if s.Spec.InMemory() {
		return s.Phase.Formed() && !s.Members.Any((*Member).Live)
	}
	anyVolume := s.All.Any(func(m *Member) bool { return m.Claim != nil || m.MayGetNewClaim })
	return s.Phase.Founded() && len(s.View.Reports) == 0 && !s.AwaitsAdoption && !anyVolume
}

// RecoveryPhase returns "" if the cluster has never been recovered.
func (s *State) RecoveryPhase() v1alpha1.RecoveryPhase {
	if s.Status.Recovery == nil {
		return ""
	}
	return s.Status.Recovery.Phase
}

// RecoveryRequest is the annotation that asks for a recovery.
type RecoveryRequest struct {
	Value string
	// Spent says that the value has acted, or found nothing to recover. Left in a manifest, it would otherwise strike
	// at the next short outage.
	Spent bool
	// If the request is not spent, it either names a Survivor or gets a Refusal.
	Survivor *Member
	Refusal  string
}

func readRecoveryRequest(s *State) RecoveryRequest {
	value := strings.TrimSpace(s.Annotations[v1alpha1.RequestRecoverFrom])
	nothingToRecover := s.View.Quorum || s.Parked || !s.FormationRecorded()
	if value == "" || value == s.Status.SpentRecoverFrom || nothingToRecover {
		return RecoveryRequest{Value: value, Spent: true}
	}
	var why string
	switch m := s.All.First(func(m *Member) bool { return m.Name == value || m.ID == value }); {
	case s.KubeletSeesQuorum():
		why = "a majority of the members is Ready, so the cluster may be serving out of the hook's reach"
	case m == nil || !m.Started:
		why = "no member of that name or ID has started"
	case m.Lost != "":
		why = m.Lost
	case !m.Voter:
		why = "it is a learner"
	case s.Spec.InMemory() || m.Claim == nil || m.Claim.Terminating():
		why = "its data would vanish with its Pod; " +
			"save it with etcdctl snapshot save, and restore that into a new cluster"
	case !m.StrandedSince.IsZero():
		why = m.Trouble
	default:
		return RecoveryRequest{Value: value, Survivor: m}
	}
	return RecoveryRequest{Value: value, Refusal: fmt.Sprintf("Cannot recover from %q: %s.", value, why)}
}
