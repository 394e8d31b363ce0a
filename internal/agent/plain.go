package agent

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/etcd-hook/etcd-hook/internal/task"
)

// etcd could listen without TLS itself, but that port would be open to all until auth is turned on, and again after a
// restore. Even with auth on, its JSON gateway may pass a stranger's request on under its own certificate, which may
// list members and grant leases. So a proxy has the port, and lets through only logins and what has a login's token.

// openPaths need no token. Clients ask for the version before they log in, and the metrics port tells it too.
var openPaths = []string{
	"/etcdserverpb.Auth/Authenticate", "/v3/auth/authenticate", "/v3beta/auth/authenticate", "/version", "/health",
}

// drainTime is a little longer than etcd gives its clients when it stops.
const drainTime = 8 * time.Second

func servePlain(ctx context.Context, work task.PlainProxy) error {
	tokenKey, err := os.ReadFile(work.TokenKeyFile)
	if err != nil {
		return err
	}
	server := &http.Server{
		Addr: work.Listen, Handler: requireToken(tokenKey, forwardToEtcd(work)), Protocols: &http.Protocols{},
		ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 10 * time.Minute, ErrorLog: log.New(io.Discard, "", 0),
		HTTP2: &http.HTTP2Config{MaxConcurrentStreams: 1 << 20, SendPingTimeout: time.Minute},
	}
	server.Protocols.SetHTTP1(true)
	server.Protocols.SetUnencryptedHTTP2(true)
	failed := make(chan error, 1)
	go func() { failed <- server.ListenAndServe() }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTime)
	defer cancel()
	_ = server.Shutdown(draining) // A watch that outlasts it ends with the process.
	return nil
}

func requireToken(key []byte, next http.Handler) http.Handler {
	parser := jwt.NewParser(jwt.WithValidMethods([]string{"HS256"}))
	signed := func(token string) bool {
		_, err := parser.Parse(strings.TrimPrefix(token, "Bearer "), func(*jwt.Token) (any, error) { return key, nil })
		return err == nil
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		tokens := slices.Concat(r.Header.Values(rpctypes.TokenFieldNameGRPC),
			r.Header.Values(rpctypes.TokenFieldNameSwagger))
		switch {
		case slices.Contains(openPaths, r.URL.EscapedPath()), len(tokens) > 0 && signed(tokens[0]):
			next.ServeHTTP(w, r)
		case len(tokens) == 0:
			refuse(w, r, http.StatusBadRequest, rpctypes.ErrGRPCUserEmpty)
		default:
			refuse(w, r, http.StatusUnauthorized, rpctypes.ErrGRPCInvalidAuthToken)
		}
	})
}

func forwardToEtcd(work task.PlainProxy) http.Handler {
	proxy := &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme, r.Out.URL.Host = "https", work.Etcd
			if r.Out.Body != nil && isGRPC(r.In.Header) {
				// Closing the proxy's own wrapper ends no read, so a stream that etcd has ended would hang.
				r.Out.Body = r.In.Body
			}
			// With these, etcd never takes the common name of the proxy's or the gateway's certificate for the user.
			r.Out.Header.Set("Grpcgateway-Accept", "*/*")
			if r.Out.Header.Get("Accept") == "" {
				r.Out.Header.Set("Accept", "*/*")
			}
		},
		Transport: &http.Transport{
			ForceAttemptHTTP2: true, DisableCompression: true,
			TLSHandshakeTimeout: 2 * time.Second, // While etcd starts or stops, it takes connections and says nothing.
			TLSClientConfig: &tls.Config{
				InsecureSkipVerify: true, // It is the same Pod, over loopback.
				GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
					pair, err := tls.LoadX509KeyPair(work.CertFile, work.KeyFile) // It is renewed in place.
					return &pair, err
				},
			},
		},
		FlushInterval: -1,
		ErrorLog:      log.New(io.Discard, "", 0),
		ErrorHandler: func(w http.ResponseWriter, r *http.Request, err error) {
			w.Header().Set("Connection", "close") // The client dials the Service again, and may get another member.
			refuse(w, r, http.StatusServiceUnavailable, status.Errorf(codes.Unavailable, "reaching etcd: %v", err))
		},
		ModifyResponse: endWithStatus,
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).EnableFullDuplex() // A watch goes on reading while it answers.
		proxy.ServeHTTP(w, r)
	})
}

// endWithStatus has a gRPC stream that breaks off end as Unavailable, which clients retry. The proxy would otherwise
// reset it, and a client takes that for a final error, and gives up its watch.
func endWithStatus(response *http.Response) error {
	if isGRPC(response.Header) {
		response.Body = grpcBody{response.Body, response}
	}
	return nil
}

type grpcBody struct {
	io.ReadCloser
	response *http.Response
}

func (b grpcBody) Read(into []byte) (int, error) {
	count, err := b.ReadCloser.Read(into)
	if err != nil && err != io.EOF {
		b.response.Trailer = http.Header{}
		setStatus(b.response.Trailer, status.New(codes.Unavailable, "etcd has closed the connection"))
		err = io.EOF
	}
	return count, err
}

func isGRPC(header http.Header) bool {
	return strings.HasPrefix(header.Get("Content-Type"), "application/grpc")
}

func setStatus(header http.Header, result *status.Status) {
	header.Set("Grpc-Status", fmt.Sprint(uint32(result.Code())))
	header.Set("Grpc-Message", result.Message())
}

// refuse answers as etcd would, since clients go by its errors to log in again.
func refuse(w http.ResponseWriter, r *http.Request, httpStatus int, err error) {
	refusal := status.Convert(err)
	if isGRPC(r.Header) {
		w.Header().Set("Content-Type", "application/grpc")
		setStatus(w.Header(), refusal)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(httpStatus)
	_ = json.NewEncoder(w).Encode(struct {
		Error   string     `json:"error"`
		Code    codes.Code `json:"code"`
		Message string     `json:"message"`
	}{refusal.Message(), refusal.Code(), refusal.Message()})
}
