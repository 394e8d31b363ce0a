//go:build e2e

// Package test runs etcd-hook on the cluster that KUBECONFIG names, through real Metacontroller and with real etcd.
// Each test has a namespace of its own. CONTRIBUTING.md says what the cluster needs.
package test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

const (
	version35, olderPatch, version, version37 = "3.5.36", "3.6.16", "3.6.17", "3.7.4"

	hookNamespace = "etcd-hook"
	// patience is generous: these tests check outcomes, and never speed.
	patience = 3 * time.Minute
)

var (
	kube      *kubernetes.Clientset
	anyKind   *dynamic.DynamicClient
	probePath string
)

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "etcd-hook-e2e")
	if err == nil {
		err = setUp(dir)
	}
	code := 1
	if err != nil {
		fmt.Fprintf(os.Stderr, "The end-to-end tests need a cluster with Metacontroller and this chart installed; "+
			"see CONTRIBUTING.md.\n%v\n", err)
	} else {
		code = m.Run()
	}
	_ = os.RemoveAll(dir)
	os.Exit(code)
}

func setUp(dir string) error {
	// The tests uninstall the operator, so they never pick up a default context.
	if os.Getenv("KUBECONFIG") == "" {
		return errors.New("KUBECONFIG is not set")
	}
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, nil).ClientConfig()
	if err != nil {
		return err
	}
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	kube, anyKind = kubernetes.NewForConfigOrDie(config), dynamic.NewForConfigOrDie(config)

	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	if _, err := kube.AppsV1().StatefulSets("metacontroller").Get(ctx, "metacontroller",
		metav1.GetOptions{}); err != nil {
		return fmt.Errorf("looking for Metacontroller: %w", err)
	}
	if _, err := kube.AppsV1().Deployments(hookNamespace).Get(ctx, "etcd-hook", metav1.GetOptions{}); err != nil {
		return fmt.Errorf("looking for the hook: %w", err)
	}
	probePath = filepath.Join(dir, "probe")
	build := exec.CommandContext(ctx, "go", "build", "-ldflags=-s -w", "-o", probePath, "./probe")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS=linux"), os.Stderr
	return build.Run()
}

// run returns a command's output, with its errors.
func run(stdin, name string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 15*time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, name, args...)
	command.Stdin = strings.NewReader(stdin)
	output, err := command.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s %s: %w\n%s", name, strings.Join(args, " "), err, output)
	}
	return string(output), err
}

// eventually waits until check has no complaint.
func eventually(t *testing.T, check func() string) {
	t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(250 * time.Millisecond) {
		complaint := check()
		if complaint == "" {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("still, after %s: %s", patience, complaint)
		}
	}
}

// throughout wants no complaint for a while.
func throughout(t *testing.T, while time.Duration, check func() string) {
	t.Helper()
	for deadline := time.Now().Add(while); time.Now().Before(deadline); time.Sleep(250 * time.Millisecond) {
		if complaint := check(); complaint != "" {
			t.Fatal(complaint)
		}
	}
}

func unless(ok bool, format string, args ...any) string {
	if ok {
		return ""
	}
	return fmt.Sprintf(format, args...)
}

// from returns text from the first start on.
func from(text, start string) string {
	_, rest, _ := strings.Cut(text, start)
	return start + rest
}

func wantText(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Fatalf("want %q in: %s", part, got)
		}
	}
}

func wantSame[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := gocmp.Diff(want, got); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func setting(name, fallback string) string { return cmp.Or(os.Getenv(name), fallback) }
