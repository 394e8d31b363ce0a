package pki

import (
	"crypto/x509"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/etcd-hook/etcd-hook/internal/must"
)

var now = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func TestALeafOfARotatedCAIsAcceptedByWhoeverTrustsAnEarlierOne(t *testing.T) {
	first := must.Get(NewAuthority("test", nil, now))
	second := must.Get(first.Rotate("test", now))
	third := must.Get(second.Rotate("test", now))
	pair := must.Get(third.Issue(Profile{Client: true}, now))
	for i, ca := range []*Authority{first, second, third} {
		options := x509.VerifyOptions{
			Roots: x509.NewCertPool(), Intermediates: x509.NewCertPool(), CurrentTime: now,
			KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
		}
		options.Roots.AddCert(ca.Signer.Leaf())
		options.Intermediates.AppendCertsFromPEM(pair.Chain[1:].PEM())
		if _, err := pair.Leaf().Verify(options); err != nil || len(ca.Signer.Chain[:1].Vouching(pair)) != 1 {
			t.Errorf("CA %d: %v", i, err)
		}
	}
	if other := must.Get(NewAuthority("test", nil, now)); len(other.Signer.Chain.Vouching(pair)) > 0 {
		t.Error("another CA vouches")
	}
	kept := third.Drop(third.Signer.Chain.Fingerprints())
	if len(kept.Signer.Chain) != 1 || kept.Signer.Leaf() != third.Signer.Leaf() || len(kept.Cross) > 0 {
		t.Error("Drop must leave the signer, and only it")
	}
}

func TestALeafIsRenewedWithAThirdOfItsLifeLeft(t *testing.T) {
	ca, profile := must.Get(NewAuthority("test", nil, now)), Profile{
		Hosts: []string{"a.example.com", "::1"}, Server: true,
	}
	pair := must.Get(ca.Issue(profile, now))
	if !ca.Current(pair, profile, now.AddDate(0, 0, 240)) || ca.Current(pair, profile, now.AddDate(0, 0, 245)) {
		t.Error("want a renewal after 243 days")
	}
	if profile.Hosts = profile.Hosts[:1]; ca.Current(pair, profile, now) {
		t.Error("a name that was taken back must go")
	}
}

func TestCheckSaysWhatIsWrong(t *testing.T) {
	pair := must.Get(must.Get(NewAuthority("test", nil, now)).Issue(Profile{
		Hosts: []string{"*.a.example.com", "one.b.example.com"}, Server: true,
	}, now))
	for want, err := range map[string]error{
		"<nil>": Profile{Hosts: []string{"*.a.example.com", "x.a.example.com"},
			Server: true}.Check(pair, now),
		"it expired at 2031-01-01":     Profile{}.Check(pair, now.AddDate(2, 0, 0)),
		"it is not valid before":       Profile{}.Check(pair, now.AddDate(0, 0, -1)),
		"lacks the name *.b.example":   Profile{Hosts: []string{"*.b.example.com"}}.Check(pair, now),
		"lacks the usage client auth":  Profile{Client: true}.Check(pair, now),
		"its common name must be root": Profile{CommonName: "root"}.Check(pair, now),
	} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
