// Package sync answers Metacontroller for EtcdClusters and EtcdSnapshots.
//
// A sync has four stages: observe the request and etcd, plan one step, act on it, and report the children and status.
// Only observe and act do I/O. plan.go lists every step that a cluster can take.
package sync

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
)

// Etcd is the hook's only way out.
type Etcd interface {
	Observe(ctx context.Context, target etcd.Target) etcd.View
	Apply(ctx context.Context, target etcd.Target, via etcd.Endpoint, change etcd.Change) error
}

// Config is what a Hook needs.
type Config struct {
	Etcd Etcd
	// Image is the hook's own, in which it runs snapshots, restores and defragmentation.
	Image string
	// CertManager says that the controller for cert-manager's Certificates is installed.
	CertManager bool
	Now         func() time.Time
	Log         *slog.Logger
	Metrics     prometheus.Registerer
}

// Hook keeps no state that an answer depends on. Any replica can answer any request.
type Hook struct {
	Config
	recent *recent
	steps  *prometheus.CounterVec
}

// Request is a sync request for either kind of parent.
type Request = mc.SyncRequest[children.Objects]

// New returns a hook.
func New(config Config) *Hook {
	h := &Hook{Config: config, recent: newRecent(), steps: newStepCounter()}
	config.Metrics.MustRegister(h.steps, gauges{h.recent})
	return h
}

// Sync implements metacontroller.Hook.
func (h *Hook) Sync(ctx context.Context, request *Request) (*mc.SyncResponse, error) {
	parent, err := decodeParent(request.Parent)
	if err != nil {
		return nil, err
	}
	if err := checkObjects(parent.meta().Namespace, request); err != nil {
		return nil, err
	}
	if parent.snapshot != nil {
		return h.syncSnapshot(parent.snapshot, request), nil
	}
	return h.syncCluster(ctx, parent.cluster, request)
}

func (h *Hook) syncCluster(ctx context.Context, parent *v1alpha1.EtcdCluster, request *Request) (*mc.SyncResponse, error) {
	memo := h.recent.get(parent)
	c, err := newCluster(parent, request, h.Now(), setup{h.Image, h.CertManager}, &memo.certificates)
	if err != nil {
		return nil, err
	}
	c.observe(h.Etcd.Observe(ctx, c.target))

	step := c.plan()
	if !request.DryRun {
		h.compact(ctx, c)
		h.act(ctx, c, step)
	}

	set := c.declare(step)
	status := c.report(step, set)
	if c.leader != nil {
		memo.noteRevision(c.leader.report.Revision, c.now)
	}
	if !request.DryRun {
		h.record(c, step, status, memo)
	}
	resync := request.Controller.Resync(c.resyncAfter(step, set, memo.writtenLately(c.now)))
	return &mc.SyncResponse{Status: status, Children: set.Children(), ResyncAfterSeconds: resync}, nil
}

// compact stops at the first call that fails. The next sync plans them again.
func (h *Hook) compact(ctx context.Context, c *cluster) {
	for _, change := range c.planCompaction() {
		if h.Etcd.Apply(ctx, c.target, c.leader.endpoint, change) != nil {
			return
		}
		if change.Kind == etcd.Compact {
			c.compactedTo = change.Revision
			h.Log.Info("Dropped the oldest history, as the quota is nearly full.", "cluster", c.Namespace+"/"+c.Cluster, "reason", "Compacting", "revision", change.Revision)
			h.steps.WithLabelValues("Compacting").Inc()
		}
	}
}

// act makes the step's change in etcd, and looks again, so that the same answer can follow up on it.
func (h *Hook) act(ctx context.Context, c *cluster, step *step) {
	if step.change == nil {
		return
	}
	// A member can believe for good that a restarted peer is not connected, and then refuses
	// every change of membership. Each has its own belief, and any may serve those changes.
	others := c.where(func(m *member) bool { return m != c.leader && m.voter && m.steady && m.listed.ID != step.change.Member })
	for _, via := range append([]*member{c.leader}, others...) {
		if step.err = h.Etcd.Apply(ctx, c.target, via.endpoint, *step.change); !errors.Is(step.err, etcd.ErrTooSoon) {
			break
		}
	}
	if step.done = step.err == nil; !step.done {
		return
	}
	if step.change.Kind == etcd.Remove { // Some versions panic when a removed member is asked for its status.
		c.target.Endpoints = slices.DeleteFunc(c.target.Endpoints, func(e etcd.Endpoint) bool { return c.view.Reports[e.Name].ID == step.change.Member })
	}
	if view := h.Etcd.Observe(ctx, c.target); view.Quorum {
		c.observe(view)
	}
}
