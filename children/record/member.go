package record

import (
	"strconv"

	"github.com/etcd-hook/etcd-hook/internal/task"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
)

// Data says whose data a Pod or PVC has.
type Data struct {
	// Started is true once the member has run. The volume may then hold data, and must never be taken for a new one.
	Started bool
	// MemberID is empty while the hook cannot reach etcd, and has only the kubelet's word that the member ran.
	MemberID string
}

func readData(object *mc.Meta) Data {
	id := object.Declared(MemberIDKey)
	return Data{Started: id != "" || object.Declared(StartedKey) != "", MemberID: id}
}

func (d Data) encodeInto(annotations Annotations) Annotations {
	annotations[MemberIDKey], annotations[StartedKey] = d.MemberID, encodeBool(d.Started && d.MemberID == "")
	return annotations
}

// Claim is the record on a member's PVC. It is empty until the member has started.
type Claim struct {
	Data
	ClusterID string
	// Version is the version of etcd that last ran on it, and Image the spec.image that it came from, if any.
	Version, Image string
	// Stranded says that its member is replaced for the lack of a node, and so with its data intact.
	Stranded bool
}

// ReadClaim returns the zero value if there is no PVC.
func ReadClaim(claim *mc.Meta) Claim {
	get := claim.Declared
	return Claim{readData(claim), get(ClusterIDKey), get(VersionKey), get(ImageKey), get(StrandedKey) != ""}
}

// Encode is the inverse of ReadClaim.
func (c Claim) Encode() Annotations {
	return c.encodeInto(Annotations{
		ClusterIDKey: c.ClusterID, VersionKey: c.Version, ImageKey: c.Image, StrandedKey: encodeBool(c.Stranded),
	})
}

// InitialCluster is what etcd does if it finds its volume empty. The kubelet reads it at each start of the container.
type InitialCluster struct{ Peers, State string }

// NoBootstrap keeps a member from ever starting on an empty volume. etcd ignores the list of peers if it has data.
// If it has none it exits, because its own name is not in the list.
var NoBootstrap = InitialCluster{"sealed=http://127.0.0.1:2380", task.StateExisting}

// CannotBootstrap reports whether the kubelet would give this Pod NoBootstrap. Unlike ReadPod, it sees an edit by hand.
func CannotBootstrap(pod *mc.Meta) bool { return pod.Annotations.Get(PeersKey) == NoBootstrap.Peers }

// Trust is the CAs that a member accepts on each port, as fingerprints joined by commas.
type Trust struct{ Client, Peer string }

// Creation is what a member's Pod was created with. Only a new Pod can change it.
type Creation struct {
	// Inputs is a digest of the user's settings.
	Inputs string
	Trust  Trust
	// TokenKey, if set, is a digest of the key with which the member signs login tokens.
	TokenKey string
	Quota    int64
	// QuotaKept says that the quota is an earlier one, since the data might not have fitted the specified one.
	QuotaKept bool
	// Rebuild, if set, identifies the recovery in which this member forgets all the others.
	Rebuild string
	// RestartedFor is a digest of the user's last request for a restart, which this Pod has therefore met.
	RestartedFor string
	// PlainProxy says that the Pod serves clients without TLS.
	PlainProxy bool
}

// Image is the spec.image that a Pod has. It is empty if the Pod's image is the repository's tag for its version.
type Image struct {
	Name string
	// FromRestart is the container's restart count from which it runs this image, since that changes in place.
	FromRestart int
}

// Launch is for a Pod that has the launcher, and is empty on any other.
type Launch struct {
	// Program is what etcd's container runs when it next starts.
	Program string
	// Addresses are those of the members that the launcher is to reach. A founder waits until there are any.
	Addresses string
}

// Flags are the parts of etcd's command line whose spelling depends on its version.
type Flags struct {
	HashCheck, PeerCheck string
	// Prefix begins a flag that was experimental in 3.5. It is empty on a Pod that has no such flag.
	Prefix string
}

// Pod is the record on a member's Pod.
type Pod struct {
	Data
	Created Creation
	// Version is the version of etcd that the Pod should run. It changes in place.
	Version        string
	Image          Image
	Flags          Flags
	InitialCluster InitialCluster
	Launch         Launch
	// Certificates is a digest of those that are mounted. A change makes the kubelet refresh them at once.
	Certificates string
	// Restart marks the one Pod that is about to be restarted, and says why.
	Restart string
}

// ReadPod returns the zero value if there is no Pod.
func ReadPod(pod *mc.Meta) Pod {
	get := pod.Declared
	quota, _ := strconv.ParseInt(get(QuotaKey), 10, 64) // Zero stands for a quota that is not known.
	fromRestart, _ := strconv.Atoi(get(ImageRestartKey))
	return Pod{
		Data: readData(pod),
		Created: Creation{
			Inputs: get(InputsKey), Trust: Trust{get(ClientTrustKey), get(PeerTrustKey)}, TokenKey: get(TokenKeyKey),
			Quota: quota, QuotaKept: get(QuotaKeptKey) != "", Rebuild: get(RebuildKey),
			RestartedFor: get(RestartedForKey), PlainProxy: get(PlainProxyKey) != "",
		},
		Version: get(VersionKey), Image: Image{get(ImageKey), fromRestart},
		Flags:          Flags{get(HashCheckFlagKey), get(PeerCheckFlagKey), get(FlagPrefixKey)},
		InitialCluster: InitialCluster{get(PeersKey), get(StateKey)},
		Launch:         Launch{get(ProgramKey), get(AddressesKey)},
		Certificates:   get(CertificatesKey), Restart: get(RestartKey),
	}
}

// ReadPodImage returns only the Version, and the name of the Image, of a Pod's record.
func ReadPodImage(pod *mc.Meta) (version, image string) {
	return pod.Declared(VersionKey), pod.Declared(ImageKey)
}

// Encode is the inverse of ReadPod.
func (p Pod) Encode() Annotations {
	created := p.Created
	annotations := Annotations{
		InputsKey: created.Inputs, ClientTrustKey: created.Trust.Client, PeerTrustKey: created.Trust.Peer,
		TokenKeyKey: created.TokenKey, QuotaKeptKey: encodeBool(created.QuotaKept), RebuildKey: created.Rebuild,
		RestartedForKey: created.RestartedFor, PlainProxyKey: encodeBool(created.PlainProxy),
		VersionKey: p.Version, ImageKey: p.Image.Name,
		HashCheckFlagKey: p.Flags.HashCheck, PeerCheckFlagKey: p.Flags.PeerCheck, FlagPrefixKey: p.Flags.Prefix,
		PeersKey: p.InitialCluster.Peers, StateKey: p.InitialCluster.State,
		ProgramKey: p.Launch.Program, AddressesKey: p.Launch.Addresses,
		CertificatesKey: p.Certificates, RestartKey: p.Restart,
	}
	if created.Quota != 0 {
		annotations[QuotaKey] = strconv.FormatInt(created.Quota, 10)
	}
	if p.Image.FromRestart != 0 {
		annotations[ImageRestartKey] = strconv.Itoa(p.Image.FromRestart)
	}
	return p.encodeInto(annotations)
}
