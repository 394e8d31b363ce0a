package sync

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/children/naming"
	"github.com/etcd-hook/etcd-hook/children/record"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
	"github.com/etcd-hook/etcd-hook/internal/must"
	"github.com/etcd-hook/etcd-hook/internal/pki"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
	"github.com/etcd-hook/etcd-hook/sync/certs"
	"github.com/etcd-hook/etcd-hook/sync/state"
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
	v.parent.Spec.Default()
	v.request.Children.Secrets = mc.Group[*children.Secret]{}
	return v
}

func (v *vault) plan() certs.Result {
	return must.Get(certs.Plan(v.read().CertificateInputs(false), v.now))
}

func (v *vault) read() *state.Request {
	return state.Read(&v.parent, &v.request.Children, &v.request.Related, v.now)
}

func (v *vault) store(writes map[naming.SecretRole]map[string]string) {
	for role, contents := range writes {
		secret := &children.Secret{Meta: mc.Meta{Name: "demo-" + string(role)}, Data: map[string][]byte{}}
		for key, value := range contents {
			secret.Data[key] = []byte(value)
		}
		v.request.Children.Secrets[secret.Name] = secret
	}
}

func (v *vault) settle(t *testing.T) certs.Result {
	for range 5 {
		plan := v.plan()
		if len(plan.Writes) == 0 {
			return plan
		}
		v.store(plan.Writes)
	}
	t.Fatal("the Secrets do not settle")
	return certs.Result{}
}

func (v *vault) pair(role naming.SecretRole) *pki.Pair {
	secret := v.request.Children.Secrets["demo-"+string(role)]
	return must.Get(pki.ParsePair(secret.Get("tls.crt"), secret.Get("tls.key")))
}

func TestLeavesComeOnlyFromTheCAThatWasKept(t *testing.T) {
	v := newVault()
	lost, kept := v.plan(), v.plan()
	if len(lost.Writes) != 1 || lost.Ready ||
		lost.Writes[naming.CASecret]["tls.key"] == kept.Writes[naming.CASecret]["tls.key"] {
		t.Fatalf("want two different CAs, each alone: %v", slices.Collect(maps.Keys(lost.Writes)))
	}
	v.store(kept.Writes)
	if !v.settle(t).Ready {
		t.Fatal("not ready")
	}
	for _, role := range []naming.SecretRole{naming.ServerSecret, naming.PeerSecret, naming.RootSecret,
		naming.ClientSecret} {
		if len(v.pair(naming.CASecret).Chain.Vouching(v.pair(role))) != 1 {
			t.Errorf("%s is not of the CA that was kept", role)
		}
	}
}

func TestAForeignSecretIsNeverTakenForTheCA(t *testing.T) {
	v := newVault()
	v.store(v.plan().Writes)
	v.request.Related.Secrets, v.request.Children.Secrets = v.request.Children.Secrets, nil
	if plan := v.plan(); len(plan.Writes) > 0 || len(plan.Problems) != 1 {
		t.Fatalf("got %d writes and the problems %v", len(plan.Writes), plan.Problems)
	}
}

func TestEachCertificateOpensOnlyItsPort(t *testing.T) {
	v := newVault()
	v.settle(t)
	for role, want := range map[naming.SecretRole]struct {
		user  string
		hosts []string
	}{
		naming.ClientSecret: {"", nil},
		naming.RootSecret:   {"root", nil},
		naming.PeerSecret:   {"", []string{"demo-7.demo.a.svc.corp.test"}},
		naming.ServerSecret: {"", []string{
			"demo-7.demo.a.svc.corp.test", "demo-client.a.svc.corp.test", "demo-client", "::1",
		}},
	} {
		leaf := v.pair(role).Leaf()
		for _, host := range []string{"demo-7.demo.a.svc.corp.test", "demo-client.a.svc.corp.test", "demo-client",
			"::1", "demo-client.a.svc.cluster.local"} {
			valid := leaf.VerifyHostname(host) == nil
			if valid != slices.Contains(want.hosts, host) || leaf.Subject.CommonName != want.user {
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
	if after.Trust != before.Trust || after.Mounted == before.Mounted ||
		!after.Expiry[naming.PeerSecret].After(v.now.AddDate(0, 11, 0)) {
		t.Errorf("before: %+v\nafter: %+v", before, after)
	}
	v.now = v.now.AddDate(9, 0, 0)
	wantText(t, v.settle(t).Problems[0].Message, "expires within a year", v1alpha1.RequestRotateCA+"="+before.CA.Signer)
}

func (v *vault) ask(annotation string, fingerprint string) {
	v.parent.Annotations = map[string]string{annotation: fingerprint}
}

func TestANameThatNoCertificateCanHaveCausesNoLoop(t *testing.T) {
	v := newVault()
	v.parent.Spec.TLS.ExtraSANs = []string{
		"*.etcd..example.com", "good.example.com", "0:0::1", "LOCALHOST", "*.-a.example.com",
	}
	plan := v.settle(t)
	wantText(t, plan.Problems[0].Message, "*.etcd..example.com")
	if !plan.Ready || v.pair(naming.ServerSecret).Leaf().VerifyHostname("good.example.com") != nil {
		t.Error("the good names must land")
	}
}

func TestOldTrustFailsAtTheDrop(t *testing.T) {
	v := newVault()
	var trusts []pki.Bundle
	for range 2 {
		signer := v.settle(t).CA.Signer
		trusts = append(trusts, v.pair(naming.CASecret).Chain[:1])
		v.ask(v1alpha1.RequestRotateCA, signer)
	}
	for dropped, trust := range trusts {
		v.settle(t)
		if len(trust.Vouching(v.pair(naming.ServerSecret))) == 0 {
			t.Errorf("CA %d fails before its drop", dropped)
		}
		v.ask(v1alpha1.RequestDropCA, trust.Fingerprints()[0])
		if v.settle(t); len(trust.Vouching(v.pair(naming.ServerSecret))) > 0 {
			t.Errorf("CA %d works after its drop", dropped)
		}
	}
}

func TestADropWaitsForMembersThatTrustOnlyTheOldCA(t *testing.T) {
	v := newVault()
	before := v.settle(t)
	runWith := func(t record.Trust) {
		annotations := mc.KeysOf(map[string]string{record.ClientTrustKey: t.Client, record.PeerTrustKey: t.Peer})
		v.request.Children.Pods = mc.Group[*children.Pod]{
			"demo-0": {Meta: mc.Meta{Name: "demo-0", Annotations: annotations}},
		}
	}
	runWith(before.Trust)
	v.ask(v1alpha1.RequestRotateCA, before.CA.Signer)
	v.settle(t)
	v.ask(v1alpha1.RequestDropCA, before.CA.Signer)
	held := v.settle(t)
	if len(held.CA.Retired) != 1 || held.LocksOut(before.Trust) {
		t.Fatal("the member is locked out")
	}
	if runWith(held.Trust); len(v.settle(t).CA.Retired) > 0 {
		t.Error("the CA stays after the roll")
	}
}

func TestAServerCertificateOfAnotherCAWaitsForTheUser(t *testing.T) {
	v := newVault()
	v.parent.Status.ClusterID = "c1"
	old, served := v.settle(t).CA.Signer, v.pair(naming.ServerSecret).Leaf()
	ca := must.Get(pki.NewAuthority("users", nil, v.now))
	pair := must.Get(ca.Issue(pki.Profile{Hosts: naming.Of(&v.parent).ServerHosts(), Server: true}, v.now))
	v.request.Related.Secrets = mc.Group[*children.Secret]{
		"mine": {Data: map[string][]byte{
			"tls.crt": pair.Chain.PEM(), "tls.key": pair.KeyPEM, "ca.crt": ca.Signer.Chain.PEM(),
		}},
	}
	v.parent.Spec.TLS.Client.ServerSecretRef = &v1alpha1.NameRef{Name: "mine"}

	wantText(t, v.settle(t).Problems[0].Message, v1alpha1.RequestDropCA+"="+old)
	offered := pki.ParseBundle(v.request.Children.Secrets["demo-client-tls"].Get(naming.CAKey))
	if !v.pair(naming.ServerSecret).Leaf().Equal(served) || len(offered.Vouching(pair)) == 0 {
		t.Fatal("want the old certificate served, and the new CA offered to applications")
	}
	v.ask(v1alpha1.RequestDropCA, old)
	if len(v.settle(t).Problems) > 0 || !v.pair(naming.ServerSecret).Leaf().Equal(pair.Leaf()) {
		t.Error("the user's word does not release it")
	}

	// That CA still signs the clients' certificates. The word must not count for a later rotation too.
	v.parent.Annotations[v1alpha1.RequestRotateCA] = old
	if held := v.settle(t); held.CA.Signer != old {
		t.Error("the CA was rotated, and dropped at once")
	} else {
		wantText(t, held.Problems[0].Message, v1alpha1.RequestDropCA+"-")
	}
}

func TestOnlyAClusterWithAuthRollsForTheTokenKey(t *testing.T) {
	v := newVault()
	for _, enabled := range []bool{false, true} {
		v.parent.Spec.Auth.Enabled, v.parent.Spec.Auth.RootCredentialsSecretRef = enabled,
			&v1alpha1.NameRef{Name: "root"}
		certificates := v.settle(t)
		created := record.Pod{Created: record.Creation{Inputs: v.read().Inputs, Trust: certificates.Trust}}
		running := &children.Pod{Meta: mc.Meta{Name: "demo-0", Annotations: mc.KeysOf(created.Encode())}}
		v.request.Children.Pods = mc.Group[*children.Pod]{"demo-0": running}
		rolls := state.New(v.read(), &certificates, etcd.View{}).Members[0].RecreateReason != ""
		if hasKey := v.request.Children.Secrets["demo-token-key"] != nil; rolls != enabled || hasKey != enabled {
			t.Errorf("auth %t: a key %t, and a roll %t", enabled, hasKey, rolls)
		}
	}
}
