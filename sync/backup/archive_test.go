package backup

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/internal/task"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
	"github.com/etcd-hook/etcd-hook/sync/tasks"
)

func continuous(schedule string) Inputs {
	now := time.Date(2030, 1, 1, 0, 0, 30, 0, time.UTC)
	archiver := &children.Pod{Meta: mc.Meta{CreationTimestamp: now.Add(-time.Hour)}}
	archiver.Status.Phase = corev1.PodRunning
	return Inputs{
		Spec: &v1alpha1.Backup{
			Schedule: schedule, Keep: 24, Continuous: &v1alpha1.Continuous{},
			Destination: v1alpha1.Location{PVC: &v1alpha1.PVCLocation{ClaimName: "backups"}},
		},
		Created: now, Now: now, Quorum: true, ShouldServe: true,
		Archive: ArchiveInputs{
			PodInputs: func() string { return "" },
			Archiver:  tasks.Archive.Find(mc.Group[*children.Pod]{"archiver": archiver}, "archiver", now),
		},
	}
}

func TestStatusSaysHowTheArchiveIsDoing(t *testing.T) {
	at := time.Date(2029, 1, 1, 0, 0, 0, 0, time.UTC)
	for want, report := range map[string]*task.Archived{
		"ArchiverUnreachable": nil,
		"ArchiveStarting":     {Revision: 7},
		"Archiving":           {Revision: 7, Earliest: at, Behind: 10 * time.Second, Failure: "no leader"},
		"ArchivingAfterGap":   {Revision: 7, Earliest: at, Gap: &task.Gap{}},
		"ArchiveBehind":       {Revision: 7, Earliest: at, Behind: time.Minute},
		"ArchiveFailing":      {Revision: 7, Earliest: at, Behind: time.Minute, Failure: "the store is down"},
	} {
		in := continuous("@daily")
		in.Archive.Report, in.Status = report, &v1alpha1.BackupStatus{ArchivedRevision: 7}
		if got := Plan(in); got.Condition.Reason != want || got.Status.ArchivedRevision != 7 {
			t.Errorf("want %s, got %+v with %+v", want, got.Condition, got.Status)
		}
	}
}

func TestTheArchiveReachesAsFarBackAsTheSnapshots(t *testing.T) {
	for schedule, want := range map[string]time.Duration{
		"": 24 * time.Hour, "@daily": 24 * 24 * time.Hour, "*/15 * * * *": 6 * time.Hour,
		"61 * * * *": 100 * 365 * 24 * time.Hour,
	} {
		in := continuous(schedule)
		in.Archive.Archiver = tasks.Task{}
		if got := Plan(in).Archiver.Work.Keep.Duration; got != want {
			t.Errorf("%q keeps %s, want %s", schedule, got, want)
		}
	}
}

func TestNoArchiverAndNoHoldOnCompactionWithoutContinuous(t *testing.T) {
	in := continuous("@daily")
	in.Spec.Continuous, in.Status = nil, &v1alpha1.BackupStatus{ArchivedRevision: 7}
	if got := Plan(in); got.Archiver != nil || got.Status != nil {
		t.Errorf("got %+v and %+v", got.Archiver, got.Status)
	}
}

func TestABusyArchiveRewritesStatusOnlyNowAndThen(t *testing.T) {
	in, writes := continuous(""), 0
	earliest := in.Now
	for second := range int64(60) {
		in.Now = in.Now.Add(time.Second)
		in.Archive.Report = &task.Archived{Revision: 1 + second, Earliest: earliest, Latest: in.Now}
		got := Plan(in)
		if in.Status == nil || *got.Status != *in.Status {
			writes++
		}
		if in.Status = got.Status; got.Archived != 1+second {
			t.Errorf("compaction goes by revision %d", got.Archived)
		}
	}
	in.Now = in.Now.Add(time.Minute)
	if last := Plan(in).Status.ArchivedRevision; writes != 3 || last != 60 {
		t.Errorf("%d writes in a minute, and revision %d at rest", writes, last)
	}
}
