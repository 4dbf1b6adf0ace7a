package applytest

import (
	"reflect"
	"strings"

	"github.com/applygen/applygen/apply/internal/builder"
	"github.com/applygen/applygen/apply/internal/clientschema"
	"github.com/applygen/applygen/apply/internal/manifest"
	"github.com/applygen/applygen/internal/schema"
)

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
	for _, cfg := range cfgs {
		if m, _ := manifest.Of(cfg); m != nil {
			return m.LikelyType(), nil
		}
	}
	known, err := clientschema.Load()
	if err != nil {
		return nil, err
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
