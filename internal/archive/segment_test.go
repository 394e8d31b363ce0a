package archive

import (
	"bytes"
	"encoding/binary"
	"io"
	"os"
	"strings"
	"testing"

	"go.etcd.io/etcd/api/v3/mvccpb"

	"github.com/etcd-hook/etcd-hook/internal/must"
	"github.com/etcd-hook/etcd-hook/internal/pack"
	"github.com/etcd-hook/etcd-hook/internal/store"
)

const sample = "../../testdata/archive/v1/"

func sampleFolder(t testing.TB) Folder {
	key := must.Succeed(pack.ParseKey(string(must.Get(os.ReadFile(sample + "key.txt")))))(t)
	return Folder{Store: must.Get(store.NewFolder(sample, "sample")), Key: key}
}

func TestABadSegmentIsRefusedByItsCause(t *testing.T) {
	header := magic + formatVersion
	for contents, want := range map[string]string{
		"":                                     "truncated",
		header:                                 "truncated",
		"something else\n":                     "no segment",
		magic + "2\n":                          `format "2", which needs a newer sync-hook`,
		header + "X\x02\x00\x00":               "unknown kind",
		header + "P\x02\x18\x07":               "revision 7 comes after revision 1",
		header + "E\x02\x04\x04":               "other revisions than its name says",
		header + "P\x02\x18\x02E\x02\x04\x04!": "goes on after its end",
		header + string(binary.AppendUvarint([]byte("P"), 1<<40)): "claims to have",
	} {
		err := readSegment(File{First: 2, Last: 2}, strings.NewReader(contents), visitor{})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: want %q, got %v", contents, want, err)
		}
	}
}

// FuzzSegment wants whatever is accepted to have each of its revisions, in order.
func FuzzSegment(f *testing.F) {
	folder := sampleFolder(f)
	for _, file := range must.Get(folder.List(f.Context()))[0].runs()[0].Segments {
		must.Do(folder.open(f.Context(), folder.pathOf(file)).read(func(contents io.Reader) error {
			plain := must.Get(io.ReadAll(contents))
			f.Add(plain, false, file.First, file.Last)
			f.Add(must.Get(io.ReadAll(pack.Pack(".zst", nil, bytes.NewReader(plain)))), true, file.First, file.Last)
			return nil
		}))
	}
	f.Fuzz(func(t *testing.T, data []byte, compressed bool, first, last int64) {
		contents := must.Get(pack.Unpack(pack.Suffix(compressed, false), nil, bytes.NewReader(data)))
		reached := first - 1
		see := func(kv *mvccpb.KeyValue) error {
			if kv.ModRevision != reached && kv.ModRevision != reached+1 {
				t.Errorf("revision %d is handed over after %d", kv.ModRevision, reached)
			}
			reached = kv.ModRevision
			return t.Context().Err()
		}
		visit := visitor{delete: see, put: func(kv *mvccpb.KeyValue, _ []byte) error { return see(kv) }}
		if err := readSegment(File{First: first, Last: last}, contents, visit); err == nil && reached != last {
			t.Errorf("it is accepted, and ends at revision %d", reached)
		}
	})
}
