package sim

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children/naming"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
	"github.com/etcd-hook/etcd-hook/internal/pki"
	"github.com/etcd-hook/etcd-hook/metacontroller"
	"github.com/etcd-hook/etcd-hook/sync/access"
)

const userSecretPrefix = clusterName + "-user-"

// userOf returns "" for any other name than that of a user's Secret.
func userOf(secret string) string {
	if user, found := strings.CutPrefix(secret, userSecretPrefix); found {
		return user
	}
	return ""
}

// Declare adds a user to the spec, or replaces the one of that name.
func (w *World) Declare(user v1alpha1.User) {
	w.Edit(fmt.Sprintf("declares %s", metacontroller.Encode(user)), func(s *v1alpha1.ClusterSpec) {
		s.Auth.Enabled, s.Auth.Users = true, append(withoutUser(s.Auth.Users, user.Name), user)
	})
}

// Undeclare takes a user out of the spec.
func (w *World) Undeclare(name string) {
	w.Edit("no longer declares "+name, func(s *v1alpha1.ClusterSpec) { s.Auth.Users = withoutUser(s.Auth.Users, name) })
}

func withoutUser(users []v1alpha1.User, name string) []v1alpha1.User {
	return slices.DeleteFunc(users, func(user v1alpha1.User) bool { return user.Name == name })
}

// Tamper makes a change as an administrator would with etcdctl.
func (w *World) Tamper(change etcd.Change) {
	if w.auth.change(change) == nil {
		w.log("user", "runs %s by hand", strings.TrimSpace(string(change.Kind)+" "+change.User+" "+change.Role))
		w.auth.turnedOffByHand = w.auth.turnedOffByHand || change.Kind == etcd.DisableAuth
		w.auth.fromTheStart = w.auth.fromTheStart && !w.auth.turnedOffByHand
	}
}

// MakeByHand adds a user and a role of one name, which the hook must leave alone.
func (w *World) MakeByHand(name string) {
	w.Tamper(etcd.Change{Kind: etcd.AddUser, User: name, Password: "theirs"})
	w.Tamper(etcd.Change{Kind: etcd.AddRole, Role: name})
	w.auth.byHand[name] = true
}

// usersUnlikeSpec looks at the model of etcd and at the Secrets, and at what the hook says only last.
func (w *World) usersUnlikeSpec() string {
	store, spec, reason := &w.auth, w.spec.Auth, "Applied"
	if store.Enabled != spec.Enabled {
		return "auth is not on or off as specified"
	}
	declared := map[string]bool{v1alpha1.RootUser: true}
	for _, user := range spec.Users {
		if store.byHand[user.Name] {
			reason = "NameTaken"
		} else if complaint := w.userUnlikeSpec(user); complaint != "" {
			return user.Name + complaint
		}
		declared[user.Name] = true
	}
	for _, name := range slices.Concat(sorted(store.users), sorted(store.roles)) {
		if name = strings.TrimPrefix(name, access.RolePrefix); !declared[name] && !store.byHand[name] {
			return name + " is still in etcd"
		}
	}
	for _, name := range sorted(w.api.objects[kindSecret]) {
		if user := userOf(name); user != "" && !declared[user] {
			return name + " is still there"
		}
	}
	said := condition(w.status(), v1alpha1.AccessApplied)
	known := get[tree](w.status(), "access")
	isAtWork := known["unverified"] != nil || known["retrying"] != nil // The reason NameTaken hides that.
	isRight := said["reason"] == reason && known["revision"] == float64(store.Revision) && !isAtWork
	return unless(spec.Enabled && isRight || !spec.Enabled && said == nil, fmt.Sprint("the status says ", said))
}

func (w *World) userUnlikeSpec(user v1alpha1.User) string {
	role, secret := access.RolePrefix+user.Name, naming.SecretRole("user-"+user.Name)
	account, password := w.auth.users[user.Name], w.secretValue(secret, naming.PasswordKey)
	chain, commonName := w.secretValue(secret, "tls.crt"), user.Name
	if user.Login == v1alpha1.LoginPassword {
		commonName = ""
	}
	wanted, held := map[string]bool{}, map[string]bool{}
	for _, entry := range user.Access {
		keys := etcd.KeyRange{Key: entry.Key}
		if entry.Prefix != nil {
			keys = etcd.PrefixRange(*entry.Prefix)
		}
		wanted[fmt.Sprint(keys, entry.Mode != v1alpha1.Write, entry.Mode != v1alpha1.Read)] = true
	}
	for _, p := range w.auth.roles[role] {
		held[fmt.Sprint(p.KeyRange, p.Read, p.Write)] = true
	}
	switch client := (credentials{chain, w.secretValue(secret, naming.CAKey)}); {
	case account == nil || chain == "":
		return " does not exist, or has no Secret"
	case !slices.Equal(account.roles, []string{role}) || !maps.Equal(wanted, held):
		return " has other access"
	case account.password != password || (password == "") != (commonName != ""):
		return " has another password than its Secret"
	case pki.ParseBundle([]byte(chain))[0].Subject.CommonName != commonName:
		return " has a certificate for another way to log in"
	case !w.connects(client, w.processOf(w.raft.leader)):
		return " cannot connect"
	}
	visible := annotation(w.api.get(kindSecret, userSecretPrefix+user.Name), metacontroller.LastAppliedAnnotation) +
		string(metacontroller.Encode(w.status()))
	return unless(password == "" || !strings.Contains(visible, password), " has its password in sight")
}
