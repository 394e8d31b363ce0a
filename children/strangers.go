package children

import (
	"maps"
	"slices"

	mc "github.com/etcd-hook/etcd-hook/metacontroller"
)

// KeepStrangers declares the PVCs and Secrets that were adopted by mistake. Left out, they would be deleted.
func (s *Set) KeepStrangers() {
	keep := func(slot slot, kind string, observed *mc.Meta, spec any) {
		stranger := object("v1", kind, observed.Name, spec)
		stranger.Metadata.OwnerReferences = s.retention(observed)
		s.add(slot, stranger, own{}, observed)
	}
	for _, name := range slices.Sorted(maps.Keys(s.observed.Claims)) {
		if _, ours := s.MemberNumber(name); !ours {
			claim := s.observed.Claims[name]
			keep(slotVolumeClaims, "PersistentVolumeClaim", &claim.Meta, mc.Repeat(&claim.Meta, claim.Spec))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.observed.Secrets)) {
		if !s.OwnsSecret(name) {
			keep(slotSecrets, "Secret", s.observed.Secrets[name].Metadata(), nil)
		}
	}
}
