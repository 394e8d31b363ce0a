package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

type operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value"`
}

// webhook CERT KEY admits Pods in the way that the URL's path names.
func webhook(args []string) error {
	server := &http.Server{Addr: ":8443", ReadHeaderTimeout: time.Second,
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			var review admissionv1.AdmissionReview
			var pod corev1.Pod
			if json.NewDecoder(r.Body).Decode(&review) != nil || review.Request == nil ||
				json.Unmarshal(review.Request.Object.Raw, &pod) != nil {
				http.Error(w, "not a review of a Pod", http.StatusBadRequest)
				return
			}
			review.Response = &admissionv1.AdmissionResponse{
				UID: review.Request.UID, Allowed: r.URL.Path != "/deny",
				Result: &metav1.Status{Message: "denied by the test"},
			}
			if patch := mutation(r.URL.Path, &pod); patch != nil {
				review.Response.Patch, _ = json.Marshal(patch)
				review.Response.PatchType = new(admissionv1.PatchTypeJSONPatch)
			}
			_ = json.NewEncoder(w).Encode(review)
		})}
	return server.ListenAndServeTLS(args[0], args[1])
}

func mutation(path string, pod *corev1.Pod) []operation {
	etcd := pod.Spec.Containers[0]
	switch path {
	case "/mesh":
		return []operation{
			{
				"replace", "/spec/containers/0/image",
				strings.Replace(etcd.Image, "gcr.io/etcd-development/", "quay.io/coreos/", 1),
			},
			{"add", "/spec/containers/0/env/0", corev1.EnvVar{Name: "INJECTED", Value: "yes"}},
			{"add", "/spec/containers/0", corev1.Container{
				Name: "sidecar", Image: "busybox", ImagePullPolicy: corev1.PullIfNotPresent,
				SecurityContext: etcd.SecurityContext,
				Command:         []string{"sh", "-c", "trap exit TERM; sleep 3600 & wait"},
			}},
		}
	case "/gate":
		return []operation{{"add", "/spec/schedulingGates", []corev1.PodSchedulingGate{{Name: "example.com/hold"}}}}
	case "/uid":
		return []operation{
			{
				"add", "/spec/securityContext/runAsUser", 1000650000},
			{"add", "/spec/securityContext/fsGroup", 1000650000},
		}
	case "/silent": // It accepts connections, and never answers.
		return []operation{
			{"replace", "/spec/containers/0/image", "busybox"},
			{
				"replace", "/spec/containers/0/command", []string{
					"sh", "-c", "trap exit TERM; nc -ll -p 2379 -e sleep 5 & wait",
				},
			},
			{Op: "remove", Path: "/spec/containers/0/readinessProbe"},
			{Op: "remove", Path: "/spec/containers/0/livenessProbe"},
		}
	case "/endless": // For a task Pod.
		return []operation{
			{"replace", "/spec/containers/0/image", "busybox"},
			{"replace", "/spec/containers/0/args", []string{"-c", "trap exit TERM; sleep 3600 & wait"}},
			{"add", "/spec/containers/0/command", []string{"sh"}},
		}
	case "/freezable": // Process 1 cannot be stopped from inside its Pod.
		return []operation{{"add", "/spec/shareProcessNamespace", true}}
	case "/walled": // Only its own Pod reaches the client port.
		for i, arg := range etcd.Args {
			if strings.HasPrefix(arg, "--listen-client-urls=") {
				return []operation{
					{
						"replace", fmt.Sprint("/spec/containers/0/args/", i),
						strings.Replace(arg, "0.0.0.0", "127.0.0.1", 1),
					},
				}
			}
		}
	case "/no-launcher":
		if len(pod.Spec.InitContainers) > 0 {
			return []operation{
				{
					"replace", "/spec/initContainers/0/imagePullPolicy", corev1.PullNever},
				{"replace", "/spec/initContainers/0/image", "absent"},
			}
		}
	}
	return nil
}

// throttle LISTEN TARGET forwards TCP, and uploads at about 2 MiB a second.
func throttle(args []string) error {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", args[0])
	for err == nil {
		var client net.Conn
		if client, err = listener.Accept(); err == nil {
			go forward(client, args[1])
		}
	}
	return err
}

func forward(client net.Conn, target string) {
	defer func() { _ = client.Close() }()
	server, err := new(net.Dialer).DialContext(context.Background(), "tcp", target)
	if err != nil {
		return
	}
	defer func() { _ = server.Close() }()
	go func() { _, _ = io.Copy(client, server) }()
	for ; err == nil; time.Sleep(30 * time.Millisecond) {
		_, err = io.CopyN(server, client, 64<<10)
	}
}
