// Package sim runs the real hook, through its HTTP handler, in a closed loop with models of the API server,
// Metacontroller, the kubelet and etcd. A seed fixes the whole run. The models refuse what the real things refuse,
// and the safety rules are checked wherever the hook's answer takes effect.
package sim

import (
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children/naming"
	"github.com/etcd-hook/etcd-hook/metacontroller"
	"github.com/etcd-hook/etcd-hook/sync"
)

const (
	clusterName, namespace = "demo", "sim"
	tick                   = 500 * time.Millisecond
)

var epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// World is one cluster and all around it.
type World struct {
	random *rand.Rand
	now    time.Time
	// rough turns on the everyday faults: lagging caches, failed writes, time-outs, late requests and a slow kubelet.
	rough bool

	spec v1alpha1.ClusterSpec
	// What excuses the removal of a voter: a small enough spec since the last rest, or harm to that member.
	fewestReplicas int
	mayLose        map[string]bool
	// strandedAlone says since when a member has been the only voter without a working node. keptUntilWhole names the
	// last that was removed for that.
	strandedAlone  map[string]time.Time
	keptUntilWhole string
	// adopted says that the volumes held a cluster before this EtcdCluster existed.
	adopted bool

	api        api
	controller controller
	hook       http.Handler
	pods       map[string]*pod
	volumes    map[string]*volume
	raft       *raft
	auth       authStore
	network    network
	// mounted has the certificates that members present, and handshakes the verdicts on them so far.
	mounted    map[naming.SecretRole]string
	handshakes map[handshake]bool
	// application is nil unless a client is to stay connected.
	application *credentials
	// volumeNodes has the node on which each PVC got its volume.
	nodes       []*node
	volumeNodes map[string]*node
	// noNode says which members find no node.
	noNode             map[string]bool
	hookImageIsMissing bool
	archive            archive
	// missingImage is an image of etcd that cannot be pulled.
	missingImage string
	// volumesAreNoexec keeps the launcher from running, in the way that CRI-O reports it.
	volumesAreNoexec bool
	// servedAt is when no client last failed. highestRevision is the highest that any has been given.
	servedAt        time.Time
	highestRevision int64

	transcript []string
	broken     violation
}

// violation ends a run.
type violation string

// New returns a world in which the user has just applied spec.
func New(seed uint64, rough bool, spec v1alpha1.ClusterSpec) *World {
	w := &World{
		random: rand.New(rand.NewPCG(seed, 0)), now: epoch, rough: rough, spec: spec, mayLose: map[string]bool{},
		pods: map[string]*pod{}, volumes: map[string]*volume{}, network: newNetwork(), noNode: map[string]bool{},
		mounted: map[naming.SecretRole]string{}, handshakes: map[handshake]bool{}, volumeNodes: map[string]*node{},
		strandedAlone: map[string]time.Time{}, auth: newAuthStore(),
	}
	for range 3 {
		w.AddNode()
	}
	w.api.init()
	w.controller.init()
	w.spec.Default()
	w.restartHook()
	w.api.put(kindCluster, clusterName, tree{
		"apiVersion": v1alpha1.APIVersion, "kind": v1alpha1.KindCluster,
		"metadata": tree{
			"name": clusterName, "namespace": namespace, "uid": "cluster-uid", "generation": 0.0,
			"creationTimestamp": w.timestamp(),
		},
	})
	w.api.unseen[kindCluster] = nil
	w.Edit("creates the cluster", func(*v1alpha1.ClusterSpec) {})
	return w
}

// restartHook also upgrades it: the new one builds its Pods with another image.
func (w *World) restartHook() {
	log, metrics := slog.New(slog.DiscardHandler), prometheus.NewRegistry()
	image := fmt.Sprint("etcd-hook:", w.now.Unix())
	if w.spec.Backup != nil && w.spec.Backup.Continuous != nil {
		image = "etcd-hook:same" // A new one restarts the archiver, on purpose.
	}
	hook := sync.New(sync.Config{
		Etcd: etcdClient{w}, ReadArchiver: w.readArchiver, Image: image, Now: func() time.Time { return w.now },
		Log: log, Metrics: metrics, Serial: true,
	})
	w.hook = metacontroller.NewHandler(hook, metacontroller.Options{Log: log, Metrics: metrics})
}

// Run plays a script, and returns the first broken rule.
func (w *World) Run(script func()) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case violation:
			err = errors.New(string(cause))
		default:
			panic(cause)
		}
	}()
	script()
	return nil
}

// Wait lets time pass.
func (w *World) Wait(d time.Duration) {
	for end := w.now.Add(d); w.now.Before(end); w.now = w.now.Add(tick) {
		w.stepKubelet()
		w.watchStranded()
		w.stepDNS()
		w.stepRaft()
		for range 3 {
			w.stepController()
		}
		w.checkStatus()
		w.checkApplication()
	}
}

// Transcript tells what happened, a line each.
func (w *World) Transcript() string { return strings.Join(w.transcript, "\n") + "\n" }

func (w *World) log(actor, format string, args ...any) {
	w.transcript = append(w.transcript,
		fmt.Sprintf("%6.1fs %-7s %s", w.now.Sub(epoch).Seconds(), actor, fmt.Sprintf(format, args...)))
}

func (w *World) require(rule bool, format string, args ...any) {
	if !rule && w.broken == "" {
		w.log("BROKEN", format, args...)
		w.broken = violation(fmt.Sprintf(format, args...))
	}
	if !rule { // The first, also if the hook's handler has caught its panic.
		panic(w.broken)
	}
}

// sometimes is true with this chance, and never in a calm world.
func (w *World) sometimes(chance float64) bool { return w.rough && w.random.Float64() < chance }

func (w *World) timestamp() string { return w.now.Format(time.RFC3339) }

func pick[T any](w *World, from []T) T { return from[w.random.IntN(len(from))] }
