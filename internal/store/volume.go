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
)

// volume works through an os.Root, so that no name and no link leads outside.
type volume struct {
	root  *os.Root
	claim string
}

func newVolume(mount, claim string) (Store, error) {
	root, err := os.OpenRoot(mount)
	return volume{root, claim}, err
}

func (v volume) URI(name string) string { return "pvc://" + path.Join(v.claim, name) }

func (v volume) Put(_ context.Context, name string, _ int64, data io.Reader) error {
	return WriteFile(v.root, name, data)
}

// WriteFile makes a file appear whole and durable, or not at all.
// It deletes what earlier attempts have left. One of those may still be writing, from a node that is cut off, and then
// fails.
func WriteFile(root *os.Root, name string, data io.Reader) error {
	folder := path.Dir(name)
	if err := root.MkdirAll(folder, 0o770); err != nil {
		return err
	}
	prefix := "." + path.Base(name) + ".partial"
	entries, err := fs.ReadDir(root.FS(), folder)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) {
			_ = root.Remove(path.Join(folder, entry.Name())) // Its writer may have renamed it since.
		}
	}
	partial := path.Join(folder, prefix+"-"+rand.Text()[:8])
	file, err := root.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o640)
	if err != nil {
		return err
	}
	if _, err = io.Copy(file, data); err == nil {
		err = file.Sync()
	}
	if err := errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, root.Remove(partial))
	}
	return Rename(root, partial, name)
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

func (v volume) Open(_ context.Context, name string) (io.ReadCloser, int64, error) {
	info, err := v.root.Stat(name)
	if err != nil {
		return nil, 0, err
	}
	if info.IsDir() {
		return nil, 0, errors.New("it is a folder; name a file in it, or set latest")
	}
	file, err := v.root.Open(name)
	return file, info.Size(), err
}

func (v volume) List(_ context.Context, folder string) ([]string, error) {
	entries, err := fs.ReadDir(v.root.FS(), path.Clean(folder))
	var names []string
	for _, entry := range entries {
		if entry.Type().IsRegular() {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

func (v volume) Delete(_ context.Context, name string) error { return v.root.Remove(name) }
