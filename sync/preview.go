package sync

import (
	"errors"
	"fmt"
	"time"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
)

// Preview returns the children that a valid, defaulted EtcdCluster has once it is up, by declaring them for members
// that are imagined healthy. It leaves out what only a running cluster knows: keys, IDs, UIDs and the leader.
//
// The error lists what the CRD admits and the hook would hold back. The set is complete all the same.
func Preview(parent *v1alpha1.EtcdCluster) (*children.Set, error) {
	version := etcd.ParseVersion(parent.Spec.Version)
	retainer := &children.Other{Meta: mc.Meta{UID: "UID-OF-THE-NAMESPACE"}}
	c := &cluster{
		EtcdCluster: &v1alpha1.EtcdCluster{ObjectMeta: parent.ObjectMeta, Spec: parent.Spec}, Names: children.NamesOf(parent),
		have: &children.Objects{}, related: &children.Objects{Namespaces: mc.Group[*children.Other]{children.RetainerNamespace: retainer}},
		now: time.Now(), inputs: children.Inputs(parent.Spec.PodInputs), formed: true, path: versionPath{target: version, open: true},
	}
	for _, id := range identitiesOf(parent) {
		c.certificates.kept = append(c.certificates.kept, id.role)
		if id.source == "" {
			c.certificates.kept = append(c.certificates.kept, children.CASecret)
		}
	}
	if parent.Spec.Auth.Enabled {
		c.certificates.kept, c.certificates.tokenKey = append(c.certificates.kept, children.TokenSecret), "DIGEST-OF-THE-KEY"
	}
	c.Status.NextMember, c.Status.Defaults = max(*parent.Spec.Replicas, 1), v1alpha1.CurrentDefaults
	for number := range int(*parent.Spec.Replicas) {
		c.members = append(c.members, &member{name: c.MemberName(number), voter: true, started: true, healthy: true, ran: version})
	}

	set := c.declareShared()
	declareCertificates(parent, set)
	for _, m := range c.members {
		set.Member(m.name, c.facts(m), m.node())
		if !c.Spec.InMemory() {
			set.Claim(c.volume(m))
		}
		set.Pod(c.memberPod(m, &step{}))
	}

	var faults []error
	for _, refusal := range set.Refused() {
		faults = append(faults, fmt.Errorf("EtcdCluster %s: spec.additionalMetadata: %s", parent.Name, describeRefusal(refusal)))
	}
	if backups := c.planBackups(); backups.condition != nil && backups.condition.Reason == invalidSchedule {
		faults = append(faults, fmt.Errorf("EtcdCluster %s: %s", parent.Name, backups.condition.Message))
	}
	return set, errors.Join(faults...)
}
