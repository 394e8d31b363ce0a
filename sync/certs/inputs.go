package certs

import (
	"crypto/sha256"
	"time"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children/naming"
	"github.com/etcd-hook/etcd-hook/children/record"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
)

// Inputs is all that a cluster's Secrets depend on, besides the time. Cache takes all of it for its key, so a field
// that is added here can never be left out of that.
type Inputs struct {
	Names naming.Names
	TLS   v1alpha1.TLS
	Auth  bool
	// PlainClients says that the members have the proxy for clients without TLS.
	PlainClients bool
	Exposure     Exposure
	// Users are the declared users that have a Secret, or may get one.
	Users []User
	// CertManager says that the controller for cert-manager's Certificates is installed.
	CertManager bool
	// RotateCA and DropCA have the fingerprints that the user's requests name.
	RotateCA, DropCA []string
	// Serving says that the cluster has had a quorum, so applications may rely on its CAs.
	Serving bool
	// AwaitsAdoption says that an earlier cluster has left objects, so nothing may be written.
	AwaitsAdoption bool

	// Secrets has the cluster's own Secrets, as far as they exist.
	Secrets map[naming.SecretRole]Secret
	// Sources has the contents of the other Secrets that the spec names, by name.
	Sources map[string]Data
	// Trusts has what each member's Pod was started with.
	Trusts []record.Trust
}

// Exposure has the names by which clients reach the cluster from outside.
type Exposure struct {
	// Advertised is the URL that members give out. A user's own certificate must have its host too.
	Advertised string
	// LoadBalancer has that one's addresses, which nobody can know beforehand.
	LoadBalancer []string
}

// User is a declared user.
type User struct {
	Name string
	// ByPassword says that its certificate only opens the connection.
	ByPassword bool
	// Data is the contents of its Secret, or nil.
	Data Data
}

// Data is the contents of a Secret.
type Data map[string][]byte

// Secret is an object that has the name of one of the cluster's own Secrets.
type Secret struct {
	Owner Owner
	// Data is nil unless the Secret is the cluster's.
	Data Data
}

// Owner says whose a Secret is.
type Owner int

// The owners.
const (
	// Missing is the owner of a Secret that does not exist.
	Missing Owner = iota
	Child
	// Released means that it has the cluster's label, and is no child. It is used, but cannot be changed.
	Released
	// Foreign means that it merely has the name.
	Foreign
)

// Cache spares a cluster at rest the signature checks, which would cost more than the rest of its sync.
// It holds no key, and is good only for the same inputs, and for so short a time that no expiry is missed.
type Cache struct {
	key    [sha256.Size]byte
	until  time.Time
	result Result
}

// Plan returns what the function Plan does.
func (c *Cache) Plan(in Inputs, now time.Time) (Result, error) {
	if in.TLS.Disabled {
		return Plan(in, now)
	}
	key := mc.Checksum(in)
	if key == c.key && now.Before(c.until) {
		return c.result, nil
	}
	result, err := Plan(in, now)
	if err == nil && len(result.Writes) == 0 && !result.writesForUsers() && len(result.Problems) == 0 {
		*c = Cache{key, now.Add(10 * time.Minute), result}
	}
	return result, err
}
