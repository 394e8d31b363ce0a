package sync

import (
	"net/http"
	"slices"
	"strings"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
)

// cert-manager's Certificates have a controller of their own. Metacontroller fails every sync of a controller one of
// whose kinds has left the API server, so as ordinary children they would tie every cluster to cert-manager's CRDs.

// Decorate implements metacontroller.Hook. It declares a cluster's Certificates.
func (h *Hook) Decorate(request *mc.DecorateRequest[children.Objects]) (*mc.DecorateResponse, error) {
	parent, err := decodeParent(request.Parent)
	if err != nil {
		return nil, err
	}
	if parent.cluster == nil {
		return nil, mc.Refuse(http.StatusUnprocessableEntity, "only an EtcdCluster has Certificates")
	}
	set := children.NewSet(parent.cluster, &request.Attachments, &children.Objects{})
	declareCertificates(parent.cluster, set)
	return &mc.DecorateResponse{Attachments: set.Children()}, nil
}

func issuedIdentities(cluster *v1alpha1.EtcdCluster) []identity {
	if spec := cluster.Spec.TLS; spec.Client.CertManager == nil && spec.Peer.CertManager == nil {
		return nil
	}
	return slices.DeleteFunc(identitiesOf(cluster), func(id identity) bool { return id.issuer == nil })
}

func declareCertificates(cluster *v1alpha1.EtcdCluster, set *children.Set) {
	for _, id := range issuedIdentities(cluster) {
		set.Certificate(id.role, *id.issuer, id.profile)
	}
}

// awaitCertificates lets MetadataApplied cover the Certificates, which a cluster's own sync sees as related objects.
func (c *cluster) awaitCertificates(set *children.Set) {
	if !c.certManager {
		return
	}
	for _, id := range issuedIdentities(c.EtcdCluster) {
		set.AwaitCertificate(id.role, *id.issuer, id.profile, c.related.Certificates[id.source].Metadata())
	}
}

// unmanagedCertificateProblem is about Certificates that their controller did not make for this cluster.
func (c *cluster) unmanagedCertificateProblem() *problem {
	var unmanaged []string
	for _, name := range sortedKeys(c.related.Certificates) {
		certificate := c.related.Certificates[name]
		if certificate.Annotations.Get(mc.DecoratorAnnotation) == "" || !certificate.OwnedBy(c.UID) {
			unmanaged = append(unmanaged, name)
		}
	}
	if len(unmanaged) == 0 {
		return nil
	}
	return problemf("CertificateUnmanaged", "Edits no longer reach some Certificates. Have them made again, which restarts nothing: "+
		"kubectl -n %s delete certificates.cert-manager.io %s", c.Namespace, strings.Join(unmanaged, " "))
}
