package sync

import (
	"fmt"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
)

// findStrays lists the volumes and keys that bear this cluster's names and belong to no one, or to an earlier cluster.
// A related object with the parent's UID is a child that the other cache has not shown yet.
func (c *cluster) findStrays() []string {
	var strays []string
	stray := func(object *mc.Meta) bool { return object.Labels.Get(mc.OwnerLabel) != string(c.UID) }
	for _, name := range sortedKeys(c.related.Claims) {
		if _, ours := c.MemberNumber(name); ours && c.have.Claims[name] == nil && stray(c.related.Claims[name].Metadata()) {
			strays = append(strays, "PersistentVolumeClaim/"+name)
		}
	}
	for _, role := range children.SecretRoles {
		if secret := c.secret(role); secret != nil && c.have.Secrets[secret.Name] == nil && stray(secret.Metadata()) {
			strays = append(strays, "Secret/"+secret.Name)
		}
	}
	return strays
}

// awaitsAdoption: this parent has founded nothing, and there are objects that it must neither ignore nor take unasked.
func (c *cluster) awaitsAdoption() bool {
	return len(c.strays) > 0 && c.Status.ClusterID == "" && len(c.Status.Founders) == 0
}

func (c *cluster) awaitAdoption() *step {
	if !c.awaitsAdoption() {
		return nil
	}
	return rest("AdoptionNeeded", "An earlier cluster of this name left %s. Delete them to start empty, or go on with their data by running: %s",
		list(c.strays), c.adoptCommand())
}

func (c *cluster) adoptCommand() string {
	kinds := "pvc,secret,pod,service,serviceaccount,pdb,etcdmember"
	if c.have.Certificates != nil {
		kinds += ",certificates.cert-manager.io"
	}
	return fmt.Sprintf("kubectl -n %s label --overwrite %s -l '%s=%s,%s!=%s' %s=%s",
		c.Namespace, kinds, v1alpha1.LabelCluster, c.Cluster, v1alpha1.LabelComponent, children.ComponentTask, mc.OwnerLabel, c.UID)
}
