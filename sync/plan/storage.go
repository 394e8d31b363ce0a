package plan

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"

	"github.com/etcd-hook/etcd-hook/internal/space"
	"github.com/etcd-hook/etcd-hook/sync/describe"
	"github.com/etcd-hook/etcd-hook/sync/message"
	"github.com/etcd-hook/etcd-hook/sync/state"
)

// newMembersBudget is what the spec gives a member on a new volume.
func newMembersBudget(s *state.State) space.Budget {
	return space.For(&s.Spec, s.Spec.Storage.Size.Value())
}

func whyGrowthHeld(s *state.State) string {
	if why := s.Usage.WhyTooSmall(newMembersBudget(s)); why != "" && stayingVoters(s) < wantedVoters(s) {
		return "No member is added, because " + why + "."
	}
	return ""
}

func whyRollHeld(s *state.State) string {
	for _, m := range s.Members {
		needsNewPod := m.Live() && (m.RecreateReason != "" || m.PodRecord.Created.QuotaKept)
		if why := s.Usage.WhyTooSmall(m.Specified); why != "" && needsNewPod {
			return "No member is restarted, because " + why + "."
		}
	}
	return ""
}

// HeldForSpace says what is held back because its quota would be too small for the data, or returns nil.
func HeldForSpace(s *state.State) *message.Problem {
	if why := cmp.Or(whyGrowthHeld(s), whyRollHeld(s)); why != "" {
		return &message.Problem{Reason: "QuotaTooSmall", Message: why}
	}
	return nil
}

// holdForSpace comes after defragment, which can end the hold.
func holdForSpace(s *state.State) *Step {
	if held := HeldForSpace(s); held != nil {
		return rest(held.Reason, "%s", held.Message)
	}
	return nil
}

// awaitExpansion only reports. Every answer asks for the size, and the hook is not told if that is refused.
func awaitExpansion(s *state.State) *Step {
	for _, m := range s.Members {
		if m.Claim == nil || m.Claim.Status.Phase != corev1.ClaimBound {
			continue
		}
		specified, requested, has := s.Spec.Storage.Size, m.Claim.Spec.Requested, m.VolumeSize
		if requested.Cmp(specified) < 0 {
			return wait("Expanding", "PVC %s has not been resized from %s to %s. "+
				"If this lasts, its StorageClass cannot expand: set storage.size back, or replace the members. %s",
				m.Name, &requested, &specified, describe.SeeEvents(s))
		}
		if has.Cmp(requested) < 0 {
			return wait("Expanding", "PVC %s asks for %s and has not been resized from %s. "+
				"If this lasts, see its events.", m.Name, &requested, &has)
		}
	}
	return nil
}
