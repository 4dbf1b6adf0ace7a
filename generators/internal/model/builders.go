package model

import (
	"go/token"
	gotypes "go/types"
	"path"
	"reflect"
	"slices"
	"strings"

	"k8s.io/gengo/v2/types"

	"github.com/applygen/applygen/internal/jsonfield"
	"github.com/applygen/applygen/internal/marker"
)

const (
	// BuilderSuffix ends the name of every builder type.
	BuilderSuffix = "ApplyConfiguration"
	// MetaBuilders is client-go's package of builders for meta/v1.
	MetaBuilders = "k8s.io/client-go/applyconfigurations/meta/v1"
)

// The types that have a builder in MetaBuilders. applyconfiguration-gen knows
// only the first eight without being told.
var metaBuilders = []string{
	"Condition", "DeleteOptions", "LabelSelector", "LabelSelectorRequirement", "ManagedFieldsEntry", "ObjectMeta", "OwnerReference", "TypeMeta",
	"GroupResource", "Preconditions",
}

func standIn(pkg, name string) *gotypes.Named {
	object := gotypes.NewTypeName(token.NoPos, gotypes.NewPackage(pkg, path.Base(pkg)), name, nil)
	return gotypes.NewNamed(object, gotypes.NewStruct(nil, nil), nil)
}

func existingBuilder(s *Struct, origin Origin, pkg string) *Builder {
	return &Builder{Struct: s, Origin: origin, Type: standIn(pkg, s.Name+BuilderSuffix)}
}

func shippedBuilder(s *Struct) *Builder {
	return existingBuilder(s, Shipped, path.Join(ShippedPackage, strings.TrimPrefix(s.API.Path, builtInAPIs)))
}

// isDeclared reports whether the struct has a name of its own.
func (s *Struct) isDeclared() bool { return s.Source.Name.Name == s.Name }

// isBuilder reports whether a type is itself a builder, as a field that takes a
// partial override may be. Our own may have a MarshalJSON, which follows its fields.
func (m *modeler) isBuilder(t *types.Type) bool {
	declaration := m.program.Declaration(t)
	if t.Kind != types.Struct || !strings.HasSuffix(t.Name.Name, BuilderSuffix) || declaration.Package == nil {
		return false
	}
	if last := len(t.Members) - 1; last >= 0 && isState(t.Members[last]) {
		return true
	}
	return !declaration.Marshaling.JSON && !m.api(t.Name.Package).IsInput
}

func isState(member types.Member) bool {
	return member.Type.Name.Name == "State" && strings.HasPrefix(jsonfield.ParseTag(reflect.StructTag(member.Tags)).Name, marker.StatePrefix)
}

// upstreamBuilds reports whether applyconfiguration-gen would give the struct
// a builder if its package were an input.
func (s *Struct) upstreamBuilds() bool {
	return s.isDeclared() && slices.ContainsFunc(s.members, func(member *Field) bool {
		if member == nil {
			return false
		}
		_, tagged := member.StructTag.Lookup("json")
		return tagged
	})
}

// walkAsUpstream finds the structs that applyconfiguration-gen would reach.
func (m *modeler) walkAsUpstream() {
	m.walked = map[*Struct]bool{}
	queue := slices.DeleteFunc(slices.Clone(m.Roots), func(root *Struct) bool { return m.unwalked[root] })
	for ; len(queue) > 0; queue = queue[1:] {
		if s := queue[0]; !m.walked[s] {
			m.walked[s], queue = true, append(queue, s.children()...)
		}
	}
}

func (m *modeler) assignBuilders() {
	m.walkAsUpstream()
	for _, s := range m.Structs {
		s.Builder = m.existing(s)
	}
	for _, root := range m.Roots {
		m.require(root)
	}
	for _, s := range m.Structs {
		if s.API.IsInput && !m.isBuilder(s.Source) && (!m.options.Compat || s.upstreamBuilds()) {
			m.require(s)
		}
	}
	for i := 0; i < len(m.local); i++ { // the loop appends
		s := m.local[i].Struct
		for _, member := range s.members {
			if member != nil && member.JSON == "" && !m.options.Compat && len(member.Shape.Struct.Fields) > 0 {
				m.require(member.Shape.Struct)
			}
		}
		for _, field := range s.Fields {
			if inner := field.Shape.innermost(); inner != nil && !field.IsServerOnly() && (!m.options.Compat || !m.canName(field.Shape.Source.GoType)) {
				m.require(inner)
			}
		}
	}
}

func (m *modeler) existing(s *Struct) *Builder {
	// With --compat such a field stays a plain value, as applyconfiguration-gen leaves it.
	if m.isBuilder(s.Source) && !m.options.Compat {
		return &Builder{Struct: s, Origin: External, Type: standIn(s.API.Path, s.Name)}
	}
	if s.API.IsInput || !s.isDeclared() {
		return nil
	}
	if pkg, ok := m.options.Externals[s.Source.Name]; ok {
		return existingBuilder(s, External, pkg)
	}
	if i := slices.Index(metaBuilders, s.Name); s.API.Path == metaPackage && i >= 0 && (i < 8 || !m.options.Compat) {
		return existingBuilder(s, External, MetaBuilders)
	}
	if m.shipped[s] {
		return shippedBuilder(s)
	}
	return nil
}

func (m *modeler) require(s *Struct) {
	if s.Builder == nil {
		s.Builder = &Builder{Struct: s}
		m.local = append(m.local, s.Builder)
	}
}

// builderIn returns the builder, if any, that stands for s in the fields of
// holder. A holder written by another run made its own choice.
func (m *modeler) builderIn(holder *Builder, s *Struct) *Builder {
	switch {
	case s == nil:
		return nil
	case m.isBuilder(holder.Struct.Source) && !m.isBuilder(s.Source):
		return nil
	case holder.Origin == Local, m.isBuilder(s.Source), s.Builder != nil && s.Builder.Origin == External && s.API.Path == metaPackage:
		return s.Builder
	case holder.Origin == Shipped:
		if m.shipped[s] {
			return shippedBuilder(s)
		}
		return nil
	case s.API == holder.Struct.API && s.upstreamBuilds():
		return existingBuilder(s, External, holder.Type.Obj().Pkg().Path())
	case s.Builder != nil && s.Builder.Origin == External:
		return s.Builder
	default:
		return nil
	}
}

// holdsBuilder reports whether holder's version of a shape has a builder
// inside, rather than the API's own struct.
func (m *modeler) holdsBuilder(holder *Builder, shape *Shape) bool {
	if m.builderIn(holder, shape.innermost()) == nil {
		return false
	}
	if holder.Origin == Local && (!m.options.Compat || !m.canName(shape.Source.GoType)) {
		return true
	}
	if inner := shape.innermost(); m.options.Compat && inner.API.IsInput && !m.walked[inner] && !m.unwalked[inner] {
		return false
	}
	// applyconfiguration-gen looks through one unnamed slice or map.
	shape = shape.Deref()
	return shape.Kind == Object || !shape.isNamed() && shape.Length < 0 && shape.Elem.Kind == Object
}

func (s *Shape) isNamed() bool { return s.Source.Name.Package != "" }

// valueType returns the Go type that holder uses for a shape, without the
// shape's outer pointers.
func (m *modeler) valueType(holder *Builder, shape *Shape, outer ...*Shape) gotypes.Type {
	shape = shape.Deref()
	holdsBuilder := m.holdsBuilder(holder, shape)
	if !holdsBuilder && m.canName(shape.Source.GoType) && m.canNameElements(shape) {
		return shape.Source.GoType
	}
	if slices.Contains(outer, shape) {
		return anyType()
	}
	element := func() gotypes.Type {
		t := m.valueType(holder, shape.Elem, append(outer, shape)...)
		if shape.Elem.Kind == Pointer && !holdsBuilder {
			return gotypes.NewPointer(t)
		}
		return t
	}
	switch {
	case shape.Kind == Object && holdsBuilder:
		return m.builderIn(holder, shape.Struct).Type
	case shape.Kind == List && shape.Length >= 0:
		return gotypes.NewArray(element(), shape.Length)
	case shape.Kind == List:
		return gotypes.NewSlice(element())
	case shape.Kind == Map:
		return gotypes.NewMap(m.keyType(shape.Key), element())
	case shape.Kind == Bytes:
		return gotypes.NewSlice(gotypes.Universe.Lookup("byte").Type())
	case shape.IsScalar():
		return shape.Source.GoType.Underlying()
	case gotypes.IsInterface(shape.Source.GoType):
		return anyType()
	default:
		// The type encodes itself, but only its own package can name it.
		return standIn("encoding/json", "RawMessage")
	}
}

// canNameElements is false for an exported collection of an unexported type,
// whose elements could not be a method's parameters.
func (m *modeler) canNameElements(shape *Shape) bool {
	return shape.Elem == nil || m.canName(shape.Source.GoType.Underlying())
}

func anyType() gotypes.Type { return gotypes.Universe.Lookup("any").Type() }

func (m *modeler) keyType(key *types.Type) gotypes.Type {
	switch {
	case m.canName(key.GoType):
		return key.GoType
	case basicKind(key.GoType) == Integer && gotypes.NewMethodSet(key.GoType).Lookup(nil, "MarshalText") == nil:
		return key.GoType.Underlying()
	default:
		return gotypes.Typ[gotypes.String]
	}
}

// canName reports whether the output packages can spell a type.
func (m *modeler) canName(t gotypes.Type) bool {
	switch t := t.(type) {
	case interface {
		Obj() *gotypes.TypeName
		TypeArgs() *gotypes.TypeList
	}:
		for argument := range t.TypeArgs().Types() {
			if !m.canName(argument) {
				return false
			}
		}
		pkg := t.Obj().Pkg()
		return pkg == nil || t.Obj().Exported() && pkg.Name() != "main" && canImport(m.OutputPackage, pkg.Path())
	case *gotypes.Map:
		return m.canName(t.Key()) && m.canName(t.Elem())
	case interface{ Elem() gotypes.Type }:
		return m.canName(t.Elem())
	case *gotypes.Struct:
		for field := range t.Fields() {
			if !field.Exported() || !m.canName(field.Type()) {
				return false
			}
		}
		return true
	case *gotypes.Interface:
		return t.Empty()
	case *gotypes.Basic:
		return t.Kind() != gotypes.Invalid
	default:
		return false
	}
}

func canImport(importer, imported string) bool {
	i := strings.LastIndex("/"+imported+"/", "/internal/")
	return i < 0 || i > 0 && strings.HasPrefix(importer+"/", imported[:i])
}
