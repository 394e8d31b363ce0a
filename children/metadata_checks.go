package children

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
)

// Refusal is a key of the user's that was held back, because the API server would refuse the whole object over it.
type Refusal struct {
	// Field is where it applies, such as pods.annotations.
	Field, Key, Why string
}

func (m *metadata) refuse(s slot, field, key, why string) {
	refusal := Refusal{strings.TrimPrefix(string(s)+"."+field, "."), key, why}
	if !slices.Contains(m.refused, refusal) {
		m.refused = append(m.refused, refusal)
	}
}

// screen splits keys into those that pass and those that are held. A reserved key is in neither: its old value is the hook's.
func (m *metadata) screen(s slot, field string, keys mc.Keys, check func(mc.Key) string) (good, held mc.Keys) {
	good = make(mc.Keys, 0, len(keys))
	for _, key := range keys {
		if reserved(key.Name) {
			m.refuse(s, field, key.Name, "the key is reserved for the operator")
		} else if why := check(key); why != "" {
			m.refuse(s, field, key.Name, why)
			held = append(held, key)
		} else {
			good = append(good, key)
		}
	}
	return good, held
}

func reserved(name string) bool {
	return name == mc.OwnerLabel || strings.HasPrefix(name, v1alpha1.Group+"/") || strings.HasPrefix(name, "metacontroller.k8s.io/")
}

func checkLabel(key mc.Key) string {
	return cmp.Or(append(content.IsLabelKey(key.Name), content.IsLabelValue(key.Value)...)...)
}

func checkAnnotation(key mc.Key) string {
	return cmp.Or(content.IsLabelKey(strings.ToLower(key.Name))...)
}

// checkAnnotation knows the annotations that the API server has rules about on this slot's kind.
// Those that cannot change on a live object are never set, since they could never be removed.
func (s slot) checkAnnotation(key mc.Key) string {
	switch s {
	case slotPods, slotSnapshots:
		if key.Name == corev1.PodDeletionCost {
			if cost, err := strconv.ParseInt(key.Value, 10, 32); err != nil || strconv.FormatInt(cost, 10) != key.Value {
				return "the value must be a 32-bit integer"
			}
		}
		if key.Name == corev1.MirrorPodAnnotationKey || key.Name == corev1.TolerationsAnnotationKey ||
			strings.Contains(key.Name, "apparmor.security.beta.kubernetes.io/") || strings.Contains(key.Name, "seccomp.security.alpha.kubernetes.io/") {
			return "it cannot change on a live Pod; use securityContext or tolerations"
		}
	case slotVolumeClaims:
		if key.Name == corev1.BetaStorageClassAnnotation {
			return "it cannot change on a live PVC; use storage.storageClassName"
		}
	case slotClientService, slotPeerService:
		if key.Name == corev1.AnnotationLoadBalancerSourceRangesKey {
			return "only a LoadBalancer Service may have it"
		}
		if key.Name == corev1.DeprecatedAnnotationTopologyAwareHints {
			return "use " + corev1.AnnotationTopologyMode
		}
	case slotSecrets:
		if strings.HasPrefix(key.Name, "cert-manager.io/") && key.Name != "cert-manager.io/allow-direct-injection" {
			return "cert-manager keeps this prefix to itself on Secrets"
		}
	default:
	}
	return ""
}

// room is what the user's keys may take of an object's annotations. The rest is for the spec in the last-applied copy.
const room = apivalidation.TotalAnnotationSizeLimitB - 32<<10

// fit holds back keys until the object's annotations, with Metacontroller's copy of all declared keys, are within the limit.
// Keys that are new or changed go first, the largest of them first, so what has landed stays.
func (m *metadata) fit(s slot, user, before keySet, observed *mc.Meta) keySet {
	free, copies := room, 1
	if s == slotSecrets {
		copies = 2 // A Certificate repeats its keys in secretTemplate.
	}
	if observed != nil {
		foreign := rawSize(observed.Annotations) - rawSize(before.annotations) - len(observed.Annotations.Get(mc.LastAppliedAnnotation))
		free -= max(foreign, 0)
	}
	const worstEscape = 6 // \u003c
	if (rawSize(user.labels)+rawSize(user.annotations))*(1+copies*worstEscape) <= free {
		return user
	}

	type candidate struct {
		field    string
		keys     *mc.Keys
		old, new mc.Key
		saving   int
	}
	var candidates []candidate
	weigh := func(field string, keys *mc.Keys, before mc.Keys, stored int) {
		size := func(key mc.Key) int { return stored*rawSize(mc.Keys{key}) + copies*encodedSize(key) }
		for _, key := range *keys {
			c := candidate{field: field, keys: keys, new: key, saving: size(key)}
			free -= c.saving
			if value, ok := before.Lookup(key.Name); ok {
				c.old = mc.Key{Name: key.Name, Value: value}
				c.saving -= size(c.old)
			}
			candidates = append(candidates, c)
		}
	}
	user = keySet{slices.Clone(user.labels), slices.Clone(user.annotations)}
	weigh("labels", &user.labels, before.labels, 0)
	weigh("annotations", &user.annotations, before.annotations, 1)
	slices.SortStableFunc(candidates, func(a, b candidate) int { return b.saving - a.saving })
	for _, c := range candidates {
		if free >= 0 || c.saving <= 0 {
			break
		}
		free += c.saving
		m.refuse(s, c.field, c.new.Name, "the object's annotations would exceed 256 KiB, as Metacontroller stores a copy of every declared key there")
		if *c.keys = slices.DeleteFunc(*c.keys, func(key mc.Key) bool { return key == c.new }); c.old.Name != "" {
			*c.keys = c.keys.With(mc.Keys{c.old})
		}
	}
	return user
}

func rawSize(keys mc.Keys) int {
	size := 0
	for _, key := range keys {
		size += len(key.Name) + len(key.Value)
	}
	return size
}

// encodedSize uses encoding/json because Metacontroller does, and it escapes more than is needed.
func encodedSize(key mc.Key) int {
	encoded, _ := json.Marshal([2]string{key.Name, key.Value}) // Strings always encode.
	return len(encoded)
}
