package pod

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children/naming"
	"github.com/etcd-hook/etcd-hook/internal/must"
)

func builderWith(template string, options v1alpha1.Options) Builder {
	cluster := &v1alpha1.EtcdCluster{}
	cluster.Name, cluster.Spec.Version, cluster.Spec.Options = "demo", "3.6.17", options
	cluster.Spec.PodTemplate = &v1alpha1.PodTemplate{
		Spec: runtime.RawExtension{Raw: must.Get(yaml.YAMLToJSON([]byte("{" + template + "}")))},
	}
	cluster.Spec.Default()
	return NewBuilder(cluster, naming.Of(cluster))
}

func names(containers []corev1.Container) (list []string) {
	for _, container := range containers {
		list = append(list, container.Name)
	}
	return list
}

func TestATemplateAddsToThePod(t *testing.T) {
	b := builderWith(`terminationGracePeriodSeconds: 60, volumes: [{name: extra, emptyDir: {}}],
  initContainers: [{name: primer, imagePullPolicy: Always}, {name: chown, image: busybox}],
  containers: [{name: sidecar, image: busybox}, {name: etcd, env: [{name: GOGC, value: "50"}], livenessProbe: null,
    readinessProbe: {timeoutSeconds: 9}, volumeMounts: [{name: extra, mountPath: /var/lib/etcd-extra}]}]`,
		v1alpha1.Options{})
	if faults := b.TemplateFaults(); len(faults) > 0 {
		t.Fatal(faults)
	}
	first, later := b.Member(Member{Name: "demo-0", Launcher: true}), b.Member(Member{Name: "demo-0"})
	etcd := first.Containers[0]
	got := []any{
		names(first.InitContainers), names(later.InitContainers), names(first.Containers),
		first.InitContainers[1].ImagePullPolicy, *first.TerminationGracePeriodSeconds, etcd.LivenessProbe == nil,
		etcd.ReadinessProbe.TimeoutSeconds, slices.Contains(etcd.Env, corev1.EnvVar{Name: "GOGC", Value: "50"}),
	}
	want := []any{
		[]string{"chown", "primer"}, []string{"chown"}, []string{"etcd", "sidecar"},
		corev1.PullAlways, int64(60), true, int32(9), true,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestATemplateCannotChangeWhatTheHookReliesOn(t *testing.T) {
	etcd := func(fields string) string { return "containers: [{name: etcd, " + fields + "}]" }
	for template, want := range map[string]string{
		"hostNetwork: true":                    "hostNetwork belongs to the hook",
		"readinessGates: [{conditionType: a}]": "readinessGates",
		"containers: [{name: a, image: a, ports: [{containerPort: 1}, {containerPort: 1, protocol: UDP}]}]": "two items of ports",
		"subdomain: null":                                                 "subdomain",
		"affinity: {podAntiAffinity: null}":                               "use spec.affinity",
		"volumes: [{name: data, emptyDir: {}}]":                           "volumes[data]",
		"volumes: [{name: peer-keys, $patch: delete}]":                    "volumes[peer-keys]",
		"containers: [{name: etcd, $patch: delete}]":                      "containers[etcd]",
		"containers: [{name: ectd, stdin: true}]":                         "containers[ectd] has no image",
		"initContainers: [{name: etcd, image: a}]":                        "initContainers[etcd]",
		"initContainers: [{name: raise-revision, args: [a]}]":             "initContainers[raise-revision].args",
		"$patch: replace":                                                 "hostname",
		"hostNetwrok: true":                                               "hostNetwrok",
		"containers: [{name: {a: b}}, {name: {a: b}}]":                    "",
		"containers: [{image: a}]":                                        "merge key: name",
		etcd("image: other"):                                              "use spec.image",
		etcd("command: [sh]"):                                             "containers[etcd].command",
		etcd("args: [--force-new-cluster]"):                               "containers[etcd].args",
		etcd("envFrom: [{secretRef: {name: a}}]"):                         "envFrom",
		etcd("env: [{name: ETCD_FORCE_NEW_CLUSTER, value: a}]"):           "env[ETCD_FORCE_NEW_CLUSTER]",
		etcd("env: [{name: ETCD_INITIAL_CLUSTER_STATE, value: a}]"):       "env[ETCD_INITIAL_CLUSTER_STATE]",
		etcd("readinessProbe: null"):                                      "readinessProbe",
		etcd("readinessProbe: {httpGet: {path: /livez}}"):                 "readinessProbe.httpGet",
		etcd("volumeMounts: [{mountPath: /var/lib/etcd, subPath: a}]"):    "volumeMounts[/var/lib/etcd]",
		etcd("volumeMounts: [{mountPath: /var//lib/etcd/data, name: a}]"): "volumeMounts[/var//lib/etcd/data]",
		etcd("resources: {limits: {cpu: '1e-2000000000'}}"):               "over the limit",
	} {
		b, member := builderWith(template, v1alpha1.Options{}), Member{Name: "demo-0"}
		if faults := strings.Join(b.TemplateFaults(), "; "); faults == "" || !strings.Contains(faults, want) {
			t.Errorf("%s: want %q in %q", template, want, faults)
		}
		own, got := b.ownPod(member), b.Member(member)
		for _, pod := range []*corev1.PodSpec{&own, &got} { // What is put back goes to the end of its list.
			etcd := &pod.Containers[0]
			slices.SortFunc(pod.Volumes, func(a, b corev1.Volume) int { return strings.Compare(a.Name, b.Name) })
			slices.SortFunc(etcd.Env, func(a, b corev1.EnvVar) int { return strings.Compare(a.Name, b.Name) })
			slices.SortFunc(etcd.VolumeMounts, func(a, b corev1.VolumeMount) int {
				return strings.Compare(a.Name, b.Name)
			})
		}
		if template != "$patch: replace" && !equality.Semantic.DeepEqual(own, got) {
			t.Errorf("%s: the Pod has changed: %s", template, cmp.Diff(own, got))
		}
	}
}

func TestEveryFlagThatTheHookSetsIsOwned(t *testing.T) {
	b := builderWith("", v1alpha1.Options{
		MaxRequestBytes: 1, MaxTxnOps: 1, HeartbeatInterval: 1, ElectionTimeout: 1, LogLevel: "warn",
		WatchProgressNotifyInterval: "5s", TLSMinVersion: "TLS1.2", CipherSuites: []string{"A"},
		ExtraArgs: map[string]v1alpha1.FlagValue{"metrics": "$(HOME) --name=a"},
	})
	args := b.etcdArgs(Member{Name: "demo-0", Rebuild: true, SignsTokens: true})
	if !slices.Contains(args, "--metrics=$$(HOME) --name=a") {
		t.Errorf("the user's value is not kept as text: %q", args)
	}
	for _, version := range []string{"3.5.36", "3.6.17"} {
		flags := VersionedFlags(version, true)
		expand := strings.NewReplacer("$(HASH_CHECK_FLAG)", flags.HashCheck, "$(PEER_CHECK_FLAG)", flags.PeerCheck,
			"$(FLAG_PREFIX)", flags.Prefix)
		for _, arg := range args {
			name, _, _ := strings.Cut(strings.TrimPrefix(expand.Replace(arg), "--"), "=")
			// etcd joins the gates of all such flags.
			if !v1alpha1.OwnedFlags.MatchString(name) && name != "metrics" && name != "feature-gates" {
				t.Errorf("a user could set %s", name)
			}
		}
	}
}
