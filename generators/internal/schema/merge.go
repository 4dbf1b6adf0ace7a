// Package schema describes a model's types for other programs: as a merge
// schema for structured-merge-diff, and as JSON Schemas for editors.
package schema

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/kube-openapi/pkg/schemaconv"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/applygen/applygen/generators/internal/markers"
	"github.com/applygen/applygen/generators/internal/model"
	"github.com/applygen/applygen/internal/oneof"
	mergeschema "github.com/applygen/applygen/internal/schema"
)

// Merge returns the merge schema of every builder in a model and of all that
// they hold. It goes by way of OpenAPI, as an API server does.
func Merge(m *model.Model) (string, error) {
	o := openAPI{model: m, names: map[variant]string{}, refs: map[string]spec.Ref{}, definitions: map[string]*spec.Schema{}, optionalKeys: map[[2]string]bool{}}
	kinds := map[string]*model.Struct{}
	for _, pkg := range m.Packages {
		for _, builder := range pkg.Builders {
			if name := o.define(own(builder.Struct)); builder.Struct.Kind != nil {
				kinds[name] = builder.Struct
			}
		}
	}
	oneOfs := map[string][]mergeschema.OneOf{}
	for ; len(o.pending) > 0; o.pending = o.pending[1:] {
		next := o.pending[0]
		o.definitions[o.names[next]], oneOfs[o.names[next]] = o.object(next), next.OneOfs
	}
	converted, err := schemaconv.ToSchemaFromOpenAPI(o.definitions, false)
	if err != nil {
		return "", fmt.Errorf("converting OpenAPI to a merge schema: %w", err)
	}
	definitions, err := mergeschema.FromTypeDefs(converted.Types)
	if err != nil {
		return "", err
	}
	for _, definition := range definitions {
		if s := kinds[definition.Name]; s != nil {
			definition.APIVersion, definition.Kind = s.Kind.APIVersion, s.Kind.Name
			definition.BuiltIn, definition.HasStatus = s.Kind.BuiltIn, s.Kind.HasStatus
		}
		// The runtime has those of built-in types, and may know them better.
		if _, isBuiltIn := oneof.BuiltIn(definition.Name); !isBuiltIn {
			definition.OneOfs = oneOfs[definition.Name]
		}
		for _, field := range definition.Fields {
			field.OptionalKey = o.optionalKeys[[2]string{definition.Name, field.Name}]
			// Older versions of schemaconv drop this.
			field.Nullable = o.definitions[definition.Name].Properties[field.Name].Nullable
		}
	}
	slices.SortFunc(definitions, func(a, b *mergeschema.Type) int { return strings.Compare(a.Name, b.Name) })
	return mergeschema.Format(definitions)
}

// variant is a struct as the server sees it in some place. One struct can have
// several, since the rules depend on the kind that holds it.
type variant struct {
	*model.Struct
	dialect model.Dialect
	// open keeps unknown fields, and embedded is a whole object inside another.
	open, embedded bool
	// bare is metadata of which the server knows no field.
	bare bool
}

func own(s *model.Struct) variant { return variant{Struct: s, dialect: s.Dialect} }

// child returns the variant of the struct that a field of v holds.
func (v variant) child(f *model.Field, s *model.Struct) variant {
	switch {
	case s.IsObjectMeta():
		return variant{Struct: s, dialect: model.BuiltIn, bare: !v.embedded && v.HasBareMetadata(v.dialect)}
	case v.dialect == model.BuiltIn:
		return variant{Struct: s, dialect: model.BuiltIn}
	default:
		direct := f.Shape.Deref().Struct == s
		return variant{Struct: s, open: direct && preservesUnknown(f.Markers), embedded: direct && f.IsEmbeddedResource()}
	}
}

func (v variant) topology(f *model.Field) model.Topology {
	if v.bare {
		return model.Topology{ListType: model.Atomic}
	}
	return f.Topology(v.dialect)
}

func (v variant) keepsUnknown() bool {
	return v.open || v.dialect == model.Custom && preservesUnknown(v.Markers)
}

func preservesUnknown(set markers.Set) bool {
	return set.Has(markers.PreserveUnknown, markers.XPreserveUnknown)
}

func (v variant) name() string {
	name := v.SchemaName
	if v.dialect != v.Dialect {
		name += map[model.Dialect]string{model.Custom: ".custom", model.BuiltIn: ".builtin"}[v.dialect]
	}
	for i, applies := range [...]bool{v.open, v.embedded, v.bare} {
		if applies {
			name += [...]string{".open", ".embedded", ".bare"}[i]
		}
	}
	return name
}

type openAPI struct {
	model       *model.Model
	names       map[variant]string
	refs        map[string]spec.Ref
	pending     []variant
	definitions map[string]*spec.Schema
	// optionalKeys is keyed by the names of a definition and a field.
	optionalKeys map[[2]string]bool
}

func (o *openAPI) define(v variant) string {
	name, ok := o.names[v]
	if !ok {
		name = v.name()
		o.names[v], o.pending = name, append(o.pending, v)
	}
	return name
}

func (o *openAPI) ref(name string) spec.Ref {
	ref, ok := o.refs[name]
	if !ok {
		ref = spec.MustCreateRef("#/definitions/" + name) // the model keeps names safe
		o.refs[name] = ref
	}
	return ref
}

func (o *openAPI) object(v variant) *spec.Schema {
	schema := &spec.Schema{SchemaProps: spec.SchemaProps{Type: []string{"object"}, Properties: make(map[string]spec.Schema, len(v.Fields))}}
	if v.IsAtomic(v.dialect) {
		schema.AddExtension(model.ExtensionMapType, model.Atomic)
	}
	if v.keepsUnknown() {
		schema.AdditionalProperties = &spec.SchemaOrBool{Allows: true}
	}
	for _, f := range v.Fields {
		if f.IsUndeclared() {
			continue
		}
		var property *spec.Schema
		if f.IsSchemaless(v.dialect) {
			property = o.leaf(f.Shape.Deref(), "", v)
			setMapType(property, v.topology(f))
		} else {
			property = o.value(v, f, f.Shape, v.topology(f), nil)
		}
		// Only the defaults of keys affect a merge, and package check reports
		// those that are invalid.
		property.Default, _ = o.model.Default(f, v.dialect)
		if property.Default == nil && v.dialect == model.BuiltIn {
			property.Default = f.ImplicitDefault()
		}
		property.Nullable = f.IsNullable()
		schema.Properties[f.JSON] = *property
	}
	return schema
}

func setMapType(schema *spec.Schema, topology model.Topology) {
	if topology.MapType == model.Atomic || topology.MapType == model.Granular {
		schema.AddExtension(model.ExtensionMapType, topology.MapType)
	}
}

// value describes a field's value, or one inside it.
func (o *openAPI) value(v variant, f *model.Field, shape *model.Shape, topology model.Topology, outer []*model.Shape) *spec.Schema {
	shape = shape.Deref()
	if slices.Contains(outer, shape) {
		return untyped() // a collection of itself
	}
	element := func() *spec.Schema {
		return o.value(v, f, shape.Elem, shape.Elem.Topology(v.dialect), append(outer, shape))
	}
	var schema *spec.Schema
	switch shape.Kind {
	case model.Object:
		schema = &spec.Schema{SchemaProps: spec.SchemaProps{Ref: o.ref(o.define(v.child(f, shape.Struct)))}}
	case model.Map:
		schema = spec.MapProperty(element())
	case model.List:
		schema = spec.ArrayProperty(element())
		schema.AddExtension(model.ExtensionListType, topology.ListType)
		if topology.ListType == model.Keyed {
			o.addKeys(schema, v.child(f, shape.Elem.Deref().Struct), topology.Keys)
		}
		return schema
	default:
		jsonType := shape.JSONType()
		if len(outer) == 0 {
			jsonType = f.JSONType()
		}
		if schema = o.leaf(shape, jsonType, v); model.IsScalarType(jsonType) {
			return schema
		}
	}
	setMapType(schema, topology)
	return schema
}

func (o *openAPI) addKeys(list *spec.Schema, item variant, keys []string) {
	names := make([]any, len(keys))
	for i, key := range keys {
		names[i] = key
		if o.model.KeyMayBeOmitted(item.Field(key), item.dialect) {
			o.optionalKeys[[2]string{o.define(item), key}] = true
		}
	}
	list.AddExtension(model.ExtensionListKeys, names)
}

// OpenAPI cannot say "any scalar" or "anything, atomically". schemaconv gives
// those meanings to the definitions with these names.
const (
	anyScalar = "io.k8s.apimachinery.pkg.api.resource.Quantity"
	anyAtomic = "io.k8s.apimachinery.pkg.runtime.RawExtension"
)

func untyped() *spec.Schema { return &spec.Schema{} }

func (o *openAPI) leaf(shape *model.Shape, jsonType string, v variant) *spec.Schema {
	special := ""
	switch {
	case jsonType == "scalar":
		special = anyScalar
	case v.dialect == model.BuiltIn && shape.Source.Name.String() == "k8s.io/apimachinery/pkg/runtime.RawExtension":
		special = anyAtomic
	case model.IsScalarType(jsonType), jsonType == "object":
		return &spec.Schema{SchemaProps: spec.SchemaProps{Type: []string{jsonType}}}
	default:
		return untyped()
	}
	o.definitions[special] = cmp.Or(o.definitions[special], untyped())
	return &spec.Schema{SchemaProps: spec.SchemaProps{Ref: o.ref(special)}}
}
