package archive

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/etcd-hook/etcd-hook/internal/clock"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
	"github.com/etcd-hook/etcd-hook/internal/pack"
	"github.com/etcd-hook/etcd-hook/internal/task"
)

const (
	// segmentBytes ends a segment early. No more is held while the store is out of reach: the watch then waits.
	segmentBytes = 4 << 20
	putTimeout   = time.Minute
	// lastPutTimeout is for what is still in memory when the archiver is told to stop.
	lastPutTimeout = 10 * time.Second
	// silentFor is how long a watch may withhold a write that a read has shown, before another member is tried.
	silentFor = 5 * time.Second
	// maxBacklog is how many revisions are caught up with. For each thousand that it sends, etcd reads all the rest,
	// and takes no write meanwhile.
	maxBacklog = 250_000
)

// tail turns one watch on all keys into segments.
type tail struct {
	*Archiver
	buffer bytes.Buffer
	// open is the segment that is being built, or nil. inRevision says that its last revision may lack events.
	open       *segmentWriter
	inRevision bool
	// marked is the revision of the last mark that is stored.
	marked int64
	// fragments says that the last watch failed on too large an answer.
	fragments bool
}

// follow writes segments until something fails.
func (t *tail) follow(ctx context.Context) error {
	conn, err := t.Dial()
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	err = t.watch(ctx, conn)
	if t.open != nil && !t.inRevision { // etcd may be lost for good.
		t.flush(ctx)
	}
	t.open, t.inRevision = nil, false
	t.fragments = status.Code(err) == codes.ResourceExhausted
	return err
}

func (t *tail) watch(ctx context.Context, conn *grpc.ClientConn) error {
	reading, cancel := context.WithTimeout(ctx, silentFor)
	defer cancel()
	newest, err := etcd.ReadRevision(reading, conn)
	if err != nil {
		return err
	}
	switch stored := t.current().end.Revision; {
	case stored == 0:
		t.beginRun(newest, nil)
	case newest < stored:
		return fmt.Errorf("etcd is at revision %d and the archive at %d, so they have different histories; "+
			"choose another destination", newest, stored)
	case newest-stored > maxBacklog:
		t.skipTo(newest, "catching up would stall etcd")
	case t.marked == 0:
		t.marked = stored
	}
	err = t.receive(ctx, conn)
	// If newest is old, the next try finds the same with a fresh one.
	if errors.Is(err, etcd.ErrCompacted) && t.open == nil && reading.Err() == nil {
		t.skipTo(newest, "etcd has compacted them")
	}
	return err
}

func (t *tail) skipTo(revision int64, why string) {
	gap := &task.Gap{After: t.current().end.Revision, Through: revision}
	t.Log.Warn("Some writes cannot be archived, because "+why+".", "first", gap.After+1, "last", gap.Through)
	t.beginRun(revision, gap)
}

// beginRun gives up on all before a revision.
func (t *tail) beginRun(revision int64, gap *task.Gap) {
	t.marked = revision
	t.update(func(run *currentRun) { *run = currentRun{from: revision, end: Point{revision, now()}, gap: gap} })
	select {
	case t.baseMayBeDue <- struct{}{}:
	default:
	}
}

// received returns the last revision that is stored or in the open segment.
func (t *tail) received() int64 {
	if t.open != nil {
		return t.open.Last
	}
	return t.current().end.Revision
}

func (t *tail) receive(ctx context.Context, conn *grpc.ClientConn) error {
	watching, cancel := context.WithCancel(ctx)
	defer cancel()
	answers, leases := etcd.WatchAll(watching, conn, t.received()+1, t.fragments), etcd.NewLeaseTTLs(conn)
	ticks, heard := time.Tick(markEvery/2), time.Now()
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case answer := <-answers:
			if answer.Err != nil {
				return answer.Err
			}
			ttls, err := leases.Of(ctx, answer.Events)
			if err == nil {
				err = t.add(ctx, answer.WatchResponse, ttls)
			}
			if err != nil {
				return err
			}
			heard = time.Now()
		case <-ticks:
			if t.isDue() {
				t.flush(ctx)
				heard = time.Now()
			}
			if !t.marks.firstAfter(t.received() + maxBacklog).IsZero() {
				return errors.New("the watch has fallen far behind")
			}
			owedSince := t.marks.firstAfter(t.received())
			if !owedSince.IsZero() && time.Since(clock.Later(heard, owedSince)) > t.patience() {
				return errors.New("the watch has fallen silent")
			}
			t.note(segmentLoop, nil)
		}
	}
}

// patience is longer for fragments, which etcd is slow to cut.
func (t *tail) patience() time.Duration {
	if t.fragments {
		return 10 * time.Minute
	}
	return silentFor + t.FlushInterval.Duration
}

func (t *tail) add(ctx context.Context, answer *pb.WatchResponse, ttls map[int64]int64) error {
	for _, event := range answer.Events {
		if t.open != nil && t.buffer.Len() >= segmentBytes && event.GetKv().GetModRevision() > t.open.Last {
			if t.flush(ctx); ctx.Err() != nil {
				return ctx.Err()
			}
		}
		t.inRevision = true
		if err := t.segment().add(event, ttls[event.GetKv().GetLease()]); err != nil {
			return err
		}
	}
	if len(answer.Events) > 0 {
		t.inRevision = answer.Fragment
	}
	return nil
}

func (t *tail) segment() *segmentWriter {
	if t.open == nil {
		file, end := t.newFile(), t.current().end
		file.First, file.Time, file.Suffix = end.Revision+1, end.Time, pack.Suffix(true, t.Folder.Key != nil)
		t.open = newSegmentWriter(file, t.Folder.Key, &t.buffer)
	}
	return t.open
}

// isDue leaves a fifth of the interval for the upload. When the writes stop, the last ones may be stored before their
// mark, which then gets a segment of its own.
func (t *tail) isDue() bool {
	if received := t.received(); t.open == nil && t.marked < received {
		if marks := t.marks.upTo(received); len(marks) > 0 && lastOf(marks).Revision > t.marked {
			t.segment()
		}
	}
	return t.open != nil && !t.inRevision && time.Since(t.open.began) >= t.FlushInterval.Duration*4/5-markEvery/2
}

// flush stores the open segment, however long that takes, unless ctx ends.
func (t *tail) flush(ctx context.Context) {
	segment, marks := t.open, t.marks.upTo(t.open.Last)
	t.open = nil
	packed, err := segment.finish(marks)
	if err != nil {
		t.note(segmentLoop, err) // The next event does not follow what is stored, so the watch starts again.
		return
	}
	stored := false
	put := func(ctx context.Context, timeout time.Duration) error {
		ctx, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		if err := t.Folder.Store.Put(ctx, t.Folder.pathOf(segment.File), bytes.NewReader(packed)); err != nil {
			return fmt.Errorf("cannot write to %s: %w", t.Folder.URI(), err)
		}
		stored = true
		return nil
	}
	t.retry(ctx, segmentLoop, func(ctx context.Context) error { return put(ctx, putTimeout) })
	if !stored && put(context.WithoutCancel(ctx), lastPutTimeout) != nil {
		return
	}
	if len(marks) > 0 {
		t.marked = lastOf(marks).Revision
		t.marks.dropBefore(segment.Time)
	}
	t.update(func(run *currentRun) {
		run.end = Point{segment.Last, clock.Later(run.end.Time, segment.Time)}
		run.segments, run.bytes = run.segments+1, run.bytes+segment.Size
	})
}
