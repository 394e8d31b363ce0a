package v1alpha1

import (
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
)

// MaxReplicas is the largest cluster.
const MaxReplicas = 9

// Default fills in what the CRD defaults, for a parent that never passed through an API server.
// PodInputs has no defaults here or in the CRD: they would count as the user's inputs, and changing one would restart
// members.
func (s *ClusterSpec) Default() {
	if s.Replicas == nil {
		s.Replicas = new(int32(3))
	}
	if s.Storage.Size.IsZero() {
		s.Storage.Size = resource.MustParse("10Gi")
	}
	if s.Storage.WhenDeleted == "" {
		s.Storage.WhenDeleted = WhenDeletedRetain
	}
	if s.ProgressDeadlineSeconds == 0 {
		s.ProgressDeadlineSeconds = 600
	}
	if s.ReplaceUnschedulableAfter == "" {
		s.ReplaceUnschedulableAfter = "10m"
	}
	if s.ClusterDomain == "" {
		s.ClusterDomain = "cluster.local"
	}
	if s.Backup != nil && s.Backup.Keep == 0 {
		s.Backup.Keep = 24
	}
}

// InMemory reports whether members keep their data in the Pod and have no PVC.
func (s *ClusterSpec) InMemory() bool { return s.Storage.Medium == MediumMemory }

// KeepsAllHistory reports whether the retention is zero, which etcd takes for never however it is spelt: 0, 00 or 0h0m.
func (o *Options) KeepsAllHistory() bool {
	return o.AutoCompactionRetention != "" && !strings.ContainsAny(o.AutoCompactionRetention, "123456789")
}

// EndsWithin reports whether a wait of this length is too long. Text that is no duration counts as Never.
func (p Patience) EndsWithin(waited time.Duration) bool {
	limit, err := time.ParseDuration(string(p))
	return err == nil && waited > limit
}
