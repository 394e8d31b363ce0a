package etcd

// The calls that change users and roles. Each but EnableAuth raises the auth revision by one, and so makes every
// client with a token log in again.
const (
	EnableAuth  ChangeKind = "EnableAuth"
	DisableAuth ChangeKind = "DisableAuth"
	// AddUser without a Password makes a user that can never have one.
	AddUser          ChangeKind = "AddUser"
	DeleteUser       ChangeKind = "DeleteUser"
	SetPassword      ChangeKind = "SetPassword"
	AddRole          ChangeKind = "AddRole"
	DeleteRole       ChangeKind = "DeleteRole"
	GrantRole        ChangeKind = "GrantRole"
	RevokeRole       ChangeKind = "RevokeRole"
	GrantPermission  ChangeKind = "GrantPermission"
	RevokePermission ChangeKind = "RevokePermission"
)

// AuthState tells whether users and roles have changed.
type AuthState struct {
	Revision int64
	Enabled  bool
}

// AuthQuery says what to read of users and roles.
type AuthQuery struct {
	// Expected, if set, ends the query early if etcd is in another state.
	Expected *AuthState
	// Lists asks for the names of all users and roles. Accounts needs it.
	Lists    bool
	Accounts []AccountQuery
}

// AccountQuery asks about a user and about a role, and tries a password.
type AccountQuery struct{ User, Role, Password string }

// AuthView is what users and roles were at one revision.
type AuthView struct {
	AuthState
	// Users and Roles have every name, if Lists was asked for.
	Users, Roles map[string]bool
	// Accounts are by user.
	Accounts map[string]Account
}

// Account answers an AccountQuery. What does not exist is empty.
type Account struct {
	// Roles are the user's, and Permissions the role's.
	Roles       []string
	Permissions []Permission
	Login       LoginResult
}

// LoginResult says what came of trying a password.
type LoginResult int

// The results.
const (
	// NotTried is the result if the user does not exist, or auth is off.
	NotTried LoginResult = iota
	Accepted
	Rejected
	// Passwordless means that the user was made without a password.
	Passwordless
)

// Permission opens a range of keys.
type Permission struct {
	KeyRange
	Read, Write bool
}

// KeyRange is the one key Key if End is empty, and otherwise all from Key to before End.
type KeyRange struct{ Key, End string }

// PrefixRange returns the keys that begin with some UTF-8 text, in which no byte is 0xff.
func PrefixRange(prefix string) KeyRange {
	if prefix == "" {
		return KeyRange{"\x00", "\x00"} // To etcd, that is from the lowest key on, with no end.
	}
	end := []byte(prefix)
	end[len(end)-1]++
	return KeyRange{prefix, string(end)}
}
