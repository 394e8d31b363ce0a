package sync

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
)

func TestAMemberWhosePeerURLWasChangedKeepsItsData(t *testing.T) {
	request, client := loadCase("converged")
	client.view.Members[0].PeerURL = "http://127.0.0.1:2380"
	delete(client.view.Reports, "demo-0")
	wantText(t, newRig(client).post("/sync", request).Body.String(),
		`"PersistentVolumeClaim","metadata":{"name":"demo-0"`, `"Pod","metadata":{"name":"demo-0"`, `"reason":"UnknownMember"`)
}

func TestARequestThatNamesNothingIsReported(t *testing.T) {
	for annotation, reason := range map[string]string{
		`"etcdhook.io/replace":"1"`:                "InvalidRequest",
		`"etcdhook.io/replace":"demo-7"`:           "InvalidRequest",
		`"etcdhook.io/rotate-ca":"true"`:           "InvalidRequest",
		`"etcdhook.io/replace":"00112233445566aa"`: "None",
	} {
		_, client := loadCase("converged")
		request := bytes.Replace(requestFor(anyVersion+`,"tls":{"disabled":true}`, ""), []byte(`"namespace":"a"`), []byte(`"namespace":"example","annotations":{`+annotation+`}`), 1)
		client.view.Quorum = false
		got := newRig(client).post("/sync", request).Body.String()
		if strings.Contains(got, "The annotation etcdhook.io/") != (reason == "InvalidRequest") {
			t.Errorf("%s: %s", annotation, got)
		}
	}
}

func TestTheSchedule(t *testing.T) {
	at := func(hour int) time.Time { return time.Date(2030, 1, 1, hour, 0, 0, 0, time.UTC) }
	const pending, started, complete, failed = v1alpha1.SnapshotPending, v1alpha1.SnapshotStarted, v1alpha1.SnapshotComplete, v1alpha1.SnapshotFailed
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
		"the oldest object goes":      {"0 * * * *", true, byHour{7: complete, 8: complete, 9: complete}, []int{9, 8}, "Stored"},
		"a failure evicts no success": {"0 * * * *", true, byHour{6: complete, 7: complete, 8: failed, 9: failed}, []int{9, 7, 6}, "Failed"},
		"one at a time":               {"0 * * * *", true, byHour{8: started}, []int{8}, "Overdue"},
		"one that never began yields": {"0 * * * *", true, byHour{8: pending}, []int{9}, "NoSnapshotYet"},
		"none without quorum":         {"0 * * * *", false, byHour{8: complete}, []int{8}, "Overdue"},
		"a date that never comes":     {"0 0 30 2 *", true, byHour{8: complete}, []int{8}, "InvalidSchedule"},
	} {
		parent := &v1alpha1.EtcdCluster{Spec: v1alpha1.ClusterSpec{Backup: &v1alpha1.Backup{Schedule: test.schedule, Keep: 2}}}
		parent.CreationTimestamp = metav1.NewTime(at(1))
		parent.Spec.Default()
		c := &cluster{EtcdCluster: parent, now: at(9).Add(time.Minute), formed: true, view: etcd.View{Quorum: test.quorum}}
		c.have = &children.Objects{Snapshots: mc.Group[*children.Snapshot]{}}
		for hour, phase := range test.have {
			slot := at(hour).Format(time.RFC3339)
			snapshot := &children.Snapshot{Meta: mc.Meta{Annotations: mc.Keys{{Name: children.NoteSlot, Value: slot}}}}
			reason := map[v1alpha1.SnapshotPhase]string{complete: snapshotStored, failed: "Failed"}[phase]
			snapshot.Status = v1alpha1.SnapshotStatus{Phase: phase, Conditions: []metav1.Condition{{Type: v1alpha1.Ready, Reason: reason, LastTransitionTime: metav1.NewTime(at(hour))}}}
			if c.have.Snapshots[slot] = snapshot; phase == complete {
				snapshot.Status.Artifact = &v1alpha1.Artifact{}
			}
		}
		plan := c.planBackups()
		if !slices.EqualFunc(plan.slots, test.want, func(slot time.Time, hour int) bool { return slot.Equal(at(hour)) }) || plan.condition.Reason != test.reason {
			t.Errorf("%s: got %v and %s", name, plan.slots, plan.condition.Reason)
		}
	}
}
