package agent

import (
	"encoding/binary"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"go.etcd.io/bbolt"

	"github.com/etcd-hook/etcd-hook/internal/task"
)

// Names in etcd's database. They are the same in every supported version.
var (
	keyBucket, metaBucket = []byte("key"), []byte("meta")
	scheduledCompaction   = []byte("scheduledCompactRev")
	finishedCompaction    = []byte("finishedCompactRev")
)

// raiseRevision moves a stopped member's revision to what next returns for the current one, if that is higher,
// and marks all before it as compacted, which tells watchers to start afresh.
func (a Agent) raiseRevision(dataDir string, next func(current int64) int64) error {
	snapDir := filepath.Join(a.VolumeDir, dataDir, "member", "snap")
	path := filepath.Join(snapDir, "db")
	var current int64
	err := withDatabase(path, true, func(tx *bbolt.Tx) error {
		keys, meta := tx.Bucket(keyBucket), tx.Bucket(metaBucket)
		if keys == nil || meta == nil {
			return errors.New("it is not etcd's database")
		}
		newest, _ := keys.Cursor().Last()
		current = max(decodeRevision(newest), decodeRevision(meta.Get(scheduledCompaction)),
			decodeRevision(meta.Get(finishedCompaction)))
		return nil
	})
	target := next(current)
	if err != nil || target <= current {
		return err
	}
	// The change is in no raft entry. Without a raft snapshot, a new member would replay the log and miss it.
	if raftSnapshots, _ := filepath.Glob(filepath.Join(snapDir, "*.snap")); len(raftSnapshots) == 0 {
		return fmt.Errorf("%s has no raft snapshot, so new members would not get the raised revision", snapDir)
	}
	return withDatabase(path, false, func(tx *bbolt.Tx) error {
		// etcd takes its revision from the newest key, and finishes a scheduled compaction as it starts.
		revision := encodeRevision(target)
		return errors.Join(tx.Bucket(keyBucket).Put(revision, []byte{}),
			tx.Bucket(metaBucket).Put(scheduledCompaction, revision))
	})
}

// withDatabase runs one transaction. Opening a database for writing reads all of it, so that is done only if needed.
func withDatabase(path string, readOnly bool, work func(*bbolt.Tx) error) error {
	options := &bbolt.Options{
		ReadOnly: readOnly, Timeout: time.Minute, NoFreelistSync: true, FreelistType: bbolt.FreelistMapType,
	}
	db, err := bbolt.Open(path, 0o600, options)
	if err == nil {
		transact := db.Update
		if readOnly {
			transact = db.View
		}
		err = errors.Join(transact(work), db.Close())
	}
	if err != nil {
		return fmt.Errorf("cannot raise the revision of %s: %w", path, err)
	}
	return nil
}

// A revision is stored as its main part, an underscore, and the position within its transaction.
func encodeRevision(revision int64) []byte {
	return binary.BigEndian.AppendUint64(append(binary.BigEndian.AppendUint64(nil, uint64(revision)), '_'), 0)
}

func decodeRevision(stored []byte) int64 {
	if len(stored) < 8 {
		return 0
	}
	return int64(binary.BigEndian.Uint64(stored))
}

// raiseSurvivor runs before each start of a recovered member's Pod, and changes something only the first time.
func (a Agent) raiseSurvivor(revision int64) error {
	return a.raiseRevision(task.DataDir, func(int64) int64 { return revision })
}
