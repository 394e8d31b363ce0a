package sync

import (
	"crypto/sha256"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
)

// certificates is what the rest of a sync needs to know of TLS.
type certificates struct {
	// kept lists the Secrets that stay as they are, and writes has the new contents of the others.
	kept   []children.SecretRole
	writes map[children.SecretRole]map[string]string

	// ready says that a new Pod would find what it mounts. It would start with this trust, and these leaves.
	ready  bool
	trust  trust
	leaves string
	// tokenKey is a digest of the key that signs login tokens. It is empty without auth, and until the key is observed.
	tokenKey string
	// The CAs that vouch for the installed certificates of the hook and of the peers.
	rootCAs, peerCAs []string
	isRoot           bool

	ca       *v1alpha1.CAStatus
	expiry   map[children.SecretRole]time.Time
	problems []*problem
}

func newCertificates() certificates {
	return certificates{writes: map[children.SecretRole]map[string]string{}, expiry: map[children.SecretRole]time.Time{}}
}

// trust is the CAs that a member accepts on each port, as fingerprints joined by commas.
type trust struct{ client, peer string }

func (m *member) trust() trust {
	return trust{m.podNote(children.NoteClientTrust), m.podNote(children.NotePeerTrust)}
}

func (t trust) accepts(verifier children.SecretRole, vouching []string) bool {
	trusted := t.client
	if verifier == children.PeerSecret {
		trusted = t.peer
	}
	return slices.ContainsFunc(vouching, func(ca string) bool { return strings.Contains(trusted, ca) })
}

// locksOut reports whether a member with this trust rejects the hook or its peers, and would not after a restart.
func (c certificates) locksOut(t trust) bool {
	admits := func(t trust) bool {
		return t.accepts(children.ServerSecret, c.rootCAs) && t.accepts(children.PeerSecret, c.peerCAs)
	}
	return c.ready && admits(c.trust) && !admits(t)
}

func (c *cluster) podTrusts() []trust {
	var trusts []trust
	for _, name := range sortedKeys(c.have.Pods) {
		if _, isMember := c.MemberNumber(name); isMember {
			trusts = append(trusts, (&member{pod: c.have.Pods[name]}).trust())
		}
	}
	return trusts
}

func (p *tlsPlanner) summarise(leaves []leaf) {
	r := &p.result
	r.ready = true
	var mounted []byte
	for _, l := range leaves {
		if l.installed == nil || len(p.bundles[l.role]) == 0 {
			r.ready = r.ready && l.role == children.ClientSecret // No member mounts that one.
			continue
		}
		if l.certKey == corev1.TLSCertKey {
			r.expiry[l.role] = l.installed.Leaf().NotAfter
		}
		mounted = append(mounted, l.installed.Leaf().Raw...)
		switch l.role {
		case children.RootSecret:
			r.rootCAs, r.isRoot = p.known.Vouching(l.installed).Fingerprints(), l.installed.Leaf().Subject.CommonName == "root"
		case children.PeerSecret:
			r.peerCAs = p.known.Vouching(l.installed).Fingerprints()
		default:
		}
	}
	r.leaves = children.Digest(mounted)
	r.trust = trust{strings.Join(p.bundles[children.ServerSecret].Fingerprints(), ","), strings.Join(p.bundles[children.PeerSecret].Fingerprints(), ",")}

	for _, role := range children.SecretRoles {
		owned := p.have.Secrets[p.SecretName(role)] != nil
		taken := !owned && p.related.Secrets[p.SecretName(role)] != nil
		if taken && p.secret(role) == nil && r.writes[role] != nil {
			p.complain("Secret %s is someone else's, and the cluster needs that name. Rename one of them.", p.SecretName(role))
		}
		if taken || p.awaitsAdoption() {
			delete(r.writes, role)
		}
		// Once the user certifies clients, the hook's certificate for applications opens nothing.
		used := role != children.ClientSecret || slices.ContainsFunc(leaves, func(l leaf) bool { return l.role == role })
		if owned && used {
			r.kept = append(r.kept, role)
		}
	}
}

func (c certificates) declare(set *children.Set) {
	for _, role := range children.SecretRoles {
		if c.writes[role] != nil || slices.Contains(c.kept, role) {
			set.Secret(role, c.writes[role])
		}
	}
}

// certificateMemo spares a cluster at rest the signature checks, which would cost more than the rest of its sync.
// It holds no key, and is good only for the same inputs, and for so short a time that no expiry is missed.
type certificateMemo struct {
	inputs [sha256.Size]byte
	until  time.Time
	result certificates
}

func (memo *certificateMemo) plan(c *cluster) (certificates, error) {
	if c.Spec.TLS.Disabled {
		return certificates{ready: true}, nil
	}
	inputs := c.certificateInputs()
	if inputs == memo.inputs && c.now.Before(memo.until) {
		return memo.result, nil
	}
	result, err := c.planCertificates()
	if err == nil && len(result.writes) == 0 && len(result.problems) == 0 {
		*memo = certificateMemo{inputs, c.now.Add(10 * time.Minute), result}
	}
	return result, err
}

func (c *cluster) certificateInputs() [sha256.Size]byte {
	hash := sha256.New()
	hash.Write(mc.Encode([]any{
		c.Domain, c.Spec.TLS, c.Spec.Auth, c.Annotations[v1alpha1.RequestRotateCA], c.Annotations[v1alpha1.RequestDropCA],
		formationRecorded(&c.Status), c.awaitsAdoption(), c.strays.objects, sortedKeys(c.have.Secrets),
	}))
	for _, t := range c.podTrusts() {
		hash.Write([]byte(t.client + ";" + t.peer + ";"))
	}
	for _, group := range []mc.Group[*children.Secret]{c.have.Secrets, c.related.Secrets} {
		for _, name := range sortedKeys(group) {
			for _, key := range sortedKeys(group[name].Data) {
				hash.Write([]byte(name + "/" + key))
				hash.Write(group[name].Data[key])
			}
		}
	}
	return [sha256.Size]byte(hash.Sum(nil))
}
