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

// Door names the files that keep strangers from calling the hook.
type Door struct{ CertFile, KeyFile, TokenFile string }

// Listen opens the address, and refuses one that others can reach unless the door is locked.
func (d Door) Listen(ctx context.Context, address string) (net.Listener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("--listen: %w", err)
	}
	if (d.CertFile == "") != (d.KeyFile == "") {
		return nil, errors.New("--tls-cert-file and --tls-key-file go together")
	}
	if !resolved.IP.IsLoopback() && (d.CertFile == "" || d.TokenFile == "") {
		return nil, fmt.Errorf("%s is not a loopback address, so it needs --tls-cert-file, --tls-key-file and --token-file", address)
	}
	if token := d.Token(); token != nil {
		if _, err := token(); err != nil {
			return nil, err
		}
	}
	certificate := reread(d.readCertificate)
	if _, err := certificate(); err != nil && d.CertFile != "" {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", resolved.String())
	if err != nil || d.CertFile == "" {
		return listener, err
	}
	// HTTP/1.1 only: with HTTP/2, one connection would carry every call to one replica.
	return tls.NewListener(listener, &tls.Config{
		MinVersion:     tls.VersionTLS12,
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return certificate() },
	}), nil
}

func (d Door) readCertificate() (*tls.Certificate, error) {
	pair, err := tls.LoadX509KeyPair(d.CertFile, d.KeyFile)
	if err != nil {
		return nil, fmt.Errorf("--tls-cert-file and --tls-key-file: %w", err)
	}
	return &pair, nil
}

// Token returns the function for Options.Token.
func (d Door) Token() func() (string, error) {
	if d.TokenFile == "" {
		return nil
	}
	return reread(func() (string, error) {
		data, err := os.ReadFile(d.TokenFile)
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
