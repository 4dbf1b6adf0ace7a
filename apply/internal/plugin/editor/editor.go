// Package editor writes the JSON Schema of a kind's manifests from a server's OpenAPI.
package editor

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/applygen/applygen/apply/internal/openapi"
	"github.com/applygen/applygen/internal/jsonschema"
	"github.com/applygen/applygen/internal/marker"
	"github.com/applygen/applygen/internal/schema"
)

// FileName returns where a kind's schema goes, as for the generator.
func FileName(kind runtimeschema.GroupVersionKind) string {
	return path.Join(cmp.Or(kind.Group, "core"), strings.ToLower(kind.Kind)+"_"+kind.Version+".json")
}

// Schema returns the text for a kind that the document has.
func Schema(document *openapi.Document, kind runtimeschema.GroupVersionKind) ([]byte, error) {
	w := writer{document: document, defined: jsonschema.Definitions{}, names: map[use]string{}, uses: map[string]int{}}
	source := document.Definitions[document.Kinds[kind]]
	root := w.object(source, document.Type(kind), place{identity: "apiVersion kind metadata"}).Described(source.Description)
	for name, value := range map[string]string{"apiVersion": kind.GroupVersion().String(), "kind": kind.Kind} {
		if property := root.Properties[name]; property != nil {
			property.Enum = []any{value}
		}
	}
	return w.defined.File(root, kind.GroupVersion().String(), kind.Kind, "Written by kubectl applygen schema.")
}

// place is what decides where tombstones may stand in a value.
type place struct {
	// sealed is set inside an atomic value.
	sealed bool
	// identity has the names, between spaces, of the fields that identify the value.
	identity string
}

type use struct {
	definition string
	place
}

type writer struct {
	document *openapi.Document
	defined  jsonschema.Definitions
	names    map[use]string
	// uses counts the names that each of the server's definitions has been given.
	uses map[string]int
}

// value describes a value that has the merge type t.
func (w *writer) value(source *openapi.Schema, t *schema.Type, at place) *jsonschema.Schema {
	resolved := t.Resolve()
	at.sealed = at.sealed || resolved.Object && !t.IsGranular()
	switch {
	case source == nil, resolved.Object && resolved.Items != nil && len(resolved.Fields) == 0:
		return w.schemaless(at.sealed)
	case t.Ref != "":
		return w.reference(use{t.Ref, at}, resolved)
	case resolved.Object:
		return w.object(source, resolved, at)
	case resolved.Items != nil:
		return &jsonschema.Schema{Type: "array", Items: w.item(source.Items, resolved, at.sealed)}
	case resolved.Scalar == schema.Untyped:
		return jsonschema.Either(&jsonschema.Schema{Type: "string"}, &jsonschema.Schema{Type: "number"})
	}
	leaf := &jsonschema.Schema{Type: source.Type}
	for _, value := range source.Enum {
		leaf.Enum = append(leaf.Enum, value)
	}
	return leaf
}

// schemaless values have tombstones for the keys of objects, but not inside lists.
func (w *writer) schemaless(sealed bool) *jsonschema.Schema {
	if sealed {
		return w.defined.Anything()
	}
	self := jsonschema.Ref("schemaless")
	w.defined["schemaless"] = &jsonschema.Schema{
		Not: jsonschema.NoMarker(), Additional: jsonschema.Either(self, w.defined.Tombstone()), Items: w.defined.Anything(),
	}
	return self
}

func (w *writer) reference(u use, t *schema.Type) *jsonschema.Schema {
	if w.names[u] == "" {
		name := u.definition
		if w.uses[name]++; w.uses[name] > 1 {
			name += "-" + strconv.Itoa(w.uses[name])
		}
		w.names[u] = name // first, because types may be recursive
		w.defined[name] = w.value(w.document.Definitions[u.definition], t, u.place)
	}
	return jsonschema.Ref(w.names[u])
}

func (w *writer) object(source *openapi.Schema, t *schema.Type, at place) *jsonschema.Schema {
	object := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}, Additional: false}
	identity, isRoot := strings.Fields(at.identity), t.Kind != "" && at.identity != ""
	for _, name := range slices.Sorted(maps.Keys(source.Properties)) {
		property, field, inner := source.Properties[name], t.Field(name), place{sealed: at.sealed}
		if isRoot && name == "metadata" {
			inner.identity = "name namespace"
		}
		form := w.value(property, field, inner)
		switch isMetadata := at.identity == "name namespace" && t.Field("ownerReferences") != nil; {
		case !slices.Contains(identity, name):
			form = w.member(form, at.sealed)
		case isRoot, !field.OptionalKey, isMetadata && name == "name":
			object.Required = append(object.Required, name)
		}
		if object.Properties[name] = form; property != nil {
			object.Properties[name] = form.Described(property.Description)
		}
	}
	if t.Values != nil {
		var values *openapi.Schema
		if source.Additional != nil {
			values = source.Additional.Schema
		}
		object.Additional, object.Not = w.member(w.value(values, t.Values, place{sealed: at.sealed}), at.sealed), jsonschema.NoMarker()
	}
	return object
}

// member adds what else may stand for a field or an entry.
func (w *writer) member(value *jsonschema.Schema, sealed bool) *jsonschema.Schema {
	if sealed {
		return jsonschema.Either(value, &jsonschema.Schema{Type: "null"})
	}
	return jsonschema.Either(value, w.defined.Tombstone(), &jsonschema.Schema{Type: "null"})
}

func (w *writer) item(source *openapi.Schema, list *schema.Type, sealed bool) *jsonschema.Schema {
	value := w.value(source, list.Items, place{sealed: sealed || len(list.Keys) == 0, identity: strings.Join(list.Keys, " ")})
	switch {
	case sealed || !list.Associative || source == nil:
		return value
	case len(list.Keys) == 0:
		return jsonschema.Either(value, jsonschema.MarkerWith(map[string]*jsonschema.Schema{marker.SetValue: value}, []string{marker.SetValue}))
	}
	members, required := map[string]*jsonschema.Schema{}, []string(nil)
	source = cmp.Or(w.document.Definitions[source.Referent()], source)
	for _, key := range list.Keys {
		if field := list.Items.Field(key); field != nil {
			if members[key] = w.value(source.Properties[key], field, place{sealed: true}); len(list.Keys) == 1 || !field.OptionalKey {
				required = append(required, key)
			}
		}
	}
	return jsonschema.Either(value, jsonschema.MarkerWith(members, required))
}
