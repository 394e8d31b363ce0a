//go:build e2e

package test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
)

const officialImage = "gcr.io/etcd-development/etcd:v"

// wantOneRestart wants a bad edit to reach no second member.
func (c *cluster) wantOneRestart(before map[string]string) {
	c.t.Helper()
	throughout(c.t, 5*time.Second, func() string {
		return unless(c.restarted(before) == 1, "%d members have restarted", c.restarted(before))
	})
}

func TestClientsOutsideVerifyAndDiscover(t *testing.T) {
	c := start(t, "clientService: {type: NodePort}")
	app, lives := c.application(), c.lives()
	port := fetch[corev1.Service](c, core("services"), "demo-client").Spec.Ports[0].NodePort
	address := fmt.Sprintf("%s:%d", c.pods()[0].Status.HostIP, port)
	c.edit("clientService: {advertise: 'https://%s'}", address)
	c.awaitRestarts(lives, 3)
	app.awaitText("written; [https://"+address+" ", "put", "https://"+address, "/tls", "key")

	// A node port that is taken holds up no label.
	other := c.named("other")
	other.create("replicas: 1")
	other.settle()
	other.edit("clientService: {type: NodePort, nodePort: %d}, %s", port, shared)
	other.wantKey("team", everywhere("a"))
	other.await(v1alpha1.Progressing, "Exposing", "node port")
	other.edit("clientService: null")
	other.settle()

	lives = c.lives()
	c.edit("clientService: {type: LoadBalancer, loadBalancerSourceRanges: [127.0.0.0/8], " +
		"trafficDistribution: PreferClose}")
	c.settle()
	c.kubectl("patch", "service", "demo-client", "--subresource=status", "--type=merge", "-p",
		`{"status":{"loadBalancer":{"ingress":[{"hostname":"lb.example.com"},{"ip":"127.0.0.9","ipMode":"Proxy"}]}}}`)
	for _, name := range []string{"lb.example.com", "127.0.0.9"} {
		app.awaitText("connected", "dial", address, name, "3")
	}
	c.wantQuiet(c.poke)
	c.edit("clientService: {type: null, loadBalancerSourceRanges: null, trafficDistribution: null}")
	c.settle()
	wantSame(t, "the type", "ClusterIP", c.kubectl("get", "service", "demo-client", "-o", "jsonpath={.spec.type}"))
	wantSame(t, "restarts", lives, c.lives())
}

func TestTypedOptionsHoldThroughUpgrades(t *testing.T) {
	c := start(t, "version: "+version35+", options: {watchProgressNotifyInterval: 1s, tlsMinVersion: TLS1.3, "+
		"logLevel: warn, extraArgs: {grpc-keepalive-timeout: 10s}}")
	app, uids := c.application(), c.uids()
	for _, next := range []string{version35, version, version37} {
		c.edit("version: %s", next)
		c.awaitVersion(next)
		app.awaitText("connected", "dial", "demo-client:2379", "demo-client", "3")
		app.awaitText("protocol version", "dial", "demo-client:2379", "demo-client", "2")
		// The gateway streams until the probe gives up, after 5 s.
		watch, _ := app.try("post", c.get().Status.Endpoint+"/v3/watch", "/tls",
			`{"create_request":{"key":"a2V5","progress_notify":true}}`)
		if answers := strings.Count(watch, `"result"`); answers < 3 {
			t.Errorf("on %s, a watch got %d answers: %s", next, answers, watch)
		}
	}
	wantSame(t, "UIDs", uids, c.uids())

	// A joiner's first run must log more than the user wants.
	c.edit("options: {extraArgs: {log-format: console}}, replicas: 4")
	c.settle()
	c.refuses("options: {extraArgs: {data-dir: /tmp}}", "the flag data-dir belongs to the hook")
}

func TestAnImageOfAnotherVersionReachesOneMember(t *testing.T) {
	c := start(t, "version: "+olderPatch+", image: '"+officialImage+olderPatch+"'")
	finish := c.application().write()
	for image, words := range map[string][]string{
		version37: {"VersionHeld", "runs etcd " + version37},
		version35: {"MemberUnhealthy", "that the image runs spec.version"},
	} {
		lives := c.lives()
		c.edit("image: '%s%s'", officialImage, image)
		c.await(v1alpha1.Degraded, words[0], words[1])
		c.wantOneRestart(lives)
		c.edit("image: '%s%s'", officialImage, olderPatch)
		c.awaitVersion(olderPatch)
	}
	uids := c.uids()
	c.edit("version: %s", version)
	c.await(v1alpha1.Progressing, "VersionHeld", "runs etcd "+olderPatch)
	c.edit("image: 'quay.io/coreos/etcd:v%s'", version)
	c.awaitVersion(version)
	wantSame(t, "UIDs", uids, c.uids())
	finish()
}

func TestAPodTemplateStays(t *testing.T) {
	t.Parallel()
	c := prepare(t)
	c.kubectl("label", "namespace", c.namespace, "pod-security.kubernetes.io/enforce-")
	const template = `podTemplate: {spec: {
  initContainers: [{name: chown, image: busybox, imagePullPolicy: IfNotPresent, volumeMounts: [{name: data, mountPath: /data}],
    command: [sh, -c, 'chown 0:0 /data && chmod 700 /data && chown 65532 /data'],
    securityContext: {runAsUser: 0, runAsNonRoot: false}}],
  containers: [{name: sidecar, image: %s, imagePullPolicy: IfNotPresent, command: [sh, -c, 'trap exit TERM; sleep 3600 & wait']},
    {name: etcd, env: [{name: GOGC, value: '50'}], readinessProbe: {timeoutSeconds: 7}, %s}]}}`
	c.create("version: " + olderPatch + ", " + fmt.Sprintf(template, "busybox", ""))
	c.settle()
	uids := c.uids()
	c.edit("version: %s", version)
	c.awaitVersion(version)
	lives := c.lives()
	c.edit("additionalMetadata: {labels: {who: '{etcdhook.member}'}}")
	c.wantKey("who", func(child string) string {
		if _, name, _ := strings.Cut(child, "/"); c.memberIDs()[name] != "" {
			return name
		}
		return ""
	})
	c.wantQuiet(c.poke)
	wantSame(t, "UIDs", uids, c.uids())
	wantSame(t, "the Pod", "chown etcd sidecar 50 7", c.kubectl("get", "pod", c.member(0), "-o", "jsonpath="+
		`{.spec.initContainers[0].name} {.spec.containers[*].name} {..env[?(@.name=="GOGC")].value} {..readinessProbe.timeoutSeconds}`))

	c.edit(template, "busybox", "args: [--force-new-cluster]")
	c.await(v1alpha1.Degraded, "InvalidPodTemplate", "containers[etcd].args")
	wantSame(t, "restarts", lives, c.lives())

	c.edit(template, "localhost:1/absent", "")
	c.await(v1alpha1.Degraded, "ContainerFailing", "absent")
	c.wantOneRestart(lives)
	c.edit(template, "busybox", "")
	c.awaitRestarts(lives, 1)
}

func TestARestartRequestActsOnce(t *testing.T) {
	c := start(t, "")
	finish, lives, ids, uids := c.application().write(), c.lives(), c.memberIDs(), c.uids()
	c.request(v1alpha1.RequestRestart, "2027-01-04T12:00:00Z")
	c.awaitRestarts(lives, 3)
	finish()
	wantSame(t, "member IDs", ids, c.memberIDs())
	for name, uid := range c.uids() {
		wantSame(t, name+" is new", strings.HasPrefix(name, "Pod/"), uid != uids[name])
	}
	wantSame(t, "restarts in the log", 3, strings.Count(c.logOf(hookNamespace, "etcdhook.io/hook"), "Restarting"))
	c.wantQuiet(c.poke)

	c.request("etcdhook.io/restrat", "now")
	c.await(v1alpha1.Degraded, "InvalidRequest", "etcdhook.io/restrat")
}
