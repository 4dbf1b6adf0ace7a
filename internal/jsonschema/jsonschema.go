// Package jsonschema has the parts from which the generator and the kubectl plugin
// make schemas for editors, so that both describe markers alike.
package jsonschema

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/url"

	"github.com/applygen/applygen/internal/marker"
)

// Schema is the part of JSON Schema draft 7 that manifests need.
type Schema struct {
	Comment     string   `json:"$comment,omitempty"`
	Dialect     string   `json:"$schema,omitempty"`
	Title       string   `json:"title,omitempty"`
	Description string   `json:"description,omitempty"`
	Ref         string   `json:"$ref,omitempty"`
	Type        string   `json:"type,omitempty"`
	Enum        []any    `json:"enum,omitempty"`
	Required    []string `json:"required,omitempty"`

	Properties map[string]*Schema `json:"properties,omitempty"`
	// Additional is a *Schema or false.
	Additional any         `json:"additionalProperties,omitempty"`
	Items      *Schema     `json:"items,omitempty"`
	AllOf      []*Schema   `json:"allOf,omitempty"`
	AnyOf      []*Schema   `json:"anyOf,omitempty"`
	Not        *Schema     `json:"not,omitempty"`
	Defined    Definitions `json:"definitions,omitempty"`
}

// Described returns the schema with a description.
func (s *Schema) Described(text string) *Schema {
	if s.Ref != "" {
		s = &Schema{AllOf: []*Schema{s}} // draft 7 ignores what stands beside a reference
	}
	s.Description = text
	return s
}

// Ref refers to a definition.
func Ref(name string) *Schema { return &Schema{Ref: "#/definitions/" + url.PathEscape(name)} }

// Either accepts what any of the schemas does.
func Either(schemas ...*Schema) *Schema {
	if len(schemas) == 1 {
		return schemas[0]
	}
	return &Schema{AnyOf: schemas}
}

// MarkerWith describes a marker that has the given members beside it.
func MarkerWith(members map[string]*Schema, required []string) *Schema {
	members[marker.Key] = &Schema{Description: "A tombstone: this must not exist.", Type: "string", Enum: []any{marker.Unset}}
	return &Schema{Type: "object", Properties: members, Required: append(required, marker.Key), Additional: false}
}

// NoMarker goes under Not, where any other key is allowed.
func NoMarker() *Schema { return &Schema{Type: "object", Required: []string{marker.Key}} }

// Definitions are those of one file.
type Definitions map[string]*Schema

// Tombstone describes the marker for a field or a map entry.
func (d Definitions) Tombstone() *Schema {
	d["tombstone"] = MarkerWith(map[string]*Schema{}, nil)
	return Ref("tombstone")
}

// Anything describes a schemaless value, which has no place for a marker at any depth.
func (d Definitions) Anything() *Schema {
	self := Ref("anything")
	d["anything"] = &Schema{Not: NoMarker(), Additional: self, Items: self}
	return self
}

// File completes the schema of a kind, and returns its text.
func (d Definitions) File(root *Schema, apiVersion, kind, comment string) ([]byte, error) {
	root.Comment, root.Dialect, root.Defined = comment, "http://json-schema.org/draft-07/schema#", d
	root.Title = fmt.Sprintf("Apply manifest of %s %s", apiVersion, kind)
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(root)
	return text.Bytes(), err
}
