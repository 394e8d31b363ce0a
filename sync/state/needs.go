package state

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/internal/clock"
	"github.com/etcd-hook/etcd-hook/internal/space"
	"github.com/etcd-hook/etcd-hook/sync/message"
	"github.com/etcd-hook/etcd-hook/sync/pods"
)

const (
	// bindingGrace outlasts the time for which a PVC that is being bound, and its Pod, look as if they were stuck.
	bindingGrace = 5 * time.Second
	// CrowdedAfter is how long a replacement may look for a node before the member that it replaces makes room.
	CrowdedAfter = 30 * time.Second
)

// judgeNeeds compares a member with the spec and with the others. The plan decides when a need is met.
func judgeNeeds(s *State, m *Member) {
	m.Facts = factsOf(s, m)
	m.DownSince, m.Stalled, m.WrongClass = downSince(s, m), isStalled(s, m), hasWrongClass(s, m)
	m.VolumeSize = volumeSize(s, m)
	m.Specified = space.For(&s.Spec, m.VolumeSize.Value())
	m.KeepsQuota, m.WantedVersion = keepsQuota(s, m), wantedVersion(s, m)
	m.WantedImage = wantedImage(s, m)
	m.RecreateReason = whyRecreate(s, m)
	m.ReplaceReason = whyReplace(s, m)
}

func hasWrongClass(s *State, m *Member) bool {
	if m.Started || !m.OwnClaim || !pods.Unbound(m.Claim) {
		return false
	}
	stuck := pods.UnschedulableFor(cmp.Or(m.Pod, s.Restore.Pod), s.Now) > bindingGrace
	return stuck && !ptr.Equal(children.DeclaredClass(m.Claim), s.Spec.Storage.StorageClassName)
}

func whyRecreate(s *State, m *Member) string {
	// A new Pod might lack what the template gave the old one.
	if awaitsTemplate := len(s.TemplateFaults) > 0 && m.Report != nil; m.Pod == nil || awaitsTemplate {
		return ""
	}
	created := m.PodRecord.Created
	changed := slices.DeleteFunc(children.ChangedInputs(created.Inputs, s.Inputs), func(field string) bool {
		imageIsHeld := m.WantedImage != s.Spec.Image // The repository had to leave the spec to make way for it.
		return field == "podTemplate" && len(s.TemplateFaults) > 0 || field == "imageRepository" && imageIsHeld
	})
	switch {
	case len(changed) > 0:
		return message.List(changed) + " changed"
	case m.WantedVersion == m.PodVersion && m.WantedImage != m.PodRecord.Image.Name:
		// In place, nothing would tell the new process from the old.
		return "image changed"
	case s.Restart.Standing && created.RestartedFor != s.Restart.Digest:
		return "a restart was requested"
	case created.PlainProxy != s.Spec.Auth.PlainTextClients && (created.PlainProxy || s.Certificates.TokenKey != ""):
		return "auth.plainTextClients changed"
	case s.Certificates.Ready && created.Trust != s.Certificates.Trust:
		return "the trusted CAs changed"
	case m.Claim != nil && m.Claim.CreationTimestamp.After(m.Pod.CreationTimestamp):
		return "its PVC was made anew, perhaps in another size"
	case created.QuotaKept && m.Report != nil && !m.KeepsQuota:
		return "the data fits the lower quota"
	case tokenKeyChanged(s, m):
		return "the key for login tokens changed"
	default:
		return ""
	}
}

// tokenKeyChanged matters because etcd reads the key only as it starts.
func tokenKeyChanged(s *State, m *Member) bool {
	has, wanted := m.PodRecord.Created.TokenKey, s.Certificates.TokenKey
	keyIsDue := s.Spec.Auth.Enabled && wanted == ""
	// A roll that nobody asked for must not run into a patch's faults, so the first key waits for the upgrade.
	tooRisky := has == "" && IsFaulty(m.PodVersion)
	return !keyIsDue && !tooRisky && has != wanted
}

func whyReplace(s *State, m *Member) string {
	named := func(target string) bool { return target == m.Name || target == m.ID }
	switch {
	case m.Lost != "":
		return m.Lost
	case m.Claim != nil && m.Claim.Terminating():
		return "its PVC is being deleted"
	case m.Corrupt && majorityIsSound(s):
		return "its data is corrupt"
	case slices.ContainsFunc(s.Requested(v1alpha1.RequestReplace), named):
		return "its replacement was requested"
	case strandedTooLong(s, m):
		patience := string(s.Spec.ReplaceUnschedulableAfter)
		if m.NodeIsSilent {
			return "its node " + m.Node() + " has been silent for " + patience
		}
		return "its Pod has found no node for " + patience
	case s.Usage.TooSmallToJoin(m):
		return "its quota would be too small for the data"
	case m.WrongClass:
		return "its PVC got no volume, and storage.storageClassName has changed"
	case s.Spec.InMemory() && m.Live() && m.Started: // A new Pod would lose its data.
		if m.Stalled {
			return "it has stopped serving"
		}
		return m.RecreateReason
	}
	return ""
}

// strandedTooLong counts only the time for which all the other voters have served. When a zone or the network comes
// back, its nodes then have that long to follow each other.
func strandedTooLong(s *State, m *Member) bool {
	if m.StrandedSince.IsZero() || !s.View.Quorum || !replacingCouldHelp(s, m) {
		return false
	}
	since := m.StrandedSince
	for _, other := range s.Voters.Without(m) {
		if !other.Healthy || !other.Ready() {
			return false
		}
		since = clock.Later(since, other.Pod.Status.Condition(corev1.PodReady).LastTransitionTime)
	}
	return s.Spec.ReplaceUnschedulableAfter.EndsWithin(s.Now.Sub(since))
}

// replacingCouldHelp is about a stranded member. A learner that finds no node stays unless its volume is what binds it,
// since the next one would find none either. It also stays until the member that it replaces could have made room.
func replacingCouldHelp(s *State, m *Member) bool {
	if m.Voter {
		return len(s.Voters) > 1
	}
	hasVolume := m.Claim != nil && !pods.Unbound(m.Claim)
	return m.NodeIsSilent || hasVolume && s.Now.Sub(m.StrandedSince) > 2*CrowdedAfter
}

// majorityIsSound reports whether a quorum agrees on the data. Otherwise the accused may be the ones who are right.
func majorityIsSound(s *State) bool {
	return s.Voters.Count(func(m *Member) bool { return !m.Corrupt }) >= s.Majority()
}
