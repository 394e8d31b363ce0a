//go:build e2e

package test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/internal/must"
)

const (
	userA = "{name: a, access: [{prefix: /a/, mode: ReadWrite}], secretMetadata: {labels: {copy-to: apps}}}"
	userB = "{name: b, login: Password, access: [{prefix: /b/, mode: ReadWrite}]}"
	// keyOfB is /b/ for the gateway.
	keyOfB          = `{"key":"L2Iv"}`
	written, denied = "written", "permission denied"
)

func withUsers(users ...string) string {
	return "auth: {enabled: true, users: [" + strings.Join(users, ", ") + "]}"
}

// awaitText waits for a command's output, or its error, to have these words.
func (p probe) awaitText(want string, args ...string) string {
	p.t.Helper()
	var got string
	eventually(p.t, func() string {
		got, _ = p.try(args...)
		return unless(strings.Contains(got, want), "want %q from %q: %s", want, args, got)
	})
	return got
}

// putAs has nothing but what a user's Secret has now.
func (p probe) putAs(user, key, want string) {
	p.t.Helper()
	name := p.name + "-user-" + user
	secret := p.secret(name)
	args := []string{"put", string(secret["endpoint"]), p.give(name), key}
	if password, has := secret["password"]; has {
		args = append(args, string(secret["username"]), string(password))
	}
	p.awaitText(want, args...)
}

// tokenOf logs in through the gateway.
func (p probe) tokenOf(user, endpoint, certificateDir string) string {
	p.t.Helper()
	var login struct{ Token string }
	answer := p.awaitText("200 OK", "post", endpoint+"/v3/auth/authenticate", certificateDir,
		fmt.Sprintf(`{"name":%q,"password":%q}`, user, p.secret(p.name + "-user-" + user)["password"]))
	must.Succeed(0, json.Unmarshal([]byte(from(answer, "{")), &login))(p.t)
	return login.Token
}

func (c *cluster) raftIndex() int64 {
	var statuses []struct{ Status struct{ RaftIndex int64 } }
	must.Succeed(0, json.Unmarshal([]byte(c.etcdctl("endpoint", "status", "-w", "json")), &statuses))(c.t)
	return statuses[0].Status.RaftIndex
}

func TestUsersAreAsDeclared(t *testing.T) {
	c := start(t, withUsers(userA, userB))
	app, endpoint, lives := c.newProbe("demo-user-a"), c.get().Status.Endpoint, c.lives()
	app.putAs("a", "/a/x/1", written)
	app.putAs("a", "/b/1", denied)
	app.putAs("b", "/b/1", written)
	app.putAs("b", "/a/1", denied)
	certificate := app.give("demo-user-b")
	token := app.tokenOf("b", endpoint, certificate)
	app.awaitText("200 OK", "post", endpoint+"/v3/kv/put", certificate, keyOfB, token)
	app.awaitText(denied, "post", endpoint+"/v3/kv/put", certificate, readKey, token)
	c.wantKey("copy-to", onlyOn("Secret/demo-user-a", "apps", ""))

	index := c.raftIndex()
	c.wantQuiet(c.poke)
	wantSame(t, "etcd's log at rest", index, c.raftIndex())
	visible := c.kubectl("get", "etcdclusters,pods,events", "-o", "yaml") + c.logOf(hookNamespace, "etcdhook.io/hook") +
		c.kubectl("get", "secrets", "-o", "jsonpath={..annotations}") + c.metacontrollerLog()
	password := string(c.secret("demo-user-b")["password"])
	if strings.Contains(visible, password) || strings.Contains(visible, "PRIVATE KEY") {
		t.Error("a password or a key is visible")
	}

	narrowed := strings.Replace(userA, "/a/", "/a/x/", 1)
	c.edit("%s", withUsers(narrowed, userB))
	c.settle()
	wantText(t, fmt.Sprint(app.try("put", endpoint, "/tls", "/a/1")), denied)
	c.etcdctl("user", "grant-role", "a", "root")
	c.etcdctl("user", "add", "theirs:secret")
	app.putAs("a", "/a/1", denied)

	c.edit("%s", withUsers(narrowed, "{name: theirs}"))
	c.await(v1alpha1.AccessApplied, "NameTaken", "theirs")
	eventually(t, func() string {
		children := c.children()
		return unless(children["Secret/demo-user-b"] == nil && children["Secret/demo-user-theirs"] == nil,
			"a Secret stays")
	})
	wantSame(t, "users and roles", "a\nroot\ntheirs\netcdhook.io/a\nroot\n",
		c.etcdctl("user", "list")+c.etcdctl("role", "list"))
	wantText(t, c.keys(), "/b/1")
	wantSame(t, "restarts", lives, c.lives())

	// A user that cannot be applied holds up no healing.
	c.destroyVolumes(c.member(1))
	eventually(t, func() string {
		return unless(c.memberIDs()[c.member(1)] == "", "it is still a member") + c.unsettledBut("NameTaken")
	})
}

func TestUsersOutlastTheirSecretsTheCAAndARestore(t *testing.T) {
	c := start(t, withUsers("{name: gone}"))
	c.shelf()
	file, _ := c.snapshot("before", "pvc: {claimName: backups}")
	c.edit("%s", withUsers(userA, userB))
	c.settle()
	app, old := c.newProbe("demo-user-a"), string(c.secret("demo-user-b")["password"])
	c.kubectl("delete", "secret", "demo-user-a", "demo-user-b")
	eventually(t, func() string { return unless(len(c.children()) == defaultChildren+3, "no Secrets") + c.unsettled() })
	app.putAs("b", "/b/1", written)
	app.awaitText("authentication failed", "put", c.get().Status.Endpoint, app.give("demo-user-b"), "/b/1", "b", old)

	signer := c.get().Status.CA.Signer
	for _, request := range []string{v1alpha1.RequestRotateCA, v1alpha1.RequestDropCA} {
		lives := c.lives()
		c.request(request, signer)
		c.awaitRestarts(lives, 3)
	}
	app = c.newProbe("demo-user-b")
	app.putAs("a", "/a/1", written)
	app.putAs("b", "/b/1", written)

	restored := c.named("restored")
	restored.create(withUsers(userA, userB) + ", replicas: 1, bootstrap: {restore: {source: {pvc: " +
		"{claimName: backups, subPath: " + file + "}}}}")
	restored.settle()
	restored.newProbe("restored-user-b").putAs("b", "/b/1", written)
	wantSame(t, "users", "a\nb\nroot\n", restored.etcdctl("user", "list"))
}

func TestUsersLandWhileAMemberIsDownAndARollWaits(t *testing.T) {
	c := start(t, withUsers(userA))
	app := c.newProbe("demo-user-a")
	c.edit("options: {extraArgs: {no-such-flag: 'true'}}")
	c.await(v1alpha1.Degraded, "MemberUnhealthy", "flag provided but not defined: -no-such-flag", "revert it")
	c.edit("%s", withUsers(userA, userB))
	c.await(v1alpha1.AccessApplied, "Applied")
	app.putAs("b", "/b/1", written)
	wantSame(t, "ready Pods", 2, c.readyPods())
	c.edit("options: null")
	c.settle()
}

func TestAPasswordIsEnoughOnThePlainPortAndNothingLess(t *testing.T) {
	t.Parallel()
	c := prepare(t)
	app, plain := c.newProbe("none"), "http://demo-plain:2379"
	c.create("auth: {enabled: true, plainTextClients: true, users: [" + userB + "]}")
	wantNoStranger := func() {
		for _, pod := range c.pods() {
			if pod.Status.PodIP == "" {
				continue
			}
			got, _ := app.try("post", "http://"+pod.Status.PodIP+":2382/v3/lease/grant", "", `{"TTL":5}`)
			if strings.Contains(got, "200 OK") {
				t.Fatalf("a stranger got in: %s", got)
			}
		}
	}
	eventually(t, func() string {
		wantNoStranger()
		return c.unsettled()
	})
	password := string(c.secret("demo-user-b")["password"])
	app.awaitText(written, "put", plain, "", "/b/1", "b", password)
	app.awaitText(denied, "put", plain, "", "/a/1", "b", password)
	app.awaitText("user name is empty", "put", plain, "", "/b/1")
	app.awaitText("200 OK", "post", plain+"/v3/kv/put", "", keyOfB, app.tokenOf("b", plain, ""))
	c.refuses("auth: {enabled: false, users: null}", "plainTextClients needs enabled")

	c.etcdctl("auth", "disable")
	wantNoStranger()
	c.poke()
	eventually(t, func() string {
		return unless(strings.Contains(c.etcdctl("auth", "status"), "Status: true"), "auth is still off")
	})

	lives := c.lives()
	c.edit("auth: null")
	c.awaitRestarts(lives, 3)
	wantSame(t, "the Services", "service/demo\nservice/demo-client\n",
		c.kubectl("get", "services", "-l", v1alpha1.LabelCluster, "-o", "name"))
	throughout(t, time.Second, func() string { return unless(c.etcdctl("user", "list") == "root\n", "a user stays") })
}
