//go:build e2e

package test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/internal/must"
)

// releasedCommit wrote version 1 of the stored formats.
const releasedCommit = "e723f83"

// faultyPatch is one that the released CRD admits, and the present one does not.
const faultyPatch = "3.5.18"

// installReleased puts the released chart and image in place of those under test, until upgrade is called.
func installReleased(t *testing.T) (upgrade func()) {
	install, dir := reinstaller(t), t.TempDir()
	must.Succeed(run("", "sh", "-c", `git -C .. archive "$0" deploy/chart | tar -x -C "$1"`, releasedCommit, dir))(t)
	must.Succeed(run("", "helm", "upgrade", "etcd-hook", dir+"/deploy/chart", "-n", hookNamespace, "--reuse-values",
		"--set-string", "image.tag="+releasedCommit))(t)
	must.Succeed(run("", "kubectl", "-n", hookNamespace, "rollout", "status", "deployment/etcd-hook"))(t)
	return func() {
		install()
		eventually(t, func() string { // Metacontroller would keep an old replica's answer to /customize for 20 minutes.
			images := must.Succeed(run("", "kubectl", "-n", hookNamespace, "get", "pods", "-o",
				"jsonpath={..spec.containers[*].image}"))(t)
			return unless(!strings.Contains(images, releasedCommit), "an old replica still runs")
		})
	}
}

func TestWhatTheReleaseStoredGoesOn(t *testing.T) {
	upgrade, c := installReleased(t), prepare(t)
	c.shelf()
	c.kubectl("create", "secret", "generic", "root", "--from-literal=password=secret")
	type stored struct {
		spec, problem string
		restarts      int
	}
	cases := map[string]stored{
		"demo":  {spec: "backup: {schedule: '* * * * *', destination: {pvc: {claimName: backups}}}", problem: "None"},
		"plain": {spec: "tls: {disabled: true}", problem: "None"},
		"auth":  {spec: "auth: {enabled: true, rootCredentialsSecretRef: {name: root}}", problem: "None", restarts: 3},
		"small": {spec: "replicas: 1, storage: {size: 256Mi}", problem: "VolumeTooSmall"},
		"old":   {spec: "replicas: 1, version: " + faultyPatch, problem: "UpgradeNeeded"},
	}
	if hasCertManager() {
		cases["issued"] = stored{spec: "replicas: 1, " + c.certManager(), problem: "None"}
	}
	checks, lives := map[string]func(*cluster){}, map[string]map[string]string{}
	for name, before := range cases {
		c.named(name).create(before.spec)
	}
	for name := range cases {
		c := c.named(name)
		c.settle()
		checks[name], lives[name] = c.remember(), c.lives()
	}
	written := time.Now()
	manual, _ := c.named("auth").snapshot("manual", "pvc: {claimName: backups}")
	eventually(t, func() string {
		backup := c.get().Status.Backup
		return unless(backup != nil && backup.LastSuccessTime.After(written.Add(10*time.Second)),
			"no scheduled snapshot has the key")
	})
	c.edit("backup: null")
	clientSecret := c.secret("demo-client-tls")

	upgrade()
	for name, before := range cases {
		c := c.named(name)
		c.edit(shared) // No stricter rule locks it out of edits, or of status.
		if name == "issued" {
			c.obey(c.await(v1alpha1.Degraded, "CertificateUnmanaged").Message)
		}
		eventually(t, func() string {
			return c.unsettledBut(before.problem) + unless(c.restarted(lives[name]) == before.restarts,
				"%s: %d members have restarted", name, c.restarted(lives[name]))
		})
		checks[name](c)
	}
	wantSame(t, "the client Secret", clientSecret, c.secret("demo-client-tls"))

	// The remedies that status names work.
	c.named("small").edit("storage: {size: 1Gi}")
	c.named("old").edit("version: %s", version35)
	c.named("plain").destroyVolumes("plain-1")
	c.named("plain").awaitReplaced("plain-1")
	for name := range cases {
		c.named(name).settle()
		checks[name](c.named(name))
	}

	for name, source := range map[string]string{"auth": manual + "}}", "demo": c.namespace + "/demo}}, latest: true"} {
		restored := c.named("from-" + name)
		restored.create(fmt.Sprintf("replicas: 1, bootstrap: {restore: {source: {pvc: {claimName: backups, subPath: "+
			"%s}}", source))
		restored.settle()
		checks[name](restored)
	}
}
