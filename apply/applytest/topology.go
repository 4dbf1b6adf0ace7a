package applytest

import (
	"reflect"
	"strings"

	"github.com/applygen/applygen/apply/internal/builder"
	coordinationv1ac "github.com/applygen/applygen/applyconfigurations/coordination/v1"
	"github.com/applygen/applygen/internal/mergeschema"
)

// builtIn describes all of k8s.io/api. Any of its builders leads there, and
// this one's package is quick to compile.
var builtIn = coordinationv1ac.LeaseApplyConfiguration{}.Tombstones.Schema()

const (
	clientGoBuilders = "k8s.io/client-go/applyconfigurations/"
	metaNames        = "io.k8s.apimachinery.pkg.apis.meta.v1."
)

// topologyOf returns the best that is known of builders for one API type.
func topologyOf(cfgs ...any) *mergeschema.Type {
	for _, cfg := range cfgs {
		if cfg == nil {
			continue
		}
		if t := builder.Topology(cfg); t != nil {
			return t
		}
		if t := clientGoTopology(reflect.TypeOf(cfg)); t != nil {
			return t
		}
	}
	metadata := &mergeschema.Type{Name: "metadata", Object: true, Fields: builtIn.Lookup(metaNames + "ObjectMeta").Fields}
	return &mergeschema.Type{Object: true, Fields: []*mergeschema.Type{metadata}}
}

func clientGoTopology(t reflect.Type) *mergeschema.Type {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	groupVersion, ok := strings.CutPrefix(t.PkgPath(), clientGoBuilders)
	if !ok {
		return nil
	}
	prefix := "io.k8s.api." + strings.ReplaceAll(groupVersion, "/", ".") + "."
	if groupVersion == "meta/v1" {
		prefix = metaNames
	}
	return builtIn.Lookup(prefix + strings.TrimSuffix(t.Name(), "ApplyConfiguration"))
}
