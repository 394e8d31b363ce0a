package v1alpha1

import (
	"path"
	"time"
)

// Backup is a schedule of snapshots, a continuous archive, or both.
//
// +kubebuilder:validation:XValidation:rule="has(self.schedule) || has(self.continuous)",message="set schedule, continuous, or both"
type Backup struct {
	// A five-field cron expression in UTC, or @hourly, @daily, @weekly or @monthly.
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:XValidation:rule="self.matches('^ *(@(hourly|daily|weekly|monthly)|([-0-9A-Za-z*?,/]+ +){4}[-0-9A-Za-z*?,/]+) *$')",message="must be five cron fields, such as \"0 * * * *\", or @hourly, @daily, @weekly or @monthly"
	// +optional
	Schedule string `json:"schedule,omitempty"`

	// How many of this cluster's scheduled snapshots stay. Older ones go once a newer one is verified.
	// The archive reaches back as many periods of the schedule, or without one as many hours.
	// +kubebuilder:default=24
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=10000
	// +optional
	Keep int32 `json:"keep,omitempty"`

	// Files go to NAMESPACE/CLUSTER/ below the key or subPath given here.
	Destination Location `json:"destination"`

	// Archives every write, so that any moment can be restored. {} turns it on.
	// +optional
	Continuous *Continuous `json:"continuous,omitempty"`

	Packing `json:",inline"`
}

// Continuous has the settings of the archive.
type Continuous struct {
	// How soon a write is in the archive, from 1s to 10m. Unset means 5s.
	// +kubebuilder:validation:MaxLength=16
	// +kubebuilder:validation:XValidation:rule="self.matches('^([0-9]{1,6}(ms|[ms])){1,2}$') && duration(self) >= duration('1s') && duration(self) <= duration('10m')",message="must be a duration from 1s to 10m, such as 5s"
	// +optional
	FlushInterval string `json:"flushInterval,omitempty"`
}

// Interval returns FlushInterval, or its default.
func (c *Continuous) Interval() time.Duration {
	if interval, err := time.ParseDuration(c.FlushInterval); err == nil && interval >= time.Second {
		return interval
	}
	return 5 * time.Second
}

// Bootstrap says where a new cluster's data comes from.
type Bootstrap struct {
	// Start from a backup.
	Restore Restore `json:"restore"`
}

// Restore names a snapshot, or a folder of backups and a moment.
//
// +kubebuilder:validation:XValidation:rule="(has(self.source.s3) && has(self.source.s3.key)) || (has(self.source.pvc) && has(self.source.pvc.subPath)) || (has(self.source.gcs) && has(self.source.gcs.key)) || (has(self.source.azure) && has(self.source.azure.key))",message="source needs s3.key or pvc.subPath, or the key of gcs or azure: the snapshot, or with latest, toTime or toRevision its folder"
// +kubebuilder:validation:XValidation:rule="!has(self.clusterID) || (has(self.latest) && self.latest) || has(self.toTime) || has(self.toRevision)",message="clusterID chooses among the snapshots of a folder: set latest to true, or remove clusterID"
// +kubebuilder:validation:XValidation:rule="[has(self.latest) && self.latest, has(self.toTime), has(self.toRevision)].filter(x, x).size() <= 1",message="set only one of latest, toTime and toRevision"
// +kubebuilder:validation:XValidation:rule="!(has(self.optional) && self.optional && has(self.clusterID))",message="optional cannot be combined with clusterID, which would restore that cluster again after later ones have written"
// +kubebuilder:validation:XValidation:rule="!(has(self.optional) && self.optional) || (has(self.latest) && self.latest)",message="optional needs latest: a file, a time or a revision that is missing is a mistake"
type Restore struct {
	// The snapshot file. With latest, toTime or toRevision, the folder that a cluster's backups went to, such as
	// PREFIX/NAMESPACE/CLUSTER.
	Source Location `json:"source"`

	// Restore the folder's last archived write, or its newest scheduled snapshot if that is newer.
	// +optional
	Latest bool `json:"latest,omitempty"`

	// Restore the data as it was at this time, such as 2027-01-02T10:06:30Z. It needs an archive.
	// +kubebuilder:validation:Format=date-time
	// +kubebuilder:validation:MaxLength=40
	// +optional
	ToTime string `json:"toTime,omitempty"`

	// Restore the data as it was at this revision. It needs an archive.
	// +kubebuilder:validation:Minimum=1
	// +optional
	ToRevision int64 `json:"toRevision,omitempty"`

	// Whose backups to restore, where several clusters have written to the folder. It is the metadata.uid
	// of the EtcdCluster that wrote them, which is in each file's name.
	// Without it, such a restore stops and lists them.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	ClusterID string `json:"clusterID,omitempty"`

	// Start with no data if the folder can be read and is empty, so that one manifest serves the first install too.
	// +optional
	Optional bool `json:"optional,omitempty"`

	// The key of encrypted backups.
	// +optional
	Encryption *Encryption `json:"encryption,omitempty"`
}

// NamesFolder reports whether Source is a folder, and not a file.
func (r *Restore) NamesFolder() bool { return r.Latest || r.ToTime != "" || r.ToRevision != 0 }

// ComesFrom reports whether the data comes from a folder in a destination's bucket or volume. b may be nil.
func (b *Bootstrap) ComesFrom(destination Location, folder string) bool {
	if b == nil {
		return false
	}
	source := path.Join("/", b.Restore.Source.Path())
	if !b.Restore.NamesFolder() {
		source = path.Dir(source)
	}
	return b.Restore.Source.place() == destination.place() && source == path.Join("/", folder)
}
