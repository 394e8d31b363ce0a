package pki

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"slices"
	"strings"
	"time"
)

const (
	leafLifetime = 365 * 24 * time.Hour
	caYears      = 10
	// backdate covers nodes whose clocks are behind the hook's.
	backdate     = time.Hour
	organization = "etcd-hook"
)

// Authority is a self-issued CA.
type Authority struct {
	// Signer's chain is the signing certificate, then the retired ones that are still trusted.
	Signer *Pair
	// Cross is the signer's key, certified by the CA before it. Leaves carry it,
	// so whoever trusts only that earlier CA accepts them without a restart.
	Cross Bundle
}

// SelfIssued reports whether a CA certificate came from NewAuthority, with this name.
func SelfIssued(cert *x509.Certificate, name string) bool {
	return slices.Equal(cert.Subject.Organization, []string{organization}) &&
		strings.HasPrefix(cert.Subject.CommonName, name+" ")
}

// NewAuthority makes a CA that also trusts the retired ones.
func NewAuthority(name string, retired Bundle, now time.Time) (*Authority, error) {
	signer, err := issue(&x509.Certificate{
		// Libraries look issuers up by name, so each CA needs its own.
		Subject:   pkix.Name{Organization: []string{organization}, CommonName: name + " " + rand.Text()[:8]},
		NotBefore: now.Add(-backdate), NotAfter: now.AddDate(caYears, 0, 0),
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageDigitalSignature,
	}, nil)
	if err != nil {
		return nil, err
	}
	signer.Chain = signer.Chain.With(retired)
	return &Authority{Signer: signer}, nil
}

// Rotate returns a new CA that trusts all that a trusts, and is cross-signed by it.
func (a *Authority) Rotate(name string, now time.Time) (*Authority, error) {
	next, err := NewAuthority(name, a.Signer.Chain, now)
	if err != nil {
		return nil, err
	}
	template := *next.Signer.Leaf()
	template.SerialNumber = nil
	der, err := x509.CreateCertificate(rand.Reader, &template, a.Signer.Leaf(), template.PublicKey, a.Signer.key)
	if err != nil {
		return nil, err
	}
	cross, err := x509.ParseCertificate(der)
	if err != nil {
		return nil, err
	}
	// Earlier cross certificates extend the chain back to every CA that is still trusted.
	next.Cross = append(Bundle{cross}, a.Cross...)
	return next, nil
}

// Drop returns a without the retired CAs that have these fingerprints.
func (a *Authority) Drop(fingerprints []string) *Authority {
	signer := *a.Signer
	signer.Chain = signer.Chain.Without(func(cert *x509.Certificate) bool {
		return cert != a.Signer.Leaf() && slices.Contains(fingerprints, Fingerprint(cert))
	})
	// The cross certificates stay as far back as a CA that is still trusted needs them.
	cross := a.Cross
	signedOldest := func(ca *x509.Certificate) bool { return cross[len(cross)-1].CheckSignatureFrom(ca) == nil }
	for len(cross) > 0 && !slices.ContainsFunc(signer.Chain[1:], signedOldest) {
		cross = cross[:len(cross)-1]
	}
	return &Authority{Signer: &signer, Cross: cross}
}

// Issue signs a new key.
func (a *Authority) Issue(profile Profile, now time.Time) (*Pair, error) {
	template := &x509.Certificate{
		Subject:   pkix.Name{Organization: []string{organization}, CommonName: profile.CommonName},
		NotBefore: now.Add(-backdate), NotAfter: now.Add(leafLifetime),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: profile.usages(), BasicConstraintsValid: true,
	}
	addHosts(template, profile.Hosts...)
	pair, err := issue(template, a.Signer)
	if err != nil {
		return nil, err
	}
	pair.Chain = pair.Chain.With(a.Cross)
	return pair, nil
}

// Current reports whether pair is what Issue would make now, with over a third of its life left.
// That includes the cross certificates: one that outlived a dropped CA would keep a client with old trust working
// only until some later renewal, when nobody expects it to fail.
func (a *Authority) Current(pair *Pair, profile Profile, now time.Time) bool {
	if pair == nil {
		return false
	}
	leaf := pair.Leaf()
	sameChain := leaf.CheckSignatureFrom(a.Signer.Leaf()) == nil &&
		slices.EqualFunc(pair.Chain[1:], a.Cross, (*x509.Certificate).Equal)
	hosts := len(leaf.DNSNames) + len(leaf.IPAddresses)
	sameNames := leaf.Subject.CommonName == profile.CommonName && hosts == len(profile.Hosts)
	young := leaf.NotAfter.Sub(now) > leafLifetime/3
	return sameChain && sameNames && young && profile.Check(pair, now) == nil
}

// issue self-signs if signer is nil.
func issue(template *x509.Certificate, signer *Pair) (*Pair, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	if signer == nil {
		signer = &Pair{Chain: Bundle{template}, key: key}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, signer.Leaf(), key.Public(), signer.key)
	if err != nil {
		return nil, err
	}
	cert, err := x509.ParseCertificate(der)
	if err != nil {
		return nil, err
	}
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return nil, err
	}
	return &Pair{
		Chain: Bundle{cert}, KeyPEM: pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}), key: key,
	}, nil
}
