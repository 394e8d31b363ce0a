package task

import "strings"

// The names of a member's ports. The peer Service has an SRV record for each.
const (
	ClientPortName  = "client"
	PeerPortName    = "peer"
	MetricsPortName = "metrics"
)

// Values of StateVariable.
const (
	StateNew      = "new"
	StateExisting = "existing"
)

// MemberOf returns the name of the member that has this host name.
func MemberOf(host string) string {
	name, _, _ := strings.Cut(host, ".")
	return name
}

// MemberAt returns the name of the member that has this URL.
func MemberAt(url string) string {
	_, host, _ := strings.Cut(url, "://")
	return MemberOf(host)
}
