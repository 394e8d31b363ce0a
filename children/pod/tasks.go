package pod

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children/naming"
	"github.com/etcd-hook/etcd-hook/children/record"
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

// Init containers of members' Pods: of a new member's first, and of a survivor's after a recovery.
const (
	LauncherContainer = "primer"
	RaiseContainer    = "raise-revision"
)

// Long work runs in bare Pods, because a Job's template cannot take a metadata edit.

// Snapshot builds the Pod of an EtcdSnapshot. image is the hook's own.
func (b Builder) Snapshot(image string, save task.Save, key *v1alpha1.Encryption) corev1.PodSpec {
	pod := b.podSpec(corev1.RestartPolicyOnFailure)
	b.addWriter(&pod, b.taskContainer(TaskContainer, image, task.Task{Save: &save}), save.Destination, key)
	if backup := b.cluster.Spec.Backup; save.Destination.PVC != nil && backup != nil && backup.Continuous != nil {
		b.placeBesideArchiver(&pod)
	}
	return pod
}

// placeBesideArchiver is for a volume that only one node can mount, and that the archiver never lets go of.
func (b Builder) placeBesideArchiver(pod *corev1.PodSpec) {
	archiver := &metav1.LabelSelector{
		MatchLabels: map[string]string{v1alpha1.LabelCluster: b.Cluster, v1alpha1.LabelRole: naming.RoleArchiver},
	}
	pod.Affinity = cmp.Or(pod.Affinity.DeepCopy(), &corev1.Affinity{})
	pod.Affinity.PodAffinity = cmp.Or(pod.Affinity.PodAffinity, &corev1.PodAffinity{})
	preferred := &pod.Affinity.PodAffinity.PreferredDuringSchedulingIgnoredDuringExecution
	*preferred = append(*preferred, corev1.WeightedPodAffinityTerm{
		Weight:          100,
		PodAffinityTerm: corev1.PodAffinityTerm{TopologyKey: corev1.LabelHostname, LabelSelector: archiver},
	})
}

// Archiver builds the Pod of a continuous backup.
func (b Builder) Archiver(image string, work task.Archive) corev1.PodSpec {
	pod := b.podSpec(corev1.RestartPolicyAlways)
	container := b.taskContainer(TaskContainer, image, task.Task{Archive: &work})
	b.addWriter(&pod, container, work.Destination, b.cluster.Spec.Backup.Encryption)
	return pod
}

// addWriter adds a container that reads etcd and writes backups.
func (b Builder) addWriter(
	pod *corev1.PodSpec, container corev1.Container, destination v1alpha1.Location, key *v1alpha1.Encryption,
) {
	b.mountSecret(pod, &container, naming.RootSecret, task.RootTLSDir)
	reach(pod, &container, destination, key, false)
	pod.Containers = []corev1.Container{container}
}

// Defragment builds the Pod that defragments a member.
func (b Builder) Defragment(member, image string, evenLeader bool) corev1.PodSpec {
	pod := b.podSpec(corev1.RestartPolicyNever)
	work := task.Defragment{Endpoint: b.ClientURL(member), EvenLeader: evenLeader}
	container := b.taskContainer(TaskContainer, image, task.Task{Defragment: &work})
	b.mountSecret(&pod, &container, naming.RootSecret, task.RootTLSDir)
	pod.Containers = []corev1.Container{container}
	return pod
}

// Restore builds the Pod that fills the first member's volume, with the etcdutl of the version that will run there.
func (b Builder) Restore(member, image, version string, budget space.Budget) corev1.PodSpec {
	restore, pod := b.cluster.Spec.Bootstrap.Restore, b.podSpec(corev1.RestartPolicyNever)
	b.placeLikeMember(&pod, nil) // The volume is made where this Pod lands.

	fetch := b.taskContainer(FetchContainer, image, task.Task{Fetch: &task.Fetch{Restore: restore, Budget: budget}})
	mount(&pod, &fetch, "data", task.VolumeDir, claimVolume(member, false))
	data := slices.Clone(fetch.VolumeMounts)
	reach(&pod, &fetch, restore.Source, restore.Encryption, true)

	etcdutl := b.container(EtcdutlContainer, cmp.Or(b.cluster.Spec.Image, b.Image(version)))
	etcdutl.Command = []string{
		"/usr/local/bin/etcdutl", "snapshot", "restore", task.VolumeDir + "/" + task.StagingSnapshot,
		"--data-dir=" + task.VolumeDir + "/" + task.StagingData,
		"--name=" + member,
		"--initial-cluster=" + member + "=" + b.PeerURL(member),
		"--initial-advertise-peer-urls=" + b.PeerURL(member),
		b.tokenFlag(),
	}
	etcdutl.Resources, etcdutl.VolumeMounts = b.taskResources(), data

	install := b.taskContainer(TaskContainer, image, task.Task{Install: true})
	install.VolumeMounts = data
	pod.InitContainers, pod.Containers = []corev1.Container{fetch, etcdutl}, []corev1.Container{install}
	return pod
}

// addLauncher has the hook's program copied to a member's volume, to start etcd the first time.
// An annotation names the program to run, so that later starts need no launcher.
func (b Builder) addLauncher(pod *corev1.PodSpec, etcd *corev1.Container, image string) {
	program := fromAnnotation(task.ProgramVariable, record.ProgramKey)
	copier := b.memberInitContainer(LauncherContainer, image, etcd, task.Task{CopyLauncher: true})
	copier.Env = append(copier.Env, program)
	pod.InitContainers = append(pod.InitContainers, copier)

	etcd.Command, etcd.Env = []string{"$(" + task.ProgramVariable + ")"}, append(etcd.Env, program)
	addresses := corev1.DownwardAPIVolumeFile{Path: task.AddressesFile, FieldRef: annotationField(record.AddressesKey)}
	mount(pod, etcd, "addresses", task.AddressesDir, corev1.VolumeSource{DownwardAPI: &corev1.DownwardAPIVolumeSource{
		Items: []corev1.DownwardAPIVolumeFile{addresses}, DefaultMode: new(int32(0o444)),
	}})
}

// memberInitContainer does a task on a member's volume, before etcd starts.
func (b Builder) memberInitContainer(name, image string, etcd *corev1.Container, work task.Task) corev1.Container {
	container := b.taskContainer(name, image, work)
	container.Resources = etcd.Resources // Any other would change the Pod's QoS class.
	container.VolumeMounts = []corev1.VolumeMount{{Name: "data", MountPath: task.VolumeDir}}
	return container
}

func (b Builder) taskContainer(name, image string, work task.Task) corev1.Container {
	container := b.container(name, image)
	container.Args = []string{"task"}
	container.Env = []corev1.EnvVar{{Name: task.Variable, Value: literal(string(mc.Encode(work)))}}
	container.Resources = b.taskResources()
	return container
}

// taskResources has limits by default, since a ResourceQuota on limits refuses a Pod without them.
func (b Builder) taskResources() corev1.ResourceRequirements {
	if set := b.cluster.Spec.TaskResources; len(set.Requests)+len(set.Limits) > 0 {
		return corev1.ResourceRequirements(set)
	}
	return corev1.ResourceRequirements{
		Requests: corev1.ResourceList{
			corev1.ResourceCPU: resource.MustParse("50m"), corev1.ResourceMemory: resource.MustParse("96Mi"),
		},
		Limits: corev1.ResourceList{
			corev1.ResourceCPU: resource.MustParse("1"), corev1.ResourceMemory: resource.MustParse("512Mi"),
		},
	}
}

// reach gives a container the volume or the credentials of a location, and the key of its files.
func reach(
	pod *corev1.PodSpec, container *corev1.Container, location v1alpha1.Location, key *v1alpha1.Encryption,
	readOnly bool,
) {
	if key != nil {
		container.Env = append(container.Env, fromSecret(task.KeyVariable, &key.SecretRef, naming.IdentityKey, false))
	}
	switch secret := location.Credentials(); {
	case location.PVC != nil:
		mount(pod, container, "snapshots", task.SnapshotsDir, claimVolume(location.PVC.ClaimName, readOnly))
	case secret == nil:
	case location.S3 != nil:
		container.Env = append(container.Env,
			fromSecret(task.AccessKeyID, secret, task.AccessKeyID, false),
			fromSecret(task.SecretAccessKey, secret, task.SecretAccessKey, false),
			fromSecret(task.SessionToken, secret, task.SessionToken, true),
			fromSecret(task.S3CA, secret, naming.CAKey, true))
	case location.GCS != nil:
		container.Env = append(container.Env,
			fromSecret(task.GoogleCredentials, secret, naming.GoogleKey, false))
	default:
		container.Env = append(container.Env,
			fromSecret(task.AzureAccount, secret, task.AzureAccount, false),
			fromSecret(task.AzureKey, secret, task.AzureKey, false))
	}
}

// fromSecret is used in place of a volume, because a missing Secret then shows in the container's status.
func fromSecret(variable string, secret *v1alpha1.NameRef, key string, optional bool) corev1.EnvVar {
	return corev1.EnvVar{Name: variable, ValueFrom: &corev1.EnvVarSource{SecretKeyRef: &corev1.SecretKeySelector{
		LocalObjectReference: corev1.LocalObjectReference{Name: secret.Name}, Key: key, Optional: &optional,
	}}}
}
