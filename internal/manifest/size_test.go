package manifest

import (
	"runtime"
	"strings"
	"testing"
)

const smallCluster = `apiVersion: etcdhook.io/v1alpha1
kind: EtcdCluster
metadata: {name: a}
spec:
  version: 3.6.17
`

func listOf(count int, item string) string { return "[" + strings.Repeat(item+",", count) + "]\n" }

func TestASmallFileNeverBecomesMuchMemory(t *testing.T) {
	const bytesLimit, valuesLimit = "16 MiB as JSON", "200000 values"
	nested := "a: &a " + listOf(100, "x") + "b: &b " + listOf(100, "*a") + "c: " + listOf(100, "*b")
	heavy := smallCluster + "  tolerations: " + listOf(90_000, "{}") + "---\n"
	for name, c := range map[string]struct{ file, limit string }{
		"a long anchor":       {"a: &a " + strings.Repeat("x", 1<<20) + "\nb: " + listOf(100, "*a"), bytesLimit},
		"anchors of anchors":  {nested, valuesLimit},
		"merged anchors":      {"a: &a {k: " + listOf(1000, "x") + "}\nb: " + listOf(1000, "{<<: *a}"), valuesLimit},
		"an anchor in itself": {"a: &a [*a]", valuesLimit},
		"a dense list":        {"a: " + listOf(1_000_000, "x"), "300000 separators"},
		"escapes":             {"a: x" + strings.Repeat("<", 3<<20), bytesLimit},
		"many clusters":       {strings.Repeat(heavy, 3), "the clusters so far are over the limit of " + valuesLimit},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := Read(strings.NewReader(c.file), "default")
		runtime.ReadMemStats(&after)
		if err == nil || !strings.Contains(err.Error(), c.limit) {
			t.Errorf("%s: got %.200v, want %q", name, err, c.limit)
		}
		// Several documents are each read in full, which leaves garbage that this figure would count.
		allocated := (after.TotalAlloc - before.TotalAlloc) >> 20
		if allocated > 64 && !strings.Contains(c.file, "---") {
			t.Errorf("%s: allocated %d MiB", name, allocated)
		}
	}
}

func TestAHugeQuantityIsRefusedUnparsed(t *testing.T) {
	for field, spec := range map[string]string{
		"spec.storage.size":         `storage: {size: "1e-2000000000"}`,
		"spec.resources.limits.cpu": `resources: {limits: {cpu: "1e2000000000"}}`,
	} {
		_, err := Read(strings.NewReader(smallCluster+"  "+spec), "default")
		if err == nil || !strings.Contains(err.Error(), field+": a quantity is over the limit") {
			t.Errorf("%s: got %v", field, err)
		}
	}
}

func TestOrdinaryAnchorsAreExpanded(t *testing.T) {
	file := smallCluster + "  additionalMetadata: {labels: &team {team: a}, annotations: {<<: *team}}\n"
	clusters, err := Read(strings.NewReader(file), "default")
	if err != nil || clusters[0].Spec.AdditionalMetadata.Annotations["team"] != "a" {
		t.Errorf("got %v: %v", clusters, err)
	}
}

func TestOtherKindsDoNotAddUpToALimit(t *testing.T) {
	file := strings.Repeat("kind: Other\nlist: "+listOf(80_000, "x")+"---\n", 3) + smallCluster
	if clusters, err := Read(strings.NewReader(file), "default"); err != nil || len(clusters) != 1 {
		t.Errorf("got %d clusters: %v", len(clusters), err)
	}
}
