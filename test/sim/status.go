package sim

import (
	"strings"
	"time"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
)

const (
	// noticeWithin is one resync, and the lag of the caches.
	noticeWithin = 45 * time.Second
	// longWait is when a wait must name what it is for.
	longWait = 5 * time.Minute
)

// checkStatus holds the hook to what it says: it is not green while clients fail, and a long wait names the object at
// fault.
func (w *World) checkStatus() {
	if !w.clientsFail() || w.now.Before(w.controller.awayUntil) {
		w.servedAt = w.now
	}
	if w.now.Sub(w.servedAt) > noticeWithin {
		green := condition(w.status(), v1alpha1.Available)["status"] == "True" &&
			condition(w.status(), v1alpha1.Degraded)["status"] == "False"
		w.require(!green, "status is green while clients fail")
	}
	c := &w.controller
	if w.now.Sub(c.saidAt) > longWait && condition(w.status(), v1alpha1.Progressing)["status"] == "True" {
		w.require(strings.Contains(c.said, clusterName+"-"), "a long wait names no object: %s", c.said)
	}
}

// clientsFail: those of at least one member get no answer, or no write in.
func (w *World) clientsFail() bool {
	r := w.raft
	if r == nil || !r.formed {
		return false
	}
	return r.leader == nil || len(r.alarms) > 0 ||
		r.find(func(m *raftMember) bool { return !m.learner && w.stalled(m) }) != nil
}
