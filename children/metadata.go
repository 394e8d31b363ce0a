package children

import (
	"slices"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
)

// slot is a field of spec.additionalMetadata.
type slot string

const (
	slotShared         slot = ""
	slotPods           slot = "pods"
	slotVolumeClaims   slot = "volumeClaims"
	slotClientService  slot = "clientService"
	slotPeerService    slot = "peerService"
	slotMembers        slot = "members"
	slotBudget         slot = "podDisruptionBudget"
	slotServiceAccount slot = "serviceAccount"
	slotSecrets        slot = "secrets"
	slotClientSecret   slot = "clientSecret"
	slotSnapshots      slot = "snapshots"
)

// nameLabel is one of the descriptive defaults.
const nameLabel = "app.kubernetes.io/name"

// below returns the slot that this one overrides.
func (s slot) below() slot {
	if s == slotClientSecret {
		return slotSecrets
	}
	return slotShared
}

func (s slot) of(all *v1alpha1.AdditionalMetadata) v1alpha1.Metadata {
	switch s {
	case slotPods:
		return all.Pods
	case slotVolumeClaims:
		return all.VolumeClaims
	case slotClientService:
		return all.ClientService
	case slotPeerService:
		return all.PeerService
	case slotMembers:
		return all.Members
	case slotBudget:
		return all.PodDisruptionBudget
	case slotServiceAccount:
		return all.ServiceAccount
	case slotSecrets:
		return all.Secrets
	case slotClientSecret:
		return all.ClientSecret
	case slotSnapshots:
		return all.Snapshots
	default:
		return all.Metadata
	}
}

// keySet is labels and annotations together.
type keySet struct{ labels, annotations mc.Keys }

func (k keySet) with(top keySet) keySet {
	return keySet{k.labels.With(top.labels), k.annotations.With(top.annotations)}
}

// layer is the user's keys for one slot, on top of the layers below it.
type layer struct {
	keySet
	// held has the names of keys whose new value is bad. An object keeps the value that it has.
	held keySet
}

// metadata merges the layers. Lowest first: descriptive defaults, shared keys, the kind's slot, the object's slot, the hook's own keys.
// The EtcdCluster's own labels and annotations are no layer: deployment tools track objects by them.
type metadata struct {
	cluster *v1alpha1.EtcdCluster
	layers  map[slot]layer
	refused []Refusal
}

func newMetadata(cluster *v1alpha1.EtcdCluster) *metadata {
	m := &metadata{cluster: cluster, layers: map[slot]layer{}}
	m.layers[slotShared] = m.stack(layer{keySet: keySet{labels: mc.Keys{
		{Name: "app.kubernetes.io/instance", Value: cluster.Name},
		{Name: "app.kubernetes.io/managed-by", Value: "etcd-hook"},
		{Name: nameLabel, Value: "etcd"},
	}}}, slotShared)
	return m
}

func (m *metadata) stack(below layer, s slot) layer {
	user := s.of(&m.cluster.Spec.AdditionalMetadata)
	var top layer
	top.labels, top.held.labels = m.screen(s, "labels", mc.KeysOf(user.Labels), checkLabel)
	top.annotations, top.held.annotations = m.screen(s, "annotations", mc.KeysOf(user.Annotations), checkAnnotation)
	return layer{below.with(top.keySet), below.held.with(top.held)}
}

func (m *metadata) layer(s slot) layer {
	if _, ok := m.layers[s]; !ok {
		l := m.stack(m.layer(s.below()), s)
		var held mc.Keys
		l.annotations, held = m.screen(s, "annotations", l.annotations, s.checkAnnotation)
		l.held.annotations = l.held.annotations.With(held)
		m.layers[s] = l
	}
	return m.layers[s]
}

// setsLabel reports whether the user has a label in this slot, or in the shared keys.
func (m *metadata) setsLabel(s slot, name string) bool {
	all := &m.cluster.Spec.AdditionalMetadata
	_, inSlot := s.of(all).Labels[name]
	_, shared := all.Labels[name]
	return inSlot || shared
}

// merge returns a child's labels and annotations. Every child of every kind passes through here.
func (m *metadata) merge(s slot, own own, observed *mc.Meta) (labels, annotations mc.Keys) {
	l := m.layer(s)
	var before keySet
	if observed != nil {
		before = keySet{observed.DeclaredLabels(), observed.DeclaredAnnotations()}
	}
	user := l.with(keySet{lastGood(l.held.labels, before.labels), lastGood(l.held.annotations, before.annotations)})
	user = m.fit(s, user, before, observed)
	ownLabels := present(own.labels).With(mc.Keys{{Name: v1alpha1.LabelCluster, Value: m.cluster.Name}})
	return user.labels.With(ownLabels), user.annotations.With(present(own.annotations))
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
