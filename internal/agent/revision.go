package agent

import (
	"fmt"
	"path/filepath"

	"github.com/etcd-hook/etcd-hook/internal/database"
	"github.com/etcd-hook/etcd-hook/internal/task"
)

// raiseRevision moves a stopped member's revision to what next returns for the current one, if that is higher.
func (a Agent) raiseRevision(dataDir string, next func(current int64) int64) error {
	snapDir := filepath.Join(a.VolumeDir, dataDir, "member", "snap")
	path := filepath.Join(snapDir, "db")
	current, err := database.Revision(path)
	if err != nil {
		return fmt.Errorf("cannot raise the revision of %w", err)
	}
	target := next(current)
	if target <= current {
		return nil
	}
	// The change is in no raft entry. Without a raft snapshot, a new member would replay the log and miss it.
	if raftSnapshots, _ := filepath.Glob(filepath.Join(snapDir, "*.snap")); len(raftSnapshots) == 0 {
		return fmt.Errorf("%s has no raft snapshot, so new members would not get the raised revision", snapDir)
	}
	if err := database.Raise(path, target); err != nil {
		return fmt.Errorf("cannot raise the revision of %w", err)
	}
	return nil
}

// raiseSurvivor runs before each start of a recovered member's Pod, and changes something only the first time.
func (a Agent) raiseSurvivor(revision int64) error {
	return a.raiseRevision(task.DataDir, func(int64) int64 { return revision })
}
