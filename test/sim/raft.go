package sim

import (
	"slices"
	"time"

	"github.com/etcd-hook/etcd-hook/internal/etcd"
)

// raft is etcd's replicated state. It exists from the first founder's start.
type raft struct {
	members []*raftMember
	lastID  etcd.ID
	leader  *raftMember
	formed  bool
	// acknowledged counts the client's writes. A volume has a prefix of them.
	acknowledged int
	// rebuilds counts --force-new-cluster. Data from before the last one is of another cluster.
	rebuilds int
	alarms   []etcd.Alarm
	database database
	// snapshotted: the log no longer begins at its first entry, so joiners get the database.
	snapshotted bool

	// minor is the cluster's version. downgradeTo is 0 unless a downgrade is enabled.
	minor, downgradeTo int
	versionDueAt       time.Time
}

type raftMember struct {
	id        etcd.ID
	name, url string
	learner   bool
	// hadData: a process has run as this member. published: the others know that.
	hadData, published bool
	// ran is the version of its last process.
	ran etcd.Version
}

// volume is a PVC or an emptyDir. id is 0 while it is empty.
type volume struct {
	id                      etcd.ID
	writes, minor, rebuilds int
	// raised is what was added to the revision outside the log. size is that of the database's file.
	raised, size int64
}

func (v *volume) revision() int64 { return int64(v.writes) + v.raised }

// byName returns nil if there is no such member, or no cluster.
func (r *raft) byName(name string) *raftMember {
	return r.find(func(m *raftMember) bool { return m.name == name })
}

func (r *raft) byID(id etcd.ID) *raftMember {
	return r.find(func(m *raftMember) bool { return m.id == id })
}

func (r *raft) find(test func(*raftMember) bool) *raftMember {
	if r != nil {
		if i := slices.IndexFunc(r.members, test); i >= 0 {
			return r.members[i]
		}
	}
	return nil
}

func (r *raft) voters() []*raftMember {
	if r == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(r.members), func(m *raftMember) bool { return m.learner })
}

func (r *raft) add(name, url string, learner bool) *raftMember {
	r.lastID++
	r.members = append(r.members, &raftMember{id: 0xa0 + r.lastID, name: name, url: url, learner: learner})
	return r.members[len(r.members)-1]
}

func (w *World) processOf(m *raftMember) *process {
	if p := w.pods[m.name]; p != nil && p.process != nil && p.process.data.id == m.id {
		return p.process
	}
	return nil
}

// connected returns the voters that a process believes to have been connected for this long.
func (w *World) connected(to *process, since time.Duration) []*raftMember {
	return slices.DeleteFunc(w.raft.voters(), func(m *raftMember) bool {
		return w.processOf(m) == nil || w.now.Sub(w.processOf(m).since) < since ||
			slices.Contains(to.misjudges, w.processOf(m))
	})
}

func (w *World) hasQuorum(leader *raftMember) bool {
	return w.follows(leader, leader) && len(w.backers(leader)) > len(w.raft.voters())/2
}

func (w *World) stepRaft() {
	r := w.raft
	if r == nil {
		return
	}
	for _, name := range sorted(w.pods) {
		if p := w.pods[name]; p.process != nil && r.byID(p.process.data.id) == nil {
			w.exit(p, 0, "")
		}
	}
	if !w.hasQuorum(r.leader) {
		w.elect()
	}
	if r.leader == nil {
		return
	}
	leader := w.processOf(r.leader)
	// No Service leads to a Pod that rebuilds.
	takesWrite := !leader.rebuilding && !r.hasAlarm(etcd.NoSpace) && !r.database.idle
	if takesWrite {
		r.acknowledged++
	}
	for _, m := range r.members {
		if process := w.processOf(m); w.follows(m, r.leader) && (process.serving || !m.learner || w.getsSnapshot(m)) {
			if process.data.writes == 0 && r.snapshotted {
				process.data.raised = leader.data.raised
			}
			w.require(process.data.raised == leader.data.raised, "%s has other revisions than the leader", m.name)
			process.data.writes, process.data.minor = r.acknowledged, r.minor
			process.serving, m.published = true, true
		}
	}
	if takesWrite {
		w.require(w.revision() > w.highestRevision, "revision %d follows revision %d", w.revision(), w.highestRevision)
		w.highestRevision = w.revision()
		w.overwrite()
	}
	w.stepSpace()
	w.stepVersion()
}

// getsSnapshot: that is the one message for which the leader must dial the joiner.
func (w *World) getsSnapshot(joiner *raftMember) bool {
	return w.canDial(w.raft.leader, joiner) && !w.sometimes(0.3)
}

// elect finds a voter that a majority can reach, none of whom has got further.
func (w *World) elect() {
	r := w.raft
	r.leader = r.find(func(candidate *raftMember) bool {
		if candidate.learner || !w.hasQuorum(candidate) {
			return false
		}
		ahead := func(m *raftMember) bool { return w.processOf(m).data.writes > w.processOf(candidate).data.writes }
		return len(slices.DeleteFunc(w.backers(candidate), ahead)) > len(r.voters())/2
	})
	if r.leader != nil {
		r.formed = true
		w.require(w.processOf(r.leader).data.writes == r.acknowledged,
			"%s leads without every acknowledged write", r.leader.name)
	}
}

// stepVersion follows the lowest member some seconds late, and only while all are there to ask.
func (w *World) stepVersion() {
	r, lowest, highest := w.raft, 99, 0
	for _, m := range r.members {
		if w.processOf(m) == nil {
			r.versionDueAt = time.Time{}
			return
		}
		lowest, highest = min(lowest, m.ran.Minor), max(highest, m.ran.Minor)
	}
	minor, downgradeTo := max(r.minor, lowest), 0
	if r.downgradeTo != 0 && highest > r.downgradeTo {
		minor, downgradeTo = r.downgradeTo, r.downgradeTo
	}
	switch {
	case minor == r.minor && downgradeTo == r.downgradeTo:
		r.versionDueAt = time.Time{}
	case r.versionDueAt.IsZero():
		r.versionDueAt = w.now.Add(3 * time.Second)
	case w.now.After(r.versionDueAt):
		r.minor, r.downgradeTo = minor, downgradeTo
		w.log("etcd", "the cluster's version is 3.%d", minor)
	}
}

func (w *World) ready(p *pod) bool {
	if p == nil || p.process == nil || !p.process.serving {
		return false
	}
	member := w.raft.byID(p.process.data.id)
	return member != nil && !member.learner && w.follows(member, w.raft.leader) && !w.raft.hasAlarm(etcd.Corrupt)
}
