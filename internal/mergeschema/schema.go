// Package mergeschema is the form in which generated code carries its merge
// schema: JSON with one definition per block, so that a program parses only
// the types it touches.
//
// Generated code outlives the generator that wrote it. The format may gain
// keys but never changes the meaning of one.
package mergeschema

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"sigs.k8s.io/structured-merge-diff/v6/typed"
)

// Schema is a set of named definitions. Only Text needs to be set, so a
// Schema can be initialized statically.
type Schema struct {
	Text string

	indexOnce   sync.Once
	definitions map[string]func() *Type
	kindsOnce   sync.Once
	kinds       map[[2]string]*Type
	parserOnce  sync.Once
	parser      *typed.Parser
}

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

	Ref    string `json:"ref,omitempty"`
	Scalar string `json:"scalar,omitempty"`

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

	// Fields is sorted by name. It comes last for Format's sake.
	Fields []*Type `json:"fields,omitempty"`

	schema *Schema
	target atomic.Pointer[Type]
}

// Each definition starts a line, and its fields are indented.
const definitionStart = "\n" + `{"name":"`

// Format writes definitions as the Text of a Schema. The result holds no
// backquote, so it can be a raw string literal.
func Format(definitions []*Type) (string, error) {
	var text strings.Builder
	for _, definition := range definitions {
		fields := definition.Fields
		definition.Fields = nil
		head, err := json.Marshal(definition)
		definition.Fields = fields
		if err != nil {
			return "", fmt.Errorf("schema of %s: %w", definition.Name, err)
		}
		text.WriteByte('\n')
		text.Write(head[:len(head)-1])
		separator := `,"fields":[`
		for _, field := range fields {
			line, err := json.Marshal(field)
			if err != nil {
				return "", fmt.Errorf("schema of %s.%s: %w", definition.Name, field.Name, err)
			}
			text.WriteString(separator + "\n\t")
			text.Write(line)
			separator = ","
		}
		if len(fields) > 0 {
			text.WriteByte(']')
		}
		text.WriteByte('}')
	}
	text.WriteByte('\n')
	// Go source may not hold a byte order mark either.
	return strings.NewReplacer("`", `\u0060`, "\ufeff", `\ufeff`).Replace(text.String()), nil
}

func (s *Schema) index() map[string]func() *Type {
	s.indexOnce.Do(func() {
		blocks := strings.Split(s.Text, definitionStart)[1:]
		s.definitions = make(map[string]func() *Type, len(blocks))
		for _, block := range blocks {
			name, _, _ := strings.Cut(block, `"`)
			s.definitions[name] = sync.OnceValue(func() *Type { return s.parse(definitionStart + block) })
		}
	})
	return s.definitions
}

func (s *Schema) parse(block string) *Type {
	definition := new(Type)
	if err := json.Unmarshal([]byte(block), definition); err != nil {
		panic(fmt.Sprintf("applygen: the generated schema is damaged; generate it again: %v", err))
	}
	definition.bind(s)
	return definition
}

func (t *Type) bind(s *Schema) {
	if t == nil {
		return
	}
	t.schema = s
	t.Items.bind(s)
	t.Values.bind(s)
	for _, field := range t.Fields {
		field.bind(s)
	}
}

// Lookup returns the definition with the given name, or nil.
func (s *Schema) Lookup(name string) *Type {
	if definition := s.index()[name]; definition != nil {
		return definition()
	}
	return nil
}

// LookupKind returns the definition of a kind, or nil.
func (s *Schema) LookupKind(apiVersion, kind string) *Type {
	s.kindsOnce.Do(func() {
		s.kinds = map[[2]string]*Type{}
		for _, parse := range s.index() {
			if definition := parse(); definition.Kind != "" {
				s.kinds[[2]string{definition.APIVersion, definition.Kind}] = definition
			}
		}
	})
	return s.kinds[[2]string{apiVersion, kind}]
}

// Resolve follows a reference to its definition.
func (t *Type) Resolve() *Type {
	if t == nil || t.Ref == "" {
		return t
	}
	target := t.target.Load()
	if target == nil {
		target = t.schema.Lookup(t.Ref)
		t.target.Store(target)
	}
	return target
}

// Child returns the type of an object's field or map entry.
func (t *Type) Child(name string) *Type {
	if t = t.Resolve(); t == nil {
		return nil
	}
	i, found := slices.BinarySearchFunc(t.Fields, name, func(field *Type, name string) int {
		return strings.Compare(field.Name, name)
	})
	if found {
		return t.Fields[i]
	}
	return t.Values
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
	return entry != nil && (entry.Scalar == "string" || entry.Scalar == "untyped")
}
