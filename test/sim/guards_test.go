package sim

import (
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/etcd-hook/etcd-hook/internal/must"
)

var breakGuards = flag.Bool("guards", false, "break each guard in turn, and want the simulator to notice")

// searches are the tests in which a violation is looked for, the quickest first.
var searches = []string{"TestFlows|TestLateRequests|TestRefusals|TestMembersStayApart", "TestTrust", "TestSeeds"}

var violationLine = regexp.MustCompile(`BROKEN +(.*)`)

// Without -guards, this only checks that each edit still applies.
func TestEachGuardIsNeeded(t *testing.T) {
	if *breakGuards {
		t.Run("every guard in place", func(t *testing.T) {
			if found := search(t, buildSimulator(t, nil), searches, ""); len(found) > 0 {
				t.Errorf("rules are broken: %q", found)
			}
		})
	}
	for _, area := range sorted(guards) {
		for _, guard := range guards[area] {
			t.Run(area+"/"+guard.name, func(t *testing.T) { checkGuard(t, area, guard) })
		}
	}
}

func checkGuard(t *testing.T, area string, g guard) {
	path := must.Get(filepath.Abs("../../" + g.file))
	source := string(must.Succeed(os.ReadFile(path))(t))
	if strings.Count(source, g.from) != 1 {
		t.Fatalf("%s must have %q once", g.file, g.from)
	}
	if !*breakGuards {
		return
	}
	edited := writeTemp(t, []byte(strings.Replace(source, g.from, g.to, 1)))
	simulator, tests := buildSimulator(t, map[string]string{path: edited}), searches
	switch area {
	case "tls":
		tests = []string{"TestTrust"}
	case "users":
		tests = []string{"TestFlowsOfUsers|TestLateRequestsAboutUsers", "TestUsers"}
	}
	found := search(t, simulator, tests, g.violation)
	if !slices.ContainsFunc(found, func(text string) bool { return strings.Contains(text, g.violation) }) {
		t.Errorf("want %q, and the simulator reports: %.80q", g.violation, found)
	}
}

// buildSimulator returns this package's test binary, in which some source files stand in for others.
func buildSimulator(t *testing.T, replaced map[string]string) string {
	binary := filepath.Join(t.TempDir(), "sim.test")
	overlay := writeTemp(t, must.Get(json.Marshal(struct{ Replace map[string]string }{replaced})))
	build := exec.CommandContext(t.Context(), "go", "test", "-c", "-vet=off", "-overlay", overlay, "-o", binary)
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return binary
}

// search runs tests until one reports the wanted violation, and returns all that were reported.
func search(t *testing.T, simulator string, tests []string, wanted string) (found []string) {
	for _, pattern := range tests {
		run := exec.CommandContext(t.Context(), simulator, "-test.run", pattern, "-seeds=3000", "-until", wanted)
		output, _ := run.CombinedOutput()
		for _, match := range violationLine.FindAllStringSubmatch(string(output), -1) {
			if found = append(found, match[1]); strings.Contains(match[1], wanted) {
				return found
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func writeTemp(t *testing.T, content []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	must.Do(os.WriteFile(path, content, 0o600))
	return path
}
