package status

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
	"github.com/etcd-hook/etcd-hook/sync/describe"
	"github.com/etcd-hook/etcd-hook/sync/message"
	"github.com/etcd-hook/etcd-hook/sync/plan"
	"github.com/etcd-hook/etcd-hook/sync/pods"
	"github.com/etcd-hook/etcd-hook/sync/state"
)

// degraded takes its reason from the worst problem, and lists them all.
func degraded(
	s *state.State, step *plan.Step, a availability, ofUsers *message.Problem, compaction *v1alpha1.Compaction,
) metav1.Condition {
	problems := slices.Concat([]*message.Problem{
		problemIf("RecoveryRefused", s.RecoverFrom.Refusal),
		availabilityProblem(a),
		restoreProblem(s),
		corruptionProblem(s),
		noSpaceProblem(s),
		plan.HeldForSpace(s),
		terminatingVolumeProblem(s),
		unknownMemberProblem(s),
		unhealthyMemberProblem(s, step),
		sidecarProblem(s),
		linkProblem(s),
	}, s.Certificates.Problems, []*message.Problem{
		ofUsers,
		templateProblem(s),
		problemIf("VersionHeld", s.Versions.Held),
		orphanProblem(s),
		retentionProblem(s),
		defragmentationProblem(s),
		requestProblem(s),
		historyProblem(s, compaction),
		unmanagedCertificateProblem(s),
		unusedClaimProblem(s),
		smallVolumeProblem(s),
		faultyPatchProblem(s),
	})
	if problems = slices.DeleteFunc(problems, func(p *message.Problem) bool { return p == nil }); len(problems) == 0 {
		return message.Condition(v1alpha1.Degraded, no, "None", "Nothing is wrong.")
	}
	text := ""
	for _, p := range problems {
		if !strings.Contains(text, p.Message) { // One that is carried over from the last status has the others in it.
			text += p.Message + " "
		}
	}
	return message.Condition(v1alpha1.Degraded, yes, problems[0].Reason, text)
}

// problemIf returns nil if the text is empty.
func problemIf(reason, text string) *message.Problem {
	if text == "" {
		return nil
	}
	return &message.Problem{Reason: reason, Message: text}
}

func availabilityProblem(a availability) *message.Problem {
	if !a.isFault {
		return nil
	}
	return message.Problemf(a.Reason, "See the Available condition.")
}

// restoreProblem stays up between tries.
func restoreProblem(s *state.State) *message.Problem {
	if s.Phase != state.Restoring {
		return nil
	}
	if s.Restore.Trouble == "" {
		return problemIf(state.ReasonRestoreFailed, s.Previous.RestoreFailure)
	}
	return message.Problemf(state.ReasonRestoreFailed,
		"The restore is failing, and no empty cluster will start: %s%s. It is retried, so correct that in place.",
		s.Restore.Trouble, pods.DescribeBinding(s.ClaimOf(s.MemberName(0)), s.Restore.Pod))
}

func corruptionProblem(s *state.State) *message.Problem {
	switch {
	case !s.HasAlarm(etcd.Corrupt):
		return nil
	case s.Members.Any(func(m *state.Member) bool { return m.Corrupt && m.ToBeReplaced() }):
		return message.Problemf("Corrupt", "A member has raised the CORRUPT alarm, and is being replaced.")
	default:
		return message.Problemf("Corrupt",
			"The CORRUPT alarm is raised, and no majority agrees on the data. Restore a snapshot into a new cluster.")
	}
}

func unknownMemberProblem(s *state.State) *message.Problem {
	if len(s.UnknownMembers) == 0 {
		return nil
	}
	return problemIf("UnknownMember", describe.UnknownMember(s))
}

func unhealthyMemberProblem(s *state.State, step *plan.Step) *message.Problem {
	failing := s.Members.Unhealthy().First(func(m *state.Member) bool {
		shouldServe := s.View.Quorum && m.Voter && m.Started
		return shouldServe || m.Trouble != ""
	})
	if failing == nil || step.Action == (plan.Park{}) {
		return nil
	}
	return message.Problemf("MemberUnhealthy", "%s %s", describe.Unhealthy(s), replacementAdvice(s, failing))
}

func sidecarProblem(s *state.State) *message.Problem {
	if !s.Members.Healthy().Any(func(m *state.Member) bool { return m.AwaitsSidecar() && m.Trouble != "" }) {
		return nil
	}
	return problemIf("ContainerFailing", describe.Sidecars(s))
}

func templateProblem(s *state.State) *message.Problem {
	if len(s.TemplateFaults) == 0 {
		return nil
	}
	return problemIf("InvalidPodTemplate", describe.TemplateFaults(s))
}

func linkProblem(s *state.State) *message.Problem {
	a, b := s.Links.Cut()
	if a == nil || s.Links.RestartedLately(a, b) {
		return nil
	}
	return problemIf("MembersDisconnected", describe.Links(s))
}

// faultyPatchProblem is about versions that the CRD admits only because a cluster has them already.
func faultyPatchProblem(s *state.State) *message.Problem {
	target := s.Versions.Target
	if !state.IsFaulty(target) {
		return nil
	}
	return message.Problemf("UpgradeNeeded", "etcd %s mishandles learners, which can crash a member. "+
		"Set spec.version to %s or a later 3.%d.", target, state.FirstSoundPatch(target), target.Minor)
}

func orphanProblem(s *state.State) *message.Problem {
	if len(s.Orphans.Objects) == 0 || s.AwaitsAdoption {
		return nil
	}
	return message.Problemf("AdoptionNeeded", "The cluster does not own %s. Give them back by running: %s",
		message.List(s.Orphans.Objects), describe.AdoptCommand(s))
}

// requestProblem reports an unknown request, or a target that cannot be one. One that is merely gone is a spent
// request, and no problem.
func requestProblem(s *state.State) *message.Problem {
	invalid := func(annotation, target, remedy string) *message.Problem {
		return message.Problemf("InvalidRequest", "The annotation %s names %q. %s",
			annotation, message.Clip(target), remedy)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Annotations)) {
		if strings.HasPrefix(name, v1alpha1.Group+"/") && !slices.Contains(v1alpha1.Requests, name) {
			return message.Problemf("InvalidRequest", "The annotation %s is no request that the hook knows, so it "+
				"does nothing. Remove it. The requests are %s.", name, message.List(v1alpha1.Requests))
		}
	}
	isID := func(target string) bool {
		_, err := strconv.ParseUint(target, 16, 64)
		return err == nil && len(target) >= 8 && target == strings.ToLower(target)
	}
	for _, target := range s.Requested(v1alpha1.RequestReplace) {
		if number, isName := s.MemberNumber(target); !isID(target) && (!isName || number >= s.NextMember) {
			return invalid(v1alpha1.RequestReplace, target, "Name a member, or its ID, from status.members.")
		}
	}
	for _, annotation := range []string{v1alpha1.RequestRotateCA, v1alpha1.RequestDropCA} {
		for _, target := range s.Requested(annotation) {
			if !isID(target) {
				return invalid(annotation, target, "Name a fingerprint from status.ca.")
			}
		}
	}
	return nil
}

// unmanagedCertificateProblem is about Certificates that their controller did not make for this cluster.
func unmanagedCertificateProblem(s *state.State) *message.Problem {
	var unmanaged []string
	for name, certificate := range s.Related.Certificates {
		if certificate.Annotations.Get(mc.DecoratorAnnotation) == "" || !certificate.OwnedBy(s.UID) {
			unmanaged = append(unmanaged, name)
		}
	}
	if len(unmanaged) == 0 {
		return nil
	}
	slices.Sort(unmanaged)
	return message.Problemf("CertificateUnmanaged", "Edits no longer reach some Certificates. "+
		"Have them made again, which restarts nothing: kubectl -n %s delete certificates.cert-manager.io %s",
		s.Namespace, strings.Join(unmanaged, " "))
}
