package children

import (
	"cmp"
	"maps"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/internal/task"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
)

// EtcdContainer is the name of etcd's container.
const EtcdContainer = "etcd"

const defaultRepository = "gcr.io/etcd-development/etcd"

// MemberPod is what the planner decides about a member's Pod.
type MemberPod struct {
	Name, MemberID string
	Voter          bool
	// Version changes the image of an existing Pod in place.
	Version string
	Join    Join
	// Restart, if set, marks the Pod as the next to restart.
	Restart string
	// Leaves is a digest of the mounted certificates.
	Leaves string

	// The rest is used only for a new Pod.
	Inputs, ClientTrust, PeerTrust string
	// VolumeSize is what the member really has, which may not be what the spec asks for.
	VolumeSize resource.Quantity
	// PrimerImage, if set, is the hook's image, whose join command starts etcd.
	PrimerImage string
	// Rebuild, if set, identifies a recovery: the member forgets all the others.
	Rebuild string
}

// Join is what etcd does if it finds its volume empty.
type Join struct{ Peers, State string }

// Values of Join.State.
const (
	StateNew      = "new"
	StateExisting = "existing"
)

// Sealed is a Join that etcd ignores when it has data. With an empty volume it exits, because its own name is not in the list.
var Sealed = Join{"sealed=http://127.0.0.1:2380", StateExisting}

// Pod declares a member's Pod.
func (s *Set) Pod(member MemberPod) {
	observed, spec := s.observed.Pods[member.Name], &s.cluster.Spec
	quota := quotaFor(spec, member.VolumeSize)
	keys := own{
		labels: map[string]string{v1alpha1.LabelMember: member.Name, v1alpha1.LabelComponent: componentMember, v1alpha1.LabelRole: RoleLearner},
		annotations: map[string]string{
			NoteInputs: member.Inputs, NoteClientTrust: member.ClientTrust, NotePeerTrust: member.PeerTrust,
			NoteQuota: strconv.FormatInt(quota, 10), NoteRebuild: member.Rebuild,
		},
	}
	pod := object("v1", "Pod", member.Name, nil)
	if observed == nil {
		pod.Spec = s.memberPodSpec(member, quota)
	} else {
		for name := range keys.annotations {
			keys.annotations[name] = observed.Note(name)
		}
		pod.Spec = s.repeatPodSpec(observed, member.Version)
	}

	if member.Voter {
		keys.labels[v1alpha1.LabelRole] = RoleVoter
	}
	if keys.annotations[NoteRebuild] != "" {
		keys.labels[v1alpha1.LabelComponent] = ComponentTask // It is about to be restarted, so clients stay away.
	}
	notes := keys.annotations
	notes[NoteMemberID], notes[NoteVersion], notes[NoteRestart], notes[noteLeaves] = member.MemberID, member.Version, member.Restart, member.Leaves
	notes[NotePeers], notes[NoteState] = member.Join.Peers, member.Join.State
	notes[noteHashCheckFlag], notes[notePeerCheckFlag] = versionedFlags(member.Version)
	s.add(slotPods, pod, keys, observed.Metadata())
}

// repeatPodSpec changes nothing but the image's tag, so that a registry that a webhook chose stays.
func (s *Set) repeatPodSpec(observed *Pod, version string) mc.Fields {
	spec, before := mc.Repeat(&observed.Meta, observed.Spec), observed.Note(NoteVersion)
	if before == version {
		return spec
	}
	var containers []mc.Fields // Only etcd's was declared, so only it is repeated.
	if spec.Get("containers", &containers); len(containers) != 1 || containers[0] == nil {
		containers = []mc.Fields{{}}
	}
	var image string
	containers[0].Get("image", &image)
	if repository, tagged := strings.CutSuffix(image, ":v"+before); tagged {
		image = repository + ":v" + version
	} else {
		image = s.image(version)
	}
	containers[0].Set("name", EtcdContainer)
	containers[0].Set("image", image)
	spec.Set("containers", containers)
	return spec
}

func (s *Set) image(version string) string {
	return cmp.Or(s.cluster.Spec.ImageRepository, defaultRepository) + ":v" + version
}

// quotaFor leaves room for the second copy that defragmentation makes, and for the log.
func quotaFor(spec *v1alpha1.ClusterSpec, volume resource.Quantity) int64 {
	return cmp.Or(spec.Options.QuotaBackendBytes, min(volume.Value()/10*3, 2<<30))
}

func (s *Set) memberPodSpec(member MemberPod, quota int64) corev1.PodSpec {
	container := s.container(EtcdContainer, s.image(member.Version))
	container.Command = []string{"/usr/local/bin/etcd"}
	container.Args, container.Env = s.etcdArgs(member, quota), s.etcdEnv(member.Name)
	container.Resources = withDefaultRequests(s.cluster.Spec.Resources)
	container.Ports = []corev1.ContainerPort{containerPort("client", ClientPort), containerPort("peer", PeerPort), containerPort("metrics", MetricsPort)}
	container.ReadinessProbe = probe("/readyz", 1, 3)
	// Five minutes: /livez blocks during a defragmentation, and a large database opens slowly.
	container.LivenessProbe = probe("/livez", 10, 30)

	pod := s.podSpec(corev1.RestartPolicyAlways)
	pod.Hostname, pod.Subdomain = member.Name, s.Cluster
	s.placeLikeMember(&pod)
	mount(&pod, &container, "data", task.VolumeDir, s.dataVolume(member.Name))
	s.mountSecret(&pod, &container, ServerSecret, serverTLSDir)
	s.mountSecret(&pod, &container, PeerSecret, peerTLSDir)
	s.mountSecret(&pod, &container, RootSecret, task.RootTLSDir)
	if member.PrimerImage != "" {
		s.prime(&pod, &container, member.PrimerImage)
	}
	pod.Containers = []corev1.Container{container}
	return pod
}

func (s *Set) dataVolume(member string) corev1.VolumeSource {
	if spec := &s.cluster.Spec; spec.InMemory() {
		return corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{Medium: corev1.StorageMediumMemory, SizeLimit: &spec.Storage.Size}}
	}
	return claimVolume(member, false)
}

func withDefaultRequests(resources corev1.ResourceRequirements) corev1.ResourceRequirements {
	requests := corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("100m"), corev1.ResourceMemory: resource.MustParse("128Mi")}
	for name := range resources.Limits {
		delete(requests, name) // Kubernetes requests the limit.
	}
	maps.Copy(requests, resources.Requests)
	resources.Requests = requests
	return resources
}

func containerPort(name string, port int32) corev1.ContainerPort {
	return corev1.ContainerPort{Name: name, ContainerPort: port, Protocol: corev1.ProtocolTCP}
}

func probe(path string, periodSeconds, failures int32) *corev1.Probe {
	return &corev1.Probe{
		ProbeHandler:  corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: path, Port: intstr.FromInt32(MetricsPort), Scheme: corev1.URISchemeHTTP}},
		PeriodSeconds: periodSeconds, FailureThreshold: failures, SuccessThreshold: 1, TimeoutSeconds: 2,
	}
}
