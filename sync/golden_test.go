package sync

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/etcd-hook/etcd-hook/internal/golden"
	"github.com/etcd-hook/etcd-hook/internal/must"
)

func TestGolden(t *testing.T) {
	for _, entry := range must.Get(os.ReadDir("../testdata/sync")) {
		t.Run(entry.Name(), func(t *testing.T) {
			request, client := loadCase(entry.Name())
			got := newRig(client).post("/sync", request)
			response := jsontext.Value(got.Body.Bytes())
			if err := response.Indent(jsontext.WithIndent(" ")); err != nil || got.Code != http.StatusOK {
				t.Fatalf("got %d %s", got.Code, got.Body)
			}
			dir := "../testdata/sync/" + entry.Name()
			golden.Check(t, dir+"/response.json", string(response)+"\n")
			if _, err := os.Stat(dir + "/calls.txt"); err == nil || client.calls.Len() > 0 {
				golden.Check(t, dir+"/calls.txt", client.calls.String())
			}
		})
	}
}

// withNewDefaults gives the members' Pods in a stored request the one annotation that the hook adds to them, in place.
// It goes before a key that only they have, both on the Pod and in Metacontroller's copy.
func withNewDefaults(request []byte) []byte {
	const added, anchor = `"cluster-autoscaler.kubernetes.io/safe-to-evict":"true",`, `"etcdhook.io/hash-check-flag"`
	escape := strings.NewReplacer(`"`, `\"`).Replace
	insert := strings.NewReplacer(anchor, added+anchor, escape(anchor), escape(added+anchor))
	return []byte(insert.Replace(string(request)))
}

// The converged request holds what an earlier build stored. Rewriting its response must never hide a restart.
func TestANewBuildLeavesStoredObjectsAsTheyAre(t *testing.T) {
	request, client := loadCase("converged")
	r := newRig(client)
	wantText(t, r.post("/sync", withNewDefaults(request)).Body.String(), `"reason":"Settled"`, `"reason":"Applied"`)
	if r.log.Len() > 0 {
		t.Errorf("a sync that changed nothing logged: %s", r.log)
	}
	wantText(t, r.send(http.MethodGet, "/metrics", nil).Body.String(),
		`etcdhook_condition{cluster_namespace="example",etcd_cluster="demo",type="Available"} 1`,
		`etcdhook_ready_members{cluster_namespace="example",etcd_cluster="demo"} 3`)
}

func TestAStepIsLoggedOnceAndADryRunTakesNone(t *testing.T) {
	request, client := loadCase("grow")
	r := newRig(client)
	wantText(t, r.post("/sync?dryRun=true", request).Body.String(), "Adding demo-3")
	if strings.Contains(client.calls.String(), "AddLearner") || r.log.Len() > 0 {
		t.Errorf("a dry run did something: %s%s", client.calls, r.log)
	}
	r.post("/sync", request)
	r.post("/sync", request)
	if wantText(t, r.log.String(), "Adding demo-3",
		"cluster=example/demo reason=Growing"); strings.Count(r.log.String(), "\n") != 1 {
		t.Errorf("want one line: %s", r.log)
	}
}
