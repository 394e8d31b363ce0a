package store

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
	"time"
)

// volume works through an os.Root, so that no name and no link leads outside.
type volume struct {
	root *os.Root
	uri  string
}

// NewFolder opens a folder of this machine, which messages call uri.
func NewFolder(folder, uri string) (Store, error) {
	root, err := os.OpenRoot(folder)
	return volume{root, uri}, err
}

func (v volume) URI(name string) string {
	return strings.TrimSuffix(v.uri, "/") + strings.TrimSuffix(path.Join("/", name), "/")
}

const (
	// partialFolder has the files that are being written. It spares each write a list of a large folder.
	partialFolder = ".partial"
	// abandonedAfter is how long a file that is being written may get no byte.
	abandonedAfter = time.Hour
)

// Put deletes what earlier attempts have left. One of those may still be writing, from a node that is cut off, and then
// fails.
func (v volume) Put(_ context.Context, name string, data io.Reader) error {
	folder, prefix := path.Join(path.Dir(name), partialFolder), path.Base(name)+"-"
	if err := v.root.MkdirAll(folder, 0o770); err != nil {
		return err
	}
	entries, err := fs.ReadDir(v.root.FS(), folder)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		info, err := entry.Info()
		if strings.HasPrefix(entry.Name(), prefix) || err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = v.root.Remove(path.Join(folder, entry.Name())) // Its writer may have renamed it since.
		}
	}
	partial := path.Join(folder, prefix+rand.Text()[:8])
	file, err := v.root.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o640)
	if err != nil {
		return err
	}
	if _, err = io.Copy(file, data); err == nil {
		err = file.Sync()
	}
	if err := errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, v.root.Remove(partial))
	}
	return Rename(v.root, partial, name)
}

// Rename is durable when it returns.
func Rename(root *os.Root, from, to string) error {
	if err := root.Rename(from, to); err != nil {
		return err
	}
	folder, err := root.Open(path.Dir(to))
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

func (v volume) Open(_ context.Context, name string) (io.ReadCloser, error) {
	info, err := v.root.Stat(name)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return nil, errors.New("it is a folder; name a file in it, or set latest")
	}
	return v.root.Open(name)
}

func (v volume) List(_ context.Context, folder string) ([]File, error) {
	entries, err := fs.ReadDir(v.root.FS(), path.Clean(folder))
	var files []File
	for _, entry := range entries {
		switch info, err := entry.Info(); {
		case unlessMissing(err) != nil:
			return nil, err
		case err == nil && !info.IsDir():
			files = append(files, File{Name: entry.Name(), Size: info.Size()})
		case err == nil && entry.Name() != partialFolder:
			files = append(files, File{Name: entry.Name(), IsFolder: true})
		}
	}
	return files, unlessMissing(err)
}

func (v volume) Delete(_ context.Context, name string) error {
	return unlessMissing(v.root.Remove(name))
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
