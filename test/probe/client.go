package main

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	"go.etcd.io/etcd/client/pkg/v3/transport"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"
)

// longestRun ends a writer whose test has gone away.
const longestRun = 50 * time.Minute

// tlsFor trusts the mounted CA, and presents the certificate in dir, if any.
func tlsFor(url, dir string) (*tls.Config, error) {
	if !strings.HasPrefix(url, "https://") {
		return nil, nil
	}
	info := transport.TLSInfo{TrustedCAFile: "/tls/ca.crt", Logger: zap.NewNop()}
	if dir != "" {
		info.CertFile, info.KeyFile = dir+"/tls.crt", dir+"/tls.key"
	}
	return info.ClientConfig()
}

func connect(endpoint string) (*clientv3.Client, error) {
	config, err := tlsFor(endpoint, "/tls")
	if err != nil {
		return nil, err
	}
	return clientv3.New(clientv3.Config{Endpoints: []string{endpoint}, TLS: config, Logger: zap.NewNop()})
}

// write ENDPOINT puts keys until its input closes, then looks for each acknowledged one on every voter.
func write(args []string) error {
	ctx, stop := context.WithTimeout(context.Background(), longestRun)
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		stop()
	}()
	client, err := connect(args[0])
	if err != nil {
		return err
	}
	var acknowledged []string
	var stall time.Duration
	prefix, last := fmt.Sprintf("written/%d/", os.Getpid()), time.Now()
	for i := 0; ctx.Err() == nil; i++ {
		attempt, cancel := context.WithTimeout(ctx, 500*time.Millisecond)
		_, err := client.Put(attempt, prefix+strconv.Itoa(i), "x")
		cancel()
		if err == nil {
			if acknowledged = append(acknowledged, prefix+strconv.Itoa(i)); len(acknowledged) == 1 {
				fmt.Println("writing")
				last = time.Now()
			}
			stall, last = max(stall, time.Since(last)), time.Now()
		} else if fresh, err := connect(args[0]); err == nil { // The Service may pick another member.
			_ = client.Close()
			client = fresh
		}
		time.Sleep(20 * time.Millisecond)
	}
	lost, err := countLost(client, prefix, acknowledged)
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(map[string]int{
		"acknowledged": len(acknowledged), "lost": lost, "stallMilliseconds": int(stall.Milliseconds()),
	})
}

func countLost(client *clientv3.Client, prefix string, acknowledged []string) (int, error) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	list, err := client.MemberList(ctx)
	if err != nil {
		return 0, err
	}
	lost := 0
	for _, member := range list.Members {
		if member.IsLearner {
			continue
		}
		direct, err := connect(member.ClientURLs[0])
		if err != nil {
			return 0, err
		}
		found, err := direct.Get(ctx, prefix, clientv3.WithPrefix(), clientv3.WithKeysOnly())
		if err != nil {
			return 0, fmt.Errorf("%s: %w", member.Name, err)
		}
		has := map[string]bool{}
		for _, kv := range found.Kvs {
			has[string(kv.Key)] = true
		}
		for _, key := range acknowledged {
			if !has[key] {
				lost++
			}
		}
	}
	return lost, nil
}

// fill ENDPOINT MIB puts that much under fill/.
func fill(args []string) error {
	mebibytes, err := strconv.Atoi(args[1])
	if err != nil {
		return err
	}
	client, err := connect(args[0])
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Minute)
	defer cancel()
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(4)
	value := strings.Repeat("0123456789abcdef", 128<<10/16)
	for i := range mebibytes * 8 {
		group.Go(func() error {
			_, err := client.Put(ctx, "fill/"+strconv.Itoa(i), value)
			return err
		})
	}
	return group.Wait()
}

// churn ENDPOINT BYTES TIMES-A-SECOND SECONDS overwrites a few keys, and fails at the first write that is refused.
func churn(args []string) error {
	var size, rate, seconds int
	if _, err := fmt.Sscan(strings.Join(args[1:], " "), &size, &rate, &seconds); err != nil {
		return err
	}
	client, err := connect(args[0])
	if err != nil {
		return err
	}
	value, began := strings.Repeat("x", size), time.Now()
	for i := range rate * seconds {
		time.Sleep(time.Until(began.Add(time.Duration(i) * time.Second / time.Duration(rate))))
		ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
		_, err := client.Put(ctx, "churn/"+strconv.Itoa(i%3), value)
		cancel()
		// Others come with any change of leader.
		if errors.Is(err, rpctypes.ErrNoSpace) || errors.Is(err, context.DeadlineExceeded) {
			return fmt.Errorf("write %d: %w", i+1, err)
		}
	}
	fmt.Printf("%d writes in %s\n", rate*seconds, time.Since(began).Round(time.Second))
	return nil
}

// post URL CERTIFICATE-DIR BODY [TOKEN] prints the status and body of the answer. An empty body makes it a GET.
func post(args []string) error {
	config, err := tlsFor(args[0], args[1])
	if err != nil {
		return err
	}
	method := http.MethodPost
	if args[2] == "" {
		method = http.MethodGet
	}
	request, err := http.NewRequestWithContext(context.Background(), method, args[0], strings.NewReader(args[2]))
	if err != nil {
		return err
	}
	if len(args) > 3 {
		request.Header.Set("Authorization", args[3])
	}
	response, err := (&http.Client{Timeout: 5 * time.Second,
		Transport: &http.Transport{TLSClientConfig: config}}).Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	fmt.Println(response.Status)
	_, err = io.Copy(os.Stdout, response.Body)
	return err
}

// put ENDPOINT CERTIFICATE-DIR KEY [USER PASSWORD] writes a key by gRPC, and prints the URLs that it discovers.
func put(args []string) error {
	config, err := tlsFor(args[0], args[1])
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	login := make([]string, 2)
	copy(login, args[3:])
	client, err := clientv3.New(clientv3.Config{
		Endpoints: args[:1], TLS: config, Username: login[0], Password: login[1], Context: ctx, Logger: zap.NewNop(),
	})
	if err != nil {
		return err
	}
	if _, err := client.Put(ctx, args[2], "x"); err != nil {
		return err
	}
	if err := client.Sync(ctx); err != nil {
		return err
	}
	fmt.Println("written;", client.Endpoints())
	return nil
}

// dial ADDRESS NAME NEWEST-TLS shakes hands with a server that must have that name. The version is 2 or 3.
func dial(args []string) error {
	config, err := tlsFor("https://", "/tls")
	if err != nil {
		return err
	}
	config.ServerName = args[1]
	config.MaxVersion = map[string]uint16{"2": tls.VersionTLS12, "3": tls.VersionTLS13}[args[2]]
	_, err = (&tls.Dialer{NetDialer: &net.Dialer{Timeout: 5 * time.Second}, Config: config}).Dial("tcp", args[0])
	if err == nil {
		fmt.Println("connected")
	}
	return err
}
