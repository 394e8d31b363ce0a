package sim

import (
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"

	corev1 "k8s.io/api/core/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children/naming"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
	"github.com/etcd-hook/etcd-hook/internal/must"
)

// etcd reads its CAs once, at start, and its own certificates at each handshake. The model takes the worst case, in
// which every connection must shake hands again at any moment. It verifies with crypto/x509, and not with the hook's
// code.

// trust has the CAs that a process was started with, in PEM.
type trust struct{ clients, peers string }

// credentials are a client's certificate chain and the CAs that it trusts, in PEM.
type credentials struct{ chain, cas string }

// handshake is one side's check of the other.
type handshake struct {
	chain, cas string
	usage      x509.ExtKeyUsage
}

// secretValue returns "" if the Secret or the key does not exist.
func (w *World) secretValue(role naming.SecretRole, key string) string {
	encoded := get[string](w.api.get(kindSecret, clusterName+"-"+string(role)), "data", key)
	return string(must.Get(base64.StdEncoding.DecodeString(encoded)))
}

func (w *World) mountedTrust() trust {
	return trust{w.secretValue(naming.ServerSecret, naming.CAKey), w.secretValue(naming.PeerSecret, naming.CAKey)}
}

// mountSecrets brings new certificates to the members. The kubelet keeps the files of a Secret that is deleted.
func (w *World) mountSecrets() {
	for _, role := range []naming.SecretRole{naming.ServerSecret, naming.PeerSecret} {
		if chain := w.secretValue(role, corev1.TLSCertKey); chain != "" {
			w.mounted[role] = chain
		}
	}
}

func (w *World) verifies(h handshake) bool {
	verified, known := w.handshakes[h]
	if !known {
		options := x509.VerifyOptions{
			Roots: x509.NewCertPool(), Intermediates: x509.NewCertPool(),
			CurrentTime: w.now, KeyUsages: []x509.ExtKeyUsage{h.usage},
		}
		options.Roots.AppendCertsFromPEM([]byte(h.cas))
		if leaf, rest := pem.Decode([]byte(h.chain)); leaf != nil {
			options.Intermediates.AppendCertsFromPEM(rest)
			_, err := must.Get(x509.ParseCertificate(leaf.Bytes)).Verify(options)
			verified = err == nil
		}
		w.handshakes[h] = verified
	}
	return verified
}

// acceptsPeers reports whether a process accepts the certificate that all members present to each other.
func (w *World) acceptsPeers(p *process) bool {
	peer := handshake{w.mounted[naming.PeerSecret], p.trust.peers, x509.ExtKeyUsageClientAuth}
	return w.spec.TLS.Disabled || w.verifies(peer)
}

// connects reports whether a client and a process accept each other.
func (w *World) connects(client credentials, p *process) bool {
	ofClient := handshake{client.chain, p.trust.clients, x509.ExtKeyUsageClientAuth}
	ofServer := handshake{w.mounted[naming.ServerSecret], client.cas, x509.ExtKeyUsageServerAuth}
	return w.spec.TLS.Disabled || w.verifies(ofClient) && w.verifies(ofServer)
}

func credentialsOf(target etcd.Target) credentials {
	if target.TLS == nil {
		return credentials{}
	}
	return credentials{string(target.TLS.Cert), string(target.TLS.CA)}
}

// StartApplication starts or restarts a client, which reads the client Secret only now.
func (w *World) StartApplication() {
	w.log("user", "starts the application")
	w.application = &credentials{
		w.secretValue(naming.ClientSecret, corev1.TLSCertKey), w.secretValue(naming.ClientSecret, naming.CAKey),
	}
}

func (w *World) checkApplication() {
	for _, name := range sorted(w.pods) {
		if p := w.pods[name].process; p != nil && w.application != nil {
			w.require(w.connects(*w.application, p), "the application and %s reject each other", name)
		}
	}
}

// DropCA gives the user's word that no application needs a CA any more.
func (w *World) DropCA(fingerprint string) {
	w.log("user", "drops a CA")
	w.annotate(v1alpha1.RequestDropCA, fingerprint)
}

// DeleteSecret deletes one of the cluster's own Secrets.
func (w *World) DeleteSecret(role naming.SecretRole) {
	w.log("fault", "Secret %s-%s is deleted", clusterName, role)
	w.delete(kindSecret, clusterName+"-"+string(role))
}

func (w *World) signer() string { return get[string](w.status(), "ca", "signer") }
