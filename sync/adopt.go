package sync

import (
	"fmt"
	"strings"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
)

// strays are the volumes and keys that bear this cluster's names and belong to no one, or to an earlier cluster.
type strays struct {
	// objects has them all, as Kind/name.
	objects []string
	// unlabelled has the names of the PVCs among them that lack the cluster's label.
	unlabelled []string
}

// findStrays also takes the PVCs without the cluster's label out of the related objects: no member may use one.
// A related object with the parent's UID is a child that the other cache has not shown yet.
func (c *cluster) findStrays() (found strays) {
	stray := func(object *mc.Meta) bool { return object.Labels.Get(mc.OwnerLabel) != string(c.UID) }
	for _, name := range sortedKeys(c.related.Claims) {
		claim := c.related.Claims[name].Metadata()
		labelled := claim.Labels.Get(v1alpha1.LabelCluster) == c.Cluster
		if !labelled {
			delete(c.related.Claims, name)
		}
		if _, ours := c.MemberNumber(name); !ours || c.have.Claims[name] != nil || !stray(claim) {
			continue
		}
		if labelled || mayAdopt(&c.Status) {
			found.objects = append(found.objects, "PersistentVolumeClaim/"+name)
		}
		if !labelled && mayAdopt(&c.Status) {
			found.unlabelled = append(found.unlabelled, name)
		}
	}
	for _, role := range children.SecretRoles {
		if secret := c.secret(role); secret != nil && c.have.Secrets[secret.Name] == nil && stray(secret.Metadata()) {
			found.objects = append(found.objects, "Secret/"+secret.Name)
		}
	}
	return found
}

// mayAdopt: this parent has founded nothing, and knows of no etcd cluster.
func mayAdopt(status *v1alpha1.ClusterStatus) bool {
	return status.ClusterID == "" && len(status.Founders) == 0
}

// awaitsAdoption: there are objects that the parent must neither ignore nor take unasked.
func (c *cluster) awaitsAdoption() bool { return len(c.strays.objects) > 0 && mayAdopt(&c.Status) }

func (c *cluster) awaitAdoption() *step {
	if !c.awaitsAdoption() {
		return nil
	}
	return rest("AdoptionNeeded", "An earlier cluster of this name left %s. Delete them to start empty, or go on with their data by running: %s",
		list(c.strays.objects), c.adoptCommand())
}

func (c *cluster) adoptCommand() string {
	command := fmt.Sprintf("kubectl -n %s label --overwrite pvc,secret,pod,service,serviceaccount,pdb,etcdmember -l '%s=%s,%s!=%s' %s=%s",
		c.Namespace, v1alpha1.LabelCluster, c.Cluster, v1alpha1.LabelComponent, children.ComponentTask, mc.OwnerLabel, c.UID)
	if len(c.strays.unlabelled) == 0 {
		return command
	}
	return fmt.Sprintf("kubectl -n %s label --overwrite pvc %s %s=%s && %s",
		c.Namespace, strings.Join(c.strays.unlabelled, " "), v1alpha1.LabelCluster, c.Cluster, command)
}
