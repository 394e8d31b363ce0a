package archive

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"time"

	"github.com/etcd-hook/etcd-hook/internal/task"
)

const (
	// reportTimeout is short, because a sync waits for it.
	reportTimeout  = 400 * time.Millisecond
	maxReportBytes = 64 << 10
)

// ReadReport asks the archiver at an address.
func ReadReport(ctx context.Context, address string) (report task.Archived, err error) {
	ctx, cancel := context.WithTimeout(ctx, reportTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+task.ReportPath, nil)
	if err != nil {
		return report, err
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request) // It follows no redirect.
	if err != nil {
		return report, err
	}
	defer func() { _ = response.Body.Close() }()
	err = json.NewDecoder(io.LimitReader(response.Body, maxReportBytes)).Decode(&report)
	return report, err
}
