// Package task is the contract between the hook and the Pods that it declares for long work.
// The task travels as JSON in one variable, so that nothing a user wrote is ever parsed as a flag.
package task

import (
	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/internal/space"
)

// Variable is the environment variable that holds the task.
const Variable = "ETCD_HOOK_TASK"

// Variables of a member's Pod.
const (
	// PeersVariable is etcd's list of members to start with: NAME=URL, separated by commas.
	PeersVariable = "ETCD_INITIAL_CLUSTER"
	// StateVariable is StateNew for a founder, and StateExisting for a joiner.
	StateVariable = "ETCD_INITIAL_CLUSTER_STATE"
	// ProgramVariable is what the container runs: LauncherPath the first time, and then EtcdPath.
	ProgramVariable = "PROGRAM"
)

// Where Pods mount their volumes.
const (
	SnapshotsDir = "/snapshots"
	VolumeDir    = "/var/lib/etcd"
	RootTLSDir   = "/etc/etcd/root"
	ServerTLSDir = "/etc/etcd/server"
	TokenDir     = "/etc/etcd/token"
	PeerTLSDir   = "/etc/etcd/peer"
	AddressesDir = "/etc/etcd/addresses"
)

// AddressesFile is in AddressesDir, and has other members' addresses: NAME=IP, separated by commas.
const AddressesFile = "members"

// The programs of a member's Pod. The launcher is a copy of the hook's program that ends by becoming etcd. It lies on
// the member's volume, because kubectl drain refuses a Pod with an emptyDir.
const (
	EtcdPath     = "/usr/local/bin/etcd"
	Launcher     = "launch-etcd"
	LauncherPath = VolumeDir + "/" + Launcher
)

// Paths on a member's volume. The data is in a subfolder, so that a restore can put it in place with one rename.
const (
	DataDir         = "data"
	StagingDir      = "restore"
	StagingSnapshot = StagingDir + "/snapshot.db"
	StagingData     = StagingDir + "/data"
)

// Variables that carry the keys of a store's credentials Secret.
const (
	GoogleCredentials = "GOOGLE_CREDENTIALS"
	AzureAccount      = "AZURE_STORAGE_ACCOUNT"
	AzureKey          = "AZURE_STORAGE_KEY"

	AccessKeyID     = "AWS_ACCESS_KEY_ID"
	SecretAccessKey = "AWS_SECRET_ACCESS_KEY"
	SessionToken    = "AWS_SESSION_TOKEN"
	S3CA            = "S3_CA"
)

// KeyVariable carries the age identities of encrypted backups.
const KeyVariable = "BACKUP_KEY"

// Task has exactly one field set.
type Task struct {
	Save         *Save       `json:"save,omitempty"`
	Archive      *Archive    `json:"archive,omitempty"`
	Fetch        *Fetch      `json:"fetch,omitempty"`
	Install      bool        `json:"install,omitempty"`
	CopyLauncher bool        `json:"copyLauncher,omitempty"`
	Defragment   *Defragment `json:"defragment,omitempty"`
	PlainProxy   *PlainProxy `json:"plainProxy,omitempty"`
	// RaiseRevision moves a stopped member's revision up to this one, unless it is there already.
	RaiseRevision int64 `json:"raiseRevision,omitempty"`
}

// Fetch copies a snapshot to a member's volume, if it fits.
type Fetch struct {
	v1alpha1.Restore
	Budget space.Budget `json:"budget"`
}

// Saved is the termination message of a Save that stored its file.
type Saved struct {
	Artifact v1alpha1.Artifact `json:"artifact"`
	// RetentionError says why older files could not be deleted.
	RetentionError string `json:"retentionError,omitempty"`
}

// Save streams a snapshot to a file.
type Save struct {
	Endpoint    string            `json:"endpoint"`
	Destination v1alpha1.Location `json:"destination"`
	// File is the path within the bucket or volume. Its suffix says how it is packed.
	File string `json:"file"`
	// Keep, if set, is how many files of the same schedule and cluster stay.
	Keep int `json:"keep,omitempty"`
	// Successor says that the cluster was restored from the folder of that file.
	Successor bool `json:"successor,omitempty"`
}

// Defragment rewrites one member's database.
type Defragment struct {
	Endpoint string `json:"endpoint"`
	// EvenLeader is for a cluster of one that takes no writes anyway.
	EvenLeader bool `json:"evenLeader,omitempty"`
}

// PlainProxy serves clients that have a password and no certificate, beside one member.
type PlainProxy struct {
	// Listen is its own address, and Etcd that of the member's client port.
	Listen string `json:"listen"`
	Etcd   string `json:"etcd"`
	// CertFile and KeyFile open that port, and name no user.
	CertFile string `json:"certFile"`
	KeyFile  string `json:"keyFile"`
	// TokenKeyFile has the key with which members sign login tokens.
	TokenKeyFile string `json:"tokenKeyFile"`
}
