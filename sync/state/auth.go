package state

import (
	"fmt"
	"unicode/utf8"
)

const (
	passwordKey = "password"
	// maxPassword is bcrypt's limit.
	maxPassword = 72
)

// RootLogin is root's password, from the Secret that spec.auth names. Without auth it is the zero value.
type RootLogin struct {
	SecretName, Password string
	// Version tells that the password may have changed, and gives away nothing about it.
	Version string
	// Fault says why the password cannot be used. The other fields are then empty.
	Fault string
}

func readRootLogin(s *State) RootLogin {
	if !s.Spec.Auth.Enabled {
		return RootLogin{}
	}
	name := s.Spec.Auth.RootCredentialsSecretRef.Name
	secret := s.Related.Secrets[name]
	var fault string
	switch password := secret.Get(passwordKey); {
	case secret == nil:
		fault = fmt.Sprintf("Secret %s does not exist. Create it with the key %s.", name, passwordKey)
	case len(password) == 0 || len(password) > maxPassword || !utf8.Valid(password):
		fault = fmt.Sprintf("Secret %s needs a key %s with 1 to %d bytes of text.", name, passwordKey, maxPassword)
	case s.Certificates.Ready && !s.Certificates.HookIsRoot:
		// The hook never logs in by password, which would fail without quorum, just when it is needed most.
		fault = "The operator's client certificate must have the common name root, or auth would lock the hook out."
	default:
		version := secret.UID + "/" + secret.ResourceVersion
		return RootLogin{SecretName: name, Password: string(password), Version: version}
	}
	return RootLogin{Fault: fault}
}
