package sync

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/children/naming"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
	"github.com/etcd-hook/etcd-hook/sync/certs"
	"github.com/etcd-hook/etcd-hook/sync/state"
)

// Customize implements metacontroller.Hook. Every rule for a namespaced kind names the parent's namespace.
func (h *Hook) Customize(request *mc.CustomizeRequest) (*mc.CustomizeResponse, error) {
	parent, err := decodeParent(request.Parent)
	if err != nil {
		return nil, err
	}
	namespace := parent.meta().Namespace
	if parent.snapshot != nil {
		return &mc.CustomizeResponse{RelatedResources: []mc.RelatedRule{{
			APIVersion: v1alpha1.APIVersion, Resource: "etcdclusters",
			Namespace: namespace, Names: []string{parent.snapshot.Spec.ClusterRef.Name},
		}}}, nil
	}

	// Volumes and keys that are no children may still be the cluster's: released, or left by an earlier one.
	cluster, claims := parent.cluster, children.KindClaim.Related(namespace)
	claims.LabelSelector = &metav1.LabelSelector{MatchLabels: map[string]string{v1alpha1.LabelCluster: cluster.Name}}
	rules := []mc.RelatedRule{
		{APIVersion: "v1", Resource: "namespaces", Names: []string{children.RetainerNamespace}}, claims,
	}
	// Names are cheaper than labels: Metacontroller tries each changed object against every parent's rules.
	byName := func(kind children.Kind, names []string) {
		if rule := kind.Related(namespace); len(names) > 0 {
			rule.Names = names
			rules = append(rules, rule)
		}
	}
	if state.MayAdopt(&cluster.Status) {
		byName(children.KindClaim, memberNames(cluster))
	}
	if h.CertManager {
		byName(children.KindCertificate, certificateNames(cluster))
	}
	byName(children.KindSecret, secretNames(cluster))
	return &mc.CustomizeResponse{RelatedResources: rules}, nil
}

func certificateNames(cluster *v1alpha1.EtcdCluster) (names []string) {
	for _, certificate := range certs.Issued(cluster) {
		names = append(names, certificate.Name)
	}
	return names
}

// memberNames finds the PVCs that lack even the cluster's label, such as one that was bound to an old volume by hand.
// A rule cannot match a prefix, and one for the whole namespace could make a request too large.
func memberNames(cluster *v1alpha1.EtcdCluster) []string {
	names, of := make([]string, 256), naming.Of(cluster)
	for number := range names {
		names[number] = of.MemberName(number)
	}
	return names
}

func secretNames(cluster *v1alpha1.EtcdCluster) []string {
	if cluster.Spec.TLS.Disabled {
		return nil
	}
	names, of := certs.SourceNames(cluster), naming.Of(cluster)
	for _, secret := range naming.Secrets {
		names = append(names, of.SecretName(secret.Role))
	}
	if auth := cluster.Spec.Auth; auth.Enabled && auth.RootCredentialsSecretRef != nil {
		names = append(names, auth.RootCredentialsSecretRef.Name)
	}
	for _, user := range cluster.Spec.Auth.Users {
		if user.PasswordSecretRef != nil {
			names = append(names, user.PasswordSecretRef.Name)
		}
	}
	names = append(names, archiverSecrets(cluster.Spec.Backup)...)
	slices.Sort(names)
	return slices.Compact(names)
}
