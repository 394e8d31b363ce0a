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
	{"seal a member that has started", "found.go", "case m.started:\n\t\treturn children.Sealed", "case false:\n\t\treturn children.Sealed"},
	{"never say new after formation", "found.go", "case m.started:", "case current.State == children.StateNew && !m.started:\nreturn current\ncase m.started:"},
	{"restore before founding", "found.go", "step := c.restore(); step != nil", "step := c.restore(); false"},
	{"make no second PVC for a voter", "claims.go", "!m.started && (joining || founding ||", "(joining || founding || !m.gone && c.formed ||"},
	{"drop a PVC only with quorum", "claims.go", "return c.view.Quorum && m.listed == nil", "return c.view.ClusterID != 0 && m.listed == nil"},
	{"keep old volumes through a recovery", "claims.go", "&& !recovering", "&& (!recovering || true)"},
	{"count a started learner in the budget", "declare.go", "len(c.voters())+len(learners)", "len(c.voters())"},
	{"promote only once sealed and budgeted", "grow.go", "learner(c.readyToVote)", "learner(func(m *member) bool { return m.steady })"},
	{"remove only what quorum can spare", "membership.go", "if m.voter && others <", "if false && others <"},
	{"move leadership before a removal", "membership.go", "if m == c.leader {", "if false {"},
	{"act only on a current request", "membership.go", "(*member).recordLags); i >= 0", "(*member).recordLags); false"},
	{"want proof of loss", "member.go", "case m.claim.Terminating() && down && c.formed:", "case down && c.formed:"},
	{"do not count a member that is about to stop", "member.go", "m.healthy && !m.marked() && !m.upgrading()", "m.healthy"},
	{"mark before a restart", "roll.go", "case len(marked) != 1 || marked[0] != m:", "case len(marked) < 0:"},
	{"move leadership before a restart", "roll.go", "case next == c.leader:", "case false:"},
	{"restart a silent member only if quorum can spare it", "roll.go", " && c.canDoWithout(m)", ""},
	{"borrow members to roll a small cluster", "scale.go", "return minToRestart //", "return replicas //"},
	{"keep a Pod that holds its data", "roll.go", `why != "" && !c.podHoldsData(m)`, `why != ""`},
	{"never park the last copy", "park.go", "c.first((*member).holdsLastCopy) != nil", "false"},
	{"hold an unsupported version path", "version.go", `p.held = p.whyUnsupported(); p.held == ""`, `p.held = ""; true`},
	{"wait for the cluster's version", "version.go", "r.Version.Minor > 5 && r.Storage.Minor < p.lowest.Minor", "false"},
	{"try a new version on one member", "version.go", "case c.first(func(other *member) bool { return other.ran == p.target }) != nil:", "case true:"},
	{"stop everyone before a rebuild", "recover.go", "v1alpha1.RecoveryStopping && anyPod", "v1alpha1.RecoveryStopping && anyPod && false"},
	{"never start a retired member", "recover.go", "return recovery != nil && m.name", "return false && m.name"},
	{"rebuild once", "recover.go", "c.recoveryPhase() != v1alpha1.RecoveryRebuilding {", `c.recoveryPhase() == "" {`},
	{"never defragment the leader", "space.go", "if next == c.leader &&", "if false &&"},
	{"clear an alarm only once its member is gone", "space.go", "if left ||", "if left || true ||"},
	{"count only members that reach each other", "links.go", "return c.sees(a, b) || c.sees(b, a)", "return true"},
	{"count only members that serve", "member.go", "(m.report.Serves || !m.voter)", "true"},
	{"take a Ready Pod for a quorum", "found.go", "notedAsStarted(&pod.Meta) || ready(pod)", "false"},
	{"found nothing beside an unknown volume", "found.go", " || !c.madeHere(claim)", ""},
	{"make room only if that helps", "grow.go", "if c.crowdedOut(learner) {", "if true {"},
	{"raise the revision in a recovery", "recover.go", "return c.Status.Recovery.Revision", "return 0"},
	{"let a change reach the survivor", "recover.go", "[]byte(c.inputs)", "nil"},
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
