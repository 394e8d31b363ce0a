package sim

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/etcd-hook/etcd-hook/internal/etcd"
)

const emptyDatabase = 1 << 20

// database is what the replicated data takes, in bytes.
type database struct {
	live int64
	// history has what each revision made obsolete, oldest first. It is freed by a compaction past that revision.
	history   []obsolete
	compacted int64
	// churn is what each write makes obsolete.
	churn int64
	// largeValues leave gaps in the file that no later write fits.
	largeValues bool
	// inBursts holds the clients up for three seconds in every seven. backlog is what they then catch up with.
	inBursts bool
	backlog  int64
	// idle says that no client writes at all.
	idle bool
}

type obsolete struct{ revision, bytes int64 }

func (d *database) inUse() int64 {
	bytes := emptyDatabase + d.live
	for _, entry := range d.history {
		bytes += entry.bytes
	}
	return bytes
}

// Store has clients put this much in new keys, or as much of it as the quota lets in.
func (w *World) Store(bytes int64) {
	w.log("client", "stores %d MiB", bytes>>20)
	d := &w.raft.database
	if lowest := w.lowestQuota(); lowest > 0 {
		d.live += max(min(bytes, lowest-d.inUse()), 0)
	}
}

// DeleteKeys has clients delete this much, which etcd allows under NOSPACE too.
func (w *World) DeleteKeys(bytes int64) {
	w.until(func() string { return unless(w.raft.leader != nil, "there is no leader") })
	r := w.raft
	bytes = min(bytes, r.database.live)
	w.log("client", "deletes %d MiB", bytes>>20)
	r.acknowledged++
	for _, m := range w.backers(r.leader) {
		w.processOf(m).data.writes = r.acknowledged
	}
	r.database.live, r.database.history = r.database.live-bytes,
		append(r.database.history, obsolete{w.revision(), bytes})
}

// Churn has clients overwrite the same keys at this many bytes a second.
func (w *World) Churn(rate int64) {
	w.log("client", "overwrites %d kB a second", rate/1000)
	w.raft.database.churn = int64(float64(rate) * tick.Seconds())
}

// ChurnHeavily is Churn with large values, which come in bursts.
func (w *World) ChurnHeavily(rate int64) {
	w.raft.database.largeValues, w.raft.database.inBursts = true, true
	w.Churn(rate)
}

// overwrite adds the history of this tick's write.
func (w *World) overwrite() {
	d := &w.raft.database
	d.backlog += d.churn
	heldUp := d.inBursts && w.now.Sub(epoch)%(7*time.Second) < 3*time.Second
	if d.backlog > 0 && !heldUp {
		d.history, d.backlog = append(d.history, obsolete{w.revision(), d.backlog}), 0
	}
}

// revision is the leader's.
func (w *World) revision() int64 { return w.processOf(w.raft.leader).data.revision() }

// lowestQuota returns 0 if no member runs.
func (w *World) lowestQuota() (lowest int64) {
	for _, m := range w.raft.members {
		if p := w.processOf(m); p != nil && (lowest == 0 || p.quota < lowest) {
			lowest = p.quota
		}
	}
	return lowest
}

func (r *raft) hasAlarm(kind etcd.AlarmKind) bool {
	return slices.ContainsFunc(r.alarms, func(alarm etcd.Alarm) bool { return alarm.Kind == kind })
}

// stepSpace grows the files of those who follow the leader. They never shrink by themselves.
func (w *World) stepSpace() {
	r, needed := w.raft, w.raft.database.inUse()
	if r.database.largeValues {
		needed += needed / 5
	}
	for _, m := range r.members {
		if !w.follows(m, r.leader) {
			continue
		}
		p := w.processOf(m)
		if p.data.size = max(p.data.size, needed); p.data.size >= p.quota && !r.hasAlarm(etcd.NoSpace) {
			w.log("etcd", "%s raises NOSPACE", m.name)
			r.alarms = append(r.alarms, etcd.Alarm{Member: m.id, Kind: etcd.NoSpace})
		}
	}
}

func (w *World) compact(revision int64) {
	d := &w.raft.database
	w.require(!w.spec.Options.KeepsAllHistory(), "history is dropped against the user's word")
	w.require(revision <= w.revision(), "a future revision is compacted")
	w.require(w.archive.revision == 0 || revision <= w.archive.revision, "history is dropped that is not archived")
	if revision > d.compacted {
		w.log("etcd", "drops %d revisions, and keeps %d", revision-d.compacted, w.revision()-revision)
		d.compacted, d.history = revision, slices.DeleteFunc(d.history, func(entry obsolete) bool {
			return entry.revision <= revision
		})
	}
}

// checkLog wants the worst case of a starting member to fit its volume: a full database, and a log of the largest
// writes.
func (w *World) checkLog(name string, pod tree, args []any) {
	size := w.spec.Storage.Size
	if claim := w.api.get(kindClaim, claimOf(pod)); claim != nil {
		size = resource.MustParse(get[string](claim, "spec", "resources", "requests", "storage"))
	}
	const file, largestWrite, betweenPurges = 64_000_000, 1536 << 10, 30 * 10_000_000
	kept := max(flagValue(args, "max-wals", 5)*file, flagValue(args, "snapshot-count", 10_000)*largestWrite+file)
	worst := flagValue(args, "quota-backend-bytes", 2<<30) + kept + betweenPurges + 2*file
	w.require(w.spec.InMemory() || w.predatesItsClaim(pod) || worst <= size.Value(),
		"%s can fill its volume of %s with %d bytes", name, &size, worst)
}

// predatesItsClaim: it was built for a PVC that has since been made anew, and is to be restarted.
func (w *World) predatesItsClaim(pod tree) bool {
	return get[string](pod, "metadata", "creationTimestamp") < get[string](w.api.get(kindClaim, claimOf(pod)),
		"metadata", "creationTimestamp")
}

func flagValue(args []any, name string, unset int64) int64 {
	for _, arg := range args {
		if text, ok := strings.CutPrefix(arg.(string), "--"+name+"="); ok {
			value, _ := strconv.ParseInt(text, 10, 64)
			return value
		}
	}
	return unset
}
