package store

import (
	"bytes"
	"context"
	"crypto/md5"
	"encoding/base64"
	"fmt"
	"io"
	"time"

	"github.com/minio/minio-go/v7"
)

// partSize is all that is held in memory. S3 allows 10,000 parts, which makes 156 GiB.
const partSize = 16 << 20

// Put cuts the file into parts itself, because minio-go would hold all of it in memory for Google's endpoint.
// Each part is signed with its MD5, which the server checks. That replaces the chunked signature, which Google lacks.
func (b bucket) Put(ctx context.Context, name string, size int64, data io.Reader) error {
	b.abortUploads(ctx, name) // A Pod that was killed may have left some.
	file := &parts{data: data, size: size}
	if size > partSize {
		return explain(b.putParts(ctx, name, file))
	}
	body, sum, err := file.next()
	if err != nil {
		return err
	}
	options := minio.PutObjectOptions{DisableContentSha256: true}
	_, err = b.core().PutObject(ctx, b.name, name, body, body.Size(), sum, "", options)
	return explain(err)
}

// putParts makes a multipart upload, which is invisible until its last call.
func (b bucket) putParts(ctx context.Context, name string, file *parts) (err error) {
	id, err := b.core().NewMultipartUpload(ctx, b.name, name, minio.PutObjectOptions{})
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			ctx, cancel := cleanupContext(ctx)
			defer cancel()
			_ = b.core().AbortMultipartUpload(ctx, b.name, name, id)
		}
	}()
	var stored []minio.CompletePart
	for number := 1; file.read < file.size; number++ {
		body, sum, err := file.next()
		if err != nil {
			return err
		}
		options := minio.PutObjectPartOptions{Md5Base64: sum, DisableContentSha256: true}
		part, err := b.core().PutObjectPart(ctx, b.name, name, id, number, body, body.Size(), options)
		if err != nil {
			return err
		}
		stored = append(stored, minio.CompletePart{PartNumber: number, ETag: part.ETag})
	}
	_, err = b.core().CompleteMultipartUpload(ctx, b.name, name, id, stored, minio.PutObjectOptions{})
	return err
}

// abortUploads frees the parts of unfinished uploads. They are invisible, so failing to is no reason to fail.
func (b bucket) abortUploads(ctx context.Context, name string) {
	ctx, cancel := cleanupContext(ctx)
	defer cancel()
	_ = b.client.RemoveIncompleteUpload(ctx, b.name, name)
}

// cleanupContext allows a short while to tidy up, even if the upload was cancelled.
func cleanupContext(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
}

// parts reads a stream of a known size through one buffer.
type parts struct {
	data       io.Reader
	size, read int64
	buffer     bytes.Buffer
}

// next returns a part and its MD5. It returns the last part only if the stream ends cleanly at the expected size.
func (p *parts) next() (*bytes.Reader, string, error) {
	want := min(partSize, p.size-p.read)
	limit := want
	if p.read+want == p.size {
		limit++ // Asking for one more byte reveals how the stream ends.
	}
	p.buffer.Reset()
	p.buffer.Grow(int(want) + 1 + bytes.MinRead)
	got, err := p.buffer.ReadFrom(io.LimitReader(p.data, limit))
	if err != nil {
		return nil, "", err
	}
	if got != want {
		return nil, "", fmt.Errorf("the stream does not have the %d bytes that were announced", p.size)
	}
	p.read += got
	sum := md5.Sum(p.buffer.Bytes())
	return bytes.NewReader(p.buffer.Bytes()), base64.StdEncoding.EncodeToString(sum[:]), nil
}
