package sync

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
)

// Customize implements metacontroller.Hook. Every rule for a namespaced kind names the parent's namespace.
func (h *Hook) Customize(request *mc.CustomizeRequest) (*mc.CustomizeResponse, error) {
	parent, err := decodeParent(request.Parent)
	if err != nil {
		return nil, err
	}
	namespace := parent.meta().Namespace
	if parent.snapshot != nil {
		return &mc.CustomizeResponse{RelatedResources: []mc.RelatedRule{
			{APIVersion: v1alpha1.APIVersion, Resource: "etcdclusters", Namespace: namespace, Names: []string{parent.snapshot.Spec.ClusterRef.Name}},
		}}, nil
	}

	// Volumes and keys that are not children may still be the cluster's: released, or left by an earlier one of this name.
	labelled := &metav1.LabelSelector{MatchLabels: map[string]string{v1alpha1.LabelCluster: parent.cluster.Name}}
	rules := []mc.RelatedRule{
		{APIVersion: "v1", Resource: "namespaces", Names: []string{children.RetainerNamespace}},
		{APIVersion: "v1", Resource: "persistentvolumeclaims", Namespace: namespace, LabelSelector: labelled},
	}
	if mayAdopt(&parent.cluster.Status) {
		rules = append(rules, mc.RelatedRule{APIVersion: "v1", Resource: "persistentvolumeclaims", Namespace: namespace, Names: memberNames(parent.cluster)})
	}
	if issued := issuedIdentities(parent.cluster); h.CertManager && len(issued) > 0 {
		rule := mc.RelatedRule{APIVersion: "cert-manager.io/v1", Resource: "certificates", Namespace: namespace}
		for _, id := range issued {
			rule.Names = append(rule.Names, id.source)
		}
		rules = append(rules, rule)
	}
	// By name, which is cheaper: Metacontroller tries each changed object against every parent's rules.
	if names := secretNames(parent.cluster); len(names) > 0 {
		rules = append(rules, mc.RelatedRule{APIVersion: "v1", Resource: "secrets", Namespace: namespace, Names: names})
	}
	return &mc.CustomizeResponse{RelatedResources: rules}, nil
}

// memberNames finds the PVCs that lack even the cluster's label, such as one that was bound to an old volume by hand.
// A rule cannot match a prefix, and one for the whole namespace could make a request too large.
func memberNames(cluster *v1alpha1.EtcdCluster) []string {
	names, of := make([]string, 256), children.NamesOf(cluster)
	for number := range names {
		names[number] = of.MemberName(number)
	}
	return names
}

func secretNames(cluster *v1alpha1.EtcdCluster) []string {
	if cluster.Spec.TLS.Disabled {
		return nil
	}
	var names []string
	for _, role := range children.SecretRoles {
		names = append(names, children.NamesOf(cluster).SecretName(role))
	}
	for _, id := range identitiesOf(cluster) {
		if id.source != "" {
			names = append(names, id.source)
		}
	}
	if auth := cluster.Spec.Auth; auth.Enabled {
		names = append(names, auth.RootCredentialsSecretRef.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
