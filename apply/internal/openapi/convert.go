package openapi

import (
	"maps"
	"slices"
	"strings"

	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/applygen/applygen/apply/internal/builtin"
	"github.com/applygen/applygen/internal/oneof"
	"github.com/applygen/applygen/internal/schema"
)

// The definitions of values that have no schema: one that is replaced whole, and
// one whose objects merge by key.
const (
	untyped = "__untyped_atomic_"
	deduced = "__untyped_deduced_"
)

// A server's converter knows these two by name, and ignores their schemas.
const (
	quantity     = "io.k8s.apimachinery.pkg.api.resource.Quantity"
	rawExtension = "io.k8s.apimachinery.pkg.runtime.RawExtension"
)

func schemaless(name, values, mapType string) *schema.Type {
	return &schema.Type{Name: name, Scalar: schema.Untyped, Items: &schema.Type{Ref: untyped}, Object: true, Values: &schema.Type{Ref: values}, MapType: mapType}
}

func newDocument(definitions map[string]*Schema, hasStatus map[runtimeschema.GroupVersionKind]bool) (*Document, error) {
	d := &Document{Definitions: definitions, Kinds: map[runtimeschema.GroupVersionKind]string{}}
	types := []*schema.Type{schemaless(untyped, untyped, "atomic"), schemaless(deduced, deduced, "separable")}
	for name, source := range definitions {
		if source == nil || source.Referent() != "" {
			continue
		}
		c := converter{definitions: definitions, builtIn: builtin.Is(&schema.Type{Name: name, BuiltIn: true})}
		t := c.convert(source)
		switch name {
		case quantity:
			t = &schema.Type{Scalar: schema.Untyped}
		case rawExtension:
			t = schemaless(name, untyped, "atomic")
		}
		if t.Name = name; len(source.Kinds) == 1 {
			kind := source.Kinds[0]
			t.APIVersion, t.Kind = kind.ToAPIVersionAndKind()
			t.BuiltIn, t.HasStatus, d.Kinds[kind] = c.builtIn, hasStatus[kind], name
		}
		types = append(types, t)
	}
	text, err := schema.Format(types)
	d.types = &schema.Schema{Text: text}
	return d, err
}

type converter struct {
	definitions map[string]*Schema
	// builtIn schemas have Go's zeros as defaults, even for required fields.
	builtIn bool
	// preserves is inherited by all that is below.
	preserves bool
}

func (c converter) convert(s *Schema) *schema.Type {
	if s == nil {
		return &schema.Type{Ref: untyped}
	}
	t := &schema.Type{Nullable: s.Nullable}
	if s.MapType != "" {
		t.MapType = map[string]string{"atomic": "atomic", "granular": "separable"}[s.MapType]
	}
	c.preserves = c.preserves || s.Preserves
	switch name := s.Referent(); {
	case name != "" && c.definitions[name] != nil && c.definitions[name].Referent() == "":
		t.Ref = name
	case s.IntOrString || s.Format == "int-or-string":
		t.Scalar = schema.Untyped
	case s.Type == "string":
		t.Scalar = schema.String
	case s.Type == "integer" || s.Type == "number":
		t.Scalar = schema.Numeric
	case s.Type == "boolean":
		t.Scalar = schema.Boolean
	case s.Type == "array":
		c.list(t, s)
	case s.Type == "object":
		c.object(t, s)
	default:
		t.Scalar = schema.Untyped
		c.list(t, s)
		c.object(t, s)
	}
	return t
}

func (c converter) list(t *schema.Type, s *Schema) {
	t.Items = c.convert(s.Items)
	switch {
	case s.ListType == "map":
		t.Associative, t.Keys = true, s.ListKeys
	case s.ListType == "set":
		t.Associative = true
	case s.ListType == "" && strings.HasPrefix(s.PatchStrategy, "merge"):
		t.Associative, t.Keys = true, strings.Fields(s.PatchKey)
	}
}

func (c converter) object(t *schema.Type, s *Schema) {
	t.Object = true
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		property := s.Properties[name]
		field := c.convert(property)
		if field.Name = name; property != nil && string(property.Default) != "null" {
			field.Default = property.Default
		}
		field.OptionalKey = !slices.Contains(s.Required, name) || field.Default != nil && !c.builtIn
		t.Fields = append(t.Fields, field)
	}
	t.OneOfs = oneOfs(s, s.Properties)
	switch {
	case s.Additional != nil && s.Additional.Schema != nil:
		t.Values = c.convert(s.Additional.Schema)
	case s.Additional != nil && s.Additional.Allows, s.Additional == nil && (c.preserves || len(s.Properties) == 0):
		t.Values = &schema.Type{Ref: deduced}
	}
}

// oneOfs returns those that s declares among the properties of an object.
func oneOfs(s *Schema, properties map[string]*Schema) (found []schema.OneOf) {
	if s == nil {
		return nil
	}
	var rules []string
	for _, validation := range s.Validations {
		rules = append(rules, validation.Rule)
	}
	for _, members := range oneof.InCRD(s.OneOf, rules, func(name string) bool { return properties[name] != nil }) {
		found = append(found, schema.OneOf{Members: members})
	}
	for _, part := range s.AllOf {
		found = append(found, oneOfs(part, properties)...)
	}
	return found
}
