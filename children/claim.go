package children

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
)

// Volume says whose data is on a member's PVC. All but Name are empty until the member has started.
type Volume struct {
	Name, MemberID, ClusterID, Version string
	Started                            bool
}

// Claim declares a member's PVC.
func (s *Set) Claim(volume Volume) {
	storage, observed := s.cluster.Spec.Storage, s.observed.Claims[volume.Name]
	wanted := corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: storage.Size}}
	claim := object("v1", "PersistentVolumeClaim", volume.Name, corev1.PersistentVolumeClaimSpec{
		AccessModes:      []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
		StorageClassName: storage.StorageClassName,
		Resources:        wanted,
	})
	claim.Metadata.OwnerReferences = s.retention(observed.Metadata())
	var repeated mc.Fields
	if observed != nil {
		repeated = mc.Repeat(&observed.Meta, observed.Spec)
		claim.Spec = repeated
	}
	settled := s.add(slotVolumeClaims, claim, own{
		labels: map[string]string{v1alpha1.LabelMember: volume.Name},
		annotations: map[string]string{
			NoteMemberID: volume.MemberID, NoteClusterID: volume.ClusterID, NoteVersion: volume.Version,
			NoteStarted: flag(volume.Started && volume.MemberID == ""),
		},
	}, observed.Metadata())

	// The API server may refuse the size, and the rest of the update with it. So it goes in an update of its own.
	if settled && observed.Status.Phase == corev1.ClaimBound && storage.Size.Cmp(Requested(observed)) > 0 &&
		retainerOf(observed.OwnerReferences) == retainerOf(claim.Metadata.OwnerReferences) {
		repeated.Set("resources", wanted)
	}
}

// Requested returns the size that a PVC asks for.
func Requested(claim *Claim) resource.Quantity {
	var resources corev1.VolumeResourceRequirements
	claim.Spec.Get("resources", &resources)
	return resources.Requests[corev1.ResourceStorage]
}

// DeclaredClass returns the StorageClass that the hook asked for when it made a PVC, or nil for the default one.
func DeclaredClass(claim *Claim) (class *string) {
	mc.Repeat(&claim.Meta, claim.Spec).Get("storageClassName", &class)
	return class
}

// MadeByHook reports whether the hook created a PVC. Of one that it has adopted, it never declares the access modes.
func MadeByHook(claim *Claim) bool { return mc.Repeat(&claim.Meta, claim.Spec)["accessModes"] != nil }
