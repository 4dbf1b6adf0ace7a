// Package schema is the form in which generated code carries its merge
// schema: JSON with one definition per block, so that a program parses only
// the types it touches.
//
// Generated code outlives the generator that wrote it. The format may gain
// keys but never changes the meaning of one.
package schema

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"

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
