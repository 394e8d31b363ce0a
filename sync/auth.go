package sync

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"unicode/utf8"

	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
)

const (
	passwordKey = "password"
	// maxPassword is bcrypt's limit.
	maxPassword = 72
)

// rootPassword returns the Secret that spec.auth names, or what is wrong with it. Without auth it returns neither.
func (c *cluster) rootPassword() (secret *children.Secret, fault string) {
	if !c.Spec.Auth.Enabled {
		return nil, ""
	}
	name := c.Spec.Auth.RootCredentialsSecretRef.Name
	secret = c.related.Secrets[name]
	switch password := secret.Get(passwordKey); {
	case secret == nil:
		return nil, fmt.Sprintf("Secret %s does not exist. Create it with the key %s.", name, passwordKey)
	case len(password) == 0 || len(password) > maxPassword || !utf8.Valid(password):
		return nil, fmt.Sprintf("Secret %s needs a key %s with 1 to %d bytes of text.", name, passwordKey, maxPassword)
	case c.certificates.ready && !c.certificates.isRoot:
		// The hook never logs in by password, which would fail without quorum, just when it is needed most.
		return nil, "The operator's client certificate must have the common name root, or auth would lock the hook out."
	}
	return secret, ""
}

// credentialsVersion tells that the password may have changed, and gives away nothing about it.
func credentialsVersion(secret *children.Secret) string {
	return secret.UID + "/" + secret.ResourceVersion
}

// planTokenKey makes the key with which members sign login tokens, so that each accepts those of the others.
func (p *tlsPlanner) planTokenKey() {
	if !p.Spec.Auth.Enabled {
		return
	}
	if key := p.secret(children.TokenSecret).Get(children.TokenKey); len(key) > 0 {
		p.result.tokenKey = children.Digest(key)
	} else {
		p.result.writes[children.TokenSecret] = map[string]string{children.TokenKey: rand.Text() + rand.Text()}
	}
}

// tokenKeyChanged: etcd reads the key only as it starts.
func (c *cluster) tokenKeyChanged(m *member) bool {
	keyIsDue := c.Spec.Auth.Enabled && c.certificates.tokenKey == ""
	has := m.podNote(children.NoteTokenKey)
	// A roll that nobody asked for must not run into a patch's faults, so the first key waits for the upgrade.
	tooRisky := has == "" && isFaulty(m.podVersion())
	return !keyIsDue && !tooRisky && has != c.certificates.tokenKey
}

// deniedAdvice is for a cluster whose auth came with a snapshot, or was turned on by hand.
func (c *cluster) deniedAdvice() string {
	remedy := "Give the operator's client certificate the common name root"
	if c.Spec.TLS.Disabled {
		remedy = "That needs TLS. Restore into a cluster without tls.disabled"
	}
	anyMember := cmp.Or(c.first((*member).running), &member{name: "MEMBER"})
	return fmt.Sprintf("etcd has auth on, and the hook cannot log in as root. %s, or turn auth off with: "+
		"kubectl -n %s exec -it %s -- etcdctl --user root auth disable", remedy, c.Namespace, anyMember.name)
}

func (c *cluster) configureAuth() *step {
	secret, _ := c.rootPassword()
	switch {
	case secret != nil && c.Status.RootCredentials != credentialsVersion(secret):
		return call(etcd.Change{Kind: etcd.EnableAuth, Password: string(secret.Get(passwordKey))}, "ConfiguringAuth",
			"Requiring users, with root's password from Secret %s.", secret.Name)
	case !c.Spec.Auth.Enabled && c.Status.RootCredentials != "":
		// Auth that came with a snapshot, or that someone turned on by hand, is left alone.
		return call(etcd.Change{Kind: etcd.DisableAuth}, "ConfiguringAuth", "Turning auth off.")
	}
	return nil
}

// rootCredentials is the status after a step.
func (c *cluster) rootCredentials(step *step) string {
	switch {
	case step.done && step.change.Kind == etcd.EnableAuth:
		secret, _ := c.rootPassword()
		return credentialsVersion(secret)
	case step.done && step.change.Kind == etcd.DisableAuth:
		return ""
	default:
		return c.Status.RootCredentials
	}
}
