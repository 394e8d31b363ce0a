// Package etcd observes and changes one etcd cluster through its members' Pod addresses.
package etcd

import (
	"errors"
	"strconv"
)

// ID is a member or cluster ID. It is written in hexadecimal, as etcdctl does.
type ID uint64

func (id ID) String() string {
	if id == 0 {
		return ""
	}
	return strconv.FormatUint(uint64(id), 16)
}

// Target says how to reach a cluster, and how to recognise it: Pod addresses get reused.
type Target struct {
	// ClusterID is empty until it is known.
	ClusterID string
	Endpoints []Endpoint
	// TLS is nil for plain text.
	TLS *Credentials
}

// Endpoint is one member's Pod.
type Endpoint struct {
	Name string
	// Host is the name that its certificate must have, and PeerURL its identity in the member list.
	Host, PeerURL string
	// Address is the client port. MetricsAddress is set if the member's Metrics are wanted.
	Address, MetricsAddress string
}

// Credentials are PEM.
type Credentials struct{ CA, Cert, Key []byte }

// View is what a cluster said at one moment.
type View struct {
	ClusterID ID `json:"clusterID"`
	// Quorum says that Members was read linearizably. Without it, Members is one member's belief: never delete on that.
	Quorum  bool     `json:"quorum"`
	Members []Member `json:"members"`
	// Reports has the members that answered, by name.
	Reports map[string]Report `json:"reports"`
	// Metrics has the members whose metrics port was asked and answered, by name. They need not have a report.
	Metrics map[string]*Metrics `json:"metrics,omitempty"`
	Alarms  []Alarm             `json:"alarms,omitempty"`
	// Denied says that a member has auth on, and does not let the hook in.
	Denied bool `json:"denied,omitempty"`
}

// Member is an entry of the member list.
type Member struct {
	ID      ID     `json:"id"`
	PeerURL string `json:"peerURL"`
	Learner bool   `json:"learner,omitempty"`
	// Started says that it has announced itself to the cluster, so its volume has held data.
	Started bool `json:"started"`
}

// Report is a member's own answer.
type Report struct {
	ID     ID `json:"id"`
	Leader ID `json:"leader"`
	// Serves says that it answered a linearizable read just now. A learner never does.
	Serves  bool    `json:"serves"`
	Version Version `json:"version"`
	// Storage is the minor version that its data is written for. 3.5 does not say.
	Storage Version `json:"storage,omitzero"`
	// DowngradeTo is set while a downgrade is enabled. 3.5 does not say.
	DowngradeTo Version `json:"downgradeTo,omitzero"`
	Applied     uint64  `json:"applied"`
	Revision    int64   `json:"revision"`
	Size        int64   `json:"size"`
	SizeInUse   int64   `json:"sizeInUse"`
}

// Alarm is raised for one member, and blocks writes on all.
type Alarm struct {
	Member ID        `json:"member"`
	Kind   AlarmKind `json:"kind"`
}

// AlarmKind is etcd's name for an alarm.
type AlarmKind string

// The alarms.
const (
	NoSpace AlarmKind = "NOSPACE"
	Corrupt AlarmKind = "CORRUPT"
)

// Change is one call that changes a cluster. Repeating it does no harm, and it may take effect although it fails.
type Change struct {
	Kind ChangeKind
	// Each kind reads the fields that it needs. Recount needs any one member's ID and PeerURL.
	PeerURL  string
	Member   ID
	Version  Version
	Revision int64
	Alarm    Alarm

	User, Role, Password string
	// Random says that the password is too long and random to be guessed, so that its hash need not be slow.
	Random     bool
	Permission Permission
}

// ChangeKind says which call.
type ChangeKind string

// The calls.
const (
	AddLearner      ChangeKind = "AddLearner"
	Readdress       ChangeKind = "Readdress"
	Promote         ChangeKind = "Promote"
	Remove          ChangeKind = "Remove"
	MoveLeader      ChangeKind = "MoveLeader"
	EnableDowngrade ChangeKind = "EnableDowngrade"
	CancelDowngrade ChangeKind = "CancelDowngrade"
	Compact         ChangeKind = "Compact"
	Recount         ChangeKind = "Recount"
	Disarm          ChangeKind = "Disarm"
)

// ErrTooSoon is etcd's answer to a membership change until enough voters have been connected for five seconds.
var ErrTooSoon = errors.New("etcd first wants its members to have been connected for 5 s")
