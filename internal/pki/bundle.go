// Package pki reads, checks and issues X.509 certificates. Its errors never quote a key.
package pki

import (
	"crypto"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"slices"
)

// Bundle is a list of certificates: trusted CAs, or a chain.
type Bundle []*x509.Certificate

// ParseBundle returns the certificates in PEM data that can be read.
func ParseBundle(data []byte) Bundle {
	var bundle Bundle
	for block, rest := pem.Decode(data); block != nil; block, rest = pem.Decode(rest) {
		if cert, err := x509.ParseCertificate(block.Bytes); err == nil {
			bundle = append(bundle, cert)
		}
	}
	return bundle
}

// PEM encodes the certificates in order.
func (b Bundle) PEM() []byte {
	data := []byte{}
	for _, cert := range b {
		data = append(data, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert.Raw})...)
	}
	return data
}

// With returns b followed by the certificates of more that it lacks.
func (b Bundle) With(more Bundle) Bundle {
	b = slices.Clip(b)
	for _, cert := range more {
		if !slices.ContainsFunc(b, cert.Equal) {
			b = append(b, cert)
		}
	}
	return b
}

// Without returns the certificates for which drop is false.
func (b Bundle) Without(drop func(*x509.Certificate) bool) Bundle {
	return slices.DeleteFunc(slices.Clone(b), drop)
}

// Fingerprint is the first 16 hexadecimal digits of a certificate's SHA-256.
func Fingerprint(cert *x509.Certificate) string {
	sum := sha256.Sum256(cert.Raw)
	return hex.EncodeToString(sum[:8])
}

// Fingerprints returns them sorted.
func (b Bundle) Fingerprints() []string {
	var prints []string
	for _, cert := range b {
		prints = append(prints, Fingerprint(cert))
	}
	slices.Sort(prints)
	return prints
}

// Vouching returns the CAs in b that pair's chain leads to. Expiry and usage are for Profile.Check.
func (b Bundle) Vouching(pair *Pair) Bundle {
	if pair == nil {
		return nil
	}
	return b.Without(func(ca *x509.Certificate) bool {
		for i, cert := range pair.Chain {
			if i > 0 && pair.Chain[i-1].CheckSignatureFrom(cert) != nil {
				break
			}
			if cert.Equal(ca) || slices.Equal(cert.RawIssuer, ca.RawSubject) && cert.CheckSignatureFrom(ca) == nil {
				return false
			}
		}
		return true
	})
}

// Pair is a certificate chain, leaf first, and the key that matches it.
type Pair struct {
	Chain  Bundle
	KeyPEM []byte
	key    crypto.Signer
}

// ParsePair reads PEM.
func ParsePair(certPEM, keyPEM []byte) (*Pair, error) {
	parsed, err := tls.X509KeyPair(certPEM, keyPEM)
	if err != nil {
		return nil, errors.New("tls.crt and tls.key must be a PEM certificate and its key")
	}
	return &Pair{Chain: ParseBundle(certPEM), KeyPEM: keyPEM, key: parsed.PrivateKey.(crypto.Signer)}, nil
}

// Leaf returns the certificate that the key belongs to.
func (p *Pair) Leaf() *x509.Certificate { return p.Chain[0] }
