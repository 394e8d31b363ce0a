package sim

import (
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var breakGuards = flag.Bool("guards", false, "break each guard in turn, and want the simulator to notice")

// guards has, for each safety check in package sync, an edit that removes it.
var guards = []struct{ name, file, from, to string }{
	{"keep a started member from bootstrapping", "plan/found.go", "case m.Started:", "case false:"},
	{"never say new after formation", "plan/found.go", "case m.Started:", "case current.State == record.StateNew && !m.Started:\nreturn current\ncase m.Started:"},
	{"restore before founding", "plan/found.go", "s.Restore.Phase != tasks.Succeeded", "false"},
	{"make no second PVC for a voter", "plan/claims.go", "!m.Started && (joining || founding ||", "(joining || founding || !m.Gone && s.Phase.Formed() ||"},
	{"drop a PVC only with quorum", "plan/claims.go", "return s.View.Quorum && m.Listed == nil", "return s.View.ClusterID != 0 && m.Listed == nil"},
	{"keep old volumes through a recovery", "plan/claims.go", " && s.Phase != state.Recovering", ""},
	{"count a started learner in the budget", "plan/pods.go", "len(s.Voters) + len(learners)", "len(s.Voters)"},
	{"promote only once recorded and budgeted", "plan/grow.go", "learner(readyToVote)", "learner(func(_ *state.State, m *state.Member) bool { return m.Steady })"},
	{"remove only what quorum can spare", "plan/membership.go", "case m.Voter && others <", "case false && others <"},
	{"move leadership before a removal", "plan/membership.go", "case m == s.Leader:", "case false:"},
	{"act only on a current request", "plan/membership.go", "First(resourceLags); m != nil", "First(resourceLags); false"},
	{"want proof of loss", "state/health.go", "case m.Claim.Terminating() && down &&", "case down &&"},
	{"do not count a member that is about to stop", "state/health.go", "m.Healthy && !aboutToStop", "m.Healthy && (!aboutToStop || true)"},
	{"mark before a restart", "plan/roll.go", "case len(marked) != 1 || marked[0] != m:", "case len(marked) < 0:"},
	{"move leadership before a restart", "plan/roll.go", "case next == s.Leader:", "case false:"},
	{"restart a silent member only if quorum can spare it", "plan/roll.go", " && canDoWithout(s, m)", ""},
	{"borrow members to roll a small cluster", "plan/scale.go", "return minToRestart //", "return replicas //"},
	{"keep a Pod that holds its data", "plan/roll.go", `m.RecreateReason != "" && !m.PodHoldsData`, `m.RecreateReason != ""`},
	{"never park the last copy", "plan/plan.go", "s.Members.Any((*state.Member).HoldsLastCopy)", "false"},
	{"hold an unsupported version path", "state/version.go", `p.Held = p.whyUnsupported(); p.Held == ""`, `p.Held = ""; true`},
	{"wait for the cluster's version", "state/version.go", "r.Version.Minor > 5 && r.Storage.Minor < p.Lowest.Minor", "false"},
	{"try a new version on one member", "state/version.go", "case s.Members.Any(func(other *Member) bool { return other.Ran == p.Target }):", "case true:"},
	{"stop everyone before a rebuild", "plan/recover.go", "v1alpha1.RecoveryStopping && anyPod", "v1alpha1.RecoveryStopping && anyPod && false"},
	{"never start a retired member", "state/health.go", "return recovery != nil && m.Name", "return false && m.Name"},
	{"rebuild once", "plan/recover.go", "s.RecoveryPhase() != v1alpha1.RecoveryRebuilding {", `s.RecoveryPhase() == "" {`},
	{"never defragment the leader", "plan/space.go", "if next == s.Leader &&", "if false &&"},
	{"clear an alarm only once its member is gone", "plan/space.go", "if memberLeft ||", "if memberLeft || true ||"},
	{"count only members that reach each other", "state/links.go", "return l.sees(a, b) || l.sees(b, a)", "return true"},
	{"count only members that serve", "state/health.go", "(m.Report.Serves || !m.Voter)", "true"},
	{"take a Ready Pod for a quorum", "state/phase.go", "if pod.Started || pods.Ready(r.Children.Pods[name])", "if false && (pod.Started || pods.Ready(r.Children.Pods[name]))"},
	{"found nothing beside an unknown volume", "state/phase.go", " || !madeHere(r, claim)", ""},
	{"make room only if that helps", "plan/grow.go", "if crowdedOut(s, learner) {", "if true {"},
	{"raise the revision in a recovery", "plan/recover.go", "return s.Status.Recovery.Revision", "return 0"},
	{"let a change reach the survivor", "plan/recover.go", "[]byte(s.Inputs)", "nil"},
	{"bound the log", "../internal/space/space.go", "return min(fitting, ", "return max(fitting, "},
}

func TestEachGuardIsNeeded(t *testing.T) {
	caught := regexp.MustCompile(`(?m)(seed \d+: |BROKEN +).*$`)
	const tests, play = "TestLateRequests|TestSeeds", "-seeds=3000"
	if *breakGuards {
		if output, err := exec.CommandContext(t.Context(), "go", "test", "-run", tests, play).CombinedOutput(); err != nil {
			t.Fatalf("the seeds fail with every guard in place:\n%s", output)
		}
	}
	for _, guard := range guards {
		t.Run(guard.name, func(t *testing.T) {
			path, _ := filepath.Abs("../../sync/" + guard.file)
			source, err := os.ReadFile(path)
			if err != nil || strings.Count(string(source), guard.from) != 1 {
				t.Fatalf("%s must have %q once: %v", guard.file, guard.from, err)
			}
			if !*breakGuards {
				return
			}
			broken, overlay := filepath.Join(t.TempDir(), "broken.go"), filepath.Join(t.TempDir(), "overlay.json")
			replace, _ := json.Marshal(map[string]map[string]string{"Replace": {path: broken}})
			for name, content := range map[string]string{broken: strings.Replace(string(source), guard.from, guard.to, 1), overlay: string(replace)} {
				if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			output, _ := exec.CommandContext(t.Context(), "go", "test", "-vet=off", "-overlay", overlay, "-failfast", "-run", tests, play).CombinedOutput()
			if found := caught.FindAll(output, -1); len(found) > 0 {
				t.Logf("%.200s", found[len(found)-1])
			} else {
				t.Errorf("no seed noticed:\n%s", output)
			}
		})
	}
}
