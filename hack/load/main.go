// Command load drives bin/sync-hook alone with many parents, and prints what it holds on to.
// All traffic is on loopback.
// It needs Linux, where all of 127.0.0.0/8 is.
package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"
)

const hookAddress = "127.0.0.1:18080"

var (
	parents  = flag.Int("parents", 1000, "clusters at any time; a tenth are replaced by new ones each minute")
	period   = flag.Duration("period", 5*time.Second, "how often each is synced")
	duration = flag.Duration("for", 10*time.Minute, "how long")
)

func main() {
	flag.Parse()
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	template, err := readGzip("testdata/captured/3-members_10-keys_plain_rest.json.gz")
	if err != nil {
		return err
	}
	fleet, err := newFleet(ctx, template, *parents)
	if err != nil {
		return err
	}
	hook := exec.CommandContext(ctx, "bin/sync-hook", "serve", "--listen", hookAddress)
	if err := hook.Start(); err != nil {
		return err
	}
	defer func() { _ = hook.Process.Kill() }()
	time.Sleep(time.Second)
	http.DefaultTransport.(*http.Transport).MaxIdleConnsPerHost = 20

	fmt.Println("minute\tresident MiB\tgoroutines\topen files\tclusters in metrics")
	began, pace := time.Now(), time.NewTicker(*period/time.Duration(*parents))
	for minute := 0; time.Since(began) < *duration; minute++ {
		if err := sample(ctx, strconv.Itoa(minute)); err != nil {
			return err
		}
		var workers errgroup.Group
		workers.SetLimit(20)
		for i := 0; time.Since(began) < time.Duration(minute+1)*time.Minute; i++ {
			<-pace.C
			workers.Go(func() error { return sync(ctx, fleet.request(i%*parents)) })
		}
		if err := workers.Wait(); err != nil {
			return err
		}
		fleet.replaceTenth(minute)
	}
	if err := sample(ctx, "end"); err != nil {
		return err
	}
	time.Sleep(2 * time.Minute)
	return sample(ctx, "2 idle")
}

func sync(ctx context.Context, request []byte) error {
	answer, err := call(ctx, http.MethodPost, "/sync", request)
	if err == nil && !bytes.Contains(answer, []byte(`"readyMembers":3`)) {
		log.Printf("a cluster was not seen whole: %.200s", answer)
	}
	return err
}

func sample(ctx context.Context, when string) error {
	metrics, err := call(ctx, http.MethodGet, "/metrics", nil)
	if err != nil {
		return err
	}
	value := func(name string) float64 {
		sample := regexp.MustCompile(`(?m)^` + name + ` (.*)$`).FindSubmatch(metrics)[1]
		number, _ := strconv.ParseFloat(string(sample), 64)
		return number
	}
	fmt.Printf("%s\t%.0f\t%.0f\t%.0f\t%d\n", when, value("process_resident_memory_bytes")/(1<<20),
		value("go_goroutines"), value("process_open_fds"),
		bytes.Count(metrics, []byte("etcdhook_ready_members{")))
	return nil
}

func call(ctx context.Context, method, path string, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, "http://"+hookAddress+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	return io.ReadAll(response.Body)
}

func readGzip(path string) ([]byte, error) {
	packed, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(reader)
}
