package sync

import (
	"slices"
	"testing"
	"time"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/internal/must"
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
	return must.Get(newCluster(&v.parent, &v.request, v.now, setup{}, &certificateMemo{})).certificates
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
	return must.Get(pki.ParsePair(secret.Get("tls.crt"), secret.Get("tls.key")))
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
	for _, role := range []children.SecretRole{children.ServerSecret, children.PeerSecret, children.RootSecret, children.ClientSecret} {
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

func TestEachCertificateOpensOnlyItsPort(t *testing.T) {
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

func (v *vault) ask(annotation string, fingerprint string) {
	v.parent.Annotations = map[string]string{annotation: fingerprint}
}

func TestANameThatNoCertificateCanHaveCausesNoLoop(t *testing.T) {
	v := newVault()
	v.parent.Spec.TLS.ExtraSANs = []string{"*.etcd..example.com", "good.example.com", "0:0::1", "LOCALHOST", "*.-a.example.com"}
	plan := v.settle(t)
	wantText(t, plan.problems[0].message, "*.etcd..example.com")
	if !plan.ready || v.pair(children.ServerSecret).Leaf().VerifyHostname("good.example.com") != nil {
		t.Error("the good names must land")
	}
}

func TestOldTrustFailsAtTheDrop(t *testing.T) {
	v := newVault()
	var trusts []pki.Bundle
	for range 2 {
		signer := v.settle(t).ca.Signer
		trusts = append(trusts, v.pair(children.CASecret).Chain[:1])
		v.ask(v1alpha1.RequestRotateCA, signer)
	}
	for dropped, trust := range trusts {
		v.settle(t)
		if len(trust.Vouching(v.pair(children.ServerSecret))) == 0 {
			t.Errorf("CA %d fails before its drop", dropped)
		}
		v.ask(v1alpha1.RequestDropCA, trust.Fingerprints()[0])
		if v.settle(t); len(trust.Vouching(v.pair(children.ServerSecret))) > 0 {
			t.Errorf("CA %d works after its drop", dropped)
		}
	}
}

func TestADropWaitsForMembersThatTrustOnlyTheOldCA(t *testing.T) {
	v := newVault()
	before := v.settle(t)
	runWith := func(t trust) {
		notes := mc.KeysOf(map[string]string{children.NoteClientTrust: t.client, children.NotePeerTrust: t.peer})
		v.request.Children.Pods = mc.Group[*children.Pod]{"demo-0": {Meta: mc.Meta{Name: "demo-0", Annotations: notes}}}
	}
	runWith(before.trust)
	v.ask(v1alpha1.RequestRotateCA, before.ca.Signer)
	v.settle(t)
	v.ask(v1alpha1.RequestDropCA, before.ca.Signer)
	held := v.settle(t)
	if len(held.ca.Retired) != 1 || held.locksOut(before.trust) {
		t.Fatal("the member is locked out")
	}
	if runWith(held.trust); len(v.settle(t).ca.Retired) > 0 {
		t.Error("the CA stays after the roll")
	}
}

func TestAServerCertificateOfAnotherCAWaitsForTheUser(t *testing.T) {
	v := newVault()
	v.parent.Status.ClusterID = "c1"
	old, served := v.settle(t).ca.Signer, v.pair(children.ServerSecret).Leaf()
	ca := must.Get(pki.NewAuthority("users", nil, v.now))
	pair := must.Get(ca.Issue(pki.Profile{Hosts: children.NamesOf(&v.parent).ServerHosts(), Server: true}, v.now))
	v.request.Related.Secrets = mc.Group[*children.Secret]{"mine": {Data: map[string][]byte{"tls.crt": pair.Chain.PEM(), "tls.key": pair.KeyPEM, "ca.crt": ca.Signer.Chain.PEM()}}}
	v.parent.Spec.TLS.Client.ServerSecretRef = &v1alpha1.NameRef{Name: "mine"}

	wantText(t, v.settle(t).problems[0].message, v1alpha1.RequestDropCA+"="+old)
	offered := pki.ParseBundle(v.request.Children.Secrets["demo-client-tls"].Get(children.CAKey))
	if !v.pair(children.ServerSecret).Leaf().Equal(served) || len(offered.Vouching(pair)) == 0 {
		t.Fatal("want the old certificate served, and the new CA offered to applications")
	}
	v.ask(v1alpha1.RequestDropCA, old)
	if len(v.settle(t).problems) > 0 || !v.pair(children.ServerSecret).Leaf().Equal(pair.Leaf()) {
		t.Error("the user's word does not release it")
	}

	// That CA still signs the clients' certificates. The word must not count for a later rotation too.
	v.parent.Annotations[v1alpha1.RequestRotateCA] = old
	if held := v.settle(t); held.ca.Signer != old {
		t.Error("the CA was rotated, and dropped at once")
	} else {
		wantText(t, held.problems[0].message, v1alpha1.RequestDropCA+"-")
	}
}

func TestOnlyAClusterWithAuthRollsForTheTokenKey(t *testing.T) {
	v, running := newVault(), &member{pod: &children.Pod{}}
	for _, enabled := range []bool{false, true} {
		v.parent.Spec.Auth.Enabled = enabled
		c := &cluster{EtcdCluster: &v.parent, certificates: v.settle(t)}
		if hasKey := v.request.Children.Secrets["demo-token-key"] != nil; c.tokenKeyChanged(running) != enabled || hasKey != enabled {
			t.Errorf("auth %t: a key %t, and a roll %t", enabled, hasKey, c.tokenKeyChanged(running))
		}
	}
}
