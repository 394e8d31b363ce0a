package sync

import (
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/internal/pki"
)

// tlsPlanner works out the cluster's Secrets. etcd reads a leaf at each handshake, but its CAs only at start.
// So every change of CA, whoever makes it, goes the same way:
//
//  1. A bundle trusts the CAs of what is wanted, and of what is still installed.
//  2. Members whose bundles have changed are rolled.
//  3. A leaf is swapped once everyone who must accept it does. For applications, that takes the user's word.
//  4. The bundle no longer needs the old CA, and members are rolled again.
type tlsPlanner struct {
	*cluster
	result certificates
	// bundles has the installed ca.crt of each Secret, and known every CA in any of them.
	bundles map[children.SecretRole]pki.Bundle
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

func (c *cluster) planCertificates() (certificates, error) {
	p := &tlsPlanner{cluster: c, result: newCertificates(), bundles: map[children.SecretRole]pki.Bundle{}}
	for _, role := range children.SecretRoles {
		p.bundles[role] = pki.ParseBundle(c.secret(role).Get(children.CAKey))
		p.known = p.known.With(p.bundles[role])
	}
	identities := identitiesOf(c.EtcdCluster)
	if _, invalid := extraHosts(c.Spec.TLS); len(invalid) > 0 {
		p.complain("spec.tls.extraSANs has %q, which no certificate can be valid for, so it is left out. Correct it.", invalid[0])
	}

	var ca *pki.Authority
	var err error
	if slices.ContainsFunc(identities, func(id identity) bool { return id.source == "" }) {
		if ca, err = p.planCA(); err != nil {
			return certificates{}, err
		}
	}
	leaves := make([]leaf, len(identities))
	for i, id := range identities {
		if leaves[i], err = p.resolve(id, ca); err != nil {
			return certificates{}, err
		}
	}
	for _, role := range children.SecretRoles {
		p.planSecret(role, leaves)
	}
	p.askForDrop()
	p.planTokenKey()
	p.summarise(leaves)
	return p.result, nil
}

func (p *tlsPlanner) complain(format string, args ...any) {
	p.report(problemf("InvalidCertificate", format, args...))
}

func (p *tlsPlanner) report(next *problem) {
	if !slices.ContainsFunc(p.result.problems, func(known *problem) bool { return *known == *next }) {
		p.result.problems = append(p.result.problems, next)
	}
}

func (p *tlsPlanner) resolve(id identity, ca *pki.Authority) (leaf, error) {
	secret, l := p.secret(id.role), leaf{identity: id}
	l.installed, _ = pki.ParsePair(secret.Get(id.certKey), secret.Get(id.keyKey)) // A damaged one is replaced like a missing one.
	var err error
	switch {
	case id.source != "":
		if l.wanted, l.cas, err = p.readSource(id); err != nil {
			p.complain("Secret %s cannot be used: %v. Correct it; until then, members keep the certificates that they have.", id.source, err)
		}
		return l, nil
	case ca == nil:
	case ca.Current(l.installed, id.profile, p.now):
		l.wanted, l.cas = l.installed, ca.Signer.Chain
	default:
		l.cas = ca.Signer.Chain
		l.wanted, err = ca.Issue(id.profile, p.now)
		if err == nil && l.installed != nil && !ca.Current(l.wanted, id.profile, p.now) { // It would be issued again at every sync.
			p.complain("The certificate for Secret %s does not come out as asked for, so the old one stays. Check spec.tls.extraSANs.", secret.Name)
			l.wanted = l.installed
		}
	}
	return l, err
}

func (p *tlsPlanner) readSource(id identity) (*pki.Pair, pki.Bundle, error) {
	secret := p.related.Secrets[id.source]
	switch {
	case p.OwnsSecret(id.source):
		return nil, nil, errors.New("the hook needs that name for a Secret of its own")
	case id.issuer != nil && !p.certManager:
		return nil, nil, errors.New("the hook's chart was installed without cert-manager; install it, and upgrade the chart with certManager.enabled=true")
	case secret == nil && id.issuer != nil:
		return nil, nil, fmt.Errorf("cert-manager has not issued it; see Certificate %s", id.source)
	case secret == nil:
		return nil, nil, errors.New("it does not exist")
	}
	pair, err := pki.ParsePair(secret.Get(corev1.TLSCertKey), secret.Get(corev1.TLSPrivateKeyKey))
	if err != nil {
		return nil, nil, err
	}
	if err := id.needs.Check(pair, p.now); err != nil {
		return nil, nil, err
	}
	cas := pki.ParseBundle(secret.Get(children.CAKey)).With(pki.ParseBundle(p.related.Secrets[id.caSource].Get(children.CAKey)))
	if len(cas.Vouching(pair)) == 0 {
		return nil, nil, errors.New("ca.crt must hold the CA that signed tls.crt")
	}
	return pair, cas, nil
}

// bundle returns the CAs that a Secret's ca.crt should hold.
func (p *tlsPlanner) bundle(role children.SecretRole, leaves []leaf) pki.Bundle {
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
func (p *tlsPlanner) accepted(l leaf) bool {
	if len(p.bundles[l.verifier].Vouching(l.wanted)) == 0 {
		return false
	}
	vouching := p.known.Vouching(l.wanted).Fingerprints()
	return l.verifier == children.RootSecret || !slices.ContainsFunc(p.podTrusts(), func(t trust) bool { return !t.accepts(l.verifier, vouching) })
}

func (p *tlsPlanner) planSecret(role children.SecretRole, leaves []leaf) {
	contents := map[string]string{}
	for _, l := range leaves {
		if l.role != role {
			continue
		}
		pair := l.installed
		if l.wanted != nil && l.wanted != pair && (pair == nil || p.now.After(pair.Leaf().NotAfter) || !p.awaitsApplications(l) && p.accepted(l)) {
			pair = l.wanted
		}
		if pair == nil {
			return
		}
		contents[l.certKey], contents[l.keyKey] = string(pair.Chain.PEM()), string(pair.KeyPEM)
	}
	bundle := p.bundle(role, leaves)
	if len(contents) == 0 || len(bundle) == 0 {
		return
	}
	contents[children.CAKey] = string(bundle.PEM())
	for key, value := range contents {
		if string(p.secret(role).Get(key)) != value {
			p.result.writes[role] = contents
		}
	}
}
