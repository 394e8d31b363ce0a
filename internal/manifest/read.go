// Package manifest reads EtcdClusters from files as people keep them, and admits them as the API server would.
package manifest

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/etcd-hook/etcd-hook/api/v1alpha1"
)

// MaxBytes is the most input that is read.
const MaxBytes = 16 << 20

// Read returns the EtcdClusters in a stream of YAML or JSON documents, defaulted, and passes over other kinds.
// namespace is for those that name none. The error lists every fault of every cluster.
func Read(in io.Reader, namespace string) ([]*v1alpha1.EtcdCluster, error) {
	objects, err := readObjects(in)
	if err != nil {
		return nil, err
	}
	schema, err := LoadSchema("etcdclusters")
	if err != nil {
		return nil, err
	}
	var clusters []*v1alpha1.EtcdCluster
	var faults []error
	for _, object := range objects {
		cluster, found := admit(schema, object, namespace)
		for _, fault := range found {
			faults = append(faults, fmt.Errorf("EtcdCluster %s: %s", cmp.Or(object.GetName(), "without a name"), fault))
		}
		clusters = append(clusters, cluster)
	}
	if len(clusters) == 0 {
		return nil, fmt.Errorf("no document has apiVersion %s and kind %s", v1alpha1.APIVersion, v1alpha1.KindCluster)
	}
	return clusters, errors.Join(faults...)
}

// meantAsCluster is also true of a cluster with a mistake in its kind or apiVersion, so that the mistake is reported.
func meantAsCluster(object unstructured.Unstructured) bool {
	kind := object.GetKind()
	if kind == v1alpha1.KindMember || kind == v1alpha1.KindSnapshot {
		return false
	}
	return strings.EqualFold(kind, v1alpha1.KindCluster) ||
		strings.HasPrefix(object.GetAPIVersion(), v1alpha1.Group+"/")
}

func admit(schema *Schema, object unstructured.Unstructured, namespace string) (*v1alpha1.EtcdCluster, []string) {
	if object.GetAPIVersion() != v1alpha1.APIVersion || object.GetKind() != v1alpha1.KindCluster {
		return nil, []string{
			fmt.Sprintf("it has apiVersion %q and kind %q; use %s and %s", object.GetAPIVersion(), object.GetKind(),
				v1alpha1.APIVersion, v1alpha1.KindCluster),
		}
	}
	if object.GetName() == "" {
		return nil, []string{"metadata.name: is required, and must be text"}
	}
	delete(object.Object, "status")
	if faults := hugeQuantities(object.Object); len(faults) > 0 {
		return nil, faults
	}
	if faults := schema.Admit(object.Object, nil); len(faults) > 0 {
		return nil, faults
	}
	cluster := &v1alpha1.EtcdCluster{}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, cluster); err != nil {
		return nil, []string{err.Error()}
	}
	cluster.Namespace = cmp.Or(cluster.Namespace, namespace)
	if invalid := validation.IsDNS1123Label(cluster.Namespace); len(invalid) > 0 {
		return nil, []string{"metadata.namespace: " + invalid[0]}
	}
	return cluster, nil
}

// readObjects returns the objects that are meant as clusters.
func readObjects(in io.Reader) ([]unstructured.Unstructured, error) {
	data, err := io.ReadAll(io.LimitReader(in, MaxBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("the input is over the limit of %d MiB", MaxBytes>>20)
	}
	// As kubectl does, for the files that PowerShell and Notepad write.
	text := transform.NewReader(bytes.NewReader(data), unicode.BOMOverride(transform.Nop))
	documents := utilyaml.NewYAMLReader(bufio.NewReader(text))

	var objects []unstructured.Unstructured
	var kept size // The size of the documents that have a cluster in them.
	for number := 1; ; number++ {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return objects, nil
		}
		var found []unstructured.Unstructured
		if err == nil {
			found, err = readDocument(document, &kept)
		}
		if err != nil {
			return nil, fmt.Errorf("document %d: %w", number, err)
		}
		objects = append(objects, found...)
	}
}

// readDocument adds the document to kept if it returns any object of it.
func readDocument(document []byte, kept *size) ([]unstructured.Unstructured, error) {
	expanded, err := measure(document)
	if err != nil {
		return nil, err
	}
	var object unstructured.Unstructured
	if err := utilyaml.UnmarshalStrict(document, &object.Object); err != nil {
		return nil, err
	}
	list := &unstructured.UnstructuredList{Items: []unstructured.Unstructured{object}}
	if object.IsList() { // kubectl get prints one.
		if list, err = object.ToList(); err != nil {
			return nil, err
		}
	}
	found := slices.DeleteFunc(list.Items, func(item unstructured.Unstructured) bool { return !meantAsCluster(item) })
	if len(found) == 0 {
		return nil, nil
	}
	if err := kept.add(expanded); err != nil {
		return nil, fmt.Errorf("the clusters so far are %w", err)
	}
	return found, nil
}
