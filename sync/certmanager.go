package sync

import (
	"net/http"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
	"github.com/etcd-hook/etcd-hook/sync/certs"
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

func declareCertificates(cluster *v1alpha1.EtcdCluster, set *children.Set) {
	for _, certificate := range certs.Issued(cluster) {
		set.Certificate(certificate)
	}
}
