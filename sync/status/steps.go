package status

import (
	"slices"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
)

// MaxSteps is how many steps status shows.
const MaxSteps = 10

// mergeSteps returns the latest steps of both lists, in order. An answer to a stale request replaces the whole status,
// so a replica adds its own steps again until they have aged out.
func mergeSteps(known, more []v1alpha1.Step) []v1alpha1.Step {
	merged := slices.Clone(known)
	for _, step := range more {
		same := func(other v1alpha1.Step) bool { return other.Time.Equal(&step.Time) && other.Message == step.Message }
		// Times are in whole seconds, so in a full list one of the first second may have been dropped already.
		agedOut := len(known) == MaxSteps && !step.Time.After(known[0].Time.Time)
		if !agedOut && !slices.ContainsFunc(merged, same) {
			merged = append(merged, step)
		}
	}
	slices.SortStableFunc(merged, func(a, b v1alpha1.Step) int { return a.Time.Compare(b.Time.Time) })
	return merged[max(len(merged)-MaxSteps, 0):]
}
