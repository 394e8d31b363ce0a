package pod

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/etcd-hook/etcd-hook/children/naming"
	"github.com/etcd-hook/etcd-hook/children/record"
	"github.com/etcd-hook/etcd-hook/internal/space"
	"github.com/etcd-hook/etcd-hook/internal/task"
)

const (
	serverTLSDir = "/etc/etcd/server"
	tokenDir     = "/etc/etcd/token"
)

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
		"--advertise-client-urls=" + b.ClientURL(member.Name),
		"--initial-advertise-peer-urls=" + b.PeerURL(member.Name),
		b.tokenFlag(),
		"--auto-compaction-mode=" + literal(cmp.Or(options.AutoCompactionMode, "periodic")),
		"--auto-compaction-retention=" + literal(cmp.Or(options.AutoCompactionRetention, "1h")),
		"$(HASH_CHECK_FLAG)",
	}
	for _, option := range []struct {
		flag  string
		value int64
	}{
		{"quota-backend-bytes", member.Budget.Quota},
		{"snapshot-count", snapshotCount},
		{"max-wals", space.LogFiles},
		{"max-request-bytes", options.MaxRequestBytes},
		{"max-txn-ops", options.MaxTxnOps},
		{"heartbeat-interval", options.HeartbeatInterval},
		{"election-timeout", options.ElectionTimeout},
	} {
		if option.value != 0 {
			args = append(args, fmt.Sprintf("--%s=%d", option.flag, option.value))
		}
	}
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
		args = append(args, "--auth-token=jwt,sign-method=HS256,ttl=24h,priv-key="+tokenDir+"/"+naming.TokenKey)
	}
	if b.cluster.Spec.TLS.Disabled {
		return args
	}
	return append(args,
		"--client-cert-auth",
		"--trusted-ca-file="+serverTLSDir+"/"+naming.CAKey,
		"--cert-file="+serverTLSDir+"/"+corev1.TLSCertKey,
		"--key-file="+serverTLSDir+"/"+corev1.TLSPrivateKeyKey,
		"--client-cert-file="+serverTLSDir+"/"+naming.GatewayCertKey,
		"--client-key-file="+serverTLSDir+"/"+naming.GatewayKeyKey,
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

// tokenFlag gives each incarnation of a name its own cluster ID.
func (b Builder) tokenFlag() string {
	return "--initial-cluster-token=" + literal(cmp.Or(string(b.cluster.UID), b.Cluster))
}

// VersionedFlags turn on the comparison of members' hashes that raises CORRUPT, and turn off the peer address check.
func VersionedFlags(version string) (hashCheck, peerCheck string) {
	if strings.HasPrefix(version, "3.5.") {
		return "--experimental-compact-hash-check-enabled", "--experimental-peer-skip-client-san-verification"
	}
	return "--feature-gates=CompactHashCheck=true", "--peer-skip-client-san-verification"
}

func (b Builder) etcdEnv(member string) []corev1.EnvVar {
	env := []corev1.EnvVar{
		fromAnnotation(task.PeersVariable, record.PeersKey),
		fromAnnotation(task.StateVariable, record.StateKey),
		fromAnnotation("HASH_CHECK_FLAG", record.HashCheckFlagKey),
		// A variable, because 3.5 would refuse the flag.
		{Name: "ETCD_MAX_LEARNERS", Value: strconv.Itoa(MaxLearners)},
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
