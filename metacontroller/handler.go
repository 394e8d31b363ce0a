package metacontroller

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"runtime/debug"
	"strconv"
	"sync"

	"github.com/go-chi/chi/v5"
	"github.com/go-json-experiment/json"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// Refusal is an error that the request is to blame for. Its text lands in a SyncError event on the parent.
type Refusal struct {
	Status int
	Cause  string
}

func (r *Refusal) Error() string { return r.Cause }

// Refuse returns a Refusal.
func Refuse(status int, format string, args ...any) error {
	return &Refusal{status, fmt.Sprintf(format, args...)}
}

// Options configure a handler.
type Options struct {
	Log *slog.Logger
	// Metrics gets the handler's own metrics, and is served at /metrics.
	Metrics *prometheus.Registry
	// Token returns the bearer token that callers of the hooks must present. Nil admits everyone.
	Token func() (string, error)
}

// NewHandler serves a hook, its probes and its metrics.
func NewHandler[O any](hook Hook[O], options Options) http.Handler {
	router := chi.NewRouter()
	ok := func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintln(w, "ok") }
	router.Get("/healthz", ok)
	router.Get("/readyz", ok)
	router.Method(http.MethodGet, "/metrics", promhttp.HandlerFor(options.Metrics, promhttp.HandlerOpts{DisableCompression: true}))

	measure, admit := newMeter(options.Metrics), newLimiter()
	serve := func(name string, answer func(*http.Request, []byte) (any, error)) {
		router.With(measure(name), requireToken(options.Token, options.Log), admit).Post("/"+name, respond(options.Log, answer))
	}
	serve("sync", func(r *http.Request, body []byte) (any, error) {
		request, err := decodeSync[O](r, body)
		if err != nil {
			return nil, err
		}
		return hook.Sync(r.Context(), request)
	})
	serve("customize", func(_ *http.Request, body []byte) (any, error) {
		var request CustomizeRequest
		if err := decodeRequest(body, &request); err != nil {
			return nil, err
		}
		return hook.Customize(&request)
	})
	return router
}

func decodeRequest(body []byte, request any) error {
	if err := Decode(body, request); err != nil {
		return Refuse(http.StatusBadRequest, "the body is not a hook request in UTF-8 JSON: %v", err)
	}
	return nil
}

func decodeSync[O any](r *http.Request, body []byte) (*SyncRequest[O], error) {
	var request SyncRequest[O]
	for name, values := range r.URL.Query() {
		// A misspelt dry run must not turn into a real one.
		dryRun, err := strconv.ParseBool(values[0])
		if name != "dryRun" || err != nil {
			return nil, Refuse(http.StatusBadRequest, "the only query parameter is dryRun, which is true or false")
		}
		request.DryRun = dryRun
	}
	if err := decodeRequest(body, &request); err != nil {
		return nil, err
	}
	if !request.Controller.speaksV2() {
		return nil, Refuse(http.StatusBadRequest, "set hooks.sync.version to v2 in the CompositeController: v1 drops the related objects that keep volumes from being deleted")
	}
	return &request, nil
}

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// respond writes nothing until the whole answer is encoded: part of a 200 would delete the children that it lacks.
func respond(log *slog.Logger, answer func(*http.Request, []byte) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		buffer := buffers.Get().(*bytes.Buffer)
		defer buffers.Put(buffer)
		err := answerInto(buffer, w, r, answer)
		if refusal, ok := errors.AsType[*Refusal](err); ok {
			log.Warn("refused a request", "path", r.URL.Path, "status", refusal.Status, "cause", refusal.Cause)
			http.Error(w, refusal.Cause, refusal.Status)
			return
		}
		if err != nil {
			log.Error("failed to answer", "path", r.URL.Path, "error", err)
			http.Error(w, "internal error: see the hook's log", http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Content-Length", strconv.Itoa(buffer.Len()))
		_, _ = w.Write(buffer.Bytes()) // A caller that has left applies nothing.
	}
}

func answerInto(buffer *bytes.Buffer, w http.ResponseWriter, r *http.Request, answer func(*http.Request, []byte) (any, error)) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	buffer.Reset()
	buffer.Grow(int(max(r.ContentLength, 0)) + bytes.MinRead)
	if _, err := buffer.ReadFrom(http.MaxBytesReader(w, r.Body, MaxRequestBytes)); err != nil {
		if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
			return errTooLarge
		}
		return Refuse(http.StatusBadRequest, "the body was cut short: %v", err)
	}
	response, err := answer(r, buffer.Bytes())
	if err != nil {
		return err
	}
	buffer.Reset()
	return json.MarshalWrite(buffer, response, encoding)
}
