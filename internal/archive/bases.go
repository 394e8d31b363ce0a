package archive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/etcd-hook/etcd-hook/internal/database"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
	"github.com/etcd-hook/etcd-hook/internal/pack"
)

const (
	// A new base is taken once a restore would have to replay more than any of these, and for bytes more than the base.
	longReplaySegments  = 10_000
	longReplayRevisions = 2_000_000
	longReplayBytes     = 256 << 20

	// basesPerKeep is how many bases a busy cluster takes in the time that is kept, at the least.
	// Files go one base at a time.
	basesPerKeep = 4
	// baseRetryAfter spares etcd a snapshot after each short pause, while the store refuses them.
	baseRetryAfter   = 10 * time.Second
	baseStalledAfter = 2 * time.Minute
	listEvery        = time.Hour
)

// keeper takes bases and deletes old files.
type keeper struct {
	*Archiver
	tidied time.Time
	// auth is the revision of users and roles at the last look. usersDifferSince is zero while the base has them.
	auth             int64
	usersDifferSince time.Time
	// restUntil keeps changes of users from having snapshots taken for more than a tenth of the time.
	restUntil time.Time
	// keyIsChecked says that the newest base is known to be encrypted as new files are.
	keyIsChecked bool
}

// keep goes on until something fails.
func (k *keeper) keep(ctx context.Context) error {
	for ticks := time.Tick(min(k.FlushInterval.Duration, 5*time.Second)); ; {
		auth, err := k.AuthRevision(ctx)
		if err != nil {
			return err
		}
		err = k.look(ctx, auth)
		if k.note(baseLoop, err); err != nil {
			pause(ctx, baseRetryAfter)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-ticks:
		case <-k.baseMayBeDue:
		}
	}
}

func (k *keeper) look(ctx context.Context, auth int64) error {
	if why := k.whyBase(ctx, k.current(), auth); why != "" {
		k.Log.Info("Taking a base snapshot, because " + why + ".")
		began := time.Now()
		if err := k.takeBase(ctx, auth); err != nil {
			return fmt.Errorf("cannot write a base snapshot to %s: %w", k.Folder.URI(), err)
		}
		k.tidied, k.restUntil, k.keyIsChecked = time.Time{}, time.Now().Add(9*time.Since(began)), true
	}
	if time.Since(k.tidied) < min(listEvery, k.Keep.Duration/basesPerKeep) {
		return nil
	}
	err := k.tidy(ctx)
	if err == nil {
		k.tidied = time.Now()
	}
	return err
}

func (k *keeper) whyBase(ctx context.Context, run currentRun, auth int64) string {
	base := run.newestBase
	revisions := run.end.Revision - base.Last
	switch {
	case run.end.Revision == 0:
		return ""
	case !base.IsBase:
		return "the archive has none to go on from"
	case k.usersNeedBase(base, auth):
		return "a user or a role has changed, which no watch shows"
	case run.segments > longReplaySegments, revisions > longReplayRevisions,
		run.bytes > max(longReplayBytes, base.Size):
		return "a restore would have much to replay"
	case revisions > 0 && time.Since(base.Time) > k.Keep.Duration/basesPerKeep:
		return "old files can only go with their base"
	case k.keyHasChanged(ctx, base):
		return "the last one needs another key"
	default:
		return ""
	}
}

// usersNeedBase lets one base serve a burst of changes.
func (k *keeper) usersNeedBase(base File, auth int64) bool {
	settled := auth == k.auth
	switch k.auth = auth; {
	case auth <= base.AuthRevision:
		k.usersDifferSince = time.Time{}
		return false
	case k.usersDifferSince.IsZero():
		k.usersDifferSince = time.Now()
	}
	return (settled || time.Since(k.usersDifferSince) > time.Minute) && time.Now().After(k.restUntil)
}

// keyHasChanged reads the start of a base, once.
func (k *keeper) keyHasChanged(ctx context.Context, base File) bool {
	_, encrypted := pack.FormatOf(base.Name())
	if k.keyIsChecked || k.Folder.Key == nil || !encrypted {
		return encrypted != (k.Folder.Key != nil)
	}
	folder := k.Folder
	folder.Key = folder.Key.Newest()
	err := folder.open(ctx, folder.pathOf(base)).read(func(io.Reader) error { return nil })
	k.keyIsChecked = err == nil
	return errors.Is(err, pack.ErrWrongKey)
}

func (a *Archiver) takeBase(ctx context.Context, auth int64) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	watchdog := time.AfterFunc(baseStalledAfter, cancel) // An open snapshot keeps its member from being defragmented.
	defer watchdog.Stop()
	conn, err := a.Dial()
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	snapshot, err := etcd.OpenSnapshot(ctx, conn)
	if err != nil {
		return err
	}
	base := a.newFile()
	base.IsBase, base.First, base.Last, base.Time = true, snapshot.Lowest, snapshot.Highest, now()
	base.AuthRevision, base.Suffix = auth, pack.Suffix(a.CompressBases, a.Folder.Key != nil)
	packed := pack.Pack(base.Name(), a.Folder.Key, database.Verify(snapshot))
	defer func() { _ = packed.Close() }()
	err = a.Folder.Store.Put(ctx, a.Folder.pathOf(base), readerFunc(func(into []byte) (int, error) {
		count, err := packed.Read(into)
		watchdog.Reset(baseStalledAfter + a.FlushInterval.Duration)
		// It must not appear before the segments reach it, or the next archiver would take them for a gap.
		for errors.Is(err, io.EOF) && a.current().end.Revision < base.Last {
			if pause(ctx, markEvery/4); ctx.Err() != nil {
				return 0, ctx.Err()
			}
		}
		base.Size += int64(count)
		return count, err
	}))
	if err == nil {
		a.update(func(run *currentRun) {
			if base.First >= run.from {
				run.newestBase, run.segments, run.bytes = base, 0, 0
			}
		})
	}
	return err
}

type readerFunc func([]byte) (int, error)

func (read readerFunc) Read(into []byte) (int, error) { return read(into) }
