package v1alpha1

import (
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
)

func TestAClientCanDecodeAndCopyAList(t *testing.T) {
	scheme := runtime.NewScheme()
	if err := AddToScheme(scheme); err != nil {
		t.Fatal(err)
	}
	const list = `{"apiVersion":"etcdhook.io/v1alpha1","kind":"EtcdClusterList",
		"items":[{"spec":{"replicas":3,"additionalMetadata":{"pods":{"labels":{"team":"a"}}}}}]}`
	decoded, err := runtime.Decode(serializer.NewCodecFactory(scheme).UniversalDeserializer(), []byte(list))
	if err != nil {
		t.Fatal(err)
	}
	original, copied := &decoded.(*EtcdClusterList).Items[0].Spec,
		&decoded.DeepCopyObject().(*EtcdClusterList).Items[0].Spec
	*copied.Replicas, copied.AdditionalMetadata.Pods.Labels["team"] = 5, "b"
	if *original.Replicas != 3 || original.AdditionalMetadata.Pods.Labels["team"] != "a" {
		t.Errorf("the copy shares memory with the original: %+v", original)
	}
}
