// Package certs works out a cluster's Secrets. It runs beside the plan, and never waits for it.
//
// etcd reads a leaf at each handshake, but its CAs only at start. So every change of CA, whoever makes it, goes the
// same way:
//
//  1. A bundle trusts the CAs of what is wanted, and of what is still installed.
//  2. Members whose bundles have changed are rolled.
//  3. A leaf is swapped once everyone who must accept it does. For applications, that takes the user's word.
//  4. The bundle no longer needs the old CA, and members are rolled again.
package certs

import (
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/children/naming"
	"github.com/etcd-hook/etcd-hook/children/record"
	"github.com/etcd-hook/etcd-hook/internal/pki"
	"github.com/etcd-hook/etcd-hook/sync/message"
)

type planner struct {
	Inputs
	now    time.Time
	result Result
	// bundles has the installed ca.crt of each Secret, and known every CA in any of them.
	bundles map[naming.SecretRole]pki.Bundle
	known   pki.Bundle
	// inUse has the CAs that applications may still rely on, and that hold a new certificate back.
	inUse pki.Bundle
}

// leaf is an identity, what it is now and what it should be. Either pair may be nil.
type leaf struct {
	identity
	installed, wanted *pki.Pair
	cas               pki.Bundle
}

// Plan decides what each Secret holds. New keys aside, the result depends on its arguments alone.
func Plan(in Inputs, now time.Time) (Result, error) {
	if in.TLS.Disabled {
		return Result{Ready: true}, nil
	}
	p := &planner{Inputs: in, now: now, bundles: map[naming.SecretRole]pki.Bundle{}}
	p.result = Result{Writes: map[naming.SecretRole]map[string]string{}, Expiry: map[naming.SecretRole]time.Time{}}
	for _, secret := range naming.Secrets {
		p.bundles[secret.Role] = pki.ParseBundle(in.Secrets[secret.Role].Data[naming.CAKey])
		p.known = p.known.With(p.bundles[secret.Role])
	}
	identities := identitiesFor(in.Names, in.TLS, in.Auth, in.Exposure)
	if _, invalid := extraHosts(in.TLS); len(invalid) > 0 {
		p.complain("spec.tls.extraSANs has %q, which no certificate can be valid for, so it is left out. Correct it.",
			invalid[0])
	}

	var ca *pki.Authority
	var err error
	if slices.ContainsFunc(identities, func(id identity) bool { return id.source == "" }) {
		if ca, err = p.planCA(); err != nil {
			return Result{}, err
		}
	}
	leaves := make([]leaf, len(identities))
	for i, id := range identities {
		if leaves[i], err = p.resolve(id, p.Secrets[id.role].Data, ca); err != nil {
			return Result{}, err
		}
	}
	for _, secret := range naming.Secrets {
		p.planSecret(secret.Role, leaves)
	}
	if err := p.planUsers(leaves, ca); err != nil {
		return Result{}, err
	}
	p.askForDrop()
	p.planTokenKey()
	p.summarise(leaves)
	p.respectOwners(leaves)
	return p.result, nil
}

// planTokenKey makes the key with which members sign login tokens, so that each accepts those of the others.
func (p *planner) planTokenKey() {
	if !p.Auth {
		return
	}
	if key := p.Secrets[naming.TokenSecret].Data[naming.TokenKey]; len(key) > 0 {
		p.result.TokenKey = children.Digest(key)
	} else {
		p.result.Writes[naming.TokenSecret] = map[string]string{naming.TokenKey: rand.Text() + rand.Text()}
	}
}

func (p *planner) complain(format string, args ...any) {
	p.report(message.Problemf("InvalidCertificate", format, args...))
}

func (p *planner) report(next *message.Problem) {
	if !slices.ContainsFunc(p.result.Problems, func(known *message.Problem) bool { return *known == *next }) {
		p.result.Problems = append(p.result.Problems, next)
	}
}

func (p *planner) resolve(id identity, secret Data, ca *pki.Authority) (leaf, error) {
	l := leaf{identity: id}
	// A damaged one is replaced like a missing one.
	l.installed, _ = pki.ParsePair(secret[id.certKey], secret[id.keyKey])
	var err error
	switch {
	case id.source != "":
		if l.wanted, l.cas, err = p.readSource(id); err != nil {
			p.complain("Secret %s cannot be used: %v. "+
				"Correct it; until then, members keep the certificates that they have.", id.source, err)
		}
		return l, nil
	case ca == nil:
	case ca.Current(l.installed, id.profile, p.now):
		l.wanted, l.cas = l.installed, ca.Signer.Chain
	default:
		l.cas = ca.Signer.Chain
		l.wanted, err = ca.Issue(id.profile, p.now)
		// One that is not current when it is new would be issued again at every sync.
		if err == nil && l.installed != nil && !ca.Current(l.wanted, id.profile, p.now) {
			p.complain("The certificate for Secret %s does not come out as asked for, so the old one stays. "+
				"Check spec.tls.extraSANs.", p.Names.SecretName(id.role))
			l.wanted = l.installed
		}
	}
	return l, err
}

func (p *planner) readSource(id identity) (*pki.Pair, pki.Bundle, error) {
	secret, exists := p.Sources[id.source]
	switch {
	case p.Names.OwnsSecret(id.source):
		return nil, nil, errors.New("the hook needs that name for a Secret of its own")
	case id.issuer != nil && !p.CertManager:
		return nil, nil, errors.New("the hook's chart was installed without cert-manager; " +
			"install it, and upgrade the chart with certManager.enabled=true")
	case !exists && id.issuer != nil:
		return nil, nil, fmt.Errorf("cert-manager has not issued it; see Certificate %s", id.source)
	case !exists:
		return nil, nil, errors.New("it does not exist")
	}
	pair, err := pki.ParsePair(secret[corev1.TLSCertKey], secret[corev1.TLSPrivateKeyKey])
	if err != nil {
		return nil, nil, err
	}
	if err := id.needs.Check(pair, p.now); err != nil {
		return nil, nil, err
	}
	cas := pki.ParseBundle(secret[naming.CAKey]).With(pki.ParseBundle(p.Sources[id.caSource][naming.CAKey]))
	if len(cas.Vouching(pair)) == 0 {
		return nil, nil, errors.New("ca.crt must hold the CA that signed tls.crt")
	}
	return pair, cas, nil
}

// bundle returns the CAs that a Secret's ca.crt should hold.
func (p *planner) bundle(role naming.SecretRole, leaves []leaf) pki.Bundle {
	var bundle pki.Bundle
	for _, l := range leaves {
		if l.verifier != bundleOf(role) {
			continue
		}
		bundle = bundle.With(l.cas)
		if l.wanted == nil {
			bundle = p.bundles[role].With(bundle) // Its source is broken or not there yet, so nothing is dropped.
		}
		if len(bundle.Vouching(l.installed)) == 0 {
			bundle = bundle.With(p.known.Vouching(l.installed))
		}
	}
	return bundle
}

// accepted reports whether everyone who verifies this leaf would accept the wanted one now.
func (p *planner) accepted(l leaf) bool {
	if len(p.bundles[l.verifier].Vouching(l.wanted)) == 0 {
		return false
	}
	vouching := p.known.Vouching(l.wanted).Fingerprints()
	rejects := func(t record.Trust) bool { return !accepts(t, l.verifier, vouching) }
	return l.verifier == naming.RootSecret || !slices.ContainsFunc(p.Trusts, rejects)
}

// choose returns the certificate to install now, or nil if there is none.
func (p *planner) choose(l leaf) *pki.Pair {
	differs := l.wanted != nil && l.wanted != l.installed
	unusable := l.installed == nil || p.now.After(l.installed.Leaf().NotAfter)
	if differs && (unusable || !p.awaitsApplications(l) && p.accepted(l)) {
		return l.wanted
	}
	return l.installed
}

func (p *planner) planSecret(role naming.SecretRole, leaves []leaf) {
	contents := map[string]string{}
	for _, l := range leaves {
		if l.role != role {
			continue
		}
		pair := p.choose(l)
		if pair == nil {
			return
		}
		contents[l.certKey], contents[l.keyKey] = string(pair.Chain.PEM()), string(pair.KeyPEM)
	}
	bundle := p.bundle(role, leaves)
	if len(contents) == 0 || len(bundle) == 0 {
		return
	}
	contents[naming.CAKey] = string(bundle.PEM())
	for key, value := range contents {
		if string(p.Secrets[role].Data[key]) != value {
			p.result.Writes[role] = contents
		}
	}
}
