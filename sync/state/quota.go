package state

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/etcd-hook/etcd-hook/internal/space"
)

// One member whose quota is too small for the data blocks writes on all. So none is started with such a quota.

// Shares of the quota, in percent.
const (
	// tightPercent is how much may be in use before history goes early.
	tightPercent = 80
	// fragmentedPercent takes its place once the file is nearly as large as the quota, since not every free page fits
	// a write.
	fragmentedPercent = 70
	// CurablePercent is the most that may be in use for a defragmentation to leave a member no longer full.
	CurablePercent = 90
)

// Quota is the one that its Pod was created with, or 0 if it has no Pod.
func (m *Member) Quota() int64 { return m.PodRecord.Created.Quota }

// Budget is what its Pod runs with.
func (m *Member) Budget() space.Budget { return space.Budget{Quota: m.Quota()} }

// NearQuota reports whether it is healthy, and has so little room left that history must go.
func (m *Member) NearQuota() bool { return m.NearQuotaAfter(0) }

// NearQuotaAfter reports whether it will be near its quota once this many more bytes are written.
func (m *Member) NearQuotaAfter(written int64) bool {
	if !m.Healthy || m.Quota() == 0 {
		return false
	}
	budget, inUse := m.Budget(), m.Report.SizeInUse+written
	fileIsLarge := m.Report.Size+written > budget.Percent(CurablePercent)
	return inUse > budget.Percent(tightPercent) || fileIsLarge && inUse > budget.Percent(fragmentedPercent)
}

// Room is how much can surely be written before its file reaches the quota. Large values leave free pages that no
// later write fits, which can come to a quarter of what is in use.
func (m *Member) Room() int64 {
	inUse := m.Report.SizeInUse
	return m.Quota() - min(m.Report.Size, inUse+inUse/4)
}

// Usage is how large the database is, and may be.
type Usage struct {
	// LowestQuota is the one that is in effect, or was when a member last had a Pod.
	LowestQuota int64
	// InUse is the most that a healthy member's database holds, without its free pages.
	InUse       int64
	largestFile int64
}

func findUsage(s *State) (u Usage) {
	for _, m := range s.Members {
		if m.Quota() > 0 {
			u.LowestQuota = min(cmp.Or(u.LowestQuota, m.Quota()), m.Quota())
		}
		if m.Healthy {
			u.InUse = max(u.InUse, m.Report.SizeInUse)
		}
	}
	u.LowestQuota = cmp.Or(u.LowestQuota, s.Status.QuotaBytes)
	for _, report := range s.View.Reports {
		u.largestFile = max(u.largestFile, report.Size)
	}
	return u
}

// WhyTooSmall objects only to a quota that is lower than the present one, so a cluster that is nearly full still heals.
// It goes by the size of the file, since a new member gets the free pages too.
func (u Usage) WhyTooSmall(budget space.Budget) string {
	if u.largestFile <= budget.Percent(tightPercent) || budget.Quota >= u.LowestQuota {
		return ""
	}
	return fmt.Sprintf("a quota of %s is too small for the database of %s; undo the change, or %s",
		space.Mebibytes(budget.Quota), space.Mebibytes(u.largestFile), budget.Remedy(u.largestFile))
}

// TooSmallToJoin reports whether the data has grown, or the spec has changed, since this learner was added.
func (u Usage) TooSmallToJoin(m *Member) bool {
	return !m.Voter && !m.Started && m.Pod == nil && u.WhyTooSmall(m.Specified) != ""
}

// keepsQuota also holds if no member can tell the size. A deleted Pod must return at once, so it gets the present
// quota. A roll corrects that once the data is known to fit.
func keepsQuota(s *State, m *Member) bool {
	sizeUnknown := m.Started && len(s.View.Reports) == 0
	return s.Usage.WhyTooSmall(m.Specified) != "" || sizeUnknown && m.Specified.Quota < s.Usage.LowestQuota
}

func volumeSize(s *State, m *Member) resource.Quantity {
	if m.Claim == nil {
		return s.Spec.Storage.Size
	}
	requested := m.Claim.Spec.Requested
	if capacity := m.Claim.Status.Capacity.Storage; !capacity.IsZero() && capacity.Cmp(requested) < 0 {
		return capacity
	}
	return requested
}
