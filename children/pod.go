package children

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children/metadata"
	"github.com/etcd-hook/etcd-hook/children/naming"
	"github.com/etcd-hook/etcd-hook/children/pod"
	"github.com/etcd-hook/etcd-hook/children/record"
	"github.com/etcd-hook/etcd-hook/internal/space"
	"github.com/etcd-hook/etcd-hook/internal/task"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
)

// MemberPod is what the plan decides about a member's Pod.
type MemberPod struct {
	Name   string
	Voter  bool
	Record record.Pod
	// New is used only if the Pod does not exist.
	New pod.Member
}

// Pod declares a member's Pod.
func (s *Set) Pod(member MemberPod) {
	observed, child := s.observed.Pods[member.Name], KindPod.object(member.Name, nil)
	if observed == nil {
		child.Spec = s.pods.Member(member.New)
	} else {
		child.Spec = s.repeatPodSpec(observed, member.Record)
	}

	role, component := naming.RoleLearner, naming.ComponentMember
	if member.Voter {
		role = naming.RoleVoter
	}
	if member.Record.Created.Rebuild != "" {
		component = naming.ComponentTask // It is about to be restarted, so clients stay away.
	}
	needsPrefix := member.Record.Flags.Prefix != "" || observed == nil && s.pods.HasPrefixedFlags()
	member.Record.Flags = pod.VersionedFlags(member.Record.Version, needsPrefix)
	s.add(metadata.Pods, child, metadata.Own{
		Labels: map[string]string{
			v1alpha1.LabelMember: member.Name, v1alpha1.LabelComponent: component, v1alpha1.LabelRole: role,
		},
		Annotations: member.Record.Encode(),
	}, observed.Metadata())
}

// repeatPodSpec changes nothing but etcd's image. Of a repository's image it changes only the tag, so that a registry
// that a webhook chose stays.
func (s *Set) repeatPodSpec(observed *Pod, wanted record.Pod) mc.Fields {
	spec := mc.Repeat(&observed.Meta, observed.Spec.Fields)
	oldVersion, oldName := record.ReadPodImage(&observed.Meta)
	if oldName == wanted.Image.Name && (oldName != "" || oldVersion == wanted.Version) {
		return spec
	}
	image := cmp.Or(wanted.Image.Name, s.pods.Image(wanted.Version))
	repository, tagged := strings.CutSuffix(observed.Spec.Container(pod.EtcdContainer).Image, ":v"+oldVersion)
	if tagged && oldName == wanted.Image.Name {
		image = repository + ":v" + wanted.Version
	}
	spec.SetInItem("containers", pod.EtcdContainer, "image", image)
	return spec
}

// SnapshotPod declares the Pod of an EtcdSnapshot. image is the hook's own.
func (s *Set) SnapshotPod(name, image string, save task.Save, key *v1alpha1.Encryption) {
	facts := record.Task{Inputs: TaskInputs(&s.cluster.Spec)}
	s.taskPod(name, "", s.pods.Snapshot(image, save, key), facts)
}

// DefragPod declares the Pod that defragments a member.
func (s *Set) DefragPod(name, member, image string, evenLeader bool) {
	facts := record.Task{Inputs: TaskInputs(&s.cluster.Spec), Target: member}
	s.taskPod(name, "", s.pods.Defragment(member, image, evenLeader), facts)
}

// RestorePod declares the Pod that fills the first member's volume.
func (s *Set) RestorePod(member, image, version, inputs string, budget space.Budget) {
	s.taskPod(s.RestorePodName(), "", s.pods.Restore(member, image, version, budget), record.Task{Inputs: inputs})
}

// ArchiverPod declares the Pod of a continuous backup.
func (s *Set) ArchiverPod(name, image, inputs string, work task.Archive) {
	s.taskPod(name, naming.RoleArchiver, s.pods.Archiver(image, work), record.Task{Inputs: inputs})
}

// taskPod leaves the spec and the record of an existing Pod as they are.
func (s *Set) taskPod(name, role string, spec corev1.PodSpec, facts record.Task) {
	observed, child := s.observed.Pods[name], KindPod.object(name, spec)
	if observed != nil {
		child.Spec, facts = mc.Repeat(&observed.Meta, observed.Spec.Fields), record.ReadTask(&observed.Meta)
	}
	labels := map[string]string{v1alpha1.LabelComponent: naming.ComponentTask}
	if role != "" {
		labels[v1alpha1.LabelRole] = role
	}
	if !s.metadata.SetsLabel(metadata.Snapshots, metadata.NameLabel) {
		// Selectors of the user's that are meant for members must not match it.
		labels[metadata.NameLabel] = "etcd-task"
	}
	s.add(metadata.Snapshots, child, metadata.Own{Labels: labels, Annotations: facts.Encode()}, observed.Metadata())
}
