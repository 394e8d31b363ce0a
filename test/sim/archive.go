package sim

import (
	"context"
	"errors"
	"net"
	"strings"
	"time"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/internal/task"
)

// archive models how far a continuous backup has got. Package archive has the tests of what it holds.
type archive struct {
	revision int64
	since    time.Time
	// downSince is set while the store takes nothing.
	downSince time.Time
}

func isArchiver(pod string) bool { return strings.HasPrefix(pod, clusterName+"-archiver") }

// Archive turns the continuous backup on.
func (w *World) Archive() {
	w.Edit("turns the archive on", func(s *v1alpha1.ClusterSpec) {
		s.Backup = &v1alpha1.Backup{
			Continuous: &v1alpha1.Continuous{}, Keep: 24,
			Destination: v1alpha1.Location{S3: &v1alpha1.S3Location{Endpoint: "http://127.0.0.1", Bucket: "backups"}},
		}
	})
}

// runArchiver is one step of its Pod.
func (w *World) runArchiver() {
	if w.raft.leader == nil || !w.archive.downSince.IsZero() {
		return
	}
	if w.archive.revision = w.revision(); w.archive.since.IsZero() {
		w.archive.since = w.now
	}
}

func (w *World) readArchiver(_ context.Context, address string) (task.Archived, error) {
	ip, _, _ := net.SplitHostPort(address)
	if p := w.podAt(ip); p == nil || !isArchiver(p.name) {
		return task.Archived{}, errors.New("no answer")
	}
	report := task.Archived{
		ClusterUID: get[string](w.api.get(kindCluster, clusterName), "metadata", "uid"),
		Revision:   w.archive.revision, Earliest: w.archive.since, Latest: w.archive.since,
	}
	if since := w.archive.downSince; !since.IsZero() {
		report.Behind, report.Failure = w.now.Sub(since), "the store is down"
	}
	return report, nil
}
