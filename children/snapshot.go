package children

import (
	"time"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children/metadata"
	"github.com/etcd-hook/etcd-hook/children/record"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
)

// Snapshot declares the EtcdSnapshot of one time in the schedule. A new one needs spec.backup.
func (s *Set) Snapshot(scheduled time.Time) {
	name := s.SnapshotName(scheduled)
	observed := s.observed.Snapshots[name]
	snapshot := KindSnapshot.object(name, nil)
	if observed != nil {
		snapshot.Spec = mc.Repeat(&observed.Meta, observed.Spec)
	} else {
		backup := s.cluster.Spec.Backup
		snapshot.Spec = v1alpha1.SnapshotSpec{
			ClusterRef: v1alpha1.NameRef{Name: s.Cluster}, Destination: backup.Destination, Packing: backup.Packing,
		}
	}
	own := metadata.Own{Annotations: record.Snapshot{Scheduled: scheduled}.Encode()}
	s.add(metadata.Snapshots, snapshot, own, observed.Metadata())
}
