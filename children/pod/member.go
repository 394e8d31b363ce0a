package pod

import (
	"cmp"
	"fmt"
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children/naming"
	"github.com/etcd-hook/etcd-hook/internal/space"
	"github.com/etcd-hook/etcd-hook/internal/task"
)

// The containers of a member's Pod.
const (
	EtcdContainer = "etcd"
	// PlainContainer is also the name of its port.
	PlainContainer = "plain"
)

// DefaultRepository is where etcd's image comes from unless the user names another.
const DefaultRepository = "gcr.io/etcd-development/etcd"

// Member is what the spec of a member's new Pod is built from, besides the EtcdCluster.
type Member struct {
	Name, Version string
	// Image, if set, takes the place of the repository's image for that version.
	Image string
	// Budget is for the volume that the member really has, which may not be what the spec asks for.
	Budget space.Budget
	// Leaving names the members that it may share a node or a zone with, because they are about to go.
	Leaving []string
	// SignsTokens mounts the key with which members sign login tokens.
	SignsTokens bool
	// PlainProxy adds the container for clients without TLS. It needs SignsTokens.
	PlainProxy bool
	// Rebuild makes the member forget all the others.
	Rebuild bool
	// HookImage runs that proxy, and the init container that either of the next two asks for.
	HookImage string
	// Launcher has the hook's program start etcd the first time.
	Launcher bool
	// RaiseRevision, if set, is the least revision that the member may start with.
	RaiseRevision int64
}

// Image returns etcd's image at a version.
func (b Builder) Image(version string) string {
	return cmp.Or(b.cluster.Spec.ImageRepository, DefaultRepository) + ":v" + version
}

// Member builds a member's Pod, with as much of the user's template as is allowed.
func (b Builder) Member(member Member) corev1.PodSpec {
	pod, _ := applyTemplate(b.ownPod(member), b.cluster.Spec.PodTemplate)
	return pod
}

// ownPod is a member's Pod before the user's template.
func (b Builder) ownPod(member Member) corev1.PodSpec {
	container := b.container(EtcdContainer, cmp.Or(member.Image, b.Image(member.Version)))
	container.Command = []string{task.EtcdPath}
	container.Args, container.Env = b.etcdArgs(member), b.etcdEnv(member.Name)
	container.Resources = b.memberResources(member.Budget.Quota)
	container.Ports = []corev1.ContainerPort{
		containerPort(task.ClientPortName, naming.ClientPort), containerPort(task.PeerPortName, naming.PeerPort),
		containerPort(task.MetricsPortName, naming.MetricsPort),
	}
	container.ReadinessProbe = probe("/readyz", 1, 3)
	container.LivenessProbe = livenessProbe(member.Budget.Quota)

	pod := b.podSpec(corev1.RestartPolicyAlways)
	pod.Hostname, pod.Subdomain = member.Name, b.Cluster
	b.placeLikeMember(&pod, member.Leaving)
	mount(&pod, &container, "data", task.VolumeDir, b.dataVolume(member.Name))
	b.mountSecret(&pod, &container, naming.ServerSecret, task.ServerTLSDir)
	b.mountSecret(&pod, &container, naming.PeerSecret, task.PeerTLSDir)
	b.mountSecret(&pod, &container, naming.RootSecret, task.RootTLSDir)
	if member.SignsTokens {
		b.mountSecret(&pod, &container, naming.TokenSecret, task.TokenDir)
	}
	if member.Launcher {
		b.addLauncher(&pod, &container, member.HookImage)
	}
	if member.RaiseRevision != 0 {
		raise := task.Task{RaiseRevision: member.RaiseRevision}
		pod.InitContainers = append(pod.InitContainers,
			b.memberInitContainer(RaiseContainer, member.HookImage, &container, raise))
	}
	pod.Containers = []corev1.Container{container}
	if member.PlainProxy {
		pod.Containers = append(pod.Containers, b.plainProxy(member.HookImage))
	}
	return pod
}

// plainProxy lets clients without TLS reach the member. Package agent says why etcd does not listen for them itself.
func (b Builder) plainProxy(image string) corev1.Container {
	work := task.PlainProxy{
		Listen: fmt.Sprintf(":%d", naming.PlainPort), Etcd: fmt.Sprintf("127.0.0.1:%d", naming.ClientPort),
		CertFile:     task.ServerTLSDir + "/" + naming.GatewayCertKey,
		KeyFile:      task.ServerTLSDir + "/" + naming.GatewayKeyKey,
		TokenKeyFile: task.TokenDir + "/" + naming.TokenKey,
	}
	container := b.taskContainer(PlainContainer, image, task.Task{PlainProxy: &work})
	container.Ports = []corev1.ContainerPort{containerPort(PlainContainer, naming.PlainPort)}
	container.VolumeMounts = []corev1.VolumeMount{
		{Name: string(naming.ServerSecret), MountPath: task.ServerTLSDir},
		{Name: string(naming.TokenSecret), MountPath: task.TokenDir},
	}
	return container
}

func (b Builder) dataVolume(member string) corev1.VolumeSource {
	if spec := &b.cluster.Spec; spec.InMemory() {
		return corev1.VolumeSource{
			EmptyDir: &corev1.EmptyDirVolumeSource{Medium: corev1.StorageMediumMemory, SizeLimit: &spec.Storage.Size},
		}
	}
	return claimVolume(member, false)
}

// memberResources requests enough memory for etcd to map a full database, unless the user says otherwise.
func (b Builder) memberResources(quota int64) corev1.ResourceRequirements {
	resources, memory := corev1.ResourceRequirements(b.cluster.Spec.Resources), int64(128<<20)
	if b.cluster.Status.Defaults >= v1alpha1.CurrentDefaults {
		if memory += quota; b.cluster.Spec.InMemory() {
			memory += space.PeakLog
		}
	}
	requests := corev1.ResourceList{
		corev1.ResourceCPU:    resource.MustParse("100m"),
		corev1.ResourceMemory: resource.MustParse(space.Mebibytes(memory)),
	}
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
		ProbeHandler: corev1.ProbeHandler{
			HTTPGet: &corev1.HTTPGetAction{
				Path: path, Port: intstr.FromInt32(naming.MetricsPort), Scheme: corev1.URISchemeHTTP,
			},
		},
		PeriodSeconds: periodSeconds, FailureThreshold: failures, SuccessThreshold: 1, TimeoutSeconds: 2,
	}
}

// LongestPause is how long a member may answer nothing, as in a defragmentation: five minutes, and five more for each
// 2Gi.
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
