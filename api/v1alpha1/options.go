package v1alpha1

import "regexp"

// Options are etcd's own settings.
//
// +kubebuilder:validation:XValidation:rule="(has(self.electionTimeout) ? self.electionTimeout : 1000) >= 5 * (has(self.heartbeatInterval) ? self.heartbeatInterval : 100)",message="electionTimeout (1000 if unset) must be at least 5 times heartbeatInterval (100 if unset), or etcd does not start"
// +kubebuilder:validation:XValidation:rule="!has(self.autoCompactionMode) || self.autoCompactionMode != 'revision' || (has(self.autoCompactionRetention) && self.autoCompactionRetention.matches('^[0-9]+$'))",message="autoCompactionMode revision needs autoCompactionRetention, as a number of revisions such as \"10000\""
// +kubebuilder:validation:XValidation:rule="!(has(self.cipherSuites) && size(self.cipherSuites) > 0 && has(self.tlsMinVersion) && self.tlsMinVersion == 'TLS1.3')",message="cipherSuites cannot be combined with tlsMinVersion TLS1.3, whose suites are fixed"
type Options struct {
	// The database size at which etcd refuses writes. storage.size must be at least twice this, plus 384Mi.
	// Unset means 30% of the volume that a Pod starts with, up to 2Gi.
	// +kubebuilder:validation:Minimum=1048576
	// +kubebuilder:validation:Maximum=1099511627776
	// +optional
	QuotaBackendBytes int64 `json:"quotaBackendBytes,omitempty"`

	// How history is dropped: periodic or revision. Unset means periodic.
	// +kubebuilder:validation:Enum=periodic;revision
	// +optional
	AutoCompactionMode string `json:"autoCompactionMode,omitempty"`

	// How much history stays: a duration for periodic, a count for revision. Unset means 1h.
	// When the quota is nearly full, the oldest history goes sooner. "0" keeps all history, even then.
	// +kubebuilder:validation:MaxLength=24
	// +kubebuilder:validation:Pattern=`^([0-9]{1,9}|([0-9]{1,5}[hms]){1,3})$`
	// +optional
	AutoCompactionRetention string `json:"autoCompactionRetention,omitempty"`

	// The most writes between raft snapshots. Fewer are used if the log of that many might not fit the volume.
	// +kubebuilder:validation:Minimum=1
	// +optional
	SnapshotCount int64 `json:"snapshotCount,omitempty"`

	// The largest request that etcd accepts, in bytes.
	// +kubebuilder:validation:Minimum=1024
	// +kubebuilder:validation:Maximum=1073741824
	// +optional
	MaxRequestBytes int64 `json:"maxRequestBytes,omitempty"`

	// The most operations in one transaction.
	// +kubebuilder:validation:Minimum=1
	// +optional
	MaxTxnOps int64 `json:"maxTxnOps,omitempty"`

	// Milliseconds between the leader's heartbeats.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=10000
	// +optional
	HeartbeatInterval int64 `json:"heartbeatInterval,omitempty"`

	// Milliseconds without a heartbeat before an election.
	// +kubebuilder:validation:Minimum=5
	// +kubebuilder:validation:Maximum=50000
	// +optional
	ElectionTimeout int64 `json:"electionTimeout,omitempty"`

	// debug, info, warn or error. Unset means info.
	// +kubebuilder:validation:Enum=debug;info;warn;error
	// +optional
	LogLevel string `json:"logLevel,omitempty"`

	// How often a watcher that asks for it is told the current revision, such as 5s. Unset means 10m.
	// +kubebuilder:validation:MaxLength=24
	// +kubebuilder:validation:XValidation:rule="self.matches('^([0-9]{1,5}(ms|[hms])){1,3}$') && duration(self) >= duration('100ms')",message="must be a duration of at least 100ms, such as 5s"
	// +optional
	WatchProgressNotifyInterval string `json:"watchProgressNotifyInterval,omitempty"`

	// The oldest TLS that clients and peers may use: TLS1.2 or TLS1.3. Unset means TLS1.2.
	// +kubebuilder:validation:Enum=TLS1.2;TLS1.3
	// +optional
	TLSMinVersion string `json:"tlsMinVersion,omitempty"`

	// The cipher suites for TLS 1.2, by Go's names. HTTP/2 needs one that ends in AES_128_GCM_SHA256.
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=64
	// +kubebuilder:validation:items:Pattern=`^TLS_[A-Z0-9_]+$`
	// +optional
	CipherSuites []string `json:"cipherSuites,omitempty"`

	// More flags for etcd, by their names without the leading hyphens.
	// A flag that the hook sets or relies on is refused.
	// +kubebuilder:validation:MaxProperties=64
	// +kubebuilder:validation:XValidation:rule="self.all(k, k.matches('^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$'))",messageExpression="'%s is no name of a flag: write it like grpc-keepalive-timeout, without leading hyphens'.format([self.filter(k, !k.matches('^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$'))[0]])"
	// +kubebuilder:validation:XValidation:rule="!self.exists(k, k.matches('^(name|data-dir|wal-dir|config-file|version|help|h|listen-.*|advertise-client-urls|initial-advertise-peer-urls|initial-cluster.*|force-new-cluster|discovery.*|proxy.*|strict-reconfig-check|max-learners|max-wals|auto-tls|cert-file|key-file|trusted-ca-file|client-cert-.*|client-key-file|(experimental-)?peer-(skip|cert|key|client|trusted|auto)-.*|auth-token|logger|log-outputs|enable-log-rotation|unsafe-no-fsync|experimental-compact-hash-check-enabled|quota-backend-bytes|auto-compaction-.*|snapshot-count|max-request-bytes|max-txn-ops|heartbeat-interval|election-timeout|log-level|(experimental-)?watch-progress-notify-interval|tls-min-version|cipher-suites)$'))",messageExpression="'the flag %s belongs to the hook: leave it out, or use the field of the spec that sets it'.format([self.filter(k, k.matches('^(name|data-dir|wal-dir|config-file|version|help|h|listen-.*|advertise-client-urls|initial-advertise-peer-urls|initial-cluster.*|force-new-cluster|discovery.*|proxy.*|strict-reconfig-check|max-learners|max-wals|auto-tls|cert-file|key-file|trusted-ca-file|client-cert-.*|client-key-file|(experimental-)?peer-(skip|cert|key|client|trusted|auto)-.*|auth-token|logger|log-outputs|enable-log-rotation|unsafe-no-fsync|experimental-compact-hash-check-enabled|quota-backend-bytes|auto-compaction-.*|snapshot-count|max-request-bytes|max-txn-ops|heartbeat-interval|election-timeout|log-level|(experimental-)?watch-progress-notify-interval|tls-min-version|cipher-suites)$'))[0]])"
	// +optional
	ExtraArgs map[string]FlagValue `json:"extraArgs,omitempty"`
}

// FlagValue is the value of one of etcd's flags.
//
// +kubebuilder:validation:MaxLength=4096
// +kubebuilder:validation:Pattern=`^[^\x00]*$`
type FlagValue string

// OwnedFlags matches the flags that the hook sets or relies on. The CRD's rule for ExtraArgs repeats it.
var OwnedFlags = regexp.MustCompile("^(" +
	"name|data-dir|wal-dir|config-file|version|help|h|listen-.*|advertise-client-urls|" +
	"initial-advertise-peer-urls|initial-cluster.*|force-new-cluster|discovery.*|proxy.*|strict-reconfig-check|" +
	"max-learners|max-wals|auto-tls|cert-file|key-file|trusted-ca-file|client-cert-.*|client-key-file|" +
	"(experimental-)?peer-(skip|cert|key|client|trusted|auto)-.*|auth-token|logger|log-outputs|" +
	"enable-log-rotation|unsafe-no-fsync|experimental-compact-hash-check-enabled|quota-backend-bytes|" +
	"auto-compaction-.*|snapshot-count|max-request-bytes|max-txn-ops|heartbeat-interval|election-timeout|log-level|" +
	"(experimental-)?watch-progress-notify-interval|tls-min-version|cipher-suites)$")
