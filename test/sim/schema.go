package sim

import (
	"context"
	"reflect"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apimachinery/pkg/util/json"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/etcd-hook/etcd-hook/internal/manifest"
	"github.com/etcd-hook/etcd-hook/internal/must"
	"github.com/etcd-hook/etcd-hook/metacontroller"
)

// statusRules are the CEL rules that the shipped CRD has for status, compiled by the API server's own code.
var statusRules = sync.OnceValue(func() *cel.Validator {
	status := must.Get(manifest.LoadSchema("etcdclusters")).Structural.Properties["status"]
	return cel.NewValidator(&status, false, celconfig.PerCallLimit)
})

// writeStatus reports whether the API server has accepted the status.
func (w *World) writeStatus(status tree) bool {
	cluster := w.api.get(kindCluster, clusterName)
	old := get[tree](cluster, "status")
	if reflect.DeepEqual(old, status) {
		return true
	}
	const budget = celconfig.RuntimeCELCostBudget
	refusals, _ := statusRules().Validate(context.Background(), nil, nil, forCEL(status), forCEL(old), budget)
	if len(refusals) > 0 {
		return false
	}
	w.controller.writes++
	w.api.put(kindCluster, clusterName, with(cluster, status, "status"))
	return true
}

// forCEL decodes a tree as the API server does, with whole numbers as integers. It returns nil for a nil tree.
func forCEL(t tree) (value any) {
	if t != nil {
		must.Do(json.Unmarshal(metacontroller.Encode(t), &value))
	}
	return value
}
