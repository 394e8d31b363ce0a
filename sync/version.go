package sync

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/etcd-hook/etcd-hook/internal/etcd"
)

// minPatchToUpgrade has the supported minor versions, and the patch that every member needs before leaving one for the next.
var minPatchToUpgrade = map[int]int{5: 32, 6: 11, 7: 0}

// minSoundPatch has the first patch of a minor version with no known fault that breaks the hook's procedures. The CRD repeats it.
var minSoundPatch = map[int]int{5: 25, 6: 6}

func isFaulty(version etcd.Version) bool { return version.Patch < minSoundPatch[version.Minor] }

// versionPath is the way from what runs to spec.version. etcd itself checks almost none of it.
type versionPath struct {
	target, lowest, highest etcd.Version
	// floor is the minor that the data is written for. An older binary no longer starts.
	floor int
	// downgradeTo is set while etcd has a downgrade enabled.
	downgradeTo etcd.Version

	// Exactly one of these is set: members may move, the path is unsupported, or etcd must get ready.
	open    bool
	held    string
	prepare *step
}

func (c *cluster) findVersionPath() versionPath {
	p := versionPath{target: etcd.ParseVersion(c.Spec.Version)}
	for _, report := range c.view.Reports {
		if p.floor = max(p.floor, report.Storage.Minor); report.DowngradeTo.Known() {
			p.downgradeTo = report.DowngradeTo
		}
	}
	var running []etcd.Version
	for _, m := range c.where(func(m *member) bool { return m.ran.Known() && m.ran.Minor >= p.floor }) {
		running = append(running, m.ran)
	}
	if len(running) == 0 {
		p.open, p.lowest, p.highest = true, p.target, p.target
		return p
	}
	p.lowest, p.highest = slices.MinFunc(running, etcd.Version.Compare), slices.MaxFunc(running, etcd.Version.Compare)
	if p.downgradeTo.Known() && p.downgradeTo.Minor != p.target.Minor {
		p.prepare = call(etcd.Change{Kind: etcd.CancelDowngrade}, "Upgrading", "Cancelling the downgrade to 3.%d.", p.downgradeTo.Minor)
	} else if p.held = p.whyUnsupported(); p.held == "" {
		p.prepare = c.preparation(p)
		p.open = p.prepare == nil
	}
	return p
}

func (p versionPath) whyUnsupported() string {
	var next string
	from := p.lowest
	switch needed := (etcd.Version{Minor: p.lowest.Minor, Patch: minPatchToUpgrade[p.lowest.Minor]}); {
	case p.target.Minor > from.Minor && from.Compare(needed) < 0:
		next = fmt.Sprintf("%s or a later 3.%d", needed, needed.Minor)
	case p.target.Minor > from.Minor+1:
		next = fmt.Sprintf("3.%d.%d or a later 3.%[1]d", from.Minor+1, minPatchToUpgrade[from.Minor+1])
	case p.target.Minor < p.highest.Minor-1:
		from, next = p.highest, fmt.Sprintf("the latest 3.%d", p.highest.Minor-1)
	default:
		return ""
	}
	return fmt.Sprintf("etcd cannot go from %s to %s in one step, so no member is restarted for it. Set spec.version to %s first.", from, p.target, next)
}

// preparation returns what must happen in etcd before the first member changes its minor version.
func (c *cluster) preparation(p versionPath) *step {
	anyReport := func(test func(*etcd.Report) bool) bool {
		return c.first(func(m *member) bool { return m.report != nil && test(m.report) }) != nil
	}
	var step *step
	switch {
	case p.target.Minor > p.lowest.Minor:
		// The cluster's version rises some seconds after its last member's.
		if anyReport(func(r *etcd.Report) bool { return r.Version.Minor > 5 && r.Storage.Minor < p.lowest.Minor }) {
			step = wait("Upgrading", "Waiting for etcd to finish its upgrade to 3.%d.", p.lowest.Minor)
		}
	case p.target.Minor < p.highest.Minor:
		// While a member of the lower minor still runs, the cluster never left it.
		if !p.downgradeTo.Known() && !anyReport(func(r *etcd.Report) bool { return r.Version.Minor == p.target.Minor }) {
			step = call(etcd.Change{Kind: etcd.EnableDowngrade, Version: p.target}, "Downgrading", "Enabling the downgrade to 3.%d.", p.target.Minor)
		} else if p.floor > p.target.Minor {
			step = wait("Downgrading", "Waiting for every member to rewrite its data for 3.%d.", p.target.Minor)
		}
	}
	if step != nil {
		step.onEtcd = true
	}
	return step
}

func (c *cluster) prepareVersion() *step { return c.path.prepare }

// finishDowngrade keeps a change of size out of a downgrade, unless the downgrade cannot go on without it.
func (c *cluster) finishDowngrade() *step {
	voters := len(c.voters())
	if !c.path.downgradeTo.Known() || voters < minToRestart || c.keepers() < voters {
		return nil
	}
	return cmp.Or(c.awaitMembers(), c.prepareVersion(), c.roll())
}

// refusedByDowngrade: etcd lets no member join while a downgrade is enabled, and ends that only once every member has
// joined. Cancelling it leaves the cluster's version as low as its oldest member's, so the roll can go on afterwards.
func (c *cluster) refusedByDowngrade(learner *member) bool {
	mayBeEnabled := c.path.downgradeTo.Known() || c.path.lowest.Minor == 5 // 3.5 does not say.
	exit := learner.container().Exit()
	return mayBeEnabled && exit != nil && strings.Contains(exit.Message, "incompatible with current running cluster")
}

// versionFor returns the version that a member's Pod should have now.
func (c *cluster) versionFor(m *member) etcd.Version {
	p := c.path
	switch {
	case !p.open:
	case !m.ran.Known() || m.ran == p.target || m.podVersion() == p.target:
		return p.target
	case p.downgradeTo.Known() && m.ran.Minor > p.target.Minor && m.report == nil:
		// It may not have rewritten its data yet.
	case c.first(func(other *member) bool { return other.ran == p.target }) != nil:
		return p.target
	case m.pod != nil && c.first(func(other *member) bool { return other.podVersion() == p.target }) == nil:
		// Its image may not exist, so only one member tries a version that none has run, and not one that merely lost its Pod.
		return p.target
	}
	switch {
	case !m.ran.Known():
		return p.lowest
	case m.ran.Minor < p.floor:
		return p.highest
	default:
		return m.ran
	}
}
