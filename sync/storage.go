package sync

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// volumeSize is what a member's volume has, or will have when it is made.
func (c *cluster) volumeSize(m *member) resource.Quantity {
	if m.claim == nil {
		return c.Spec.Storage.Size
	}
	requested := m.requested
	if capacity := m.claim.Status.Capacity.Storage; !capacity.IsZero() && capacity.Cmp(requested) < 0 {
		return capacity
	}
	return requested
}

func (c *cluster) volumeBytes(m *member) int64 { return new(c.volumeSize(m)).Value() }

// awaitExpansion only reports. Every answer asks for the size, and the hook is not told if that is refused.
func (c *cluster) awaitExpansion() *step {
	for _, m := range c.where(func(m *member) bool { return m.claim != nil && m.claim.Status.Phase == corev1.ClaimBound }) {
		requested, has := m.requested, c.volumeSize(m)
		if requested.Cmp(c.Spec.Storage.Size) < 0 {
			return wait("Expanding", "PVC %s has not been resized from %s to %s. If this lasts, its StorageClass cannot expand: "+
				"set storage.size back, or replace the members. %s", m.name, &requested, &c.Spec.Storage.Size, c.seeEvents())
		}
		if has.Cmp(requested) < 0 {
			return wait("Expanding", "PVC %s asks for %s and has not been resized from %s. If this lasts, see its events.", m.name, &requested, &has)
		}
	}
	return nil
}
