package children

import "github.com/etcd-hook/etcd-hook/children/metadata"

// ServiceAccount declares the identity of the cluster's Pods. None of them talks to the API server.
func (s *Set) ServiceAccount() {
	account := KindServiceAccount.object(s.ServiceAccountName(), nil)
	account.AutomountServiceAccountToken = new(false)
	s.add(metadata.ServiceAccount, account, metadata.Own{},
		s.observed.ServiceAccounts[s.ServiceAccountName()].Metadata())
}
