package certs

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/children/naming"
	"github.com/etcd-hook/etcd-hook/children/record"
	"github.com/etcd-hook/etcd-hook/sync/message"
)

// Result is what the rest of a sync needs to know of TLS.
type Result struct {
	// Kept lists the Secrets that stay as they are, and Writes has the new contents of the others.
	Kept   []naming.SecretRole
	Writes map[naming.SecretRole]map[string]string
	// Users has, by user, the keys of its Secret that must change.
	// It lacks a user whose certificate cannot be issued yet.
	Users map[string]map[string]string
	// ForeignClientCA says that users get no certificate, because the members would not admit it.
	ForeignClientCA bool

	// Ready says that a new Pod would find what it mounts. It would start with this Trust.
	Ready bool
	Trust record.Trust
	// Mounted is a digest of the certificates that members mount.
	Mounted string
	// TokenKey is a digest of the key that signs login tokens. It is empty without auth, and until the key is observed.
	TokenKey string
	// HookIsRoot says that the hook's client certificate has the common name root.
	HookIsRoot bool

	CA       *v1alpha1.CAStatus
	Expiry   map[naming.SecretRole]time.Time
	Problems []*message.Problem

	// These are the CAs that vouch for the installed certificates of the hook and of the peers.
	rootCAs, peerCAs []string
}

// accepts reports whether a member with this trust accepts one of the CAs, on the port that verifier is for.
func accepts(trust record.Trust, verifier naming.SecretRole, vouching []string) bool {
	trusted := trust.Client
	if verifier == naming.PeerSecret {
		trusted = trust.Peer
	}
	return slices.ContainsFunc(vouching, func(ca string) bool { return strings.Contains(trusted, ca) })
}

// LocksOut reports whether a member with this trust rejects the hook or its peers, and would not after a restart.
func (r *Result) LocksOut(trust record.Trust) bool {
	admits := func(t record.Trust) bool {
		return accepts(t, naming.ServerSecret, r.rootCAs) && accepts(t, naming.PeerSecret, r.peerCAs)
	}
	return r.Ready && admits(r.Trust) && !admits(trust)
}

// Declare adds the Secrets to an answer.
func (r *Result) Declare(set *children.Set) {
	for _, secret := range naming.Secrets {
		if r.Writes[secret.Role] != nil || slices.Contains(r.Kept, secret.Role) {
			set.Secret(secret, r.Writes[secret.Role])
		}
	}
}

// Preview returns the Result of a cluster that is up, without any key.
func Preview(cluster *v1alpha1.EtcdCluster) (r Result) {
	for _, id := range identitiesOf(cluster) {
		r.Kept = append(r.Kept, id.role)
		if id.source == "" {
			r.Kept = append(r.Kept, naming.CASecret)
		}
	}
	if cluster.Spec.Auth.Enabled {
		r.Kept, r.TokenKey = append(r.Kept, naming.TokenSecret), "DIGEST-OF-THE-KEY"
	}
	return r
}

// summarise says what a member would find in the Secrets as they are now.
func (p *planner) summarise(leaves []leaf) {
	r := &p.result
	r.Ready = true
	var mounted []byte
	for _, l := range leaves {
		if l.installed == nil || len(p.bundles[l.role]) == 0 {
			r.Ready = r.Ready && l.role == naming.ClientSecret // No member mounts that one.
			continue
		}
		if l.certKey == corev1.TLSCertKey {
			r.Expiry[l.role] = l.installed.Leaf().NotAfter
		}
		name := l.installed.Leaf().Subject.CommonName
		if p.PlainClients && l.certKey == naming.GatewayCertKey && name != "" {
			p.complain("Clients without TLS cannot use the JSON gateway, which refuses the common name %q of the "+
				"server's certificate. Issue it without one.", name)
		}
		mounted = append(mounted, l.installed.Leaf().Raw...)
		switch l.role {
		case naming.RootSecret:
			r.rootCAs = p.known.Vouching(l.installed).Fingerprints()
			r.HookIsRoot = name == v1alpha1.RootUser
		case naming.PeerSecret:
			r.peerCAs = p.known.Vouching(l.installed).Fingerprints()
		default:
		}
	}
	r.Mounted = children.Digest(mounted)
	r.Trust = record.Trust{
		Client: strings.Join(p.bundles[naming.ServerSecret].Fingerprints(), ","),
		Peer:   strings.Join(p.bundles[naming.PeerSecret].Fingerprints(), ","),
	}
}

// respectOwners drops the writes to Secrets that are not the hook's to change, and keeps its own in the answer.
func (p *planner) respectOwners(leaves []leaf) {
	r := &p.result
	for _, secret := range naming.Secrets {
		role, owner := secret.Role, p.Secrets[secret.Role].Owner
		if owner == Foreign && r.Writes[role] != nil {
			p.complain("Secret %s is someone else's, and the cluster needs that name. Rename one of them.",
				p.Names.SecretName(role))
		}
		if owner == Foreign || owner == Released || p.AwaitsAdoption {
			delete(r.Writes, role)
		}
		// Once the user certifies clients, the hook's certificate for applications opens nothing.
		used := role != naming.ClientSecret || slices.ContainsFunc(leaves, func(l leaf) bool { return l.role == role })
		if owner == Child && used {
			r.Kept = append(r.Kept, role)
		}
	}
}
