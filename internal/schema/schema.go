// Package schema is the form in which generated code carries its merge
// schema: JSON with one definition per block, so that a program parses only
// the types it touches.
//
// Generated code outlives the generator that wrote it. The format may gain
// keys but never changes the meaning of one.
package schema

import (
	"cmp"
	"encoding/json"
	"errors"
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
	damage      atomic.Pointer[error]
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
			s.definitions[name] = sync.OnceValue(func() *Type { return s.parse(name, block) })
		}
	})
	return s.definitions
}

func (s *Schema) parse(name, block string) *Type {
	definition := new(Type)
	err := json.Unmarshal([]byte(definitionStart+block), definition)
	if err == nil && definition.Ref != "" {
		err = errors.New("a definition is a reference") // so references cannot form a cycle
	}
	if err = cmp.Or(err, definition.bind(s)); err != nil {
		return s.damaged(name, err)
	}
	return definition
}

// bind checks what Type's methods rely on, and lets them resolve references.
func (t *Type) bind(s *Schema) (err error) {
	switch {
	case t == nil || t.Ref == "" && t.Scalar == "" && t.Items == nil && !t.Object:
		return errors.New("a type is empty")
	case !slices.Contains([]ScalarKind{"", String, Numeric, Boolean, Untyped}, t.Scalar),
		t.MapType != "" && t.MapType != "atomic" && t.MapType != "separable",
		t.Associative && t.Items == nil,
		!t.Object && (t.Values != nil || len(t.Fields) > 0):
		return fmt.Errorf("the type of %q makes no sense", t.Name)
	}
	t.schema = s
	for _, element := range [...]*Type{t.Items, t.Values} {
		if element != nil {
			err = cmp.Or(err, element.bind(s))
		}
	}
	for i, field := range t.Fields {
		if err = cmp.Or(err, field.bind(s)); err == nil && i > 0 && t.Fields[i-1].Name >= field.Name {
			err = fmt.Errorf("the field %q is out of order", field.Name)
		}
	}
	return err
}

// damaged notes a fault for Err, and returns a definition that allows no value.
func (s *Schema) damaged(name string, err error) *Type {
	err = fmt.Errorf("the schema is damaged at %.200q; generate it again: %w", name, err)
	s.damage.CompareAndSwap(nil, &err)
	return &Type{Name: name, schema: s}
}

// Err returns the first damage that was met. Definitions are read as they are
// needed, so ask after the work that relied on them.
func (s *Schema) Err() error {
	if err := s.damage.Load(); err != nil {
		return *err
	}
	return nil
}

// Err is that of the type's schema.
func (t *Type) Err() error {
	if t == nil || t.schema == nil {
		return nil
	}
	return t.schema.Err()
}

// ReportMissing notes as damage that a definition lacks a field.
func (t *Type) ReportMissing(field string) {
	if t != nil {
		t.schema.damaged(t.Name, fmt.Errorf("the field %q is missing", field))
	}
}

// Require is Lookup for a definition whose absence is damage. It never returns nil.
func (s *Schema) Require(name string) *Type {
	if definition := s.Lookup(name); definition != nil {
		return definition
	}
	return s.damaged(name, errors.New("the definition is missing"))
}

// Lookup returns the definition with the given name, or nil. A damaged one
// allows no value, and sets Err.
func (s *Schema) Lookup(name string) *Type {
	if definition := s.index()[name]; definition != nil {
		return definition()
	}
	return nil
}

// LookupKind returns the definition of a kind, or nil. Damage may hide it: see Err.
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
