package applyimpl

import (
	"encoding/json"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"sigs.k8s.io/structured-merge-diff/v6/typed"
)

// NewTypeConverter returns a converter for the kinds in a schema. The schema
// is parsed when the converter is first used.
func NewTypeConverter(scheme *runtime.Scheme, types *Schema) managedfields.TypeConverter {
	return &typeConverter{TypeConverter: managedfields.NewDeducedTypeConverter(), scheme: scheme, types: types}
}

// typeConverter differs from apimachinery's in two ways. It finds a type by
// its kind, so the name that a scheme gives it does not matter. And it never
// shows structured-merge-diff a Go struct, because that library misreads
// arrays and deeply inlined fields.
type typeConverter struct {
	managedfields.TypeConverter // for TypedToObject, which needs no schema

	scheme *runtime.Scheme
	types  *Schema
}

func (c *typeConverter) ObjectToTyped(obj runtime.Object, options ...typed.ValidationOptions) (*typed.TypedValue, error) {
	kind := c.kindOf(obj)
	definition := c.types.LookupKind(kind.GroupVersion().String(), kind.Kind)
	if definition == nil {
		if c.scheme == nil {
			return nil, fmt.Errorf("no schema for %v", kind)
		}
		// This yields the error by which apimachinery knows a missing version.
		return managedfields.NewSchemeTypeConverter(c.scheme, c.types.Parser()).ObjectToTyped(obj, options...)
	}
	if u, ok := obj.(*unstructured.Unstructured); ok {
		return definition.Parseable().FromUnstructured(u.Object, options...)
	}
	text, err := json.Marshal(obj)
	if err != nil {
		return nil, err
	}
	var content map[string]any
	if err := utiljson.Unmarshal(text, &content); err != nil {
		return nil, err
	}
	return definition.Parseable().FromUnstructured(content, options...)
}

func (c *typeConverter) kindOf(obj runtime.Object) schema.GroupVersionKind {
	kind := obj.GetObjectKind().GroupVersionKind()
	if kind.Empty() && c.scheme != nil {
		if kinds, _, err := c.scheme.ObjectKinds(obj); err == nil {
			return kinds[0]
		}
	}
	return kind
}
