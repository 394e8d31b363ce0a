package sync

import (
	"slices"
	"testing"
	"time"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/internal/pki"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
)

// vault is a cluster of which only the Secrets exist.
type vault struct {
	parent  v1alpha1.EtcdCluster
	request Request
	now     time.Time
}

func newVault() *vault {
	v := &vault{now: captureTime}
	v.parent.Name, v.parent.Namespace, v.parent.Spec.ClusterDomain = "demo", "a", "corp.test"
	v.request.Children.Secrets = mc.Group[*children.Secret]{}
	return v
}

func (v *vault) plan() certificates {
	return must(newCluster(&v.parent, &v.request, v.now, "", &certificateMemo{})).certificates
}

func (v *vault) store(writes map[children.SecretRole]map[string]string) {
	for role, contents := range writes {
		secret := &children.Secret{Meta: mc.Meta{Name: "demo-" + string(role)}, Data: map[string][]byte{}}
		for key, value := range contents {
			secret.Data[key] = []byte(value)
		}
		v.request.Children.Secrets[secret.Name] = secret
	}
}

func (v *vault) settle(t *testing.T) certificates {
	for range 5 {
		plan := v.plan()
		if len(plan.writes) == 0 {
			return plan
		}
		v.store(plan.writes)
	}
	t.Fatal("the Secrets do not settle")
	return certificates{}
}

func (v *vault) pair(role children.SecretRole) *pki.Pair {
	secret := v.request.Children.Secrets["demo-"+string(role)]
	return must(pki.ParsePair(secret.Get("tls.crt"), secret.Get("tls.key")))
}

func TestLeavesComeOnlyFromTheCAThatWasKept(t *testing.T) {
	v := newVault()
	lost, kept := v.plan(), v.plan()
	if len(lost.writes) != 1 || lost.ready || lost.writes[children.CASecret]["tls.key"] == kept.writes[children.CASecret]["tls.key"] {
		t.Fatalf("want two different CAs, each alone: %v", sortedKeys(v.request.Children.Secrets))
	}
	v.store(kept.writes)
	if !v.settle(t).ready {
		t.Fatal("not ready")
	}
	for _, role := range children.SecretRoles[1:] {
		if len(v.pair(children.CASecret).Chain.Vouching(v.pair(role))) != 1 {
			t.Errorf("%s is not of the CA that was kept", role)
		}
	}
}

func TestAStrangersSecretIsNeverTakenForTheCA(t *testing.T) {
	v := newVault()
	v.store(v.plan().writes)
	v.request.Related.Secrets, v.request.Children.Secrets = v.request.Children.Secrets, nil
	if plan := v.plan(); len(plan.writes) > 0 || len(plan.problems) != 1 {
		t.Fatalf("got %d writes and the problems %v", len(plan.writes), plan.problems)
	}
}

func TestEachCertificateOpensOnlyItsDoor(t *testing.T) {
	v := newVault()
	v.settle(t)
	for role, want := range map[children.SecretRole]struct {
		user  string
		hosts []string
	}{
		children.ClientSecret: {"", nil},
		children.RootSecret:   {"root", nil},
		children.PeerSecret:   {"", []string{"demo-7.demo.a.svc.corp.test"}},
		children.ServerSecret: {"", []string{"demo-7.demo.a.svc.corp.test", "demo-client.a.svc.corp.test", "demo-client", "::1"}},
	} {
		leaf := v.pair(role).Leaf()
		for _, host := range []string{"demo-7.demo.a.svc.corp.test", "demo-client.a.svc.corp.test", "demo-client", "::1", "demo-client.a.svc.cluster.local"} {
			if valid := leaf.VerifyHostname(host) == nil; valid != slices.Contains(want.hosts, host) || leaf.Subject.CommonName != want.user {
				t.Errorf("%s: CN %q, valid for %s: %t", role, leaf.Subject.CommonName, host, valid)
			}
		}
	}
}

func TestLeavesRenewWithoutAChangeOfTrust(t *testing.T) {
	v := newVault()
	before := v.settle(t)
	v.now = v.now.AddDate(0, 9, 0)
	after := v.settle(t)
	if after.trust != before.trust || after.leaves == before.leaves || !after.expiry[children.PeerSecret].After(v.now.AddDate(0, 11, 0)) {
		t.Errorf("before: %+v\nafter: %+v", before, after)
	}
	v.now = v.now.AddDate(9, 0, 0)
	wantText(t, v.settle(t).problems[0].message, "expires within a year", v1alpha1.RequestRotateCA+"="+before.ca.Signer)
}
