package metadata

import (
	"slices"
	"strings"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
)

// longestSuffix stands for what follows the cluster's name in a member's, when a value is checked.
const longestSuffix = "-99999"

func hasPlaceholder(key mc.Key) bool { return strings.Contains(key.Value, v1alpha1.MemberPlaceholder) }

func fillIn(value, member string) string {
	return strings.ReplaceAll(value, v1alpha1.MemberPlaceholder, member)
}

// placeholderCheck makes a check look at the value that a member would get.
func (m *Merger) placeholderCheck(s Scope, check func(mc.Key) string) func(mc.Key) string {
	return func(key mc.Key) string {
		if !hasPlaceholder(key) {
			return check(key)
		}
		if s != Shared && !s.perMember() {
			return v1alpha1.MemberPlaceholder + " works only on Pods, PVCs and EtcdMembers"
		}
		return check(mc.Key{Name: key.Name, Value: fillIn(key.Value, m.cluster.Name+longestSuffix)})
	}
}

func (k keySet) hasPlaceholder() bool {
	return slices.ContainsFunc(k.labels, hasPlaceholder) || slices.ContainsFunc(k.annotations, hasPlaceholder)
}

func (k keySet) withoutPlaceholders() keySet {
	without := func(keys mc.Keys) mc.Keys { return slices.DeleteFunc(slices.Clone(keys), hasPlaceholder) }
	return keySet{without(k.labels), without(k.annotations)}
}

// forMember fills the placeholders in. A PVC that was adopted by mistake has no member, and gets no such key.
func (k keySet) forMember(member string) keySet {
	if member == "" {
		return k.withoutPlaceholders()
	}
	filled := func(keys mc.Keys) mc.Keys {
		keys = slices.Clone(keys)
		for i := range keys {
			keys[i].Value = fillIn(keys[i].Value, member)
		}
		return keys
	}
	return keySet{filled(k.labels), filled(k.annotations)}
}
