package applyimpl

import (
	"encoding/json"
	"fmt"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/managedfields"

	mergeschema "github.com/applygen/applygen/internal/schema"
)

// NewTypeConverter returns a converter for the kinds in a schema. The schema
// is parsed when the converter is first used.
func NewTypeConverter(scheme *runtime.Scheme, types *Schema) managedfields.TypeConverter {
	// apimachinery's version decides which structured-merge-diff this interface
	// speaks of, so its types are inferred here and never named.
	parser := parserFor(managedfields.NewSchemeTypeConverter)
	load := sync.OnceFunc(func() { mergeschema.Transfer(types.Parser().Schema.Types, &parser.Schema.Types) })
	byScheme := managedfields.NewSchemeTypeConverter(scheme, parser)
	return newTypeConverter(&kinds{scheme, types, load}, byScheme, byScheme.ObjectToTyped, parser.Type)
}

func parserFor[Parser any](func(*runtime.Scheme, *Parser) managedfields.TypeConverter) *Parser {
	return new(Parser)
}

type parseable[Option, Value any] interface {
	FromUnstructured(any, ...Option) (Value, error)
}

// typeConverter differs from apimachinery's in two ways. It finds a type by
// its kind, so the name that a scheme gives it does not matter. And it never
// shows structured-merge-diff a Go struct, because that library misreads
// arrays and deeply inlined fields.
type typeConverter[Option, Value any] struct {
	managedfields.TypeConverter // for TypedToObject

	toTyped func(runtime.Object, ...Option) (Value, error)
}

func (c typeConverter[Option, Value]) ObjectToTyped(obj runtime.Object, options ...Option) (Value, error) {
	return c.toTyped(obj, options...)
}

func newTypeConverter[Option, Value any, Type parseable[Option, Value]](
	k *kinds, base managedfields.TypeConverter, byScheme func(runtime.Object, ...Option) (Value, error), named func(string) Type,
) typeConverter[Option, Value] {
	return typeConverter[Option, Value]{base, func(obj runtime.Object, options ...Option) (none Value, err error) {
		k.load()
		kind := k.of(obj)
		definition := k.types.LookupKind(kind.GroupVersion().String(), kind.Kind)
		if err := k.types.Err(); err != nil {
			return none, err
		}
		if definition == nil && k.scheme == nil {
			return none, fmt.Errorf("no schema for %v", kind)
		}
		if definition == nil {
			// This yields the error by which apimachinery knows a missing version.
			return byScheme(obj, options...)
		}
		content, err := contentOf(obj)
		if err != nil {
			return none, err
		}
		return named(definition.Name).FromUnstructured(content, options...)
	}}
}

type kinds struct {
	scheme *runtime.Scheme
	types  *Schema
	load   func()
}

func (k *kinds) of(obj runtime.Object) schema.GroupVersionKind {
	kind := obj.GetObjectKind().GroupVersionKind()
	if kind.Empty() && k.scheme != nil {
		if kinds, _, err := k.scheme.ObjectKinds(obj); err == nil {
			return kinds[0]
		}
	}
	return kind
}

func contentOf(obj runtime.Object) (content map[string]any, err error) {
	if u, ok := obj.(*unstructured.Unstructured); ok {
		return u.Object, nil
	}
	text, err := json.Marshal(obj)
	if err != nil {
		return nil, err
	}
	err = utiljson.Unmarshal(text, &content)
	return content, err
}
