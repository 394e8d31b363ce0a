package backup

import (
	"fmt"
	"net"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/children/naming"
	"github.com/etcd-hook/etcd-hook/internal/task"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
	"github.com/etcd-hook/etcd-hook/sync/message"
	"github.com/etcd-hook/etcd-hook/sync/tasks"
)

const (
	// lagAllowed is added to the flush interval. It outlasts a member's restart and a change of leader.
	lagAllowed = 15 * time.Second
	// startAllowed is how long a new archiver may take to answer.
	startAllowed = 30 * time.Second
	// refreshAfter is a little less than the time between syncs at rest.
	refreshAfter = 25 * time.Second
	pollStart    = 500 * time.Millisecond
)

// ArchiveInputs is what a continuous backup depends on, besides the Inputs around it.
type ArchiveInputs struct {
	Names      naming.Names
	ClusterUID string
	Timeline   int64
	Bootstrap  *v1alpha1.Bootstrap
	// PodInputs is a digest of the hook's image, the versions of its Secrets, and the settings that task Pods share.
	PodInputs func() string
	Archiver  tasks.Task
	// Report is nil unless the archiver was asked, and has answered.
	Report *task.Archived
	// Halted says that no member serves clients, on purpose.
	Halted bool
}

// Archiver is the Pod of a continuous backup.
type Archiver struct {
	PodName, Inputs string
	Work            task.Archive
}

// ReportAddress returns where an archiver can be asked, or "".
func ReportAddress(archiver tasks.Task) string {
	if archiver.Phase != tasks.Running || archiver.Pod.Status.PodIP == "" {
		return ""
	}
	return net.JoinHostPort(archiver.Pod.Status.PodIP, strconv.Itoa(naming.MetricsPort))
}

// planArchive adds the continuous backup to the schedule's result. period is that of the schedule.
func (r *Result) planArchive(in Inputs, period time.Duration) {
	var status v1alpha1.BackupStatus
	if r.Status != nil {
		status = *r.Status
	}
	report := in.Archive.Report
	switch {
	case in.Spec == nil || in.Spec.Continuous == nil:
		status = v1alpha1.BackupStatus{LastSuccessTime: status.LastSuccessTime, LastURI: status.LastURI}
	case report == nil || report.Revision == 0:
		r.Archived = status.ArchivedRevision
	default:
		if r.Archived = report.Revision; isWorthAWrite(in, report, status) {
			status.Earliest, status.Latest = metav1.NewMicroTime(report.Earliest), metav1.NewMicroTime(report.Latest)
			status.ArchivedRevision = report.Revision
		}
	}
	if r.Status = &status; status == (v1alpha1.BackupStatus{}) {
		r.Status = nil
	}
	if in.Spec == nil || in.Spec.Continuous == nil {
		return
	}
	wanted := in.ShouldServe && !in.Archive.Halted && !in.Deleting
	archiver := newArchiver(in, period)
	if wanted && in.Archive.Archiver.Keep(wanted, func() string { return archiver.Inputs }, in.Now) {
		r.Archiver = &archiver
	}
	archiving := archiveCondition(in, wanted)
	if report != nil {
		r.ArchiveBehind = &report.Behind
	}
	if pod := in.Archive.Archiver.Pod; pod != nil && archiving.Reason == reasonStarting {
		r.PollAfter = max(pollStart, in.Now.Sub(pod.CreationTimestamp)/10)
	}
	if scheduleFails := r.Condition != nil && r.Condition.Status == metav1.ConditionFalse; !scheduleFails {
		r.Condition = archiving
	}
}

// isWorthAWrite keeps a busy cluster's status from being rewritten at every sync.
func isWorthAWrite(in Inputs, report *task.Archived, shown v1alpha1.BackupStatus) bool {
	hasComeToRest := in.Now.Sub(report.Latest) > 2*in.Spec.Continuous.Interval()
	return hasComeToRest || !report.Earliest.Equal(shown.Earliest.Time) ||
		report.Latest.Sub(shown.Latest.Time) >= refreshAfter
}

func newArchiver(in Inputs, period time.Duration) Archiver {
	spec, names := in.Spec, in.Archive.Names
	work := task.Archive{
		Endpoint: names.Endpoint(), Destination: spec.Destination, Path: names.BackupFolder(spec.Destination),
		ClusterUID: in.Archive.ClusterUID, Timeline: in.Archive.Timeline,
		CompressBases: spec.Compression != "", Encrypt: spec.Encryption != nil,
		FlushInterval: metav1.Duration{Duration: spec.Continuous.Interval()},
		Keep:          metav1.Duration{Duration: keepFor(spec.Keep, period)},
		Listen:        ":" + strconv.Itoa(naming.MetricsPort),
	}
	work.Successor = in.Archive.Bootstrap.ComesFrom(spec.Destination, work.Path)
	inputs := children.Digest(mc.Encode([]any{work, spec.Encryption, in.Archive.PodInputs()}))
	return Archiver{in.Archive.Archiver.PodName, inputs, work}
}

// keepFor stops at a century, where a Duration is not far from overflowing.
func keepFor(periods int32, period time.Duration) time.Duration {
	const longest = 100 * 365 * 24 * time.Hour
	return period * min(time.Duration(max(periods, 1)), longest/period)
}

const (
	reasonStarting = "ArchiveStarting"
	heldHistory    = "Meanwhile the hook drops no history that is not archived, even if the quota fills. " +
		"Removing spec.backup.continuous ends that."
)

func archiveCondition(in Inputs, wanted bool) *metav1.Condition {
	archiver, report := in.Archive.Archiver, in.Archive.Report
	failing := func(reason, format string, args ...any) *metav1.Condition {
		return condition(metav1.ConditionFalse, reason, fmt.Sprintf(format, args...))
	}
	isLate := report != nil && report.Behind > in.Spec.Continuous.Interval()+lagAllowed
	switch {
	case !wanted:
		return condition(metav1.ConditionUnknown, "ArchiveWaiting", "The archiver runs only while the cluster serves.")
	case report == nil && archiver.Trouble != "":
		return failing("ArchiveFailing", "Pod %s: %s. "+heldHistory, archiver.PodName, archiver.Trouble)
	case report == nil && archiver.Phase == tasks.Running && in.Now.Sub(archiver.Pod.CreationTimestamp) > startAllowed:
		return failing("ArchiverUnreachable", "Pod %s does not answer. Let the hook through to its port %d.",
			archiver.PodName, naming.MetricsPort)
	case isLate && report.Failure != "":
		return failing("ArchiveFailing", "Pod %s keeps trying: %s. "+heldHistory,
			archiver.PodName, message.Clip(report.Failure))
	case isLate:
		return failing("ArchiveBehind", "Writes come faster than Pod %s can store them. Give it more CPU in "+
			"spec.taskResources, or a faster destination.", archiver.PodName)
	case report == nil || report.Earliest.IsZero():
		return condition(metav1.ConditionUnknown, reasonStarting,
			fmt.Sprintf("Waiting for Pod %s to store a base snapshot.", archiver.PodName))
	case report.Gap != nil:
		return condition(metav1.ConditionTrue, "ArchivingAfterGap", fmt.Sprintf("Every write is being archived. "+
			"Revisions %d to %d are missing, so the moments just before status.backup.earliest cannot be restored.",
			report.Gap.After+1, report.Gap.Through))
	default:
		return condition(metav1.ConditionTrue, "Archiving", "Every write is being archived.")
	}
}
