package sync

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/etcd-hook/etcd-hook/children/naming"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
	"github.com/etcd-hook/etcd-hook/internal/must"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
)

// captured returns a request of testdata/captured, and the etcd that its status describes.
func captured(name string) ([]byte, fixedEtcd) {
	body := must.Get(io.ReadAll(must.Get(gzip.NewReader(bytes.NewReader(must.Get(os.ReadFile("../testdata/captured/" +
		name + ".json.gz")))))))
	var request Request
	must.Do(mc.Decode(body, &request))
	parent := must.Get(decodeParent(request.Parent)).cluster
	id := func(text string) etcd.ID { return etcd.ID(must.Get(strconv.ParseUint(text, 16, 64))) }
	view := etcd.View{
		ClusterID: id(parent.Status.ClusterID), Quorum: true, Reports: map[string]etcd.Report{},
		Metrics: map[string]*etcd.Metrics{},
	}
	leader := id(request.Children.Members[parent.Status.Leader].Spec.ID)
	connected := &etcd.Metrics{}
	for _, m := range parent.Status.Members {
		view.Metrics[m.Name], connected.Peers = connected, append(connected.Peers, id(m.ID))
		view.Members = append(view.Members, etcd.Member{
			ID: id(m.ID), PeerURL: naming.Of(parent).PeerURL(m.Name), Started: true,
		})
		view.Reports[m.Name] = etcd.Report{
			ID: id(m.ID), Leader: leader, Serves: true, Version: etcd.ParseVersion(m.Version),
			Storage: etcd.Version{Minor: 6},
		}
	}
	return body, fixedEtcd{view: view}
}

func eachCapture(visit func(name, state string)) {
	for _, members := range []int{1, 3, 9} {
		for _, keys := range []int{0, 10, 500} {
			for _, transport := range []string{"plain", "tls"} {
				for _, state := range []string{"rest", "changing"} {
					visit(fmt.Sprintf("%d-members_%d-keys_%s_%s", members, keys, transport, state), state)
				}
			}
		}
	}
}

// The benchmarks mean something only if the hook takes each request for what its name says.
func TestCapturedRequests(t *testing.T) {
	eachCapture(func(name, state string) {
		body, client := captured(name)
		got := newRig(client).post("/sync", withNewDefaults(body))
		settled := bytes.Contains(got.Body.Bytes(), []byte(`"reason":"Settled"`)) &&
			bytes.Contains(got.Body.Bytes(), []byte(`"reason":"Applied"`))
		if got.Code != http.StatusOK || settled != (state == "rest") ||
			bytes.Contains(got.Body.Bytes(), []byte("stringData")) {
			t.Errorf("%s: got %d %.2000s", name, got.Code, got.Body)
		}
	})
}

// baseline decodes a request into unstructured objects with encoding/json, and encodes an answer that it was given.
func baseline(answer []byte) http.HandlerFunc {
	var response struct {
		Status   map[string]any   `json:"status"`
		Children []map[string]any `json:"children"`
	}
	must.Do(json.Unmarshal(answer, &response))
	return func(w http.ResponseWriter, r *http.Request) {
		// Plain maps, as unstructured.Unstructured holds. Its own UnmarshalJSON would make the baseline slower.
		var request struct {
			Controller, Parent map[string]any
			Children, Related  map[string]map[string]map[string]any
		}
		must.Do(json.NewDecoder(r.Body).Decode(&request))
		w.Header().Set("Parent", (&unstructured.Unstructured{Object: request.Parent}).GetName())
		must.Do(json.NewEncoder(w).Encode(response))
	}
}

// sink takes an answer without keeping it.
type sink struct{ header http.Header }

func (s sink) Header() http.Header         { return s.header }
func (s sink) Write(p []byte) (int, error) { return len(p), nil }
func (s sink) WriteHeader(status int) {
	if status != http.StatusOK {
		panic(status)
	}
}

func BenchmarkSync(b *testing.B) {
	eachCapture(func(name, _ string) {
		b.Run("request="+name, func(b *testing.B) {
			body, client := captured(name)
			hook := newRig(client)
			measure := func(handler http.Handler) func(*testing.B) {
				return func(b *testing.B) {
					b.ReportAllocs()
					b.SetBytes(int64(len(body)))
					for b.Loop() {
						handler.ServeHTTP(sink{http.Header{}},
							must.Get(http.NewRequestWithContext(context.Background(), http.MethodPost, "/sync",
								bytes.NewReader(body))))
					}
				}
			}
			b.Run("by=baseline", measure(baseline(hook.post("/sync", body).Body.Bytes())))
			b.Run("by=hook", measure(hook))
		})
	})
}
