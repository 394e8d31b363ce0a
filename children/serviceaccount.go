package children

// ServiceAccount declares the identity of the cluster's Pods. None of them talks to the API server.
func (s *Set) ServiceAccount() {
	account := object("v1", "ServiceAccount", s.ServiceAccountName(), nil)
	account.AutomountServiceAccountToken = new(false)
	s.add(slotServiceAccount, account, own{}, s.observed.ServiceAccounts[s.ServiceAccountName()].Metadata())
}
