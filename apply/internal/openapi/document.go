// Package openapi reads the schemas of kinds from a server's OpenAPI v3 or from a
// CustomResourceDefinition, and converts them as the server's field manager does.
package openapi

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"sync"

	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/applygen/applygen/internal/schema"
)

// Schema is the part of an OpenAPI schema that merging and editors need.
type Schema struct {
	Ref         string            `json:"$ref"`
	AllOf       []*Schema         `json:"allOf"`
	Type        string            `json:"type"`
	Format      string            `json:"format"`
	Description string            `json:"description"`
	Enum        []json.RawMessage `json:"enum"`
	Default     json.RawMessage   `json:"default"`
	Nullable    bool              `json:"nullable"`

	Required   []string           `json:"required"`
	Properties map[string]*Schema `json:"properties"`
	Additional *Additional        `json:"additionalProperties"`
	Items      *Schema            `json:"items"`
	OneOf      []map[string]any   `json:"oneOf"`

	Kinds         []runtimeschema.GroupVersionKind `json:"x-kubernetes-group-version-kind"`
	Embedded      bool                             `json:"x-kubernetes-embedded-resource"`
	IntOrString   bool                             `json:"x-kubernetes-int-or-string"`
	Preserves     bool                             `json:"x-kubernetes-preserve-unknown-fields"`
	MapType       string                           `json:"x-kubernetes-map-type"`
	ListType      string                           `json:"x-kubernetes-list-type"`
	ListKeys      []string                         `json:"x-kubernetes-list-map-keys"`
	PatchStrategy string                           `json:"x-kubernetes-patch-strategy"`
	PatchKey      string                           `json:"x-kubernetes-patch-merge-key"`
	Validations   []struct{ Rule string }          `json:"x-kubernetes-validations"`
}

// Additional is a schema, or a boolean that allows any value or none.
type Additional struct {
	Schema *Schema
	Allows bool
}

// UnmarshalJSON reads either form.
func (a *Additional) UnmarshalJSON(text []byte) error {
	if json.Unmarshal(text, &a.Allows) == nil {
		return nil
	}
	a.Allows = true
	return json.Unmarshal(text, &a.Schema)
}

// Referent returns the name of the definition that s stands for, or "".
func (s *Schema) Referent() string {
	if s.Ref == "" && len(s.AllOf) == 1 && s.AllOf[0] != nil {
		s = s.AllOf[0] // because nothing may stand beside a $ref
	}
	return s.Ref[strings.LastIndexByte(s.Ref, '/')+1:]
}

// Document describes some kinds. It never changes.
type Document struct {
	Definitions map[string]*Schema
	// Kinds has the name of each kind's definition.
	Kinds map[runtimeschema.GroupVersionKind]string

	types *schema.Schema
}

// Type returns the type of a kind, or nil. D may be nil.
func (d *Document) Type(kind runtimeschema.GroupVersionKind) *schema.Type {
	if d == nil || d.Kinds[kind] == "" {
		return nil
	}
	return d.types.Lookup(d.Kinds[kind])
}

// Parse reads the document of one group version.
func Parse(text []byte) (*Document, error) {
	var source struct {
		Paths map[string]struct {
			Patch struct {
				Kind runtimeschema.GroupVersionKind `json:"x-kubernetes-group-version-kind"`
			}
		}
		Components struct{ Schemas map[string]*Schema }
	}
	if err := json.Unmarshal(text, &source); err != nil {
		return nil, err
	}
	hasStatus := map[runtimeschema.GroupVersionKind]bool{}
	for path, operations := range source.Paths {
		if strings.HasSuffix(path, "}/status") {
			hasStatus[operations.Patch.Kind] = true
		}
	}
	return newDocument(source.Components.Schemas, hasStatus)
}

// CRD is what is needed of a CustomResourceDefinition.
type CRD struct {
	// Document has the versions that are served.
	*Document
	Plural     string
	Namespaced bool
}

// ParseCRD reads an unstructured CustomResourceDefinition.
func ParseCRD(object map[string]any) (*CRD, error) {
	var spec struct {
		Group, Scope string
		Names        struct{ Kind, Plural string }
		Versions     []struct {
			Name         string
			Served       bool
			Schema       struct{ OpenAPIV3Schema *Schema }
			Subresources struct{ Status *struct{} }
		}
	}
	text, err := json.Marshal(object["spec"])
	if err == nil {
		err = json.Unmarshal(text, &spec)
	}
	if err != nil {
		return nil, fmt.Errorf("the definition's spec: %w", err)
	}
	definitions, hasStatus := maps.Clone(metadata()), map[runtimeschema.GroupVersionKind]bool{}
	for _, version := range spec.Versions {
		root, kind := version.Schema.OpenAPIV3Schema, runtimeschema.GroupVersionKind{Group: spec.Group, Version: version.Name, Kind: spec.Names.Kind}
		if root != nil && version.Served {
			root.Kinds, root.Embedded = []runtimeschema.GroupVersionKind{kind}, true
			definitions["custom."+version.Name], hasStatus[kind] = root, version.Subresources.Status != nil
			addIdentity(root)
		}
	}
	document, err := newDocument(definitions, hasStatus)
	return &CRD{Document: document, Plural: spec.Names.Plural, Namespaced: spec.Scope == "Namespaced"}, err
}

// addIdentity declares what a server adds to every resource in a CRD's schema.
func addIdentity(s *Schema) {
	if s == nil {
		return
	}
	for _, property := range s.Properties {
		addIdentity(property)
	}
	if addIdentity(s.Items); s.Additional != nil {
		addIdentity(s.Additional.Schema)
	}
	if s.Embedded {
		properties := map[string]*Schema{}
		maps.Copy(properties, s.Properties)
		maps.Copy(properties, metadata()[anyObject].Properties)
		s.Properties = properties
	}
}

const anyObject = "Object"

// metadata has what a manifest may say of any object.
var metadata = sync.OnceValue(func() (definitions map[string]*Schema) {
	text := strings.NewReplacer("STRINGS", `{"type": "object", "additionalProperties": {"type": "string"}}`, "STRING", `{"type": "string"}`).Replace(`{
	"Object": {"type": "object", "properties": {"apiVersion": STRING, "kind": STRING, "metadata": {"$ref": "ObjectMeta"}}},
	"ObjectMeta": {"type": "object", "properties": {
		"name": STRING, "namespace": STRING, "generateName": STRING, "uid": STRING, "resourceVersion": STRING, "creationTimestamp": STRING,
		"labels": STRINGS, "annotations": STRINGS,
		"finalizers": {"type": "array", "items": STRING, "x-kubernetes-list-type": "set"},
		"ownerReferences": {"type": "array", "items": {"$ref": "OwnerReference"}, "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["uid"]}}},
	"OwnerReference": {"type": "object", "required": ["uid"], "x-kubernetes-map-type": "atomic", "properties": {
		"apiVersion": STRING, "kind": STRING, "name": STRING, "uid": STRING,
		"controller": {"type": "boolean"}, "blockOwnerDeletion": {"type": "boolean"}}}}`)
	_ = json.Unmarshal([]byte(text), &definitions) // the text is fixed
	return definitions
})
