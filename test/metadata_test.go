//go:build e2e

package test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/internal/must"
)

const (
	shared   = "additionalMetadata: {labels: {team: a}, annotations: {owner: a@example.com}}"
	allKinds = "pod,pvc,service,serviceaccount,secret,pdb,etcdmember"
	// defaultChildren: per member three objects, two Services, a budget, a ServiceAccount and five Secrets.
	defaultChildren = 3*3 + 2 + 1 + 1 + 5
)

// lacks complains of a child whose label or annotation is not as wanted. An empty value wants the key absent.
func (c *cluster) lacks(key string, want func(child string) string) string {
	for name, child := range c.children() {
		if got := child.GetLabels()[key] + child.GetAnnotations()[key]; got != want(name) {
			return fmt.Sprintf("%s has %s=%q, want %q", name, key, got, want(name))
		}
	}
	return ""
}

func everywhere(value string) func(string) string { return func(string) string { return value } }

func onlyOn(prefix, value, elsewhere string) func(string) string {
	return func(child string) string {
		if strings.HasPrefix(child, prefix) {
			return value
		}
		return elsewhere
	}
}

// wantKey does not wait for the key: MetadataApplied must not be True before it has landed.
func (c *cluster) wantKey(key string, want func(string) string) {
	c.t.Helper()
	c.await(v1alpha1.MetadataApplied, "Applied")
	wantSame(c.t, "metadata", "", c.lacks(key, want))
}

func (c *cluster) onEveryChild(verb string, keys ...string) {
	c.t.Helper()
	c.kubectl(append([]string{verb, "--overwrite", allKinds, "-l", v1alpha1.LabelCluster + "=" + c.name}, keys...)...)
}

// wantQuiet pokes the cluster so that it is synced, and wants no write in response, not even one that changes nothing.
func (c *cluster) wantQuiet(poke func()) {
	c.t.Helper()
	time.Sleep(3 * time.Second)
	updates, before := strings.Count(c.metacontrollerLog(), `"Updating"`), c.get().Status
	poke()
	versions := c.each((*unstructured.Unstructured).GetResourceVersion)
	time.Sleep(5 * time.Second)
	wantSame(c.t, "resourceVersions", versions, c.each((*unstructured.Unstructured).GetResourceVersion))
	wantSame(c.t, "status", before, c.get().Status)
	if after := strings.Count(c.metacontrollerLog(), `"Updating"`); after != updates || updates == 0 {
		c.t.Fatalf("Metacontroller had logged %d updates, and now %d", updates, after)
	}
}

func (c *cluster) poke() { c.request("example.com/poke", time.Now().Format(time.RFC3339Nano)) }

func TestMetadataFollowsEditsInPlace(t *testing.T) {
	c := start(t, "")
	uids, lives := c.uids(), c.lives()
	wantSame(t, "children", defaultChildren, len(uids))
	for _, value := range []string{"a", "b"} {
		c.edit("additionalMetadata: {labels: {team: %s}, annotations: {owner: %[1]s@example.com}}", value)
		c.wantKey("team", everywhere(value))
		c.wantKey("owner", everywhere(value+"@example.com"))
	}
	wantSame(t, "UIDs", uids, c.uids())
	wantSame(t, "restarts", lives, c.lives())
}

func TestMetadataPrunesOnlyItsOwnKeys(t *testing.T) {
	c := start(t, shared)
	c.wantQuiet(func() {
		c.onEveryChild("annotate", "example.com/theirs=kept")
		c.onEveryChild("label", "example.com/their-label=kept")
	})
	c.edit("additionalMetadata: {annotations: null}")
	c.wantKey("owner", everywhere(""))
	c.wantKey("team", everywhere("a"))
	c.edit("additionalMetadata: null")
	c.wantKey("team", everywhere(""))
	c.wantKey("example.com/theirs", everywhere("kept"))
	c.wantKey("example.com/their-label", everywhere("kept"))
}

func TestMetadataOfTheClusterItselfGoesNowhere(t *testing.T) {
	c := start(t, "")
	c.kubectl("label", "etcdcluster", c.name, "app.kubernetes.io/managed-by=Helm",
		"kustomize.toolkit.fluxcd.io/name=apps")
	c.request("argocd.argoproj.io/tracking-id", "apps")
	c.request("meta.helm.sh/release-name", "apps")
	c.edit(shared)
	c.wantKey("app.kubernetes.io/managed-by", everywhere("etcd-hook"))
	for _, key := range []string{"kustomize.toolkit.fluxcd.io/name", "argocd.argoproj.io/tracking-id",
		"meta.helm.sh/release-name"} {
		c.wantKey(key, everywhere(""))
	}
}

func TestMetadataSlotsAndPrecedence(t *testing.T) {
	c := start(t, `additionalMetadata: {labels: {team: a}, clientService: {annotations: {dns: etcd.example.com}},
		volumeClaims: {labels: {backup: daily, team: storage}}, clientSecret: {annotations: {copy-to: apps}}}`)
	c.wantKey("copy-to", onlyOn("Secret/demo-client-tls", "apps", ""))
	c.wantKey("dns", onlyOn("Service/demo-client", "etcd.example.com", ""))
	c.wantKey("backup", onlyOn("PersistentVolumeClaim/", "daily", ""))
	c.wantKey("team", onlyOn("PersistentVolumeClaim/", "storage", "a"))
	c.edit("additionalMetadata: {volumeClaims: {labels: {team: null}}}")
	c.wantKey("team", everywhere("a"))
}

func TestMetadataIsOnANewVolumeFromBirth(t *testing.T) {
	c := start(t, "additionalMetadata: {volumeClaims: {labels: {app.kubernetes.io/name: a, "+
		"app.kubernetes.io/instance: b, app.kubernetes.io/managed-by: c}}}")
	watch := must.Succeed(kube.CoreV1().PersistentVolumeClaims(c.namespace).Watch(t.Context(), metav1.ListOptions{
		FieldSelector: "metadata.name=" + c.member(3), TimeoutSeconds: new(int64(patience.Seconds())),
	}))(t)
	defer watch.Stop()
	c.destroyVolumes(c.member(1))
	first, ok := (<-watch.ResultChan()).Object.(*corev1.PersistentVolumeClaim)
	if !ok {
		t.Fatal("no new PVC appeared")
	}
	labels := first.Labels
	wantSame(t, "the first version's labels", "a b c", labels["app.kubernetes.io/name"]+" "+
		labels["app.kubernetes.io/instance"]+" "+labels["app.kubernetes.io/managed-by"])
	c.awaitReplaced(c.member(1))
}

func TestMetadataThatIsBadHarmsNothing(t *testing.T) {
	c := start(t, shared)
	c.refuses("additionalMetadata: {labels: {controller-uid: x}}", "controller-uid is reserved")
	c.refuses("additionalMetadata: {pods: {labels: {etcdhook.io/cluster: x}}}", "etcdhook.io/cluster is reserved")
	c.refuses("additionalMetadata: {labels: {path: a/b}}", "labels.path")
	c.refuses("additionalMetadata: {labels: {long: "+strings.Repeat("x", 64)+"}}", "labels.long")
	c.refuses("additionalMetadata: {annotations: {'no spaces': x}}", "no spaces is malformed")
	c.refuses("additionalMetadata: {annotations: {huge: "+strings.Repeat("x", 140_000)+"}}", "annotations.huge")

	// The CRD cannot see these: too much in all, and a key that a live Pod would refuse.
	c.edit(`additionalMetadata: {labels: {team: b}, annotations: {big: %s, bigger: %s},
		pods: {annotations: {container.apparmor.security.beta.kubernetes.io/etcd: unconfined}}}`, strings.Repeat("x", 60_000), strings.Repeat("y", 64_000))
	c.await(v1alpha1.MetadataApplied, "KeysRefused", "annotations[bigger]", "container.apparmor")
	lives := c.lives()
	c.remove("pod", c.member(0))
	eventually(t, func() string {
		return unless(c.restarted(lives) == 1 && c.readyPods() == 3, "the Pod is not back") +
			c.lacks("team", everywhere("b")) +
			c.lacks("owner", everywhere("a@example.com")) + c.lacks("bigger", everywhere(""))
	})
	wantSame(t, "the annotation that fits", 60_000, len(c.pods()[0].Annotations["big"]))
	wantSame(t, "the Service's endpoints", "true true true", c.kubectl("get", "endpointslices", "-l",
		"kubernetes.io/service-name=demo-client", "-o", "jsonpath={..ready}"))
}

func TestMetadataLandsOnMutatedPodsWhileARollWaits(t *testing.T) {
	t.Parallel()
	c := prepare(t)
	c.intercept("mesh")
	c.create("version: " + olderPatch + ", tolerations: [{key: dedicated, operator: Exists}]")
	c.settle()
	lives := c.lives()
	c.edit("paused: true, resources: {requests: {memory: 100Mi}}")
	c.edit(shared)
	c.wantKey("team", everywhere("a"))
	c.wantQuiet(c.poke)
	wantSame(t, "restarts", lives, c.lives())

	c.edit("paused: false, version: %s", version)
	c.awaitRestarts(lives, 3)
	for _, pod := range c.pods() {
		containers := pod.Spec.Containers
		wantSame(t, "the injected parts", "sidecar quay.io/coreos/etcd:v"+version+" INJECTED",
			containers[0].Name+" "+containers[1].Image+" "+containers[1].Env[0].Name)
	}
	c.wantQuiet(c.poke)
}

func TestMetadataLandsOnVolumesOfAnotherSize(t *testing.T) {
	c := start(t, "")
	c.kubectl("patch", "pvc", c.member(0), "-p", `{"spec":{"resources":{"requests":{"storage":"5Gi"}}}}`)
	c.edit(shared)
	c.wantKey("team", everywhere("a"))

	// A quota makes the API server refuse the size, as a class that cannot expand does.
	c.apply("{apiVersion: v1, kind: ResourceQuota, metadata: {name: full}, spec: {hard: {requests.storage: 7Gi}}}")
	c.kubectl("wait", "resourcequota/full", `--for=jsonpath={.status.used.requests\.storage}=7Gi`)
	c.edit("storage: {size: 2Gi}")
	c.await(v1alpha1.Progressing, "Expanding", "has not been resized from 1Gi to 2Gi")
	c.edit("additionalMetadata: {labels: {team: b}}")
	c.wantKey("team", everywhere("b"))

	lives := c.lives()
	c.kubectl("delete", "resourcequota", "full")
	c.settle()
	wantSame(t, "sizes", "5Gi 2Gi 2Gi", c.kubectl("get", "pvc", "-o", "jsonpath={..status.capacity.storage}"))
	wantSame(t, "restarts", lives, c.lives())
}

func TestMetadataLandsWithoutQuorum(t *testing.T) {
	c := start(t, "")
	c.destroyVolumes(c.member(1), c.member(2))
	c.await(v1alpha1.Available, "NoQuorum")
	c.edit(shared)
	c.wantKey("team", everywhere("a"))
}

func TestMetadataThatIsTamperedWithReturns(t *testing.T) {
	c := start(t, shared)
	lives := c.lives()
	c.onEveryChild("label", "team-")
	c.onEveryChild("annotate", "owner=someone-else")
	c.kubectl("annotate", "pod", c.member(0), "etcdhook.io/inputs-", "etcdhook.io/client-trust-")
	eventually(t, func() string {
		return c.lacks("team", everywhere("a")) + c.lacks("owner", everywhere("a@example.com"))
	})
	c.settle()
	wantSame(t, "restarts", lives, c.lives())
}

func TestMetadataCausesNoWritesAtRest(t *testing.T) {
	c := start(t,
		shared+
			`, resources: {requests: {cpu: "0.01", memory: 1024Mi}, limits: {cpu: "0.5"}}, tolerations: [{key: dedicated, operator: Exists}]`)
	finish := c.application().write()
	c.wantQuiet(c.poke)
	finish()
}
