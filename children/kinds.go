package children

import (
	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
)

// Objects are the children or the related objects of a request.
type Objects struct {
	Members         mc.Group[*Member]   `json:"EtcdMember.etcdhook.io/v1alpha1"`
	Snapshots       mc.Group[*Snapshot] `json:"EtcdSnapshot.etcdhook.io/v1alpha1"`
	Pods            mc.Group[*Pod]      `json:"Pod.v1"`
	Claims          mc.Group[*Claim]    `json:"PersistentVolumeClaim.v1"`
	Secrets         mc.Group[*Secret]   `json:"Secret.v1"`
	Budgets         mc.Group[*Other]    `json:"PodDisruptionBudget.policy/v1"`
	Services        mc.Group[*Service]  `json:"Service.v1"`
	ServiceAccounts mc.Group[*Other]    `json:"ServiceAccount.v1"`
	Certificates    mc.Group[*Other]    `json:"Certificate.cert-manager.io/v1"`

	// These are only ever related.
	Namespaces mc.Group[*Other] `json:"Namespace.v1"`
	// Unknown has the groups of any other kind.
	Unknown  map[string]map[string]mc.Ignored `json:",embed"`
	Clusters map[string]*v1alpha1.EtcdCluster `json:"EtcdCluster.etcdhook.io/v1alpha1"`
}

// Kind is one kind of child.
type Kind struct {
	APIVersion, Name, Resource string
	// Attached says that the DecoratorController declares it, because its CRD may be missing.
	Attached bool
	group    func(*Objects) mc.AnyGroup
}

// Kinds is the one table of the kinds of children. A test holds it against Objects, the chart's controllers and
// Metacontroller's RBAC.
var Kinds []Kind

// The entries of Kinds.
var (
	KindMember = register(Kind{
		APIVersion: v1alpha1.APIVersion, Name: v1alpha1.KindMember, Resource: "etcdmembers",
		group: func(o *Objects) mc.AnyGroup { return o.Members },
	})
	KindSnapshot = register(Kind{
		APIVersion: v1alpha1.APIVersion, Name: v1alpha1.KindSnapshot, Resource: "etcdsnapshots",
		group: func(o *Objects) mc.AnyGroup { return o.Snapshots },
	})
	KindPod = register(Kind{
		APIVersion: "v1", Name: "Pod", Resource: "pods",
		group: func(o *Objects) mc.AnyGroup { return o.Pods },
	})
	KindClaim = register(Kind{
		APIVersion: "v1", Name: "PersistentVolumeClaim", Resource: "persistentvolumeclaims",
		group: func(o *Objects) mc.AnyGroup { return o.Claims },
	})
	KindService = register(Kind{
		APIVersion: "v1", Name: "Service", Resource: "services",
		group: func(o *Objects) mc.AnyGroup { return o.Services },
	})
	KindServiceAccount = register(Kind{
		APIVersion: "v1", Name: "ServiceAccount", Resource: "serviceaccounts",
		group: func(o *Objects) mc.AnyGroup { return o.ServiceAccounts },
	})
	KindSecret = register(Kind{
		APIVersion: "v1", Name: "Secret", Resource: "secrets",
		group: func(o *Objects) mc.AnyGroup { return o.Secrets },
	})
	KindBudget = register(Kind{
		APIVersion: "policy/v1", Name: "PodDisruptionBudget", Resource: "poddisruptionbudgets",
		group: func(o *Objects) mc.AnyGroup { return o.Budgets },
	})
	KindCertificate = register(Kind{
		APIVersion: "cert-manager.io/v1", Name: "Certificate", Resource: "certificates", Attached: true,
		group: func(o *Objects) mc.AnyGroup { return o.Certificates },
	})
)

func register(kind Kind) Kind {
	Kinds = append(Kinds, kind)
	return kind
}

func (k Kind) object(name string, spec any) mc.Child {
	return mc.Child{APIVersion: k.APIVersion, Kind: k.Name, Metadata: mc.ChildMeta{Name: name}, Spec: spec}
}

// Related returns a rule for objects of this kind in one namespace, which the caller narrows further.
func (k Kind) Related(namespace string) mc.RelatedRule {
	return mc.RelatedRule{APIVersion: k.APIVersion, Resource: k.Resource, Namespace: namespace}
}

// Namespaced returns the metadata of the objects that can be children.
func (o *Objects) Namespaced() []*mc.Meta {
	all := make([]*mc.Meta, 0, 32)
	for _, kind := range Kinds {
		all = kind.group(o).AppendMeta(all)
	}
	return all
}
