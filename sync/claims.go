package sync

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
)

// A PVC is dropped only on the word of the cluster whose data it holds, or when it provably never held any.

const (
	// provisionerAnnotation is on a PVC that got a new volume, and not one that existed before.
	provisionerAnnotation = "volume.kubernetes.io/storage-provisioner"
	// bindingGrace outlasts the time for which a PVC that is being bound, and its Pod, look as if they were stuck.
	bindingGrace = 5 * time.Second
)

// keepsClaim says whether a member's PVC is in the answer: whether one that exists stays, or a missing one is made.
func (c *cluster) keepsClaim(m *member) bool {
	if c.have.Claims[m.name] == nil {
		return c.makesClaim(m)
	}
	if !c.formed {
		return !c.hasWrongClass(m)
	}
	return !c.hasLeft(m) || !c.holdsNothingElse(m)
}

// makesClaim never makes a second PVC for a member that may have run.
func (c *cluster) makesClaim(m *member) bool {
	joining := c.view.Quorum && !m.gone && !m.voter
	founding := !c.formed && len(c.Status.Founders) == 0 && !c.awaitsAdoption() && slices.Contains(c.founders(), m.name)
	return !c.Spec.InMemory() && !m.started && (joining || founding || c.mayGetNewClaim(m))
}

// mayGetNewClaim: it is a founder whose Pod has never had a node, in a cluster that has never had a quorum.
func (c *cluster) mayGetNewClaim(m *member) bool {
	return !c.formed && m.live() && m.node() == "" && slices.Contains(c.Status.Founders, m.name)
}

// isGettingNewClaim: its Pod must stay for now, as the proof that allows a new PVC.
func (c *cluster) isGettingNewClaim(m *member) bool {
	return !c.Spec.InMemory() && c.mayGetNewClaim(m) && (m.claim == nil || m.claim.Terminating() || c.hasWrongClass(m))
}

// hasLeft: etcd says, by a linearizable read, that it is no member. In a recovery that counts only once the cluster is whole.
func (c *cluster) hasLeft(m *member) bool {
	recovering := c.recoveryPhase() != "" && c.recoveryPhase() != v1alpha1.RecoveryDone
	return c.view.Quorum && m.listed == nil && !recovering
}

// holdsNothingElse: its PVC has this cluster's data, or none at all.
func (c *cluster) holdsNothingElse(m *member) bool {
	if clusterID := m.claimNote(children.NoteClusterID); clusterID != "" {
		return clusterID == c.view.ClusterID.String()
	}
	return c.madeHere(m.claim) && (unbound(m.claim) || m.claim.Annotations.Get(provisionerAnnotation) != "")
}

// madeHere: the hook created this PVC for this EtcdCluster. Any other came by adoption, and may hold anything.
func (c *cluster) madeHere(claim *children.Claim) bool {
	return !claim.CreationTimestamp.Before(c.CreationTimestamp.Time) && children.MadeByHook(claim)
}

// holdsUnknownData: its PVC was adopted, and says nothing of what is on it.
func (c *cluster) holdsUnknownData(m *member) bool {
	return m.claim != nil && m.claimNote(children.NoteMemberID) == "" && !c.madeHere(m.claim)
}

func unbound(claim *children.Claim) bool {
	var volume string
	claim.Spec.Get("volumeName", &volume)
	return volume == "" && claim.Status.Phase != corev1.ClaimBound
}

// hasWrongClass: its PVC is stuck without a volume, and the spec now names another class, which a PVC cannot take.
func (c *cluster) hasWrongClass(m *member) bool {
	if m.started || m.claim == nil || !unbound(m.claim) || !c.madeHere(m.claim) {
		return false
	}
	user := cmp.Or(m.pod, c.have.Pods[c.RestorePodName()])
	return c.unschedulableFor(user) > bindingGrace && !ptr.Equal(children.DeclaredClass(m.claim), c.Spec.Storage.StorageClassName)
}

// describeBinding names the class of a PVC that keeps its Pod from a node, since the scheduler does not.
func describeBinding(claim *children.Claim, pod *children.Pod) string {
	if claim == nil || !unbound(claim) || !waitsForVolume(pod) {
		return ""
	}
	class := "the default StorageClass"
	if declared := children.DeclaredClass(claim); declared != nil {
		class = fmt.Sprintf("StorageClass %q", *declared)
	}
	return fmt.Sprintf(", as PVC %s gets no volume from %s; if that class is wrong or missing, correct spec.storage.storageClassName", claim.Name, class)
}

// volume is what a member's PVC is to say of its data.
func (c *cluster) volume(m *member) children.Volume {
	if !m.started || m.unverified {
		return children.Volume{Name: m.name}
	}
	return children.Volume{
		Name:      m.name,
		Started:   true,
		MemberID:  cmp.Or(m.claimNote(children.NoteMemberID), m.id),
		ClusterID: cmp.Or(m.claimNote(children.NoteClusterID), c.clusterID()),
		Version:   m.ran.String(),
	}
}

// keptClaimProblem names the PVCs that no member needs, and that only the user may delete.
func (c *cluster) keptClaimProblem() *problem {
	var kept []string
	for _, m := range c.members {
		if c.have.Claims[m.name] != nil && !m.claim.Terminating() && c.hasLeft(m) && !c.holdsNothingElse(m) {
			kept = append(kept, m.name)
		}
	}
	if len(kept) == 0 {
		return nil
	}
	return problemf("UnknownVolume", "No member uses the PVCs %s. They are kept, because they may hold other data. Delete them once you know that they do not.", list(kept))
}
