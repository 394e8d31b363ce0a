package pod

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children/naming"
	"github.com/etcd-hook/etcd-hook/children/record"
	"github.com/etcd-hook/etcd-hook/internal/space"
	"github.com/etcd-hook/etcd-hook/internal/task"
)

const flagPrefixVariable = "FLAG_PREFIX"

// MaxLearners may join at once, from etcd 3.6 on.
// It must be the same on every member, and the leader sends each a snapshot.
const MaxLearners = 2

// literal keeps the kubelet from expanding $(NAME) in a user's text.
func literal(text string) string { return strings.ReplaceAll(text, "$", "$$") }

func (b Builder) etcdArgs(member Member) []string {
	options, snapshotCount := b.cluster.Spec.Options, member.Budget.SnapshotCount(&b.cluster.Spec)
	if member.Rebuild {
		// The revision is raised next, outside the log.
		// After a raft snapshot, joiners get the database and not the log.
		snapshotCount = 1
	}
	args := []string{
		"--name=" + member.Name,
		"--data-dir=" + task.VolumeDir + "/" + task.DataDir,
		// Go listens on IPv6 too when given 0.0.0.0.
		"--listen-client-urls=" + b.URL("0.0.0.0", naming.ClientPort),
		"--listen-peer-urls=" + b.URL("0.0.0.0", naming.PeerPort),
		fmt.Sprintf("--listen-metrics-urls=http://0.0.0.0:%d", naming.MetricsPort),
		"--advertise-client-urls=" + literal(cmp.Or(b.cluster.Spec.ClientService.Advertise, b.ClientURL(member.Name))),
		"--initial-advertise-peer-urls=" + b.PeerURL(member.Name),
		b.tokenFlag(),
		"--auto-compaction-mode=" + literal(cmp.Or(options.AutoCompactionMode, "periodic")),
		"--auto-compaction-retention=" + literal(cmp.Or(options.AutoCompactionRetention, "1h")),
		"$(HASH_CHECK_FLAG)",
	}
	args = append(args, optionArgs(options, member.Budget.Quota, snapshotCount)...)
	if *b.cluster.Spec.Replicas > 1 {
		// etcd's check rests on a belief about connections that can stay wrong for good after a restart. The last two
		// members of three would then never take a replacement. The hook proves quorum by reads before each change.
		// A Pod that is made for a cluster of one keeps the check, which stops a user from removing the only member.
		args = append(args, "--strict-reconfig-check=false")
	}
	if member.Rebuild {
		args = append(args, "--force-new-cluster")
	}
	if member.SignsTokens {
		// etcd's default tokens live in one member's memory.
		// Signed ones work on every member, but use does not prolong them.
		args = append(args, "--auth-token=jwt,sign-method=HS256,ttl=24h,priv-key="+task.TokenDir+"/"+naming.TokenKey)
	}
	if b.cluster.Spec.TLS.Disabled {
		return args
	}
	return append(args,
		"--client-cert-auth",
		"--trusted-ca-file="+task.ServerTLSDir+"/"+naming.CAKey,
		"--cert-file="+task.ServerTLSDir+"/"+corev1.TLSCertKey,
		"--key-file="+task.ServerTLSDir+"/"+corev1.TLSPrivateKeyKey,
		"--client-cert-file="+task.ServerTLSDir+"/"+naming.GatewayCertKey,
		"--client-key-file="+task.ServerTLSDir+"/"+naming.GatewayKeyKey,
		"--peer-client-cert-auth",
		"--peer-trusted-ca-file="+task.PeerTLSDir+"/"+naming.CAKey,
		"--peer-cert-file="+task.PeerTLSDir+"/"+corev1.TLSCertKey,
		"--peer-key-file="+task.PeerTLSDir+"/"+corev1.TLSPrivateKeyKey,
		// Only a certificate for this cluster's member names opens the peer port. That replaces
		// etcd's check of the caller's address, which fails for a Pod that DNS does not know yet.
		"--peer-cert-allowed-hostname="+b.Host("peer"),
		"$(PEER_CHECK_FLAG)",
	)
}

// optionArgs leaves out each setting that is zero.
func optionArgs(options v1alpha1.Options, quota, snapshotCount int64) (args []string) {
	for _, option := range []struct {
		flag  string
		value any
	}{
		{"--quota-backend-bytes", quota},
		{"--snapshot-count", snapshotCount},
		{"--max-wals", space.LogFiles},
		{"--max-request-bytes", options.MaxRequestBytes},
		{"--max-txn-ops", options.MaxTxnOps},
		{"--heartbeat-interval", options.HeartbeatInterval},
		{"--election-timeout", options.ElectionTimeout},
		{"--log-level", options.LogLevel},
		{"--tls-min-version", options.TLSMinVersion},
		{"--cipher-suites", strings.Join(options.CipherSuites, ",")},
		{"$(" + flagPrefixVariable + ")watch-progress-notify-interval", options.WatchProgressNotifyInterval},
	} {
		if value := fmt.Sprint(option.value); value != "" && value != "0" {
			args = append(args, option.flag+"="+literal(value))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(options.ExtraArgs)) {
		args = append(args, "--"+literal(name+"="+string(options.ExtraArgs[name])))
	}
	return args
}

// HasPrefixedFlags reports whether a new Pod gets a flag that was experimental in 3.5.
func (b Builder) HasPrefixedFlags() bool {
	return b.cluster.Spec.Options.WatchProgressNotifyInterval != ""
}

// tokenFlag gives each incarnation of a name its own cluster ID.
func (b Builder) tokenFlag() string {
	return "--initial-cluster-token=" + literal(cmp.Or(string(b.cluster.UID), b.Cluster))
}

// VersionedFlags turn on the comparison of members' hashes that raises CORRUPT, and turn off the peer address check.
func VersionedFlags(version string, needsPrefix bool) record.Flags {
	prefix, hashCheck := "--", "--feature-gates=CompactHashCheck=true"
	if strings.HasPrefix(version, "3.5.") {
		prefix, hashCheck = "--experimental-", "--experimental-compact-hash-check-enabled"
	}
	flags := record.Flags{HashCheck: hashCheck, PeerCheck: prefix + "peer-skip-client-san-verification"}
	if needsPrefix {
		flags.Prefix = prefix
	}
	return flags
}

func (b Builder) etcdEnv(member string) []corev1.EnvVar {
	env := []corev1.EnvVar{
		fromAnnotation(task.PeersVariable, record.PeersKey),
		fromAnnotation(task.StateVariable, record.StateKey),
		fromAnnotation("HASH_CHECK_FLAG", record.HashCheckFlagKey),
		// A variable, because 3.5 would refuse the flag.
		{Name: "ETCD_MAX_LEARNERS", Value: strconv.Itoa(MaxLearners)},
	}
	if b.HasPrefixedFlags() {
		env = append(env, fromAnnotation(flagPrefixVariable, record.FlagPrefixKey))
	}
	if b.cluster.Spec.TLS.Disabled {
		return env
	}
	return append(env,
		fromAnnotation("PEER_CHECK_FLAG", record.PeerCheckFlagKey),
		// For kubectl exec. Whoever may do that can read the data directory anyway.
		corev1.EnvVar{Name: "ETCDCTL_ENDPOINTS", Value: b.ClientURL(member)},
		corev1.EnvVar{Name: "ETCDCTL_CACERT", Value: task.RootTLSDir + "/" + naming.CAKey},
		corev1.EnvVar{Name: "ETCDCTL_CERT", Value: task.RootTLSDir + "/" + corev1.TLSCertKey},
		corev1.EnvVar{Name: "ETCDCTL_KEY", Value: task.RootTLSDir + "/" + corev1.TLSPrivateKeyKey},
	)
}

// fromAnnotation is read again at each container start, so its value can change in a Pod that cannot.
func fromAnnotation(variable, annotation string) corev1.EnvVar {
	return corev1.EnvVar{Name: variable, ValueFrom: &corev1.EnvVarSource{FieldRef: annotationField(annotation)}}
}

func annotationField(annotation string) *corev1.ObjectFieldSelector {
	return &corev1.ObjectFieldSelector{APIVersion: "v1", FieldPath: "metadata.annotations['" + annotation + "']"}
}
