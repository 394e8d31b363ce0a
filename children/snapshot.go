package children

import (
	"time"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
)

// Snapshot declares the EtcdSnapshot of one time in the schedule. A new one needs spec.backup.
func (s *Set) Snapshot(slot time.Time) {
	name := s.SnapshotName(slot)
	observed := s.observed.Snapshots[name]
	snapshot := object(v1alpha1.APIVersion, v1alpha1.KindSnapshot, name, nil)
	if observed != nil {
		snapshot.Spec = mc.Repeat(&observed.Meta, observed.Spec)
	} else {
		snapshot.Spec = v1alpha1.SnapshotSpec{ClusterRef: v1alpha1.NameRef{Name: s.Cluster}, Destination: s.cluster.Spec.Backup.Destination}
	}
	s.add(slotSnapshots, snapshot, own{annotations: map[string]string{NoteSlot: slot.UTC().Format(time.RFC3339)}}, observed.Metadata())
}
