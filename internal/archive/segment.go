package archive

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"time"

	"go.etcd.io/etcd/api/v3/mvccpb"
	"google.golang.org/protobuf/proto"

	"github.com/etcd-hook/etcd-hook/internal/pack"
)

// A segment is a line with the format's version, and then records: a kind, a length, and that many bytes.
// zstd's checksum covers all of it.
const (
	magic         = "etcd-hook archive "
	formatVersion = "1\n"

	// maxRecord bounds the memory that a damaged file can ask for. It is over 40 times etcd's default for a request.
	maxRecord = 64 << 20
)

// The kinds of record. The first two hold etcd's message KeyValue, and the others two numbers.
const (
	putRecord    = 'P'
	deleteRecord = 'D'
	// leaseRecord has an ID, and the TTL in seconds or 0 if it is not known.
	leaseRecord = 'L'
	// markRecord has a revision, and a Unix time in milliseconds at which it was the newest.
	markRecord = 'M'
	// endRecord has the first and the last revision.
	endRecord = 'E'
)

// segmentWriter builds a segment in memory, packed.
type segmentWriter struct {
	File
	began time.Time

	packed  *bytes.Buffer
	packer  io.WriteCloser
	leases  map[int64]bool
	scratch []byte
	// err is the first failure. Later calls then do nothing.
	err error
}

// newSegmentWriter starts the segment that has file's First revision, in a buffer that it empties.
func newSegmentWriter(file File, key *pack.Key, packed *bytes.Buffer) *segmentWriter {
	packed.Reset()
	file.Last = file.First - 1
	w := &segmentWriter{File: file, began: time.Now(), packed: packed, leases: map[int64]bool{}}
	w.packer, w.err = pack.Writer(file.Name(), key, packed)
	w.write([]byte(magic + formatVersion))
	return w
}

func (w *segmentWriter) write(data []byte) {
	if w.err == nil {
		_, w.err = w.packer.Write(data)
	}
}

func (w *segmentWriter) record(kind byte, body []byte) {
	w.write(binary.AppendUvarint([]byte{kind}, uint64(len(body))))
	w.write(body)
}

func (w *segmentWriter) numbers(kind byte, a, b int64) {
	w.record(kind, binary.AppendVarint(binary.AppendVarint(nil, a), b))
}

// add takes the next event, and the TTL of its lease.
func (w *segmentWriter) add(event *mvccpb.Event, ttl int64) error {
	kv, kind := event.GetKv(), byte(putRecord)
	if event.Type == mvccpb.Event_DELETE {
		kind = deleteRecord
	}
	if err := follows(kv.GetModRevision(), w.First, w.Last); err != nil {
		return err
	}
	var err error
	if w.scratch, err = (proto.MarshalOptions{}).MarshalAppend(w.scratch[:0], kv); err != nil {
		return err
	}
	if len(w.scratch) > maxRecord {
		return fmt.Errorf("a value at revision %d is over the archive's limit of 64 MiB", kv.ModRevision)
	}
	if kv.Lease != 0 && !w.leases[kv.Lease] {
		w.leases[kv.Lease] = true
		w.numbers(leaseRecord, kv.Lease, ttl)
	}
	w.record(kind, w.scratch)
	w.Last = kv.ModRevision
	return w.err
}

// follows checks that nothing is left out. Every revision has at least one event.
func follows(revision, first, last int64) error {
	if revision == last+1 || revision == last && last >= first {
		return nil
	}
	return fmt.Errorf("revision %d comes after revision %d", revision, last)
}

// finish returns the packed file.
func (w *segmentWriter) finish(marks []Point) ([]byte, error) {
	for _, mark := range marks {
		w.numbers(markRecord, mark.Revision, mark.Time.UnixMilli())
		w.Time = mark.Time
	}
	w.numbers(endRecord, w.First, w.Last)
	if w.err == nil {
		w.err = w.packer.Close()
	}
	w.Size = int64(w.packed.Len())
	return w.packed.Bytes(), w.err
}

// visitor gets a segment's records. Any of its functions may be nil, and none may keep its arguments.
type visitor struct {
	put    func(kv *mvccpb.KeyValue, stored []byte) error
	delete func(kv *mvccpb.KeyValue) error
	lease  func(id, ttl int64)
	mark   func(Point)
}

// readSegment takes the unpacked contents. What it has handed to visit is to be trusted only if it returns nil.
func readSegment(file File, contents io.Reader, visit visitor) error {
	r := segmentReader{in: bufio.NewReaderSize(contents, 64<<10), file: file, visit: visit, last: file.First - 1}
	err := r.readHeader()
	for err == nil && !r.ended {
		err = r.readRecord()
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("it is truncated")
	}
	if err != nil {
		return err
	}
	switch _, err := r.in.ReadByte(); { // Only this read checks the checksum.
	case err == nil:
		return errors.New("it goes on after its end")
	case errors.Is(err, io.EOF):
		return nil
	default:
		return err
	}
}

type segmentReader struct {
	in    *bufio.Reader
	file  File
	visit visitor

	body  bytes.Buffer
	kv    mvccpb.KeyValue
	last  int64
	ended bool
}

func (r *segmentReader) readHeader() error {
	line, err := r.in.ReadSlice('\n')
	version, isSegment := bytes.CutPrefix(line, []byte(magic))
	switch {
	case err != nil && !errors.Is(err, bufio.ErrBufferFull):
		return err
	case !isSegment:
		return errors.New("it is no segment of an archive")
	case string(version) != formatVersion:
		return fmt.Errorf("it has the format %.8q, which needs a newer sync-hook", bytes.TrimSpace(version))
	default:
		return nil
	}
}

func (r *segmentReader) readRecord() error {
	kind, err := r.in.ReadByte()
	if err != nil {
		return err
	}
	length, err := binary.ReadUvarint(r.in)
	if err != nil {
		return err
	}
	if length > maxRecord {
		return fmt.Errorf("a record claims to have %d bytes", length)
	}
	r.body.Reset()
	if _, err := io.CopyN(&r.body, r.in, int64(length)); err != nil {
		return err
	}
	if kind == putRecord || kind == deleteRecord {
		return r.readEvent(kind)
	}
	a, errA := binary.ReadVarint(&r.body)
	b, errB := binary.ReadVarint(&r.body)
	switch {
	case errA != nil || errB != nil:
		return fmt.Errorf("a record of the kind %q lacks its numbers", kind)
	case kind == leaseRecord && r.visit.lease != nil:
		r.visit.lease(a, b)
	case kind == markRecord && r.visit.mark != nil:
		r.visit.mark(Point{a, time.UnixMilli(b)})
	case kind == endRecord && (a != r.file.First || b != r.file.Last || b != r.last):
		return errors.New("it has other revisions than its name says")
	case kind == endRecord:
		r.ended = true
	case kind != leaseRecord && kind != markRecord:
		return fmt.Errorf("it has a record of the unknown kind %q", kind)
	}
	return nil
}

func (r *segmentReader) readEvent(kind byte) error {
	if proto.Unmarshal(r.body.Bytes(), &r.kv) != nil {
		return fmt.Errorf("a record after revision %d is no key", r.last)
	}
	if err := follows(r.kv.ModRevision, r.file.First, r.last); err != nil {
		return err
	}
	switch r.last = r.kv.ModRevision; {
	case kind == putRecord && r.visit.put != nil:
		return r.visit.put(&r.kv, r.body.Bytes())
	case kind == deleteRecord && r.visit.delete != nil:
		return r.visit.delete(&r.kv)
	default:
		return nil
	}
}
