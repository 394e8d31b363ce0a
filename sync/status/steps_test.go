package status

import (
	"strconv"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
)

func TestTwoReplicasAgreeOnTheLatestSteps(t *testing.T) {
	var all, even, odd []v1alpha1.Step
	for i := range 14 {
		step := v1alpha1.Step{Time: metav1.NewTime(time.Unix(int64(i), 0)), Message: strconv.Itoa(i)}
		if all = append(all, step); i%2 == 0 {
			even = append(even, step)
		} else {
			odd = append(odd, step)
		}
	}
	merged := mergeSteps(mergeSteps(nil, even), odd)
	for _, again := range [][]v1alpha1.Step{nil, even, odd} { // A change would be a write at rest.
		if diff := cmp.Diff(all[4:], mergeSteps(merged, again)); diff != "" {
			t.Error(diff)
		}
	}
}
