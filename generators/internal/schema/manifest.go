package schema

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/applygen/applygen/generators/internal/markers"
	"github.com/applygen/applygen/generators/internal/model"
	"github.com/applygen/applygen/internal/jsonschema"
	"github.com/applygen/applygen/internal/marker"
)

// Manifests returns a JSON Schema for the manifests of each kind, by file name.
// Each carries the comment that marks it as generated.
func Manifests(m *model.Model, comment string) (map[string][]byte, error) {
	files := map[string][]byte{}
	for _, root := range m.Roots {
		w := manifestWriter{model: m, defined: jsonschema.Definitions{}}
		schema := w.object(use{variant: own(root), role: roleRoot})
		for ; len(w.pending) > 0; w.pending = w.pending[1:] {
			*w.defined[w.pending[0].name()] = *w.object(w.pending[0])
		}
		text, err := w.defined.File(schema, root.Kind.APIVersion, root.Kind.Name, comment)
		if err != nil {
			return nil, fmt.Errorf("manifest schema of %s: %w", root.Name, err)
		}
		name := strings.TrimSuffix(root.Builder.File, ".go") + "_" + root.API.Version + ".json"
		files[path.Join(cmp.Or(root.API.Group, "core"), name)] = text
	}
	return files, nil
}

// role singles out the structs that hold an object's identity.
type role string

const (
	roleRoot     role = ".root"
	roleMetadata role = ".identity"
)

// use is a variant in a place that decides where tombstones may stand.
type use struct {
	variant
	// sealed is set inside an atomic value.
	sealed bool
	keys   []string
	role   role
}

func (u use) name() string {
	name := u.variant.name() + string(u.role)
	if u.sealed {
		name += ".atomic"
	}
	if len(u.keys) > 0 {
		name += ".by-" + url.QueryEscape(strings.Join(u.keys, "-"))
	}
	return strings.NewReplacer("%", "_", "+", "_", "~", "_").Replace(name)
}

type manifestWriter struct {
	model   *model.Model
	defined jsonschema.Definitions
	pending []use
}

func (w *manifestWriter) refTo(u use) *jsonschema.Schema {
	name := u.name()
	if w.defined[name] == nil {
		w.defined[name], w.pending = &jsonschema.Schema{}, append(w.pending, u)
	}
	return jsonschema.Ref(name)
}

func describe(schema *jsonschema.Schema, doc []string) *jsonschema.Schema {
	return schema.Described(strings.Join(model.Prose(doc), "\n"))
}

func (w *manifestWriter) object(u use) *jsonschema.Schema {
	schema := describe(&jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}, Additional: false}, u.Source.CommentLines)
	for _, f := range u.Fields {
		if f.IsServerOnly() {
			continue
		}
		if f.IsUndeclared() {
			entries := w.value(u, f, f.Shape, u.topology(f), u.sealed, nil)
			schema.Additional, schema.Not = entries.Additional, entries.Not
			continue
		}
		isKey := slices.Contains(u.keys, f.JSON)
		isIdentity := u.role == roleRoot && slices.Contains([]string{"apiVersion", "kind", "metadata"}, f.JSON) ||
			u.role == roleMetadata && (f.JSON == "name" || f.JSON == "namespace")
		if isKey && !w.model.KeyMayBeOmitted(f, u.dialect) || isIdentity && f.JSON != "namespace" {
			schema.Required = append(schema.Required, f.JSON)
		}
		forms := []*jsonschema.Schema{w.value(u, f, f.Shape, u.topology(f), u.sealed, nil)}
		if !u.sealed && !isKey && !isIdentity {
			forms = append(forms, w.defined.Tombstone())
		}
		if f.IsNullable() || f.Shape.Deref().Kind == model.Opaque && !isKey {
			forms = append(forms, &jsonschema.Schema{Type: "null"}) // a zero time encodes itself so
		}
		schema.Properties[f.JSON] = describe(jsonschema.Either(forms...), f.Doc)
	}
	if u.role == roleRoot {
		schema.Properties["apiVersion"].Enum, schema.Properties["kind"].Enum = []any{u.Kind.APIVersion}, []any{u.Kind.Name}
	}
	return schema
}

func (w *manifestWriter) value(u use, f *model.Field, shape *model.Shape, topology model.Topology, sealed bool, outer []*model.Shape) *jsonschema.Schema {
	shape = shape.Deref()
	if slices.Contains(outer, shape) {
		return &jsonschema.Schema{} // a collection of itself
	}
	element := func(sealed bool) *jsonschema.Schema {
		return w.value(u, f, shape.Elem, shape.Elem.Topology(u.dialect), sealed, append(outer, shape))
	}
	switch shape.Kind {
	case model.Object:
		inner := use{variant: u.child(f, shape.Struct)}
		if inner.sealed = sealed || topology.IsAtomicObject(shape, inner.dialect); u.role == roleRoot && f.JSON == "metadata" {
			inner.role = roleMetadata
		}
		return w.refTo(inner)
	case model.Map:
		sealed = sealed || topology.MapType == model.Atomic
		forms := []*jsonschema.Schema{element(sealed)}
		if !sealed {
			forms = append(forms, w.defined.Tombstone())
		}
		return &jsonschema.Schema{Type: "object", Additional: jsonschema.Either(forms...), Not: jsonschema.NoMarker()}
	case model.List:
		if topology.ListType == model.Keyed {
			return &jsonschema.Schema{Type: "array", Items: w.keyedItem(u.child(f, shape.Elem.Deref().Struct), shape.Elem, topology.Keys, sealed)}
		}
		items := element(true)
		if topology.ListType == model.Set && !sealed {
			items = jsonschema.Either(items, jsonschema.MarkerWith(map[string]*jsonschema.Schema{marker.SetValue: items}, []string{marker.SetValue}))
		}
		return &jsonschema.Schema{Type: "array", Items: items}
	}
	if len(outer) == 0 {
		return w.leaf(shape, f.JSONType(), f.Markers)
	}
	return w.leaf(shape, shape.JSONType(), nil)
}

func (w *manifestWriter) keyedItem(item variant, shape *model.Shape, keys []string, sealed bool) *jsonschema.Schema {
	atomic := shape.Topology(item.dialect).IsAtomicObject(shape.Deref(), item.dialect)
	value := w.refTo(use{variant: item, sealed: sealed || atomic, keys: keys})
	if sealed {
		return value
	}
	members, required := map[string]*jsonschema.Schema{}, []string(nil)
	for _, key := range keys {
		f := item.Field(key)
		if members[key] = w.leaf(f.Shape.Deref(), f.JSONType(), f.Markers); len(keys) == 1 || !w.model.KeyMayBeOmitted(f, item.dialect) {
			required = append(required, key)
		}
	}
	return jsonschema.Either(value, jsonschema.MarkerWith(members, required))
}

func (w *manifestWriter) leaf(shape *model.Shape, jsonType string, field markers.Set) *jsonschema.Schema {
	switch {
	case jsonType == "scalar":
		return jsonschema.Either(&jsonschema.Schema{Type: "string"}, &jsonschema.Schema{Type: "number"}, &jsonschema.Schema{Type: "boolean"})
	case !model.IsScalarType(jsonType):
		return w.defined.Anything()
	case jsonType != shape.JSONType():
		return &jsonschema.Schema{Type: jsonType}
	default:
		return &jsonschema.Schema{Type: jsonType, Enum: w.model.Enum(shape, field)}
	}
}
