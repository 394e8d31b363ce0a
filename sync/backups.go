package sync

import (
	"context"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/internal/task"
	"github.com/etcd-hook/etcd-hook/sync/backup"
	"github.com/etcd-hook/etcd-hook/sync/state"
)

// askArchiver returns nil unless this cluster's archiver answers. Pod addresses get reused.
func (h *Hook) askArchiver(ctx context.Context, s *state.State) *task.Archived {
	address := backup.ReportAddress(s.Archiver)
	if address == "" {
		return nil
	}
	report, err := h.ReadArchiver(ctx, address)
	if err != nil || report.ClusterUID != string(s.UID) {
		return nil
	}
	return &report
}

func backupInputs(s *state.State, image string, report *task.Archived) backup.Inputs {
	in := backup.Inputs{
		Spec: s.Spec.Backup, Status: s.Status.Backup, Snapshots: s.Children.Snapshots,
		Created: s.CreationTimestamp.Time, Now: s.Now,
		Quorum: s.View.Quorum, Deleting: s.DeletionTimestamp != nil, ShouldServe: s.Phase.Formed() && !s.Parked,
		Archive: backup.ArchiveInputs{
			Names: s.Names, ClusterUID: string(s.UID), Archiver: s.Archiver, Report: report, Halted: s.Rebuilding(),
			Bootstrap: s.Spec.Bootstrap, PodInputs: func() string { return archiverInputs(s, image) },
		},
	}
	if recovery := s.Status.Recovery; recovery != nil {
		in.Archive.Timeline = recovery.Revision
	}
	return in
}

// archiverInputs has the Secrets' versions, because a container reads their keys only as it starts.
func archiverInputs(s *state.State, image string) string {
	inputs := image + children.PlacementInputs(&s.Spec)
	for _, name := range archiverSecrets(s.Spec.Backup) {
		if secret := s.Related.Secrets[name]; secret != nil {
			inputs += secret.UID + secret.ResourceVersion
		}
	}
	return inputs
}

// archiverSecrets takes a spec that may be nil.
func archiverSecrets(spec *v1alpha1.Backup) (names []string) {
	if spec == nil || spec.Continuous == nil {
		return nil
	}
	if credentials := spec.Destination.Credentials(); credentials != nil {
		names = append(names, credentials.Name)
	}
	if spec.Encryption != nil {
		names = append(names, spec.Encryption.SecretRef.Name)
	}
	return names
}
