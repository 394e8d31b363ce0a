package metacontroller

import (
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"runtime/debug"
	"strconv"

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
	router.Method(http.MethodGet, "/metrics",
		promhttp.HandlerFor(options.Metrics, promhttp.HandlerOpts{DisableCompression: true}))

	measure, memory := newMeter(options.Metrics), newBudgets()
	serve := func(name string, answer answerFunc) {
		router.With(measure(name), requireToken(options.Token, options.Log)).
			Post("/"+name, respond(options.Log, memory, answer))
	}
	serve("sync", func(r *http.Request, body body) (any, error) {
		request, err := decodeSync[O](r, body)
		if err != nil {
			return nil, err
		}
		return hook.Sync(r.Context(), request)
	})
	serve("customize", func(_ *http.Request, body body) (any, error) {
		var request CustomizeRequest
		if err := body.decode(&request); err != nil {
			return nil, err
		}
		return hook.Customize(&request)
	})
	serve("decorate", func(_ *http.Request, body body) (any, error) {
		var request DecorateRequest[O]
		if err := body.decode(&request); err != nil {
			return nil, err
		}
		return hook.Decorate(&request)
	})
	return router
}

func decodeSync[O any](r *http.Request, body body) (*SyncRequest[O], error) {
	var request SyncRequest[O]
	for name, values := range r.URL.Query() {
		// A misspelt dry run must not turn into a real one.
		dryRun, err := strconv.ParseBool(values[0])
		if name != "dryRun" || err != nil {
			return nil, Refuse(http.StatusBadRequest, "the only query parameter is dryRun, which is true or false")
		}
		request.DryRun = dryRun
	}
	if err := body.decode(&request); err != nil {
		return nil, err
	}
	if !request.Controller.speaksV2() {
		return nil, Refuse(http.StatusBadRequest, "set hooks.sync.version to v2 in the CompositeController: "+
			"v1 drops the related objects that keep volumes from being deleted")
	}
	return &request, nil
}

// answerFunc returns what is to be encoded as the answer.
type answerFunc func(*http.Request, body) (any, error)

// respond writes nothing until the whole answer is encoded: part of a 200 would delete the children that it lacks.
func respond(log *slog.Logger, memory budgets, answer answerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		encoded := &spool{share: &share{budget: memory.working}}
		defer encoded.free()
		body, err := memory.receive(w, r, encoded.share)
		if err == nil {
			err = answerInto(encoded, r, body, answer)
		}
		refusal, refused := errors.AsType[*Refusal](err)
		switch {
		case errors.Is(err, errBusy):
			w.Header().Set("Retry-After", "1")
			http.Error(w, errBusy.Cause, errBusy.Status)
		case refused:
			log.Warn("refused a request", "path", r.URL.Path, "status", refusal.Status, "cause", refusal.Cause)
			http.Error(w, refusal.Cause, refusal.Status)
		case err != nil:
			log.Error("failed to answer", "path", r.URL.Path, "error", err)
			http.Error(w, "internal error: see the hook's log", http.StatusInternalServerError)
		default:
			w.Header().Set("Content-Type", "application/json")
			w.Header().Set("Content-Length", strconv.Itoa(encoded.size))
			// The request is garbage by now, so a caller who is slow to read holds only the answer's share.
			encoded.share.shrinkTo(encoded.size)
			_ = encoded.writeTo(w) // A caller that has left applies nothing.
		}
	}
}

func answerInto(encoded *spool, r *http.Request, body body, answer answerFunc) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	response, err := answer(r, body)
	if err != nil {
		return err
	}
	err = json.MarshalWrite(encoded, response, encoding)
	if errors.Is(err, errSpoolFull) {
		return tooLarge("the answer would be over the limit of %d MiB", MaxRequestBytes>>20)
	}
	return err
}
