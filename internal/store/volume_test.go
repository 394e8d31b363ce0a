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
	root := must.Get(os.OpenRoot(t.TempDir()))
	slow, feed := io.Pipe()
	first := make(chan error)
	go func() { first <- WriteFile(root, "a/file", slow) }()
	must.Get(io.WriteString(feed, "old"))

	must.Do(WriteFile(root, "a/file", strings.NewReader("new")))
	must.Get(io.WriteString(feed, " and late"))
	must.Do(feed.Close())
	if err := <-first; err == nil {
		t.Error("the first attempt succeeded")
	}
	content, entries := string(must.Get(root.ReadFile("a/file"))), must.Get(fs.ReadDir(root.FS(), "a"))
	if content != "new" || len(entries) != 1 {
		t.Errorf("the file has %q, and the folder %v", content, entries)
	}
}
