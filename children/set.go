// Package children builds the objects of an etcd cluster: one pure builder for each kind of child.
package children

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children/metadata"
	"github.com/etcd-hook/etcd-hook/children/naming"
	"github.com/etcd-hook/etcd-hook/children/pod"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
)

// RetainerNamespace is the second owner of retained objects. It outlives every cluster,
// so the garbage collector leaves them alone, and no finalizer is needed.
const RetainerNamespace = "kube-system"

// Set collects the children of one answer. A child can only get in through add, which gives it its metadata.
type Set struct {
	naming.Names
	cluster  *v1alpha1.EtcdCluster
	observed *Objects
	retainer string // the UID of RetainerNamespace

	metadata *metadata.Merger
	pods     pod.Builder
	children []mc.Child
	scopes   []metadata.Scope // of each child
	missing  []string
	stale    []string
}

// NewSet starts an answer about cluster, for a parent that has these children and related objects.
func NewSet(cluster *v1alpha1.EtcdCluster, observed, related *Objects) *Set {
	names := naming.Of(cluster)
	s := &Set{
		Names: names, cluster: cluster, observed: observed, children: []mc.Child{},
		metadata: metadata.NewMerger(cluster), pods: pod.NewBuilder(cluster, names),
	}
	if namespace := related.Namespaces[RetainerNamespace]; namespace != nil {
		s.retainer = namespace.UID
	}
	return s
}

// Children returns the answer.
func (s *Set) Children() []mc.Child { return s.children }

// Missing lists the children that are declared and not observed, as Kind/name.
func (s *Set) Missing() []string { return s.missing }

// Stale lists the observed children whose metadata is not yet what was declared, as Kind/name.
func (s *Set) Stale() []string { return s.stale }

// Refused lists the user's keys that were held back.
func (s *Set) Refused() []metadata.Refusal { return s.metadata.Refused() }

// Origins explains every key of every child.
func (s *Set) Origins() []metadata.Origin {
	var origins []metadata.Origin
	for i, child := range s.children {
		origins = append(origins, s.metadata.Explain(s.scopes[i], child)...)
	}
	return origins
}

// add declares a child, and reports whether it is observed with the right metadata.
func (s *Set) add(scope metadata.Scope, child mc.Child, keys metadata.Own, observed *mc.Meta) bool {
	child.Metadata.Namespace = s.Namespace
	child.Metadata.Labels, child.Metadata.Annotations = s.metadata.Merge(scope, keys, observed)
	s.children, s.scopes = append(s.children, child), append(s.scopes, scope)
	switch {
	case observed == nil:
		s.missing = append(s.missing, child.Kind+"/"+child.Metadata.Name)
	case !observed.Matches(child.Metadata):
		s.stale = append(s.stale, child.Kind+"/"+child.Metadata.Name)
	default:
		return true
	}
	return false
}

// retention returns the extra owners of an object that holds the cluster's data or keys.
func (s *Set) retention(observed *mc.Meta) []metav1.OwnerReference {
	uid := s.retainer
	if uid == "" && observed != nil {
		// The related object is missing from this request, which is no reason to give up the protection.
		uid = retainerOf(observed.OwnerReferences)
	}
	if uid == "" || s.cluster.Spec.InMemory() || s.cluster.Spec.Storage.WhenDeleted == v1alpha1.WhenDeletedDelete {
		return []metav1.OwnerReference{}
	}
	return []metav1.OwnerReference{{APIVersion: "v1", Kind: "Namespace", Name: RetainerNamespace, UID: types.UID(uid)}}
}

func retainerOf(owners mc.Owners) string {
	for _, owner := range owners {
		if owner.Kind == "Namespace" && owner.Name == RetainerNamespace {
			return string(owner.UID)
		}
	}
	return ""
}
