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

	indexOnce  sync.Once
	blocks     []*block
	kindsOnce  sync.Once
	kinds      map[[2]string]*Type
	parserOnce sync.Once
	parser     *typed.Parser
	damage     atomic.Pointer[error]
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

// block is the text of one definition, which is parsed on first use.
type block struct {
	name, text string
	once       sync.Once
	parsed     *Type
}

// index returns the blocks sorted by name. Generated text has them in that order,
// so this costs less than a map would.
func (s *Schema) index() []*block {
	s.indexOnce.Do(func() {
		_, rest, more := strings.Cut(s.Text, definitionStart)
		for more {
			b := new(block)
			b.text, rest, more = strings.Cut(rest, definitionStart)
			b.name, _, _ = strings.Cut(b.text, `"`)
			s.blocks = append(s.blocks, b)
		}
		slices.SortFunc(s.blocks, func(a, b *block) int { return strings.Compare(a.name, b.name) })
	})
	return s.blocks
}

func (s *Schema) definition(b *block) *Type {
	b.once.Do(func() { b.parsed = s.parse(b.name, b.text) })
	return b.parsed
}

func (s *Schema) parse(name, text string) *Type {
	definition := new(Type)
	err := json.Unmarshal([]byte(definitionStart+text), definition)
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
	if i, found := slices.BinarySearchFunc(s.index(), name, func(b *block, name string) int { return strings.Compare(b.name, name) }); found {
		return s.definition(s.blocks[i])
	}
	return nil
}

// LookupKind returns the definition of a kind, or nil. Damage may hide it: see Err.
func (s *Schema) LookupKind(apiVersion, kind string) *Type {
	s.kindsOnce.Do(func() {
		s.kinds = map[[2]string]*Type{}
		for _, b := range s.index() {
			if definition := s.definition(b); definition.Kind != "" {
				s.kinds[[2]string{definition.APIVersion, definition.Kind}] = definition
			}
		}
	})
	return s.kinds[[2]string{apiVersion, kind}]
}
