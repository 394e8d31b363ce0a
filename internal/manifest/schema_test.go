package manifest

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	crdvalidation "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/deploy"
)

func cluster(name, spec, rest string) string {
	if !strings.Contains(spec, "version:") {
		spec += ", version: 3.6.17"
	}
	return "{apiVersion: etcdhook.io/v1alpha1, kind: EtcdCluster, metadata: {name: " + name + "}, spec: {" +
		strings.TrimPrefix(spec, ", ") + "}, " + rest + "}"
}

func TestTheCRDsRules(t *testing.T) {
	schema, err := LoadSchema("etcdclusters")
	if err != nil {
		t.Fatal(err)
	}
	admit := func(manifest string, old map[string]any) (object map[string]any, faults string) {
		if err := utilyaml.Unmarshal([]byte(manifest), &object); err != nil {
			t.Fatal(err)
		}
		return object, strings.Join(schema.Admit(object, old), "\n")
	}
	spec := func(spec string) string { return cluster("demo", spec, "") }
	status := func(status string) string { return cluster("demo", "", "status: {"+status+"}") }
	restoreWith := func(fields string) string {
		return spec("bootstrap: {restore: {source: {pvc: {claimName: a, subPath: b}}, " + fields + "}}")
	}
	const restore = "bootstrap: {restore: {source: {pvc: {claimName: a, subPath: b}}}}"
	const growing = "recovery: {survivor: a, phase: Growing, step: 3, firstNewMember: 3, "
	// stored breaks every rule that is newer than the first release.
	const stored = "version: 3.6.2, storage: {size: 256Mi}, options: {quotaBackendBytes: 134217728}, tls: " +
		"{extraSANs: [a..b]}, " +
		"resources: {requests: {memory: 2Gi}, limits: {memory: 1Gi}}"

	for _, c := range []struct{ before, after, want string }{
		{"", spec("version: v3.7.0"), ""},
		{"", spec("version: 3.6"), `must be a full version, such as "3.6.17"`},
		{"", spec("version: '3.6'"), "must be a full etcd version"},
		{"", spec("version: 3.4.30"), "3.5, 3.6 or 3.7"},
		{"", spec("version: 3.5.18"), "use 3.5.25 or later"},
		{"", spec("version: v3.6.5"), "3.6.6 or later"},
		{spec(""), spec("version: 3.6.2"), "3.6.6 or later"},
		{spec("version: 3.5.18"), spec("version: 3.5.25"), ""},
		{
			"", spec("resources: {requests: {memory: 2Gi}, limits: {memory: 1Gi}}"),
			"requests.memory is above limits.memory",
		},
		{
			spec(""), spec("taskResources: {requests: {cpu: 2}, limits: {cpu: 500m}}"),
			"requests.cpu is above limits.cpu",
		},
		{
			spec("resources: {limits: {cpu: 1}}"), spec("resources: {requests: {cpu: 2}, limits: {cpu: 1}}"),
			"requests.cpu is above",
		},
		{"", spec("resources: {requests: {memory: 1Gi, cpu: 2}, limits: {memory: 1024Mi}}"), ""},
		{"", spec("tls: {extraSANs: [a.example.com, '*.etcd..example.com']}"), "*.etcd..example.com is no DNS name"},
		{spec("tls: {extraSANs: [a]}"), spec("tls: {extraSANs: [a, ':::']}"), "::: is no DNS name or IP address"},
		{"", spec("tls: {extraSANs: ['*.example.com', '::1', 127.0.0.1]}"), ""},
		{"", spec("storage: {size: 1Gi}, options: {quotaBackendBytes: 400000000}"), "at least 1147Mi"},
		{
			spec("storage: {size: 1Gi}"), spec("storage: {size: 1Gi}, options: {quotaBackendBytes: 400000000}"),
			"at least 1147Mi",
		},
		{spec(""), spec("storage: {size: 256Mi}"), "at least 1Gi"},
		{spec("storage: {size: 256Mi}"), spec("storage: {size: 512Mi}"), ""},
		{spec(stored), cluster("demo", stored+", replicas: 5", "status: {clusterID: a}"), ""},
		{
			"", spec("bootstrap: {restore: {clusterID: a, source: {pvc: {claimName: a, subPath: b}}}}"),
			"set latest to true",
		},
		{status(growing + "revision: 5}"), status(growing + "revision: 6}"), "only moves forward"},
		{"", spec("replicas: 10"), "spec.replicas: should be less than or equal to 9"},
		{"", spec("replcas: 3"), "spec.replcas: unknown field; did you mean replicas?"},
		{"", spec("tolerations: [{efect: NoSchedule}]"), "did you mean effect?"},
		{"", spec("storage: {className: a}"), "the fields here are medium, size"},
		{"", cluster("kube-system", "", ""), "must not be kube-system"},
		{"", cluster("a.b", "", ""), "at most 40 lower-case"},
		{
			"", spec("additionalMetadata: {labels: {enabled: true}}"),
			"labels.enabled: must be text, but YAML reads it as boolean; put it in quotes",
		},
		{
			"", spec("additionalMetadata: {members: {annotations: {metacontroller.k8s.io/x: a}}}"),
			"metacontroller.k8s.io/x is reserved",
		},
		{"", spec("additionalMetadata: {labels: {a/b/c: d}}"), "a/b/c is malformed"},
		{"", spec("storage: {medium: Memory}, replicas: 1"), "needs 3 or more replicas"},
		{"", spec("storage: {size: 10}"), "at least 1Gi"},
		{"", spec("storage: {size: 10GB}"), "spec.storage.size: should match"},
		{"", spec("options: {quotaBackendBytes: 6000000000}"), "at least 11829Mi"},
		{"", spec("options: {heartbeatInterval: 500}"), "at least 5 times"},
		{"", spec("options: {autoCompactionMode: revision}"), "a number of revisions"},
		{
			"", spec("options: {autoCompactionRetention: '1h --force-new-cluster'}"),
			"autoCompactionRetention: should match",
		},
		{"", spec("imageRepository: 'etcd:v3.6.17'"), "no tag or digest"},
		{"", spec("imageRepository: 'localhost:5000/etcd'"), ""},
		{"", spec("image: 'localhost:5000/etcd:3.6.17-0'"), ""},
		{"", spec("image: 'example.com/etcd@sha256:" + strings.Repeat("a", 64) + "'"), ""},
		{"", spec("image: 'localhost:5000/etcd'"), "a tag or a digest"},
		{"", spec("image: 'etcd:a', imageRepository: etcd"), "either image or imageRepository"},
		{"", spec("options: {extraArgs: {grpc-keepalive-timeout: 10s, peer-crl-file: /a}}"), ""},
		{"", spec("options: {extraArgs: {force-new-cluster: 'true'}}"),
			"the flag force-new-cluster belongs to the hook"},
		{"", spec("options: {extraArgs: {--metrics: basic}}"), "--metrics is no name of a flag"},
		{"", spec("options: {extraArgs: {'metrics=basic --name': a}}"), "is no name of a flag"},
		{"", spec("options: {watchProgressNotifyInterval: 50ms}"), "at least 100ms"},
		{"", spec("options: {tlsMinVersion: TLS1.3, cipherSuites: [TLS_A]}"), "cannot be combined"},
		{"", spec("auth: {enabled: true, users: [{name: a.b, access: [{prefix: '', mode: Read}]}]}"), ""},
		{"", spec("auth: {users: [{name: a}]}"), "users needs enabled"},
		{"", spec("auth: {plainTextClients: true}"), "plainTextClients needs enabled"},
		{"", spec("auth: {enabled: true, users: [{name: root}]}"), "root is the hook's own user"},
		{"", spec("auth: {enabled: true, users: [{name: a}, {name: a}]}"), "Duplicate"},
		{"", spec("auth: {enabled: true, users: [{name: a, passwordSecretRef: {name: b}}]}"), "needs login: Password"},
		{"", spec("auth: {enabled: true, users: [{name: a, access: [{mode: Read}]}]}"), "exactly one of key and prefix"},
		{"", spec("clientService: {type: NodePort, nodePort: 30000, advertise: 'https://[::1]:30000'}"), ""},
		{"", spec("clientService: {advertise: 'https://a:1,http://b:2'}"), "must be https://HOST:PORT"},
		{"", spec("clientService: {advertise: 'https://a:65536'}"), "must be https://HOST:PORT"},
		{"", spec("clientService: {type: NodePort}, tls: {disabled: true}"), "need TLS"},
		{"", spec("clientService: {nodePort: 30000}"), "nodePort needs type"},
		{"", spec("clientService: {type: LoadBalancer, loadBalancerSourceRanges: [a]}"), "must be a range"},
		{
			spec("clientService: {type: LoadBalancer}"),
			spec("clientService: {type: LoadBalancer, loadBalancerClass: a}"),
			"cannot change on a LoadBalancer",
		},
		{"", spec("additionalMetadata: {pods: {labels: {a: '{etcdhook.member}.x'}}}"), ""},
		{"", spec("podTemplate: {metadata: {}}"), "spec.podTemplate.metadata: unknown field"},
		{
			"", spec("tls: {disabled: true}, auth: {enabled: true, rootCredentialsSecretRef: {name: a}}"),
			"auth needs TLS",
		},
		{"", spec("auth: {enabled: true, rootCredentialsSecretRef: {name: other/a}}"), "name: should match"},
		{"", spec("replaceUnschedulableAfter: 1d"), "must be a duration"},
		{"", spec("backup: {schedule: hourly, destination: {pvc: {claimName: a}}}"), "five cron fields"},
		{"", spec("backup: {schedule: '@daily', destination: {}}"), "exactly one of s3, gcs, azure and pvc"},
		{"", spec("backup: {continuous: {}, destination: {gcs: {bucket: abc}}}"), ""},
		{"", spec("backup: {destination: {gcs: {bucket: abc}}}"), "set schedule, continuous, or both"},
		{"", spec("backup: {continuous: {flushInterval: 500ms}, destination: {gcs: {bucket: abc}}}"), "from 1s to 10m"},
		{"", restoreWith("toTime: '2027-01-02T10:06:30+01:00', clusterID: a"), ""},
		{"", restoreWith("toTime: '2027-01-02 10:06'"), "date-time"},
		{"", restoreWith("toRevision: 5, latest: true"), "only one of latest, toTime and toRevision"},
		{"", restoreWith("optional: true"), "optional needs latest"},
		{"", restoreWith("optional: true, latest: true, clusterID: a"), "cannot be combined with clusterID"},
		{
			"", spec("backup: {schedule: '@daily', destination: {pvc: {claimName: a, subPath: ../b}}}"),
			"must not contain ..",
		},
		{
			"", spec("backup: {schedule: '@daily', destination: {s3: {bucket: abc, endpoint: " +
				"'https://k:s@localhost'}}}"), "no path or credentials",
		},
		{spec(""), spec("tls: {disabled: true}"), "TLS cannot be turned on or off"},
		{spec("tls: {disabled: true}"), spec(""), "TLS cannot be turned on or off"},
		{spec(""), spec("storage: {medium: Memory}"), "medium cannot change"},
		{spec(""), spec("clusterDomain: corp.test"), "clusterDomain cannot change"},
		{spec(""), spec(restore), "cannot be added later"},
		{spec(restore), spec(""), "before the restore is done"},
		{cluster("demo", restore, "status: {clusterID: a}"), status("clusterID: a"), ""},
		{status("founders: [demo-0]"), status("founders: [demo-0, demo-1]"), "founders is written once"},
		{status("clusterID: a"), status(""), "clusterID is written once"},
		{status("nextMember: 4"), status("nextMember: 3"), "nextMember only rises"},
		{
			status("recovery: {survivor: a, phase: Growing, step: 3, firstNewMember: 3}"),
			status("recovery: {survivor: a, phase: Rebuilding, step: 2, firstNewMember: 3}"), "only moves forward",
		},
	} {
		var old map[string]any
		if c.before != "" {
			old, _ = admit(c.before, nil)
		}
		if _, got := admit(c.after, old); !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s\nafter %s\ngot %q, want %q", c.after, c.before, got, c.want)
		}
	}
}

func TestTheHooksDefaultsAreTheCRDs(t *testing.T) {
	clusters, err := Read(strings.NewReader(cluster("demo",
		"backup: {schedule: '@daily', destination: {pvc: {claimName: a}}}", "")), "default")
	if err != nil {
		t.Fatal(err)
	}
	want := v1alpha1.ClusterSpec{
		Version: "3.6.17", Backup: &v1alpha1.Backup{
			Schedule: "@daily", Destination: clusters[0].Spec.Backup.Destination,
		},
	}
	want.Default()
	if diff := cmp.Diff(want, clusters[0].Spec); diff != "" {
		t.Error(diff)
	}
}

// The API server refuses a CRD whose rules might cost too much, which nothing else here would show.
func TestTheAPIServerAcceptsTheCRDs(t *testing.T) {
	for _, resource := range []string{"etcdclusters", "etcdmembers", "etcdsnapshots"} {
		var stored apiextensionsv1.CustomResourceDefinition
		var crd apiextensions.CustomResourceDefinition
		data, err := deploy.Files.ReadFile("chart/files/etcdhook.io_" + resource + ".yaml")
		err = errors.Join(err, utilyaml.Unmarshal(data, &stored))
		apiextensionsv1.SetDefaults_CustomResourceDefinition(&stored)
		err = errors.Join(err,
			apiextensionsv1.Convert_v1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(&stored, &crd,
				nil))
		if err := errors.Join(err,
			crdvalidation.ValidateCustomResourceDefinition(t.Context(), &crd).ToAggregate()); err != nil {
			t.Errorf("%s: %v", resource, err)
		}
	}
}

func TestTheCRDRefusesTheFlagsThatTheHookOwns(t *testing.T) {
	crd, err := LoadSchema("etcdclusters")
	if err != nil {
		t.Fatal(err)
	}
	rules := crd.Structural.Properties["spec"].Properties["options"].Properties["extraArgs"].XValidations
	if want := "'" + v1alpha1.OwnedFlags.String() + "'"; !strings.Contains(rules[len(rules)-1].Rule, want) {
		t.Errorf("want %s in %s", want, rules[len(rules)-1].Rule)
	}
}
