package store

import (
	"bytes"
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/md5"
	"crypto/sha256"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
)

const (
	googleEndpoint = "https://storage.googleapis.com"
	// staticKey serves as the access key, the secret key and the session token.
	staticKey = "key-for-tests"
)

// fakeS3 checks signatures and checksums as S3 does. It keeps no contents, so that a test can measure the client.
type fakeS3 struct {
	region  string
	corrupt bool // Every upload is altered on its way.
	moved   bool // The bucket is served by another host.

	mu       sync.Mutex
	hosts    []string
	received int64
	visible  bool
	unclosed bool // A multipart upload was started, and neither completed nor aborted.
}

func (f *fakeS3) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.hosts = append(f.hosts, r.Host)
	query := r.URL.Query()
	w.Header().Set("ETag", `"tag"`)
	w.Header().Set("Last-Modified", "Fri, 01 Jan 2027 00:00:00 GMT")
	var answer string
	switch {
	case f.moved:
		w.Header().Set("Location", "http://elsewhere.example/")
		w.WriteHeader(http.StatusTemporaryRedirect)
		answer = "<Error><Code>TemporaryRedirect</Code></Error>"
	case query.Has("location") && signedFor(r, "us-east-1"):
		answer = "<LocationConstraint>" + f.region + "</LocationConstraint>"
	case !signedFor(r, f.region):
		w.WriteHeader(http.StatusForbidden)
		answer = "<Error><Code>SignatureDoesNotMatch</Code></Error>"
	case r.Method == http.MethodPut && !f.receive(r):
		w.WriteHeader(http.StatusBadRequest)
		answer = "<Error><Code>BadDigest</Code></Error>"
	case r.Method == http.MethodPut:
		f.visible = f.visible || !query.Has("uploadId")
	case r.Method == http.MethodPost && query.Has("uploads"):
		f.unclosed = true
		answer = "<InitiateMultipartUploadResult><UploadId>1</UploadId></InitiateMultipartUploadResult>"
	case r.Method == http.MethodPost:
		f.visible, f.unclosed = true, false
		answer = "<CompleteMultipartUploadResult><Bucket>backups</Bucket></CompleteMultipartUploadResult>"
	case r.Method == http.MethodDelete:
		f.unclosed = false
		w.WriteHeader(http.StatusNoContent)
	default:
		answer = "<ListBucketResult></ListBucketResult>"
	}
	_, _ = io.WriteString(w, answer)
}

// receive reports whether an upload matches its Content-MD5.
func (f *fakeS3) receive(r *http.Request) bool {
	sum := md5.New()
	n, err := io.Copy(sum, r.Body)
	if f.received += n; f.corrupt {
		sum.Write([]byte{1})
	}
	return err == nil && r.Header.Get("Content-Md5") == base64.StdEncoding.EncodeToString(sum.Sum(nil))
}

var authorization = regexp.MustCompile(`Credential=[^/]+/([^,]+), ?SignedHeaders=([^,]+), ?Signature=(\w+)`)

// signedFor checks a signature of version 4 against the request as it arrived.
func signedFor(r *http.Request, region string) bool {
	match := authorization.FindStringSubmatch(r.Header.Get("Authorization"))
	if match == nil || !strings.Contains(match[1], "/"+region+"/s3/") {
		return false
	}
	scope, names, signature := match[1], match[2], match[3]
	lines := []string{r.Method, r.URL.EscapedPath(), r.URL.Query().Encode()}
	r.Header.Set("Host", r.Host)
	for name := range strings.SplitSeq(names, ";") {
		lines = append(lines, name+":"+r.Header.Get(name))
	}
	digest := sha256.Sum256([]byte(strings.Join(append(lines, "", names, r.Header.Get("X-Amz-Content-Sha256")), "\n")))
	text := fmt.Sprintf("AWS4-HMAC-SHA256\n%s\n%s\n%x", r.Header.Get("X-Amz-Date"), scope, digest)
	key := []byte("AWS4" + staticKey)
	for _, part := range append(strings.Split(scope, "/"), text) {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(part))
		key = mac.Sum(nil)
	}
	return signature == fmt.Sprintf("%x", key)
}

// open returns a store with static credentials whose every connection goes to the fake on loopback.
// The endpoint's name is never resolved or dialled.
func (f *fakeS3) open(t *testing.T, location v1alpha1.S3Location) Store {
	t.Helper()
	f.region = cmp.Or(f.region, "us-east-1")
	server := httptest.NewServer(f)
	t.Cleanup(server.Close)
	dial := func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "tcp", server.Listener.Addr().String())
	}
	transport := &http.Transport{DialContext: dial, DialTLSContext: dial, TLSClientConfig: &tls.Config{}}
	location.Bucket, location.CredentialsSecretRef = cmp.Or(location.Bucket, "backups"), &v1alpha1.NameRef{Name: "s3"}
	files, err := bucketOver(transport, &location, func(name string) string {
		if strings.HasPrefix(name, "AWS_") {
			return staticKey
		}
		return ""
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

type zeros struct{}

func (zeros) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

func TestOnlyTheNamedHostIsCalled(t *testing.T) {
	const private = "bucket.vpce-0a1b-2c3d.s3.eu-west-1.vpce.amazonaws.com"
	type location = v1alpha1.S3Location
	for _, c := range []struct {
		location
		region string // where the bucket is
	}{
		{location{Endpoint: "https://s3.amazonaws.com"}, "us-east-1"},
		{location{Endpoint: "https://s3.amazonaws.com"}, "eu-west-1"},
		{location{Endpoint: "https://s3.amazonaws.com", Region: "eu-west-1"}, "eu-west-1"},
		{location{Endpoint: "https://s3-external-1.amazonaws.com"}, "us-east-1"},
		{location{Endpoint: "https://s3.eu-west-1.amazonaws.com"}, "eu-west-1"},
		{location{Endpoint: "http://s3.eu-west-1.amazonaws.com"}, "eu-west-1"},
		{location{Endpoint: "https://s3.eu-west-1.amazonaws.com:8443"}, "eu-west-1"},
		{location{Endpoint: "https://s3.eu-west-1.amazonaws.com", ForcePathStyle: true}, "eu-west-1"},
		{location{Endpoint: "https://s3.eu-west-1.amazonaws.com", Bucket: "with.dots"}, "eu-west-1"},
		{location{Endpoint: "https://s3.eu-west-1.amazonaws.com", Region: "eu-west-2"}, "eu-west-2"},
		{location{Endpoint: "https://s3-eu-west-1.amazonaws.com"}, "eu-west-1"},
		{location{Endpoint: "https://s3.xx-future-1.amazonaws.com"}, "xx-future-1"},
		{location{Endpoint: "https://s3.cn-north-1.amazonaws.com.cn"}, "cn-north-1"},
		{location{Endpoint: "https://s3.dualstack.eu-west-1.amazonaws.com"}, "eu-west-1"},
		{location{Endpoint: "https://s3-fips.us-east-2.amazonaws.com"}, "us-east-2"},
		{location{Endpoint: "https://s3-fips.dualstack.us-east-2.amazonaws.com"}, "us-east-2"},
		{location{Endpoint: "https://" + private}, "eu-west-1"},
		{location{Endpoint: googleEndpoint}, "europe-west1"},
		{location{Endpoint: "http://s3.example:9000"}, "home"},
	} {
		t.Run(c.Endpoint, func(t *testing.T) {
			server := &fakeS3{region: c.region}
			files, ctx := server.open(t, c.location), t.Context()
			putErr := files.Put(ctx, "a/b c", strings.NewReader("abc"))
			_, listErr := files.List(ctx, "a")
			data, openErr := files.Open(ctx, "a/b c")
			if err := errors.Join(putErr, listErr, openErr, files.Delete(ctx, "a/b c")); err != nil {
				t.Fatal(err)
			}
			_ = data.Close()
			_, named, _ := strings.Cut(c.Endpoint, "://")
			for _, host := range slices.Compact(server.hosts) {
				if host != named && (c.ForcePathStyle || host != "backups."+named) {
					t.Errorf("it called %s", host)
				}
			}
		})
	}
}

func TestAnUploadHoldsOnePartInMemory(t *testing.T) {
	const size = 6*partSize + 1
	for _, endpoint := range []string{googleEndpoint, "https://s3.amazonaws.com", "http://s3.example"} {
		server := &fakeS3{}
		files := server.open(t, v1alpha1.S3Location{Endpoint: endpoint})
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		err := files.Put(t.Context(), "file", io.LimitReader(zeros{}, size))
		runtime.ReadMemStats(&after)
		if err != nil || !server.visible || server.received != size {
			t.Errorf("%s: %d bytes arrived: %v", endpoint, server.received, err)
		}
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 3*partSize {
			t.Errorf("%s: allocated %d MiB", endpoint, allocated>>20)
		}
	}
}

func TestABadStreamNeverBecomesAFile(t *testing.T) {
	broken := iotest.ErrReader(errors.New("broken"))
	for _, size := range []int64{100, partSize, partSize + 100} {
		content := make([]byte, size+1)
		first := func(n int64) io.Reader { return bytes.NewReader(content[:n]) }
		for name, c := range map[string]struct {
			data    io.Reader
			corrupt bool
			cause   string
		}{
			"fails midway":       {data: io.MultiReader(first(size-1), broken), cause: "broken"},
			"fails at its end":   {data: io.MultiReader(first(size), broken), cause: "broken"},
			"altered on the way": {data: first(size), corrupt: true, cause: "BadDigest"},
		} {
			server := &fakeS3{corrupt: c.corrupt}
			err := server.open(t, v1alpha1.S3Location{Endpoint: googleEndpoint}).Put(t.Context(), "file", c.data)
			if err == nil || !strings.Contains(err.Error(), c.cause) || server.visible || server.unclosed {
				t.Errorf("%d bytes, %s: visible %t, parts left %t: %v", size, name, server.visible,
					server.unclosed, err)
			}
		}
	}
}

func TestARedirectIsExplainedAndNotFollowed(t *testing.T) {
	server := &fakeS3{moved: true}
	files := server.open(t, v1alpha1.S3Location{Endpoint: "https://s3.eu-west-1.amazonaws.com"})
	err := files.Delete(t.Context(), "file")
	if err == nil || !strings.Contains(err.Error(), "set s3.endpoint") || len(server.hosts) != 1 {
		t.Errorf("it called %v: %v", server.hosts, err)
	}
}
