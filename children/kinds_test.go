package children

import (
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/etcd-hook/etcd-hook/internal/must"
	mc "github.com/etcd-hook/etcd-hook/metacontroller"
)

func TestEveryKindIsDecodedIntoItsOwnGroup(t *testing.T) {
	for _, kind := range Kinds {
		var objects Objects
		must.Do(mc.Decode([]byte(`{"`+kind.Name+"."+kind.APIVersion+`":{"a/one":{"metadata":{"name":"one"}}}}`),
			&objects))
		if len(kind.group(&objects).AppendMeta(nil)) != 1 || len(objects.Namespaced()) != 1 {
			t.Errorf("%s: got %+v", kind.Name, objects)
		}
	}
	const onlyRelated = 3 // Namespaces, Unknown and Clusters
	if fields := reflect.TypeFor[Objects]().NumField(); fields != len(Kinds)+onlyRelated {
		t.Errorf("Objects has %d fields for %d kinds", fields, len(Kinds))
	}
}

func TestTheChartsControllersHaveEveryKind(t *testing.T) {
	type rule struct{ APIVersion, Resource string }
	var have, want []rule
	for document := range strings.SplitSeq(string(must.Get(os.ReadFile("../deploy/install.yaml"))), "\n---\n") {
		var controller struct {
			Spec struct {
				ParentResource rule
				ChildResources []rule
			}
		}
		if must.Do(yaml.Unmarshal([]byte(document),
			&controller)); controller.Spec.ParentResource.Resource == "etcdclusters" {
			have = controller.Spec.ChildResources
		}
	}
	// The plain manifests lack the DecoratorController, which needs cert-manager.
	template := string(must.Get(os.ReadFile("../deploy/chart/templates/controllers.yaml")))
	_, attachments, _ := strings.Cut(template, "  attachments:\n")
	for _, kind := range Kinds {
		if !kind.Attached {
			want = append(want, rule{kind.APIVersion, kind.Resource})
		} else if !strings.Contains(attachments,
			"- apiVersion: "+kind.APIVersion+"\n      resource: "+kind.Resource+"\n") {
			t.Errorf("the DecoratorController lacks %s", kind.Resource)
		}
	}
	if diff := cmp.Diff(want, have); diff != "" {
		t.Errorf("the children of the clusters' controller (-want +got):\n%s", diff)
	}
}

func TestMetacontrollerMayManageEveryKind(t *testing.T) {
	var values struct {
		ClusterRole struct{ Rules []rbacv1.PolicyRule }
	}
	must.Do(yaml.Unmarshal(must.Get(os.ReadFile("../deploy/metacontroller-values.yaml")), &values))
	for _, kind := range Kinds {
		group := must.Get(schema.ParseGroupVersion(kind.APIVersion)).Group
		for _, verb := range []string{"get", "list", "watch", "create", "update", "delete"} {
			grants := func(rule rbacv1.PolicyRule) bool {
				covers := slices.Contains(rule.APIGroups, group) && slices.Contains(rule.Resources, kind.Resource)
				return covers && slices.Contains(rule.Verbs, verb)
			}
			if !slices.ContainsFunc(values.ClusterRole.Rules, grants) {
				t.Errorf("Metacontroller may not %s %s", verb, kind.Resource)
			}
		}
	}
}
