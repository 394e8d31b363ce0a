package children

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strings"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children/pod"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
)

// Inputs digests what the user set, field by field, after the version of this format: "v1,options=1f2e,resources=5b6a".
// It does not look at the Pod that is built from them, so a hook that builds it differently restarts nothing.
func Inputs(spec *v1alpha1.ClusterSpec) string {
	inputs := struct {
		v1alpha1.PodInputs
		Advertise string `json:"clientService.advertise,omitempty"`
	}{spec.PodInputs, spec.ClientService.Advertise}
	if inputs.Spread == v1alpha1.SpreadPreferred {
		inputs.Spread = ""
	}
	if inputs.ImageRepository == pod.DefaultRepository {
		inputs.ImageRepository = ""
	}
	var fields mc.Fields
	_ = mc.Decode(mc.Encode(inputs), &fields) // A struct encodes as an object.
	digests := []string{"v1"}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		digests = append(digests, name+"="+Digest(fields[name]))
	}
	return strings.Join(digests, ",")
}

// PlacementInputs digests the settings that an archiver's Pod shares with members. It leaves out the others, since a
// restart of the archiver leaves some seconds without exact times.
func PlacementInputs(spec *v1alpha1.ClusterSpec) string {
	inputs := spec.PodInputs
	inputs.Options, inputs.Resources, inputs.PodTemplate = v1alpha1.Options{}, v1alpha1.Resources{}, nil
	return Digest(mc.Encode([]any{inputs, spec.TaskResources}))
}

// TaskInputs digests what the user set that shapes a task Pod, so that one that is stuck is made anew after a
// correction.
func TaskInputs(spec *v1alpha1.ClusterSpec) string {
	inputs := []any{spec.PodInputs, spec.TaskResources}
	if spec.Image != "" {
		inputs = append(inputs, spec.Image)
	}
	return Digest(mc.Encode(inputs))
}

// Digest is a short hash, for telling whether something changed.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:6])
}

// ChangedInputs names the fields in which two results of Inputs differ.
func ChangedInputs(before, now string) []string {
	if before == now {
		return nil
	}
	a, b := strings.Split(before, ","), strings.Split(now, ",")
	var changed []string
	for _, entry := range slices.Concat(a, b) {
		name, _, isField := strings.Cut(entry, "=")
		if isField && slices.Contains(a, entry) != slices.Contains(b, entry) {
			changed = append(changed, name)
		}
	}
	slices.Sort(changed)
	return slices.Compact(changed)
}
