package sync

import (
	"encoding/json"
	"fmt"
	"net/http"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/etcd-hook/etcd-hook/internal/must"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
)

// many joins copies of an item with commas, and puts the number of each in place of #.
func many(count int, item string) string {
	items := make([]string, count)
	for i := range items {
		items[i] = strings.ReplaceAll(item, "#", strconv.Itoa(i))
	}
	return strings.Join(items, ",")
}

// withClaim returns a request with one PVC, which has the given fields in its metadata and beside it.
func withClaim(metadata, rest string) []byte {
	return requestFor(anyVersion,
		`,"children":{"PersistentVolumeClaim.v1":{"a":{"metadata":{"name":"demo-0"`+metadata+`}`+rest+`}}}`)
}

func lastApplied(declared string) string {
	return fmt.Sprintf(`,"annotations":{%q:%q}`, mc.LastAppliedAnnotation, declared)
}

func TestFewBytesNeverBecomeMuchMemory(t *testing.T) {
	const decoded, entries = "32 MiB once decoded", "50000 list items and fields"
	empties := "[" + many(500_000, "{}") + "]"
	group := func(side, kind, objects string) []byte {
		return requestFor(anyVersion, fmt.Sprintf(`,%q:{%q:{%s}}`, side, kind, objects))
	}
	podWith := func(status string) []byte { return group("children", "Pod.v1", `"a":{"status":{`+status+`}}`) }
	const clusters = "EtcdCluster.etcdhook.io/v1alpha1"
	tolerations := requestFor(anyVersion+`,"tolerations":`+empties, "")
	nested := strings.Repeat(`{"a":`, 20) + strconv.Quote(strings.Repeat("x", 2900_000)) + strings.Repeat("}", 20)
	heavy := `"#":{"metadata":{"name":"#"` + lastApplied("["+many(20_000, "{}")+"]") + `}}`
	const tiny = `"#":{"metadata":{"name":"demo-#"}}`
	annotated := anyVersion + `,"additionalMetadata":{"annotations":{"a":"` + strings.Repeat("x", 100_000) + `"}}`
	claims := `,"children":{"PersistentVolumeClaim.v1":{` + many(900, tiny) + `}}`
	for name, c := range map[string]struct {
		request []byte
		limit   string
	}{
		"tolerations":        {tolerations, entries},
		"customize":          {tolerations, entries},
		"a huge parent":      {requestFor(`"version":"`+strings.Repeat("x", 4<<20)+`"`, ""), "3 MiB"},
		"container statuses": {podWith(`"containerStatuses":` + empties), decoded},
		"conditions":         {podWith(`"conditions":` + empties), decoded},
		"a huge message":     {podWith(`"reason":"` + strings.Repeat(`\n`, 2<<20) + `"`), "1 MiB"},
		"owners":             {withClaim(`,"ownerReferences":[`+many(500_000, "null")+`]`, ""), "1000 owners"},
		"labels":             {withClaim(`,"labels":{`+many(500_000, `"":""`)+`}`, ""), "50000 keys"},
		"a huge label":       {withClaim(`,"labels":{"a":"`+strings.Repeat("x", 4<<20)+`"}`, ""), "3 MiB"},
		"managed fields":     {withClaim(`,"managedFields":["Apply",`+empties[1:], ""), entries},
		"last applied":       {withClaim(lastApplied(`{"spec":{"a":`+empties+`}}`), ""), entries},
		"many last applied":  {group("children", "Pod.v1", many(10, heavy)), decoded},
		"a spec's list":      {withClaim("", `,"spec":{"a":`+empties+`}`), entries},
		"a spec's fields":    {withClaim("", `,"spec":{`+many(500_000, `"#":0`)+`}`), decoded},
		"a deep spec":        {withClaim("", `,"spec":`+nested), decoded},
		"a Secret's keys":    {group("related", "Secret.v1", `"a":{"data":{`+many(500_000, `"#":""`)+`}}`), decoded},
		"tiny objects":       {group("children", "Pod.v1", many(50_000, tiny)), "1000 objects"},
		"unknown kinds":      {requestFor(anyVersion, `,"related":{`+many(700_000, `"#":{}`)+`}`), decoded},
		"related clusters":   {group("related", clusters, many(100_000, `"#":{}`)), decoded},
		"a related list":     {group("related", clusters, `"a":{"spec":{"tolerations":`+empties+`}}`), decoded},
		"the answer":         {requestFor(annotated, claims), "the answer would be over"},
	} {
		path := "/sync"
		if name == "customize" {
			path = "/customize"
		}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		got := newRig(fixedEtcd{}).post(path, c.request)
		runtime.ReadMemStats(&after)
		if got.Code != http.StatusRequestEntityTooLarge || !strings.Contains(got.Body.String(), c.limit) {
			t.Errorf("%s: got %d %.200s, want 413 with %q", name, got.Code, got.Body, c.limit)
		}
		// This counts garbage too, so it is well above the peak.
		if allocated := (after.TotalAlloc - before.TotalAlloc) >> 20; allocated > 160 {
			t.Errorf("%s: allocated %d MiB", name, allocated)
		}
	}
}

func TestAHugeQuantityIsRefusedUnparsed(t *testing.T) {
	for name, request := range map[string][]byte{
		"a size":      requestFor(anyVersion+`,"storage":{"size":"1e-2000000000"}`, ""),
		"a number":    requestFor(anyVersion+`,"resources":{"limits":{"cpu":1e2000000000}}`, ""),
		"many digits": requestFor(anyVersion+`,"storage":{"size":"`+strings.Repeat("9", 1<<20)+`"}`, ""),
		"a capacity":  withClaim("", `,"status":{"capacity":{"storage":"1e-2000000000"}}`),
	} {
		got := newRig(fixedEtcd{}).post("/sync", request)
		if got.Code != http.StatusBadRequest || !strings.Contains(got.Body.String(), "a quantity is over the limit") {
			t.Errorf("%s: got %d %.200s", name, got.Code, got.Body)
		}
	}
}

func TestAParentWithMoreKeysThanTheCRDAllowsIsRefused(t *testing.T) {
	for count, status := range map[int]int{maxKeys: http.StatusOK, maxKeys + 1: http.StatusUnprocessableEntity} {
		spec := anyVersion + `,"additionalMetadata":{"pods":{"labels":{` + many(count, `"k#":""`) + `}}}`
		if got := newRig(fixedEtcd{}).post("/sync", requestFor(spec, "")); got.Code != status {
			t.Errorf("%d keys: got %d %.200s", count, got.Code, got.Body)
		}
	}
}

// The annotations here are JSON, whose punctuation must not be taken for that of the request.
func TestAClusterOfNineWithAllTheAnnotationsThatFitIsServed(t *testing.T) {
	body, client := captured("9-members_0-keys_tls_rest")
	type object = map[string]any
	var request object
	must.Do(json.Unmarshal(body, &request))
	fill := func(metadata any) object {
		annotations, _ := metadata.(object)["annotations"].(object)
		if annotations == nil {
			annotations = object{}
		}
		annotations["example.com/a"] = many(21_500, "{}")
		annotations["example.com/b"] = many(21_500, "[]")
		metadata.(object)["annotations"] = annotations
		return annotations
	}
	request["parent"].(object)["spec"].(object)["additionalMetadata"] = object{"annotations": fill(object{})}
	for _, side := range []string{"children", "related"} {
		for _, group := range request[side].(object) {
			for _, observed := range group.(object) {
				annotations := fill(observed.(object)["metadata"])
				if applied, ok := annotations[mc.LastAppliedAnnotation].(string); ok {
					var declared object
					must.Do(json.Unmarshal([]byte(applied), &declared))
					fill(declared["metadata"])
					annotations[mc.LastAppliedAnnotation] = string(mc.Encode(declared))
				}
			}
		}
	}
	body = mc.Encode(request)
	if got := newRig(client).post("/sync", body); got.Code != http.StatusOK || len(body) < 12<<20 {
		t.Errorf("for %d MiB, got %d %.200s", len(body)>>20, got.Code, got.Body)
	}
}
