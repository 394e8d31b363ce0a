//go:build e2e

package test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/internal/must"
)

// These tests change the installation, so they are not parallel, and put it back.

// reinstaller returns a function that installs the chart with the current values and some more.
func reinstaller(t *testing.T) func(more ...string) {
	t.Helper()
	values := filepath.Join(t.TempDir(), "values.json")
	must.Succeed(0, os.WriteFile(values,
		[]byte(must.Succeed(run("", "helm", "get", "values", "etcd-hook", "-n", hookNamespace, "-o", "json"))(t)),
		0o600))(t)
	install := func(more ...string) {
		t.Helper()
		must.Succeed(run("", "helm",
			append([]string{"upgrade", "--install", "etcd-hook", "../deploy/chart", "-n", hookNamespace, "-f", values},
				more...)...))(t)
		must.Succeed(run("", "kubectl", "-n", hookNamespace, "rollout", "status", "deployment/etcd-hook"))(t)
	}
	t.Cleanup(func() { install() })
	return install
}

func TestTheChartKeepsAndChangesCredentials(t *testing.T) {
	install, c := reinstaller(t), prepare(t)
	c.create("")
	c.settle()
	hook := &cluster{t: t, namespace: hookNamespace}
	token, lives := hook.secret("etcd-hook-token"), c.lives()

	install("--set", "commonLabels.team=platform,commonAnnotations.owner=platform,podAnnotations.scrape=no")
	wantSame(t, "the token", token, hook.secret("etcd-hook-token"))
	eventually(t, func() string {
		var list struct {
			Items []metav1.PartialObjectMetadata
		}
		must.Succeed(0, json.Unmarshal([]byte(hook.kubectl("get", "-l", "etcdhook.io/hook", "-o", "json",
			"deployments,pods,services,secrets,pdb,crds,clusterroles,compositecontrollers")), &list))(t)
		for _, object := range list.Items {
			if object.Labels["team"] != "platform" || object.Annotations["owner"] != "platform" ||
				object.Kind == "Pod" && object.Annotations["scrape"] != "no" {
				return object.Kind + "/" + object.Name + " lacks a key"
			}
		}
		return unless(len(list.Items) == 14, "found %d objects", len(list.Items))
	})

	outsider := c.newProbe("hook-ca")
	c.kubectl("create", "secret", "generic", "hook-ca",
		"--from-literal=ca.crt="+string(hook.secret("etcd-hook-tls")["ca.crt"]))
	c.kubectl("annotate", "pod", outsider.pod, "example.com/refresh=now")
	eventually(t, func() string {
		output, _ := outsider.try("post", "https://etcd-hook.etcd-hook.svc/sync", "", "{}")
		return unless(strings.Contains(output, "401"), "a caller without the token got: %s", output)
	})
	wantText(t, must.Succeed(outsider.try("post", "https://etcd-hook.etcd-hook.svc/metrics", "", ""))(t), "200 OK",
		"go_goroutines")

	hook.kubectl("delete", "secret", "etcd-hook-token", "etcd-hook-tls")
	install()
	if slices.Equal(token["token"], hook.secret("etcd-hook-token")["token"]) {
		t.Error("the token is the old one")
	}
	c.edit(shared)
	c.wantKey("team", everywhere("a"))
	wantSame(t, "restarts", lives, c.lives())
}

func TestClustersOutliveTheOperator(t *testing.T) {
	reinstaller(t)
	c := prepare(t)
	c.create("")
	c.settle()
	finish := c.application().write()
	must.Succeed(run("", "helm", "uninstall", "etcd-hook", "-n", hookNamespace))(t)
	throughout(t, 5*time.Second, c.unsettled)
	finish()

	must.Succeed(0, kube.CoreV1().Namespaces().Delete(t.Context(), c.namespace, metav1.DeleteOptions{}))(t)
	eventually(t, func() string {
		_, err := kube.CoreV1().Namespaces().Get(t.Context(), c.namespace, metav1.GetOptions{})
		return unless(errors.IsNotFound(err), "the namespace is still there")
	})
}

func TestStopsUnderServerSideApply(t *testing.T) {
	running := prepare(t)
	running.create("")
	running.settle()
	check, lives := running.remember(), running.lives()

	metacontroller := &cluster{t: t, namespace: "metacontroller"}
	args := metacontroller.kubectl("get", "statefulset", "metacontroller", "-o",
		"jsonpath={.spec.template.spec.containers[0].args}")
	setArgs := func(args string) {
		metacontroller.kubectl("patch", "statefulset", "metacontroller", "--field-manager=helm", "--type=json", "-p",
			`[{"op":"replace","path":"/spec/template/spec/containers/0/args","value":`+args+`}]`)
		metacontroller.kubectl("rollout", "status", "statefulset/metacontroller")
	}
	defer setArgs(args)
	// With the shipped RBAC it could not write at all. Its own chart lets it.
	metacontroller.kubectl("create", "clusterrole", "e2e-patch", "--verb=patch", "--resource="+allKinds)
	defer metacontroller.kubectl("delete", "clusterrole,clusterrolebinding", "e2e-patch")
	metacontroller.kubectl("create", "clusterrolebinding", "e2e-patch", "--clusterrole=e2e-patch",
		"--serviceaccount=metacontroller:metacontroller")
	setArgs(strings.Replace(args, "[", `["--apply-strategy=server-side-apply",`, 1))

	fresh := prepare(t)
	fresh.create("")
	for _, c := range []*cluster{fresh, running} {
		eventually(t, func() string {
			return unless(strings.Contains(c.kubectl("describe", "etcdcluster", c.name), "--target-label-selector"),
				"no event says why")
		})
	}
	wantSame(t, "founders", 0, len(fresh.get().Status.Founders)+len(fresh.pods()))
	wantText(t, fresh.condition(v1alpha1.Available).Message, "SyncError")
	wantSame(t, "restarts", lives, running.lives())
	check(running)

	// The way back that the manual gives.
	setArgs(args)
	running.onEveryChild("annotate", "metacontroller.k8s.io/last-applied-configuration={}")
	running.edit(shared)
	running.wantKey("team", everywhere("a"))
	running.settle()
	check(running)
}

func TestClustersGoOnWithoutCertManagersCRDs(t *testing.T) {
	if !hasCertManager() {
		t.Skip("cert-manager is not installed")
	}
	c := prepare(t)
	c.create("replicas: 1")
	c.settle()
	serve := func(served bool) {
		must.Succeed(run("", "kubectl", "patch", "crd", "certificates.cert-manager.io", "--type=json",
			"-p", fmt.Sprintf(`[{"op":"replace","path":"/spec/versions/0/served","value":%t}]`, served)))(t)
		time.Sleep(12 * time.Second) // Metacontroller looks for kinds every 10 s.
	}
	defer serve(true)
	serve(false)
	c.edit(shared)
	c.wantKey("team", everywhere("a"))
}
