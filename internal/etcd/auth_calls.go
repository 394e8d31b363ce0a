package etcd

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"go.etcd.io/etcd/api/v3/authpb"
	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	"golang.org/x/crypto/bcrypt"
	"golang.org/x/sync/errgroup"
)

var errAuthChanged = errors.New("someone changed a user or a role while they were read")

// ReadAuth reads users and roles through via. etcd puts each of these reads into its raft log.
func (c *Client) ReadAuth(ctx context.Context, target Target, via Endpoint, query AuthQuery) (AuthView, error) {
	link, err := c.link(target, via)
	if err != nil {
		return AuthView{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, changeTimeout)
	defer cancel()
	view, err := readAuth(ctx, pb.NewAuthClient(link), query)
	return view, rpctypes.Error(err)
}

func readAuth(ctx context.Context, auth pb.AuthClient, query AuthQuery) (view AuthView, err error) {
	view.AuthState, err = readAuthState(ctx, auth)
	unexpected := query.Expected != nil && view.AuthState != *query.Expected
	if err != nil || unexpected || !query.Lists {
		return view, err
	}
	users, err := auth.UserList(ctx, &pb.AuthUserListRequest{})
	if err != nil {
		return view, err
	}
	roles, err := auth.RoleList(ctx, &pb.AuthRoleListRequest{})
	if err != nil {
		return view, err
	}
	view.Users, view.Roles = setOf(users.Users), setOf(roles.Roles)

	accounts := make([]Account, len(query.Accounts))
	var reading errgroup.Group
	for i, asked := range query.Accounts {
		reading.Go(func() (err error) {
			accounts[i], err = readAccount(ctx, auth, &view, asked)
			return err
		})
	}
	if err := reading.Wait(); err != nil {
		return view, err
	}
	view.Accounts = make(map[string]Account, len(accounts))
	for i, asked := range query.Accounts {
		view.Accounts[asked.User] = accounts[i]
	}
	after, err := readAuthState(ctx, auth)
	if err == nil && after != view.AuthState {
		err = errAuthChanged
	}
	return view, err
}

func readAuthState(ctx context.Context, auth pb.AuthClient) (AuthState, error) {
	status, err := auth.AuthStatus(ctx, &pb.AuthStatusRequest{})
	return AuthState{Revision: int64(status.GetAuthRevision()), Enabled: status.GetEnabled()}, err
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}

func readAccount(ctx context.Context, auth pb.AuthClient, view *AuthView, asked AccountQuery) (a Account, err error) {
	if view.Roles[asked.Role] {
		role, err := auth.RoleGet(ctx, &pb.AuthRoleGetRequest{Role: asked.Role})
		if err != nil {
			return a, err
		}
		for _, p := range role.Perm {
			a.Permissions = append(a.Permissions, Permission{
				KeyRange{string(p.Key), string(p.RangeEnd)},
				p.PermType != authpb.Permission_WRITE, p.PermType != authpb.Permission_READ,
			})
		}
	}
	if !view.Users[asked.User] {
		return a, nil
	}
	user, err := auth.UserGet(ctx, &pb.AuthUserGetRequest{Name: asked.User})
	if a.Roles = user.GetRoles(); err != nil || !view.Enabled {
		return a, err
	}
	// Only a login tells whether a password is right, or whether the user can have one.
	switch _, err := auth.Authenticate(ctx, &pb.AuthenticateRequest{Name: asked.User, Password: asked.Password}); {
	case err == nil:
		a.Login = Accepted
	case errors.Is(rpctypes.Error(err), rpctypes.ErrAuthFailed):
		a.Login = Rejected
	case strings.Contains(err.Error(), "no password user"): // This error has no code of its own.
		a.Login = Passwordless
	default:
		return a, err
	}
	return a, nil
}

func applyAuth(ctx context.Context, auth pb.AuthClient, change Change) (err error) {
	user, role, keys := change.User, change.Role, change.Permission.KeyRange
	switch change.Kind {
	case EnableAuth:
		_, err = auth.AuthEnable(ctx, &pb.AuthEnableRequest{})
	case DisableAuth:
		_, err = auth.AuthDisable(ctx, &pb.AuthDisableRequest{})
	case AddUser:
		_, err = auth.UserAdd(ctx, &pb.AuthUserAddRequest{
			Name: user, Password: change.Password, Options: &authpb.UserAddOptions{NoPassword: change.Password == ""},
		})
	case DeleteUser:
		_, err = auth.UserDelete(ctx, &pb.AuthUserDeleteRequest{Name: user})
	case SetPassword:
		err = setPassword(ctx, auth, change)
	case AddRole:
		_, err = auth.RoleAdd(ctx, &pb.AuthRoleAddRequest{Name: role})
	case DeleteRole:
		_, err = auth.RoleDelete(ctx, &pb.AuthRoleDeleteRequest{Role: role})
	case GrantRole:
		_, err = auth.UserGrantRole(ctx, &pb.AuthUserGrantRoleRequest{User: user, Role: role})
	case RevokeRole:
		_, err = auth.UserRevokeRole(ctx, &pb.AuthUserRevokeRoleRequest{Name: user, Role: role})
	case GrantPermission:
		_, err = auth.RoleGrantPermission(ctx, &pb.AuthRoleGrantPermissionRequest{Name: role, Perm: &authpb.Permission{
			PermType: permissionType(change.Permission), Key: []byte(keys.Key), RangeEnd: []byte(keys.End),
		}})
	case RevokePermission:
		_, err = auth.RoleRevokePermission(ctx, &pb.AuthRoleRevokePermissionRequest{
			Role: role, Key: []byte(keys.Key), RangeEnd: []byte(keys.End),
		})
	default:
		err = fmt.Errorf("unknown change %q", change.Kind)
	}
	return err
}

// setPassword gives a random password the cheapest hash. etcd's own costs a member some 60 ms of CPU at every login,
// and all clients log in again after each change to a user.
func setPassword(ctx context.Context, auth pb.AuthClient, change Change) error {
	request := &pb.AuthUserChangePasswordRequest{Name: change.User, Password: change.Password}
	if change.Random {
		hash, err := bcrypt.GenerateFromPassword([]byte(change.Password), bcrypt.MinCost)
		if err != nil {
			return err
		}
		request.Password, request.HashedPassword = "", base64.StdEncoding.EncodeToString(hash)
	}
	_, err := auth.UserChangePassword(ctx, request)
	return err
}

func permissionType(p Permission) authpb.Permission_Type {
	switch {
	case p.Read && p.Write:
		return authpb.Permission_READWRITE
	case p.Write:
		return authpb.Permission_WRITE
	default:
		return authpb.Permission_READ
	}
}
