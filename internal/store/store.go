// Package store keeps backup files in a bucket or on a volume.
package store

import (
	"context"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
)

// Store holds files by slash-separated names.
type Store interface {
	// Put stores all of data. If reading fails, nothing appears under the name.
	Put(ctx context.Context, name string, data io.Reader) error
	// Open fails with fs.ErrNotExist if there is no such file.
	Open(ctx context.Context, name string) (io.ReadCloser, error)
	// List returns the files and folders in a folder, sorted by name. A folder that does not exist is empty.
	List(ctx context.Context, folder string) ([]File, error)
	// Delete succeeds if there is no such file.
	Delete(ctx context.Context, name string) error
	URI(name string) string
}

// File is an entry of a folder.
type File struct {
	// Name is the base name.
	Name     string
	Size     int64
	IsFolder bool
}

// New opens a location. A PVC must be mounted at mount; a bucket's credentials come from the environment.
func New(location v1alpha1.Location, mount string, getenv func(string) string) (Store, error) {
	// A Secret that was made from a file ends in a newline, and no key has one.
	trimmed := func(variable string) string { return strings.TrimSpace(getenv(variable)) }
	switch {
	case location.S3 != nil:
		return newBucket(location.S3, trimmed)
	case location.GCS != nil:
		return newGoogleBucket(location.GCS, trimmed)
	case location.Azure != nil:
		return newAzureContainer(location.Azure, trimmed)
	default:
		return NewFolder(mount, "pvc://"+location.PVC.ClaimName)
	}
}

// prefixOf returns what the names of a folder's files begin with in a bucket.
func prefixOf(folder string) string { return strings.TrimLeft(path.Clean("/"+folder)+"/", "/") }

// appendObject adds an entry of a bucket's list, unless it only stands for the folder itself.
func appendObject(files []File, folder, name string, size int64) []File {
	if name == prefixOf(folder) {
		return files
	}
	return append(files, File{path.Base(name), size, strings.HasSuffix(name, "/")})
}

func sortedByName(files []File) []File {
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Name, b.Name) })
	return files
}
