// Package space divides a member's volume between the database, its second copy and etcd's log.
//
// The database grows to the quota. A defragmentation, or a snapshot from the leader, makes a second copy. The log is
// written in files of 64 MB, with one made ahead. etcd keeps those since its last raft snapshot, and deletes older ones
// only every 30 s. A full volume is fatal, and all members fill together, so the log is bounded by how often etcd
// takes a raft snapshot. The CRD's rules for storage.size repeat MinVolume and Reserved.
package space

import (
	"cmp"
	"fmt"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
)

const (
	// WriteRate is the load that every accepted size withstands, in bytes a second.
	WriteRate = 10_000_000
	// LogFiles is how many files of the log stay when no raft snapshot needs them. etcd's default is five.
	LogFiles = 2
	// PeakLog is what the smallest log takes at WriteRate: minUnsnapshotted and 30 s of writes, which start and end
	// in the middle of a file, and the file that is made ahead.
	PeakLog = 512 << 20
	// Reserved is what a volume needs besides two copies of a full database.
	Reserved = 384 << 20
	// MinVolume holds PeakLog, a full database at the default quota, and the copy that its defragmentation makes.
	MinVolume = 1 << 30

	minUnsnapshotted = 80_000_000
	maxDefaultQuota  = 2 << 30
	// These two are etcd's defaults.
	defaultSnapshotCount   = 10_000
	defaultMaxRequestBytes = 1536 << 10
)

// Budget is how one member uses its volume, in bytes.
type Budget struct {
	Volume int64 `json:"volume"`
	Quota  int64 `json:"quota"`
	// FixedQuota says that the user has set the quota, so a larger volume does not raise it.
	FixedQuota bool `json:"fixedQuota,omitempty"`
}

// For returns the budget of a volume of this size.
func For(spec *v1alpha1.ClusterSpec, volume int64) Budget {
	fixed := spec.Options.QuotaBackendBytes
	return Budget{volume, cmp.Or(fixed, min(volume/10*3, maxDefaultQuota)), fixed != 0}
}

// SnapshotCount returns how many writes may pass between raft snapshots, if each is as large as etcd allows.
// The log gets half of the spare room. In memory it gets none of it, since snapshots cost little there.
func (b Budget) SnapshotCount(spec *v1alpha1.ClusterSpec) int64 {
	unsnapshotted := int64(minUnsnapshotted)
	if !spec.InMemory() {
		unsnapshotted = max(unsnapshotted, (b.Volume-2*b.Quota-Reserved)/2)
	}
	fitting := max(unsnapshotted/cmp.Or(spec.Options.MaxRequestBytes, defaultMaxRequestBytes), 1)
	return min(fitting, cmp.Or(spec.Options.SnapshotCount, defaultSnapshotCount))
}

// SafeVolume returns the smallest volume that this quota cannot fill.
func (b Budget) SafeVolume() int64 { return max(2*b.Quota+Reserved, MinVolume) }

// LargestQuota returns the largest quota that cannot fill this volume.
func (b Budget) LargestQuota() int64 { return (b.Volume - Reserved) / 2 }

// Percent returns that much of the quota.
func (b Budget) Percent(percent int64) int64 { return b.Quota / 100 * percent }

// Holds reports whether a database file of this size leaves room for writes.
func (b Budget) Holds(size int64) bool { return size <= b.Percent(95) }

// Remedy names the settings under which a database of this size takes two thirds of the quota at most.
func (b Budget) Remedy(size int64) string {
	quota := roundUp(size/2*3, 1<<20)
	if !b.FixedQuota && quota <= maxDefaultQuota {
		return "set storage.size to at least " + Gibibytes(quota/3*10)
	}
	return fmt.Sprintf("set options.quotaBackendBytes to at least %d, and storage.size to at least %s",
		quota, Gibibytes(Budget{Quota: quota}.SafeVolume()))
}

// Gibibytes writes a size as a quantity, rounded up.
func Gibibytes(size int64) string { return fmt.Sprintf("%dGi", roundUp(size, 1<<30)>>30) }

// Mebibytes writes a size as a quantity, rounded up.
func Mebibytes(size int64) string { return fmt.Sprintf("%dMi", roundUp(size, 1<<20)>>20) }

func roundUp(size, unit int64) int64 { return (size + unit - 1) / unit * unit }
