package children

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/internal/space"
	"github.com/etcd-hook/etcd-hook/internal/task"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
)

// Containers of the task Pods. A restore runs all three, in this order.
const (
	FetchContainer   = "fetch"
	EtcdutlContainer = "etcdutl"
	TaskContainer    = "task"
)

// Init containers of members' Pods: of a joiner's first, and of a survivor's after a recovery.
const (
	PrimerContainer = "primer"
	RaiseContainer  = "raise-revision"
)

// Long work runs in bare Pods, because a Job's template cannot take a metadata edit.

// SnapshotPod declares the Pod of an EtcdSnapshot. image is the hook's own.
func (s *Set) SnapshotPod(snapshot, image string, save task.Save) {
	pod, container := s.podSpec(corev1.RestartPolicyOnFailure), s.taskContainer(TaskContainer, image, task.Task{Save: &save})
	s.mountSecret(&pod, &container, RootSecret, task.RootTLSDir)
	reach(&pod, &container, save.Destination, false)
	pod.Containers = []corev1.Container{container}
	s.taskPod(SnapshotPodName(snapshot), pod, map[string]string{NoteInputs: TaskInputs(&s.cluster.Spec)})
}

// DefragPod declares the Pod that defragments a member.
func (s *Set) DefragPod(member, image string, evenLeader bool) {
	pod := s.podSpec(corev1.RestartPolicyNever)
	container := s.taskContainer(TaskContainer, image, task.Task{Defragment: &task.Defragment{Endpoint: s.ClientURL(member), EvenLeader: evenLeader}})
	s.mountSecret(&pod, &container, RootSecret, task.RootTLSDir)
	pod.Containers = []corev1.Container{container}
	s.taskPod(s.DefragPodName(), pod, map[string]string{NoteTarget: member, NoteInputs: TaskInputs(&s.cluster.Spec)})
}

// RestorePod declares the Pod that fills the first member's volume. The etcdutl is that of the version that will run there.
func (s *Set) RestorePod(member, image, version, inputs string, budget space.Budget) {
	restore, pod := s.cluster.Spec.Bootstrap.Restore, s.podSpec(corev1.RestartPolicyNever)
	s.placeLikeMember(&pod) // The volume is made where this Pod lands.

	fetch := s.taskContainer(FetchContainer, image, task.Task{Fetch: &task.Fetch{Restore: restore, Budget: budget}})
	mount(&pod, &fetch, "data", task.VolumeDir, claimVolume(member, false))
	data := slices.Clone(fetch.VolumeMounts)
	reach(&pod, &fetch, restore.Source, true)

	etcdutl := s.container(EtcdutlContainer, s.image(version))
	etcdutl.Command = []string{
		"/usr/local/bin/etcdutl", "snapshot", "restore", task.VolumeDir + "/" + task.StagingSnapshot,
		"--data-dir=" + task.VolumeDir + "/" + task.StagingData,
		"--name=" + member, "--initial-cluster=" + member + "=" + s.PeerURL(member), "--initial-advertise-peer-urls=" + s.PeerURL(member),
		s.tokenFlag(),
	}
	etcdutl.Resources, etcdutl.VolumeMounts = s.taskResources(), data

	install := s.taskContainer(TaskContainer, image, task.Task{Install: true})
	install.VolumeMounts = data
	pod.InitContainers, pod.Containers = []corev1.Container{fetch, etcdutl}, []corev1.Container{install}
	s.taskPod(s.RestorePodName(), pod, map[string]string{NoteInputs: inputs})
}

// prime has the hook's program copied into a member's Pod, to start etcd there and then make way for it.
func (s *Set) prime(pod *corev1.PodSpec, etcd *corev1.Container, image string) {
	primer := s.taskContainer(PrimerContainer, image, task.Task{CopyProgram: true})
	primer.Resources = etcd.Resources // Any other would change the Pod's QoS class.
	mount(pod, &primer, "primer", task.ProgramDir, corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}})
	pod.InitContainers = []corev1.Container{primer}
	etcd.VolumeMounts = append(etcd.VolumeMounts, primer.VolumeMounts...)
	etcd.Command = append([]string{task.ProgramDir + "/" + task.Program, "join"}, etcd.Command...)
}

// raiseRevision has the hook's program move the revision of a member's data before etcd starts.
func (s *Set) raiseRevision(pod *corev1.PodSpec, etcd *corev1.Container, image string, revision int64) {
	raise := s.taskContainer(RaiseContainer, image, task.Task{RaiseRevision: revision})
	raise.Resources = etcd.Resources
	raise.VolumeMounts = []corev1.VolumeMount{{Name: "data", MountPath: task.VolumeDir}}
	pod.InitContainers = append(pod.InitContainers, raise)
}

func (s *Set) taskPod(name string, spec corev1.PodSpec, notes map[string]string) {
	observed, pod := s.observed.Pods[name], object("v1", "Pod", name, spec)
	if observed != nil {
		pod.Spec = mc.Repeat(&observed.Meta, observed.Spec)
		for note := range notes {
			notes[note] = observed.Note(note)
		}
	}
	labels := map[string]string{v1alpha1.LabelComponent: ComponentTask}
	if !s.metadata.setsLabel(slotSnapshots, nameLabel) {
		labels[nameLabel] = "etcd-task" // Selectors of the user's that are meant for members must not match it.
	}
	s.add(slotSnapshots, pod, own{labels: labels, annotations: notes}, observed.Metadata())
}

func (s *Set) taskContainer(name, image string, work task.Task) corev1.Container {
	container := s.container(name, image)
	container.Args = []string{"task"}
	container.Env = []corev1.EnvVar{{Name: task.Variable, Value: literal(string(mc.Encode(work)))}}
	container.Resources = s.taskResources()
	return container
}

// taskResources has limits by default, since a ResourceQuota on limits refuses a Pod without them.
func (s *Set) taskResources() corev1.ResourceRequirements {
	if set := s.cluster.Spec.TaskResources; len(set.Requests)+len(set.Limits) > 0 {
		return corev1.ResourceRequirements(set)
	}
	return corev1.ResourceRequirements{
		Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("50m"), corev1.ResourceMemory: resource.MustParse("96Mi")},
		Limits:   corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("1"), corev1.ResourceMemory: resource.MustParse("512Mi")},
	}
}

// reach gives a container the volume or the credentials of a location. A missing Secret
// shows in the container's status when it is named in a variable, and would not as a volume.
func reach(pod *corev1.PodSpec, container *corev1.Container, location v1alpha1.Location, readOnly bool) {
	if location.PVC != nil {
		mount(pod, container, "snapshots", task.SnapshotsDir, claimVolume(location.PVC.ClaimName, readOnly))
		return
	}
	secret := location.S3.CredentialsSecretRef
	if secret == nil {
		return
	}
	fromSecret := func(variable, key string, optional bool) corev1.EnvVar {
		return corev1.EnvVar{Name: variable, ValueFrom: &corev1.EnvVarSource{SecretKeyRef: &corev1.SecretKeySelector{
			LocalObjectReference: corev1.LocalObjectReference{Name: secret.Name}, Key: key, Optional: &optional,
		}}}
	}
	container.Env = append(container.Env,
		fromSecret(task.AccessKeyID, task.AccessKeyID, false), fromSecret(task.SecretAccessKey, task.SecretAccessKey, false),
		fromSecret(task.SessionToken, task.SessionToken, true), fromSecret(task.S3CA, CAKey, true))
}
