package status

import (
	"fmt"
	"strings"
	"time"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/sync/message"
	"github.com/etcd-hook/etcd-hook/sync/plan"
	"github.com/etcd-hook/etcd-hook/sync/state"
)

// Status offers a remedy only in a state in which it works.

// recoveryAdvice says who survives the loss of quorum, and how to go on.
func recoveryAdvice(s *state.State) string {
	withData := s.Voters.Where(func(m *state.Member) bool { return m.Started && m.Lost == "" })
	advice := strandedAdvice(s, withData)
	var survivors []string
	anyCanRestart := false
	for _, m := range withData.Where(func(m *state.Member) bool { return m.StrandedSince.IsZero() }) {
		anyCanRestart = anyCanRestart || !m.PodHoldsData
		progress := "revision unknown"
		if revision := m.Revision(); revision > 0 {
			progress = fmt.Sprintf("revision %d", revision)
		}
		survivors = append(survivors, fmt.Sprintf("%s (%s)", m.Name, progress))
	}
	const otherwise = "Members with data: %s. If a majority will not come back, "
	switch list := strings.Join(survivors, ", "); {
	case len(withData) == 0:
		return "No member is known to have data. Restore a snapshot into a new cluster."
	case len(survivors) == 0:
		return advice + "Otherwise restore a snapshot into a new cluster."
	case !anyCanRestart:
		return advice + fmt.Sprintf(otherwise+"leave their Pods alone. Run etcdctl snapshot save against the one that "+
			"got furthest, and restore that file into a new cluster that has volumes.", list)
	default:
		advice += fmt.Sprintf(otherwise+"rebuild from the one that got furthest, and lose what it lacks: %s",
			list, message.AnnotateCommand(s.Names, v1alpha1.RequestRecoverFrom, "MEMBER"))
	}
	if s.Status.SpentRecoverFrom != "" {
		advice += " (its current value is spent: to use that member again, remove the annotation first)"
	}
	return advice
}

// strandedAdvice says how to get back those of the members whose nodes are silent, or whose Pods find none.
func strandedAdvice(s *state.State, members state.Members) (advice string) {
	silent := members.Where(func(m *state.Member) bool { return m.NodeIsSilent })
	homeless := members.Where((*state.Member).FindsNoNode)
	if len(silent) > 0 {
		advice = "Bring back the nodes " + message.List(silent.Nodes()) + ". "
	}
	if len(silent) > 0 && !s.Spec.InMemory() {
		advice += "If one is dead and its volume can move, delete its Node. "
	}
	if len(homeless) > 0 {
		advice += "Make room for " + message.List(homeless.Names()) + " on nodes that can mount their volumes. "
	}
	return advice
}

// replacementAdvice says what becomes of a member that is failing.
func replacementAdvice(s *state.State, m *state.Member) string {
	command := message.AnnotateCommand(s.Names, v1alpha1.RequestReplace, m.Name)
	// Where only a kubelet is silent, its member runs on, and the quorum may rest on it.
	isNeeded := m.Voter && len(s.Voters.Healthy()) < state.Majority(len(s.Voters)-1)
	switch patience := s.Spec.ReplaceUnschedulableAfter; {
	case !s.View.Quorum:
		return "See the Available condition."
	case isNeeded && m.NodeIsSilent:
		return "Too few others are healthy to replace " + m.Name + ". " + strandedAdvice(s, s.Voters)
	case m.ToBeReplaced() || s.Spec.Paused || plan.KeptClaimAdvice(s, m) != "":
		return "See the Progressing condition."
	case m.Voter && !m.StrandedSince.IsZero() && patience != v1alpha1.Never:
		return fmt.Sprintf("%s is replaced once that has lasted for %s while all the others are healthy. "+
			"To replace it now: %s", m.Name, patience, command)
	case m.Trouble != "" && isFirstOfARoll(s, m):
		return fmt.Sprintf("The roll has stopped there. If your edit is the cause, correct or revert it, and %s "+
			"restarts by itself. Otherwise replace it: %s", m.Name, command)
	case m.Trouble == "" && !m.Running() && s.Now.Sub(m.DownSince) < time.Minute:
		return "That is normal while a member restarts."
	default:
		return fmt.Sprintf("If %s does not recover, see its Pod, or replace it: %s", m.Name, command)
	}
}

// isFirstOfARoll reports whether a member has an edit that the healthy ones still lack.
func isFirstOfARoll(s *state.State, m *state.Member) bool {
	isOutdated := func(m *state.Member) bool { return m.RecreateReason != "" || m.WantedVersion != m.PodVersion }
	return !isOutdated(m) && s.Members.Healthy().Any(isOutdated)
}
