//go:build e2e

package test

import (
	"bufio"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/internal/must"
	"github.com/etcd-hook/etcd-hook/internal/pki"
)

const (
	restrictedPod = "terminationGracePeriodSeconds: 0, securityContext: {runAsNonRoot: true, runAsUser: " +
		"65532, fsGroup: 65532, seccompProfile: {type: RuntimeDefault}}"
	restrictedContainer = "imagePullPolicy: IfNotPresent, securityContext: {allowPrivilegeEscalation: false, " +
		"capabilities: {drop: [ALL]}}"
)

// runPod starts a Pod with one container and one volume, and a Service of the same name.
func (c *cluster) runPod(name, container, mountPath, volume string) {
	c.t.Helper()
	eventually(c.t, func() string { // The namespace's ServiceAccount may not be there yet.
		_, err := c.tryKubectl(fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {name: %s, labels: {app: %[1]s}}, spec: {%s,
  containers: [{name: main, %s, %s, volumeMounts: [{name: volume, mountPath: %s}]}], volumes: [{name: volume, %s}]}}
---
{apiVersion: v1, kind: Service, metadata: {name: %[1]s}, spec: {selector: {app: %[1]s}, ports: [{name: a, port: 8443}, {name: b, port: 9000}]}}`,
			name, restrictedPod, restrictedContainer, container, mountPath, volume), "apply", "-f", "-")
		return unless(err == nil, "%v", err)
	})
	c.kubectl("wait", "pod/"+name, "--for=condition=Ready", "--timeout="+patience.String())
}

const idleBusybox = "image: busybox, command: [sleep, '3600']"

// probe is a Pod with the probe program, and a Secret at /tls.
type probe struct {
	*cluster
	pod string
}

func (c *cluster) newProbe(secret string) probe {
	c.t.Helper()
	p := probe{c, "probe-" + strings.ToLower(rand.Text()[:4])}
	c.runPod(p.pod, idleBusybox, "/tls", "secret: {optional: true, secretName: "+secret+"}")
	p.upload("probe", string(must.Succeed(os.ReadFile(probePath))(c.t)))
	return p
}

// application is a probe that has what applications are told to mount.
func (c *cluster) application() probe { return c.newProbe(c.name + "-client-tls") }

// upload writes an executable file to /tmp.
func (p probe) upload(name, content string) {
	p.t.Helper()
	must.Succeed(p.tryKubectl(content, "exec", "-i", p.pod, "--", "sh", "-c",
		`mkdir -p "$(dirname "$0")" && cat >"$0" && chmod +x "$0"`, "/tmp/"+name))(p.t)
}

func (p probe) try(args ...string) (string, error) {
	return p.tryKubectl("", append([]string{"exec", p.pod, "--", "/tmp/probe"}, args...)...)
}

func (p probe) serve(args ...string) {
	p.t.Helper()
	p.kubectl(append([]string{"exec", p.pod, "--", "sh", "-c", `/tmp/probe "$@" >/dev/null 2>&1 &`, "probe"},
		args...)...)
}

func (p probe) fill(mebibytes int) (string, error) {
	return p.try("fill", p.get().Status.Endpoint, fmt.Sprint(mebibytes))
}

// churn overwrites a few keys with values of this size, at this rate.
func (p probe) churn(bytes, timesASecond, seconds int) {
	p.t.Helper()
	p.t.Log(must.Succeed(p.try("churn", p.get().Status.Endpoint, fmt.Sprint(bytes), fmt.Sprint(timesASecond),
		fmt.Sprint(seconds)))(p.t))
}

// begin starts a client that runs until its input closes. The function that it returns ends it, and decodes its report.
func (p probe) begin(client string, report any) (finish func()) {
	p.t.Helper()
	command := exec.CommandContext(p.t.Context(), "kubectl", "-n", p.namespace, "exec", "-i", p.pod, "--", "/tmp/probe",
		client, p.get().Status.Endpoint)
	stdin, stdout := must.Succeed(command.StdinPipe())(p.t), bufio.NewReader(must.Succeed(command.StdoutPipe())(p.t))
	var stderr strings.Builder
	command.Stderr = &stderr
	must.Succeed(0, command.Start())(p.t)
	must.Succeed(stdout.ReadString('\n'))(p.t)
	return func() {
		p.t.Helper()
		_ = stdin.Close()
		output := must.Succeed(io.ReadAll(stdout))(p.t)
		if err := command.Wait(); err != nil || json.Unmarshal(output, report) != nil {
			p.t.Fatalf("probe %s: %v: %s %s", client, err, output, &stderr)
		}
	}
}

// write starts a client that writes through the Service. The function that it returns ends it, and wants no write lost.
func (p probe) write() (finish func()) {
	p.t.Helper()
	var result struct{ Acknowledged, Lost, StallMilliseconds int }
	end := p.begin("write", &result)
	return func() {
		p.t.Helper()
		if end(); result.Acknowledged == 0 || result.Lost > 0 {
			p.t.Fatalf("writer: %+v", result)
		}
		p.t.Logf("writer: %+v", result)
	}
}

// intercept has the probe's webhook treat the cluster's new Pods in one way, until stop is called.
func (c *cluster) intercept(way string) (stop func()) {
	c.t.Helper()
	p := c.newProbe("none")
	ca := must.Succeed(pki.NewAuthority("webhook", nil, time.Now()))(c.t)
	pair := must.Succeed(ca.Issue(pki.Profile{Hosts: []string{p.pod + "." + c.namespace + ".svc"}, Server: true},
		time.Now()))(c.t)
	p.upload("crt", string(pair.Chain.PEM()))
	p.upload("key", string(pair.KeyPEM))
	p.serve("webhook", "/tmp/crt", "/tmp/key")

	configs, name := kube.AdmissionregistrationV1().MutatingWebhookConfigurations(), c.namespace+"-"+p.pod
	must.Succeed(configs.Create(c.t.Context(),
		&admissionv1.MutatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: name},
			Webhooks: []admissionv1.MutatingWebhook{{
				Name: "probe.example.com", SideEffects: new(admissionv1.SideEffectClassNone),
				AdmissionReviewVersions: []string{"v1"},
				NamespaceSelector: &metav1.LabelSelector{
					MatchLabels: map[string]string{corev1.LabelMetadataName: c.namespace},
				},
				ObjectSelector: &metav1.LabelSelector{
					MatchLabels: map[string]string{v1alpha1.LabelCluster: c.name},
				},
				Rules: []admissionv1.RuleWithOperations{{
					Operations: []admissionv1.OperationType{admissionv1.Create},
					Rule: admissionv1.Rule{
						APIGroups: []string{""}, APIVersions: []string{"v1"}, Resources: []string{"pods"},
					},
				}},
				ClientConfig: admissionv1.WebhookClientConfig{
					CABundle: ca.Signer.Chain.PEM(),
					Service: &admissionv1.ServiceReference{
						Namespace: c.namespace, Name: p.pod, Path: new("/" + way), Port: new(int32(8443)),
					},
				},
			}}}, metav1.CreateOptions{}))(c.t)
	time.Sleep(2 * time.Second) // The API server has no sign that it has read the configuration.
	stop = func() { _ = configs.Delete(context.Background(), name, metav1.DeleteOptions{}) }
	c.t.Cleanup(stop)
	return stop
}

// startFreezable is start, for a cluster in which inside can run: killall -STOP etcd.
func startFreezable(t *testing.T, spec string) *cluster {
	t.Helper()
	t.Parallel()
	c := prepare(t)
	c.intercept("freezable")
	c.create(spec)
	c.settle()
	return c
}

// inside runs a script to its end next to a member's etcd, which is process 1 there, with its volume at /data.
func (c *cluster) inside(member, script string) {
	c.t.Helper()
	name := "x" + strings.ToLower(rand.Text()[:6])
	c.kubectl("patch", "pod", member, "--subresource=ephemeralcontainers", "-p", fmt.Sprintf(`
spec: {ephemeralContainers: [{name: %s, image: busybox, %s, targetContainerName: etcd, command: [sh, -c, %q], volumeMounts: [{name: data, mountPath: /data}]}]}`,
		name, restrictedContainer, script))
	eventually(c.t, func() string { // The script may have led to the end of the Pod.
		state, err := c.tryKubectl("", "get", "pod", member, "-o",
			`jsonpath={.status.ephemeralContainerStatuses[?(@.name=="`+name+`")].state}`)
		return unless(err != nil || strings.Contains(state, "terminated"), "the script is in the state %s", state)
	})
}

// s3 starts an S3 server with the bucket backups on this volume, and makes the Secret s3.
// It returns a location without its key.
func (c *cluster) s3(volume string) string {
	c.t.Helper()
	c.kubectl("create", "secret", "generic", "s3", "--from-literal=AWS_ACCESS_KEY_ID=tester",
		"--from-literal=AWS_SECRET_ACCESS_KEY=s3-password\n")
	c.runPod("s3",
		fmt.Sprintf(`image: %q, args: [serve, s3, /data, --addr, ":9000", --auth-key, "tester,s3-password"], readinessProbe: {tcpSocket: {port: 9000}, periodSeconds: 1}`,
			setting("E2E_S3_IMAGE", "rclone/rclone:latest")), "/data/backups", volume)
	return s3At("s3:9000")
}

func s3At(host string) string {
	return "endpoint: 'http://" + host +
		"', bucket: backups, region: us-east-1, forcePathStyle: true, credentialsSecretRef: {name: s3}"
}

// shelf makes the PVC backups, and a Pod named shelf that has it at /backups.
func (c *cluster) shelf() {
	c.t.Helper()
	c.apply("{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: backups}, spec: {accessModes: " +
		"[ReadWriteOnce], resources: {requests: {storage: 4Gi}}}}")
	c.runPod("shelf", idleBusybox, "/backups", "persistentVolumeClaim: {claimName: backups}")
}

func (c *cluster) onShelf(script string) string {
	c.t.Helper()
	return strings.TrimSpace(c.kubectl("exec", "shelf", "--", "sh", "-c", script))
}
