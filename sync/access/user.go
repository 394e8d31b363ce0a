package access

import (
	"crypto/rand"
	"maps"
	"regexp"
	"slices"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/children/naming"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
)

// RolePrefix begins the name of each declared user's role. The hook makes the role before the user and deletes it after
// the user, so etcd itself tells which users are the hook's, also after a restore.
const RolePrefix = v1alpha1.Group + "/"

// madeUp matches what rand.Text returns.
var madeUp = regexp.MustCompile(`^[A-Z2-7]{26,}$`)

// user is a declared user, as it should be now.
type user struct {
	name        string
	permissions []etcd.Permission
	byPassword  bool
	// password is empty while none is known. Only one that is stored in a Secret is ever given to etcd.
	password string
	supplied bool
	// fault says why the supplied password cannot be used. The user then keeps the one that it has.
	fault  string
	secret *children.Secret
	digest string
}

func newUser(in *Inputs, spec v1alpha1.User) *user {
	u := &user{
		name: spec.Name, permissions: permissionsOf(spec.Access), byPassword: spec.Login == v1alpha1.LoginPassword,
		secret: in.Secrets[spec.Name],
	}
	if source := spec.PasswordSecretRef; u.byPassword && source != nil {
		u.supplied = true
		if u.password, u.fault = ReadPassword(source.Name, in.Related[source.Name]); in.isOwnSecret(source.Name) {
			u.password, u.fault = "", "The hook needs the name "+source.Name+" for a Secret of its own. Use another."
		}
	}
	if u.byPassword && u.password == "" {
		u.password, _ = ReadPassword("", u.secret)
	}
	u.digest = in.digest("user", u.name, u.permissions, u.byPassword, u.password)
	return u
}

func (in *Inputs) isOwnSecret(name string) bool {
	return slices.ContainsFunc(in.Spec.Users, func(u v1alpha1.User) bool {
		return in.Names.UserSecretName(u.Name) == name
	})
}

// permissionsOf joins the modes of entries that name the same keys, since etcd keeps one permission for each range.
func permissionsOf(entries []v1alpha1.Access) (permissions []etcd.Permission) {
	for _, entry := range entries {
		keys := etcd.KeyRange{Key: entry.Key}
		if entry.Prefix != nil {
			keys = etcd.PrefixRange(*entry.Prefix)
		}
		i := slices.IndexFunc(permissions, func(p etcd.Permission) bool { return p.KeyRange == keys })
		if i < 0 {
			i, permissions = len(permissions), append(permissions, etcd.Permission{KeyRange: keys})
		}
		p, both := &permissions[i], entry.Mode == v1alpha1.ReadWrite
		p.Read, p.Write = p.Read || both || entry.Mode == v1alpha1.Read, p.Write || both || entry.Mode == v1alpha1.Write
	}
	return permissions
}

func (u *user) role() string { return RolePrefix + u.name }

// isTaken reports whether someone else has made a user of this name. The Secret proves otherwise if only the role
// was deleted.
func (u *user) isTaken(view *etcd.AuthView) bool {
	return view.Users[u.name] && !view.Roles[u.role()] && u.secret == nil
}

// changes returns the calls that make etcd's user what it should be, in order.
func (u *user) changes(view *etcd.AuthView) (changes []etcd.Change) {
	account, exists := view.Accounts[u.name], view.Users[u.name]
	if !view.Roles[u.role()] {
		changes = append(changes, etcd.Change{Kind: etcd.AddRole, Role: u.role()})
	}
	changes = append(changes, u.permissionChanges(account.Permissions)...)

	loginIsKnown := !u.byPassword || u.password != ""
	if exists && loginIsKnown && u.byPassword == (account.Login == etcd.Passwordless) { // etcd cannot change that.
		changes = append(changes, etcd.Change{Kind: etcd.DeleteUser, User: u.name})
		account, exists = etcd.Account{}, false
	}
	if !exists && !loginIsKnown {
		return changes
	}
	if !exists {
		changes = append(changes, etcd.Change{Kind: etcd.AddUser, User: u.name, Password: u.password})
	}
	// etcd always takes its own, slow hash for a new user.
	random := !u.supplied && madeUp.MatchString(u.password)
	if u.password != "" && (account.Login == etcd.Rejected || !exists && random) {
		changes = append(changes, etcd.Change{
			Kind: etcd.SetPassword, User: u.name, Password: u.password, Random: random,
		})
	}
	if !slices.Contains(account.Roles, u.role()) {
		changes = append(changes, etcd.Change{Kind: etcd.GrantRole, User: u.name, Role: u.role()})
	}
	for _, role := range account.Roles {
		if role != u.role() {
			changes = append(changes, etcd.Change{Kind: etcd.RevokeRole, User: u.name, Role: role})
		}
	}
	return changes
}

// permissionChanges grants before it revokes, so that what both the old and the new access allow never fails.
func (u *user) permissionChanges(held []etcd.Permission) []etcd.Change {
	count := func(test func(etcd.Permission) bool) int {
		return len(slices.DeleteFunc(slices.Clone(held), func(p etcd.Permission) bool { return !test(p) }))
	}
	var changes []etcd.Change
	add := func(kind etcd.ChangeKind, p etcd.Permission) {
		if change := (etcd.Change{Kind: kind, Role: u.role(), Permission: p}); !slices.Contains(changes, change) {
			changes = append(changes, change)
		}
	}
	for _, wanted := range u.permissions {
		others := count(func(p etcd.Permission) bool { return p.KeyRange == wanted.KeyRange && p != wanted })
		if others == 0 && slices.Contains(held, wanted) {
			continue
		}
		// A grant replaces the mode of a range, unless another range begins at the same key. Then it may add a copy.
		if others > 0 && count(func(p etcd.Permission) bool { return p.Key == wanted.Key }) > 1 {
			add(etcd.RevokePermission, etcd.Permission{KeyRange: wanted.KeyRange})
		}
		add(etcd.GrantPermission, wanted)
	}
	for _, p := range held {
		sameKeys := func(wanted etcd.Permission) bool { return wanted.KeyRange == p.KeyRange }
		if !slices.ContainsFunc(u.permissions, sameKeys) {
			add(etcd.RevokePermission, etcd.Permission{KeyRange: p.KeyRange})
		}
	}
	return changes
}

// secretChanges returns the keys of its Secret that are to be written, given those of its certificate.
func (u *user) secretChanges(names naming.Names, certificate map[string]string) map[string]string {
	wanted := map[string]string{naming.EndpointKey: names.Endpoint(), naming.UsernameKey: u.name}
	if u.password != "" {
		wanted[naming.PasswordKey] = u.password
	} else if u.byPassword && !u.supplied {
		wanted[naming.PasswordKey] = rand.Text()
	}
	maps.DeleteFunc(wanted, func(key, value string) bool { return string(u.secret.Get(key)) == value })
	if maps.Copy(wanted, certificate); len(wanted) == 0 {
		return nil
	}
	return wanted
}
