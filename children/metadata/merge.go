// Package metadata merges the user's labels and annotations into those of a child, and holds back the keys that the
// API server would refuse.
package metadata

import (
	"slices"
	"strings"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
)

// Scope is a field of spec.additionalMetadata.
type Scope string

// The scopes. Shared applies to every child.
const (
	Shared         Scope = ""
	Pods           Scope = "pods"
	VolumeClaims   Scope = "volumeClaims"
	ClientService  Scope = "clientService"
	PlainService   Scope = "plainService"
	PeerService    Scope = "peerService"
	Members        Scope = "members"
	Budget         Scope = "podDisruptionBudget"
	ServiceAccount Scope = "serviceAccount"
	Secrets        Scope = "secrets"
	ClientSecret   Scope = "clientSecret"
	Snapshots      Scope = "snapshots"
)

const userScopePrefix = "auth.users["

// UserSecret is the scope of one user's secretMetadata.
func UserSecret(user string) Scope { return Scope(userScopePrefix + user + "].secretMetadata") }

// kind returns the scope that covers all objects of the same kind as this one's.
func (s Scope) kind() Scope {
	if s == ClientSecret || strings.HasPrefix(string(s), userScopePrefix) {
		return Secrets
	}
	return s
}

// perMember reports whether each object of this scope belongs to one member.
func (s Scope) perMember() bool { return s == Pods || s == VolumeClaims || s == Members }

// NameLabel is one of the descriptive defaults.
const NameLabel = "app.kubernetes.io/name"

// podDefaults lets cluster-autoscaler remove a member's node. It otherwise keeps any node that has a Pod of a
// controller that it does not know. It still obeys the disruption budget.
var podDefaults = mc.Keys{{Name: "cluster-autoscaler.kubernetes.io/safe-to-evict", Value: "true"}}

// below returns the scope that this one overrides.
func (s Scope) below() Scope {
	if kind := s.kind(); kind != s {
		return kind
	}
	return Shared
}

// declared returns the user's keys of one scope.
func (m *Merger) declared(s Scope) v1alpha1.Metadata {
	switch all := &m.cluster.Spec.AdditionalMetadata; s {
	case Shared:
		return all.Metadata
	case PlainService:
		return all.PlainService
	case Pods:
		return all.Pods
	case VolumeClaims:
		return all.VolumeClaims
	case ClientService:
		return all.ClientService
	case PeerService:
		return all.PeerService
	case Members:
		return all.Members
	case Budget:
		return all.PodDisruptionBudget
	case ServiceAccount:
		return all.ServiceAccount
	case Secrets:
		return all.Secrets
	case ClientSecret:
		return all.ClientSecret
	case Snapshots:
		return all.Snapshots
	default:
		return m.users[s]
	}
}

// keySet is labels and annotations together.
type keySet struct{ labels, annotations mc.Keys }

func (k keySet) with(top keySet) keySet {
	return keySet{k.labels.With(top.labels), k.annotations.With(top.annotations)}
}

// layer is the user's keys for one scope, on top of the layers below it.
type layer struct {
	keySet
	// held has the names of keys whose new value is bad. An object keeps the value that it has.
	held keySet
	// namesMember says that some value has the placeholder for the member's name.
	namesMember bool
}

// Merger merges the layers. Lowest first, they are: descriptive defaults, shared keys, the kind's scope, the object's
// scope, and the hook's own keys.
// The EtcdCluster's own labels and annotations are no layer: deployment tools track objects by them.
type Merger struct {
	cluster *v1alpha1.EtcdCluster
	users   map[Scope]v1alpha1.Metadata
	layers  map[Scope]layer
	refused []Refusal
}

// NewMerger returns the merger for one answer.
func NewMerger(cluster *v1alpha1.EtcdCluster) *Merger {
	m := &Merger{cluster: cluster, users: map[Scope]v1alpha1.Metadata{}, layers: map[Scope]layer{}}
	for _, user := range cluster.Spec.Auth.Users {
		m.users[UserSecret(user.Name)] = v1alpha1.Metadata(user.SecretMetadata)
	}
	m.layers[Shared] = m.stack(layer{keySet: defaults(cluster)}, Shared)
	return m
}

func defaults(cluster *v1alpha1.EtcdCluster) keySet {
	return keySet{labels: mc.Keys{
		{Name: "app.kubernetes.io/instance", Value: cluster.Name},
		{Name: "app.kubernetes.io/managed-by", Value: "etcd-hook"},
		{Name: NameLabel, Value: "etcd"},
	}}
}

func (m *Merger) stack(below layer, s Scope) layer {
	user := m.declared(s)
	var top layer
	top.labels, top.held.labels = m.screen(s, "labels", mc.KeysOf(user.Labels), m.placeholderCheck(s, checkLabel))
	top.annotations, top.held.annotations = m.screen(s, "annotations", mc.KeysOf(user.Annotations),
		m.placeholderCheck(s, checkAnnotation))
	return layer{below.with(top.keySet), below.held.with(top.held), below.namesMember || top.hasPlaceholder()}
}

func (m *Merger) layer(s Scope) layer {
	if _, ok := m.layers[s]; !ok {
		if own := m.declared(s); s.kind() != s && len(own.Labels)+len(own.Annotations) == 0 {
			return m.layer(s.kind()) // This spares each of many users a copy of the kind's keys.
		}
		below := m.layer(s.below())
		if s == Pods {
			below.annotations = podDefaults.With(below.annotations)
		}
		if below.namesMember && !s.perMember() {
			below.keySet, below.namesMember = defaults(m.cluster).with(below.withoutPlaceholders()), false
		}
		l := m.stack(below, s)
		var held mc.Keys
		l.annotations, held = m.screen(s, "annotations", l.annotations, s.checkAnnotation)
		l.held.annotations = l.held.annotations.With(held)
		m.layers[s] = l
	}
	return m.layers[s]
}

// Refused lists the keys that were held back so far.
func (m *Merger) Refused() []Refusal { return m.refused }

// RefusesAnnotation reports whether one that this scope would have is held back.
func (m *Merger) RefusesAnnotation(s Scope) bool { return len(m.layer(s).held.annotations) > 0 }

// SetsLabel reports whether the user has a label in this scope, or in the shared keys.
func (m *Merger) SetsLabel(s Scope, name string) bool {
	_, inSlot := m.declared(s).Labels[name]
	_, shared := m.declared(Shared).Labels[name]
	return inSlot || shared
}

// Own is the hook's own keys for one child. Empty values are left out.
type Own struct{ Labels, Annotations map[string]string }

// Merge returns a child's labels and annotations. Every child of every kind passes through here.
func (m *Merger) Merge(s Scope, own Own, observed *mc.Meta) (labels, annotations mc.Keys) {
	l := m.layer(s)
	if l.namesMember {
		l.keySet = l.forMember(own.Labels[v1alpha1.LabelMember])
	}
	var before keySet
	if observed != nil {
		before = keySet{observed.DeclaredLabels(), observed.DeclaredAnnotations()}
	}
	user := l.with(keySet{lastGood(l.held.labels, before.labels), lastGood(l.held.annotations, before.annotations)})
	user = m.fit(s, user, before, observed)
	ownLabels := present(own.Labels).With(mc.Keys{{Name: v1alpha1.LabelCluster, Value: m.cluster.Name}})
	return user.labels.With(ownLabels), user.annotations.With(present(own.Annotations))
}

func lastGood(held, before mc.Keys) mc.Keys {
	var kept mc.Keys
	for _, key := range held {
		if value, ok := before.Lookup(key.Name); ok {
			kept = append(kept, mc.Key{Name: key.Name, Value: value})
		}
	}
	return kept
}

func present(values map[string]string) mc.Keys {
	return slices.DeleteFunc(mc.KeysOf(values), func(key mc.Key) bool { return key.Value == "" })
}
