package schema

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/utils/ptr"
	smd "sigs.k8s.io/structured-merge-diff/v6/schema"
	"sigs.k8s.io/structured-merge-diff/v6/typed"
	"sigs.k8s.io/structured-merge-diff/v6/value"
)

// FromTypeDefs converts the definitions of any version of structured-merge-diff.
func FromTypeDefs[TypeDef any](foreign []TypeDef) ([]*Type, error) {
	var sources []smd.TypeDef
	Transfer(foreign, &sources)
	definitions := make([]*Type, len(sources))
	for i, source := range sources {
		t, err := fromTypeRef(smd.TypeRef{Inlined: source.Atom})
		if err != nil {
			return nil, fmt.Errorf("schema of %s: %w", source.Name, err)
		}
		t.Name, definitions[i] = source.Name, t
	}
	return definitions, nil
}

func fromTypeRef(ref smd.TypeRef) (t *Type, err error) {
	t = &Type{
		Ref:     ptr.Deref(ref.NamedType, ""),
		MapType: string(ptr.Deref(ref.ElementRelationship, "")),
		Scalar:  ScalarKind(ptr.Deref(ref.Inlined.Scalar, "")),
	}
	if list := ref.Inlined.List; list != nil {
		t.Associative, t.Keys = list.ElementRelationship == smd.Associative, list.Keys
		if t.Items, err = fromTypeRef(list.ElementType); err != nil {
			return nil, err
		}
	}
	if object := ref.Inlined.Map; object != nil {
		return t, t.setObject(object)
	}
	return t, nil
}

func (t *Type) setObject(object *smd.Map) (err error) {
	t.Object, t.MapType = true, string(object.ElementRelationship)
	if object.ElementType != (smd.TypeRef{}) {
		if t.Values, err = fromTypeRef(object.ElementType); err != nil {
			return err
		}
	}
	for _, source := range object.Fields {
		field, err := fromTypeRef(source.Type)
		if err != nil {
			return err
		}
		field.Name = source.Name
		if source.Default != nil {
			if field.Default, err = value.ToJSON(value.NewValueInterface(source.Default)); err != nil {
				return fmt.Errorf("default of %s: %w", source.Name, err)
			}
		}
		t.Fields = append(t.Fields, field)
	}
	slices.SortFunc(t.Fields, func(a, b *Type) int { return strings.Compare(a.Name, b.Name) })
	return nil
}

// Parser returns the whole schema in structured-merge-diff's form.
func (s *Schema) Parser() *typed.Parser {
	s.parserOnce.Do(func() {
		s.parser = &typed.Parser{}
		var c converter
		for _, b := range s.index() {
			s.parser.Schema.Types = append(s.parser.Schema.Types, smd.TypeDef{Name: b.name, Atom: c.atom(s.definition(b))})
		}
	})
	return s.parser
}

// Lenient returns a type in structured-merge-diff's form, in which every object
// accepts unknown fields, as it must when the server is newer than the schema.
func (t *Type) Lenient() typed.ParseableType {
	deduced := typed.DeducedParseableType
	if t == nil {
		return deduced
	}
	if known := t.lenient.Load(); known != nil {
		return *known
	}
	c := converter{unknown: deduced.TypeRef, seen: map[string]bool{}}
	result := typed.ParseableType{Schema: &smd.Schema{Types: slices.Clone(deduced.Schema.Types)}}
	for _, definition := range result.Schema.Types {
		c.seen[definition.Name] = true
	}
	for result.TypeRef = c.typeRef(t); len(c.pending) > 0; c.pending = c.pending[1:] {
		next := c.pending[0]
		result.Schema.Types = append(result.Schema.Types, smd.TypeDef{Name: next.Ref, Atom: c.atom(next.Resolve())})
	}
	// All callers must get the same one, since schemas are compared by address.
	t.lenient.CompareAndSwap(nil, &result)
	return *t.lenient.Load()
}

type converter struct {
	// unknown is the type of fields that an object does not declare.
	unknown smd.TypeRef
	// pending gathers one reference to each definition, if seen is not nil.
	pending []*Type
	seen    map[string]bool
}

func (c *converter) typeRef(t *Type) (ref smd.TypeRef) {
	if t == nil {
		return c.unknown
	}
	if t.Nullable {
		Transfer(struct{ Nullable bool }{true}, &ref) // v6.3.0 lacks the field
	}
	if t.Ref == "" {
		ref.Inlined = c.atom(t)
		return ref
	}
	if ref.NamedType = &t.Ref; c.seen != nil && !c.seen[t.Ref] {
		c.seen[t.Ref], c.pending = true, append(c.pending, t)
	}
	if t.MapType != "" {
		ref.ElementRelationship = ptr.To(smd.ElementRelationship(t.MapType))
	}
	return ref
}

func (c *converter) atom(t *Type) (atom smd.Atom) {
	if t == nil {
		return atom
	}
	if t.Scalar != "" {
		atom.Scalar = ptr.To(smd.Scalar(t.Scalar))
	}
	if t.Items != nil {
		atom.List = &smd.List{ElementType: c.typeRef(t.Items), ElementRelationship: smd.Atomic, Keys: t.Keys}
		if t.Associative {
			atom.List.ElementRelationship = smd.Associative
		}
	}
	if t.Object {
		atom.Map = &smd.Map{ElementType: c.typeRef(t.Values), ElementRelationship: smd.ElementRelationship(t.MapType)}
		for _, field := range t.Fields {
			atom.Fields = append(atom.Fields, smd.StructField{Name: field.Name, Type: c.typeRef(field), Default: field.DefaultValue()})
		}
	}
	return atom
}
