package state

import (
	"slices"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children"
	"github.com/etcd-hook/etcd-hook/children/naming"
	"github.com/etcd-hook/etcd-hook/sync/access"
	"github.com/etcd-hook/etcd-hook/sync/certs"
)

func readRootLogin(s *State) access.RootLogin {
	source := s.Spec.Auth.RootCredentialsSecretRef
	switch {
	case !s.Spec.Auth.Enabled:
		return access.RootLogin{}
	case s.Certificates.Ready && !s.Certificates.HookIsRoot:
		// The hook never logs in by password, which would fail without quorum, just when it is needed most.
		return access.RootLogin{
			Fault: "The operator's client certificate must have the common name root, or auth would lock the hook out.",
		}
	case source == nil:
		return access.RootLogin{Version: access.ByCertificate}
	}
	secret := s.Related.Secrets[source.Name]
	password, fault := access.ReadPassword(source.Name, secret)
	if fault != "" {
		return access.RootLogin{Fault: fault}
	}
	return access.RootLogin{Password: password, Version: secret.UID + "/" + secret.ResourceVersion}
}

// AuthIsOn reports whether status shows that etcd requires users.
func (r *Request) AuthIsOn() bool { return r.Status.Access != nil && r.Status.Access.Enabled }

// findUserSecrets returns the users' own Secrets, by user.
func findUserSecrets(r *Request) (secrets map[string]*children.Secret) {
	for _, secret := range r.Children.Secrets {
		if user := children.UserOf(r.Names, secret); user != "" {
			if secrets == nil {
				secrets = map[string]*children.Secret{}
			}
			secrets[user] = secret
		}
	}
	return secrets
}

func (r *Request) certificateUsers() (users []certs.User) {
	for _, spec := range r.Spec.Auth.Users {
		user := certs.User{Name: spec.Name, ByPassword: spec.Login == v1alpha1.LoginPassword}
		if secret := r.userSecrets[spec.Name]; secret != nil {
			user.Data = secret.Data
		} else if !r.AuthIsOn() || slices.Contains(r.Status.Access.Taken, spec.Name) {
			continue
		}
		users = append(users, user)
	}
	return users
}

// AccessInputs returns what package access needs.
func (s *State) AccessInputs() access.Inputs {
	tokenSecret, _ := s.secret(naming.TokenSecret)
	in := access.Inputs{
		Names: s.Names, Now: s.Now, Spec: s.Spec.Auth, Status: s.Status.Access,
		JustEdited:      s.Status.ObservedGeneration != s.Generation,
		RootCredentials: s.Status.RootCredentials, Root: s.RootLogin,
		Secrets: s.userSecrets, Related: s.Related.Secrets, Certificates: s.Certificates.Users,
		ForeignCA: s.Certificates.ForeignClientCA, DigestKey: tokenSecret.Get(naming.TokenKey),
		CanAsk: s.Leader != nil && s.Certificates.Ready && s.DeletionTimestamp == nil && !s.Rebuilding(),
		Paused: s.Spec.Paused, PlainClients: s.All.Any(func(m *Member) bool { return m.PodRecord.Created.PlainProxy }),
	}
	if s.Leader != nil && s.Leader.Metrics != nil {
		in.Revision = s.Leader.Metrics.AuthRevision
	}
	return in
}
