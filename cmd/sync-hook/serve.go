package main

import (
	"context"
	"log/slog"
	"math"
	"net"
	"net/http"
	"runtime/debug"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/spf13/pflag"

	"github.com/etcd-hook/etcd-hook/internal/archive"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
	"github.com/etcd-hook/etcd-hook/metacontroller"
	"github.com/etcd-hook/etcd-hook/sync"
)

const serveHelp = `Usage: sync-hook serve [flags]

Serves POST /sync, /customize and /decorate, and GET /healthz, /readyz and /metrics.
On any address but loopback it needs a certificate and a token, since a caller can change etcd's membership.`

func serve(ctx context.Context, args []string, std streams) error {
	flags := pflag.NewFlagSet("serve", pflag.ContinueOnError)
	listen := flags.String("listen", "127.0.0.1:8080", "address to listen on")
	image := flags.String("image", "etcd-hook:"+version,
		"this program's image, for snapshot, restore and defragmentation Pods")
	certManager := flags.Bool("cert-manager", false,
		"let clusters use cert-manager; a DecoratorController must call /decorate for their Certificates")
	drain := flags.Duration("shutdown-delay", 0,
		"how long to go on serving after SIGTERM, while a Service takes this Pod out")
	var credentials metacontroller.CredentialFiles
	flags.StringVar(&credentials.CertFile, "tls-cert-file", "", "PEM certificate to serve; read again when it changes")
	flags.StringVar(&credentials.KeyFile, "tls-key-file", "", "its key")
	flags.StringVar(&credentials.TokenFile, "token-file", "",
		"file with the bearer token that callers must present; read again when it changes")
	if err := parse(flags, serveHelp, args, 0, std); err != nil {
		return err
	}
	listener, err := credentials.Listen(ctx, *listen)
	if err != nil {
		return err
	}

	given := debug.SetMemoryLimit(-1)
	debug.SetMemoryLimit(heapLimit(given))
	defer debug.SetMemoryLimit(given)

	log, metrics := slog.New(slog.NewJSONHandler(std.err, nil)), prometheus.NewRegistry()
	metrics.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	hook := sync.New(sync.Config{
		Etcd: etcd.NewClient(), ReadArchiver: archive.ReadReport, Image: *image, CertManager: *certManager,
		Now: time.Now, Log: log, Metrics: metrics,
	})
	server := &http.Server{
		Handler: metacontroller.NewHandler(hook, metacontroller.Options{
			Log: log, Metrics: metrics, Token: credentials.Token(),
		}),
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: 5 * time.Second, ReadTimeout: 15 * time.Second, WriteTimeout: 30 * time.Second,
		IdleTimeout: 2 * time.Minute, // longer than the caller's, so that it is the one to hang up
	}
	log.Info("serving", "address", listener.Addr().String(), "version", version)
	return serveUntil(ctx, server, listener, *drain)
}

// chartMemoryLimit is the container's limit in the chart's default values.
const chartMemoryLimit = 256 << 20

// heapLimit takes GOMEMLIMIT, which the chart sets to the container's limit, and returns what the collector aims for.
// It keeps a quarter back, because the container also pays for the program's code and the collector can run late.
func heapLimit(given int64) int64 {
	if given == math.MaxInt64 { // GOMEMLIMIT is not set.
		given = chartMemoryLimit
	}
	return given / 4 * 3
}

func serveUntil(ctx context.Context, server *http.Server, listener net.Listener, drain time.Duration) error {
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	server.SetKeepAlivesEnabled(false)
	time.Sleep(drain)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	return server.Shutdown(ctx)
}
