package access

import (
	"fmt"
	"time"
	"unicode/utf8"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/children/naming"
)

// Inputs is all that users and their Secrets depend on, besides etcd's answers.
type Inputs struct {
	Names naming.Names
	Now   time.Time
	Spec  v1alpha1.Auth
	// JustEdited says that this is the first sync of the present spec.
	JustEdited bool
	// Status and RootCredentials are from the last status.
	Status          *v1alpha1.AccessStatus
	RootCredentials string
	Root            RootLogin

	// Secrets has the users' own Secrets, by user, also of users that are no longer declared.
	Secrets map[string]*children.Secret
	// Related has the Secrets that passwordSecretRef may name.
	Related map[string]*children.Secret
	// Certificates has, by user, the keys of its Secret that package certs wants changed. It lacks a user whose
	// certificate cannot be issued yet.
	Certificates map[string]map[string]string
	// ForeignCA says that the members admit no client certificate that the hook could issue.
	ForeignCA bool
	// DigestKey keeps the digests in status from telling anything of a password. It is empty until it is observed.
	DigestKey []byte

	// CanAsk says that etcd has a leader that the hook may use.
	CanAsk bool
	// Revision is the auth revision in the leader's metrics, or 0 if they were not read.
	Revision int64
	// Paused keeps auth from being turned on or off, and PlainClients from being turned off.
	Paused, PlainClients bool
}

// ByCertificate is the Version of a RootLogin without a password.
const ByCertificate = "certificate"

// RootLogin is root's password, from the Secret that spec.auth names. Without auth it is the zero value.
type RootLogin struct {
	Password string
	// Version tells that the password may have changed, and gives away nothing about it.
	Version string
	// Fault says why auth cannot be turned on. The other fields are then empty.
	Fault string
}

// maxPassword is bcrypt's limit.
const maxPassword = 72

// ReadPassword returns the password in the Secret of this name, which may be nil, or else what is wrong with it.
func ReadPassword(name string, secret *children.Secret) (password, fault string) {
	switch value := secret.Get(naming.PasswordKey); {
	case secret == nil:
		return "", fmt.Sprintf("Secret %s does not exist. Create it with the key %s.", name, naming.PasswordKey)
	case len(value) == 0 || len(value) > maxPassword || !utf8.Valid(value):
		return "", fmt.Sprintf("Secret %s needs a key %s with 1 to %d bytes of text.",
			name, naming.PasswordKey, maxPassword)
	default:
		return string(value), ""
	}
}
