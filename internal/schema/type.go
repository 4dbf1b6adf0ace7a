package schema

import (
	"cmp"
	"encoding/json"
	"slices"
	"sync/atomic"

	kjson "sigs.k8s.io/json"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/typed"
)

// Type is a named definition, a field, or the type of a collection's
// elements. A value may take each form that the Type describes, so a
// schemaless value has Scalar, Items and Object together.
//
// Every method accepts a nil receiver, which means that nothing is known.
type Type struct {
	Name string `json:"name,omitempty"`

	// Set on the definitions of kinds.
	APIVersion string `json:"apiVersion,omitempty"`
	Kind       string `json:"kind,omitempty"`
	// BuiltIn says that the server stores the kind by way of its Go type.
	BuiltIn bool `json:"builtIn,omitempty"`
	// HasStatus says that the kind is known to have the status subresource.
	HasStatus bool `json:"hasStatus,omitempty"`

	Ref    string     `json:"ref,omitempty"`
	Scalar ScalarKind `json:"scalar,omitempty"`

	Items *Type `json:"items,omitempty"`
	// Associative lists are keyed by Keys, and without Keys are sets.
	Associative bool     `json:"associative,omitempty"`
	Keys        []string `json:"keys,omitempty"`

	Object bool `json:"object,omitempty"`
	// MapType is "atomic" or "separable". Beside Ref it overrides the
	// definition's.
	MapType string `json:"mapType,omitempty"`
	Values  *Type  `json:"values,omitempty"`

	Nullable bool            `json:"nullable,omitempty"`
	Default  json.RawMessage `json:"default,omitempty"`
	// OptionalKey says that an item keyed by this field may leave it out.
	OptionalKey bool `json:"optionalKey,omitempty"`

	// OneOfs is set on definitions. Package oneof adds those of built-in types.
	OneOfs []OneOf `json:"oneOfs,omitempty"`

	// Fields is sorted by name. It comes last for Format's sake.
	Fields []*Type `json:"fields,omitempty"`

	schema  *Schema
	target  atomic.Pointer[Type]
	lenient atomic.Pointer[typed.ParseableType]
}

// OneOf names fields of an object of which at most one may be set.
type OneOf struct {
	Members []string `json:"members"`
	// Discriminator is a string field that says which member is set, if there is
	// one. Values has what it says for each member.
	Discriminator string            `json:"discriminator,omitempty"`
	Values        map[string]string `json:"values,omitempty"`
}

// Has reports whether a field is a member.
func (o OneOf) Has(field string) bool { return slices.Contains(o.Members, field) }

// ScalarKind is the kind of scalar that a type allows, if any.
type ScalarKind string

// The kinds of scalar, as structured-merge-diff names them.
const (
	String  ScalarKind = "string"
	Numeric ScalarKind = "numeric"
	Boolean ScalarKind = "boolean"
	Untyped ScalarKind = "untyped"
)

// ScalarKindOf returns the kind of an unstructured value, if it is a scalar.
func ScalarKindOf(v any) ScalarKind {
	switch v.(type) {
	case string:
		return String
	case int64, float64:
		return Numeric
	case bool:
		return Boolean
	default:
		return ""
	}
}

// Resolve follows a reference to its definition.
func (t *Type) Resolve() *Type {
	if t == nil || t.Ref == "" {
		return t
	}
	target := t.target.Load()
	if target == nil {
		target = t.schema.Require(t.Ref)
		t.target.Store(target)
	}
	return target
}

// Child returns the type of an object's field or map entry.
func (t *Type) Child(name string) *Type {
	if t = t.Resolve(); t == nil {
		return nil
	}
	return cmp.Or(t.Field(name), t.Values)
}

// Field is Child for the fields that an object declares.
func (t *Type) Field(name string) *Type {
	if t = t.Resolve(); t == nil {
		return nil
	}
	// Unequal names mostly differ in length, so a scan beats a search among a few.
	fields := t.Fields
	for len(fields) > fewFields {
		if half := len(fields) / 2; name < fields[half].Name {
			fields = fields[:half]
		} else {
			fields = fields[half:]
		}
	}
	for _, field := range fields {
		if field.Name == name {
			return field
		}
	}
	return nil
}

const fewFields = 16

// At returns the type at the end of a path.
func (t *Type) At(path ...fieldpath.PathElement) *Type {
	for _, element := range path {
		if element.FieldName != nil {
			t = t.Child(*element.FieldName)
		} else {
			t = t.Item()
		}
	}
	return t
}

// Item returns the type of a list's items.
func (t *Type) Item() *Type {
	if t = t.Resolve(); t == nil {
		return nil
	}
	return t.Items
}

// IsGranular reports whether an object's children have owners of their own.
func (t *Type) IsGranular() bool {
	definition := t.Resolve()
	if definition == nil || !definition.Object {
		return false
	}
	if t.MapType != "" {
		return t.MapType != "atomic"
	}
	return definition.MapType != "atomic"
}

// IsAssociative reports whether a list's items have owners of their own.
func (t *Type) IsAssociative() bool {
	t = t.Resolve()
	return t != nil && t.Associative
}

// ListKeys returns the names of the fields that identify a list's items.
func (t *Type) ListKeys() []string {
	if t = t.Resolve(); t == nil {
		return nil
	}
	return t.Keys
}

// IsNullable reports whether the API declares null a value of the field.
func (t *Type) IsNullable() bool { return t != nil && t.Nullable }

// AcceptsAnyStringEntry reports whether a value may be an object with a
// string under a key of the sender's choice.
func (t *Type) AcceptsAnyStringEntry() bool {
	if t = t.Resolve(); t == nil {
		return false
	}
	entry := t.Values.Resolve()
	return entry != nil && (entry.Scalar == String || entry.Scalar == Untyped)
}

// ScalarKind returns the kind of scalar that a value may be.
func (t *Type) ScalarKind() ScalarKind {
	if t = t.Resolve(); t == nil {
		return ""
	}
	return t.Scalar
}

// IsScalar reports whether a value can only be a scalar.
func (t *Type) IsScalar() bool {
	t = t.Resolve()
	return t != nil && t.Scalar != "" && !t.Object && t.Items == nil
}

// DefaultValue returns a field's declared default, or nil.
func (t *Type) DefaultValue() (declared any) {
	if t != nil && t.Default != nil {
		_ = kjson.UnmarshalCaseSensitivePreserveInts(t.Default, &declared) // it was parsed as JSON once already
	}
	return declared
}

// IsStruct reports whether a value is an object whose keys the API has chosen.
func (t *Type) IsStruct() bool {
	t = t.Resolve()
	return t != nil && t.Object && (len(t.Fields) > 0 || t.Values == nil)
}
