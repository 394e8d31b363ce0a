package database

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"go.etcd.io/bbolt"
	"go.etcd.io/etcd/api/v3/mvccpb"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
)

const (
	// A batch is written once it has this many bytes or changes.
	batchBytes, batchChanges = 4 << 20, 10_000
	// unknownTTL is for a lease that had ended before anybody asked for its TTL.
	unknownTTL = 5
)

// Replay applies later writes to a snapshot. It writes them as etcd stores them, so each keeps its revisions, its
// version and its lease, no lease can expire meanwhile, and no limit on requests applies.
// Of each key that changes, only the last version is kept, so the file does not grow with the history.
type Replay struct {
	db *bbolt.DB
	// Start is the revision of the snapshot, and at the position of the last change.
	Start int64
	at    position

	newest map[keyDigest]version
	ttls   map[int64]int64
	// The batch has versions to add, in order, and those to delete. A version that was superseded in it has no value.
	added      []addition
	superseded []position
	addedBytes int
}

// keyDigest stands for a key, in less memory.
type keyDigest [16]byte

func digest(key []byte) keyDigest {
	sum := sha256.Sum256(key)
	return keyDigest(sum[:])
}

// version is the newest one of a key. It is the zero value if the key was deleted.
type version struct {
	position
	lease int64
}

type addition struct {
	position
	stored []byte
}

// OpenReplay takes a verified snapshot. The file is no snapshot again until Finish has succeeded.
func OpenReplay(path string) (*Replay, error) {
	r := &Replay{newest: map[keyDigest]version{}, ttls: map[int64]int64{}}
	var err error
	if r.Start, err = Revision(path); err != nil {
		return nil, err
	}
	r.at.revision = r.Start
	r.db, err = bbolt.Open(path, 0o600, scratchOptions())
	return r, err
}

// scratchOptions are for a file that is synced once, at the end.
func scratchOptions() *bbolt.Options {
	options := options()
	options.NoSync, options.NoGrowSync = true, true
	options.InitialMmapSize = 1 << 30 // Each time that the map grows, the batch is copied.
	return options
}

// Close releases the file, if Finish has not.
func (r *Replay) Close() error { return r.db.Close() }

// Lease says for how many seconds a lease was granted, or with 0 that this is not known.
func (r *Replay) Lease(id, ttl int64) { r.ttls[id] = cmp.Or(ttl, r.ttls[id]) }

// Put takes a version of a key, both decoded and as etcd stores it. It keeps neither.
func (r *Replay) Put(kv *mvccpb.KeyValue, stored []byte) error {
	r.supersede(kv, version{r.next(kv.ModRevision), kv.Lease})
	r.added, r.addedBytes = append(r.added, addition{r.at, bytes.Clone(stored)}), r.addedBytes+len(stored)
	return r.writeIfFull()
}

// Delete takes a key, and the revision that deleted it.
func (r *Replay) Delete(kv *mvccpb.KeyValue) error {
	r.next(kv.ModRevision)
	r.supersede(kv, version{})
	return r.writeIfFull()
}

func (r *Replay) next(revision int64) position {
	if r.at.place++; revision != r.at.revision {
		r.at = position{revision: revision}
	}
	return r.at
}

func (r *Replay) supersede(kv *mvccpb.KeyValue, with version) {
	key := digest(kv.Key)
	old := r.newest[key]
	r.newest[key] = with
	i, inBatch := slices.BinarySearchFunc(r.added, old.position, addition.compare)
	switch {
	case inBatch:
		r.addedBytes -= len(r.added[i].stored)
		r.added[i].stored = nil
	case old != version{}:
		r.superseded = append(r.superseded, old.position)
	}
}

func (a addition) compare(p position) int {
	return slices.Compare([]int64{a.revision, a.place}, []int64{p.revision, p.place})
}

func (r *Replay) writeIfFull() error {
	if r.addedBytes < batchBytes && len(r.added)+len(r.superseded) < batchChanges {
		return nil
	}
	return r.write()
}

func (r *Replay) write() error {
	added, superseded := r.added, r.superseded
	defer clear(added)
	r.added, r.superseded, r.addedBytes = added[:0], superseded[:0], 0
	return r.db.Update(func(tx *bbolt.Tx) error {
		keys := tx.Bucket(keyBucket)
		keys.FillPercent = 0.9 // As etcd has it, since revisions only rise.
		for _, old := range superseded {
			if err := keys.Delete(old.encode()); err != nil {
				return err
			}
		}
		for _, version := range added {
			if version.stored == nil {
				continue
			}
			if err := keys.Put(version.encode(), version.stored); err != nil {
				return err
			}
		}
		return nil
	})
}

// Finish makes the file a snapshot at the revision of the last change, and returns its size.
func (r *Replay) Finish() (int64, error) {
	if err := r.writeRest(); err != nil {
		return 0, err
	}
	path := r.db.Path()
	size, err := r.closeCompact()
	if err != nil {
		return 0, err
	}
	return size + sha256.Size, appendHash(path, size)
}

func (r *Replay) writeRest() error {
	if err := r.write(); err != nil {
		return err
	}
	for from := []byte{0}; from != nil; {
		if err := r.db.Update(func(tx *bbolt.Tx) (err error) {
			from, err = r.dropSuperseded(tx.Bucket(keyBucket), from)
			return err
		}); err != nil {
			return err
		}
	}
	return r.db.Update(func(tx *bbolt.Tx) error {
		// The history is no longer whole, so it must not be read. This also holds the revision if it deleted keys.
		compaction := position{revision: r.at.revision}.encode()
		return errors.Join(tx.Bucket(metaBucket).Put(scheduledCompaction, compaction), r.addLeases(tx))
	})
}

// dropSuperseded deletes one batch of the snapshot's own versions of keys that have changed since.
// It returns where to go on, or nil at the end.
func (r *Replay) dropSuperseded(keys *bbolt.Bucket, from []byte) (next []byte, err error) {
	var names [][]byte
	var kv mvccpb.KeyValue
	cursor, scanned := keys.Cursor(), 0
	name, stored := cursor.Seek(from)
	for ; name != nil && decodeRevision(name) <= r.Start; name, stored = cursor.Next() {
		if len(names) == batchChanges || len(names) > 0 && scanned > 4*batchBytes {
			next = bytes.Clone(name)
			break
		}
		if err := proto.Unmarshal(stored, &kv); err != nil {
			return nil, fmt.Errorf("the snapshot has a damaged key at revision %d", decodeRevision(name))
		}
		scanned += len(stored)
		if _, changed := r.newest[digest(kv.Key)]; changed {
			names = append(names, bytes.Clone(name))
		}
	}
	for _, name := range names {
		if err := keys.Delete(name); err != nil {
			return nil, err
		}
	}
	return next, nil
}

// addLeases stores those that the new keys have. etcd starts each with its whole TTL.
func (r *Replay) addLeases(tx *bbolt.Tx) error {
	leases, err := tx.CreateBucketIfNotExists(leaseBucket)
	if err != nil {
		return err
	}
	var ids []int64
	for _, newest := range r.newest {
		if newest.lease != 0 {
			ids = append(ids, newest.lease)
		}
	}
	slices.Sort(ids) // bbolt is slow to insert many keys in any other order.
	for _, id := range slices.Compact(ids) {
		name, ttl := binary.BigEndian.AppendUint64(nil, uint64(id)), r.ttls[id]
		if ttl <= 0 && leases.Get(name) != nil {
			continue
		}
		if ttl <= 0 {
			ttl = unknownTTL
		}
		// This is etcd's message leasepb.Lease, whose package would bring much of the server with it.
		stored := protowire.AppendVarint(protowire.AppendTag(nil, 1, protowire.VarintType), uint64(id))
		stored = protowire.AppendVarint(protowire.AppendTag(stored, 2, protowire.VarintType), uint64(ttl))
		if err := leases.Put(name, stored); err != nil {
			return err
		}
	}
	return nil
}

// closeCompact closes the database, and returns its size. One with much free space is rewritten, since the quota
// counts the whole file.
func (r *Replay) closeCompact() (int64, error) {
	path, size, stats := r.db.Path(), sizeOf(r.db), r.db.Stats()
	if free := int64(stats.FreePageN+stats.PendingPageN) * int64(r.db.Info().PageSize); free <= size/4 {
		return size, r.Close()
	}
	copied := path + ".compact"
	defer func() { _ = os.Remove(copied) }()
	compact, err := bbolt.Open(copied, 0o640, scratchOptions())
	if err != nil {
		return 0, err
	}
	err = bbolt.Compact(compact, r.db, batchBytes)
	size = sizeOf(compact)
	if err := errors.Join(err, compact.Close(), r.Close()); err != nil {
		return 0, err
	}
	return size, os.Rename(copied, path)
}

func sizeOf(db *bbolt.DB) (size int64) {
	_ = db.View(func(tx *bbolt.Tx) error { // It fails only if the database is closed.
		size = tx.Size()
		return nil
	})
	return size
}

func appendHash(path string, size int64) (err error) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if err := file.Truncate(size); err != nil {
		return err
	}
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return err
	}
	if _, err := file.Write(hash.Sum(nil)); err != nil {
		return err
	}
	return file.Sync()
}
