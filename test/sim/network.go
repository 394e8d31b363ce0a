package sim

import (
	"slices"
	"time"
)

const dnsTTL = 30 * time.Second

// network says who can reach whom.
type network struct {
	// cachesDNS keeps the old address of a recreated Pod in DNS, or the lack of any, until the time in staleUntil.
	cachesDNS  bool
	staleUntil map[string]time.Time
	// cutUntil has the pairs of members that a fault keeps apart.
	cutUntil map[[2]string]time.Time
	// hiddenUntil has the members that the hook cannot reach, and blindUntil holds for all of them.
	hiddenUntil map[string]time.Time
	blindUntil  time.Time
}

func newNetwork() network {
	return network{
		staleUntil: map[string]time.Time{}, cutUntil: map[[2]string]time.Time{}, hiddenUntil: map[string]time.Time{},
	}
}

// CacheDNS turns the cache on.
func (w *World) CacheDNS() { w.network.cachesDNS = true }

// stepDNS has running members look up the others. A name that is not there yet stays unknown while that is cached.
func (w *World) stepDNS() {
	if !w.network.cachesDNS || w.raft.find(func(m *raftMember) bool { return w.processOf(m) != nil }) == nil {
		return
	}
	for _, m := range w.raft.members {
		published := w.pods[m.name] != nil && w.pods[m.name].ip != ""
		if !published && m.url == w.names().PeerURL(m.name) && !w.now.Before(w.network.staleUntil[m.name]) {
			w.network.staleUntil[m.name] = w.now.Add(dnsTTL)
		}
	}
}

// Cut keeps two members from each other for a while.
func (w *World) Cut(a, b string, while time.Duration) {
	w.log("fault", "%s and %s cannot reach each other for %s", a, b, while)
	w.network.cutUntil[[2]string{min(a, b), max(a, b)}] = w.now.Add(while)
}

// Misjudge has two running members take each other for disconnected, although raft messages pass. etcd does that when
// a message to a peer's old address fails after the connection to the new one is up.
func (w *World) Misjudge(a, b string) {
	w.log("fault", "%s and %s take each other for disconnected", a, b)
	one, other := w.pods[a].process, w.pods[b].process
	one.misjudges, other.misjudges = append(one.misjudges, other), append(other.misjudges, one)
}

// Blind keeps the hook from every member for a while.
func (w *World) Blind(while time.Duration) {
	w.log("fault", "the hook cannot reach etcd for %s", while)
	w.network.blindUntil = w.now.Add(while)
}

func (w *World) hiddenFromHook(name string) bool {
	return w.now.Before(w.network.blindUntil) || w.now.Before(w.network.hiddenUntil[name])
}

// canDial reports whether DNS has the address of the one that is called, no fault is in the way, and each accepts the
// other's certificate.
func (w *World) canDial(from, to *raftMember) bool {
	pair := [2]string{min(from.name, to.name), max(from.name, to.name)}
	caller, called := w.processOf(from), w.processOf(to)
	routed := !w.now.Before(w.network.staleUntil[to.name]) && !w.now.Before(w.network.cutUntil[pair])
	return caller != nil && called != nil && routed && w.acceptsPeers(caller) && w.acceptsPeers(called)
}

// linked: raft messages pass both ways as long as either can dial the other.
func (w *World) linked(a, b *raftMember) bool {
	return w.processOf(a) != nil && w.processOf(b) != nil && (a == b || w.canDial(a, b) || w.canDial(b, a))
}

// follows: it gets the leader's entries, and writes them down.
func (w *World) follows(m, leader *raftMember) bool {
	return leader != nil && w.linked(m, leader) && !w.stalled(m)
}

// backers returns the voters that would follow this one.
func (w *World) backers(leader *raftMember) []*raftMember {
	return slices.DeleteFunc(w.raft.voters(), func(m *raftMember) bool { return !w.follows(m, leader) })
}

func (w *World) stalled(m *raftMember) bool {
	return w.processOf(m) != nil && w.now.Before(w.processOf(m).stalledUntil)
}
