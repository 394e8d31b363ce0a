//go:build e2e

package test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/internal/must"
	"github.com/etcd-hook/etcd-hook/internal/pki"
)

const readKey = `{"key":"a2V5"}`

func (c *cluster) secret(name string) map[string][]byte {
	return fetch[corev1.Secret](c, core("secrets"), name).Data
}

// give uploads a Secret's certificate to the probe, and returns its folder.
func (p probe) give(secret string) string {
	for _, key := range []string{"tls.crt", "tls.key"} {
		p.upload(secret+"/"+key, string(p.secret(secret)[key]))
	}
	return "/tmp/" + secret
}

// read goes through the JSON gateway, and returns the answer or the error.
func (p probe) read(certificateDir string) string {
	output, _ := p.try("post", p.get().Status.Endpoint+"/v3/kv/range", certificateDir, readKey)
	return output
}

func (p probe) awaitRead(certificateDir, want string) {
	p.t.Helper()
	eventually(p.t, func() string {
		got := p.read(certificateDir)
		return unless(strings.Contains(got, want), "want %q in: %s", want, got)
	})
}

func TestADefaultClusterIsClosedToStrangers(t *testing.T) {
	c := start(t, "")
	other := c.named("other")
	other.create("replicas: 1")
	other.settle()
	app := c.application()
	wantText(t, app.read("/tls"), "200 OK")
	wantText(t, c.etcdctl("endpoint", "health"), "is healthy")
	peerPort := "https://demo-0.demo." + c.namespace + ".svc.cluster.local:2380/members"
	wantText(t, must.Succeed(app.try("post", peerPort, app.give("demo-peer-keys"), ""))(t), "200 OK")

	for who, attempt := range map[string][]string{
		"no certificate":                  {c.get().Status.Endpoint + "/version", ""},
		"another cluster's certificate":   {c.get().Status.Endpoint + "/version", app.give("other-client-tls")},
		"an application on the peer port": {peerPort, "/tls"},
		"root on the peer port":           {peerPort, app.give("demo-root-tls")},
	} {
		if output, err := app.try("post", attempt[0], attempt[1], ""); err == nil {
			t.Errorf("%s got in: %s", who, output)
		}
	}
	if pods := c.kubectl("get", "pods", "-o", "yaml"); strings.Contains(pods, "secretName: demo-ca") {
		t.Error("a Pod mounts the CA's key")
	}
	c.refuses("tls: {disabled: true}", "TLS cannot be turned on or off")
}

func TestRotatesLeavesAndCAUnderWrites(t *testing.T) {
	c := start(t, "additionalMetadata: {pods: {annotations: {scrape: 'yes'}}}")
	app := c.application()
	finish, oldClient, oldTrust := app.write(), app.give("demo-client-tls"),
		string(c.secret("demo-client-tls")["ca.crt"])

	// New leaves restart nothing.
	lives := c.lives()
	c.edit("tls: {extraSANs: [etcd.example.com, 127.0.0.2]}")
	c.kubectl("delete", "secret", "demo-root-tls", "demo-peer-keys")
	eventually(t, func() string {
		return unless(len(c.children()) == defaultChildren, "the Secrets are not back") + c.unsettled()
	})
	wantText(t, fmt.Sprint(pki.ParseBundle(c.secret("demo-server-keys")["tls.crt"])[0].DNSNames), "etcd.example.com")
	wantSame(t, "restarts", lives, c.lives())

	old := c.get().Status.CA.Signer
	c.request(v1alpha1.RequestRotateCA, old)
	eventually(t, func() string {
		for _, pod := range c.pods() {
			wantSame(t, pod.Name+"'s annotation", "yes", pod.Annotations["scrape"])
		}
		return unless(c.restarted(lives) == 3, "the roll is not over") + c.unsettled()
	})
	wantSame(t, "retired CAs", []string{old}, c.get().Status.CA.Retired)
	wantText(t, app.read(oldClient), "200 OK")

	// As the manual says, the old CA goes once applications have their new certificates.
	c.kubectl("annotate", "pod", app.pod, "example.com/refresh=now")
	eventually(t, func() string {
		return unless(c.kubectl("exec", app.pod, "--", "cat",
			"/tls/tls.crt") == string(c.secret("demo-client-tls")["tls.crt"]),
			"the application has its old certificate")
	})
	client := c.secret("demo-client-tls")
	c.kubectl("create", "secret", "generic", "old-trust", "--from-literal=ca.crt="+oldTrust,
		"--from-literal=tls.crt="+string(client["tls.crt"]), "--from-literal=tls.key="+string(client["tls.key"]))
	forgotten := c.newProbe("old-trust")
	wantText(t, forgotten.read("/tls"), "200 OK")
	lives = c.lives()
	c.request(v1alpha1.RequestDropCA, old)
	c.awaitRestarts(lives, 3)
	wantText(t, forgotten.read("/tls"), "unknown authority") // Now, and not at some later renewal.
	wantText(t, app.read("/tls"), "200 OK")
	if got := app.read(oldClient); strings.Contains(got, "200 OK") {
		t.Error("a certificate of the dropped CA got in")
	}
	finish()
	c.wantQuiet(c.poke)
}

func TestSurvivesDeletedSecrets(t *testing.T) {
	c := start(t, "")
	check := c.remember()
	for _, secrets := range [][]string{{"demo-ca"},
		{"demo-ca", "demo-root-tls", "demo-server-keys", "demo-peer-keys", "demo-client-tls"}} {
		lives := c.lives()
		c.remove("secret", secrets...)
		if len(secrets) == 1 {
			c.obey(c.await(v1alpha1.Degraded, "CAChangeWaiting").Message)
		}
		c.awaitRestarts(lives, 3)
		check(c)
	}
}

func TestAServerCertificateOfAnotherCAWaitsForTheUser(t *testing.T) {
	c := start(t, "replicas: 1")
	old := c.secret("demo-client-tls")
	c.kubectl("create", "secret", "generic", "old-trust", "--from-literal=ca.crt="+string(old["ca.crt"]),
		"--from-literal=tls.crt="+string(old["tls.crt"]), "--from-literal=tls.key="+string(old["tls.key"]))
	app, served := c.newProbe("old-trust"), c.secret("demo-server-keys")["tls.crt"]
	hosts := []string{
		"*.demo." + c.namespace + ".svc.cluster.local", "demo-client." + c.namespace + ".svc.cluster.local",
	}
	c.issue("server", must.Succeed(pki.NewAuthority("users", nil, time.Now()))(t),
		pki.Profile{Hosts: hosts, Server: true}, time.Now())
	c.edit("tls: {client: {serverSecretRef: {name: server}}}")
	throughout(t, 5*time.Second, func() string {
		return unless(slices.Equal(served, c.secret("demo-server-keys")["tls.crt"]), "it was swapped")
	})
	wantText(t, app.read("/tls"), "200 OK")

	c.obey(c.await(v1alpha1.Degraded, "CAChangeWaiting").Message)
	app.awaitRead("/tls", "unknown authority")
	c.settle()
	wantText(t, c.application().read("/tls"), "200 OK")
}

func TestALoginTokenOutlivesTheMembers(t *testing.T) {
	t.Parallel()
	c := prepare(t)
	c.kubectl("create", "secret", "generic", "root", "--from-literal=password=secret")
	c.create("version: " + version35 + ", auth: {enabled: true, rootCredentialsSecretRef: {name: root}}")
	c.settle()
	app := c.application()
	var login struct{ Token string }
	answer := must.Succeed(app.try("post", c.get().Status.Endpoint+"/v3/auth/authenticate", "/tls",
		`{"name":"root","password":"secret"}`))(t)
	must.Succeed(0, json.Unmarshal([]byte(from(answer, "{")), &login))(t)
	for range 3 { // Enough entries that a new member gets a snapshot, and does not replay the login.
		c.kubectl("exec", app.pod, "--", "sh", "-c", `for i in $(seq 50); do /tmp/probe post "$0" /tls "$1" "$2"; done`,
			c.get().Status.Endpoint+"/v3/kv/put", readKey, login.Token)
	}

	lives := c.lives()
	c.edit("version: %s, options: {maxTxnOps: 500}", version)
	c.awaitRestarts(lives, 3)
	c.request(v1alpha1.RequestReplace, c.member(1))
	c.awaitReplaced(c.member(1))
	for name := range c.memberIDs() {
		url := "https://" + name + ".demo." + c.namespace + ".svc.cluster.local:2379/v3/kv/range"
		eventually(t, func() string { // DNS may still have its old address.
			output, err := app.try("post", url, "/tls", readKey, login.Token)
			if err == nil {
				wantText(t, output, "200 OK")
			}
			return unless(err == nil, "%v", err)
		})
	}
}

// issue stores a certificate of the test's own CA as a user would.
func (c *cluster) issue(name string, ca *pki.Authority, profile pki.Profile, at time.Time) {
	c.t.Helper()
	pair := must.Succeed(ca.Issue(profile, at))(c.t)
	secret := corev1.Secret{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"},
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Data: map[string][]byte{
			"tls.crt": pair.Chain.PEM(), "tls.key": pair.KeyPEM, "ca.crt": ca.Signer.Chain.PEM(),
		}}
	must.Succeed(c.tryKubectl(string(must.Succeed(yaml.Marshal(secret))(c.t)), "apply", "--server-side",
		"-f", "-"))(c.t)
}

func TestUsesAndChecksTheUsersCertificates(t *testing.T) {
	t.Parallel()
	c := prepare(t)
	ca, now := must.Succeed(pki.NewAuthority("users", nil, time.Now()))(t), time.Now()
	members := "*.demo." + c.namespace + ".svc.cluster.local"
	server := pki.Profile{
		Hosts: []string{members, "demo-client." + c.namespace + ".svc.cluster.local"}, Server: true, Client: true,
	}
	c.create("tls: {client: {serverSecretRef: {name: demo-server-tls}, operatorClientSecretRef: {name: operator}}, " +
		"peer: {secretRef: {name: demo-peer-tls}}}")
	c.await(v1alpha1.Degraded, "InvalidCertificate", "Secret demo-server-tls cannot be used: it does not exist")
	c.issue("demo-server-tls", ca, server, now)
	c.issue("operator", ca, pki.Profile{Client: true}, now)
	c.issue("demo-peer-tls", ca, pki.Profile{Hosts: []string{members}, Server: true, Client: true}, now)
	c.settle()
	app := c.newProbe("operator")
	finish, lives := app.write(), c.lives()
	wantText(t, app.read("/tls"), "200 OK")

	c.issue("demo-server-tls", ca, server, now.AddDate(-2, 0, 0))
	c.await(v1alpha1.Degraded, "InvalidCertificate", "demo-server-tls", "it expired")
	c.issue("demo-server-tls", ca, pki.Profile{Hosts: []string{members}, Server: true, Client: true}, now)
	c.await(v1alpha1.Degraded, "InvalidCertificate", "it lacks the name demo-client.")
	c.kubectl("delete", "secret", "operator")
	c.await(v1alpha1.Degraded, "InvalidCertificate", "Secret operator cannot be used")
	c.await(v1alpha1.Available, "Quorum")
	c.issue("operator", ca, pki.Profile{Client: true}, now)
	c.issue("demo-server-tls", ca, server, now)
	c.settle()
	wantSame(t, "restarts", lives, c.lives())

	// The peers move to another CA.
	c.edit("tls: {peer: null}")
	c.awaitRestarts(lives, 3)
	eventually(t, func() string {
		return unless(len(pki.ParseBundle(c.secret("demo-peer-keys")["ca.crt"])) == 1,
			"the old CA is still trusted") + c.unsettled()
	})
	finish()
}

func hasCertManager() bool {
	_, err := kube.Discovery().ServerResourcesForGroupVersion("cert-manager.io/v1")
	return err == nil
}

// certManager makes an Issuer, and returns the spec that uses it for everything.
func (c *cluster) certManager() string {
	c.apply(`{apiVersion: cert-manager.io/v1, kind: Issuer, metadata: {name: self}, spec: {selfSigned: {}}}
---
{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: ca}, spec: {isCA: true, commonName: test, secretName: ca, issuerRef: {name: self}}}
---
{apiVersion: cert-manager.io/v1, kind: Issuer, metadata: {name: ca}, spec: {ca: {secretName: ca}}}`)
	return "tls: {client: {certManager: {serverIssuerRef: {name: ca}, operatorClientIssuerRef: {name: ca}}}, peer: " +
		"{certManager: {issuerRef: {name: ca}}}}"
}

func TestUsesCertManager(t *testing.T) {
	t.Parallel()
	if !hasCertManager() {
		t.Skip("cert-manager is not installed")
	}
	c := prepare(t)
	c.create(shared + ", " + c.certManager())
	c.settle()
	c.scale(4)
	c.settle()
	c.remember()(c)
	for _, name := range []string{"Certificate/demo-peer-issued", "Secret/demo-server-issued",
		"Secret/demo-root-issued"} {
		if c.children()[name] == nil {
			t.Errorf("%s is missing", name)
		}
	}
	c.wantKey("owner", everywhere("a@example.com"))
	c.edit("additionalMetadata: {labels: {team: b}, annotations: null}")
	eventually(t, func() string { return c.lacks("team", everywhere("b")) + c.lacks("owner", everywhere("")) })

	lives, before := c.lives(), string(c.secret("demo-server-keys")["tls.crt"])
	c.kubectl("delete", "secret", "demo-server-issued")
	eventually(t, func() string {
		return unless(string(c.secret("demo-server-keys")["tls.crt"]) != before,
			"the renewed certificate is not installed") + c.unsettled()
	})
	c.wantQuiet(c.poke)
	wantSame(t, "restarts", lives, c.lives())
}

func TestAuthAndNoSecretLeaks(t *testing.T) {
	t.Parallel()
	c := prepare(t)
	const first, second = "marker-first-$(HOME)", "marker-second"
	c.kubectl("create", "secret", "generic", "root", "--from-literal=password="+first)
	c.create("auth: {enabled: true, rootCredentialsSecretRef: {name: root}}")
	c.settle()
	app := c.application()
	login := func(password string) string {
		output, _ := app.try("post", c.get().Status.Endpoint+"/v3/auth/authenticate", "/tls",
			fmt.Sprintf(`{"name":"root","password":%q}`, password))
		return output
	}
	wantText(t, app.read("/tls"), "permission denied")
	wantText(t, login(first), "200 OK", "token")

	c.kubectl("patch", "secret", "root", "-p", `{"stringData":{"password":"`+second+`"}}`)
	eventually(t, func() string {
		return unless(strings.Contains(login(second), "200 OK"), "the new password does not work")
	})
	wantText(t, login(first), "authentication failed")
	c.scale(4)
	c.settle()
	c.shelf()
	c.snapshot("with-auth", "pvc: {claimName: backups}")

	c.destroyVolumes(c.member(1), c.member(2))
	c.await(v1alpha1.Available, "NoQuorum", "demo-0: it has no leader")
	visible := c.kubectl("get", "etcdclusters,etcdmembers,etcdsnapshots,pods,events", "-o", "yaml") +
		c.kubectl("get", "secrets", "-o", "jsonpath={..annotations}") +
		c.metacontrollerLog() + c.logOf(hookNamespace, "etcdhook.io/hook")
	for _, secret := range []string{"marker-", "PRIVATE KEY",
		strings.Split(string(c.secret("demo-ca")["tls.key"]), "\n")[2]} {
		if strings.Contains(visible, secret) {
			t.Errorf("%q is visible", secret)
		}
	}

	c.request(v1alpha1.RequestRecoverFrom, c.member(0))
	c.awaitReplaced(c.member(1), c.member(2), c.member(3))
	c.edit("auth: null")
	app.awaitRead("/tls", "200 OK")
}
