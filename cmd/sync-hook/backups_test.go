package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/etcd-hook/etcd-hook/internal/golden"
	"github.com/etcd-hook/etcd-hook/internal/must"
)

const sampleArchive = "../../testdata/archive/v1"

func TestBackupsListGolden(t *testing.T) {
	code, stdout, stderr := command(t, "", "backups", "list", sampleArchive)
	if code != 0 {
		t.Error(stderr)
	}
	golden.Check(t, "../../testdata/archive/list.txt", stdout)
}

func TestBackupsAreVerifiedAndRestoredWithoutKubernetes(t *testing.T) {
	folder, output := t.TempDir(), filepath.Join(t.TempDir(), "out.db")
	must.Do(os.CopyFS(folder, os.DirFS(sampleArchive)))
	expand := strings.NewReplacer("FOLDER", folder, "KEY", "--key-file="+folder+"/key.txt", "OUT", "--output="+output)
	want := func(args string, wantCode int, words string) {
		t.Helper()
		code, stdout, stderr := command(t, "", strings.Fields("backups "+expand.Replace(args))...)
		if code != wantCode || !strings.Contains(stdout+stderr, words) {
			t.Errorf("%s: exit %d with %q, want %d with %q", args, code, stdout+stderr, wantCode, words)
		}
	}
	want("verify KEY FOLDER", 0, "All 5 files are sound")
	want("verify FOLDER", 1, "8-8.log.zst.age: it is encrypted, and no key was given")
	want("restore OUT FOLDER", 1, "no key was given")
	want("restore OUT FOLDER --to-revision 9", 1, "(revision 3) to")
	want("restore OUT FOLDER --to-revision 0", 2, "a revision from 1 on")
	want("restore OUT FOLDER --to-time 2027-01-02T10:00:00", 2, "with its time zone")
	want("restore OUT FOLDER --to-revision 5", 0, "at revision 5")
	want("restore OUT KEY FOLDER", 1, "file exists")
	want("list FOLDER/archive", 1, "NAMESPACE/CLUSTER")
	want("list s3://bucket/folder", 2, "needs --endpoint")
	must.Do(os.Remove(must.Get(filepath.Glob(folder + "/archive/*_7-7.*"))[0]))
	want("list FOLDER", 0, "revisions 7 to 7 are missing")
	want("verify KEY FOLDER", 1, "revisions are missing")
}
