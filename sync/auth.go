package sync

import (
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
