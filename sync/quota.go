package sync

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/internal/space"
)

// One member whose quota is too small for the data blocks writes on all. So none is started with such a quota.

// quota is the one that its Pod was created with, or 0 if it has no Pod.
func (m *member) quota() int64 {
	quota, _ := strconv.ParseInt(m.podNote(children.NoteQuota), 10, 64)
	return quota
}

// budget is what its Pod runs with.
func (m *member) budget() space.Budget { return space.Budget{Quota: m.quota()} }

// specifiedBudget is what the spec gives a member on the volume that it has, or would get.
func (c *cluster) specifiedBudget(m *member) space.Budget {
	return space.For(&c.Spec, c.volumeBytes(m))
}

// keepsQuota: the specified quota is lower than the present one, and the data does not fit it, or no member can tell.
// A deleted Pod must return at once, so it gets the present one. A roll corrects that once the data is known to fit.
func (c *cluster) keepsQuota(m *member) bool {
	budget := c.specifiedBudget(m)
	sizeUnknown := m.started && len(c.view.Reports) == 0
	return c.usage.whyTooSmall(budget) != "" || sizeUnknown && budget.Quota < c.usage.lowestQuota
}

func (c *cluster) budgetForNewPod(m *member) space.Budget {
	budget := c.specifiedBudget(m)
	if c.keepsQuota(m) {
		budget.Quota = max(budget.Quota, min(c.usage.lowestQuota, budget.LargestQuota()))
	}
	return budget
}

// tooSmallToJoin: the data has grown, or the spec has changed, since this learner was added.
func (c *cluster) tooSmallToJoin(m *member) bool {
	return !m.voter && !m.started && m.pod == nil && c.usage.whyTooSmall(c.specifiedBudget(m)) != ""
}

// usage is how large the database is, and may be.
type usage struct {
	// lowestQuota is the one that is in effect, or was when a member last had a Pod.
	lowestQuota int64
	largestFile int64
}

func (c *cluster) findUsage() (u usage) {
	for _, m := range c.where(func(m *member) bool { return m.quota() > 0 }) {
		u.lowestQuota = min(cmp.Or(u.lowestQuota, m.quota()), m.quota())
	}
	u.lowestQuota = cmp.Or(u.lowestQuota, c.Status.QuotaBytes)
	for _, report := range c.view.Reports {
		u.largestFile = max(u.largestFile, report.Size)
	}
	return u
}

// whyTooSmall objects only to a quota that is lower than the present one, so a cluster that is nearly full still heals.
// It goes by the size of the file, since a new member gets the free pages too.
func (u usage) whyTooSmall(budget space.Budget) string {
	size := u.largestFile
	if size <= budget.Percent(tightPercent) || budget.Quota >= u.lowestQuota {
		return ""
	}
	return fmt.Sprintf("a quota of %s is too small for the database of %s; undo the change, or %s",
		space.Mebibytes(budget.Quota), space.Mebibytes(size), budget.Remedy(size))
}

func (c *cluster) whyGrowthHeld() string {
	if why := c.usage.whyTooSmall(c.specifiedBudget(&member{})); why != "" && c.keepers() < c.size() {
		return "No member is added, because " + why + "."
	}
	return ""
}

func (c *cluster) whyRollHeld() string {
	for _, m := range c.where((*member).live) {
		if why := c.usage.whyTooSmall(c.specifiedBudget(m)); why != "" && (c.whyRecreate(m) != "" || m.podNote(children.NoteQuotaKept) != "") {
			return "No member is restarted, because " + why + "."
		}
	}
	return ""
}

// holdForSpace comes last in the plan, so that a defragmentation can end the hold.
func (c *cluster) holdForSpace() *step {
	if held := c.heldProblem(); held != nil {
		return rest(held.reason, "%s", held.message)
	}
	return nil
}

func (c *cluster) heldProblem() *problem {
	if why := cmp.Or(c.whyGrowthHeld(), c.whyRollHeld()); why != "" {
		return &problem{"QuotaTooSmall", why}
	}
	return nil
}

// smallVolumeProblem is about sizes that the CRD admits only because a cluster has them already.
func (c *cluster) smallVolumeProblem() *problem {
	for _, m := range c.where((*member).live) {
		if needed := m.budget().SafeVolume(); c.volumeBytes(m) < needed {
			return problemf("VolumeTooSmall", "Under heavy writes etcd's log can fill the volume of %s, which stops it. Set storage.size to at least %s, "+
				"and replace any member whose volume cannot expand.", m.name, space.Gibibytes(needed))
		}
	}
	return nil
}
