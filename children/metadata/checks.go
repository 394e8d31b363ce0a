package metadata

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
)

// Refusal is a key of the user's that was held back, because the API server would refuse the whole object over it.
type Refusal struct {
	// Field is where it applies, such as pods.annotations.
	Field, Key, Why string
}

// OfUser reports whether the key is in a user's secretMetadata. Field is then a path from the spec on, and otherwise
// from additionalMetadata on.
func (r Refusal) OfUser() bool { return strings.HasPrefix(r.Field, userScopePrefix) }

func (m *Merger) refuse(s Scope, field, key, why string) {
	refusal := Refusal{strings.TrimPrefix(string(s)+"."+field, "."), key, why}
	if !slices.Contains(m.refused, refusal) {
		m.refused = append(m.refused, refusal)
	}
}

// screen splits keys into those that pass and those that are held.
// A reserved key is in neither: its old value is the hook's.
func (m *Merger) screen(s Scope, field string, keys mc.Keys, check func(mc.Key) string) (good, held mc.Keys) {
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
	return name == mc.OwnerLabel || strings.HasPrefix(name, v1alpha1.Group+"/") ||
		strings.HasPrefix(name, "metacontroller.k8s.io/")
}

func checkLabel(key mc.Key) string {
	return cmp.Or(append(content.IsLabelKey(key.Name), content.IsLabelValue(key.Value)...)...)
}

func checkAnnotation(key mc.Key) string {
	return cmp.Or(content.IsLabelKey(strings.ToLower(key.Name))...)
}

// checkAnnotation knows the annotations that the API server has rules about on this scope's kind.
// Those that cannot change on a live object are never set, since they could never be removed.
func (s Scope) checkAnnotation(key mc.Key) string {
	switch s.kind() {
	case Pods, Snapshots:
		if key.Name == corev1.PodDeletionCost {
			cost, err := strconv.ParseInt(key.Value, 10, 32)
			if err != nil || strconv.FormatInt(cost, 10) != key.Value {
				return "the value must be a 32-bit integer"
			}
		}
		securityProfile := strings.Contains(key.Name, "apparmor.security.beta.kubernetes.io/") ||
			strings.Contains(key.Name, "seccomp.security.alpha.kubernetes.io/")
		if securityProfile || key.Name == corev1.MirrorPodAnnotationKey || key.Name == corev1.TolerationsAnnotationKey {
			return "it cannot change on a live Pod; use securityContext or tolerations"
		}
	case VolumeClaims:
		if key.Name == corev1.BetaStorageClassAnnotation {
			return "it cannot change on a live PVC; use storage.storageClassName"
		}
	case ClientService, PlainService, PeerService:
		if key.Name == corev1.AnnotationLoadBalancerSourceRangesKey {
			return "only a LoadBalancer Service may have it; use clientService.loadBalancerSourceRanges"
		}
		if key.Name == corev1.DeprecatedAnnotationTopologyAwareHints {
			return "use " + corev1.AnnotationTopologyMode
		}
	case Secrets:
		if strings.HasPrefix(key.Name, "cert-manager.io/") && key.Name != "cert-manager.io/allow-direct-injection" {
			return "cert-manager keeps this prefix to itself on Secrets"
		}
	default:
	}
	return ""
}
