package store

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/s3utils"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/internal/task"
)

type bucket struct {
	client *minio.Client
	name   string
}

func newBucket(location *v1alpha1.S3Location, getenv func(string) string) (Store, error) {
	transport, err := minio.DefaultTransport(true)
	if err != nil {
		return nil, err
	}
	return bucketOver(transport, location, getenv)
}

func bucketOver(transport *http.Transport, location *v1alpha1.S3Location, getenv func(string) string) (Store, error) {
	endpoint, err := url.Parse(location.Endpoint)
	if err != nil {
		return nil, fmt.Errorf("s3.endpoint: %w", err)
	}
	options := &minio.Options{Secure: endpoint.Scheme == "https", Region: location.Region, MaxRetries: 4}
	if location.ForcePathStyle {
		options.BucketLookup = minio.BucketLookupPath
	}
	if location.CredentialsSecretRef == nil {
		// The identity service is not at the endpoint, so it gets a client that is not pinned there.
		options.Creds = credentials.New(&credentials.IAM{Client: &http.Client{Transport: transport}})
	} else {
		options.Creds = credentials.NewStaticV4(getenv(task.AccessKeyID), getenv(task.SecretAccessKey),
			getenv(task.SessionToken))
	}
	if ca := getenv(task.S3CA); ca != "" && options.Secure {
		transport.TLSClientConfig.RootCAs = x509.NewCertPool()
		if !transport.TLSClientConfig.RootCAs.AppendCertsFromPEM([]byte(ca)) {
			return nil, errors.New("ca.crt in the credentials Secret holds no certificate")
		}
	}
	options.Transport = transport
	if s3utils.IsAmazonEndpoint(*endpoint) {
		options.Transport = pinnedHost{namedHost(endpoint, location), options.Creds, transport}
	}
	client, err := minio.New(endpoint.Host, options)
	if err != nil {
		return nil, err
	}
	// Requests to a directory bucket cannot be signed again, so minio-go must choose the right host for those.
	client.SetS3EnableDualstack(strings.Contains(endpoint.Host, "dualstack"))
	return bucket{client, location.Bucket}, nil
}

func (b bucket) URI(name string) string { return "s3://" + path.Join(b.name, name) }

func (b bucket) core() minio.Core { return minio.Core{Client: b.client} }

func (b bucket) Open(ctx context.Context, name string) (io.ReadCloser, error) {
	// A GET, because the answer to a HEAD has no body to tell a wrong key from a missing bucket.
	data, _, _, err := b.core().GetObject(ctx, b.name, name, minio.GetObjectOptions{})
	return data, explain(err)
}

func (b bucket) List(ctx context.Context, folder string) ([]File, error) {
	var files []File
	for object := range b.client.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: prefixOf(folder)}) {
		if object.Err != nil {
			return nil, explain(object.Err)
		}
		files = appendObject(files, folder, object.Key, object.Size)
	}
	return sortedByName(files), ctx.Err()
}

func (b bucket) Delete(ctx context.Context, name string) error {
	return explain(b.client.RemoveObject(ctx, b.name, name, minio.RemoveObjectOptions{}))
}

func explain(err error) error {
	switch code := minio.ToErrorResponse(err).Code; code {
	case "":
		return err
	case minio.NoSuchKey:
		return fs.ErrNotExist
	case minio.InternalError: // All that some servers say when they are full.
		return fmt.Errorf("the S3 server failed, perhaps for lack of space; see its log (%w)", err)
	case "PermanentRedirect", "TemporaryRedirect", "IllegalLocationConstraintException":
		return fmt.Errorf("%s: set s3.endpoint to that of the bucket's region (%w)", code, err)
	default:
		return fmt.Errorf("%s: %w", code, err)
	}
}
