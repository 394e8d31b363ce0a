package agent

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"os"
	"strings"
	"time"

	"google.golang.org/grpc"

	"github.com/etcd-hook/etcd-hook/internal/archive"
	"github.com/etcd-hook/etcd-hook/internal/task"
)

func (a Agent) archive(ctx context.Context, work task.Archive) error {
	folder, err := a.folder(work.Destination, work.Path)
	if err != nil {
		return err
	}
	if work.Encrypt && folder.Key == nil {
		return errors.New("the encryption key is empty; make one with age-keygen")
	}
	archiver := &archive.Archiver{
		Folder: folder, Archive: work, Log: slog.New(slog.NewJSONHandler(os.Stderr, nil)),
		Dial:         func() (*grpc.ClientConn, error) { return a.dialForStream(work.Endpoint) },
		AuthRevision: func(ctx context.Context) (int64, error) { return a.authRevision(ctx, work.Endpoint) },
	}
	reports := http.NewServeMux()
	reports.HandleFunc("GET "+task.ReportPath, func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(archiver.Report())
	})
	_, stop, err := serve(ctx, work.Listen, reports)
	if err != nil {
		return err
	}
	defer stop()
	archiver.Run(ctx)
	return nil
}

func (a Agent) authRevision(ctx context.Context, endpoint string) (int64, error) {
	if !strings.HasPrefix(endpoint, "https:") { // Auth needs TLS.
		return 0, nil
	}
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	metrics, err := a.readMetrics(ctx, endpoint)
	if err != nil {
		return 0, err
	}
	return metrics.AuthRevision, nil
}
