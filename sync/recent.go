package sync

import (
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/sync/certs"
	"github.com/etcd-hook/etcd-hook/sync/plan"
)

// forgetAfter is a few resyncs. The hook is never told of a deletion: it only stops being asked.
const forgetAfter = 3 * plan.AtRest

// memo is what a replica remembers of a cluster. It saves work and repeated log lines, feeds the metrics and
// status.recentSteps, and lets the hook look and compact sooner when clients write. No child depends on it.
type memo struct {
	certificates certs.Cache
	logged       string
	steps        []v1alpha1.Step
	uid          types.UID
	traffic      trafficMeter
	figures      figures
}

type clusterKey struct{ namespace, name string }

func keyOf(cluster *v1alpha1.EtcdCluster) clusterKey {
	return clusterKey{cluster.Namespace, cluster.Name}
}

// recent holds a memo for each cluster that was synced lately.
type recent struct {
	mu     sync.Mutex
	memos  map[clusterKey]memo
	timers map[clusterKey]*time.Timer
}

func newRecent() *recent {
	return &recent{memos: map[clusterKey]memo{}, timers: map[clusterKey]*time.Timer{}}
}

// get returns a copy, so that two syncs of one cluster share nothing.
func (r *recent) get(cluster *v1alpha1.EtcdCluster) *memo {
	r.mu.Lock()
	defer r.mu.Unlock()
	if known := r.memos[keyOf(cluster)]; known.uid == cluster.UID {
		return &known
	}
	return &memo{uid: cluster.UID}
}

func (r *recent) put(cluster *v1alpha1.EtcdCluster, m *memo) {
	key := keyOf(cluster)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.memos[key] = *m
	if timer := r.timers[key]; timer != nil {
		timer.Reset(forgetAfter)
		return
	}
	r.timers[key] = time.AfterFunc(forgetAfter, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.memos, key)
		delete(r.timers, key)
	})
}

func (r *recent) all() []memo {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Values(r.memos))
}
