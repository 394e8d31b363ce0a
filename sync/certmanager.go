package sync

import (
	"net/http"

	corev1 "k8s.io/api/core/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
	"github.com/etcd-hook/etcd-hook/sync/certs"
	"github.com/etcd-hook/etcd-hook/sync/plan"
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
	response := &mc.DecorateResponse{Attachments: set.Children()}
	if len(response.Attachments) > 0 && parent.cluster.Spec.ClientService.Type == corev1.ServiceTypeLoadBalancer {
		// The load balancer's address comes through status, and a change of that causes no call.
		response.ResyncAfterSeconds = plan.AtRest.Seconds()
	}
	return response, nil
}

func declareCertificates(cluster *v1alpha1.EtcdCluster, set *children.Set) {
	for _, certificate := range certs.Issued(cluster) {
		set.Certificate(certificate)
	}
}
