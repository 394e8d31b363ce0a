package status

import (
	"time"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
	"github.com/etcd-hook/etcd-hook/internal/space"
	"github.com/etcd-hook/etcd-hook/sync/message"
	"github.com/etcd-hook/etcd-hook/sync/plan"
	"github.com/etcd-hook/etcd-hook/sync/state"
)

// This file has the problems of volumes and of the quota.

// compactionShownFor is how long status tells of an early compaction.
const compactionShownFor = 10 * time.Minute

func noSpaceProblem(s *state.State) *message.Problem {
	if !s.HasAlarm(etcd.NoSpace) {
		return nil
	}
	remedy := "Delete keys"
	if s.Spec.Options.KeepsAllHistory() {
		remedy = "All history is to be kept, so run etcdctl compact yourself"
	}
	return message.Problemf("NoSpace", "The NOSPACE alarm blocks writes. %s, or raise options.quotaBackendBytes. "+
		"Writes resume by themselves once at most %d%% of the quota is in use.", remedy, state.CurablePercent)
}

func historyProblem(s *state.State, last *v1alpha1.Compaction) *message.Problem {
	switch {
	case s.HasAlarm(etcd.NoSpace):
		return nil
	case last != nil && s.Now.Sub(last.Time.Time) < compactionShownFor:
		return message.Problemf("HistoryShortened",
			"The quota was nearly full, so the oldest history is dropped early; see status.compaction. "+
				"To keep more, raise options.quotaBackendBytes. "+
				"If you need less, lower options.autoCompactionRetention.")
	case s.Members.Any((*state.Member).NearQuota):
		return message.Problemf("QuotaNearlyFull", "The quota is nearly full, and writes are blocked once it is. "+
			"Delete keys and history, or raise options.quotaBackendBytes.")
	}
	return nil
}

func defragmentationProblem(s *state.State) *message.Problem {
	if s.Defragment.Trouble == "" {
		return nil
	}
	return message.Problemf("DefragmentationFailed", "Defragmentation is failing, and is retried: %s. See Pod %s.",
		s.Defragment.Trouble, s.Defragment.Pod.Name)
}

func terminatingVolumeProblem(s *state.State) *message.Problem {
	holders := s.Members.Where((*state.Member).HoldsLastCopy)
	if len(holders) == 0 {
		return nil
	}
	return message.Problemf("VolumeTerminating",
		"The PVCs of %s are being deleted, and last only as long as their Pods. "+
			"Leave the Pods alone: the members are replaced one at a time.", message.List(holders.Names()))
}

func retentionProblem(s *state.State) *message.Problem {
	wanted := len(s.Children.Claims) > 0 && s.Spec.Storage.WhenDeleted != v1alpha1.WhenDeletedDelete
	if !wanted || s.Related.Namespaces[children.RetainerNamespace] != nil {
		return nil
	}
	return message.Problemf("RetentionUnavailable",
		"The request lacks the %s Namespace, so new volumes would be deleted with the cluster. "+
			"Give the CompositeController its customize hook, with version v2.", children.RetainerNamespace)
}

func unusedClaimProblem(s *state.State) *message.Problem {
	unused := plan.UnusedClaims(s)
	if len(unused) == 0 {
		return nil
	}
	return message.Problemf("UnknownVolume", "No member uses the PVCs %s. "+
		"They are kept, because they may hold other data. Delete them once you know that they do not.",
		message.List(unused.Names()))
}

// smallVolumeProblem is about sizes that the CRD admits only because a cluster has them already.
func smallVolumeProblem(s *state.State) *message.Problem {
	for _, m := range s.Members {
		if needed := m.Budget().SafeVolume(); m.Live() && m.Specified.Volume < needed {
			return message.Problemf("VolumeTooSmall",
				"Under heavy writes etcd's log can fill the volume of %s, which stops it. "+
					"Set storage.size to at least %s, and replace any member whose volume cannot expand.",
				m.Name, space.Gibibytes(needed))
		}
	}
	return nil
}
