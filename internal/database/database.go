// Package database reads and changes etcd's database file while no etcd has it open.
// What it knows of that file is the same in every supported version.
package database

import (
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"go.etcd.io/bbolt"
)

var (
	keyBucket, metaBucket, leaseBucket = []byte("key"), []byte("meta"), []byte("lease")
	scheduledCompaction                = []byte("scheduledCompactRev")
	finishedCompaction                 = []byte("finishedCompactRev")
)

// position is the name under which one version of a key is stored: a revision, and the place within its transaction.
type position struct{ revision, place int64 }

func (p position) encode() []byte {
	name := binary.BigEndian.AppendUint64(make([]byte, 0, 17), uint64(p.revision))
	return binary.BigEndian.AppendUint64(append(name, '_'), uint64(p.place))
}

func decodeRevision(stored []byte) int64 {
	if len(stored) < 8 {
		return 0
	}
	return int64(binary.BigEndian.Uint64(stored))
}

// revisionOf returns the revision at which etcd would start.
func revisionOf(tx *bbolt.Tx) (int64, error) {
	keys, meta := tx.Bucket(keyBucket), tx.Bucket(metaBucket)
	if keys == nil || meta == nil {
		return 0, errors.New("it is not etcd's database")
	}
	newest, _ := keys.Cursor().Last()
	return max(1, decodeRevision(newest), decodeRevision(meta.Get(scheduledCompaction)),
		decodeRevision(meta.Get(finishedCompaction))), nil
}

// Revision returns the revision of the database at path.
func Revision(path string) (revision int64, err error) {
	err = transact(path, true, func(tx *bbolt.Tx) error {
		revision, err = revisionOf(tx)
		return err
	})
	return revision, err
}

// Raise moves the revision up, and marks all before it as compacted, which tells watchers to start afresh.
func Raise(path string, revision int64) error {
	return transact(path, false, func(tx *bbolt.Tx) error {
		// etcd takes its revision from the newest key, and finishes a scheduled compaction as it starts.
		name := position{revision: revision}.encode()
		return errors.Join(tx.Bucket(keyBucket).Put(name, []byte{}),
			tx.Bucket(metaBucket).Put(scheduledCompaction, name))
	})
}

func options() *bbolt.Options {
	return &bbolt.Options{Timeout: time.Minute, NoFreelistSync: true, FreelistType: bbolt.FreelistMapType}
}

// transact runs one transaction. Opening a database for writing reads all of it, so that is done only if needed.
func transact(path string, readOnly bool, work func(*bbolt.Tx) error) error {
	options := options()
	options.ReadOnly = readOnly
	db, err := bbolt.Open(path, 0o640, options)
	if err == nil {
		run := db.Update
		if readOnly {
			run = db.View
		}
		err = errors.Join(run(work), db.Close())
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// WriteEmpty makes the snapshot of a cluster that has no data.
func WriteEmpty(path string) error {
	var size int64
	if err := transact(path, false, func(tx *bbolt.Tx) error {
		for _, name := range []string{"key", "meta", "lease", "members", "members_removed", "cluster"} {
			if _, err := tx.CreateBucket([]byte(name)); err != nil {
				return err
			}
		}
		return nil
	}); err != nil {
		return err
	}
	if err := transact(path, true, func(tx *bbolt.Tx) error { size = tx.Size(); return nil }); err != nil {
		return err
	}
	return appendHash(path, size)
}
