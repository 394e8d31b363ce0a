package children

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children/metadata"
	"github.com/etcd-hook/etcd-hook/children/record"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
)

// Claim declares a member's PVC.
func (s *Set) Claim(name string, facts record.Claim) {
	storage, observed := s.cluster.Spec.Storage, s.observed.Claims[name]
	claim := KindClaim.object(name, nil)
	claim.Metadata.OwnerReferences = s.retention(observed.Metadata())
	var repeated mc.Fields
	if observed == nil {
		claim.Spec = corev1.PersistentVolumeClaimSpec{
			AccessModes:      []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			StorageClassName: storage.StorageClassName,
			Resources:        requestFor(storage),
		}
	} else {
		repeated = mc.Repeat(&observed.Meta, observed.Spec.Fields)
		claim.Spec = repeated
	}
	own := metadata.Own{Labels: map[string]string{v1alpha1.LabelMember: name}, Annotations: facts.Encode()}
	if !s.add(metadata.VolumeClaims, claim, own, observed.Metadata()) {
		return
	}

	// The API server may refuse the size, and the rest of the update with it. So it goes in an update of its own.
	mustGrow := observed.Status.Phase == corev1.ClaimBound && storage.Size.Cmp(observed.Spec.Requested) > 0
	var retainer string
	if owners := claim.Metadata.OwnerReferences; len(owners) > 0 {
		retainer = string(owners[0].UID)
	}
	ownersAreRight := retainerOf(observed.OwnerReferences) == retainer
	if mustGrow && ownersAreRight {
		repeated.Set("resources", requestFor(storage))
	}
}

func requestFor(storage v1alpha1.Storage) corev1.VolumeResourceRequirements {
	return corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: storage.Size}}
}

// DeclaredClass returns the StorageClass that the hook asked for when it made a PVC, or nil for the default one.
func DeclaredClass(claim *Claim) *string {
	if !claim.DeclaresField("storageClassName") {
		return nil
	}
	return claim.Spec.StorageClassName
}

// MadeByHook reports whether the hook created a PVC. Of one that it has adopted, it never declares the access modes.
func MadeByHook(claim *Claim) bool {
	return claim.DeclaresField("accessModes") && claim.Spec.Fields["accessModes"] != nil
}
