package sim

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children/naming"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
	"github.com/etcd-hook/etcd-hook/sync/access"
)

func withAuth() v1alpha1.ClusterSpec {
	return v1alpha1.ClusterSpec{Version: "3.6.17", Auth: v1alpha1.Auth{Enabled: true}}
}

func reader(name, prefix string, login v1alpha1.Login) v1alpha1.User {
	return v1alpha1.User{Name: name, Login: login, Access: []v1alpha1.Access{{Prefix: &prefix, Mode: v1alpha1.Read}}}
}

func TestFlowsOfUsers(t *testing.T) {
	keepFlow(t, "users", withAuth(), func(w *World) {
		w.auth.fromTheStart = true
		for _, step := range []func(){
			func() { w.Declare(reader("app", "/", v1alpha1.LoginPassword)) },
			func() { w.Declare(reader("app", "/app/", v1alpha1.LoginPassword)) },
			func() { w.Tamper(etcd.Change{Kind: etcd.DeleteRole, Role: access.RolePrefix + "app"}) },
			func() { w.DeleteSecret("user-app") },
			func() { w.Declare(reader("app", "/app/", v1alpha1.LoginCertificate)) },
			func() { w.MakeByHand("old"); w.Declare(reader("old", "/", v1alpha1.LoginCertificate)) },
			func() { w.Undeclare("old"); w.Undeclare("app") },
			func() { w.Edit("admits plain text", func(s *v1alpha1.ClusterSpec) { s.Auth.PlainTextClients = true }) },
			func() { w.Edit("turns auth off", func(s *v1alpha1.ClusterSpec) { s.Auth = v1alpha1.Auth{} }) },
		} {
			step()
			w.Settle()
		}
	})
	keepFlow(t, "users-while-a-member-is-down", withAuth(), func(w *World) {
		w.Settle()
		w.noNode["demo-2"] = true
		w.KillPod("demo-2")
		w.SetOption(200)
		w.Declare(reader("app", "/", v1alpha1.LoginPassword))
		w.Wait(5 * time.Second)
		w.require(w.usersUnlikeSpec() == "", "the user waits for the member")
	})
}

// TestLateRequestsAboutUsers sends each request again once a user was narrowed, got a new password, and another left.
func TestLateRequestsAboutUsers(t *testing.T) {
	w := New(1, false, withAuth())
	var requests [][]byte
	w.controller.afterSync = func(parent *stored) { requests = append(requests, w.request(parent)) }
	err := w.Run(func() {
		w.Declare(reader("app", "/", v1alpha1.LoginPassword))
		w.Declare(reader("gone", "/", v1alpha1.LoginCertificate))
		w.Settle()
		w.Undeclare("gone")
		w.Declare(reader("app", "/app/", v1alpha1.LoginPassword))
		w.DeleteSecret("user-app")
		w.Settle()
		w.controller.replaying, w.controller.current = true, 0
		for _, request := range requests {
			w.call(request)
		}
	})
	if err != nil || len(requests) < 10 {
		t.Fatalf("%s\nafter %d requests: %v", w.Transcript(), len(requests), err)
	}
}

// TestUsers edits users in the spec and in etcd at random, under the everyday faults and those of members.
func TestUsers(t *testing.T) {
	for seed := range max(*seeds/16, 1) {
		t.Run(fmt.Sprint(*firstSeed+seed), func(t *testing.T) {
			t.Parallel()
			w := New(*firstSeed+seed, true, withAuth())
			err := w.Run(func() {
				w.auth.fromTheStart = true
				w.MakeByHand("theirs")
				for range 4 + w.random.IntN(16) {
					w.Wait(time.Duration(w.random.IntN(1+w.random.IntN(16))) * tick)
					w.editUsersAtRandom()
				}
				w.relent()
				w.until(w.unsettled)
				w.rough = false
				w.Settle()
			})
			if err != nil {
				t.Fatalf("%s\n%v", w.Transcript(), err)
			}
		})
	}
}

func (w *World) editUsersAtRandom() {
	name := pick(w, []string{"a", "b", "c"})
	role := access.RolePrefix + name
	// Deleting both its role and its Secret leaves no sign that a user is the hook's.
	hasRole := slices.Contains(sorted(w.auth.roles), role)
	hasSecret := w.api.get(kindSecret, userSecretPrefix+name) != nil
	switch edit := w.random.IntN(14); {
	case edit < 5:
		modes := []v1alpha1.AccessMode{v1alpha1.Read, v1alpha1.Write, v1alpha1.ReadWrite}
		user := reader(pick(w, []string{name, name, name, "theirs"}), pick(w, []string{"", "/a", "/b"}),
			pick(w, []v1alpha1.Login{v1alpha1.LoginCertificate, v1alpha1.LoginPassword}))
		user.Access[0].Mode = pick(w, modes)
		user.Access = append(user.Access, v1alpha1.Access{Key: "/a", Mode: pick(w, modes)})
		w.Declare(user)
	case edit < 7:
		w.Undeclare(name)
	case edit == 7 && hasRole && hasSecret:
		w.DeleteSecret(naming.SecretRole("user-" + name))
	case edit == 8 && hasSecret && w.unsettled() == "":
		w.Tamper(etcd.Change{Kind: etcd.DeleteRole, Role: role})
		w.until(w.unsettled)
	case edit < 11:
		everything := etcd.Permission{KeyRange: etcd.PrefixRange(""), Read: true, Write: true}
		w.Tamper(pick(w, []etcd.Change{
			{Kind: etcd.GrantPermission, Role: role, Permission: everything},
			{Kind: etcd.GrantRole, User: name, Role: "theirs"},
			{Kind: etcd.SetPassword, User: name, Password: "other"},
			{Kind: etcd.DeleteUser, User: name},
			{Kind: etcd.DisableAuth},
		}))
	case edit == 11 && w.signer() != "":
		w.RotateCA()
	default:
		w.strike()
	}
}
