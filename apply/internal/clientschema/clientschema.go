// Package clientschema is client-go's description of k8s.io/api, which fits the
// user's version of that.
package clientschema

import (
	"fmt"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/applyconfigurations"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/applygen/applygen/internal/schema"
)

// Load returns the schema, which it reads on the first call.
func Load() (*schema.Schema, error) { return load() }

var load = sync.OnceValues(func() (*schema.Schema, error) {
	anyKind := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "ConfigMap"}}
	value, err := applyconfigurations.NewTypeConverter(scheme.Scheme).ObjectToTyped(anyKind)
	if err != nil {
		return nil, fmt.Errorf("reading client-go's schema: %w", err)
	}
	definitions, err := schema.FromTypeDefs(value.Schema().Types)
	if err != nil {
		return nil, fmt.Errorf("reading client-go's schema: %w", err)
	}
	text, err := schema.Format(definitions)
	return &schema.Schema{Text: text}, err
})
