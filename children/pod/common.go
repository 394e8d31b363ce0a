// Package pod builds the specs of member and task Pods.
package pod

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children/naming"
)

const nonRoot = int64(65532)

// Builder builds the Pods of one cluster.
type Builder struct {
	naming.Names
	cluster *v1alpha1.EtcdCluster
}

// NewBuilder takes a defaulted cluster.
func NewBuilder(cluster *v1alpha1.EtcdCluster, names naming.Names) Builder {
	return Builder{names, cluster}
}

// podSpec is what all of a cluster's Pods share. They pass the restricted Pod Security Standard.
func (b Builder) podSpec(restart corev1.RestartPolicy) corev1.PodSpec {
	spec := &b.cluster.Spec
	security := spec.SecurityContext.DeepCopy()
	if security == nil {
		security = &corev1.PodSecurityContext{RunAsUser: new(nonRoot), RunAsGroup: new(nonRoot), FSGroup: new(nonRoot)}
	}
	security.RunAsNonRoot = cmp.Or(security.RunAsNonRoot, new(security.RunAsUser == nil || *security.RunAsUser != 0))
	security.SeccompProfile = cmp.Or(security.SeccompProfile, &corev1.SeccompProfile{
		Type: corev1.SeccompProfileTypeRuntimeDefault,
	})
	security.FSGroupChangePolicy = cmp.Or(security.FSGroupChangePolicy, new(corev1.FSGroupChangeOnRootMismatch))
	return corev1.PodSpec{
		RestartPolicy:                restart,
		ServiceAccountName:           b.ServiceAccountName(),
		AutomountServiceAccountToken: new(false),
		// A Service named etcd would set ETCD_* variables, which etcd reads as its own.
		EnableServiceLinks: new(false),
		SecurityContext:    security,
		ImagePullSecrets:   spec.ImagePullSecrets,
		NodeSelector:       spec.NodeSelector,
		Tolerations:        spec.Tolerations,
	}
}

// container spells out the API server's defaults, so that what is stored equals what was declared.
func (b Builder) container(name, image string) corev1.Container {
	security := cmp.Or(b.cluster.Spec.ContainerSecurityContext.DeepCopy(), &corev1.SecurityContext{})
	security.AllowPrivilegeEscalation = cmp.Or(security.AllowPrivilegeEscalation, security.Privileged, new(false))
	security.ReadOnlyRootFilesystem = cmp.Or(security.ReadOnlyRootFilesystem, new(true))
	security.Capabilities = cmp.Or(security.Capabilities, &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}})
	return corev1.Container{
		Name: name, Image: image, ImagePullPolicy: corev1.PullIfNotPresent, SecurityContext: security,
		// This is how the hook learns why a container exited.
		TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
		TerminationMessagePath:   corev1.TerminationMessagePathDefault,
	}
}

func mount(pod *corev1.PodSpec, container *corev1.Container, name, path string, source corev1.VolumeSource) {
	pod.Volumes = append(pod.Volumes, corev1.Volume{Name: name, VolumeSource: source})
	container.VolumeMounts = append(container.VolumeMounts, corev1.VolumeMount{Name: name, MountPath: path})
}

func (b Builder) mountSecret(pod *corev1.PodSpec, container *corev1.Container, role naming.SecretRole, path string) {
	if !b.cluster.Spec.TLS.Disabled {
		mount(pod, container, string(role), path, corev1.VolumeSource{
			Secret: &corev1.SecretVolumeSource{SecretName: b.SecretName(role), DefaultMode: new(int32(0o444))},
		})
	}
}

func claimVolume(name string, readOnly bool) corev1.VolumeSource {
	return corev1.VolumeSource{
		PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: name, ReadOnly: readOnly},
	}
}
