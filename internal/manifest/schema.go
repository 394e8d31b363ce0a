package manifest

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"sigs.k8s.io/yaml"

	"github.com/etcd-hook/etcd-hook/deploy"
)

// Schema checks objects of one kind against its CRD, with the API server's own code.
type Schema struct {
	Structural *schema.Structural
	openAPI    validation.SchemaValidator
	rules      *cel.Validator
}

// LoadSchema reads the CRD of a resource, such as etcdclusters.
func LoadSchema(resource string) (*Schema, error) {
	data, err := deploy.Files.ReadFile("chart/files/etcdhook.io_" + resource + ".yaml")
	if err != nil {
		return nil, err
	}
	var crd apiextensionsv1.CustomResourceDefinition
	if err := yaml.Unmarshal(data, &crd); err != nil {
		return nil, err
	}
	var props apiextensions.JSONSchemaProps
	convert := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps
	if err := convert(crd.Spec.Versions[0].Schema.OpenAPIV3Schema, &props, nil); err != nil {
		return nil, err
	}
	s := &Schema{}
	if s.Structural, err = schema.NewStructural(&props); err != nil {
		return nil, err
	}
	s.rules = cel.NewValidator(s.Structural, true, celconfig.PerCallLimit)
	s.openAPI, _, err = validation.NewSchemaValidator(&props)
	return s, err
}

// Admit defaults an object in place, and returns what the API server would refuse it for. old is nil on create.
func (s *Schema) Admit(object, old map[string]any) []string {
	var faults []string
	unknown := pruning.PruneWithOptions(object, s.Structural, true,
		schema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})
	invalidMeta, unknownMeta := objectmeta.CoerceWithOptions(nil, object, s.Structural, true,
		objectmeta.CoerceOptions{ReturnUnknownFieldPaths: true})
	for _, path := range append(unknown, unknownMeta...) {
		faults = append(faults, fmt.Sprintf("%s: unknown field; %s", path, s.suggest(path)))
	}
	defaulting.PruneNonNullableNullsWithoutDefaults(object, s.Structural)
	defaulting.Default(object, s.Structural)

	errs := validation.ValidateCustomResource(nil, object, s.openAPI)
	errs = append(errs, listtype.ValidateListSetsAndMaps(nil, s.Structural, object)...)
	if invalidMeta != nil {
		errs = append(errs, invalidMeta)
	}
	if len(errs) == 0 { // The rules assume the right types.
		var before any
		if old != nil {
			before = old
		}
		errs, _ = s.rules.Validate(context.Background(), nil, s.Structural, object, before,
			celconfig.RuntimeCELCostBudget)
	}
	for _, err := range errs {
		faults = append(faults, explain(err))
	}
	slices.Sort(faults)
	return faults
}
