package sync

import (
	"time"

	"github.com/etcd-hook/etcd-hook/children"
)

const (
	// atRest is how soon trouble inside etcd is noticed on a quiet cluster. Trouble in Kubernetes is an event.
	atRest = 30 * time.Second
	// afterChange lets the next step follow at once.
	afterChange = 50 * time.Millisecond
	// The shortest waits: for etcd, for a member or a write that may have failed silently, and otherwise only for timers.
	pollEtcd   = 200 * time.Millisecond
	pollSilent = 2 * time.Second
	pollTimers = 10 * time.Second
	// patience: each wait is this fraction of the time since anything moved, so a stuck cluster costs ever less.
	patience = 25
)

// resyncAfter says when to be asked again if nothing happens in Kubernetes.
// written says that the revision has moved lately.
func (c *cluster) resyncAfter(step *step, set *children.Set, written bool) time.Duration {
	// A change of status causes no sync, which saves a fleet a third of them. These steps go on from one.
	if step.done && step.onEtcd || step.founders != nil || step.recovery != nil || c.formed && !formationRecorded(&c.Status) {
		return afterChange
	}
	wait := atRest
	if !step.resting || len(set.Missing()) > 0 {
		moved, shortest := c.progressingSince(), pollTimers
		if len(set.Missing()) > 0 || c.first((*member).running) != nil {
			shortest = pollSilent
		}
		for _, m := range c.where((*member).running) {
			started := m.runningSince()
			if moved = later(moved, started); !m.steady && c.now.Sub(started) < atRest {
				shortest = pollEtcd
			}
		}
		if unlinked, _ := c.findUnlinked(c.healthyVoters()); step.onEtcd || unlinked != nil {
			shortest = pollEtcd
		}
		wait = min(max(c.now.Sub(moved)/patience, shortest), atRest)
	}
	// The steps of a compaction follow each other as fast as if clients were writing.
	wait = min(wait, c.spaceCheckAfter(written || c.compactedTo != 0))
	if !c.backups.next.IsZero() {
		wait = min(wait, max(c.backups.next.Sub(c.now), pollEtcd))
	}
	return wait.Round(time.Millisecond)
}
