package sync

import (
	"crypto/x509"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/internal/pki"
)

// planCA creates, rotates or trims the self-issued CA. It returns the CA only when the observed one is to stay:
// two syncs may each make one, so leaves are signed by whichever the API server kept.
func (p *tlsPlanner) planCA() (*pki.Authority, error) {
	name, secret := p.Namespace+"/"+p.Cluster, p.secret(children.CASecret)
	if secret == nil {
		// If an earlier CA was deleted, what it signed stays trusted until the user drops it.
		earlier := p.known.Without(func(cert *x509.Certificate) bool { return !pki.SelfIssued(cert, name) })
		next, err := pki.NewAuthority(name, earlier, p.now)
		return nil, p.writeCA(next, err)
	}

	signer, err := pki.ParsePair(secret.Get(corev1.TLSCertKey), secret.Get(corev1.TLSPrivateKeyKey))
	if err != nil {
		p.complain("Secret %s is damaged: %v. Put it back, or delete it to get a new CA.", secret.Name, err)
		return nil, nil
	}
	ca := &pki.Authority{Signer: signer, Cross: pki.ParseBundle(secret.Get(children.CrossKey))}
	fingerprint := pki.Fingerprint(signer.Leaf())
	p.result.ca = &v1alpha1.CAStatus{Signer: fingerprint, Retired: signer.Chain[1:].Fingerprints()}
	p.result.expiry[children.CASecret] = signer.Leaf().NotAfter

	if slices.Contains(p.requested(v1alpha1.RequestRotateCA), fingerprint) {
		return nil, p.writeCA(ca.Rotate(name, p.now))
	}
	if trimmed := ca.Drop(p.requested(v1alpha1.RequestDropCA)); len(trimmed.Signer.Chain) < len(signer.Chain) {
		return nil, p.writeCA(trimmed, nil)
	}
	if signer.Leaf().NotAfter.Before(p.now.AddDate(1, 0, 0)) {
		p.complain("The CA expires within a year. Rotate it: kubectl -n %s annotate --overwrite etcdcluster %s %s=%s",
			p.Namespace, p.Cluster, v1alpha1.RequestRotateCA, fingerprint)
	}
	return ca, nil
}

func (p *tlsPlanner) writeCA(ca *pki.Authority, err error) error {
	if err == nil {
		p.result.writes[children.CASecret] = map[string]string{
			corev1.TLSCertKey: string(ca.Signer.Chain.PEM()), corev1.TLSPrivateKeyKey: string(ca.Signer.KeyPEM), children.CrossKey: string(ca.Cross.PEM()),
		}
	}
	return err
}
