// Package message has what the stages of a sync share to word conditions.
package message

import (
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children/naming"
)

// Problem is something that a person should know of, and what to do about it.
type Problem struct{ Reason, Message string }

// Problemf formats a Problem's message.
func Problemf(reason, format string, args ...any) *Problem {
	return &Problem{reason, fmt.Sprintf(format, args...)}
}

// Condition returns a condition that still lacks its time and generation.
func Condition(kind string, status metav1.ConditionStatus, reason, text string) metav1.Condition {
	return metav1.Condition{Type: kind, Status: status, Reason: reason, Message: strings.TrimSpace(text)}
}

// Stamp gives conditions their generation, and the time at which their status last changed.
func Stamp(conditions, before []metav1.Condition, generation int64, now time.Time) []metav1.Condition {
	for i := range conditions {
		condition := &conditions[i]
		condition.ObservedGeneration = generation
		if !condition.LastTransitionTime.IsZero() {
			continue
		}
		condition.LastTransitionTime = metav1.NewTime(now)
		if old := meta.FindStatusCondition(before, condition.Type); old != nil && old.Status == condition.Status {
			condition.LastTransitionTime = old.LastTransitionTime
		}
	}
	return conditions
}

// ClusterResource names the kind in a command. Other etcd operators have an EtcdCluster too, which kubectl may prefer.
const ClusterResource = "etcdclusters." + v1alpha1.Group

// AnnotateCommand is the command with which a user makes a one-time request of a cluster.
func AnnotateCommand(names naming.Names, request, target string) string {
	return fmt.Sprintf("kubectl -n %s annotate --overwrite "+ClusterResource+" %s %s=%s",
		names.Namespace, names.Cluster, request, target)
}

// List joins the first few items.
func List(items []string) string {
	const most = 9
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}

// Clip keeps someone else's text from taking over a message.
func Clip(text string) string { return ClipTo(400, text) }

// ClipTo is Clip with another limit, in bytes.
func ClipTo(most int, text string) string {
	if len(text) > most {
		return strings.ToValidUTF8(text[:most], "") + "…"
	}
	return strings.TrimSuffix(text, ".")
}
