package v1alpha1

// TLS says where certificates come from. Whatever names no Secret or issuer is self-issued.
//
// +kubebuilder:validation:XValidation:rule="!(has(self.disabled) && self.disabled && (has(self.client) || has(self.peer) || has(self.extraSANs)))",message="disabled cannot be combined with client, peer or extraSANs"
type TLS struct {
	// Plain text for clients and peers: any Pod that can reach the cluster can read and change it.
	// It cannot change later.
	// +optional
	Disabled bool `json:"disabled,omitempty"`

	// More DNS names or IP addresses for the server certificate.
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=253
	// +kubebuilder:validation:items:Pattern=`^((\*\.)?[A-Za-z0-9]([-A-Za-z0-9.]*[A-Za-z0-9])?|[0-9A-Fa-f]*:[0-9A-Fa-f:.]+)$`
	// +kubebuilder:validation:XValidation:optionalOldSelf=true,rule="oldSelf.hasValue() || self.all(h, (h.contains(':') ? isIP(h) : !h.contains('..') && !h.contains('.-')))",messageExpression="'%s is no DNS name or IP address: write it like etcd.example.com, *.example.com or ::1'.format([self.filter(h, !(h.contains(':') ? isIP(h) : !h.contains('..') && !h.contains('.-')))[0]])"
	// +kubebuilder:validation:XValidation:rule="self.all(h, (h.contains(':') ? isIP(h) : !h.contains('..') && !h.contains('.-')) || h in oldSelf)",messageExpression="'%s is no DNS name or IP address: write it like etcd.example.com, *.example.com or ::1'.format([self.filter(h, !(h.contains(':') ? isIP(h) : !h.contains('..') && !h.contains('.-')))[0]])"
	// +optional
	ExtraSANs []string `json:"extraSANs,omitempty"`

	// Certificates of the client port.
	// +optional
	Client ClientTLS `json:"client,omitzero"`

	// Certificates of the peer port.
	// +optional
	Peer PeerTLS `json:"peer,omitzero"`
}

// ClientTLS names your own certificates for the client port.
//
// +kubebuilder:validation:XValidation:rule="!has(self.certManager) || !(has(self.serverSecretRef) || has(self.operatorClientSecretRef))",message="use either certManager or Secret references, not both"
type ClientTLS struct {
	// A Secret with tls.crt, tls.key and ca.crt that the members serve.
	// +optional
	ServerSecretRef *NameRef `json:"serverSecretRef,omitempty"`

	// A Secret with tls.crt and tls.key that the hook presents; with auth, its CN must be root. Members then
	// admit clients of your CA, and you issue the applications' certificates yourself.
	// +optional
	OperatorClientSecretRef *NameRef `json:"operatorClientSecretRef,omitempty"`

	// Have cert-manager issue these certificates.
	// +optional
	CertManager *ClientCertManager `json:"certManager,omitempty"`
}

// ClientCertManager names the issuers for the client port.
type ClientCertManager struct {
	// Issues the certificate that the members serve.
	ServerIssuerRef IssuerRef `json:"serverIssuerRef"`

	// Issues the certificate that the hook presents. Members then admit clients of that issuer.
	// +optional
	OperatorClientIssuerRef *IssuerRef `json:"operatorClientIssuerRef,omitempty"`
}

// PeerTLS names your own certificate for the peer port.
//
// +kubebuilder:validation:XValidation:rule="!(has(self.secretRef) && has(self.certManager))",message="use either certManager or secretRef, not both"
type PeerTLS struct {
	// A Secret with tls.crt, tls.key and ca.crt, valid for server and client use.
	// +optional
	SecretRef *NameRef `json:"secretRef,omitempty"`

	// Have cert-manager issue this certificate.
	// +optional
	CertManager *PeerCertManager `json:"certManager,omitempty"`
}

// PeerCertManager names the issuer for the peer port.
type PeerCertManager struct {
	// Issues the certificate that members show each other.
	IssuerRef IssuerRef `json:"issuerRef"`
}

// IssuerRef names a cert-manager issuer. It must put its CA into ca.crt.
type IssuerRef struct {
	NameRef `json:",inline"`

	// Issuer or ClusterIssuer. Unset means Issuer.
	// +kubebuilder:validation:Enum=Issuer;ClusterIssuer
	// +optional
	Kind string `json:"kind,omitempty"`
}
