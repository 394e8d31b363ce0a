package space

import (
	"testing"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
)

func TestTheWorstCaseFitsEveryAcceptedSize(t *testing.T) {
	const file = 64_000_000
	for volume := int64(MinVolume); volume < 1<<40; volume += volume / 7 {
		for _, options := range []v1alpha1.Options{
			{}, {QuotaBackendBytes: 1 << 20}, {QuotaBackendBytes: (volume - Reserved) / 2},
			{SnapshotCount: 1_000_000}, {MaxRequestBytes: 10 << 20},
		} {
			spec := &v1alpha1.ClusterSpec{PodInputs: v1alpha1.PodInputs{Options: options}}
			budget := For(spec, volume)
			written := budget.SnapshotCount(spec)*max(options.MaxRequestBytes, defaultMaxRequestBytes) + 30*WriteRate
			log := (written/file + 2 + 1) * file // It begins and ends in mid-file, and one is made ahead.
			if worst := log + budget.Quota*3/2; worst > volume || budget.SafeVolume() > volume {
				t.Errorf("%+v on %d bytes can take %d", options, volume, worst)
			}
		}
	}
}

func TestTheRemedyIsEnough(t *testing.T) {
	for _, c := range []struct {
		budget Budget
		size   int64
		want   string
	}{
		{Budget{}, 400 << 20, "set storage.size to at least 2Gi"},
		{Budget{}, 2 << 30, "set options.quotaBackendBytes to at least 3221225472, and storage.size to at least 7Gi"},
		{
			Budget{FixedQuota: true}, 20 << 20,
			"set options.quotaBackendBytes to at least 31457280, and storage.size to at least 1Gi",
		},
	} {
		if got := c.budget.Remedy(c.size); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
