package sync

import (
	"errors"
	"fmt"
	"time"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
	"github.com/etcd-hook/etcd-hook/sync/access"
	"github.com/etcd-hook/etcd-hook/sync/backup"
	"github.com/etcd-hook/etcd-hook/sync/describe"
	"github.com/etcd-hook/etcd-hook/sync/plan"
	"github.com/etcd-hook/etcd-hook/sync/state"
)

// Preview returns the children that a valid, defaulted EtcdCluster has once it is up, by declaring them for members
// that are imagined healthy. It leaves out what only a running cluster knows: keys, IDs, UIDs and the leader.
//
// The error lists what the CRD admits and the hook would hold back. The set is complete all the same.
func Preview(parent *v1alpha1.EtcdCluster) (*children.Set, error) {
	retainer := &children.Other{Meta: mc.Meta{UID: "UID-OF-THE-NAMESPACE"}}
	related := &children.Objects{Namespaces: mc.Group[*children.Other]{children.RetainerNamespace: retainer}}
	s := state.Preview(parent, related, time.Now())

	set := declareShared(s, access.Preview(parent.Spec.Auth))
	declareCertificates(parent, set)
	for _, m := range s.Members {
		set.Member(m.Name, m.Facts, m.Node())
		if !s.Spec.InMemory() {
			set.Claim(m.Name, plan.ClaimRecord(s, m))
		}
		set.Pod(plan.MemberPod(s, m, &plan.Step{}, ""))
	}

	var faults []error
	for _, refusal := range set.Refused() {
		within := "spec.additionalMetadata"
		if refusal.OfUser() {
			within = "spec"
		}
		faults = append(faults, fmt.Errorf("EtcdCluster %s: %s: %s", parent.Name, within, describe.Refusal(refusal)))
	}
	for _, fault := range s.TemplateFaults {
		faults = append(faults, fmt.Errorf("EtcdCluster %s: spec.podTemplate.spec: %s", parent.Name, fault))
	}
	if backups := backup.Plan(backupInputs(s, "", nil)); backups.Invalid {
		faults = append(faults, fmt.Errorf("EtcdCluster %s: %s", parent.Name, backups.Condition.Message))
	}
	return set, errors.Join(faults...)
}
