package state

import (
	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children/naming"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
	"github.com/etcd-hook/etcd-hook/sync/certs"
)

// Orphans are the volumes and keys that bear this cluster's names, and belong to no one or to an earlier cluster.
type Orphans struct {
	// Objects has them all, as Kind/name.
	Objects []string
	// Unlabelled has the names of the PVCs among them that lack the cluster's label.
	Unlabelled []string
}

// MayAdopt reports whether this parent has founded nothing, and knows of no etcd cluster.
func MayAdopt(status *v1alpha1.ClusterStatus) bool {
	return status.ClusterID == "" && len(status.Founders) == 0
}

// findOrphans also takes the PVCs without the cluster's label out of the related objects: no member may use one.
func findOrphans(r *Request) (found Orphans) {
	// A related object with the parent's UID is a child that the other cache has not shown yet.
	orphaned := func(object *mc.Meta) bool { return object.Labels.Get(mc.OwnerLabel) != string(r.UID) }
	for _, name := range sortedKeys(r.Related.Claims) {
		claim := r.Related.Claims[name].Metadata()
		labelled := claim.Labels.Get(v1alpha1.LabelCluster) == r.Cluster
		if !labelled {
			delete(r.Related.Claims, name)
		}
		if _, isMember := r.MemberNumber(name); !isMember || r.Children.Claims[name] != nil || !orphaned(claim) {
			continue
		}
		if labelled || MayAdopt(&r.Status) {
			found.Objects = append(found.Objects, "PersistentVolumeClaim/"+name)
		}
		if !labelled && MayAdopt(&r.Status) {
			found.Unlabelled = append(found.Unlabelled, name)
		}
	}
	for _, kind := range naming.Secrets {
		if secret, owner := r.secret(kind.Role); owner == certs.Released && orphaned(&secret.Meta) {
			found.Objects = append(found.Objects, "Secret/"+secret.Name)
		}
	}
	return found
}
