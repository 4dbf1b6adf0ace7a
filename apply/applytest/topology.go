package applytest

import (
	"fmt"
	"reflect"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/applyconfigurations"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/applygen/applygen/apply/internal/builder"
	"github.com/applygen/applygen/internal/schema"
)

// builtIn is client-go's description of k8s.io/api, so it fits the user's version.
var builtIn = sync.OnceValues(clientGoSchema)

func clientGoSchema() (*schema.Schema, error) {
	anyKind := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "ConfigMap"}}
	value, err := applyconfigurations.NewTypeConverter(scheme.Scheme).ObjectToTyped(anyKind)
	if err != nil {
		return nil, err
	}
	definitions, err := schema.FromTypeDefs(value.Schema().Types)
	if err != nil {
		return nil, err
	}
	text, err := schema.Format(definitions)
	return &schema.Schema{Text: text}, err
}

const (
	clientGoBuilders = "k8s.io/client-go/applyconfigurations/"
	metaNames        = "io.k8s.apimachinery.pkg.apis.meta.v1."
)

// topologyOf returns the best that is known of builders for one API type.
func topologyOf(cfgs ...any) (*schema.Type, error) {
	for _, cfg := range cfgs {
		if t := builder.Topology(cfg); t != nil {
			return t, nil
		}
	}
	known, err := builtIn()
	if err != nil {
		return nil, fmt.Errorf("reading client-go's schema: %w", err)
	}
	for _, cfg := range cfgs {
		if t := known.Lookup(clientGoName(reflect.TypeOf(cfg))); t != nil {
			return t, t.Err()
		}
	}
	metadata := &schema.Type{Name: "metadata", Object: true, Fields: known.Require(metaNames + "ObjectMeta").Fields}
	return &schema.Type{Object: true, Fields: []*schema.Type{metadata}}, known.Err()
}

// clientGoName returns the name in client-go's schema for one of its builders.
func clientGoName(t reflect.Type) string {
	if t == nil {
		return ""
	}
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	groupVersion, ok := strings.CutPrefix(t.PkgPath(), clientGoBuilders)
	if !ok {
		return ""
	}
	prefix := "io.k8s.api." + strings.ReplaceAll(groupVersion, "/", ".") + "."
	if groupVersion == "meta/v1" {
		prefix = metaNames
	}
	return prefix + strings.TrimSuffix(t.Name(), "ApplyConfiguration")
}
