package metacontroller

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"testing/iotest"
)

// stall starts a request that announces the largest body and sends only a part. The function that it returns
// lets the read time out, and returns the answer.
func stall(t *testing.T, handler http.Handler, sent int) func() *httptest.ResponseRecorder {
	body, caller := io.Pipe()
	request, done := post(t, "/sync", body), make(chan *httptest.ResponseRecorder, 1)
	request.ContentLength = MaxRequestBytes
	go func() {
		done <- send(handler, request)
		_ = body.Close()
	}()
	_, _ = caller.Write(make([]byte, sent))
	_, _ = caller.Write(nil) // This returns once the handler has stored the part and asks for more.
	return func() *httptest.ResponseRecorder {
		_ = caller.CloseWithError(os.ErrDeadlineExceeded)
		return <-done
	}
}

func TestStalledCallersDoNotKeepOthersOut(t *testing.T) {
	for name, c := range map[string]struct{ callers, sent int }{
		"many that sent nothing":   {300, 0},
		"one that sent nearly all": {1, MaxRequestBytes - 1},
	} {
		t.Run(name, func(t *testing.T) {
			handler := handlerOf(answerEmpty, nil)
			var stalled []func() *httptest.ResponseRecorder
			for range c.callers {
				stalled = append(stalled, stall(t, handler, c.sent))
			}
			large := "{}" + strings.Repeat(" ", 16<<20-2)
			want(t, send(handler, post(t, "/sync", strings.NewReader(large))), http.StatusOK, "children")
			for _, timeOut := range stalled {
				want(t, timeOut(), http.StatusRequestTimeout, "no pause of 3s")
			}
		})
	}
}

func TestBodiesThatAreArrivingShareOneBudget(t *testing.T) {
	handler := handlerOf(answerEmpty, nil)
	timeOut := stall(t, handler, MaxRequestBytes-1)
	largest := "{}" + strings.Repeat(" ", MaxRequestBytes-2)
	want(t, send(handler, post(t, "/sync", strings.NewReader(largest))), http.StatusTooManyRequests, "busy")
	timeOut()
	want(t, send(handler, post(t, "/sync", strings.NewReader(largest))), http.StatusOK, "children")
}

func TestABodyMayArriveInPiecesOfAnySize(t *testing.T) {
	parent := `"` + strings.Repeat("0123456789", chunkSize/4) + `"`
	handler := handlerOf(func(request *SyncRequest[objects]) (*SyncResponse, error) {
		return &SyncResponse{Status: request.Parent}, nil
	}, nil)
	body := iotest.OneByteReader(strings.NewReader(`{"parent":` + parent + `}`))
	want(t, send(handler, post(t, "/sync", body)), http.StatusOK, parent)
}

// The caller never sends the rest, so only the connection's deadline can end this request.
func TestAStalledConnectionIsAnswered(t *testing.T) {
	server := httptest.NewServer(handlerOf(answerEmpty, nil))
	defer server.Close()
	body, caller := io.Pipe()
	defer func() { _ = caller.Close() }()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, server.URL+"/sync", body)
	if err != nil {
		t.Fatal(err)
	}
	response, err := server.Client().Do(request)
	if err != nil {
		t.Fatal(err)
	}
	if _ = response.Body.Close(); response.StatusCode != http.StatusRequestTimeout {
		t.Errorf("got %s", response.Status)
	}
}
