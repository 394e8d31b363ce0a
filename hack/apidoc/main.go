// Command apidoc prints docs/api.md from the CRDs.
package main

import (
	"fmt"
	"log"
	"maps"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"

	"github.com/etcd-hook/etcd-hook/internal/manifest"
	"github.com/etcd-hook/etcd-hook/metacontroller"
)

// kubernetesTypes are documented by Kubernetes.
var kubernetesTypes = []string{
	"affinity", "conditions", "containerSecurityContext", "imagePullSecrets", "resources", "securityContext",
	"taskResources", "tolerations", "topologySpreadConstraints",
}

func main() {
	fmt.Print("# API reference\n\nGenerated from the CRDs by `make generate`. " +
		"All kinds are in `etcdhook.io/v1alpha1`. Required fields are bold.\n")
	for _, kind := range []string{"EtcdCluster", "EtcdSnapshot", "EtcdMember"} {
		crd, err := manifest.LoadSchema(strings.ToLower(kind) + "s")
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("\n## %s\n\n%s\n\n| Field | Type | Default | Meaning |\n|---|---|---|---|\n", kind,
			describe(crd.Structural))
		shapes := map[string]string{}
		for _, part := range []string{"spec", "status"} {
			if object, ok := crd.Structural.Properties[part]; ok {
				fmt.Printf("| `%s` | object | | %s |\n", part, describe(&object))
				printFields(part, &object, shapes)
			}
		}
	}
}

// printFields spells out a shape once. shapes has the path at which each was first seen.
func printFields(path string, object *schema.Structural, shapes map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(object.Properties)) {
		field, fieldPath := new(object.Properties[name]), path+"."+name
		inner, innerPath := field, fieldPath
		if field.Items != nil {
			inner, innerPath = field.Items, fieldPath+"[]"
		}
		shape, meaning := fmt.Sprint(slices.Sorted(maps.Keys(inner.Properties))), describe(field)
		first, repeated := shapes[shape]
		if repeated {
			meaning += " Same fields as `" + first + "`."
		}
		label, value := "`"+fieldPath+"`", ""
		if object.ValueValidation != nil && slices.Contains(object.ValueValidation.Required, name) {
			label = "**" + label + "**"
		}
		if field.Default.Object != nil && field.Type != "object" {
			value = "`" + string(metacontroller.Encode(field.Default.Object)) + "`"
		}
		fmt.Printf("| %s | %s | %s | %s |\n", label, typeOf(field), value, meaning)
		if !repeated && !slices.Contains(kubernetesTypes, name) {
			if len(inner.Properties) > 1 {
				shapes[shape] = innerPath
			}
			printFields(innerPath, inner, shapes)
		}
	}
}

func typeOf(field *schema.Structural) string {
	switch {
	case field.XIntOrString:
		return "quantity"
	case field.Items != nil:
		return "list of " + field.Items.Type + "s"
	case field.AdditionalProperties != nil:
		return "map"
	default:
		return field.Type
	}
}

// describe adds the rules that span fields. A rule on one value is in that field's own words.
func describe(field *schema.Structural) string {
	text := strings.Join(strings.Fields(field.Description), " ")
	for _, rule := range field.XValidations {
		forUsers := rule.Message != "" && !strings.Contains(rule.Message, "stale")
		if len(field.Properties) > 0 && forUsers && !strings.Contains(text, rule.Message) {
			text += " Rule: " + rule.Message + "."
		}
	}
	return text
}
