package pki

import (
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"
)

// Profile is what a certificate must say.
type Profile struct {
	// CommonName is a user name to etcd. If empty, any passes the check and none is issued.
	CommonName string
	// Hosts are DNS names, wildcards and IP addresses.
	Hosts          []string
	Server, Client bool
}

func (p Profile) usages() []x509.ExtKeyUsage {
	var usages []x509.ExtKeyUsage
	if p.Server {
		usages = append(usages, x509.ExtKeyUsageServerAuth)
	}
	if p.Client {
		usages = append(usages, x509.ExtKeyUsageClientAuth)
	}
	return usages
}

// Check returns the first way in which pair does not fit the profile at this time.
func (p Profile) Check(pair *Pair, now time.Time) error {
	leaf := pair.Leaf()
	switch {
	case now.After(leaf.NotAfter):
		return fmt.Errorf("it expired at %s", leaf.NotAfter.UTC().Format(time.RFC3339))
	case now.Before(leaf.NotBefore):
		return fmt.Errorf("it is not valid before %s", leaf.NotBefore.UTC().Format(time.RFC3339))
	case p.CommonName != "" && leaf.Subject.CommonName != p.CommonName:
		return fmt.Errorf("its common name must be %s", p.CommonName)
	}
	for _, host := range p.Hosts {
		if !covers(leaf, host) {
			return fmt.Errorf("it lacks the name %s", host)
		}
	}
	for _, usage := range p.usages() {
		if len(leaf.ExtKeyUsage) == 0 || slices.Contains(leaf.ExtKeyUsage, usage) ||
			slices.Contains(leaf.ExtKeyUsage, x509.ExtKeyUsageAny) {
			continue
		}
		if usage == x509.ExtKeyUsageServerAuth {
			return errors.New("it lacks the usage server auth")
		}
		return errors.New("it lacks the usage client auth")
	}
	return nil
}

// ValidHost reports whether a certificate that names host would be accepted for it.
func ValidHost(host string) bool {
	cert := &x509.Certificate{}
	addHosts(cert, host)
	return covers(cert, host)
}

func addHosts(cert *x509.Certificate, hosts ...string) {
	for _, host := range hosts {
		if ip := net.ParseIP(host); ip != nil {
			cert.IPAddresses = append(cert.IPAddresses, ip)
		} else {
			cert.DNSNames = append(cert.DNSNames, host)
		}
	}
}

func covers(cert *x509.Certificate, host string) bool {
	// Only a wildcard covers an underscore, which no member's name has.
	return cert.VerifyHostname(strings.Replace(host, "*", "any_member", 1)) == nil
}
