package backup

import (
	"slices"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/children/record"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
)

func TestTheSchedule(t *testing.T) {
	at := func(hour int) time.Time { return time.Date(2030, 1, 1, hour, 0, 0, 0, time.UTC) }
	const pending, started, complete, failed = v1alpha1.SnapshotPending, v1alpha1.SnapshotStarted,
		v1alpha1.SnapshotComplete, v1alpha1.SnapshotFailed
	type byHour = map[int]v1alpha1.SnapshotPhase
	for name, test := range map[string]struct {
		schedule string
		quorum   bool
		have     byHour
		want     []int
		reason   string
	}{
		"only the latest missed time": {"0 * * * *", true, nil, []int{9}, "NoSnapshotYet"},
		"nothing before the creation": {"@monthly", true, nil, nil, "NoSnapshotYet"},
		"the oldest object goes": {"0 * * * *", true, byHour{7: complete, 8: complete, 9: complete},
			[]int{9, 8}, "Stored"},
		"a failure evicts no success": {"0 * * * *", true, byHour{6: complete, 7: complete, 8: failed, 9: failed},
			[]int{9, 7, 6}, "Failed"},
		"one at a time":               {"0 * * * *", true, byHour{8: started}, []int{8}, "Overdue"},
		"one that never began yields": {"0 * * * *", true, byHour{8: pending}, []int{9}, "NoSnapshotYet"},
		"none without quorum":         {"0 * * * *", false, byHour{8: complete}, []int{8}, "Overdue"},
		"a date that never comes":     {"0 0 30 2 *", true, byHour{8: complete}, []int{8}, "InvalidSchedule"},
	} {
		in := Inputs{
			Spec: &v1alpha1.Backup{Schedule: test.schedule, Keep: 2}, Snapshots: mc.Group[*children.Snapshot]{},
			Created: at(1), Now: at(9).Add(time.Minute), Quorum: test.quorum, ShouldServe: true,
		}
		for hour, phase := range test.have {
			due := at(hour).Format(time.RFC3339)
			snapshot := &children.Snapshot{Meta: mc.Meta{Annotations: mc.Keys{{Name: record.ScheduledKey, Value: due}}}}
			reason := map[v1alpha1.SnapshotPhase]string{complete: "Stored", failed: "Failed"}[phase]
			snapshot.Status = v1alpha1.SnapshotStatus{
				Phase: phase, Conditions: []metav1.Condition{
					{Type: v1alpha1.Ready, Reason: reason, LastTransitionTime: metav1.NewTime(at(hour))},
				},
			}
			if in.Snapshots[due] = snapshot; phase == complete {
				snapshot.Status.Artifact = &v1alpha1.Artifact{}
			}
		}
		plan := Plan(in)
		if !slices.EqualFunc(plan.Snapshots, test.want, func(due time.Time,
			hour int) bool {
			return due.Equal(at(hour))
		}) || plan.Condition.Reason != test.reason {
			t.Errorf("%s: got %v and %s", name, plan.Snapshots, plan.Condition.Reason)
		}
	}
}
