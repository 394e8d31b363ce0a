package state

import (
	"cmp"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
)

// Nothing but a running etcd tells which version a spec.image has. So each member remembers the image with the version
// that it ran, and can return on that pair while the spec's is held back.

// identifyVersion takes the version that the member's EtcdMember shows.
func identifyVersion(m *Member, remembered string) {
	image := m.PodRecord.Image
	m.PodVersion, m.RanImage = etcd.ParseVersion(m.PodRecord.Version), m.ClaimRecord.Image
	if m.Report == nil {
		m.Ran = etcd.ParseVersion(cmp.Or(m.ClaimRecord.Version, remembered))
	} else {
		m.Ran = m.Report.Version
	}
	if m.Report != nil && image.Name != "" && m.Container().RestartCount >= image.FromRestart {
		m.PodVersion = m.Ran // The process is from that image, so this is no upgrade under way.
	}
	if m.Ran == m.PodVersion && (m.Report != nil || m.ClaimRecord.Version == "") {
		m.RanImage = image.Name
	}
}

// findWrongImage returns nil unless spec.image was seen to run another version than the spec's. Status remembers that,
// since the member that showed it may have been removed for it.
func findWrongImage(s *State, target etcd.Version) *v1alpha1.ImageVersion {
	witnesses := s.Members.Where(func(m *Member) bool {
		return s.Spec.Image != "" && m.Report != nil && !m.Upgrading() && m.RanImage == s.Spec.Image
	})
	seen := s.Status.WrongImage
	if len(witnesses) > 0 {
		// A tag that has moved may run another version on only some members.
		witness := cmp.Or(witnesses.First(func(m *Member) bool { return m.Ran != target }), witnesses[0])
		seen = &v1alpha1.ImageVersion{Image: s.Spec.Image, Version: witness.Ran.String()}
	}
	if seen == nil || seen.Image != s.Spec.Image || seen.Version == target.String() {
		return nil
	}
	return seen
}

// wantedImage returns the spec.image for the member's WantedVersion, or "" for the repository's.
func wantedImage(s *State, m *Member) string {
	if m.WantedVersion == s.Versions.Target && s.Versions.WrongImage == nil && mayTryImage(s, m) {
		return s.Spec.Image
	}
	if m.Ran == m.WantedVersion {
		return m.RanImage
	}
	ranIt := s.Members.First(func(other *Member) bool { return other.Ran == m.WantedVersion && other.RanImage != "" })
	return cmp.Or(ranIt, &Member{}).RanImage
}

// mayTryImage lets one member at a time have an image that has not run, since it may not exist. Where the version
// changes too, mayRunTarget has seen to that.
func mayTryImage(s *State, m *Member) bool {
	hasIt := func(m *Member) bool { return m.Pod != nil && m.PodRecord.Image.Name == s.Spec.Image }
	// Without a quorum, etcd answers only on its metrics port.
	ranIt := func(m *Member) bool {
		return m.Ran.Known() && m.RanImage == s.Spec.Image || hasIt(m) && m.Metrics != nil
	}
	mayBeTrying := func(other *Member) bool { return hasIt(other) || other.Pod == nil && other.Lost == "" }
	return m.Ran != m.WantedVersion || hasIt(m) || s.Members.Any(ranIt) || !s.Voters.Without(m).Any(mayBeTrying)
}
