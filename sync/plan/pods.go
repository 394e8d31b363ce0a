package plan

import (
	"cmp"
	"slices"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/children/pod"
	"github.com/etcd-hook/etcd-hook/children/record"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
	"github.com/etcd-hook/etcd-hook/sync/state"
)

// This file has all that makes or deletes a member's Pod. Package tasks has the life cycle of the others.

// podDeletion is a reason to delete a member's Pod.
type podDeletion int

const (
	podStays podDeletion = iota
	memberIsGone
	clusterParks
	recoveryStopsAll
	// The Pod returns after each of the following.
	restartIsDue
	podHasEnded
	// recoveryMovedOn means that the survivor's Pod was created for another phase of a recovery.
	recoveryMovedOn
)

func whyDeletePod(s *state.State, m *state.Member, step *Step) podDeletion {
	switch {
	case m.Gone:
		return memberIsGone
	case step.Action == Park{}:
		return clusterParks
	case s.RecoveryPhase() == v1alpha1.RecoveryStopping:
		return recoveryStopsAll
	case m.Pod == nil:
		return podStays
	case step.Action == RecreatePod{m.Name}:
		return restartIsDue
	case m.Pod.Status.Ended() && m.Lost == "" && !m.HoldsLastCopy():
		return podHasEnded
	case m.PodRecord.Created.Rebuild != rebuildID(s):
		return recoveryMovedOn
	default:
		return podStays
	}
}

// KeepsPod says whether a member's Pod is in the answer: whether one that exists stays, or a missing one is made.
func KeepsPod(s *state.State, m *state.Member, step *Step) bool {
	return whyDeletePod(s, m, step) == podStays && (m.Pod != nil || mayStart(s, m))
}

func mayStart(s *state.State, m *state.Member) bool {
	switch {
	case !s.Certificates.Ready || s.AwaitsAdoption || s.Parked:
		return false
	case m.Lost != "" || s.Usage.TooSmallToJoin(m):
		return false
	case !m.Voter && !m.Started && roomForLearner(s):
		return false // The next add would outdate its list of peers.
	case !s.Phase.Formed() && !slices.Contains(s.Status.Founders, m.Name):
		return false
	case s.Spec.InMemory():
		return !s.Phase.Formed() || s.View.Quorum
	default:
		// The PVC must be seen first. If someone else's had taken the name, the Pod would mount that.
		return m.Claim != nil && !m.Claim.Terminating()
	}
}

// MemberPod says what a member's Pod is to be after the step. image is the hook's own.
func MemberPod(s *state.State, m *state.Member, step *Step, image string) children.MemberPod {
	version, etcdImage := m.PodVersion, m.PodRecord.Image
	if step.Action == (ChangeImage{m.Name}) || version == (etcd.Version{}) {
		version, etcdImage = m.WantedVersion, nextImage(m)
	}
	facts := record.Pod{
		Created: m.PodRecord.Created, Version: version.String(), Image: etcdImage, Flags: m.PodRecord.Flags,
		InitialCluster: initialCluster(s, m), Launch: launchRecord(s, m), Certificates: s.Certificates.Mounted,
	}
	if m.Started && !m.Unverified {
		facts.Data = record.Data{Started: true, MemberID: cmp.Or(m.PodRecord.MemberID, m.ID)}
	}
	if step.Action == (MarkForRestart{m.Name}) {
		facts.Restart = step.Message
	}
	if m.Pod != nil {
		return children.MemberPod{Name: m.Name, Voter: m.Voter, Record: facts}
	}

	budget := m.Specified
	if m.KeepsQuota {
		budget.Quota = max(budget.Quota, min(s.Usage.LowestQuota, budget.LargestQuota()))
	}
	facts.Created = record.Creation{
		Inputs: s.Inputs, Trust: s.Certificates.Trust, TokenKey: s.Certificates.TokenKey,
		Quota: budget.Quota, QuotaKept: m.KeepsQuota, Rebuild: rebuildID(s), RestartedFor: s.Restart.Digest,
		PlainProxy: s.Spec.Auth.PlainTextClients && s.Certificates.TokenKey != "",
	}
	return children.MemberPod{Name: m.Name, Voter: m.Voter, Record: facts, New: pod.Member{
		Name: m.Name, Version: facts.Version, Image: etcdImage.Name, Budget: budget, Leaving: leaving(s, m),
		SignsTokens: facts.Created.TokenKey != "", PlainProxy: facts.Created.PlainProxy,
		Rebuild:   facts.Created.Rebuild != "",
		HookImage: image, Launcher: facts.Launch.Program != "", RaiseRevision: revisionToRaise(s, m),
	}}
}

// nextImage is the record of the image that a member is given now.
func nextImage(m *state.Member) record.Image {
	container := m.Container()
	switch hasRun := container.State.Running != nil || container.Exit() != nil; {
	case m.WantedImage == m.PodRecord.Image.Name:
		return m.PodRecord.Image
	case m.WantedImage != "" && hasRun:
		return record.Image{Name: m.WantedImage, FromRestart: container.RestartCount + 1}
	default:
		return record.Image{Name: m.WantedImage}
	}
}

// KeepsRestorePod says whether the restore's Pod is in the answer. It goes once status shows its success.
func KeepsRestorePod(s *state.State, step *Step) bool {
	wanted := step.Action == Restore{} || s.Restore.Pod != nil // A pause does not withdraw one that exists.
	return s.Phase == state.Restoring && s.Restore.Keep(wanted, func() string { return RestoreInputs(s) }, s.Now)
}

// KeepsDefragPod says whether the defragmentation's Pod is in the answer. One that has not started is withdrawn when
// the moment has passed.
func KeepsDefragPod(s *state.State, step *Step) bool {
	_, wanted := step.Action.(Defragment)
	return s.Defragment.Keep(wanted, func() string { return children.TaskInputs(&s.Spec) }, s.Now)
}

// DisruptionBudget returns how many voters evictions must leave, and the learners that this already counts.
// A learner that has started is about to vote, and the budget must be ready before it does.
func DisruptionBudget(s *state.State) (minVoters int, learners []string) {
	learners = s.Learners.Where(func(m *state.Member) bool { return m.Started || inBudget(s, m) }).Names()
	// Evictions take one voter at a time. Two whose volumes keep them from other nodes would never be replaced.
	minVoters = max(state.Majority(len(s.Voters)+len(learners)), len(s.Voters)-1)
	if linksInDoubt(s) {
		minVoters = max(minVoters, len(s.Voters))
	}
	return minVoters, learners
}

// linksInDoubt reports whether Kubernetes counts a voter, or soon will, that may not reach all the others. Two members
// that drains have just moved are Ready, and yet have no quorum without the third while DNS has their old addresses.
func linksInDoubt(s *state.State) bool {
	if !s.View.Quorum || s.Previous.OnlyRelabelling {
		return false
	}
	cut, _ := s.Links.Cut()
	return cut != nil || s.Voters.Any(func(m *state.Member) bool {
		isNew := m.Live() && m.Started && s.Now.Sub(m.Pod.CreationTimestamp) < state.DNSPatience
		return isNew && m.StrandedSince.IsZero() && (!m.Healthy || !s.Links.ReachesAll(m))
	})
}

// inBudget reports whether the budget counts this learner. That is never taken back, so a stale budget that says so
// is right.
func inBudget(s *state.State, m *state.Member) bool {
	return slices.Contains(s.Budget.Learners, m.Name)
}
