package metacontroller

import (
	"crypto/subtle"
	"log/slog"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

type middleware = func(http.Handler) http.Handler

func requireToken(token func() (string, error), log *slog.Logger) middleware {
	return func(next http.Handler) http.Handler {
		if token == nil {
			return next
		}
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			want, err := token()
			switch {
			case err != nil:
				log.Error("cannot read the token", "error", err)
				http.Error(w, "the hook cannot read its token", http.StatusInternalServerError)
			case subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+want)) != 1:
				w.Header().Set("WWW-Authenticate", "Bearer")
				http.Error(w, "the bearer token is missing or wrong", http.StatusUnauthorized)
			default:
				next.ServeHTTP(w, r)
			}
		})
	}
}

func newMeter(registry prometheus.Registerer) func(hook string) middleware {
	requests := promauto.With(registry).NewCounterVec(prometheus.CounterOpts{
		Name: "etcdhook_requests_total", Help: "Hook requests, by HTTP status.",
	}, []string{"hook", "code"})
	durations := promauto.With(registry).NewHistogramVec(prometheus.HistogramOpts{
		Name: "etcdhook_request_duration_seconds", Help: "Time to answer a hook request.",
		Buckets: prometheus.ExponentialBuckets(0.0005, 3, 10),
	}, []string{"hook"})
	return func(hook string) middleware {
		labels := prometheus.Labels{"hook": hook}
		return func(next http.Handler) http.Handler {
			return promhttp.InstrumentHandlerCounter(requests.MustCurryWith(labels),
				promhttp.InstrumentHandlerDuration(durations.MustCurryWith(labels), next))
		}
	}
}
