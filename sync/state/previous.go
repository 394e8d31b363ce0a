package state

import (
	"cmp"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
)

// A stateless hook has only the last status to remember a few things by. This file is the one reader of its
// conditions, so these reasons are a stored format.
const (
	ReasonSettled       = "Settled"
	ReasonParked        = "Parked"
	ReasonApplying      = "Applying"
	ReasonRestoreFailed = "RestoreFailed"
)

// Previous is what the conditions of the last status tell. They may be stale, so no data depends on them.
type Previous struct {
	// ChangeBegan is when the current change began. Each edit of the spec begins a new one.
	ChangeBegan time.Time
	// Message is what the hook last said that it was doing.
	Message string
	// Parked says that every member had stopped, because the spec asked for none.
	Parked bool
	// RestoreFailure says why the last try of a restore with the current spec failed.
	RestoreFailure string
	// OnlyRelabelling guesses that this sync is about an edit of metadata, which is spared the cost of reading
	// metrics. A wrong guess is safe: a step that needs them waits, and then the cluster is no longer settled.
	OnlyRelabelling bool
}

func readPrevious(cluster *v1alpha1.EtcdCluster, now time.Time) Previous {
	status := &cluster.Status
	condition := func(kind string) *metav1.Condition {
		return cmp.Or(meta.FindStatusCondition(status.Conditions, kind), &metav1.Condition{})
	}
	progressing, degraded := condition(v1alpha1.Progressing), condition(v1alpha1.Degraded)
	p := Previous{
		ChangeBegan: now, Message: progressing.Message, Parked: condition(v1alpha1.Available).Reason == ReasonParked,
	}
	if progressing.Status == metav1.ConditionTrue && progressing.ObservedGeneration == cluster.Generation {
		p.ChangeBegan = progressing.LastTransitionTime.Time
	}
	if degraded.Reason == ReasonRestoreFailed && degraded.ObservedGeneration == cluster.Generation {
		p.RestoreFailure = degraded.Message
	}
	edited := cluster.Generation != status.ObservedGeneration
	applying := condition(v1alpha1.MetadataApplied).Reason == ReasonApplying
	sameSize := int(*cluster.Spec.Replicas) == len(status.Members)
	p.OnlyRelabelling = (edited || applying) && progressing.Reason == ReasonSettled && sameSize
	return p
}
