// Package store keeps snapshot files in a bucket or on a volume.
package store

import (
	"context"
	"io"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
)

// Store holds files by slash-separated names.
type Store interface {
	// Put stores size bytes. If reading fails, nothing appears under the name.
	Put(ctx context.Context, name string, size int64, data io.Reader) error
	// Open fails with fs.ErrNotExist if there is no such file.
	Open(ctx context.Context, name string) (data io.ReadCloser, size int64, err error)
	// List returns the base names of the files in a folder, sorted.
	List(ctx context.Context, folder string) ([]string, error)
	Delete(ctx context.Context, name string) error
	URI(name string) string
}

// New opens a location. A PVC must be mounted at mount; S3 credentials come from the environment.
func New(location v1alpha1.Location, mount string, getenv func(string) string) (Store, error) {
	if location.PVC != nil {
		return newVolume(mount, location.PVC.ClaimName)
	}
	return newBucket(location.S3, getenv)
}
