package store

import (
	"bytes"
	"cmp"
	"context"
	"crypto/md5"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"strings"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/internal/task"
)

const googleScope = "https://www.googleapis.com/auth/devstorage.read_write"

// googleBucket makes four calls of the JSON API itself. Google's client for them brings gRPC's xDS and Cloud
// Monitoring with it, and every new member's start waits for a copy of this program.
type googleBucket struct {
	client         *http.Client
	endpoint, name string
}

func newGoogleBucket(location *v1alpha1.GCSLocation, getenv func(string) string) (Store, error) {
	ctx := context.Background()
	var tokens oauth2.TokenSource
	if location.CredentialsSecretRef == nil {
		found, err := google.FindDefaultCredentials(ctx, googleScope)
		if err != nil {
			return nil, fmt.Errorf("gcs has no credentialsSecretRef, and there is no workload identity: %w", err)
		}
		tokens = found.TokenSource
	} else {
		// Other kinds of credentials can name a file to send, or a program to run.
		account, err := google.JWTConfigFromJSON([]byte(getenv(task.GoogleCredentials)), googleScope)
		if err != nil {
			return nil, errors.New("credentials.json is not the key of a Google service account")
		}
		tokens = account.TokenSource(ctx)
	}
	client := oauth2.NewClient(ctx, tokens)
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	endpoint := strings.TrimSuffix(cmp.Or(location.Endpoint, "https://storage.googleapis.com"), "/")
	return googleBucket{client, endpoint, location.Bucket}, nil
}

func (g googleBucket) URI(name string) string { return "gs://" + path.Join(g.name, name) }

func (g googleBucket) objects() string { return "/storage/v1/b/" + url.PathEscape(g.name) + "/o" }

// googleError is an answer that is no success.
type googleError struct {
	status int
	text   string
}

func (e googleError) Error() string { return fmt.Sprintf("%s: %s", http.StatusText(e.status), e.text) }

// call takes a path and query. An upload that is to go on is answered with 308.
func (g googleBucket) call(
	ctx context.Context, method, target string, header http.Header, body io.Reader,
) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, g.endpoint+target, body)
	if err != nil {
		return nil, err
	}
	if header != nil {
		request.Header = header
	}
	response, err := g.client.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode/100 == 2 || response.StatusCode == http.StatusPermanentRedirect && method == http.MethodPut {
		return response, nil
	}
	defer func() { _ = response.Body.Close() }()
	text, _ := io.ReadAll(io.LimitReader(response.Body, 500))
	return nil, googleError{response.StatusCode, strings.Join(strings.Fields(string(text)), " ")}
}

// send is a call of whose answer only the head matters.
func (g googleBucket) send(
	ctx context.Context, method, target string, header http.Header, body io.Reader,
) (status int, answer http.Header, err error) {
	response, err := g.call(ctx, method, target, header, body)
	if err != nil {
		return 0, nil, err
	}
	return response.StatusCode, response.Header, response.Body.Close()
}

// Put makes a resumable upload, which is invisible until its last part. That has the MD5 of all, for the server to
// check.
func (g googleBucket) Put(ctx context.Context, name string, data io.Reader) error {
	start := "/upload" + g.objects() + "?" + url.Values{"uploadType": {"resumable"}, "name": {name}}.Encode()
	_, answer, err := g.send(ctx, http.MethodPost, start, nil, nil)
	if err != nil {
		return err
	}
	upload, err := url.Parse(answer.Get("Location"))
	if err != nil {
		return err
	}
	file, hash := &parts{data: data}, md5.New()
	for sent := 0; ; {
		if err := file.next(); err != nil {
			return err
		}
		hash.Write(file.buffer.Bytes())
		size, header := file.buffer.Len(), http.Header{}
		part, total := fmt.Sprintf("%d-%d", sent, sent+size-1), "*"
		if sent += size; size == 0 {
			part = "*"
		}
		if file.isLast() {
			total = fmt.Sprint(sent)
			header.Set("X-Goog-Hash", "md5="+base64.StdEncoding.EncodeToString(hash.Sum(nil)))
		}
		header.Set("Content-Range", "bytes "+part+"/"+total)
		status, _, err := g.send(ctx, http.MethodPut, upload.RequestURI(), header, bytes.NewReader(file.buffer.Bytes()))
		if err == nil && file.isLast() && status == http.StatusPermanentRedirect {
			err = errors.New("the server has not stored all of the upload")
		}
		if err != nil || file.isLast() {
			return err
		}
	}
}

// missing turns the answer for an object that does not exist into fs.ErrNotExist. A missing bucket gets the same
// status, so the next write or list shows that.
func missing(err error) error {
	if failure, is := errors.AsType[googleError](err); is && failure.status == http.StatusNotFound {
		return fs.ErrNotExist
	}
	return err
}

func (g googleBucket) Open(ctx context.Context, name string) (io.ReadCloser, error) {
	response, err := g.call(ctx, http.MethodGet, g.objects()+"/"+url.PathEscape(name)+"?alt=media", nil, nil)
	if err != nil {
		return nil, missing(err)
	}
	return response.Body, nil
}

func (g googleBucket) List(ctx context.Context, folder string) (files []File, err error) {
	query := url.Values{
		"prefix": {prefixOf(folder)}, "delimiter": {"/"}, "fields": {"items(name,size),prefixes,nextPageToken"},
	}
	for {
		var page struct {
			Items []struct {
				Name string
				Size int64 `json:",string"`
			}
			Prefixes      []string
			NextPageToken string
		}
		response, err := g.call(ctx, http.MethodGet, g.objects()+"?"+query.Encode(), nil, nil)
		if err != nil {
			return nil, err
		}
		if err := errors.Join(json.NewDecoder(response.Body).Decode(&page), response.Body.Close()); err != nil {
			return nil, err
		}
		for _, item := range page.Items {
			files = appendObject(files, folder, item.Name, item.Size)
		}
		for _, prefix := range page.Prefixes {
			files = appendObject(files, folder, prefix, 0)
		}
		if page.NextPageToken == "" {
			return sortedByName(files), nil
		}
		query.Set("pageToken", page.NextPageToken)
	}
}

func (g googleBucket) Delete(ctx context.Context, name string) error {
	_, _, err := g.send(ctx, http.MethodDelete, g.objects()+"/"+url.PathEscape(name), nil, nil)
	return unlessMissing(missing(err))
}
