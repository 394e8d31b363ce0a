package sync

import (
	"context"
	"slices"
	"strings"
	"testing"

	"go.etcd.io/etcd/api/v3/authpb"
	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/server/v3/auth"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/internal/etcd"
	"github.com/etcd-hook/etcd-hook/internal/etcd/etcdtest"
	"github.com/etcd-hook/etcd-hook/internal/must"
	"github.com/etcd-hook/etcd-hook/sync/access"
	"github.com/etcd-hook/etcd-hook/sync/state"
)

// usersRig runs the work on users against a real etcd, and stores status and Secrets as Metacontroller would.
type usersRig struct {
	*testing.T
	access.Inputs
	hook  *Hook
	state *state.State
	store auth.AuthStore
}

func newUsersRig(t *testing.T) *usersRig {
	t.Parallel()
	member := etcdtest.New(t, "a")
	credentials, _ := member.Secure(t)
	return &usersRig{
		T: t, hook: &Hook{Config: Config{Etcd: etcd.NewClient()}}, store: member.Start(t).Server.AuthStore(),
		state: &state.State{
			Request: &state.Request{Target: etcd.Target{TLS: credentials}},
			Leader:  &state.Member{Endpoint: member.Endpoint},
		},
		Inputs: access.Inputs{
			Spec: v1alpha1.Auth{Enabled: true}, Root: access.RootLogin{Version: access.ByCertificate},
			Secrets: map[string]*children.Secret{}, Related: map[string]*children.Secret{},
			Certificates: map[string]map[string]string{"app": nil, "theirs": nil},
			DigestKey:    []byte("key"), CanAsk: true,
		},
	}
}

// settle wants AccessApplied to end with this reason, and etcd's users to stay as they are from then on.
func (r *usersRig) settle(reason string) {
	r.Helper()
	var result access.Result
	var revision uint64
	for sync := range 12 {
		if sync == 8 {
			revision = r.store.Revision()
		}
		plan := access.New(r.Inputs)
		result = plan.Result(r.hook.applyUsers(r.Context(), r.state, plan))
		before := r.Secrets
		r.Status, r.RootCredentials, r.Secrets = result.Status, result.RootCredentials, map[string]*children.Secret{}
		for _, secret := range result.Secrets {
			if r.Secrets[secret.User] = before[secret.User]; before[secret.User] == nil {
				r.Secrets[secret.User] = &children.Secret{Data: map[string][]byte{}}
			}
			for key, value := range secret.Changes {
				r.Secrets[secret.User].Data[key] = []byte(value)
			}
		}
	}
	if result.Condition.Reason != reason || r.store.Revision() != revision {
		r.Fatalf("from auth revision %d to %d, with %+v", revision, r.store.Revision(), result.Condition)
	}
}

// wantAccess takes, for each key, r if app may read it and w if it may write it.
func (r *usersRig) wantAccess(want map[string]string) {
	r.Helper()
	app := &auth.AuthInfo{Username: "app", Revision: r.store.Revision()}
	for key, modes := range want {
		reads := r.store.IsRangePermitted(app, []byte(key), nil) == nil
		writes := r.store.IsPutPermitted(app, []byte(key)) == nil
		if reads != strings.Contains(modes, "r") || writes != strings.Contains(modes, "w") {
			r.Errorf("%q: want %q, and it reads: %t, writes: %t", key, modes, reads, writes)
		}
	}
}

func (r *usersRig) wantLogin(user, password string, works bool) {
	r.Helper()
	if _, err := r.store.CheckPassword(user, password); works != (err == nil) {
		r.Errorf("logging in as %s: %v", user, err)
	}
}

func TestAccessIsExactlyAsDeclared(t *testing.T) {
	r := newUsersRig(t)
	const odd = "--a b\x00\n$(é"
	r.Spec.Users = []v1alpha1.User{{Name: "app", Access: []v1alpha1.Access{
		{Key: "/a", Mode: v1alpha1.Read}, {Prefix: new("/a"), Mode: v1alpha1.ReadWrite},
		{Prefix: new(odd), Mode: v1alpha1.Read}, {Prefix: new(odd), Mode: v1alpha1.Write},
	}}}
	r.settle("Applied")
	r.wantAccess(map[string]string{"/a": "rw", "/a\xff": "rw", "/b": "", odd + "x": "rw", "--a b": ""})

	// etcd does not replace the mode of the second of two ranges that begin at one key.
	r.Spec.Users[0].Access[1].Mode = v1alpha1.Read
	r.settle("Applied")
	r.wantAccess(map[string]string{"/a": "r", "/ab": "r"})

	must.Get(r.store.UserGrantRole(&pb.AuthUserGrantRoleRequest{User: "app", Role: "root"}))
	must.Get(r.store.RoleGrantPermission(&pb.AuthRoleGrantPermissionRequest{
		Name: access.RolePrefix + "app", Perm: &authpb.Permission{Key: []byte("/b")},
	}))
	r.settle("Applied")
	r.wantAccess(map[string]string{"/a": "r", "/b": ""})

	r.Spec.Users[0].Access = []v1alpha1.Access{{Prefix: new(""), Mode: v1alpha1.Read}}
	r.settle("Applied")
	r.wantAccess(map[string]string{"\x00": "r", "\xff\xff": "r"})
}

func TestPasswordsFollowTheSecrets(t *testing.T) {
	r := newUsersRig(t)
	r.Spec.Users = []v1alpha1.User{{Name: "app"}}
	r.settle("Applied")
	r.Spec.Users[0].Login = v1alpha1.LoginPassword
	r.settle("Applied")
	first := string(r.Secrets["app"].Get("password"))
	r.wantLogin("app", first, true)

	delete(r.Secrets, "app")
	r.settle("Applied")
	second := string(r.Secrets["app"].Get("password"))
	r.wantLogin("app", first, false)

	r.Spec.Users[0].PasswordSecretRef = &v1alpha1.NameRef{Name: "own"}
	r.settle("InvalidCredentials")
	r.wantLogin("app", second, true)
	r.Related["own"] = &children.Secret{Data: map[string][]byte{"password": []byte("mine\n")}}
	r.Root = access.RootLogin{Password: "root's", Version: "1"}
	r.settle("Applied")
	r.wantLogin("app", "mine\n", true)
	r.wantLogin("root", "root's", true)

	r.Spec.Users[0], r.Root = v1alpha1.User{Name: "app"}, access.RootLogin{Version: access.ByCertificate}
	r.settle("Applied")
	r.wantLogin("app", "mine\n", false)
	r.wantLogin("root", "root's", false)
	if r.Secrets["app"].Get("password") != nil {
		t.Error("the Secret still has a password")
	}
}

func TestRootLosesAPasswordThatCameWithASnapshot(t *testing.T) {
	r := newUsersRig(t)
	must.Get(r.store.UserAdd(&pb.AuthUserAddRequest{Name: "root", Password: "old"}))
	must.Get(r.store.UserGrantRole(&pb.AuthUserGrantRoleRequest{User: "root", Role: "root"}))
	must.Do(r.store.AuthEnable())
	r.settle("Applied")
	r.wantLogin("root", "old", false)
}

// slowLogins is an etcd that has time for only one password in each query.
type slowLogins struct{ Etcd }

func (s slowLogins) ReadAuth(
	ctx context.Context, target etcd.Target, via etcd.Endpoint, query etcd.AuthQuery,
) (etcd.AuthView, error) {
	lacksPassword := func(account etcd.AccountQuery) bool { return account.Password == "" }
	if len(slices.DeleteFunc(slices.Clone(query.Accounts), lacksPassword)) > 1 {
		return etcd.AuthView{}, context.DeadlineExceeded
	}
	return s.Etcd.ReadAuth(ctx, target, via, query)
}

func TestPasswordsLandOnAMemberWithLittleCPU(t *testing.T) {
	r := newUsersRig(t)
	r.hook.Etcd = slowLogins{r.hook.Etcd}
	r.Related["own"] = &children.Secret{Data: map[string][]byte{"password": []byte("mine")}}
	for _, name := range []string{"app", "theirs"} {
		r.Spec.Users = append(r.Spec.Users, v1alpha1.User{
			Name: name, Login: v1alpha1.LoginPassword, PasswordSecretRef: &v1alpha1.NameRef{Name: "own"},
		})
	}
	r.settle("Applied")
	r.wantLogin("theirs", "mine", true)
}

func TestAUserThatWasMadeByHandIsLeftAlone(t *testing.T) {
	r := newUsersRig(t)
	must.Get(r.store.UserAdd(&pb.AuthUserAddRequest{Name: "theirs", Password: "kept"}))
	r.Spec.Users = []v1alpha1.User{{Name: "theirs"}, {Name: "app"}}
	if r.settle("NameTaken"); r.Secrets["theirs"] != nil || r.Secrets["app"] == nil {
		t.Errorf("the Secrets are %v", r.Secrets)
	}
	r.Spec.Users = nil
	r.settle("Applied")
	users, roles := must.Get(r.store.UserList(nil)).Users, must.Get(r.store.RoleList(nil)).Roles
	if got := strings.Join(append(users, roles...), " "); got != "root theirs root" || len(r.Secrets) > 0 {
		t.Errorf("the users and roles are %s, and the Secrets %v", got, r.Secrets)
	}
	r.wantLogin("theirs", "kept", true)
}
