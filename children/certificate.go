package children

import (
	"cmp"
	"net"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children/metadata"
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

// Certificate asks cert-manager for a certificate that goes into one of the cluster's Secrets.
type Certificate struct {
	// Name is also that of the Secret which cert-manager fills.
	Name    string
	Issuer  v1alpha1.IssuerRef
	Profile pki.Profile
}

// Certificate declares a Certificate.
func (s *Set) Certificate(wanted Certificate) {
	s.certificate(wanted, s.observed.Certificates[wanted.Name].Metadata())
}

// AwaitCertificate counts a Certificate that another controller declares among the children whose metadata must be
// right.
func (s *Set) AwaitCertificate(wanted Certificate, observed *mc.Meta) {
	count := len(s.children)
	s.certificate(wanted, observed)
	s.children, s.scopes = s.children[:count], s.scopes[:count]
}

func (s *Set) certificate(wanted Certificate, observed *mc.Meta) {
	name, issuer, profile := wanted.Name, wanted.Issuer, wanted.Profile
	issuer.Kind = cmp.Or(issuer.Kind, "Issuer")
	spec := certificateSpec{
		SecretName: name, CommonName: profile.CommonName, IssuerRef: issuer,
		Usages: []string{"digital signature", "client auth"},
	}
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
	template := &spec.SecretTemplate
	template.Labels, template.Annotations = s.metadata.Merge(metadata.Secrets, metadata.Own{}, observed)
	s.add(metadata.Secrets, KindCertificate.object(name, spec), metadata.Own{}, observed)
}
