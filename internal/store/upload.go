package store

import (
	"bytes"
	"context"
	"crypto/md5"
	"encoding/base64"
	"io"
	"time"

	"github.com/minio/minio-go/v7"
)

// partSize is all that is held in memory. S3 allows 10,000 parts, which makes 156 GiB.
const partSize = 16 << 20

// Put cuts the file into parts itself, because minio-go would hold all of it in memory for Google's endpoint.
// Each part is signed with its MD5, which the server checks. That replaces the chunked signature, which Google lacks.
func (b bucket) Put(ctx context.Context, name string, data io.Reader) error {
	file := &parts{data: data}
	if err := file.next(); err != nil {
		return err
	}
	if !file.isLast() {
		b.abortUploads(ctx, name) // A Pod that was killed may have left some.
		return explain(b.putParts(ctx, name, file))
	}
	body, sum := file.body()
	options := minio.PutObjectOptions{DisableContentSha256: true}
	_, err := b.core().PutObject(ctx, b.name, name, body, body.Size(), sum, "", options)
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
	for number := 1; file.buffer.Len() > 0; number++ {
		body, sum := file.body()
		options := minio.PutObjectPartOptions{Md5Base64: sum, DisableContentSha256: true}
		part, err := b.core().PutObjectPart(ctx, b.name, name, id, number, body, body.Size(), options)
		if err != nil {
			return err
		}
		stored = append(stored, minio.CompletePart{PartNumber: number, ETag: part.ETag})
		if err := file.next(); err != nil {
			return err
		}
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

// parts reads a stream through one buffer.
type parts struct {
	data   io.Reader
	buffer bytes.Buffer
}

// next reads a part, which is empty after the last.
func (p *parts) next() error {
	expected := partSize
	if inMemory, ok := p.data.(*bytes.Reader); ok {
		expected = min(inMemory.Len(), partSize)
	}
	p.buffer.Reset()
	p.buffer.Grow(expected + bytes.MinRead)
	_, err := p.buffer.ReadFrom(io.LimitReader(p.data, partSize))
	return err
}

func (p *parts) isLast() bool { return p.buffer.Len() < partSize }

// body returns the part and its MD5.
func (p *parts) body() (*bytes.Reader, string) {
	sum := md5.Sum(p.buffer.Bytes())
	return bytes.NewReader(p.buffer.Bytes()), base64.StdEncoding.EncodeToString(sum[:])
}
