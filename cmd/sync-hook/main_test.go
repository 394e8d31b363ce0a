package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/etcd-hook/etcd-hook/internal/golden"
	"github.com/etcd-hook/etcd-hook/internal/must"
	"github.com/etcd-hook/etcd-hook/internal/pki"
)

const examples = "../../deploy/examples/"

func command(t *testing.T, stdin string, args ...string) (code int, stdout, stderr string) {
	var out, errs strings.Builder
	return run(t.Context(), args, streams{strings.NewReader(stdin), &out, &errs}), out.String(), errs.String()
}

func TestRenderGolden(t *testing.T) {
	for file, args := range map[string][]string{
		"production.yaml": {"render", examples + "production.yaml"},
		"metadata.txt":    {"render", examples + "metadata.yaml", "--metadata"},
		"users.txt":       {"render", examples + "users.yaml", "--metadata"},
	} {
		code, stdout, stderr := command(t, "", args...)
		if code != 0 || strings.Contains(stdout, "stringData") {
			t.Errorf("%v: %d %s", args, code, stderr)
		}
		golden.Check(t, "../../testdata/render/"+file, stdout)
	}
}

func TestRenderTakesFilesAsPeopleKeepThem(t *testing.T) {
	clean := string(must.Get(os.ReadFile(examples + "minimal.yaml")))
	_, want, _ := command(t, clean, "render", "-")
	for name, file := range map[string]string{
		"among others": "---\n" + string(must.Get(os.ReadFile(examples+"snapshot.yaml"))) + "--- # ours\n" + clean +
			"---\n# nothing\n",
		"CRLF":       strings.ReplaceAll("---\n"+clean+"---\n", "\n", "\r\n"),
		"BOM":        "\ufeff" + clean,
		"PowerShell": must.Get(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)),
		"JSON": "{\n\t\"apiVersion\": \"etcdhook.io/v1alpha1\", \"kind\": \"EtcdCluster\",\n\t\"metadata\": " +
			"{\"name\": \"demo\"}, \"spec\": {\"version\": \"v3.6.17\"}}",
		"empty keys": clean + "  storage:\n  additionalMetadata:\n    labels:\n",
		"kubectl get": `apiVersion: v1
kind: List
items:
- apiVersion: etcdhook.io/v1alpha1
  kind: EtcdCluster
  metadata: {name: demo, namespace: default, generation: 2, resourceVersion: "7", creationTimestamp: "2027-01-01T00:00:00Z", labels: {a: b}}
  spec: {version: 3.6.17, replicas: 3, storage: {size: 10Gi, whenDeleted: Retain}}
  status: {clusterID: abc, readyMembers: 3}`,
	} {
		if code, got, stderr := command(t, file, "render", "-"); code != 0 || got != want || want == "" {
			t.Errorf("%s: exit %d, %s", name, code, stderr)
		}
	}
}

func TestMistakesExitNonZeroAndNameTheCause(t *testing.T) {
	clean := string(must.Get(os.ReadFile(examples + "minimal.yaml")))
	for cause, c := range map[string]struct {
		stdin, args string
		code        int
	}{
		"EtcdCluster demo: spec.version: must be a full": {strings.Replace(clean, "3.6.17", "3.6", 1), "render -", 1},
		"did you mean replicas?":                         {clean + "  replica: 3\n", "render -", 1},
		`key "version" already set`:                      {clean + "  version: 3.7.4\n", "render -", 1},
		"document 2":                                     {clean + "---\na: [", "render -", 1},
		"no document has":                                {"kind: Pod\n", "render -", 1},
		"use etcdhook.io/v1alpha1": {strings.Replace(clean, "etcdhook.io",
			"etcd-operator.cozystack.io", 1), "render -", 1},
		"Correct spec.backup.schedule": {clean +
			"  backup: {schedule: '0 25 * * *', destination: {pvc: {claimName: a}}}\n", "render -", 1},
		"cannot change on a live PVC": {clean +
			"  additionalMetadata: {annotations: {volume.beta.kubernetes.io/storage-class: a}}\n",
			"render --metadata -", 1},
		"over the limit of 16 MiB":            {strings.Repeat("#\n", 9<<20), "render -", 1},
		"absent.yaml: no such file":           {"", "render absent.yaml", 1},
		"takes 1 argument":                    {"", "render", 2},
		"unknown flag: --port":                {"", "serve --port 1", 2},
		`unknown command "start"`:             {"", "start", 2},
		"0.0.0.0:0 is not a loopback address": {"", "serve --listen 0.0.0.0:0", 1},
		"needs --tls-cert-file":               {"", "serve --listen :0 --token-file main.go", 1},
		"at least 16 characters": {"",
			"serve --listen 127.0.0.1:0 --token-file " + os.DevNull, 1},
	} {
		if code, _, stderr := command(t, c.stdin, strings.Fields(c.args)...); code != c.code ||
			!strings.Contains(stderr, cause) {
			t.Errorf("%s: exit %d with %q, want %d with %q", c.args, code, stderr, c.code, cause)
		}
	}
}

func TestHelpAndVersion(t *testing.T) {
	for args, want := range map[string]string{"--help": "sync-hook render", "serve --help": "--token-file",
		"render -h": "--metadata", "--version": "sync-hook dev (go"} {
		if code, stdout, _ := command(t, "", strings.Fields(args)...); code != 0 || !strings.Contains(stdout, want) {
			t.Errorf("%s: exit %d with %q", args, code, stdout)
		}
	}
}

func TestServesHTTPSWithATokenAndShutsDown(t *testing.T) {
	const token = "a-token-for-this-test"
	ca, dir := must.Get(pki.NewAuthority("test", nil, time.Now())), t.TempDir()
	pair := must.Get(ca.Issue(pki.Profile{Hosts: []string{"127.0.0.1"}, Server: true}, time.Now()))
	args := []string{"serve", "--listen=127.0.0.1:0"}
	for flag, content := range map[string][]byte{"tls-cert-file": pair.Chain.PEM(), "tls-key-file": pair.KeyPEM,
		"token-file": []byte(token + "\r\n")} {
		must.Do(os.WriteFile(filepath.Join(dir, flag), content, 0o600))
		args = append(args, "--"+flag+"="+filepath.Join(dir, flag))
	}
	ctx, stop := context.WithCancel(t.Context())
	log, logged := io.Pipe()
	exited := make(chan int)
	go func() { exited <- run(ctx, args, streams{err: logged}) }()
	var serving struct{ Address string }
	must.Do(json.NewDecoder(log).Decode(&serving))
	go func() { _, _ = io.Copy(io.Discard, log) }()

	roots := x509.NewCertPool()
	roots.AddCert(ca.Signer.Leaf())
	client := http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}
	for bearer, want := range map[string]int{token: http.StatusOK, "wrong": http.StatusUnauthorized} {
		request := must.Get(http.NewRequestWithContext(ctx, http.MethodPost, fmt.Sprintf("https://%s/sync",
			serving.Address), must.Get(os.Open("../../testdata/sync/new-cluster/request.json"))))
		request.Header.Set("Authorization", "Bearer "+bearer)
		response, err := client.Do(request)
		if err != nil || response.StatusCode != want {
			t.Fatalf("with token %q: %v %v", bearer, response, err)
		}
		_ = response.Body.Close()
	}
	if stop(); <-exited != 0 {
		t.Error("a shutdown must exit with 0")
	}
}

func TestTheHeapStaysBelowTheContainersLimit(t *testing.T) {
	for given, want := range map[int64]int64{math.MaxInt64: 192 << 20, 256 << 20: 192 << 20, 1 << 30: 768 << 20} {
		if got := heapLimit(given); got != want {
			t.Errorf("for GOMEMLIMIT %d, got %d, want %d", given, got, want)
		}
	}
}

func TestTheProgramHasNoKubernetesClient(t *testing.T) {
	imports := string(must.Get(exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()))
	if !strings.Contains(imports, "k8s.io/api/") || strings.Contains(imports, "client-go") ||
		strings.Contains(imports, "controller-runtime") {
		t.Errorf("it imports:\n%s", imports)
	}
}
