package certs

import (
	"net/url"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/children/naming"
	"github.com/etcd-hook/etcd-hook/internal/pki"
)

// identity is one certificate and key in one of the cluster's own Secrets.
//
// Pods only ever mount those Secrets. A user's certificate is copied in once it has been checked,
// so a Secret that is deleted, expired or wrong breaks nothing that runs.
type identity struct {
	role            naming.SecretRole
	certKey, keyKey string
	// verifier is the Secret whose ca.crt must vouch for it.
	verifier naming.SecretRole
	// profile is what is issued. needs is the least that a user's certificate must have.
	profile, needs pki.Profile

	// source is the user's Secret, or empty if it is self-issued. issuer, if set, fills that Secret.
	source string
	issuer *v1alpha1.IssuerRef
	// caSource is a second Secret whose ca.crt may vouch for it.
	caSource string
}

func identitiesOf(cluster *v1alpha1.EtcdCluster) []identity {
	exposure := Exposure{cluster.Spec.ClientService.Advertise, cluster.Status.LoadBalancerAddresses}
	return identitiesFor(naming.Of(cluster), cluster.Spec.TLS, cluster.Spec.Auth.Enabled, exposure)
}

func identitiesFor(names naming.Names, spec v1alpha1.TLS, auth bool, exposure Exposure) []identity {
	if spec.Disabled {
		return nil
	}
	in := func(role, verifier naming.SecretRole, profile, needs pki.Profile) identity {
		return identity{
			role: role, certKey: corev1.TLSCertKey, keyKey: corev1.TLSPrivateKeyKey, verifier: verifier,
			profile: profile, needs: needs,
		}
	}
	from := func(id *identity, secret *v1alpha1.NameRef, issuer *v1alpha1.IssuerRef) {
		if id.issuer = issuer; issuer != nil {
			id.source = names.IssuedName(id.role)
		} else if secret != nil {
			id.source = secret.Name
		}
	}
	var serverIssuer, rootIssuer, peerIssuer *v1alpha1.IssuerRef
	if manager := spec.Client.CertManager; manager != nil {
		serverIssuer, rootIssuer = &manager.ServerIssuerRef, manager.OperatorClientIssuerRef
	}
	if manager := spec.Peer.CertManager; manager != nil {
		peerIssuer = &manager.IssuerRef
	}

	extra, _ := extraHosts(spec)
	needed := append(names.ServerHosts(), extra...)
	if advertised, err := url.Parse(exposure.Advertised); err == nil && pki.ValidHost(advertised.Hostname()) {
		needed = append(needed, advertised.Hostname())
	}
	hosts := slices.Concat(needed, names.ShortHosts(), exposure.LoadBalancer)
	slices.Sort(hosts)
	server := in(naming.ServerSecret, naming.RootSecret,
		pki.Profile{Hosts: slices.Compact(hosts), Server: true}, pki.Profile{Hosts: needed, Server: true})
	from(&server, spec.Client.ServerSecretRef, serverIssuer)

	peerProfile := pki.Profile{Hosts: names.PeerHosts(), Server: true, Client: true}
	peer := in(naming.PeerSecret, naming.PeerSecret, peerProfile, peerProfile)
	from(&peer, spec.Peer.SecretRef, peerIssuer)

	// With no common name, a certificate is no user to etcd, and the JSON gateway accepts it.
	// With no host, it opens no peer port.
	anonymous := pki.Profile{Client: true}
	root := in(naming.RootSecret, naming.ServerSecret,
		pki.Profile{CommonName: v1alpha1.RootUser, Client: true}, anonymous)
	if auth {
		root.needs = root.profile
	}
	from(&root, spec.Client.OperatorClientSecretRef, rootIssuer)

	gateway := in(naming.ServerSecret, naming.ServerSecret, anonymous, anonymous)
	gateway.certKey, gateway.keyKey = naming.GatewayCertKey, naming.GatewayKeyKey
	if root.source == "" {
		return []identity{
			server, gateway, peer, root, in(naming.ClientSecret, naming.ServerSecret, anonymous, anonymous),
		}
	}
	// Clients are the user's to certify. No CA of the hook's is let in, unless it signs the server anyway.
	root.caSource, gateway.source = server.source, server.source
	return []identity{server, gateway, peer, root}
}

// extraHosts sorts out the names that no certificate can be valid for.
// The CRD refuses those, but a stored spec may have one.
func extraHosts(spec v1alpha1.TLS) (valid, invalid []string) {
	for _, host := range spec.ExtraSANs {
		if pki.ValidHost(host) {
			valid = append(valid, host)
		} else {
			invalid = append(invalid, host)
		}
	}
	return valid, invalid
}

// bundleOf returns the Secret whose ca.crt a role's Secret repeats.
func bundleOf(role naming.SecretRole) naming.SecretRole {
	if role == naming.ClientSecret {
		return naming.RootSecret
	}
	return role
}

// SourceNames lists the Secrets from which certificates are copied: the user's, and cert-manager's.
func SourceNames(cluster *v1alpha1.EtcdCluster) (names []string) {
	if spec := cluster.Spec.TLS; spec.Client == (v1alpha1.ClientTLS{}) && spec.Peer == (v1alpha1.PeerTLS{}) {
		return nil
	}
	for _, id := range identitiesOf(cluster) {
		if id.source != "" {
			names = append(names, id.source)
		}
	}
	return names
}

// Issued returns the certificates that cert-manager is to issue.
func Issued(cluster *v1alpha1.EtcdCluster) (issued []children.Certificate) {
	if spec := cluster.Spec.TLS; spec.Client.CertManager == nil && spec.Peer.CertManager == nil {
		return nil
	}
	for _, id := range identitiesOf(cluster) {
		if id.issuer != nil {
			issued = append(issued, children.Certificate{Name: id.source, Issuer: *id.issuer, Profile: id.profile})
		}
	}
	return issued
}
