package load

import (
	"go/token"
	gotypes "go/types"
	"path"

	"k8s.io/gengo/v2/types"

	"github.com/applygen/applygen/generators/internal/diag"
)

// Described holds what a CRD says of a type that has no Go source, where no
// marker can say it. The type's package is the one that its builder goes to.
type Described struct {
	// Names has an entry for each place with this schema. The first is the
	// type's own name, and the others are aliases.
	Names []Name
	// Enum holds the strings or integers that an enum allows.
	Enum []any

	// Kind is set for the root of a resource, and need not be a Go name.
	Kind         string
	Subresources []string
}

// Name is the Go name of one place in a CRD.
type Name struct {
	Go string
	// Path is for people, such as HTTPRoute.spec.rules[].
	Path string
	// Constants runs parallel to an Enum.
	Constants []string
}

// DescribedType is a type to add to a Program.
type DescribedType struct {
	Described
	Name       string
	Underlying gotypes.Type
	Annotation
	// Members runs parallel to the fields of an Underlying struct.
	Members []Annotation
}

// Annotation is what would stand above a declaration in Go source.
type Annotation struct {
	Place diag.Place
	Doc   []string
	// Markers have no plus sign.
	Markers []string
}

func (a Annotation) comments() []Comment {
	comments := make([]Comment, len(a.Markers))
	for i, marker := range a.Markers {
		comments[i] = Comment{Text: "+" + marker, Place: a.Place}
	}
	return comments
}

// DescribePackage adds an input that has no Go source.
func (p *Program) DescribePackage(importPath string, a Annotation) *Package {
	name := path.Base(importPath)
	pkg := &Package{Path: importPath, Name: name, Place: a.Place, Comments: a.comments(), IsDescribed: true, checked: gotypes.NewPackage(importPath, name)}
	p.packages[importPath], p.Inputs = pkg, append(p.Inputs, pkg)
	return pkg
}

// DescribeType adds a type to such an input, after the types that it mentions.
func (p *Program) DescribeType(pkg *Package, d DescribedType) gotypes.Type {
	named := gotypes.NewNamed(gotypes.NewTypeName(token.NoPos, pkg.checked, d.Name, nil), d.Underlying, nil)
	t := p.convert(named)
	declaration := p.declarations[t]
	t.CommentLines = d.Doc
	declaration.Package, declaration.Place, declaration.Comments, declaration.Described = pkg, d.Place, d.comments(), &d.Described
	for i, member := range d.Members {
		t.Members[i].CommentLines = member.Doc
		declaration.Members[i] = MemberDeclaration{Package: pkg, Place: member.Place, Comments: member.comments()}
	}
	pkg.Types = append(pkg.Types, t)
	return named
}

// Lookup returns a type that was loaded, or nil.
func (p *Program) Lookup(name types.Name) *types.Type {
	return p.Universe.Package(name.Package).Types[name.Name]
}
