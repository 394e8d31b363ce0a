package sync

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children/naming"
	"github.com/etcd-hook/etcd-hook/sync/status"
)

// figures are the metrics of one cluster, as of its last sync.
type figures struct {
	clusterKey
	synced                time.Time
	wanted, ready         int32
	conditions            map[string]bool
	expiry                map[naming.SecretRole]time.Time
	lastBackup, backupDue time.Time
	archiveBehind         *time.Duration
}

func figuresOf(in status.Inputs, reported *v1alpha1.ClusterStatus) figures {
	s := in.State
	f := figures{
		clusterKey: keyOf(s.EtcdCluster), synced: s.Now, wanted: *s.Spec.Replicas, ready: reported.ReadyMembers,
		conditions: map[string]bool{}, expiry: s.Certificates.Expiry, backupDue: in.Backup.Overdue,
		archiveBehind: in.Backup.ArchiveBehind,
	}
	for _, condition := range reported.Conditions {
		if condition.Status != metav1.ConditionUnknown {
			f.conditions[condition.Type] = condition.Status == metav1.ConditionTrue
		}
	}
	if reported.Backup != nil {
		f.lastBackup = reported.Backup.LastSuccessTime.Time
	}
	return f
}

func newStepCounter() *prometheus.CounterVec {
	return prometheus.NewCounterVec(prometheus.CounterOpts{Name: "etcdhook_steps_total",
		Help: "Steps taken, by reason."}, []string{"reason"})
}

func clusterGauge(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("etcdhook_"+name, help,
		append([]string{"cluster_namespace", "etcd_cluster"}, labels...), nil)
}

var (
	syncedGauge    = clusterGauge("last_sync_timestamp_seconds", "When this replica last synced the cluster.")
	wantedGauge    = clusterGauge("desired_members", "spec.replicas.")
	readyGauge     = clusterGauge("ready_members", "Voters that answer and follow the leader.")
	conditionGauge = clusterGauge("condition",
		"1 if the condition is True, 0 if it is False, and absent if it is Unknown.", "type")
	expiryGauge = clusterGauge("certificate_expiry_timestamp_seconds",
		"When an installed certificate expires.", "secret")
	lastBackupGauge = clusterGauge("backup_last_success_timestamp_seconds",
		"When the newest scheduled snapshot was verified.")
	backupDueGauge = clusterGauge("backup_overdue_timestamp_seconds",
		"When a whole period of the schedule will have passed with no success.")
	archiveGauge = clusterGauge("archive_behind_seconds",
		"How long the archiver has known of a write that is not stored, or has been failing.")
)

// gauges exports the figures of recent clusters, so a deleted cluster's series end by themselves.
type gauges struct{ recent *recent }

func (g gauges) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{syncedGauge, wantedGauge, readyGauge, conditionGauge, expiryGauge,
		lastBackupGauge, backupDueGauge, archiveGauge} {
		out <- desc
	}
}

func (g gauges) Collect(out chan<- prometheus.Metric) {
	for _, memo := range g.recent.all() {
		f := memo.figures
		emit := func(desc *prometheus.Desc, value float64, labels ...string) {
			out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value,
				append([]string{f.namespace, f.name}, labels...)...)
		}
		emitTime := func(desc *prometheus.Desc, at time.Time, labels ...string) {
			if !at.IsZero() {
				emit(desc, float64(at.Unix()), labels...)
			}
		}
		emit(wantedGauge, float64(f.wanted))
		emit(readyGauge, float64(f.ready))
		emitTime(syncedGauge, f.synced)
		emitTime(lastBackupGauge, f.lastBackup)
		emitTime(backupDueGauge, f.backupDue)
		if f.archiveBehind != nil {
			emit(archiveGauge, f.archiveBehind.Seconds())
		}
		for role, at := range f.expiry {
			emitTime(expiryGauge, at, string(role))
		}
		for kind, holds := range f.conditions {
			value := 0.0
			if holds {
				value = 1
			}
			emit(conditionGauge, value, kind)
		}
	}
}
