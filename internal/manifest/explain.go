package manifest

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// explain adds the fix to the mistakes that YAML invites.
func explain(err *field.Error) string {
	path := strings.TrimPrefix(err.Field, "<nil>")
	wantsText := err.Type == field.ErrorTypeTypeInvalid && strings.Contains(err.Detail, "must be of type string")
	switch {
	case err.Type == field.ErrorTypeTypeInvalid && path == "spec.version":
		return `spec.version: must be a full version, such as "3.6.17"; YAML reads 3.6 as a number`
	case wantsText && err.BadValue != "object" && err.BadValue != "array":
		return fmt.Sprintf("%s: must be text, but YAML reads it as %s; put it in quotes", path, err.BadValue)
	case err.Type == field.ErrorTypeRequired:
		return path + ": is required"
	case err.Type == field.ErrorTypeNotSupported, err.Type == field.ErrorTypeDuplicate:
		return err.Error()
	}
	detail := strings.TrimPrefix(err.Detail, path+" in body ")
	if path == "" {
		return detail
	}
	return path + ": " + detail
}

// suggest names the field that was probably meant, or else all that are allowed there.
func (s *Schema) suggest(path string) string {
	node, parts := s.Structural, strings.Split(path, ".")
	for _, part := range parts[:len(parts)-1] {
		name, _, indexed := strings.Cut(part, "[")
		if node = new(node.Properties[name]); indexed && node.Items != nil {
			node = node.Items
		}
	}
	names, typed := slices.Sorted(maps.Keys(node.Properties)), strings.ToLower(parts[len(parts)-1])
	if len(names) == 0 {
		return "remove it"
	}
	distance := func(name string) int { return levenshtein.ComputeDistance(strings.ToLower(name), typed) }
	nearest := slices.MinFunc(names, func(a, b string) int { return distance(a) - distance(b) })
	if distance(nearest) <= max(2, len(typed)/3) {
		return "did you mean " + nearest + "?"
	}
	return "the fields here are " + strings.Join(names, ", ")
}
