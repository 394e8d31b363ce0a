package certs

import (
	"crypto/x509"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children/naming"
	"github.com/etcd-hook/etcd-hook/children/record"
	"github.com/etcd-hook/etcd-hook/internal/pki"
	"github.com/etcd-hook/etcd-hook/sync/message"
)

// planCA creates, rotates or trims the self-issued CA. It returns the CA only when the observed one is to stay:
// two syncs may each make one, so leaves are signed by whichever the API server kept.
func (p *planner) planCA() (*pki.Authority, error) {
	name, secret := p.Names.Namespace+"/"+p.Names.Cluster, p.Secrets[naming.CASecret].Data
	if owner := p.Secrets[naming.CASecret].Owner; owner == Missing || owner == Foreign {
		// If an earlier CA was deleted, what it signed stays trusted until the user drops it.
		earlier := p.known.Without(func(cert *x509.Certificate) bool { return !pki.SelfIssued(cert, name) })
		next, err := pki.NewAuthority(name, earlier, p.now)
		return nil, p.writeCA(next, err)
	}

	signer, err := pki.ParsePair(secret[corev1.TLSCertKey], secret[corev1.TLSPrivateKeyKey])
	if err != nil {
		p.complain("Secret %s is damaged: %v. Put it back, or delete it to get a new CA.",
			p.Names.SecretName(naming.CASecret), err)
		return nil, nil
	}
	ca := &pki.Authority{Signer: signer, Cross: pki.ParseBundle(secret[naming.CrossKey])}
	fingerprint := pki.Fingerprint(signer.Leaf())
	p.result.CA = &v1alpha1.CAStatus{Signer: fingerprint, Retired: signer.Chain[1:].Fingerprints()}
	p.result.Expiry[naming.CASecret] = signer.Leaf().NotAfter

	dropped := p.DropCA
	if slices.Contains(p.RotateCA, fingerprint) {
		if !slices.Contains(dropped, fingerprint) {
			return nil, p.writeCA(ca.Rotate(name, p.now))
		}
		p.report(message.Problemf("InvalidRequest", "The CA is not rotated, because %s names it too, "+
			"and would drop it before applications have the new one. "+
			"Run: kubectl -n %s annotate "+message.ClusterResource+" %s %[1]s-",
			v1alpha1.RequestDropCA, p.Names.Namespace, p.Names.Cluster))
	}
	trimmed := ca.Drop(dropped)
	if len(trimmed.Signer.Chain) < len(signer.Chain) && !p.strandsMember(dropped, fingerprint) {
		return nil, p.writeCA(trimmed, nil)
	}
	if signer.Leaf().NotAfter.Before(p.now.AddDate(1, 0, 0)) {
		p.complain("The CA expires within a year. Rotate it: %s",
			message.AnnotateCommand(p.Names, v1alpha1.RequestRotateCA, fingerprint))
	}
	return ca, nil
}

func (p *planner) writeCA(ca *pki.Authority, err error) error {
	if err == nil {
		p.result.Writes[naming.CASecret] = map[string]string{
			corev1.TLSCertKey:       string(ca.Signer.Chain.PEM()),
			corev1.TLSPrivateKeyKey: string(ca.Signer.KeyPEM),
			naming.CrossKey:         string(ca.Cross.PEM()),
		}
	}
	return err
}

// strandsMember reports whether a member trusts one of these CAs and not yet the signer. It accepts the signer's
// certificates only through their cross certificates, which go with the CA that is dropped.
func (p *planner) strandsMember(dropped []string, signer string) bool {
	return slices.ContainsFunc(p.Trusts, func(t record.Trust) bool {
		stranded := func(port naming.SecretRole) bool {
			return accepts(t, port, dropped) && !accepts(t, port, []string{signer})
		}
		return stranded(naming.ServerSecret) || stranded(naming.PeerSecret)
	})
}

// awaitsApplications holds back a certificate of the client port that comes from another CA, until the user drops the
// old one. The hook cannot see what applications trust. They might reject the server's new certificate. And with the
// operator's, the old CA would leave the members' trust, and with it the applications' own certificates.
func (p *planner) awaitsApplications(l leaf) bool {
	onClientPort := l.certKey == corev1.TLSCertKey && (l.role == naming.ServerSecret || l.role == naming.RootSecret)
	if !onClientPort || !p.Serving {
		return false
	}
	old, requested := p.known.Vouching(l.installed), p.DropCA
	dropped := slices.ContainsFunc(old.Fingerprints(), func(ca string) bool { return slices.Contains(requested, ca) })
	if len(old) == 0 || len(old.Vouching(l.wanted)) > 0 || dropped {
		return false
	}
	p.inUse = p.inUse.With(old)
	return true
}

func (p *planner) askForDrop() {
	if len(p.inUse) > 0 {
		p.report(message.Problemf("CAChangeWaiting", "The client port is moving to another CA. "+
			"Once every application trusts that CA, and has a certificate that does not rest on the old one, run: %s",
			message.AnnotateCommand(p.Names, v1alpha1.RequestDropCA, strings.Join(p.inUse.Fingerprints(), ","))))
	}
}
