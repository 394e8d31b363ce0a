package state

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
)

// minPatchToUpgrade has the supported minor versions, and the patch that every member needs before it leaves one for
// the next.
var minPatchToUpgrade = map[int]int{5: 32, 6: 11, 7: 0}

// minSoundPatch has the first patch of a minor version with no known fault that breaks the hook's procedures.
// The CRD repeats it.
var minSoundPatch = map[int]int{5: 25, 6: 6}

// IsSupported reports whether the hook can run this minor version.
func IsSupported(version etcd.Version) bool {
	_, supported := minPatchToUpgrade[version.Minor]
	return supported
}

// FirstSoundPatch returns the first patch of this minor version that is not faulty.
func FirstSoundPatch(version etcd.Version) etcd.Version {
	return etcd.Version{Minor: version.Minor, Patch: minSoundPatch[version.Minor]}
}

// IsFaulty reports whether this patch has a known fault that breaks the hook's procedures.
func IsFaulty(version etcd.Version) bool { return version.Patch < FirstSoundPatch(version).Patch }

// VersionPath is the way from what runs to spec.version. etcd itself checks almost none of it.
type VersionPath struct {
	Target, Lowest, Highest etcd.Version
	// Floor is the minor version that the data is written for. An older binary no longer starts.
	Floor int
	// DowngradeTo is set while etcd has a downgrade enabled.
	DowngradeTo etcd.Version

	// Held says why etcd does not support the path, or that spec.image does not lead there.
	Held       string
	WrongImage *v1alpha1.ImageVersion
	// Needs is what must happen in etcd before a member changes its version.
	Needs Prerequisite
}

// Prerequisite is something that a change of minor version waits for.
type Prerequisite int

// The prerequisites.
const (
	Nothing Prerequisite = iota
	// DowngradeCancelled is needed when a downgrade is enabled, and the spec has since named another version.
	DowngradeCancelled
	DowngradeEnabled
	// DataRewritten is needed until every member has rewritten its data for the lower version.
	DataRewritten
	// UpgradeFinished is needed because the cluster's version rises only some seconds after its last member's.
	UpgradeFinished
)

func findVersionPath(s *State) VersionPath {
	p := VersionPath{Target: etcd.ParseVersion(s.Spec.Version)}
	for _, report := range s.View.Reports {
		if p.Floor = max(p.Floor, report.Storage.Minor); report.DowngradeTo.Known() {
			p.DowngradeTo = report.DowngradeTo
		}
	}
	var running []etcd.Version
	for _, m := range s.Members {
		if m.Ran.Known() && m.Ran.Minor >= p.Floor {
			running = append(running, m.Ran)
		}
	}
	if p.WrongImage = findWrongImage(s, p.Target); p.WrongImage != nil {
		p.Held = fmt.Sprintf("The image %s runs etcd %s, and spec.version is %s, so no other member gets it. "+
			"Correct spec.image or spec.version.", p.WrongImage.Image, p.WrongImage.Version, p.Target)
	}
	if len(running) == 0 {
		p.Lowest, p.Highest = p.Target, p.Target
		return p
	}
	p.Lowest, p.Highest = slices.MinFunc(running, etcd.Version.Compare), slices.MaxFunc(running, etcd.Version.Compare)
	if p.DowngradeTo.Known() && p.DowngradeTo.Minor != p.Target.Minor {
		p.Needs = DowngradeCancelled
	} else if p.Held = cmp.Or(p.Held, p.whyUnsupported()); p.Held == "" {
		p.Needs = p.prerequisite(s.Members)
	}
	return p
}

func (p VersionPath) whyUnsupported() string {
	var next string
	from := p.Lowest
	switch needed := (etcd.Version{Minor: p.Lowest.Minor, Patch: minPatchToUpgrade[p.Lowest.Minor]}); {
	case p.Target.Minor > from.Minor && from.Compare(needed) < 0:
		next = fmt.Sprintf("%s or a later 3.%d", needed, needed.Minor)
	case p.Target.Minor > from.Minor+1:
		next = fmt.Sprintf("3.%d.%d or a later 3.%[1]d", from.Minor+1, minPatchToUpgrade[from.Minor+1])
	case p.Target.Minor < p.Highest.Minor-1:
		from, next = p.Highest, fmt.Sprintf("the latest 3.%d", p.Highest.Minor-1)
	default:
		return ""
	}
	return fmt.Sprintf("etcd cannot go from %s to %s in one step, so no member is restarted for it. "+
		"Set spec.version to %s first.", from, p.Target, next)
}

func (p VersionPath) prerequisite(members Members) Prerequisite {
	anyReport := func(test func(*etcd.Report) bool) bool {
		return members.Any(func(m *Member) bool { return m.Report != nil && test(m.Report) })
	}
	switch {
	case p.Target.Minor > p.Lowest.Minor:
		behind := anyReport(func(r *etcd.Report) bool {
			return r.Version.Minor > 5 && r.Storage.Minor < p.Lowest.Minor
		})
		// Silence does not show that the previous upgrade is over. A member that has run the target does.
		unproven := p.Lowest.Minor > 5 && p.Highest.Minor < p.Target.Minor &&
			!anyReport(func(*etcd.Report) bool { return true })
		if behind || unproven {
			return UpgradeFinished
		}
	case p.Target.Minor < p.Highest.Minor:
		// While a member of the lower minor version still runs, the cluster never left it.
		neverLeft := anyReport(func(r *etcd.Report) bool { return r.Version.Minor == p.Target.Minor })
		if !p.DowngradeTo.Known() && !neverLeft {
			return DowngradeEnabled
		}
		if p.Floor > p.Target.Minor {
			return DataRewritten
		}
	}
	return Nothing
}

func wantedVersion(s *State, m *Member) etcd.Version {
	switch p := s.Versions; {
	case p.Held == "" && p.Needs == Nothing && mayRunTarget(s, m):
		return p.Target
	case !m.Ran.Known():
		return p.Lowest
	case m.Ran.Minor < p.Floor:
		return p.Highest
	default:
		return m.Ran
	}
}

func mayRunTarget(s *State, m *Member) bool {
	switch p := s.Versions; {
	case !m.Ran.Known() || m.Ran == p.Target || m.PodVersion == p.Target:
		return true
	case p.DowngradeTo.Known() && m.Ran.Minor > p.Target.Minor && m.Report == nil:
		return false // It may not have rewritten its data yet.
	case s.Members.Any(func(other *Member) bool { return other.Ran == p.Target }):
		return true
	default:
		// The image may not exist. So only one member tries a version that none has run, and not one that has merely
		// lost its Pod.
		return m.Pod != nil && !s.Members.Any(func(other *Member) bool { return other.PodVersion == p.Target })
	}
}
