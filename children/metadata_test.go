package children

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
	"github.com/etcd-hook/etcd-hook/children/metadata"
	"github.com/etcd-hook/etcd-hook/children/record"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
)

type annotations = map[string]v1alpha1.AnnotationValue

// store declares a Pod with these annotations, and returns it as Metacontroller would leave it.
func store(t *testing.T, declared annotations, observed *Pod) (*Pod, []metadata.Refusal) {
	t.Helper()
	cluster := &v1alpha1.EtcdCluster{}
	cluster.Name, cluster.Spec.AdditionalMetadata.Annotations = "demo", declared
	cluster.Spec.Default()
	set := NewSet(cluster, &Objects{Pods: mc.Group[*Pod]{"demo-0": observed}}, &Objects{})
	set.Pod(MemberPod{Name: "demo-0", Record: record.Pod{Version: "3.6.17"}})
	child := set.Children()[0]
	lastApplied, err := json.Marshal(json.RawMessage(mc.Encode(child))) // escapes as Metacontroller does
	if err != nil {
		t.Fatal(err)
	}
	stored := &Pod{
		Meta: mc.Meta{
			Labels: child.Metadata.Labels, Annotations: child.Metadata.Annotations.With(mc.Keys{
				{Name: mc.LastAppliedAnnotation, Value: string(lastApplied)},
			}),
		},
	}
	size := 0
	for _, key := range stored.Annotations {
		size += len(key.Name) + len(key.Value)
	}
	if size > apivalidation.TotalAnnotationSizeLimitB {
		t.Fatalf("the API server would refuse %d bytes of annotations", size)
	}
	return stored, set.Refused()
}

func repeat(text string, count int) v1alpha1.AnnotationValue {
	return v1alpha1.AnnotationValue(strings.Repeat(text, count))
}

func TestAnnotationsAlwaysFit(t *testing.T) {
	for _, text := range []string{"x", "<", `"`, "\x01", "é", "\u2028"} {
		declared := annotations{"small": "lands"}
		for i := range 12 {
			declared[fmt.Sprint("big", i)] = repeat(text, 10_000)
		}
		stored, refused := store(t, declared, nil)
		if len(refused) == 0 || len(refused) == 12 || stored.Annotations.Get("small") != "lands" {
			t.Errorf("%q: %d keys were refused", text, len(refused))
		}
	}
}

func TestWhatHasLandedStays(t *testing.T) {
	before := annotations{"large": repeat("x", 60_000), "grows": "small", corev1.PodDeletionCost: "5"}
	stored, _ := store(t, before, nil)
	after := annotations{
		"large": before["large"], "grows": repeat("y", 59_000), corev1.PodDeletionCost: "high", "new": "lands",
	}
	for range 2 { // And it does not flap.
		var refused []metadata.Refusal
		stored, refused = store(t, after, stored)
		got := stored.Annotations
		if len(refused) != 2 || len(got.Get("large")) != 60_000 || got.Get("grows") != "small" ||
			got.Get(corev1.PodDeletionCost) != "5" || got.Get("new") != "lands" {
			t.Errorf("refused: %v", refused)
		}
	}
}

// The digest is stored on running Pods.
// If it changes for the same inputs, an upgrade of the hook restarts every member.
func TestInputsAreStable(t *testing.T) {
	inputs := v1alpha1.PodInputs{
		Spread: v1alpha1.SpreadPreferred, Options: v1alpha1.Options{MaxTxnOps: 200},
		Resources: v1alpha1.Resources{
			Requests: corev1.ResourceList{"cpu": resource.MustParse("0.5"), "memory": resource.MustParse("1024Mi")},
		},
		Tolerations:     []corev1.Toleration{{Key: "a"}},
		SecurityContext: &corev1.PodSecurityContext{},
	}
	want := "v1,options=" + Digest([]byte(`{"maxTxnOps":200}`)) + ",resources=" +
		Digest([]byte(`{"requests":{"cpu":"500m","memory":"1Gi"}}`)) +
		",securityContext=44136fa355b3,tolerations=" + Digest([]byte(`[{"key":"a"}]`))
	if got := Inputs(&v1alpha1.ClusterSpec{PodInputs: inputs}); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	inputs.Options, inputs.PriorityClassName = v1alpha1.Options{}, "high"
	edited := Inputs(&v1alpha1.ClusterSpec{PodInputs: inputs})
	if got := fmt.Sprint(ChangedInputs(want, edited)); got != "[options priorityClassName]" {
		t.Errorf("got %s", got)
	}
}

func TestThePlaceholderNamesEachMember(t *testing.T) {
	cluster := &v1alpha1.EtcdCluster{}
	cluster.Name = "demo"
	all := &cluster.Spec.AdditionalMetadata
	all.Labels = map[string]v1alpha1.LabelValue{metadata.NameLabel: "{etcdhook.member}"}
	all.Pods.Annotations = annotations{"dns": "{etcdhook.member}.example.com"}
	all.ClientService.Annotations = all.Pods.Annotations
	cluster.Spec.Default()
	set := NewSet(cluster, &Objects{}, &Objects{})
	set.Pod(MemberPod{Name: "demo-1"})
	set.Claim("demo-2", record.Claim{})
	set.Services(record.PeerService{}, record.ClientService{})
	var got []string
	for _, child := range set.Children() {
		got = append(got, child.Metadata.Labels.Get(metadata.NameLabel)+" "+child.Metadata.Annotations.Get("dns"))
	}
	if want := "demo-1 demo-1.example.com,demo-2 ,etcd ,etcd "; strings.Join(got, ",") != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if refused := set.Refused(); len(refused) != 1 || refused[0].Field != "clientService.annotations" {
		t.Errorf("refused: %v", refused)
	}
}

func TestAUsersSecretCanBeRelabelledLater(t *testing.T) {
	cluster := &v1alpha1.EtcdCluster{}
	cluster.Name, cluster.Spec.AdditionalMetadata.Labels = "demo", map[string]v1alpha1.LabelValue{"team": "new"}
	secret := &Secret{Meta: mc.Meta{Annotations: mc.Keys{
		{Name: mc.LastAppliedAnnotation, Value: `{"metadata":{"labels":{"controller-uid":"earlier","team":"old"}}}`},
	}}}
	for later, want := range map[bool]string{true: "old", false: "new"} {
		set := NewSet(cluster, &Objects{Secrets: mc.Group[*Secret]{"demo-user-a": secret}}, &Objects{})
		set.UserSecret("a", nil, later)
		labels := set.Children()[0].Metadata.Labels
		if labels.Get("team") != want || labels.Get(mc.OwnerLabel) != "" || len(set.Stale()) != 1 {
			t.Errorf("later: %t gives the labels %v, and %v are stale", later, labels, set.Stale())
		}
	}
}
