package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/etcd-hook/etcd-hook/children/record"
	"github.com/etcd-hook/etcd-hook/sync/pods"
	"github.com/etcd-hook/etcd-hook/sync/state"
)

// This file has all that makes or deletes a member's PVC. A PVC is deleted only on the word of the cluster whose data
// it holds, or when it provably never held any.
//
// When the EtcdCluster itself is deleted, the hook is not asked. Kubernetes then deletes the PVCs only if
// storage.whenDeleted is Delete: otherwise package children has given each a second owner.

// provisionerAnnotation is on a PVC that got a new volume, and not one that existed before.
const provisionerAnnotation = "volume.kubernetes.io/storage-provisioner"

// claimDeletion is a reason to delete a PVC.
type claimDeletion int

const (
	claimStays claimDeletion = iota
	// founderHasWrongClass means that the cluster has never formed, and the PVC never got a volume. It is made anew in
	// the StorageClass that the spec names now.
	founderHasWrongClass
	// memberHasLeft means that etcd no longer lists the member, and the PVC holds this cluster's data or none.
	// A member leaves that list through a rule that calls remove, in a recovery, or by a user's etcdctl member remove.
	memberHasLeft
)

func whyDeleteClaim(s *state.State, m *state.Member) claimDeletion {
	switch formed := s.Phase.Formed(); {
	case !formed && m.WrongClass:
		return founderHasWrongClass
	case formed && hasLeft(s, m) && holdsNothingElse(s, m) && !awaitsReplacement(s, m):
		return memberHasLeft
	default:
		return claimStays
	}
}

// KeepsClaim says whether a member's PVC is in the answer: whether one that exists stays, or a missing one is made.
func KeepsClaim(s *state.State, m *state.Member) bool {
	if s.Children.Claims[m.Name] == nil {
		return makesClaim(s, m)
	}
	return whyDeleteClaim(s, m) == claimStays
}

// makesClaim never makes a second PVC for a member that may have run.
func makesClaim(s *state.State, m *state.Member) bool {
	joining := s.View.Quorum && !m.Gone && !m.Voter
	founding := !s.Phase.Founded() && !s.AwaitsAdoption && slices.Contains(s.Founders(), m.Name)
	return !s.Spec.InMemory() && !m.Started && (joining || founding || m.MayGetNewClaim)
}

// hasLeft reports whether etcd says, by a linearizable read, that it is no member. In a recovery that counts only once
// the cluster is whole.
func hasLeft(s *state.State, m *state.Member) bool {
	return s.View.Quorum && m.Listed == nil && s.Phase != state.Recovering
}

// awaitsReplacement keeps a good copy, although an old one, for as long as the cluster is short of one.
func awaitsReplacement(s *state.State, m *state.Member) bool {
	return m.ClaimRecord.Stranded && len(s.Voters) < int(*s.Spec.Replicas)
}

// KeptClaimAdvice is for a learner that gets no volume while a former member's PVC is kept, and is otherwise empty.
func KeptClaimAdvice(s *state.State, learner *state.Member) string {
	kept := s.All.First(func(m *state.Member) bool {
		return m.Gone && awaitsReplacement(s, m) && !m.Claim.Terminating()
	})
	getsNoVolume := learner.Claim == nil || learner.FindsNoNode() && pods.Unbound(learner.Claim)
	if kept == nil || learner.Voter || !getsNoVolume {
		return ""
	}
	return fmt.Sprintf("PVC %s is kept as a spare copy until %s votes. If it takes up the last free volume or the "+
		"last of a quota, run: kubectl -n %s delete pvc %[1]s", kept.Name, learner.Name, s.Namespace)
}

// holdsNothingElse reports whether its PVC has this cluster's data, or none at all.
func holdsNothingElse(s *state.State, m *state.Member) bool {
	if clusterID := m.ClaimRecord.ClusterID; clusterID != "" {
		return clusterID == s.View.ClusterID.String()
	}
	gotNoOldVolume := pods.Unbound(m.Claim) || m.Claim.Annotations.Get(provisionerAnnotation) != ""
	return m.OwnClaim && gotNoOldVolume
}

// UnusedClaims returns the former members whose PVCs stay because they may hold other data. Only the user may delete
// those.
func UnusedClaims(s *state.State) state.Members {
	return s.All.Where(func(m *state.Member) bool {
		exists := s.Children.Claims[m.Name] != nil && !m.Claim.Terminating()
		return exists && hasLeft(s, m) && !holdsNothingElse(s, m)
	})
}

// ClaimRecord is what a member's PVC is to say of its data.
func ClaimRecord(s *state.State, m *state.Member) record.Claim {
	if !m.Started || m.Unverified {
		return record.Claim{}
	}
	return record.Claim{
		Data:      record.Data{Started: true, MemberID: cmp.Or(m.ClaimRecord.MemberID, m.ID)},
		ClusterID: cmp.Or(m.ClaimRecord.ClusterID, s.ClusterID),
		Version:   m.Ran.String(),
		Image:     m.RanImage,
		Stranded:  !m.Healthy && (m.ClaimRecord.Stranded || m.Voter && m.ToBeReplaced() && !m.StrandedSince.IsZero()),
	}
}

// claimLacksRecord reports whether a member's PVC would be deleted too soon if the member were removed now.
func claimLacksRecord(s *state.State, m *state.Member) bool {
	canBeKept := s.Children.Claims[m.Name] != nil && m.Lost == "" && !m.Claim.Terminating()
	return canBeKept && ClaimRecord(s, m).Stranded && !m.ClaimRecord.Stranded
}
