package archive

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"filippo.io/age"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/etcd-hook/etcd-hook/internal/etcd/etcdtest"
	"github.com/etcd-hook/etcd-hook/internal/must"
	"github.com/etcd-hook/etcd-hook/internal/pack"
	"github.com/etcd-hook/etcd-hook/internal/task"
)

// writer makes random changes.
type writer struct {
	*rig
	*rand.Rand
	// live has the leases that have not been revoked.
	live []clientv3.LeaseID
	ttls map[int64]int64
}

func (w *writer) key() string { return fmt.Sprintf("%c/%d", "ab\x00\xff"[w.IntN(4)], w.IntN(12)) }

func (w *writer) putOp(key string) clientv3.Op {
	value := strings.Repeat(fmt.Sprint(w.Int()), w.IntN(4)*w.IntN(200))
	if len(w.live) > 0 && w.IntN(3) == 0 {
		return clientv3.OpPut(key, value, clientv3.WithLease(w.live[w.IntN(len(w.live))]))
	}
	return clientv3.OpPut(key, value)
}

func (w *writer) change() {
	op := w.putOp(w.key())
	switch kind := w.IntN(20); {
	case kind == 0:
		lease := must.Get(w.client.Grant(w.Context(), 600+w.Int64N(600)))
		w.live, w.ttls[int64(lease.ID)] = append(w.live, lease.ID), lease.TTL
		return
	case kind == 1 && len(w.live) > 2:
		must.Get(w.client.Revoke(w.Context(), w.live[0]))
		w.live = w.live[1:]
		return
	case kind == 2:
		op = clientv3.OpDelete(w.key()[:2], clientv3.WithPrefix())
	case kind < 6:
		op = clientv3.OpDelete(w.key())
	case kind < 9:
		op = clientv3.OpTxn(nil, []clientv3.Op{
			w.putOp("t/" + w.key()), clientv3.OpDelete(w.key()), w.putOp("u/" + w.key()),
		}, nil)
	}
	must.Get(w.client.Do(w.Context(), op))
}

// Each seed has bases that are taken under writes, an archiver that is killed, two at once, and an outage of the store.
func TestEveryRevisionRestoresExactly(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := newRig(t)
			w := &writer{rig: r, Rand: rand.New(rand.NewPCG(seed, 0)), ttls: map[int64]int64{}}
			write := func() {
				for range 40 + w.IntN(40) {
					w.change()
					time.Sleep(time.Duration(w.IntN(8)) * time.Millisecond)
				}
			}
			write()
			first, start := r.start().catchUp(), r.revision()
			write()
			must.Get(r.client.RoleAdd(t.Context(), "for a new base"))
			write()
			first.kill()
			write()
			second, third := r.start(), r.start()
			write()
			second.down.Store(true)
			write()
			third.kill()
			write()
			second.down.Store(false)
			second.await(func(task.Archived) bool { return len(r.files("*_u2.db")) > 0 })
			second.catchUp().stop()

			for range 6 {
				revision := start + w.Int64N(r.revision()-start+1)
				r.wantExact(Target{Revision: revision}, revision).Stop()
			}
			restored := r.wantExact(Target{}, r.revision()).Client()
			_, kvs := contents(t, restored, 0)
			for _, kv := range kvs {
				lease := must.Get(restored.TimeToLive(t.Context(), clientv3.LeaseID(kv.Lease)))
				if lease.GrantedTTL != w.ttls[kv.Lease] {
					t.Errorf("%q has a lease of %d s, and had one of %d", kv.Key, lease.GrantedTTL, w.ttls[kv.Lease])
				}
			}
			if roles := must.Get(restored.RoleList(t.Context())).Roles; len(roles) != 1 {
				t.Errorf("the roles are %v", roles)
			}
		})
	}
}

// between returns a time at which the last write has its mark, and before the next write.
func (a *running) between() time.Time {
	for ; ; time.Sleep(10 * time.Millisecond) {
		marks := a.marks.upTo(a.rig.revision())
		if len(marks) > 0 && lastOf(marks).Revision == a.rig.revision() && lastOf(marks).Time.Before(time.Now()) {
			return time.Now()
		}
	}
}

func TestATimeIsRestoredExactlyOrRefused(t *testing.T) {
	r := newRig(t)
	before := time.Now()
	archiver := r.start().catchUp()
	first, afterFirst := r.put("a", "1"), archiver.between()
	archiver.down.Store(true) // Times are noted even so.
	second, afterSecond := r.put("a", "2"), archiver.between()
	third := r.put("a", "3")
	afterThird := archiver.between()
	r.put("a", "4")
	archiver.between()
	archiver.down.Store(false)
	archiver.catchUp().await(func(report task.Archived) bool { return report.Latest.After(afterThird) })
	archiver.stop()

	time.Sleep(2 * timeTolerance)
	r.put("a", "5")
	unwatched := time.Now()
	r.start().catchUp().await(func(report task.Archived) bool { return report.Latest.After(unwatched) })

	r.wantExact(Target{Time: afterFirst}, first)
	r.wantExact(Target{Time: afterSecond}, second)
	r.wantExact(Target{Time: afterThird}, third)
	r.wantRefusal(Target{Time: unwatched}, "cannot be restored exactly", "(revision 6)")
	r.wantRefusal(Target{Time: before}, "reaches only from", "(revision 1) to")
	r.wantRefusal(Target{Time: time.Now().Add(time.Minute)}, "reaches only from")
	r.wantRefusal(Target{Revision: 7}, "revision 7 cannot be restored", "(revision 6)")
}

func TestNothingIsWrittenWhileEtcdIsIdle(t *testing.T) {
	r := newRig(t)
	archiver := r.start().catchUp()
	r.put("a", "1")
	written := time.Now()
	archiver.await(func(report task.Archived) bool { return report.Latest.After(written) })
	files, index := r.files("*"), r.member.Server.AppliedIndex()
	archiver.stop()
	r.start().catchUp()
	time.Sleep(5 * r.work.FlushInterval.Duration)
	if after := r.files("*"); !slices.Equal(files, after) || index != r.member.Server.AppliedIndex() {
		t.Errorf("from %v to %v, or etcd's log has grown", files, after)
	}
}

func TestACompactionPastTheArchiverLeavesAGap(t *testing.T) {
	r := newRig(t)
	archiver := r.start().catchUp()
	kept := r.put("a", "1")
	archiver.catchUp().stop()
	r.wantExact(Target{}, kept)
	lost := r.put("a", "2")
	r.put("a", "3")
	must.Get(r.client.Compact(t.Context(), r.put("a", "4"), clientv3.WithCompactPhysical()))
	archiver = r.start().catchUp()
	last := r.put("a", "5")
	if gap := archiver.catchUp().Report().Gap; gap == nil || *gap != (task.Gap{After: kept, Through: last - 1}) {
		t.Errorf("the gap is %+v", gap)
	}
	r.wantRefusal(Target{Revision: lost}, "needs the missing revisions 3 to 5")
	r.wantExact(Target{}, last)
	must.Succeed(restoreTo(t, r.folder, Target{Revision: kept}))(t)
}

func TestARestoreAcrossABadFileFailsAndNamesIt(t *testing.T) {
	r := newRig(t)
	archiver := r.start().catchUp()
	for value := range 3 {
		r.put("a", fmt.Sprint(value))
		archiver.catchUp()
	}
	archiver.stop()
	path := r.files("*_3-3.log*")[0]
	whole := must.Get(os.ReadFile(path))
	flipped := slices.Clone(whole)
	flipped[len(whole)/2]++
	another := must.Get(os.ReadFile(r.files("*_2-2.log*")[0]))
	for _, bad := range [][]byte{flipped, whole[:len(whole)-1], whole[:20], nil, another} {
		must.Do(os.WriteFile(path, bad, 0o600))
		r.wantRefusal(Target{}, filepath.Base(path))
	}
	r.wantExact(Target{Revision: 2}, 2)
	must.Do(os.Remove(path))
	r.wantRefusal(Target{}, "needs the missing revisions 3 to 3")
	r.wantExact(Target{Revision: 2}, 2)
}

func TestALeaseThatHasEndedAndAHugeDelete(t *testing.T) {
	r := newRig(t)
	archiver := r.start().catchUp()
	var keys []clientv3.Op
	for i := range 100_000 {
		if keys = append(keys, clientv3.OpPut(fmt.Sprint("many/", i), "")); len(keys) == 125 {
			must.Get(r.client.Txn(t.Context()).Then(keys...).Commit())
			keys = keys[:0]
		}
	}
	must.Get(r.client.Delete(t.Context(), "many/", clientv3.WithPrefix()))
	archiver.catchUp().stop()
	lease := must.Get(r.client.Grant(t.Context(), 1)).ID
	leased := r.put("leased", "x", clientv3.WithLease(lease))
	<-r.client.Watch(t.Context(), "leased", clientv3.WithRev(leased+1))
	r.start().catchUp()
	restored := r.wantExact(Target{Revision: leased}, leased)
	events := (<-restored.Client().Watch(t.Context(), "leased", clientv3.WithRev(leased+1))).Events
	if len(events) != 1 {
		t.Errorf("the key does not expire: %v", events)
	}
	if size := restored.Server.Backend().Size(); size > 1<<20 {
		t.Errorf("the database has %d bytes for one key", size)
	}
}

func TestCatchingUpOnLargeValues(t *testing.T) {
	r := newRig(t)
	r.start().catchUp().stop()
	random, value := rand.NewChaCha8([32]byte{}), make([]byte, 1<<20)
	for i := range 20 { // More than one answer of a watch may have, and more than one segment.
		must.Get(random.Read(value))
		r.put(fmt.Sprint(i%7), string(value))
	}
	r.start().catchUp()
	r.wantExact(Target{}, r.revision())
	if segments := r.files("*.log*"); len(segments) < 4 {
		t.Errorf("the segments are %v", segments)
	}
}

func TestAnEncryptedArchiveShowsNothing(t *testing.T) {
	r := newRig(t)
	newKey := func() *pack.Key { return must.Get(pack.ParseKey(must.Get(age.GenerateX25519Identity()).String())) }
	r.folder.Key = newKey()
	r.put("marker", "in the base")
	archiver := r.start().catchUp()
	r.put("marker", "in a segment")
	archiver.catchUp().stop()
	for _, path := range r.files("*_*") {
		if bytes.Contains(must.Get(os.ReadFile(path)), []byte("marker")) || !strings.HasSuffix(path, ".age") {
			t.Errorf("%s is not encrypted", path)
		}
	}
	r.wantExact(Target{}, r.revision())
	r.folder.Key = newKey()
	r.wantRefusal(Target{}, "the key is wrong")

	// After a change of the key, the newest data needs only the new one.
	r.start().await(func(task.Archived) bool { return len(r.files("*.db.age")) == 2 })
	r.wantExact(Target{}, r.revision())
}

func TestOfSeveralClustersOnlyASuccessorIsChosen(t *testing.T) {
	r := newRig(t)
	r.start().catchUp().stop()
	r.put("a", "1")
	r.work.ClusterUID = "second"
	r.start().catchUp().stop()
	r.wantRefusal(Target{}, "2 clusters have written")
	r.put("a", "2")
	r.work.ClusterUID, r.work.Successor = "third", true
	r.start().await(func(task.Archived) bool { return must.Get(r.folder.List(t.Context()))[0].IsSuccessor })
	r.wantExact(Target{}, r.revision())
}

func TestAHistoryThatWasGivenUpStaysForTheWholeTime(t *testing.T) {
	day := func(number int) time.Time { return time.Date(2030, 1, number, 0, 0, 0, 0, time.UTC) }
	var cluster Cluster
	cluster.add(File{IsBase: true, First: 1, Last: 1, Time: day(1)})
	cluster.add(File{First: 2, Last: 9, Time: day(2)})
	cluster.add(File{Timeline: 100, IsBase: true, First: 100, Last: 100, Time: day(5)})
	if early, late := cluster.expired(day(4)), cluster.expired(day(6)); len(early) != 0 || len(late) != 2 {
		t.Errorf("first %v go, and then %v", early, late)
	}
}

func TestRetentionKeepsAWholeWindowAndNothingOlder(t *testing.T) {
	r := newRig(t)
	r.work.Keep.Duration = time.Second
	var archiver *running
	for _, r.work.Timeline = range []int64{0, 1} {
		if archiver != nil {
			archiver.stop()
		}
		archiver = r.start().catchUp()
		began := time.Now()
		archiver.await(func(report task.Archived) bool {
			r.put("a", time.Now().String())
			return report.Earliest.After(began) && (r.work.Timeline == 0 || len(r.files("uid_0_*")) == 0)
		})
	}
	archiver.catchUp().stop()
	runs := must.Get(r.folder.List(t.Context()))[0].runs()
	start, _ := runs[0].Window()
	if len(runs) != 1 || start.Time.After(time.Now().Add(-r.work.Keep.Duration)) {
		t.Fatalf("the runs are %+v", runs)
	}
	for revision := start.Revision; revision <= r.revision(); revision += 7 {
		must.Succeed(restoreTo(t, r.folder, Target{Revision: revision}))(t)
	}
	r.wantExact(Target{Time: start.Time}, start.Revision)
	r.wantRefusal(Target{Revision: runs[0].From - 1}, "reaches only")
}

func TestABaseThatWasDeletedIsTakenAgain(t *testing.T) {
	r := newRig(t)
	r.work.Keep.Duration = time.Second
	archiver := r.start().catchUp()
	must.Do(os.Remove(r.files("*.db")[0]))
	archiver.await(func(task.Archived) bool { return len(r.files("*.db")) == 1 })
}

// The sample was written by format 1, and must never change.
func TestTheSampleOfTheFirstFormatRestores(t *testing.T) {
	folder := sampleFolder(t)
	at := must.Get(ParseTime(strings.TrimSpace(string(must.Get(os.ReadFile(sample + "time.txt"))))))
	for name, target := range map[string]Target{
		"last.txt": {}, "revision-5.txt": {Revision: 5}, "at-time.txt": {Time: at},
	} {
		restored := etcdtest.Restore(t, must.Succeed(restoreTo(t, folder, target))(t))
		if got, _ := contents(t, restored.Client(), 0); got != string(must.Get(os.ReadFile(sample+name))) {
			t.Errorf("%s: got\n%s", name, got)
		}
	}
}
