package sync

import (
	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/children/record"
	"github.com/etcd-hook/etcd-hook/sync/access"
	"github.com/etcd-hook/etcd-hook/sync/backup"
	"github.com/etcd-hook/etcd-hook/sync/certs"
	"github.com/etcd-hook/etcd-hook/sync/plan"
	"github.com/etcd-hook/etcd-hook/sync/state"
)

// declare lists every child that should exist after the step. Whatever it leaves out is deleted.
// It decides nothing: the plan and the lanes beside it have.
func (h *Hook) declare(s *state.State, step *plan.Step, users access.Result, backups backup.Result) *children.Set {
	set := declareShared(s, users)
	for _, m := range s.All {
		if !m.Gone {
			set.Member(m.Name, m.Facts, m.Node())
		}
		if plan.KeepsClaim(s, m) {
			set.Claim(m.Name, plan.ClaimRecord(s, m))
		}
		if plan.KeepsPod(s, m, step) {
			set.Pod(plan.MemberPod(s, m, step, h.Image))
		}
	}

	if plan.KeepsRestorePod(s, step) {
		version := s.Versions.Target.String()
		set.RestorePod(s.MemberName(0), h.Image, version, plan.RestoreInputs(s), plan.RestoreBudget(s))
	}
	if plan.KeepsDefragPod(s, step) {
		action, _ := step.Action.(plan.Defragment) // A Pod that exists needs no member's name.
		set.DefragPod(s.Defragment.PodName, action.Member, h.Image, len(s.Voters) == 1)
	}
	if archiver := backups.Archiver; archiver != nil {
		set.ArchiverPod(archiver.PodName, h.Image, archiver.Inputs, archiver.Work)
	}
	for _, scheduled := range backups.Snapshots {
		set.Snapshot(scheduled)
	}
	set.KeepUnrecognized()
	if h.CertManager {
		// MetadataApplied covers the Certificates too, which a cluster's own sync sees as related objects.
		for _, certificate := range certs.Issued(s.EtcdCluster) {
			set.AwaitCertificate(certificate, s.Related.Certificates[certificate.Name].Metadata())
		}
	}
	return set
}

// declareShared starts a set with what belongs to no one member.
func declareShared(s *state.State, users access.Result) *children.Set {
	set := children.NewSet(s.EtcdCluster, s.Children, s.Related)
	set.Services(plan.PeerServiceRecord(s), record.ClientService{Closed: plan.ClosedToClients(s)})
	set.ServiceAccount()
	if s.Spec.DisruptionBudget != v1alpha1.BudgetNone {
		set.Budget(plan.DisruptionBudget(s))
	}
	s.Certificates.Declare(set)
	users.Declare(set)
	return set
}
