package store

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/s3utils"
	"github.com/minio/minio-go/v7/pkg/signer"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
)

// pinnedHost sends every request to one host. minio-go replaces most AWS endpoints with a name from its own table,
// which a private endpoint or an allow-list does not cover, and it has no option that turns all of that off.
type pinnedHost struct {
	host        string
	credentials *credentials.Credentials
	next        http.RoundTripper
}

// namedHost returns the endpoint's host, with the bucket in front of it wherever minio-go puts it there.
func namedHost(endpoint *url.URL, location *v1alpha1.S3Location) string {
	defaultPort := map[string]string{"http": ":80", "https": ":443"}[endpoint.Scheme]
	host := strings.TrimSuffix(endpoint.Host, defaultPort)
	if !location.ForcePathStyle && s3utils.IsVirtualHostSupported(*endpoint, location.Bucket) {
		return location.Bucket + "." + host
	}
	return host
}

// signedRegion finds the region in an Authorization header for S3.
var signedRegion = regexp.MustCompile(`/\d{8}/([^/]+)/s3/aws4_request`)

// RoundTrip signs a request again if it changes the host, because the signature covers the host.
func (p pinnedHost) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Host == p.host {
		return p.next.RoundTrip(request)
	}
	region := signedRegion.FindStringSubmatch(request.Header.Get("Authorization"))
	if region == nil {
		return nil, fmt.Errorf("s3.endpoint: the request is not signed for S3, and cannot be sent to %s", p.host)
	}
	keys, err := p.credentials.GetWithContext(&credentials.CredContext{})
	if err != nil {
		return nil, err
	}
	request = request.Clone(request.Context())
	request.URL.Host, request.Host = p.host, p.host
	request = signer.SignV4(*request, keys.AccessKeyID, keys.SecretAccessKey, keys.SessionToken, region[1])
	return p.next.RoundTrip(request)
}
