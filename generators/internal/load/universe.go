package load

import (
	"go/ast"
	"go/constant"
	gotypes "go/types"
	"maps"
	"slices"

	"k8s.io/gengo/v2/types"

	"github.com/applygen/applygen/generators/internal/diag"
)

// Declaration holds what gengo's type model has no room for.
type Declaration struct {
	// Package is nil for a type without a name.
	Package  *Package
	Place    diag.Place
	Comments []Comment
	// Inherited holds the comments of B, after "type A B".
	Inherited []Comment
	// IsAlias marks a "type A = B" that has markers. It is a gengo Alias whose
	// Underlying is B. Aliases without markers leave no trace.
	IsAlias bool
	// Problem says why the type, or an unnamed type inside it, is invalid.
	Problem string
	// Members runs parallel to a struct's Members.
	Members []MemberDeclaration

	Marshaling Marshaling
	// Described is set for a type that comes from a CRD.
	Described *Described
}

// MemberDeclaration is the Declaration of a struct field.
type MemberDeclaration struct {
	Package  *Package
	Place    diag.Place
	Comments []Comment
	// Problem is like a Declaration's.
	Problem string
}

// Declaration returns the details of a type in the Universe.
func (p *Program) Declaration(t *types.Type) *Declaration {
	if declaration := p.declarations[t]; declaration != nil {
		return declaration
	}
	return &Declaration{}
}

func (p *Program) fillUniverse() {
	for _, pkg := range p.Inputs {
		for _, name := range slices.Sorted(maps.Keys(pkg.types)) {
			if object, ok := pkg.checked.Scope().Lookup(name).(*gotypes.TypeName); ok {
				if t := p.convert(object.Type()); t.Name == (types.Name{Package: pkg.Path, Name: name}) {
					pkg.Types = append(pkg.Types, t)
				}
			}
		}
	}
	for _, pkg := range p.packages {
		filled := p.Universe.Package(pkg.Path)
		filled.Name, filled.Dir = pkg.Name, pkg.Dir
		for name := range pkg.constants {
			object, ok := pkg.checked.Scope().Lookup(name).(*gotypes.Const)
			if !ok || object.Val().Kind() == constant.Unknown {
				continue
			}
			value := object.Val().String()
			if object.Val().Kind() == constant.String {
				value = constant.StringVal(object.Val())
			}
			declared := filled.Constant(name)
			declared.Underlying, declared.ConstValue = p.convert(object.Type()), &value
		}
	}
}

func (p *Program) convert(in gotypes.Type) *types.Type {
	switch in := in.(type) {
	case *gotypes.Alias:
		return p.convertAlias(in)
	case *gotypes.Named:
		return p.convertNamed(in)
	}
	out := &types.Type{Name: types.Name{Name: in.String()}, GoType: in}
	p.fill(out, in)
	if out.Kind == types.Struct {
		p.declarations[out].Marshaling = p.marshalingOf(in)
	}
	return out
}

func (p *Program) convertAlias(in *gotypes.Alias) *types.Type {
	target := p.convert(in.Rhs())
	declaration := p.declare(in.Obj())
	if len(declaration.Comments) == 0 {
		return target
	}
	out := &types.Type{Name: types.Name{Package: in.Obj().Pkg().Path(), Name: in.Obj().Name()}, Kind: types.Alias, Underlying: target, GoType: in}
	declaration.IsAlias, p.declarations[out] = true, declaration
	return out
}

// maxInstanceName ends generic types that instantiate themselves for ever.
const maxInstanceName = 2000

func (p *Program) convertNamed(in *gotypes.Named) *types.Type {
	if out, ok := p.named.At(in).(*types.Type); ok {
		return out
	}
	object := in.Obj()
	name := types.Name{Name: in.String()}
	if object.Pkg() != nil {
		// Each instance of a generic type is a type of its own.
		name = types.Name{Package: object.Pkg().Path(), Name: name.Name[len(object.Pkg().Path())+1:]}
	}
	out := &types.Type{Name: name, GoType: in}
	p.named.Set(in, out)
	p.Universe.Package(name.Package).Types[name.Name] = out

	declaration := p.declare(object)
	declaration.Marshaling = p.marshalingOf(in)
	p.declarations[out] = declaration
	source := p.typeSources[object.Pos()]
	if source != nil {
		out.CommentLines, out.SecondClosestCommentLines = commentLines(source.doc), commentLines(source.detached)
		declaration.Inherited = p.inherited(source)
	}
	switch underlying := in.Underlying(); {
	case len(name.Name) > maxInstanceName:
		out.Kind, declaration.Problem = types.Unsupported, "its type arguments grow without end"
	case isStructOrInterface(underlying):
		p.fill(out, underlying)
	default:
		if source != nil && isInvalid(underlying) {
			declaration.Problem = source.file.pkg.explain(source.spec)
		}
		out.Kind = types.Alias
		out.Underlying = p.convert(underlying)
	}
	return out
}

func isStructOrInterface(t gotypes.Type) bool {
	_, isStruct := t.(*gotypes.Struct)
	return isStruct || gotypes.IsInterface(t)
}

func (p *Program) declare(object *gotypes.TypeName) *Declaration {
	source := p.typeSources[object.Pos()]
	if source == nil {
		return &Declaration{}
	}
	pkg := source.file.pkg
	return &Declaration{Package: pkg, Place: p.place(pkg, object.Pos()), Comments: p.markerLines(pkg, source.detached, source.doc)}
}

// inherited returns the comments of the type that a type is defined as, and
// failing those of the next in the chain.
func (p *Program) inherited(source *typeSource) []Comment {
	var comments []Comment
	for seen := map[*typeSource]bool{}; !seen[source]; {
		seen[source] = true
		if _, pointer := source.spec.Type.(*ast.StarExpr); pointer {
			break
		}
		base := source.file.pkg.info.Uses[typeName(source.spec.Type)]
		if base == nil || p.typeSources[base.Pos()] == nil {
			break
		}
		source = p.typeSources[base.Pos()]
		comments = append(comments, p.markerLines(source.file.pkg, source.detached, source.doc)...)
	}
	return comments
}

// isInvalid looks through unnamed types for one that did not compile.
func isInvalid(t gotypes.Type) bool {
	switch t := gotypes.Unalias(t).(type) {
	case *gotypes.Basic:
		return t.Kind() == gotypes.Invalid
	case *gotypes.Map:
		return isInvalid(t.Key()) || isInvalid(t.Elem())
	case *gotypes.Array:
		return t.Len() < 0 || isInvalid(t.Elem())
	case interface{ Elem() gotypes.Type }:
		return isInvalid(t.Elem())
	default:
		return false
	}
}

func (p *Program) fill(out *types.Type, in gotypes.Type) {
	switch in := in.(type) {
	case *gotypes.Basic:
		if out.Kind = types.Builtin; in.Kind() == gotypes.Invalid {
			out.Kind = types.Unsupported
		}
	case *gotypes.Pointer:
		out.Kind, out.Elem = types.Pointer, p.convert(in.Elem())
	case *gotypes.Slice:
		out.Kind, out.Elem = types.Slice, p.convert(in.Elem())
	case *gotypes.Array:
		out.Kind, out.Elem, out.Len = types.Array, p.convert(in.Elem()), in.Len()
	case *gotypes.Map:
		out.Kind, out.Key, out.Elem = types.Map, p.convert(in.Key()), p.convert(in.Elem())
	case *gotypes.Struct:
		out.Kind = types.Struct
		p.fillMembers(out, in)
	case *gotypes.Interface:
		out.Kind = types.Interface
	case *gotypes.Chan:
		out.Kind = types.Chan
	case *gotypes.Signature:
		out.Kind = types.Func
	case *gotypes.TypeParam:
		out.Kind = types.TypeParam
	default:
		out.Kind = types.Unsupported
	}
}

func (p *Program) fillMembers(out *types.Type, in *gotypes.Struct) {
	if p.declarations[out] == nil {
		p.declarations[out] = &Declaration{}
	}
	declaration := p.declarations[out]
	out.Members = make([]types.Member, in.NumFields())
	declaration.Members = make([]MemberDeclaration, in.NumFields())
	for i := range in.NumFields() {
		field := in.Field(i)
		out.Members[i] = types.Member{Name: field.Name(), Embedded: field.Embedded(), Tags: in.Tag(i), Type: p.convert(field.Type())}
		source := p.fieldSources[field.Pos()]
		if source == nil {
			continue
		}
		out.Members[i].CommentLines = commentLines(source.syntax.Doc)
		declaration.Members[i] = MemberDeclaration{Package: source.pkg, Place: p.place(source.pkg, field.Pos()), Comments: source.comments}
		if isInvalid(field.Type()) && (field.Exported() || field.Embedded()) {
			declaration.Members[i].Problem = source.pkg.explain(source.syntax)
		}
	}
}
