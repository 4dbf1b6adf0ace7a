package schema

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/applygen/applygen/generators/internal/markers"
	"github.com/applygen/applygen/generators/internal/model"
	"github.com/applygen/applygen/internal/marker"
)

// jsonSchema is the part of JSON Schema draft 7 that manifests need.
type jsonSchema struct {
	Comment     string   `json:"$comment,omitempty"`
	Dialect     string   `json:"$schema,omitempty"`
	Title       string   `json:"title,omitempty"`
	Description string   `json:"description,omitempty"`
	Ref         string   `json:"$ref,omitempty"`
	Type        string   `json:"type,omitempty"`
	Enum        []any    `json:"enum,omitempty"`
	Required    []string `json:"required,omitempty"`

	Properties map[string]*jsonSchema `json:"properties,omitempty"`
	// Additional is a *jsonSchema or false.
	Additional any                    `json:"additionalProperties,omitempty"`
	Items      *jsonSchema            `json:"items,omitempty"`
	AllOf      []*jsonSchema          `json:"allOf,omitempty"`
	AnyOf      []*jsonSchema          `json:"anyOf,omitempty"`
	Not        *jsonSchema            `json:"not,omitempty"`
	Defined    map[string]*jsonSchema `json:"definitions,omitempty"`
}

// Manifests returns a JSON Schema for the manifests of each kind, by file name.
// Each carries the comment that marks it as generated.
func Manifests(m *model.Model, comment string) (map[string][]byte, error) {
	files := map[string][]byte{}
	for _, root := range m.Roots {
		w := manifestWriter{model: m, defined: map[string]*jsonSchema{}}
		schema := w.object(use{variant: own(root), role: roleRoot})
		for ; len(w.pending) > 0; w.pending = w.pending[1:] {
			*w.defined[w.pending[0].name()] = *w.object(w.pending[0])
		}
		schema.Comment, schema.Dialect, schema.Defined = comment, "http://json-schema.org/draft-07/schema#", w.defined
		schema.Title = fmt.Sprintf("Apply manifest of %s %s", root.Kind.APIVersion, root.Kind.Name)

		var text bytes.Buffer
		encoder := json.NewEncoder(&text)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(schema); err != nil {
			return nil, fmt.Errorf("manifest schema of %s: %w", root.Name, err)
		}
		name := strings.TrimSuffix(root.Builder.File, ".go") + "_" + root.API.Version + ".json"
		files[path.Join(cmp.Or(root.API.Group, "core"), name)] = text.Bytes()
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
	defined map[string]*jsonSchema
	pending []use
}

func (w *manifestWriter) ref(name string) *jsonSchema {
	return &jsonSchema{Ref: "#/definitions/" + url.PathEscape(name)}
}

func (w *manifestWriter) refTo(u use) *jsonSchema {
	name := u.name()
	if w.defined[name] == nil {
		w.defined[name], w.pending = &jsonSchema{}, append(w.pending, u)
	}
	return w.ref(name)
}

// markerWith describes a marker that has the given members beside it.
func markerWith(members map[string]*jsonSchema, required []string) *jsonSchema {
	members[marker.Key] = &jsonSchema{Description: "A tombstone: this must not exist.", Type: "string", Enum: []any{marker.Unset}}
	return &jsonSchema{Type: "object", Properties: members, Required: append(required, marker.Key), Additional: false}
}

func (w *manifestWriter) tombstone() *jsonSchema {
	w.defined["tombstone"] = markerWith(map[string]*jsonSchema{}, nil)
	return w.ref("tombstone")
}

func noMarker() *jsonSchema { return &jsonSchema{Type: "object", Required: []string{marker.Key}} }

// anything describes a schemaless value, which has no place for a marker at any depth.
func (w *manifestWriter) anything() *jsonSchema {
	self := w.ref("anything")
	w.defined["anything"] = &jsonSchema{Not: noMarker(), Additional: self, Items: self}
	return self
}

func either(schemas ...*jsonSchema) *jsonSchema {
	if len(schemas) == 1 {
		return schemas[0]
	}
	return &jsonSchema{AnyOf: schemas}
}

func describe(schema *jsonSchema, doc []string) *jsonSchema {
	if schema.Ref != "" {
		schema = &jsonSchema{AllOf: []*jsonSchema{schema}} // draft 7 ignores what stands beside a reference
	}
	schema.Description = strings.Join(model.Prose(doc), "\n")
	return schema
}

func (w *manifestWriter) object(u use) *jsonSchema {
	schema := describe(&jsonSchema{Type: "object", Properties: map[string]*jsonSchema{}, Additional: false}, u.Source.CommentLines)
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
		forms := []*jsonSchema{w.value(u, f, f.Shape, u.topology(f), u.sealed, nil)}
		if !u.sealed && !isKey && !isIdentity {
			forms = append(forms, w.tombstone())
		}
		if f.IsNullable() || f.Shape.Deref().Kind == model.Opaque && !isKey {
			forms = append(forms, &jsonSchema{Type: "null"}) // a zero time encodes itself so
		}
		schema.Properties[f.JSON] = describe(either(forms...), f.Doc)
	}
	if u.role == roleRoot {
		schema.Properties["apiVersion"].Enum, schema.Properties["kind"].Enum = []any{u.Kind.APIVersion}, []any{u.Kind.Name}
	}
	return schema
}

func (w *manifestWriter) value(u use, f *model.Field, shape *model.Shape, topology model.Topology, sealed bool, outer []*model.Shape) *jsonSchema {
	shape = shape.Deref()
	if slices.Contains(outer, shape) {
		return &jsonSchema{} // a collection of itself
	}
	element := func(sealed bool) *jsonSchema {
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
		forms := []*jsonSchema{element(sealed)}
		if !sealed {
			forms = append(forms, w.tombstone())
		}
		return &jsonSchema{Type: "object", Additional: either(forms...), Not: noMarker()}
	case model.List:
		if topology.ListType == model.Keyed {
			return &jsonSchema{Type: "array", Items: w.keyedItem(u.child(f, shape.Elem.Deref().Struct), shape.Elem, topology.Keys, sealed)}
		}
		items := element(true)
		if topology.ListType == model.Set && !sealed {
			items = either(items, markerWith(map[string]*jsonSchema{marker.SetValue: items}, []string{marker.SetValue}))
		}
		return &jsonSchema{Type: "array", Items: items}
	}
	if len(outer) == 0 {
		return w.leaf(shape, f.JSONType(), f.Markers)
	}
	return w.leaf(shape, shape.JSONType(), nil)
}

func (w *manifestWriter) keyedItem(item variant, shape *model.Shape, keys []string, sealed bool) *jsonSchema {
	atomic := shape.Topology(item.dialect).IsAtomicObject(shape.Deref(), item.dialect)
	value := w.refTo(use{variant: item, sealed: sealed || atomic, keys: keys})
	if sealed {
		return value
	}
	members, required := map[string]*jsonSchema{}, []string(nil)
	for _, key := range keys {
		f := item.Field(key)
		if members[key] = w.leaf(f.Shape.Deref(), f.JSONType(), f.Markers); len(keys) == 1 || !w.model.KeyMayBeOmitted(f, item.dialect) {
			required = append(required, key)
		}
	}
	return either(value, markerWith(members, required))
}

func (w *manifestWriter) leaf(shape *model.Shape, jsonType string, field markers.Set) *jsonSchema {
	switch {
	case jsonType == "scalar":
		return either(&jsonSchema{Type: "string"}, &jsonSchema{Type: "number"}, &jsonSchema{Type: "boolean"})
	case !model.IsScalarType(jsonType):
		return w.anything()
	case jsonType != shape.JSONType():
		return &jsonSchema{Type: jsonType}
	default:
		return &jsonSchema{Type: jsonType, Enum: w.model.Enum(shape, field)}
	}
}
