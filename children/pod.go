package children

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/internal/space"
	"github.com/etcd-hook/etcd-hook/internal/task"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
)

// EtcdContainer is the name of etcd's container.
const EtcdContainer = "etcd"

const defaultRepository = "gcr.io/etcd-development/etcd"

// MemberPod is what the planner decides about a member's Pod.
type MemberPod struct {
	Name, MemberID string
	Voter, Started bool
	// Version changes the image of an existing Pod in place.
	Version string
	Join    Join
	// Restart, if set, marks the Pod as the next to restart.
	Restart string
	// Leaves is a digest of the mounted certificates.
	Leaves string

	// The rest is used only for a new Pod.
	Inputs, ClientTrust, PeerTrust string
	// TokenKey, if set, is a digest of the key with which the member signs login tokens.
	TokenKey string
	// Budget is for the volume that the member really has, which may not be what the spec asks for.
	Budget space.Budget
	// QuotaKept says that its quota is the earlier one, since the data might not fit the specified one.
	QuotaKept bool
	// HookImage runs the init container that either of the next two asks for.
	HookImage string
	// Primed has the hook's join command start etcd.
	Primed bool
	// RaiseRevision, if set, is the least revision that the member may start with.
	RaiseRevision int64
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
	observed := s.observed.Pods[member.Name]
	keys := own{
		labels: map[string]string{v1alpha1.LabelMember: member.Name, v1alpha1.LabelComponent: componentMember, v1alpha1.LabelRole: RoleLearner},
		annotations: map[string]string{
			NoteInputs: member.Inputs, NoteClientTrust: member.ClientTrust, NotePeerTrust: member.PeerTrust,
			NoteTokenKey: member.TokenKey, NoteQuota: strconv.FormatInt(member.Budget.Quota, 10), NoteRebuild: member.Rebuild,
			NoteQuotaKept: flag(member.QuotaKept),
		},
	}
	pod := object("v1", "Pod", member.Name, nil)
	if observed == nil {
		pod.Spec = s.memberPodSpec(member)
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
	notes[NoteStarted] = flag(member.Started && member.MemberID == "")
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

func (s *Set) memberPodSpec(member MemberPod) corev1.PodSpec {
	container := s.container(EtcdContainer, s.image(member.Version))
	container.Command = []string{"/usr/local/bin/etcd"}
	container.Args, container.Env = s.etcdArgs(member), s.etcdEnv(member.Name)
	container.Resources = s.memberResources(member.Budget.Quota)
	container.Ports = []corev1.ContainerPort{containerPort("client", ClientPort), containerPort("peer", PeerPort), containerPort("metrics", MetricsPort)}
	container.ReadinessProbe = probe("/readyz", 1, 3)
	container.LivenessProbe = livenessProbe(member.Budget.Quota)

	pod := s.podSpec(corev1.RestartPolicyAlways)
	pod.Hostname, pod.Subdomain = member.Name, s.Cluster
	s.placeLikeMember(&pod)
	mount(&pod, &container, "data", task.VolumeDir, s.dataVolume(member.Name))
	s.mountSecret(&pod, &container, ServerSecret, serverTLSDir)
	s.mountSecret(&pod, &container, PeerSecret, peerTLSDir)
	s.mountSecret(&pod, &container, RootSecret, task.RootTLSDir)
	if member.TokenKey != "" {
		s.mountSecret(&pod, &container, TokenSecret, tokenDir)
	}
	if member.Primed {
		s.prime(&pod, &container, member.HookImage)
	}
	if member.RaiseRevision != 0 {
		s.raiseRevision(&pod, &container, member.HookImage, member.RaiseRevision)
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

// memberResources requests enough memory for etcd to map a full database, unless the user says otherwise.
func (s *Set) memberResources(quota int64) corev1.ResourceRequirements {
	resources, memory := corev1.ResourceRequirements(s.cluster.Spec.Resources), int64(128<<20)
	if s.cluster.Status.Defaults >= v1alpha1.CurrentDefaults {
		if memory += quota; s.cluster.Spec.InMemory() {
			memory += space.PeakLog
		}
	}
	requests := corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("100m"), corev1.ResourceMemory: resource.MustParse(space.Mebibytes(memory))}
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

// LongestPause is how long a member may answer nothing, as in a defragmentation: five minutes, and five more for each 2Gi.
func LongestPause(quota int64) time.Duration {
	return time.Duration(300+300*quota/(2<<30)) * time.Second
}

// livenessProbe waits longer for a larger database.
func livenessProbe(quota int64) *corev1.Probe {
	liveness := probe("/livez", 10, int32(LongestPause(quota)/(10*time.Second)))
	// Nothing answers while etcd opens its database, and killing it would only start that over. So it gets an hour,
	// and another for each 2Gi. A startup probe would do the same, but makes every member Ready a second later.
	liveness.InitialDelaySeconds = 3600 + int32(3600*quota/(2<<30))
	return liveness
}

// AllowsSlowStart reports whether a member's Pod gives etcd the time to open a large database.
func AllowsSlowStart(pod *Pod) bool {
	var containers []corev1.Container
	pod.Spec.Get("containers", &containers)
	return !slices.ContainsFunc(containers, func(c corev1.Container) bool {
		return c.Name == EtcdContainer && c.LivenessProbe != nil && c.LivenessProbe.InitialDelaySeconds == 0
	})
}
