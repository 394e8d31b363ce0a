package sync

import (
	"bytes"
	"net/http"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/internal/must"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
)

func requestFor(spec, rest string) []byte {
	return []byte(`{"parent":{"apiVersion":"etcdhook.io/v1alpha1","kind":"EtcdCluster","metadata":{"name":"demo","namespace":"a","uid":"u"},"spec":{` + spec + `}}` + rest + `}`)
}

const anyVersion = `"version":"3.6.17"`

func TestRefusalsNameTheCause(t *testing.T) {
	applied := `,"children":{"Service.v1":{"a/demo":{"metadata":{"name":"demo","managedFields":[{"operation":"Apply","fieldsV1":{"f:metadata":{"f:labels":{"f:controller-uid":{}}}}}]}}}}`
	for cause, c := range map[string]struct {
		status  int
		request []byte
	}{
		"no parent":                             {400, []byte(`{"children":{}}`)},
		`"/spec/replicas" has the wrong`:        {400, requestFor(anyVersion+`,"replicas":"3"`, "")},
		`"/spec/storage/size" is invalid`:       {400, requestFor(anyVersion+`,"storage":{"size":"big"}`, "")},
		`kind "Deployment" of "apps/v1"`:        {422, []byte(`{"parent":{"apiVersion":"apps/v1","kind":"Deployment"}}`)},
		`spec.version "3.4.0"`:                  {422, requestFor(`"version":"3.4.0"`, "")},
		"spec.replicas must be":                 {422, requestFor(anyVersion+`,"replicas":1000000`, "")},
		"exactly one of s3, gcs, azure and pvc": {422, requestFor(anyVersion+`,"backup":{}`, "")},
		"spec.auth needs TLS":                   {422, requestFor(anyVersion+`,"auth":{"enabled":true},"tls":{"disabled":true}`, "")},
		"need spec.auth.enabled":                {422, requestFor(anyVersion+`,"auth":{"plainTextClients":true}`, "")},
		`user "root" needs`:                     {422, requestFor(anyVersion+`,"auth":{"enabled":true,"users":[{"name":"root"}]}`, "")},
		`the flag "data-dir"`:                   {422, requestFor(anyVersion+`,"options":{"extraArgs":{"data-dir":"/"}}`, "")},
		`the flag "-name"`:                      {422, requestFor(anyVersion+`,"options":{"extraArgs":{"-name":"a"}}`, "")},
		"would delete them: ConfigMap.v1": {422,
			requestFor(anyVersion, `,"children":{"Job.batch/v1":{},"ConfigMap.v1":{"a/x":{}}}`)},
		"b/root, which is not in the parent": {422, requestFor(anyVersion,
			`,"related":{"Secret.v1":{"b/root":{"metadata":{"name":"root","namespace":"b"}}}}`)},
		"server-side-apply": {409, requestFor(anyVersion, applied)},
	} {
		got := newRig(fixedEtcd{}).post("/sync", c.request)
		if wantText(t, got.Body.String(), cause); got.Code != c.status {
			t.Errorf("%s: got %d, want %d", cause, got.Code, c.status)
		}
	}
}

func TestAVolumeAdoptedByMistakeIsKept(t *testing.T) {
	unrecognized := `,"children":{"PersistentVolumeClaim.v1":{"a/backups":{"metadata":{"name":"backups"}}}}`
	wantText(t, newRig(fixedEtcd{}).post("/sync", requestFor(anyVersion, unrecognized)).Body.String(),
		`"name":"backups"`)
}

func TestRelatedObjectsComeFromTheParentsNamespaceOnly(t *testing.T) {
	spec := anyVersion +
		`,"auth":{"enabled":true,"rootCredentialsSecretRef":{"name":"root"}},"tls":{"client":{"serverSecretRef":{"name":"server"}},"peer":{"certManager":{"issuerRef":{"name":"ca"}}}}`
	var response mc.CustomizeResponse
	must.Do(mc.Decode(newRig(fixedEtcd{}).post("/customize", requestFor(spec, "")).Body.Bytes(), &response))
	rules := response.RelatedResources
	for _, rule := range rules {
		if rule.Namespace != "a" && rule.Resource != "namespaces" || rule.Names == nil && rule.LabelSelector == nil {
			t.Errorf("too wide: %+v", rule)
		}
	}
	diff := cmp.Diff([]string{"demo-ca", "demo-client-tls", "demo-peer-issued", "demo-peer-keys", "demo-root-tls",
		"demo-server-keys", "demo-token-key", "root", "server"}, rules[len(rules)-1].Names)
	if diff != "" {
		t.Error(diff)
	}
}

// FuzzSync: whatever comes in, the hook does not fail, and with no word from etcd it drops no volume.
func FuzzSync(f *testing.F) {
	for _, entry := range must.Get(os.ReadDir("../testdata/sync")) {
		if request, _ := loadCase(entry.Name()); len(request) < 30_000 {
			f.Add(request)
		}
	}
	f.Add(requestFor(anyVersion+
		`,"tls":{"disabled":true},"backup":{"schedule":"* * * * *","destination":{"pvc":{}}},"bootstrap":{"restore":{"source":{"s3":{}}}}`,
		`,"children":{"PersistentVolumeClaim.v1":{"0":{"metadata":{"name":"demo-0","annotations":{"etcdhook.io/member-id":"a"}},"spec":{}}},`+
			`"Pod.v1":{"0":{"metadata":{"name":"demo-0","annotations":{"metacontroller.k8s.io/last-applied-configuration":"{\"spec\":{\"containers\":[{}]}}"}},`+
			`"spec":{"containers":[null]},"status":{"podIP":"::1"}},"1":{"metadata":{"name":"demo-defrag"}}},"EtcdSnapshot.etcdhook.io/v1alpha1":{"0":{"metadata":{"name":"s"}}}}`))
	f.Fuzz(func(t *testing.T, request []byte) {
		r := newRig(fixedEtcd{})
		got := r.post("/sync", request)
		if got.Code >= 500 || r.post("/customize", request).Code >= 500 {
			t.Fatalf("%s", r.log)
		}
		var decoded mc.SyncRequest[children.Objects]
		if got.Code != http.StatusOK || mc.Decode(request, &decoded) != nil {
			return
		}
		for name := range decoded.Children.Claims {
			if !bytes.Contains(got.Body.Bytes(),
				append([]byte(`"PersistentVolumeClaim","metadata":{"name":`), mc.Encode(name)...)) {
				t.Fatalf("the answer lacks PVC %q", name)
			}
		}
	})
}

func TestAForeignVolumeOfAnySizeStopsNoSync(t *testing.T) {
	related := `,"related":{"PersistentVolumeClaim.v1":{"a/x":{"metadata":{"name":"x"},"spec":{"resources":{"requests":{"storage":"1e200"}}}}}}`
	if got := newRig(fixedEtcd{}).post("/sync", requestFor(anyVersion, related)); got.Code != http.StatusOK {
		t.Errorf("got %d %s", got.Code, got.Body)
	}
}
