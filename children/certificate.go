package children

import (
	"cmp"
	"net"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/internal/pki"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
)

// certificateSpec is the part of cert-manager's Certificate that the hook sets.
type certificateSpec struct {
	SecretName  string             `json:"secretName"`
	CommonName  string             `json:"commonName,omitempty"`
	DNSNames    []string           `json:"dnsNames,omitempty"`
	IPAddresses []string           `json:"ipAddresses,omitempty"`
	Usages      []string           `json:"usages"`
	IssuerRef   v1alpha1.IssuerRef `json:"issuerRef"`
	Subject     struct {
		Organizations []string `json:"organizations"`
	} `json:"subject"`
	PrivateKey struct {
		Algorithm string `json:"algorithm"`
	} `json:"privateKey"`
	SecretTemplate struct {
		Labels      mc.Keys `json:"labels,omitempty"`
		Annotations mc.Keys `json:"annotations,omitempty"`
	} `json:"secretTemplate"`
}

// Certificate asks cert-manager for the certificate that goes into one of the cluster's Secrets.
func (s *Set) Certificate(role SecretRole, issuer v1alpha1.IssuerRef, profile pki.Profile) {
	name := s.IssuedName(role)
	s.certificate(name, issuer, profile, s.observed.Certificates[name].Metadata())
}

// AwaitCertificate counts a Certificate that another controller declares among the children whose metadata must be right.
func (s *Set) AwaitCertificate(role SecretRole, issuer v1alpha1.IssuerRef, profile pki.Profile, observed *mc.Meta) {
	count := len(s.children)
	s.certificate(s.IssuedName(role), issuer, profile, observed)
	s.children, s.slots = s.children[:count], s.slots[:count]
}

func (s *Set) certificate(name string, issuer v1alpha1.IssuerRef, profile pki.Profile, observed *mc.Meta) {
	issuer.Kind = cmp.Or(issuer.Kind, "Issuer")
	spec := certificateSpec{SecretName: name, CommonName: profile.CommonName, IssuerRef: issuer, Usages: []string{"digital signature", "client auth"}}
	if profile.Server {
		spec.Usages = append(spec.Usages, "server auth")
	}
	for _, host := range profile.Hosts {
		if net.ParseIP(host) != nil {
			spec.IPAddresses = append(spec.IPAddresses, host)
		} else {
			spec.DNSNames = append(spec.DNSNames, host)
		}
	}
	spec.Subject.Organizations = []string{"etcd"}
	spec.PrivateKey.Algorithm = "ECDSA"
	spec.SecretTemplate.Labels, spec.SecretTemplate.Annotations = s.metadata.merge(slotSecrets, own{}, observed)
	s.add(slotSecrets, object("cert-manager.io/v1", "Certificate", name, spec), own{}, observed)
}
