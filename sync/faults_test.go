package sync

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/etcd-hook/etcd-hook/internal/etcd"
	"github.com/etcd-hook/etcd-hook/internal/must"
)

// These cases start from the converged cluster, whose leader is demo-2, and change one thing.

func editReport(client *fixedEtcd, name string, edit func(*etcd.Report)) {
	report := client.view.Reports[name]
	edit(&report)
	client.view.Reports[name] = report
}

// editSpec replaces text in the parent only.
func editSpec(request []byte, from, to string) []byte {
	var parts map[string]json.RawMessage
	must.Do(json.Unmarshal(request, &parts))
	var parent any
	must.Do(json.Unmarshal(parts["parent"], &parent))
	parts["parent"] = []byte(strings.ReplaceAll(string(must.Get(json.Marshal(parent))), from, to))
	return must.Get(json.Marshal(parts))
}

func TestStatusNamesAuthThatLocksTheHookOut(t *testing.T) {
	request, client := loadCase("converged")
	client.view = etcd.View{Denied: true}
	got := newRig(client).post("/sync", request).Body.String()
	if wantText(t, got, `"reason":"AuthDenied"`, "etcdctl --user root auth disable"); strings.Contains(got,
		"NetworkPolicies") {
		t.Error("status blames the network")
	}
}

func TestAStoredPatchWithFaultsIsToldToUpgrade(t *testing.T) {
	request, client := loadCase("converged")
	got := newRig(client).post("/sync", editSpec(request, `"3.6.17"`, `"3.6.2"`)).Body.String()
	wantText(t, got, `"reason":"UpgradeNeeded"`, "3.6.6 or a later 3.6")
}

func TestADefragmentationWaitsForASnapshot(t *testing.T) {
	for streams, want := range []string{"Defragmenting demo-0.", "once it has finished streaming a snapshot"} {
		request, client := loadCase("converged")
		editReport(&client, "demo-0", func(r *etcd.Report) { r.Size = 200 << 20 })
		client.view.Metrics["demo-0"].Snapshots = streams
		got := newRig(client).post("/sync", request).Body.String()
		if wantText(t, got, want); strings.Contains(got, `"name":"demo-defrag"`) != (streams == 0) {
			t.Errorf("with %d streams: %s", streams, got)
		}
	}
}

func TestNoSpellingOfNeverIsCompacted(t *testing.T) {
	for retention, compacts := range map[string]bool{"0": false, "00": false, "0h0m": false, "10": true, "1h": true} {
		request, client := loadCase("converged")
		editReport(&client, "demo-2", func(r *etcd.Report) { r.Revision, r.Size, r.SizeInUse = 1000, 2<<30, 2<<30 })
		newRig(client).post("/sync",
			editSpec(request, `"replicas":3`, `"replicas":3,"options":{"autoCompactionRetention":"`+retention+`"}`))
		if strings.Contains(client.calls.String(), "Compact") != compacts {
			t.Errorf("%s: %s", retention, client.calls)
		}
	}
}

func TestAVolumeWithoutLabelsOrAnnotationsStopsTheFounding(t *testing.T) {
	bare := `,"related":{"PersistentVolumeClaim.v1":{"a/demo-4":{"metadata":{"name":"demo-4"}},"a/other":{"metadata":{"name":"other"}}}}`
	got := newRig(fixedEtcd{}).post("/sync", requestFor(anyVersion, bare)).Body.String()
	if wantText(t, got, "AdoptionNeeded",
		"label --overwrite pvc demo-4 etcdhook.io/cluster=demo && "); strings.Contains(got,
		`"kind":"PersistentVolumeClaim"`) {
		t.Errorf("a cluster is founded beside it: %s", got)
	}
}

func TestAVolumeOfUnknownContentsIsNeverDropped(t *testing.T) {
	request, client := loadCase("converged")
	var parts struct {
		Parent, Related json.RawMessage
		Children        map[string]map[string]json.RawMessage
	}
	must.Do(json.Unmarshal(request, &parts))
	parts.Children["PersistentVolumeClaim.v1"]["example/demo-7"] = []byte(`{"metadata":{"name":"demo-7"},"spec":{}}`)
	request = must.Get(json.Marshal(map[string]any{
		"parent": parts.Parent, "related": parts.Related, "children": parts.Children,
	}))
	wantText(t, newRig(client).post("/sync", request).Body.String(),
		`"PersistentVolumeClaim","metadata":{"name":"demo-7"`, `"reason":"UnknownVolume"`)
}

func TestOnlyClustersThatUseCertManagerNeedItsKinds(t *testing.T) {
	issued := anyVersion + `,"tls":{"peer":{"certManager":{"issuerRef":{"name":"ca"}}}}`
	for spec, uses := range map[string]bool{anyVersion: false, issued: true} {
		r, request := newRig(fixedEtcd{}), requestFor(spec, "")
		decorated := r.post("/decorate",
			[]byte(strings.Replace(string(request), `"parent"`, `"object"`, 1))).Body.String()
		if strings.Contains(decorated, `"kind":"Certificate"`) != uses ||
			strings.Contains(r.post("/customize", request).Body.String(), "cert-manager.io") != uses {
			t.Errorf("%s: %s", spec, decorated)
		}
	}
	unmanaged := `,"related":{"Certificate.cert-manager.io/v1":{"a/demo-peer-issued":{"metadata":{"name":"demo-peer-issued"}}}}`
	got := newRig(fixedEtcd{}).post("/sync", requestFor(issued, unmanaged)).Body.String()
	if wantText(t, got, "delete certificates.cert-manager.io demo-peer-issued",
		"Waiting for Certificate/demo-peer-issued"); strings.Contains(got, `"kind":"Certificate"`) {
		t.Error("the clusters' controller is sent a kind that it does not have")
	}
}

func TestALookBetweenTwoWritesKeepsTheQuotaWatched(t *testing.T) {
	request, client := loadCase("converged")
	editReport(&client, "demo-2", func(r *etcd.Report) { r.Revision, r.Size, r.SizeInUse = 1000, 1600<<20, 1600<<20 })
	hook := newRig(client)
	waitAfter := func(pause time.Duration) float64 {
		hook.now = hook.now.Add(pause)
		var answer struct{ ResyncAfterSeconds float64 }
		must.Do(json.Unmarshal(hook.post("/sync", request).Body.Bytes(), &answer))
		return answer.ResyncAfterSeconds
	}
	written, betweenWrites, idle := waitAfter(0), waitAfter(50*time.Millisecond), waitAfter(time.Minute)
	if betweenWrites != written || idle <= written {
		t.Errorf("waits %v s after a write, %v s just after that, and %v s when idle", written, betweenWrites, idle)
	}
}
