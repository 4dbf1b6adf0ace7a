package model

import (
	"fmt"
	"go/token"
	gotypes "go/types"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"k8s.io/gengo/v2/types"
	"k8s.io/kube-openapi/pkg/util"

	"github.com/applygen/applygen/generators/internal/diag"
	"github.com/applygen/applygen/generators/internal/markers"
	"github.com/applygen/applygen/internal/jsonfield"
)

// origin is where a type is used, which is all that an anonymous struct has
// for a name and a package.
type origin struct {
	host  *API
	name  string
	place diag.Place
}

// typeKey tells types apart. An instance of a generic type belongs to the
// package that uses it, since its own package cannot import the arguments'.
type typeKey struct {
	source *types.Type
	host   *API
}

// enter returns the origin of a type's parts.
func (m *modeler) enter(t *types.Type, from origin) origin {
	declaration := m.program.Declaration(t)
	if declaration.Package == nil {
		return from
	}
	inner := origin{host: from.host, name: nameOfType(t.GoType), place: declaration.Place}
	if !strings.Contains(t.Name.Name, "[") {
		inner.host = m.api(t.Name.Package)
	}
	return inner
}

func (m *modeler) shapeOf(t *types.Type, from origin) *Shape {
	declaration := m.program.Declaration(t)
	from = m.enter(t, from)
	if declaration.IsAlias {
		return m.aliasShape(t, from)
	}
	key := typeKey{t, from.host}
	if shape := m.shapes[key]; shape != nil {
		return shape
	}
	shape := &Shape{Source: t, Declaration: declaration, Markers: markers.Parse(slices.Concat(declaration.Comments, declaration.Inherited)), Length: -1}
	m.shapes[key] = shape
	underlying := t
	for underlying.Kind == types.Alias {
		underlying = underlying.Underlying
	}
	switch {
	case declaration.Problem != "":
		shape.Problem, shape.Fix = fmt.Sprintf("%s does not compile: %s", abbreviate(t.Name.Name), declaration.Problem), "fix the type"
	case declaration.Marshaling.JSON && !m.isBuilder(t), declaration.Marshaling.Text, t.Name == types.Name{Package: "encoding/json", Name: "Number"}:
		shape.Kind = Opaque
	case underlying.Kind == types.Struct:
		shape.Kind, shape.Struct = Object, m.structOf(t, from)
	default:
		m.classify(shape, underlying, from)
	}
	return shape
}

func abbreviate(name string) string {
	if base, _, generic := strings.Cut(name, "["); generic {
		return base
	}
	return name
}

// aliasShape is the target's shape with the alias's markers in front.
func (m *modeler) aliasShape(t *types.Type, from origin) *Shape {
	target := m.shapeOf(t.Underlying, from)
	if target.Kind == Invalid {
		return target // it may also be unfinished, if it is recursive
	}
	shape := *target
	shape.Markers = slices.Concat(markers.Parse(m.program.Declaration(t).Comments), target.Markers)
	return &shape
}

func (m *modeler) classify(shape *Shape, t *types.Type, from origin) {
	const skip = `tag the field json:"-" or give the type a MarshalJSON method`
	element := func(suffix string) *Shape {
		return m.shapeOf(t.Elem, origin{from.host, from.name + suffix, from.place})
	}
	switch t.Kind {
	case types.Builtin:
		if shape.Kind = basicKind(t.GoType); shape.Kind == Invalid {
			shape.Problem, shape.Fix = "JSON cannot hold a "+t.Name.Name, skip
		}
	case types.Interface:
		shape.Kind = Opaque
	case types.Pointer:
		shape.Elem = element("")
		for next := shape.Elem; next != nil && next != shape; next = next.Elem {
			if next.Kind != Pointer {
				shape.Kind = Pointer
				return
			}
		}
		shape.Problem, shape.Fix = "a pointer to itself holds no value", skip
	case types.Slice, types.Array:
		shape.Elem, shape.Kind = element("Item"), List
		if t.Kind == types.Array {
			shape.Length = t.Len
		} else if basic, ok := t.Elem.GoType.Underlying().(*gotypes.Basic); ok && basic.Kind() == gotypes.Uint8 && shape.Elem.Kind == Integer {
			shape.Kind = Bytes
		}
	case types.Map:
		if !m.canBeMapKey(t.Key) {
			shape.Problem, shape.Fix = "JSON cannot hold map keys of type "+t.Key.Name.Name, "use a string or an integer, or give the key type a MarshalText method"
			return
		}
		shape.Key, shape.Elem, shape.Kind = t.Key, element("Value"), Map
	case types.Chan, types.Func:
		shape.Problem, shape.Fix = "JSON cannot hold a "+map[types.Kind]string{types.Chan: "channel", types.Func: "function"}[t.Kind], skip
	default:
		shape.Problem, shape.Fix = "a type that it mentions does not compile", "fix the type"
	}
}

func basicKind(t gotypes.Type) ShapeKind {
	basic, ok := t.Underlying().(*gotypes.Basic)
	switch {
	case !ok:
		return Invalid
	case basic.Info()&gotypes.IsString != 0:
		return String
	case basic.Info()&gotypes.IsInteger != 0:
		return Integer
	case basic.Info()&gotypes.IsFloat != 0:
		return Number
	case basic.Info()&gotypes.IsBoolean != 0:
		return Boolean
	default:
		return Invalid
	}
}

func (m *modeler) canBeMapKey(t *types.Type) bool {
	kind := basicKind(t.GoType)
	// A key is not addressable, so a pointer method does not count.
	return kind == String || kind == Integer || gotypes.NewMethodSet(t.GoType).Lookup(nil, "MarshalText") != nil
}

func (m *modeler) structOf(t *types.Type, from origin) *Struct {
	from = m.enter(t, from)
	key := typeKey{t, from.host}
	if s := m.structs[key]; s != nil {
		return s
	}
	declaration := m.program.Declaration(t)
	s := &Struct{
		Source: t, API: from.host, Place: from.place, Name: from.name, Described: declaration.Described,
		Markers: markers.Parse(slices.Concat(declaration.Comments, declaration.Inherited)),
	}
	m.structs[key] = s
	m.Structs, m.unfilled = append(m.Structs, s), append(m.unfilled, s)
	return s
}

// embeddedStruct returns the struct type behind an embedded field, or nil.
func (m *modeler) embeddedStruct(member types.Member) *types.Type {
	t := member.Type
	for m.program.Declaration(t).IsAlias || t.Kind == types.Pointer {
		if t.Kind == types.Pointer {
			t = t.Elem
		} else {
			t = t.Underlying
		}
	}
	if !member.Embedded || t.Kind != types.Struct {
		return nil
	}
	return t
}

func (m *modeler) fillStructs() {
	for ; len(m.unfilled) > 0; m.unfilled = m.unfilled[1:] {
		m.fillMembers(m.unfilled[0])
	}
	taken := nameSet{}
	for _, s := range slices.SortedStableFunc(slices.Values(m.Structs), compareStructs) {
		s.resolveFields()
		prefix := s.API.Markers.Word(markers.OpenAPIModel)
		if prefix == "" {
			prefix = util.ToRESTFriendlyName(s.API.Path)
		}
		s.SchemaName = taken.claim(schemaSafe(prefix + "." + s.Name))
	}
}

// schemaSafe keeps a name fit for a struct tag and for a JSON reference.
func schemaSafe(name string) string {
	return strings.Map(func(r rune) rune {
		if r < utf8.RuneSelf && isIdentifierRune(r) || r == '.' || r == '-' {
			return r
		}
		return '_'
	}, name)
}

func (m *modeler) fillMembers(s *Struct) {
	declarations := m.program.Declaration(s.Source).Members
	s.members = make([]*Field, len(s.Source.Members))
	for i, member := range s.Source.Members {
		tag, embedded := jsonfield.ParseTag(reflect.StructTag(member.Tags)), m.embeddedStruct(member)
		declaration := declarations[i]
		if tag.Skip || isState(member) || !token.IsExported(member.Name) && embedded == nil && declaration.Problem == "" {
			continue
		}
		field := &Field{
			Owner: s, JSON: tag.Name, GoName: exported(member.Name), Embedded: embedded != nil, Tag: tag, StructTag: reflect.StructTag(member.Tags),
			Doc: member.CommentLines, Place: declaration.Place, Markers: markers.Parse(declaration.Comments), Problem: declaration.Problem,
		}
		if declaration.Package != nil {
			field.pkg = declaration.Package.Path
		}
		from := origin{s.API, s.Name + field.GoName, field.Place}
		if embedded != nil && tag.Name == "" {
			// An inlined struct gives its fields even if it has a MarshalJSON,
			// which the outer struct evidently did not inherit.
			field.Shape = &Shape{Kind: Object, Source: embedded, Declaration: m.program.Declaration(embedded), Struct: m.structOf(embedded, from)}
		} else {
			field.Shape = m.shapeOf(member.Type, from)
			if tag.Name == "" {
				field.JSON = member.Name
			}
		}
		s.members[i] = field
	}
}

func (s *Struct) resolveFields() {
	resolved := jsonfield.Resolve(s, func(s *Struct) []jsonfield.Member[*Struct] {
		members := make([]jsonfield.Member[*Struct], len(s.members))
		for i, field := range s.members {
			if field == nil {
				continue
			}
			members[i] = jsonfield.Member[*Struct]{Name: field.JSON, Exported: true, Tag: field.Tag}
			if field.JSON == "" {
				members[i].Embeds = field.Shape.Struct
			}
		}
		return members
	})
	follow := func(index []int) (via []*Field, field *Field) {
		for owner := s; len(index) > 0; index, owner = index[1:], field.Shape.Struct {
			field = owner.members[index[0]]
			via = append(via, field)
		}
		return via, field
	}
	for _, written := range resolved.Written {
		via, field := follow(written.Index)
		s.via, s.Fields = append(s.via, via), append(s.Fields, field)
	}
	for _, pair := range resolved.Conflicts {
		_, first := follow(pair[0].Index)
		_, second := follow(pair[1].Index)
		s.Conflicts = append(s.Conflicts, [2]*Field{first, second})
	}
}

// Chain returns the shape and those inside it, down to a scalar or a struct.
func (s *Shape) Chain() []*Shape {
	var chain []*Shape
	for ; s != nil && !slices.Contains(chain, s); s = s.Elem {
		chain = append(chain, s)
	}
	return chain
}

// innermost returns the struct inside any pointers and collections, or nil.
func (s *Shape) innermost() *Struct {
	chain := s.Chain()
	return chain[len(chain)-1].Struct
}

// children returns the structs that s's members mention.
func (s *Struct) children() []*Struct {
	var children []*Struct
	for _, member := range s.members {
		if member != nil && member.Shape.innermost() != nil {
			children = append(children, member.Shape.innermost())
		}
	}
	return children
}
