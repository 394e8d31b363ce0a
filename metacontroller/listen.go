package metacontroller

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"sync"
	"time"
)

const (
	minTokenLength = 16
	// rereadAfter lets a changed Secret take effect without a restart.
	rereadAfter = 2 * time.Second
)

// CredentialFiles names the files with which the hook serves TLS and authenticates its callers.
type CredentialFiles struct{ CertFile, KeyFile, TokenFile string }

// Listen opens the address, and refuses one that others can reach unless it has both TLS and a token.
func (f CredentialFiles) Listen(ctx context.Context, address string) (net.Listener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("--listen: %w", err)
	}
	if (f.CertFile == "") != (f.KeyFile == "") {
		return nil, errors.New("--tls-cert-file and --tls-key-file go together")
	}
	if !resolved.IP.IsLoopback() && (f.CertFile == "" || f.TokenFile == "") {
		return nil, fmt.Errorf(
			"%s is not a loopback address, so it needs --tls-cert-file, --tls-key-file and --token-file", address)
	}
	if token := f.Token(); token != nil {
		if _, err := token(); err != nil {
			return nil, err
		}
	}
	certificate := reread(f.readCertificate)
	if _, err := certificate(); err != nil && f.CertFile != "" {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", resolved.String())
	if err != nil || f.CertFile == "" {
		return listener, err
	}
	// HTTP/1.1 only: with HTTP/2, one connection would carry every call to one replica.
	return tls.NewListener(listener, &tls.Config{
		MinVersion:     tls.VersionTLS12,
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return certificate() },
	}), nil
}

func (f CredentialFiles) readCertificate() (*tls.Certificate, error) {
	pair, err := tls.LoadX509KeyPair(f.CertFile, f.KeyFile)
	if err != nil {
		return nil, fmt.Errorf("--tls-cert-file and --tls-key-file: %w", err)
	}
	return &pair, nil
}

// Token returns the function for Options.Token.
func (f CredentialFiles) Token() func() (string, error) {
	if f.TokenFile == "" {
		return nil
	}
	return reread(func() (string, error) {
		data, err := os.ReadFile(f.TokenFile)
		if err != nil {
			return "", fmt.Errorf("--token-file: %w", err)
		}
		token := strings.TrimSpace(string(data))
		if len(token) < minTokenLength {
			return "", fmt.Errorf("--token-file: the token must have at least %d characters", minTokenLength)
		}
		return token, nil
	})
}

// reread caches what read returns, for a moment.
func reread[T any](read func() (T, error)) func() (T, error) {
	var (
		mu    sync.Mutex
		value T
		err   error
		at    time.Time
	)
	return func() (T, error) {
		mu.Lock()
		defer mu.Unlock()
		if time.Since(at) > rereadAfter {
			value, err = read()
			at = time.Now()
		}
		return value, err
	}
}
