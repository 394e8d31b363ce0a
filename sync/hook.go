// Package sync answers Metacontroller for EtcdClusters and EtcdSnapshots.
//
// It calls the stages in the packages below it, in order, and is the only one that does I/O. Package state turns the
// request and etcd's answers into facts, plan picks one step, certs, access and backup work beside it, and status
// reports.
package sync

import (
	"context"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
	"github.com/etcd-hook/etcd-hook/internal/task"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
	"github.com/etcd-hook/etcd-hook/sync/access"
	"github.com/etcd-hook/etcd-hook/sync/backup"
	"github.com/etcd-hook/etcd-hook/sync/plan"
	"github.com/etcd-hook/etcd-hook/sync/snapshot"
	"github.com/etcd-hook/etcd-hook/sync/state"
	"github.com/etcd-hook/etcd-hook/sync/status"
)

// Etcd is the hook's way to etcd.
type Etcd interface {
	Observe(ctx context.Context, target etcd.Target) etcd.View
	Apply(ctx context.Context, target etcd.Target, via etcd.Endpoint, change etcd.Change) error
	ReadAuth(ctx context.Context, target etcd.Target, via etcd.Endpoint, query etcd.AuthQuery) (etcd.AuthView, error)
}

// Config is what a Hook needs.
type Config struct {
	Etcd Etcd
	// ReadArchiver asks the Pod of a continuous backup how far it has got.
	ReadArchiver func(ctx context.Context, address string) (task.Archived, error)
	// Image is the hook's own, in which it runs snapshots, restores and defragmentation.
	Image string
	// CertManager says that the controller for cert-manager's Certificates is installed.
	CertManager bool
	// Serial has one call to etcd made at a time, on the caller's goroutine, so that a simulation can be repeated.
	Serial  bool
	Now     func() time.Time
	Log     *slog.Logger
	Metrics prometheus.Registerer
}

// Hook keeps no state that a child or a step depends on. Any replica can answer any request.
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

func (h *Hook) syncSnapshot(parent *v1alpha1.EtcdSnapshot, request *Request) *mc.SyncResponse {
	result := snapshot.Sync(snapshot.Inputs{
		Snapshot: parent, Children: &request.Children, Related: &request.Related, Image: h.Image, Now: h.Now(),
	})
	response := &mc.SyncResponse{Status: result.Status, Children: result.Children}
	if !parent.Status.Phase.Final() {
		response.ResyncAfterSeconds = plan.AtRest.Seconds()
	}
	if result.Status.Phase != parent.Status.Phase && !request.DryRun {
		ready := result.Status.Conditions[0]
		h.Log.Info(ready.Message, "snapshot", parent.Namespace+"/"+parent.Name, "reason", ready.Reason)
	}
	return response
}

func (h *Hook) syncCluster(
	ctx context.Context, parent *v1alpha1.EtcdCluster, request *Request,
) (*mc.SyncResponse, error) {
	memo, given := h.recent.get(parent), state.Read(parent, &request.Children, &request.Related, h.Now())
	certificates, err := memo.certificates.Plan(given.CertificateInputs(h.CertManager), given.Now)
	if err != nil {
		return nil, err
	}
	s := state.New(given, &certificates, h.Etcd.Observe(ctx, given.Target))
	traffic := memo.traffic.measure(s)

	backups := backup.Plan(backupInputs(s, h.Image, h.askArchiver(ctx, s)))

	outcome := plan.Outcome{Step: plan.Next(s)}
	if !request.DryRun {
		outcome.CompactedTo = h.compact(ctx, s, traffic, backups.Archived)
	}
	if call, isCall := outcome.Action.(plan.Call); isCall && !request.DryRun {
		outcome.Err = h.apply(ctx, s, call.Change)
		if outcome.Done = outcome.Err == nil; outcome.Done {
			s = h.observeAgain(ctx, s, call.Change)
		}
	}

	userPlan, userOutcome := access.New(s.AccessInputs()), access.Outcome{}
	if !request.DryRun {
		h.logStep(s, outcome, memo)
		if userOutcome = h.applyUsers(ctx, s, userPlan); len(userOutcome.Made) > 0 {
			h.logAction(s, "ConfiguringAuth", userOutcome.Text(), memo)
		}
	}

	users := userPlan.Result(userOutcome)
	set := h.declare(s, outcome.Step, users, backups)
	report := status.Inputs{
		State: s, Outcome: outcome, Access: users, Backup: backups, Children: set, Steps: memo.steps,
	}
	newStatus := status.Build(report)
	if !request.DryRun {
		memo.figures = figuresOf(report, newStatus)
		h.recent.put(parent, memo)
	}
	resync := plan.ResyncAfter(s, outcome, plan.Activity{
		ChildrenMissing: len(set.Missing()) > 0, Traffic: traffic, NextBackup: backups.Next,
		UsersAfter: users.ResyncAfter, ArchiverAfter: backups.PollAfter,
	})
	return &mc.SyncResponse{
		Status: newStatus, Children: set.Children(), ResyncAfterSeconds: request.Controller.Resync(resync),
	}, nil
}
