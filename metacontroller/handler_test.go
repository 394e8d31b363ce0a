package metacontroller

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
)

type objects struct {
	Pods Group[*Object[Fields, Ignored]] `json:"Pod.v1"`
}

type hookFunc func(*SyncRequest[objects]) (*SyncResponse, error)

func (f hookFunc) Sync(_ context.Context, request *SyncRequest[objects]) (*SyncResponse, error) {
	return f(request)
}

func (f hookFunc) Customize(*CustomizeRequest) (*CustomizeResponse, error) {
	return &CustomizeResponse{}, nil
}

func (f hookFunc) Decorate(*DecorateRequest[objects]) (*DecorateResponse, error) {
	return &DecorateResponse{}, nil
}

func handlerOf(hook hookFunc, token func() (string, error)) http.Handler {
	return NewHandler(hook, Options{
		Log: slog.New(slog.DiscardHandler), Metrics: prometheus.NewRegistry(), Token: token,
	})
}

func answerEmpty(*SyncRequest[objects]) (*SyncResponse, error) {
	return &SyncResponse{Children: []Child{{Kind: "Pod"}}}, nil
}

func send(handler http.Handler, request *http.Request) *httptest.ResponseRecorder {
	recorder := httptest.NewRecorder()
	handler.ServeHTTP(recorder, request)
	return recorder
}

func post(t *testing.T, path string, body io.Reader) *http.Request {
	return httptest.NewRequestWithContext(t.Context(), http.MethodPost, path, body)
}

func want(t *testing.T, got *httptest.ResponseRecorder, status int, text string) {
	t.Helper()
	if got.Code != status || !strings.Contains(got.Body.String(), text) {
		t.Errorf("got %d %q, want %d with %q", got.Code, got.Body, status, text)
	}
}

func TestBadRequestsNameTheCause(t *testing.T) {
	for name, c := range map[string]struct{ path, body, cause string }{
		"empty":         {"/sync", "", "unexpected EOF"},
		"truncated":     {"/sync", `{"parent":{},"children":{"Pod.v1":{`, `unexpected EOF within "/children/Pod.v1"`},
		"trailing text": {"/sync", `{"parent":{}} {}`, "after top-level value"},
		"not an object": {"/customize", `[]`, `"/" has the wrong type`},
		"null child":    {"/sync", `{"children":{"Pod.v1":{"a":null}}}`, "no metadata.name"},
		"same name twice": {"/sync",
			`{"children":{"Pod.v1":{"a":{"metadata":{"name":"x"}},"b":{"metadata":{"name":"x"}}}}}`, "same name"},
		"number as label": {"/sync", `{"children":{"Pod.v1":{"a":{"metadata":{"labels":{"k":1}}}}}}`,
			"must be an object of strings"},
		"hook version 1":  {"/sync", `{"controller":{"spec":{"hooks":{"sync":{}}}}}`, "version to v2"},
		"misspelt dryRun": {"/sync?dryrun=true", `{}`, "dryRun"},
		"dryRun=All":      {"/sync?dryRun=All", `{}`, "true or false"},
	} {
		t.Run(name, func(t *testing.T) {
			want(t, send(handlerOf(answerEmpty, nil), post(t, c.path, strings.NewReader(c.body))),
				http.StatusBadRequest, c.cause)
		})
	}
}

func TestAnErrorNeverQuotesAValue(t *testing.T) {
	var secret struct {
		Data map[string][]byte `json:"data"`
		Size int               `json:"size"`
	}
	for _, body := range []string{`{"data":{"key":"marker!"}}`, `{"size":"marker"}`} {
		if err := Decode([]byte(body), &secret); err == nil || strings.Contains(err.Error(), "marker") {
			t.Errorf("%s: %v", body, err)
		}
	}
}

type endless struct{ read int }

func (e *endless) Read(p []byte) (int, error) {
	e.read += len(p)
	return len(p), nil
}

func TestOversizedRequestsAreRefused(t *testing.T) {
	body := &endless{}
	announced := post(t, "/sync", body)
	announced.ContentLength = MaxRequestBytes + 1
	want(t, send(handlerOf(answerEmpty, nil), announced), http.StatusRequestEntityTooLarge, "32 MiB")
	if body.read > 0 {
		t.Errorf("%d bytes were read first", body.read)
	}
	want(t, send(handlerOf(answerEmpty, nil), post(t, "/sync", body)), http.StatusRequestEntityTooLarge, "32 MiB")
}

func TestFailuresAreNeverA200(t *testing.T) {
	for name, hook := range map[string]hookFunc{
		"panic": func(*SyncRequest[objects]) (*SyncResponse, error) { panic("marker") },
		"error": func(*SyncRequest[objects]) (*SyncResponse, error) { return nil, errors.New("marker") },
		"half an answer": func(*SyncRequest[objects]) (*SyncResponse, error) {
			return &SyncResponse{Children: []Child{{Kind: "marker"}, {Spec: func() {}}}}, nil
		},
	} {
		got := send(handlerOf(hook, nil), post(t, "/sync", strings.NewReader("{}")))
		if got.Code != http.StatusInternalServerError || strings.Contains(got.Body.String(), "marker") {
			t.Errorf("%s: got %d %q", name, got.Code, got.Body)
		}
	}
}

func TestEmptyMapsAreSent(t *testing.T) {
	want(t, send(handlerOf(answerEmpty, nil), post(t, "/sync", strings.NewReader("{}"))), http.StatusOK,
		`"labels":{},"annotations":{}`)
}

func TestAnOverloadedHookSaysWhenToComeBack(t *testing.T) {
	entered, release := make(chan struct{}), make(chan struct{})
	handler := handlerOf(func(request *SyncRequest[objects]) (*SyncResponse, error) {
		if request.DryRun {
			close(entered)
			<-release
		}
		return answerEmpty(request)
	}, nil)
	largest := "{}" + strings.Repeat(" ", MaxRequestBytes-2)
	large, done := post(t, "/sync?dryRun=true", strings.NewReader(largest)), make(chan *httptest.ResponseRecorder)
	go func() { done <- send(handler, large) }()
	<-entered

	got := send(handler, post(t, "/sync", strings.NewReader("{}")))
	if want(t, got, http.StatusTooManyRequests, "busy"); got.Header().Get("Retry-After") != "1" {
		t.Errorf("Retry-After is %q", got.Header().Get("Retry-After"))
	}
	close(release)
	want(t, <-done, http.StatusOK, "children")
	want(t, send(handler, post(t, "/sync", strings.NewReader("{}"))), http.StatusOK, "children")
}

func TestOnlyTheHooksNeedTheToken(t *testing.T) {
	handler := handlerOf(answerEmpty, func() (string, error) { return "the-token", nil })
	for _, path := range []string{"/sync", "/customize", "/decorate"} {
		for header, status := range map[string]int{"": 401, "Bearer ": 401, "Bearer wrong": 401, "the-token": 401,
			"Bearer the-token": 200} {
			request := post(t, path, strings.NewReader("{}"))
			request.Header.Set("Authorization", header)
			want(t, send(handler, request), status, "")
		}
	}
	for path, text := range map[string]string{"/healthz": "ok", "/readyz": "ok",
		"/metrics": `etcdhook_requests_total{code="401",hook="sync"} 4`} {
		want(t, send(handler, httptest.NewRequestWithContext(t.Context(), http.MethodGet, path, nil)),
			http.StatusOK, text)
	}
}
