package certs

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/etcd-hook/etcd-hook/children/naming"
	"github.com/etcd-hook/etcd-hook/internal/pki"
)

// planUsers gives each user what the Secret for applications has, with a certificate of its own. Where the members
// admit no client of the hook's CA, users get only the CAs to trust.
func (p *planner) planUsers(leaves []leaf, ca *pki.Authority) error {
	if len(p.Users) == 0 {
		return nil
	}
	cas := string(p.bundle(naming.RootSecret, leaves).PEM())
	shared := slices.IndexFunc(leaves, func(l leaf) bool { return l.role == naming.ClientSecret })
	p.result.Users, p.result.ForeignClientCA = map[string]map[string]string{}, shared < 0
	for _, user := range p.Users {
		contents := map[string]string{naming.CAKey: cas}
		if shared >= 0 {
			pair, err := p.userCertificate(leaves[shared].identity, user, ca)
			if err != nil {
				return err
			}
			if pair == nil {
				continue
			}
			contents[corev1.TLSCertKey] = string(pair.Chain.PEM())
			contents[corev1.TLSPrivateKeyKey] = string(pair.KeyPEM)
		}
		if cas != "" {
			maps.DeleteFunc(contents, func(key, value string) bool { return string(user.Data[key]) == value })
			p.result.Users[user.Name] = contents
		}
	}
	return nil
}

// userCertificate returns nil if there is none yet.
func (p *planner) userCertificate(id identity, user User, ca *pki.Authority) (*pki.Pair, error) {
	if !user.ByPassword { // The JSON gateway refuses a certificate with a name.
		id.profile.CommonName = user.Name
	}
	l, err := p.resolve(id, user.Data, ca)
	return p.choose(l), err
}

func (r *Result) writesForUsers() bool {
	for _, changes := range r.Users {
		if len(changes) > 0 {
			return true
		}
	}
	return false
}
