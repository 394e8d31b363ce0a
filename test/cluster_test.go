//go:build e2e

package test

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/internal/must"
)

func ours(resource string) schema.GroupVersionResource {
	return schema.GroupVersionResource{Group: v1alpha1.Group, Version: "v1alpha1", Resource: resource}
}

func core(resource string) schema.GroupVersionResource {
	return corev1.SchemeGroupVersion.WithResource(resource)
}

var childKinds = []schema.GroupVersionResource{
	core("pods"), core("persistentvolumeclaims"), core("services"), core("serviceaccounts"), core("secrets"),
	{Group: "policy", Version: "v1", Resource: "poddisruptionbudgets"}, ours("etcdmembers"), ours("etcdsnapshots"),
	{Group: "cert-manager.io", Version: "v1", Resource: "certificates"},
}

// cluster is an EtcdCluster under test.
type cluster struct {
	t               *testing.T
	namespace, name string
}

// prepare makes a namespace that enforces the restricted Pod Security Standard.
func prepare(t *testing.T) *cluster {
	t.Helper()
	c := &cluster{t, "e2e-" + strings.ToLower(rand.Text()[:6]), "demo"}
	must.Succeed(kube.CoreV1().Namespaces().Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		Name: c.namespace, Labels: map[string]string{"pod-security.kubernetes.io/enforce": "restricted"},
	}}, metav1.CreateOptions{}))(t)
	t.Cleanup(func() {
		if t.Failed() {
			state, _ := c.tryKubectl("", "get", "etcdclusters,etcdmembers,etcdsnapshots,pods,pvc", "-o", "wide")
			events, _ := c.tryKubectl("", "get", "events", "--field-selector=type=Warning")
			t.Logf("namespace %s:\n%s\n%s\n%s", c.namespace, state, events, c.logOf(hookNamespace, "etcdhook.io/hook"))
		}
		_ = kube.CoreV1().Namespaces().Delete(context.Background(), c.namespace, metav1.DeleteOptions{})
	})
	return c
}

// start runs a test in parallel, with a settled cluster that has this spec on top of a small default.
func start(t *testing.T, spec string) *cluster {
	t.Helper()
	t.Parallel()
	c := prepare(t)
	c.create(spec)
	c.settle()
	return c
}

// named returns another cluster of the same namespace.
func (c *cluster) named(name string) *cluster { return &cluster{c.t, c.namespace, name} }

func (c *cluster) member(number int) string { return fmt.Sprintf("%s-%d", c.name, number) }

func (c *cluster) tryKubectl(stdin string, args ...string) (string, error) {
	return run(stdin, "kubectl", append([]string{"-n", c.namespace}, args...)...)
}

func (c *cluster) kubectl(args ...string) string {
	c.t.Helper()
	return must.Succeed(c.tryKubectl("", args...))(c.t)
}

func (c *cluster) apply(format string, args ...any) {
	c.t.Helper()
	must.Succeed(c.tryKubectl(fmt.Sprintf(format, args...), "apply", "-f", "-"))(c.t)
}

func (c *cluster) create(spec string) {
	c.t.Helper()
	must.Succeed(0, c.tryCreate(spec))(c.t)
}

func (c *cluster) tryCreate(spec string) error {
	for key, value := range map[string]string{"version": version, "resources": "{requests: {cpu: 1m}}",
		"storage": "{size: 1Gi}"} {
		if !strings.Contains(spec, key+":") {
			spec = key + ": " + value + ", " + spec
		}
	}
	manifest := fmt.Sprintf("apiVersion: %s\nkind: EtcdCluster\nmetadata: {name: %s}\nspec: {%s}",
		v1alpha1.APIVersion, c.name, spec)
	_, err := c.tryKubectl(manifest, "apply", "-f", "-")
	return err
}

func (c *cluster) tryEdit(spec string) error {
	patch, err := yaml.YAMLToJSON([]byte("spec: {" + spec + "}"))
	if err == nil {
		_, err = anyKind.Resource(ours("etcdclusters")).Namespace(c.namespace).Patch(c.t.Context(), c.name,
			types.MergePatchType, patch, metav1.PatchOptions{})
	}
	return err
}

// edit merges YAML fields into the spec.
func (c *cluster) edit(format string, args ...any) {
	c.t.Helper()
	must.Succeed(0, c.tryEdit(fmt.Sprintf(format, args...)))(c.t)
}

func (c *cluster) refuses(spec string, words ...string) {
	c.t.Helper()
	wantText(c.t, fmt.Sprint(c.tryEdit(spec)), words...)
}

func (c *cluster) request(annotation, target string) {
	c.t.Helper()
	c.kubectl("annotate", "--overwrite", "etcdcluster", c.name, annotation+"="+target)
}

func fetch[T any](c *cluster, kind schema.GroupVersionResource, name string) *T {
	c.t.Helper()
	object := must.Succeed(anyKind.Resource(kind).Namespace(c.namespace).Get(c.t.Context(), name,
		metav1.GetOptions{}))(c.t)
	var typed T
	return must.Succeed(&typed, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &typed))(c.t)
}

func (c *cluster) get() *v1alpha1.EtcdCluster {
	return fetch[v1alpha1.EtcdCluster](c, ours("etcdclusters"), c.name)
}

func (c *cluster) condition(kind string) metav1.Condition {
	cluster := c.get()
	found := meta.FindStatusCondition(cluster.Status.Conditions, kind)
	if found != nil && found.ObservedGeneration == cluster.Generation {
		return *found
	}
	return metav1.Condition{}
}

// await waits for a condition with this reason and these words, and returns it.
func (c *cluster) await(kind, reason string, words ...string) (got metav1.Condition) {
	c.t.Helper()
	eventually(c.t, func() string {
		got = c.condition(kind)
		said := !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(got.Message, word) })
		return unless(got.Reason == reason && said, "want %s with reason %s and %q, have %+v", kind, reason, words, got)
	})
	return got
}

// settle waits until nothing is left to do.
func (c *cluster) settle() {
	c.t.Helper()
	eventually(c.t, c.unsettled)
}

func (c *cluster) unsettled() string { return c.unsettledBut("None") }

// unsettledBut wants this reason for Degraded.
func (c *cluster) unsettledBut(problem string) string {
	cluster := c.get()
	for kind, reason := range map[string]string{v1alpha1.Available: "Quorum", v1alpha1.Progressing: "Settled",
		v1alpha1.Degraded: problem, v1alpha1.MetadataApplied: "Applied"} {
		got := meta.FindStatusCondition(cluster.Status.Conditions, kind)
		if got == nil || got.Reason != reason || got.ObservedGeneration != cluster.Generation {
			return fmt.Sprintf("%s is %+v", kind, got)
		}
	}
	// The released hook has no such condition.
	if users := meta.FindStatusCondition(cluster.Status.Conditions, v1alpha1.AccessApplied); users != nil &&
		users.Status != metav1.ConditionTrue && users.Reason != problem {
		return fmt.Sprintf("%s is %+v", v1alpha1.AccessApplied, users)
	}
	pods, want := c.pods(), int(*cluster.Spec.Replicas)
	return unless(len(pods) == want && c.readyPods() == want,
		"%d of %d Pods are Ready, want %d", c.readyPods(), len(pods), want)
}

func (c *cluster) pods() []corev1.Pod {
	return must.Succeed(kube.CoreV1().Pods(c.namespace).List(c.t.Context(), metav1.ListOptions{
		LabelSelector: v1alpha1.LabelCluster + "=" + c.name + "," + v1alpha1.LabelMember,
	}))(c.t).Items
}

func ready(pod corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

func (c *cluster) readyPods() int {
	return len(slices.DeleteFunc(c.pods(), func(pod corev1.Pod) bool { return !ready(pod) }))
}

// lives identifies each Pod's current container, so any restart changes it.
func (c *cluster) lives() map[string]string {
	lives := map[string]string{}
	for _, pod := range c.pods() {
		lives[pod.Name] = string(pod.UID)
		for _, status := range pod.Status.ContainerStatuses {
			lives[pod.Name] += fmt.Sprintf(" %s:%d", status.Name, status.RestartCount)
		}
	}
	return lives
}

// restarted counts the Pods that have changed since before.
func (c *cluster) restarted(before map[string]string) int {
	count, now := 0, c.lives()
	for name, life := range before {
		if now[name] != life {
			count++
		}
	}
	return count
}

func (c *cluster) awaitRestarts(before map[string]string, want int) {
	c.t.Helper()
	eventually(c.t, func() string {
		return cmp.Or(unless(c.restarted(before) == want, "%d Pods have restarted, want %d", c.restarted(before), want),
			c.unsettled())
	})
}

func (c *cluster) memberIDs() map[string]string {
	ids := map[string]string{}
	for _, member := range c.get().Status.Members {
		ids[member.Name] = member.ID
	}
	return ids
}

// awaitReplaced waits until the cluster is whole without these members, and their PVCs are gone.
func (c *cluster) awaitReplaced(names ...string) {
	c.t.Helper()
	eventually(c.t, func() string {
		ids, children := c.memberIDs(), c.children()
		for _, name := range names {
			if _, stays := ids[name]; stays || children["PersistentVolumeClaim/"+name] != nil {
				return name + " is still there: " + c.condition(v1alpha1.Progressing).Message
			}
		}
		return c.unsettled()
	})
}

// children returns every object that has the cluster's label, by Kind/name.
func (c *cluster) children() map[string]*unstructured.Unstructured {
	all := map[string]*unstructured.Unstructured{}
	for _, kind := range childKinds {
		list, err := anyKind.Resource(kind).Namespace(c.namespace).List(c.t.Context(), metav1.ListOptions{
			LabelSelector: v1alpha1.LabelCluster + "=" + c.name,
		})
		if kind.Group == "cert-manager.io" && err != nil {
			continue // It need not be installed.
		}
		for _, object := range must.Succeed(list, err)(c.t).Items {
			all[object.GetKind()+"/"+object.GetName()] = &object
		}
	}
	return all
}

func (c *cluster) each(field func(*unstructured.Unstructured) string) map[string]string {
	values := map[string]string{}
	for name, child := range c.children() {
		values[name] = field(child)
	}
	return values
}

func (c *cluster) uids() map[string]string {
	return c.each(func(o *unstructured.Unstructured) string { return string(o.GetUID()) })
}

// logOf returns the lines that name this namespace, from the Pods that a selector matches.
func (c *cluster) logOf(namespace, selector string) string {
	all, _ := run("", "kubectl", "-n", namespace, "logs", "--tail=-1", "-l", selector)
	lines := slices.DeleteFunc(strings.Split(all, "\n"), func(line string) bool {
		return !strings.Contains(line, c.namespace)
	})
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

func (c *cluster) metacontrollerLog() string {
	return c.logOf("metacontroller", "app.kubernetes.io/instance=metacontroller")
}

// etcdctl runs in a member's Pod, which needs no flags.
func (c *cluster) tryEtcdctl(args ...string) (string, error) {
	pods := c.pods()
	i := max(slices.IndexFunc(pods, ready), 0)
	return c.tryKubectl("", append([]string{"exec", pods[i].Name, "-c", "etcd", "--", "etcdctl"}, args...)...)
}

func (c *cluster) etcdctl(args ...string) string {
	c.t.Helper()
	return must.Succeed(c.tryEtcdctl(args...))(c.t)
}

// remember writes a key, and returns the check that it is still there.
func (c *cluster) remember() (check func(*cluster)) {
	value := rand.Text()
	c.etcdctl("put", "remembered/"+value, value)
	return func(in *cluster) {
		c.t.Helper()
		wantSame(c.t, "the remembered key", value+"\n", in.etcdctl("get", "--print-value-only", "remembered/"+value))
	}
}

func (c *cluster) remove(kind string, names ...string) {
	c.t.Helper()
	c.kubectl(append([]string{"delete", "--wait=false", kind}, names...)...)
}

// destroyVolumes takes them all at once. The deletions are not atomic, and the hook could heal between them.
func (c *cluster) destroyVolumes(names ...string) {
	c.t.Helper()
	if len(names) > 1 {
		c.edit("paused: true")
		c.await(v1alpha1.Progressing, "Paused")
		defer c.edit("paused: false")
	}
	args := []string{"delete", fmt.Sprint("--wait=", len(names) > 1), "--ignore-not-found"}
	for _, kind := range []string{"pvc/", "pod/"} {
		for _, name := range names {
			args = append(args, kind+name)
		}
	}
	c.kubectl(args...)
}

func (c *cluster) revision() int64 {
	c.t.Helper()
	var answer struct{ Header struct{ Revision int64 } }
	must.Succeed(0, json.Unmarshal([]byte(c.etcdctl("get", "x", "-w", "json")), &answer))(c.t)
	return answer.Header.Revision
}

func (c *cluster) follower() string {
	status := c.get().Status
	return status.Members[slices.IndexFunc(status.Members,
		func(m v1alpha1.MemberStatus) bool { return m.Name != status.Leader })].Name
}

// obey runs the command at the end of a message.
func (c *cluster) obey(message string) {
	c.t.Helper()
	must.Succeed(run("", "sh", "-c", from(message, "kubectl ")))(c.t)
}
