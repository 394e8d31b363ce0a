package manifest

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/etcd-hook/etcd-hook/metacontroller"
)

const (
	// maxValues bounds the keys, scalars, lists and maps that are held at once. A cluster has about a hundred.
	maxValues = 200_000
	// separators are the characters of which one comes with every item of a list and every field of a map.
	separators = ",:-?[{"
	// maxSeparators bounds a document before it is parsed, since parsing alone can take a hundred times its size.
	maxSeparators = 300_000
)

// size is what YAML amounts to as JSON, where each alias is replaced by a copy of what it names.
type size struct{ values, bytes int }

func (s *size) add(more size) error {
	s.values, s.bytes = s.values+more.values, s.bytes+more.bytes
	switch {
	case s.values > maxValues:
		return fmt.Errorf("over the limit of %d values, with aliases expanded", maxValues)
	case s.bytes > MaxBytes:
		return fmt.Errorf("over the limit of %d MiB as JSON, with aliases expanded", MaxBytes>>20)
	}
	return nil
}

// measure returns a document's size without expanding its aliases, or an error if it is over a limit.
func measure(document []byte) (size, error) {
	count := 0
	for _, separator := range []byte(separators) {
		count += bytes.Count(document, []byte{separator})
	}
	if count > maxSeparators {
		return size{}, fmt.Errorf("it is over the limit of %d separators (any of %q)", maxSeparators, separators)
	}
	var root yaml.Node
	if err := yaml.Unmarshal(document, &root); err != nil {
		return size{}, err
	}
	var total size
	if err := total.addNode(&root); err != nil {
		return size{}, fmt.Errorf("it is %w", err)
	}
	return total, nil
}

// addNode stops at the first limit, so it also ends for an anchor that contains itself.
func (s *size) addNode(node *yaml.Node) error {
	if node.Alias != nil {
		node = node.Alias
	}
	if err := s.add(size{values: 1, bytes: jsonLength(node.Value)}); err != nil {
		return err
	}
	for _, child := range node.Content {
		if err := s.addNode(child); err != nil {
			return err
		}
	}
	return nil
}

// hugeQuantities returns the faults of a cluster's quantities that must be found before anything parses them.
func hugeQuantities(cluster map[string]any) []string {
	var faults []string
	for _, path := range []string{"spec.storage", "spec.resources.limits", "spec.resources.requests"} {
		found, _, _ := unstructured.NestedFieldNoCopy(cluster, strings.Split(path, ".")...)
		fields, _ := found.(map[string]any)
		for name, value := range fields {
			if path == "spec.storage" && name != "size" {
				continue
			}
			text, _ := value.(string)
			if err := metacontroller.CheckQuantity([]byte(text)); err != nil {
				faults = append(faults, fmt.Sprintf("%s.%s: %v", path, name, err))
			}
		}
	}
	slices.Sort(faults)
	return faults
}

// jsonLength allows for the characters that encoding/json writes as six, such as < and control characters.
func jsonLength(text string) int {
	length := len(text)
	for _, c := range text {
		if c == '<' || c == '>' || c == '&' || c < ' ' && c != '\n' {
			length += len(`\u003c`) - 1
		}
	}
	return length
}
