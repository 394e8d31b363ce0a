package access

import (
	"cmp"
	"crypto/rand"
	"slices"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
)

const root = v1alpha1.RootUser

// rootChanges returns the calls that give root its password and its role, and that turn auth on.
//
// Without a password in the spec, root gets one that nobody keeps. etcd could never give one to a user that was made
// without, and does not let root be deleted.
func (in *Inputs) rootChanges(view *etcd.AuthView, credentials string) (changes []etcd.Change) {
	account, password := view.Accounts[root], in.Root.Password
	// It may be from an earlier spec, or have come with a snapshot.
	mayHaveOldPassword := password == "" && credentials != ByCertificate && account.Login != etcd.Passwordless
	switch {
	case !view.Users[root]:
		changes = append(changes, etcd.Change{Kind: etcd.AddUser, User: root, Password: cmp.Or(password, rand.Text())})
	case !view.Enabled, mayHaveOldPassword, password != "" && account.Login == etcd.Rejected:
		changes = append(changes, etcd.Change{
			Kind: etcd.SetPassword, User: root, Password: cmp.Or(password, rand.Text()), Random: password == "",
		})
	}
	if !view.Enabled && !view.Roles[root] {
		changes = append(changes, etcd.Change{Kind: etcd.AddRole, Role: root})
	}
	if !slices.Contains(account.Roles, root) {
		changes = append(changes, etcd.Change{Kind: etcd.GrantRole, User: root, Role: root})
	}
	if !view.Enabled {
		changes = append(changes, etcd.Change{Kind: etcd.EnableAuth})
	}
	return changes
}

// rootIsTaken reports whether someone else has made root in a way that can never have the password of the spec.
func (in *Inputs) rootIsTaken(view *etcd.AuthView) bool {
	return in.Root.Password != "" && view.Accounts[root].Login == etcd.Passwordless
}
