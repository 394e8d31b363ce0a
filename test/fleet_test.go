//go:build e2e

package test

import (
	"flag"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/internal/must"
)

// These measure, and log what they find. They fail only on a wrong outcome.

var measureFleet = flag.Bool("fleet", false, "run the fleet measurements")

// fleet is many clusters, each in a namespace of its own.
type fleet []*cluster

func newFleet(t *testing.T, count int, spec string) fleet {
	if !*measureFleet {
		t.Skip("run make fleet")
	}
	eventually(t, func() string { // Deleting an earlier fleet would show in this one's figures.
		return unless(!strings.Contains(must.Succeed(run("", "kubectl", "get", "namespaces"))(t), "Terminating"),
			"namespaces are being deleted")
	})
	f := make(fleet, count)
	for i := range f {
		f[i] = prepare(t)
		f[i].create(spec)
	}
	return f
}

// await returns when the last cluster showed the reason, for a generation after the given one.
func (f fleet) await(kind, reason string, after map[string]int64) time.Time {
	t, pending := f[0].t, map[string]bool{}
	for _, c := range f {
		pending[c.namespace] = true
	}
	eventually(t, func() string { // The API server ends a watch that falls behind.
		watch := must.Succeed(anyKind.Resource(ours("etcdclusters")).Watch(t.Context(), metav1.ListOptions{
			TimeoutSeconds: new(int64(60)),
		}))(t)
		defer watch.Stop()
		for event := range watch.ResultChan() {
			var cluster v1alpha1.EtcdCluster
			if object, ok := event.Object.(runtime.Unstructured); ok {
				must.Succeed(0, runtime.DefaultUnstructuredConverter.FromUnstructured(object.UnstructuredContent(),
					&cluster))(t)
			}
			got := meta.FindStatusCondition(cluster.Status.Conditions, kind)
			if got != nil && got.Reason == reason && got.ObservedGeneration > after[cluster.Namespace] {
				if delete(pending, cluster.Namespace); len(pending) == 0 {
					return ""
				}
			}
		}
		return fmt.Sprintf("%d clusters do not show %s", len(pending), reason)
	})
	return time.Now()
}

// relabel edits the whole fleet, and returns how long those of one part took from the first edit.
func (f fleet) relabel(value string, timed fleet, meanwhile func()) time.Duration {
	t, before := f[0].t, map[string]int64{}
	for _, c := range f {
		before[c.namespace] = c.get().Generation
	}
	var edits errgroup.Group
	began, patch := time.Now(), []byte(`{"spec":{"additionalMetadata":{"labels":{"team":"`+value+`"}}}}`)
	for _, c := range f {
		edits.Go(func() error {
			_, err := anyKind.Resource(ours("etcdclusters")).Namespace(c.namespace).Patch(t.Context(), c.name,
				types.MergePatchType, patch, metav1.PatchOptions{})
			return err
		})
	}
	meanwhile()
	took := timed.await(v1alpha1.MetadataApplied, "Applied", before).Sub(began)
	must.Succeed(0, edits.Wait())(t)
	for _, c := range f {
		c.wantKey("team", everywhere(value))
	}
	return took.Round(10 * time.Millisecond)
}

// scrape returns a metric of each Pod that a selector matches.
func scrape(t *testing.T, namespace, selector, scheme, port, metric string) (values []float64) {
	for _, pod := range must.Succeed(kube.CoreV1().Pods(namespace).List(t.Context(),
		metav1.ListOptions{LabelSelector: selector}))(t).Items {
		text := must.Succeed(kube.CoreV1().Pods(namespace).ProxyGet(scheme, pod.Name, port, "/metrics",
			nil).DoRaw(t.Context()))(t)
		values = append(values,
			must.Succeed(strconv.ParseFloat(string(regexp.MustCompile(`(?m)^` + metric +
				` (.*)$`).FindSubmatch(text)[1]), 64))(t))
	}
	return values
}

// usage describes the processes over a minute in which nothing must be written.
func (f fleet) usage(what string) {
	t := f[0].t
	hook := func(metric string) []float64 {
		return scrape(t, hookNamespace, "etcdhook.io/hook", "https", "8443", metric)
	}
	metacontroller := func(metric string) []float64 {
		return scrape(t, "metacontroller", "app.kubernetes.io/instance=metacontroller", "http", "9999", metric)
	}
	versions := func() string {
		return must.Succeed(run("", "kubectl", "get", "etcdclusters,"+allKinds, "-A", "-o",
			"jsonpath={..metadata.resourceVersion}"))(t)
	}
	time.Sleep(10 * time.Second)
	before, since := versions(), time.Now().Format(time.RFC3339)
	hookCPU, metacontrollerCPU := hook("process_cpu_seconds_total"), metacontroller("process_cpu_seconds_total")
	time.Sleep(time.Minute)
	describe := func(read func(string) []float64, cpuBefore []float64) (each []string) {
		for i, cpu := range read("process_cpu_seconds_total") {
			each = append(each, fmt.Sprintf("%.1f millicores and %.0f MiB", (cpu-cpuBefore[i])/60*1000,
				read("process_resident_memory_bytes")[i]/(1<<20)))
		}
		return each
	}
	t.Logf("%s at rest: the hook's replicas use %q, and Metacontroller %q", what, describe(hook, hookCPU),
		describe(metacontroller, metacontrollerCPU))
	wantSame(t, "resourceVersions", before, versions())
	log := must.Succeed(run("", "kubectl", "-n", "metacontroller", "logs", "metacontroller-0",
		"--since-time="+since))(t)
	wantSame(t, "writes", 0, strings.Count(log, `"Updating"`)+strings.Count(log, `"Creating"`))
}

func TestFleetOfAHundred(t *testing.T) {
	f := newFleet(t, 100, "nodeSelector: {example.com/absent: 'true'}")
	for _, c := range f {
		c.await(v1alpha1.Degraded, "MemberUnhealthy", "demo-0: its Pod finds no node", "demo-1: its Pod finds no node",
			"demo-2: its Pod finds no node")
	}
	for _, value := range []string{"a", "b", "c"} {
		time.Sleep(5 * time.Second)
		t.Logf("a label reached %d children in %s", len(f)*defaultChildren, f.relabel(value, f, func() {}))
	}
	f.usage("100 clusters with Pending Pods")

	replica := must.Succeed(kube.CoreV1().Pods(hookNamespace).List(t.Context(), metav1.ListOptions{}))(t).Items[0].Name
	t.Logf("with one replica killed, a label took %s", f.relabel("d", f, func() {
		time.Sleep(time.Second)
		must.Succeed(0, kube.CoreV1().Pods(hookNamespace).Delete(t.Context(), replica, metav1.DeleteOptions{
			GracePeriodSeconds: new(int64(0)),
		}))(t)
	}))
}

func TestFleetOfTwentyRunning(t *testing.T) {
	f := newFleet(t, 20, "")
	for _, c := range f {
		c.settle()
	}
	f.usage("20 running clusters with TLS")
}

func TestFleetWithUnreachableClusters(t *testing.T) {
	healthy := newFleet(t, 45, "replicas: 1, tls: {disabled: true}")
	healthy.await(v1alpha1.Available, "Quorum", nil)
	time.Sleep(5 * time.Second)
	t.Logf("45 clusters alone were relabelled in %s", healthy.relabel("a", healthy, func() {}))

	var silent fleet
	for range 5 {
		c := prepare(t)
		c.intercept("silent")
		c.create("tls: {disabled: true}")
		silent = append(silent, c)
	}
	silent.await(v1alpha1.Available, "Unreachable", nil)
	time.Sleep(5 * time.Second)
	t.Logf("with 5 unreachable ones edited first, they took %s",
		append(silent, healthy...).relabel("b", healthy, func() {}))
}
