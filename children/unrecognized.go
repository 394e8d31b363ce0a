package children

import (
	"maps"
	"slices"

	"github.com/etcd-hook/etcd-hook/children/metadata"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
)

// KeepUnrecognized declares the PVCs and Secrets that were adopted by mistake. Left out, they would be deleted.
func (s *Set) KeepUnrecognized() {
	keep := func(scope metadata.Scope, kind Kind, observed *mc.Meta, spec any) {
		child := kind.object(observed.Name, spec)
		child.Metadata.OwnerReferences = s.retention(observed)
		s.add(scope, child, metadata.Own{}, observed)
	}
	for _, name := range slices.Sorted(maps.Keys(s.observed.Claims)) {
		if _, ours := s.MemberNumber(name); !ours {
			claim := s.observed.Claims[name]
			keep(metadata.VolumeClaims, KindClaim, &claim.Meta, mc.Repeat(&claim.Meta, claim.Spec.Fields))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.observed.Secrets)) {
		if !s.OwnsSecret(name) && UserOf(s.Names, s.observed.Secrets[name]) == "" {
			keep(metadata.Secrets, KindSecret, s.observed.Secrets[name].Metadata(), nil)
		}
	}
}
