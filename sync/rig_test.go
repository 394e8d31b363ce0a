package sync

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/etcd-hook/etcd-hook/internal/etcd"
	"github.com/etcd-hook/etcd-hook/internal/must"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
)

// captureTime is soon after the requests in testdata were captured.
var captureTime = time.Date(2027, 1, 2, 9, 30, 0, 0, time.UTC)

// fixedEtcd answers with one view, and records what it is asked. test/sim has the strict model.
type fixedEtcd struct {
	view  etcd.View
	calls *strings.Builder
}

func (f fixedEtcd) Observe(_ context.Context, target etcd.Target) etcd.View {
	if f.calls != nil {
		for _, endpoint := range target.Endpoints {
			fmt.Fprintf(f.calls, "observe %s at %s\n", endpoint.Host, endpoint.Address)
		}
	}
	return f.view
}

func (f fixedEtcd) Apply(_ context.Context, _ etcd.Target, via etcd.Endpoint, change etcd.Change) error {
	if f.calls != nil {
		fmt.Fprintf(f.calls, "%s %s%s through %s\n", change.Kind, change.PeerURL, change.Member, via.Name)
	}
	return nil
}

func (f fixedEtcd) ReadAuth(context.Context, etcd.Target, etcd.Endpoint, etcd.AuthQuery) (etcd.AuthView, error) {
	return etcd.AuthView{}, context.DeadlineExceeded
}

// rig is the hook behind its HTTP handler.
type rig struct {
	http.Handler
	now time.Time
	log *bytes.Buffer
}

func newRig(client Etcd) *rig {
	r, metrics := &rig{now: captureTime, log: &bytes.Buffer{}}, prometheus.NewRegistry()
	log := slog.New(slog.NewTextHandler(r.log, nil))
	hook := New(Config{
		Etcd: client, Image: "etcd-hook:test", CertManager: true, Now: func() time.Time { return r.now }, Log: log,
		Metrics: metrics,
	})
	r.Handler = mc.NewHandler(hook, mc.Options{Log: log, Metrics: metrics})
	return r
}

func (r *rig) send(method, path string, body []byte) *httptest.ResponseRecorder {
	recorder := httptest.NewRecorder()
	r.ServeHTTP(recorder,
		must.Get(http.NewRequestWithContext(context.Background(), method, path, bytes.NewReader(body))))
	return recorder
}

func (r *rig) post(path string, body []byte) *httptest.ResponseRecorder {
	return r.send(http.MethodPost, path, body)
}

// loadCase reads a folder of testdata/sync.
func loadCase(name string) (request []byte, client fixedEtcd) {
	client.calls = &strings.Builder{}
	if view, err := os.ReadFile("../testdata/sync/" + name + "/etcd.json"); err == nil {
		must.Do(mc.Decode(view, &client.view))
	}
	return must.Get(os.ReadFile("../testdata/sync/" + name + "/request.json")), client
}

func wantText(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("want %q in: %s", part, got)
		}
	}
}
