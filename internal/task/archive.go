package task

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
)

// ReportPath is where an archiver serves its Archived.
const ReportPath = "/archive"

// Archive keeps a continuous backup, until its Pod is deleted.
type Archive struct {
	Endpoint    string            `json:"endpoint"`
	Destination v1alpha1.Location `json:"destination"`
	// Path is that of the cluster's folder within the bucket or volume.
	Path       string `json:"path"`
	ClusterUID string `json:"clusterUID"`
	// Timeline is the revision from which the data went on after it last went back in time, or 0.
	Timeline int64 `json:"timeline,omitempty"`
	// Successor says that the cluster was restored from that folder.
	Successor     bool            `json:"successor,omitempty"`
	CompressBases bool            `json:"compressBases,omitempty"`
	Encrypt       bool            `json:"encrypt,omitempty"`
	FlushInterval metav1.Duration `json:"flushInterval"`
	// Keep is how far back every moment must stay restorable.
	Keep metav1.Duration `json:"keep"`
	// Listen is the address for ReportPath.
	Listen string `json:"listen"`
}

// Archived is an archiver's report.
type Archived struct {
	ClusterUID string `json:"clusterUID"`
	// Revision is that of the last stored write.
	Revision int64 `json:"revision,omitempty"`
	// Every moment from Earliest to Latest can be restored. They are zero until there is a base.
	Earliest time.Time `json:"earliest,omitzero"`
	Latest   time.Time `json:"latest,omitzero"`
	// Gap is the last one, if files from before it are still kept.
	Gap *Gap `json:"gap,omitempty"`
	// Behind is how long it has known of a write that is not stored, or has been failing.
	Behind  time.Duration `json:"behind,omitempty"`
	Failure string        `json:"failure,omitempty"`
}

// Gap is the revisions that an archive lacks.
type Gap struct {
	After   int64 `json:"after"`
	Through int64 `json:"through"`
}
