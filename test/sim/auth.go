package sim

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/etcd-hook/etcd-hook/children/record"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
)

// authStore is etcd's users and roles.
type authStore struct {
	etcd.AuthState
	users map[string]*account
	roles map[string][]etcd.Permission
	// byHand has the users and roles that the hook did not make.
	byHand map[string]bool
	// fromTheStart says that the cluster was created with auth, and has had it since.
	fromTheStart, turnedOffByHand bool
	// changedBy numbers the request that made the last change. calls counts the hook's reads and changes.
	changedBy, calls int
}

// account has no password if it can never have one.
type account struct {
	password string
	roles    []string
}

func newAuthStore() authStore {
	return authStore{
		AuthState: etcd.AuthState{Revision: 1},
		users:     map[string]*account{}, roles: map[string][]etcd.Permission{}, byHand: map[string]bool{},
	}
}

func (c etcdClient) ReadAuth(
	_ context.Context, target etcd.Target, via etcd.Endpoint, query etcd.AuthQuery,
) (etcd.AuthView, error) {
	if c.auth.calls++; c.reach(target, via) == nil || c.raft.leader == nil || c.sometimes(0.05) {
		return etcd.AuthView{}, context.DeadlineExceeded
	}
	store := &c.auth
	view := etcd.AuthView{AuthState: store.AuthState}
	if !query.Lists || query.Expected != nil && *query.Expected != store.AuthState {
		return view, nil
	}
	view.Users, view.Roles, view.Accounts = map[string]bool{}, map[string]bool{}, map[string]etcd.Account{}
	for name := range store.users {
		view.Users[name] = true
	}
	for name := range store.roles {
		view.Roles[name] = true
	}
	for _, asked := range query.Accounts {
		answer := etcd.Account{Permissions: slices.Clone(store.roles[asked.Role])}
		if user := store.users[asked.User]; user != nil {
			answer.Roles, answer.Login = slices.Clone(user.roles), store.login(user, asked.Password)
		}
		view.Accounts[asked.User] = answer
	}
	return view, nil
}

func (s *authStore) login(user *account, password string) etcd.LoginResult {
	switch {
	case !s.Enabled:
		return etcd.NotTried
	case user.password == "":
		return etcd.Passwordless
	case user.password == password:
		return etcd.Accepted
	default:
		return etcd.Rejected
	}
}

// changeAuth is a change by the hook.
func (w *World) changeAuth(change etcd.Change) error {
	w.auth.calls++
	touchesRole := change.Kind != etcd.RevokeRole && w.auth.byHand[change.Role]
	w.require(!w.auth.byHand[change.User] && !touchesRole, "the hook changes what someone else has made")
	w.require(w.controller.current >= w.auth.changedBy, "an old request changes users after a newer one")
	for _, p := range w.pods {
		servesPlain := annotation(w.api.get(kindPod, p.name), record.PlainProxyKey) != ""
		w.require(change.Kind != etcd.DisableAuth || !servesPlain || w.lagging(kindPod) || w.controller.replaying,
			"auth is turned off while %s serves clients without TLS", p.name)
	}
	err := w.auth.change(change)
	if err == nil {
		w.auth.changedBy = w.controller.current
		w.log("etcd", "%s", strings.Join(strings.Fields(string(change.Kind)+" "+change.User+" "+change.Role), " "))
	}
	return err
}

var errRefused = errors.New("etcd refuses the change")

func (s *authStore) change(change etcd.Change) error {
	user := s.users[change.User]
	permissions, roleExists := s.roles[change.Role]
	sameRange := func(p etcd.Permission) bool { return p.KeyRange == change.Permission.KeyRange }
	withoutRole := func(user *account) {
		user.roles = slices.DeleteFunc(user.roles, func(role string) bool { return role == change.Role })
	}
	switch kind := change.Kind; {
	case kind == etcd.EnableAuth && s.users["root"] != nil && slices.Contains(s.users["root"].roles, "root"):
		s.Enabled = true
		return nil
	case kind == etcd.DisableAuth && s.Enabled:
		s.Enabled = false
	case kind == etcd.AddUser && user == nil:
		s.users[change.User] = &account{password: change.Password}
	case kind == etcd.DeleteUser && user != nil:
		delete(s.users, change.User)
	case kind == etcd.SetPassword && user != nil:
		if user.password != "" {
			user.password = change.Password
		}
	case kind == etcd.AddRole && !roleExists:
		s.roles[change.Role] = nil
	case kind == etcd.DeleteRole && roleExists:
		delete(s.roles, change.Role)
		for user := range maps.Values(s.users) {
			withoutRole(user)
		}
	case kind == etcd.GrantRole && user != nil && roleExists && !slices.Contains(user.roles, change.Role):
		user.roles = append(user.roles, change.Role)
	case kind == etcd.RevokeRole && user != nil && slices.Contains(user.roles, change.Role):
		withoutRole(user)
	case kind == etcd.GrantPermission && roleExists:
		// etcd looks only at the first permission with that key.
		first := slices.IndexFunc(permissions, func(p etcd.Permission) bool { return p.Key == change.Permission.Key })
		if first >= 0 && sameRange(permissions[first]) {
			permissions[first] = change.Permission
		} else {
			s.roles[change.Role] = append(permissions, change.Permission)
		}
	case kind == etcd.RevokePermission && slices.ContainsFunc(permissions, sameRange):
		s.roles[change.Role] = slices.DeleteFunc(permissions, sameRange)
	default:
		return errRefused
	}
	s.Revision++
	return nil
}
