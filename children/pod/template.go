package pod

import (
	"fmt"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/internal/space"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
)

// A template is judged by what the merge has made of the Pod, and not by its text, since a strategic patch has many
// ways to say the same thing. What it may not change is put back, so a member can be healed whatever the template says.

// occasionalContainers are in some members' Pods only. What a template says of one applies where it exists.
var occasionalContainers = []string{PlainContainer, LauncherContainer, RaiseContainer}

// TemplateFaults says what is wrong with spec.podTemplate, for a Pod that has all that one can have.
func (b Builder) TemplateFaults() []string {
	spec := &b.cluster.Spec
	if spec.PodTemplate == nil {
		return nil
	}
	_, faults := applyTemplate(b.ownPod(Member{
		Name: b.MemberName(0), Version: spec.Version, Budget: space.For(spec, spec.Storage.Size.Value()),
		HookImage: "hook", SignsTokens: true, PlainProxy: true, Launcher: true, RaiseRevision: 1,
	}), spec.PodTemplate)
	return faults
}

func applyTemplate(own corev1.PodSpec, template *v1alpha1.PodTemplate) (merged corev1.PodSpec, faults []string) {
	if template == nil || len(template.Spec.Raw) == 0 {
		return own, nil
	}
	merged, err := merge(own, template.Spec.Raw)
	if err != nil {
		return own, []string{err.Error()}
	}
	g := &guard{}
	g.pod(&merged, &own)
	return merged, g.faults
}

func merge(own corev1.PodSpec, patch []byte) (merged corev1.PodSpec, err error) {
	defer func() { // The library panics on some patches, such as one with an object for a name.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("it is no valid patch: %v", cause)
		}
	}()
	text, err := strategicpatch.StrategicMergePatch(mc.Encode(own), patch, corev1.PodSpec{})
	if err != nil {
		return merged, err
	}
	if err := mc.DecodeStrict(text, &merged); err != nil {
		return merged, err
	}
	return merged, mc.CheckLists("spec", text)
}

// guard puts back what the hook relies on, and notes each time that it had to.
type guard struct{ faults []string }

func (g *guard) refuse(field string) { g.faults = append(g.faults, field+" belongs to the hook") }

// keep wants a field as the hook has set it.
func keep[T any](g *guard, field string, merged *T, own T) {
	if !equality.Semantic.DeepEqual(*merged, own) {
		g.refuse(field)
		*merged = own
	}
}

// keepItems wants each of the hook's items of a list, once and unchanged. It leaves the others where they are.
func keepItems[T any](g *guard, field string, merged *[]T, own []T, key func(T) string) {
	for _, item := range own {
		sameKey := func(other T) bool { return key(other) == key(item) }
		found := slices.DeleteFunc(slices.Clone(*merged), func(other T) bool { return !sameKey(other) })
		if !equality.Semantic.DeepEqual(found, []T{item}) {
			g.refuse(fmt.Sprintf("%s[%s]", field, key(item)))
			*merged = append(slices.DeleteFunc(*merged, sameKey), item)
		}
	}
}

func (g *guard) pod(merged, own *corev1.PodSpec) {
	keep(g, "hostname", &merged.Hostname, own.Hostname)
	keep(g, "hostnameOverride", &merged.HostnameOverride, own.HostnameOverride)
	keep(g, "subdomain", &merged.Subdomain, own.Subdomain)
	keep(g, "hostNetwork", &merged.HostNetwork, own.HostNetwork)
	keep(g, "nodeName", &merged.NodeName, own.NodeName)
	keep(g, "readinessGates", &merged.ReadinessGates, own.ReadinessGates)
	keep(g, "restartPolicy", &merged.RestartPolicy, own.RestartPolicy)
	keep(g, "activeDeadlineSeconds", &merged.ActiveDeadlineSeconds, own.ActiveDeadlineSeconds)
	keep(g, "enableServiceLinks", &merged.EnableServiceLinks, own.EnableServiceLinks)
	// The hook adapts these to the members that are leaving.
	keep(g, "affinity (use spec.affinity)", &merged.Affinity, own.Affinity)
	keep(g, "topologySpreadConstraints (use spec.topologySpreadConstraints)",
		&merged.TopologySpreadConstraints, own.TopologySpreadConstraints)
	keepItems(g, "volumes", &merged.Volumes, own.Volumes, func(volume corev1.Volume) string { return volume.Name })

	// kubectl takes the first container by default. And an init container of the user's may be what makes the volume
	// writable.
	ours, theirs := g.containers("containers", merged.Containers, own.Containers)
	merged.Containers = slices.Concat(ours, theirs)
	ours, theirs = g.containers("initContainers", merged.InitContainers, own.InitContainers)
	merged.InitContainers = slices.Concat(theirs, ours)
}

// containers returns the hook's containers as the template may have them, and those that it adds.
func (g *guard) containers(list string, merged, own []corev1.Container) (ours, theirs []corev1.Container) {
	for _, container := range own {
		field := fmt.Sprintf("%s[%s]", list, container.Name)
		if i := slices.IndexFunc(merged, named(container.Name)); i >= 0 {
			container = g.container(field+".", merged[i], container)
		} else {
			g.refuse(field)
		}
		ours = append(ours, container)
	}
	for _, container := range merged {
		field := fmt.Sprintf("%s[%s]", list, container.Name)
		switch isOurs := slices.ContainsFunc(own, named(container.Name)); {
		case isOurs:
		case container.Name == EtcdContainer || slices.Contains(occasionalContainers, container.Name):
			g.refuse(field) // In the Pod that TemplateFaults builds, that means that it is in the wrong list.
		case container.Image == "":
			g.faults = append(g.faults, field+" has no image, and etcd's container is named "+EtcdContainer)
		default:
			theirs = append(theirs, container)
		}
	}
	return ours, theirs
}

func named(name string) func(corev1.Container) bool {
	return func(container corev1.Container) bool { return container.Name == name }
}

func (g *guard) container(prefix string, merged, own corev1.Container) corev1.Container {
	keep(g, prefix+"image (use spec.image)", &merged.Image, own.Image)
	keep(g, prefix+"command", &merged.Command, own.Command)
	keep(g, prefix+"args (use spec.options)", &merged.Args, own.Args)
	keep(g, prefix+"envFrom", &merged.EnvFrom, own.EnvFrom) // It could set any of etcd's flags.
	keep(g, prefix+"restartPolicy", &merged.RestartPolicy, own.RestartPolicy)
	keep(g, prefix+"terminationMessagePolicy", &merged.TerminationMessagePolicy, own.TerminationMessagePolicy)
	keepItems(g, prefix+"ports", &merged.Ports, own.Ports,
		func(port corev1.ContainerPort) string { return fmt.Sprint(port.ContainerPort) })
	switch { // The hook takes a Ready Pod for proof of a quorum. The probe's timing is the user's.
	case own.ReadinessProbe == nil:
	case merged.ReadinessProbe == nil:
		keep(g, prefix+"readinessProbe", &merged.ReadinessProbe, own.ReadinessProbe)
	default:
		keep(g, prefix+"readinessProbe.httpGet", &merged.ReadinessProbe.ProbeHandler, own.ReadinessProbe.ProbeHandler)
	}

	variableName := func(variable corev1.EnvVar) string { return variable.Name }
	keepItems(g, prefix+"env", &merged.Env, own.Env, variableName)
	refuseAdded(g, prefix+"env", &merged.Env, own.Env, variableName, setsOwnedFlag)

	mountPath := func(mount corev1.VolumeMount) string { return mount.MountPath }
	keepItems(g, prefix+"volumeMounts", &merged.VolumeMounts, own.VolumeMounts, mountPath)
	refuseAdded(g, prefix+"volumeMounts", &merged.VolumeMounts, own.VolumeMounts, mountPath, func(added string) bool {
		return slices.ContainsFunc(own.VolumeMounts, func(mount corev1.VolumeMount) bool {
			return strings.HasPrefix(path.Join("/", added)+"/", mount.MountPath+"/")
		})
	})
	return merged
}

// refuseAdded takes out the items that are not the hook's, and whose key is forbidden.
func refuseAdded[T any](g *guard, field string, merged *[]T, own []T, key func(T) string, forbidden func(string) bool) {
	*merged = slices.DeleteFunc(*merged, func(item T) bool {
		isOurs := slices.ContainsFunc(own, func(other T) bool { return key(other) == key(item) })
		refused := !isOurs && forbidden(key(item))
		if refused {
			g.refuse(fmt.Sprintf("%s[%s]", field, key(item)))
		}
		return refused
	})
}

// setsOwnedFlag knows that etcd reads ETCD_DATA_DIR as --data-dir.
func setsOwnedFlag(variable string) bool {
	flag, isFlag := strings.CutPrefix(variable, "ETCD_")
	return isFlag && v1alpha1.OwnedFlags.MatchString(strings.ToLower(strings.ReplaceAll(flag, "_", "-")))
}
