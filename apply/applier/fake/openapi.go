package fake

import (
	"maps"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/applygen/applygen/apply/internal/clientschema"
	mergeschema "github.com/applygen/applygen/internal/schema"
)

const (
	kindExtension     = "x-kubernetes-group-version-kind"
	embeddedExtension = "x-kubernetes-embedded-resource"
	preserveExtension = "x-kubernetes-preserve-unknown-fields"
	mapTypeExtension  = "x-kubernetes-map-type"
	listTypeExtension = "x-kubernetes-list-type"
	listKeysExtension = "x-kubernetes-list-map-keys"

	referencePrefix = "#/components/schemas/"
	objectMetaName  = "io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta"
)

// definitions is the components.schemas of an OpenAPI v3 document.
type definitions map[string]*spec.Schema

func definitionsOf(kinds []*kind) (definitions, error) {
	all := definitions{}
	for _, k := range kinds {
		own, err := k.openAPI()
		if err != nil {
			return nil, err
		}
		// One kind may be a field of another, where it is not marked as a kind.
		maps.DeleteFunc(own, func(name string, s *spec.Schema) bool { return all[name] != nil && s.Extensions[kindExtension] == nil })
		maps.Copy(all, own)
	}
	return all, nil
}

// builtInDefinitions returns one of client-go's types and all that it refers to.
func builtInDefinitions(name string) (definitions, error) {
	types, err := clientschema.Load()
	if err != nil {
		return nil, err
	}
	all := definitions{}
	all.define(name, types.Lookup(name))
	return all, nil
}

func (d definitions) define(name string, t *mergeschema.Type) {
	if d[name] == nil {
		d[name] = new(spec.Schema) // first, because types may be recursive
		*d[name] = d.describe(t)
	}
}

// describe returns the OpenAPI schema of a type, and defines what it refers to.
func (d definitions) describe(t *mergeschema.Type) (s spec.Schema) {
	if t == nil {
		return anyValue()
	}
	switch resolved := t.Resolve(); {
	case isSchemaless(resolved):
		s = anyValue()
		if !resolved.IsGranular() {
			s.AddExtension(mapTypeExtension, "atomic")
		}
	case t.Ref != "":
		d.define(t.Ref, resolved)
		s = reference(t.Ref)
	case t.Object:
		s = d.describeObject(t)
	case t.Items != nil:
		s = d.describeList(t)
	case t.Scalar == mergeschema.Untyped:
		s.AddExtension("x-kubernetes-int-or-string", true)
	case t.Scalar == mergeschema.Numeric:
		s.Typed("number", "")
	default:
		s.Typed(string(t.Scalar), "")
	}
	if t.MapType == "atomic" {
		s.AddExtension(mapTypeExtension, "atomic")
	} else if t.MapType != "" {
		s.AddExtension(mapTypeExtension, "granular")
	}
	s.Nullable, s.Default = t.Nullable, t.DefaultValue()
	return s
}

func isSchemaless(t *mergeschema.Type) bool { return t != nil && t.Object && t.Items != nil }

func (d definitions) describeObject(t *mergeschema.Type) (s spec.Schema) {
	s.Typed("object", "")
	for _, field := range t.Fields {
		s.SetProperty(field.Name, d.describe(field))
	}
	if values := t.Values.Resolve(); isSchemaless(values) && values.IsGranular() {
		s.AddExtension(preserveExtension, true)
	} else if values != nil {
		values := d.describe(t.Values)
		s.AdditionalProperties = &spec.SchemaOrBool{Allows: true, Schema: &values}
	}
	return s
}

func (d definitions) describeList(t *mergeschema.Type) spec.Schema {
	items := d.describe(t.Items)
	s := spec.ArrayProperty(&items)
	switch {
	case !t.Associative:
		s.AddExtension(listTypeExtension, "atomic")
	case len(t.Keys) == 0:
		s.AddExtension(listTypeExtension, "set")
	default:
		var keys []any
		for _, key := range t.Keys {
			keys = append(keys, key)
		}
		s.AddExtension(listTypeExtension, "map")
		s.AddExtension(listKeysExtension, keys)
	}
	return *s
}

func anyValue() (s spec.Schema) {
	s.AddExtension(preserveExtension, true)
	return s
}

// reference uses allOf, because nothing may stand beside a $ref.
func reference(name string) spec.Schema {
	return *spec.ComposedSchema(*spec.RefSchema(referencePrefix + name))
}

// referent is the inverse of reference. It is empty for other schemas.
func referent(s *spec.Schema) string {
	if len(s.AllOf) != 1 {
		return ""
	}
	return strings.TrimPrefix(s.AllOf[0].Ref.String(), referencePrefix)
}

func markKind(s *spec.Schema, gvk schema.GroupVersionKind) {
	s.AddExtension(kindExtension, []any{kindTag(gvk)})
}

func kindTag(gvk schema.GroupVersionKind) map[string]any {
	return map[string]any{"group": gvk.Group, "version": gvk.Version, "kind": gvk.Kind}
}
