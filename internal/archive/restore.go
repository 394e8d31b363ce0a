package archive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"go.etcd.io/etcd/api/v3/mvccpb"

	"github.com/etcd-hook/etcd-hook/internal/database"
	"github.com/etcd-hook/etcd-hook/internal/pack"
)

// readAhead is how many segments are asked for at once, since most are small and a bucket is slow to answer.
const readAhead = 8

// Restore writes an ordinary etcd snapshot to a new file at path. After an error there is no such file.
// fits is told how large the snapshot has become, and may refuse that.
func (f Folder) Restore(ctx context.Context, plan Plan, path string, fits func(size int64) error) (err error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o640)
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			_ = os.Remove(path)
		}
	}()
	size, err := f.copySnapshot(ctx, plan.Snapshot, &boundedWriter{file, fits, 0})
	if err = errors.Join(err, file.Close()); err == nil && plan.Revision != 0 && fits(size) == nil {
		size, err = f.replay(ctx, plan, path)
	}
	if err != nil {
		return err
	}
	return fits(size)
}

// boundedWriter only counts once a file no longer fits, so that the refusal can name its whole size.
type boundedWriter struct {
	out  io.Writer
	fits func(size int64) error
	size int64
}

func (w *boundedWriter) Write(data []byte) (int, error) {
	w.size += int64(len(data))
	if isWanted := w.fits(w.size) == nil; !isWanted {
		return len(data), nil
	}
	return w.out.Write(data)
}

// copySnapshot unpacks and verifies the snapshot at a path of the store, and returns its size.
func (f Folder) copySnapshot(ctx context.Context, path string, out io.Writer) (size int64, err error) {
	err = f.open(ctx, path).read(func(contents io.Reader) error {
		size, err = io.CopyBuffer(out, database.Verify(contents), make([]byte, 256<<10))
		return err
	})
	return size, err
}

func (f Folder) replay(ctx context.Context, plan Plan, path string) (size int64, err error) {
	replay, err := database.OpenReplay(path)
	if err != nil {
		return 0, err
	}
	defer func() { _ = replay.Close() }()
	if replay.Start < plan.base.First || replay.Start > plan.base.Last {
		return 0, fmt.Errorf("%s is at revision %d, and not where its name says",
			f.Store.URI(plan.Snapshot), replay.Start)
	}
	// Segments may overlap the base and each other, and the last may go on past the target.
	reached := replay.Start
	isDue := func(kv *mvccpb.KeyValue) bool { return reached < kv.ModRevision && kv.ModRevision <= plan.Revision }
	visit := visitor{
		lease: replay.Lease,
		put: func(kv *mvccpb.KeyValue, stored []byte) error {
			if !isDue(kv) {
				return nil
			}
			return replay.Put(kv, stored)
		},
		delete: func(kv *mvccpb.KeyValue) error {
			if !isDue(kv) {
				return nil
			}
			return replay.Delete(kv)
		},
	}
	if err := f.readSegments(ctx, plan.segments, func(file File, contents io.Reader) error {
		defer func() { reached = max(reached, file.Last) }()
		return readSegment(file, contents, visit)
	}); err != nil {
		return 0, err
	}
	return replay.Finish()
}

func (f Folder) readSegment(ctx context.Context, file File, visit visitor) error {
	return f.open(ctx, f.pathOf(file)).read(func(contents io.Reader) error {
		return readSegment(file, contents, visit)
	})
}

// readSegments hands over each file's unpacked contents, in order.
func (f Folder) readSegments(ctx context.Context, files []File, read func(File, io.Reader) error) error {
	var ahead []chan opened
	defer func() {
		for _, unread := range ahead {
			_ = (<-unread).read(func(io.Reader) error { return nil })
		}
	}()
	for i, file := range files {
		for _, later := range files[i+len(ahead) : min(i+readAhead, len(files))] {
			result := make(chan opened, 1)
			go func() { result <- f.open(ctx, f.pathOf(later)) }()
			ahead = append(ahead, result)
		}
		next := <-ahead[0]
		ahead = slices.Delete(ahead, 0, 1)
		if err := next.read(func(contents io.Reader) error { return read(file, contents) }); err != nil {
			return err
		}
	}
	return nil
}

// opened is a file of the store, or the reason why it could not be opened.
type opened struct {
	Folder
	path   string
	packed io.ReadCloser
	err    error
}

func (f Folder) open(ctx context.Context, path string) opened {
	packed, err := f.Store.Open(ctx, path)
	return opened{f, path, packed, err}
}

// read hands over the unpacked contents, closes the file, and names it in any error.
func (o opened) read(use func(contents io.Reader) error) error {
	if errors.Is(o.err, fs.ErrNotExist) {
		return fmt.Errorf("%s does not exist", o.Store.URI(o.path))
	}
	err := o.err
	if err == nil {
		defer func() { _ = o.packed.Close() }()
		var contents io.Reader
		if contents, err = pack.Unpack(o.path, o.Key, o); err == nil {
			err = use(contents)
		}
	}
	if err != nil {
		return fmt.Errorf("cannot use %s: %w", o.Store.URI(o.path), err)
	}
	return nil
}

// Read reads the packed file, and reports the progress.
func (o opened) Read(into []byte) (int, error) {
	count, err := o.packed.Read(into)
	if o.Progress != nil {
		o.Progress(count)
	}
	return count, err
}
