package v1alpha1

// RootUser is etcd's administrator, and the name of its role. The hook acts as this user.
const RootUser = "root"

// MaxUsers is the CRD's limit for Auth.Users.
const MaxUsers = 256

// Auth turns on etcd's users and roles.
//
// +kubebuilder:validation:XValidation:rule="(has(self.enabled) && self.enabled) || !has(self.users) || size(self.users) == 0",message="users needs enabled: without auth, every user could reach every key"
// +kubebuilder:validation:XValidation:rule="(has(self.enabled) && self.enabled) || !(has(self.plainTextClients) && self.plainTextClients)",message="plainTextClients needs enabled: a password is all that protects that port"
type Auth struct {
	// Require a user for every request.
	// Turning it on restarts the members, one at a time, so that they share login tokens.
	// +optional
	Enabled bool `json:"enabled,omitempty"`

	// A Secret whose key password is root's password. Changing it changes the password in etcd.
	// Without it, root logs in only with its certificate.
	// +optional
	RootCredentialsSecretRef *NameRef `json:"rootCredentialsSecretRef,omitempty"`

	// Adds the Service CLUSTER-plain, for clients that have a password and no certificate.
	// Their passwords and data cross the network unencrypted. Changing this restarts the members, one at a time.
	// +optional
	PlainTextClients bool `json:"plainTextClients,omitempty"`

	// The users that the hook keeps in etcd. Each gets the Secret CLUSTER-user-NAME. Edits restart nothing.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=256
	// +optional
	Users []User `json:"users,omitempty"`
}

// User is an application's account in etcd.
//
// +kubebuilder:validation:XValidation:rule="!has(self.passwordSecretRef) || (has(self.login) && self.login == 'Password')",message="passwordSecretRef needs login: Password"
type User struct {
	// The name in etcd: lower-case letters, digits, hyphens and dots, since it is part of the Secret's name.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`
	// +kubebuilder:validation:XValidation:rule="self != 'root'",message="root is the hook's own user: choose another name"
	Name string `json:"name"`

	// How the user logs in: Certificate or Password. Unset means Certificate.
	// etcd's JSON gateway takes only a password.
	// +kubebuilder:validation:Enum=Certificate;Password
	// +optional
	Login Login `json:"login,omitempty"`

	// A Secret whose key password is the user's password. Without it, the hook makes one up.
	// +optional
	PasswordSecretRef *NameRef `json:"passwordSecretRef,omitempty"`

	// The keys that the user may reach.
	// +kubebuilder:validation:MaxItems=32
	// +optional
	Access []Access `json:"access,omitempty"`

	// Labels and annotations for this user's Secret alone. They override those of additionalMetadata.secrets.
	// +optional
	SecretMetadata UserMetadata `json:"secretMetadata,omitzero"`
}

// Login is a way to log in.
type Login string

// The ways to log in.
const (
	LoginCertificate Login = "Certificate"
	LoginPassword    Login = "Password"
)

// Access opens one key, or all keys with a prefix.
//
// +kubebuilder:validation:XValidation:rule="has(self.key) != has(self.prefix)",message="set exactly one of key and prefix"
type Access struct {
	// One key.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=512
	// +optional
	Key string `json:"key,omitempty"`

	// All keys that begin with this text, so /app also opens /apple. The empty prefix opens every key.
	// +kubebuilder:validation:MaxLength=512
	// +optional
	Prefix *string `json:"prefix,omitempty"`

	// Read, Write or ReadWrite.
	// +kubebuilder:validation:Enum=Read;Write;ReadWrite
	Mode AccessMode `json:"mode"`
}

// AccessMode says what may be done with a key.
type AccessMode string

// The modes.
const (
	Read      AccessMode = "Read"
	Write     AccessMode = "Write"
	ReadWrite AccessMode = "ReadWrite"
)

// UserMetadata is Metadata with lower limits. The hook checks its keys, since the API server could not afford to for
// every user.
type UserMetadata struct {
	// Labels.
	// +kubebuilder:validation:MaxProperties=32
	// +optional
	Labels map[string]LabelValue `json:"labels,omitempty"`

	// Annotations.
	// +kubebuilder:validation:MaxProperties=32
	// +optional
	Annotations map[string]AnnotationValue `json:"annotations,omitempty"`
}

// AccessStatus is what the hook knows of etcd's users. It spares etcd a check of each user at every sync.
type AccessStatus struct {
	// The revision of etcd's users and roles that the other fields describe.
	// +optional
	Revision int64 `json:"revision,omitempty"`

	// Whether etcd had auth on.
	// +optional
	Enabled bool `json:"enabled,omitempty"`

	// A digest for each user that was found as declared, separated by spaces. They tell nothing of a password.
	// +optional
	Verified string `json:"verified,omitempty"`

	// The same for the users that must be checked again, because someone else has changed a user or a role since.
	// +optional
	Unverified string `json:"unverified,omitempty"`

	// Whether a call has failed since the present work began. Passwords are then checked one at a time.
	// +optional
	Retrying bool `json:"retrying,omitempty"`

	// Declared names that belong to users whom someone else has made.
	// +optional
	Taken []string `json:"taken,omitempty"`
}
