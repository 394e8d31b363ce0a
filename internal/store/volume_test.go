package store

import (
	"io"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/etcd-hook/etcd-hook/internal/must"
)

func TestAnAttemptThatWasGivenUpCannotSpoilTheFile(t *testing.T) {
	folder := t.TempDir()
	root, files := must.Get(os.OpenRoot(folder)), must.Get(NewFolder(folder, ""))
	slow, feed := io.Pipe()
	first := make(chan error)
	go func() { first <- files.Put(t.Context(), "a/file", slow) }()
	must.Get(io.WriteString(feed, "old"))

	must.Do(files.Put(t.Context(), "a/file", strings.NewReader("new")))
	must.Get(io.WriteString(feed, " and late"))
	must.Do(feed.Close())
	if err := <-first; err == nil {
		t.Error("the first attempt succeeded")
	}
	content, entries := string(must.Get(root.ReadFile("a/file"))), must.Get(fs.ReadDir(root.FS(), "a/"+partialFolder))
	if content != "new" || len(entries) != 0 {
		t.Errorf("the file has %q, and these are left: %v", content, entries)
	}
}
