package load

import (
	"go/ast"
	"go/token"
	gotypes "go/types"
	"reflect"
	"strconv"
	"strings"

	"golang.org/x/tools/go/packages"
	"k8s.io/gengo/v2/types"

	"github.com/applygen/applygen/internal/jsonfield"
)

type fieldSource struct {
	pkg      *Package
	syntax   *ast.Field
	comments []Comment
}

// need marks a type or constant for type-checking, and in time all that it
// mentions. It reports whether the package declares the name.
func (p *Program) need(pkg *Package, name string) bool {
	if constants := pkg.constants[name]; constants != nil {
		p.needValue(constants)
		return true
	}
	source := pkg.types[name]
	if source == nil || source.needed {
		return source != nil
	}
	source.needed = true
	source.file.needed = append(source.file.needed, &ast.GenDecl{Tok: token.TYPE, Specs: []ast.Spec{source.spec}})
	p.pending = append(p.pending, func() {
		p.follow(source.file, source.spec.Type)
		p.followDefaults(pkg, p.markerLines(pkg, source.detached, source.doc))
		if parameters := source.spec.TypeParams; parameters != nil {
			p.follow(source.file, parameters)
		}
	})
	for _, attached := range pkg.attached[name] {
		p.needValue(attached)
	}
	return true
}

func (p *Program) needValue(source *valueSource) {
	if source.needed {
		return
	}
	source.needed = true
	source.file.needed = append(source.file.needed, source.decl)
	p.pending = append(p.pending, func() {
		if method, ok := source.decl.(*ast.FuncDecl); !ok {
			p.follow(source.file, source.decl)
		} else if results := method.Type.Results; results != nil {
			p.follow(source.file, results)
		}
	})
}

// follow needs every name that a piece of syntax mentions, except in places
// that JSON never reaches.
func (p *Program) follow(f *file, root ast.Node) {
	ast.Inspect(root, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.Ident:
			p.followName(f, node.Name)
		case *ast.SelectorExpr:
			if qualifier, ok := node.X.(*ast.Ident); ok {
				for _, imported := range f.imports(qualifier.Name) {
					p.needImported(imported, node.Sel.Name)
				}
			}
		case *ast.StructType:
			p.followFields(f, node.Fields)
		case *ast.Field:
			p.follow(f, node.Type)
		case *ast.FuncType, *ast.ChanType:
		default:
			return true
		}
		return false
	})
}

func (p *Program) followName(f *file, name string) {
	if p.need(f.pkg, name) || !token.IsExported(name) {
		return
	}
	for _, imported := range f.imports(".") {
		p.needImported(imported, name)
	}
}

// needImported also looks in applygen's output, since a field may be a builder.
func (p *Program) needImported(imported *packages.Package, name string) {
	if pkg := p.parse(imported); !p.need(pkg, name) {
		p.indexBuilders(pkg)
		p.need(pkg, name)
	}
}

// imports returns the packages that a file imports under a name.
func (f *file) imports(name string) []*packages.Package {
	var found []*packages.Package
	for _, spec := range f.syntax.Imports {
		path, _ := strconv.Unquote(spec.Path.Value) // a bad path matches nothing
		imported := f.pkg.metadata.Imports[path]
		if imported == nil || imported.PkgPath == gotypes.Unsafe.Path() {
			continue
		}
		if spec.Name != nil && spec.Name.Name == name || spec.Name == nil && imported.Name == name {
			found = append(found, imported)
		}
	}
	return found
}

func (p *Program) followFields(f *file, fields *ast.FieldList) {
	previousEnd := fields.Opening
	for _, field := range fields.List {
		source := &fieldSource{pkg: f.pkg, syntax: field}
		source.comments = p.markerLines(f.pkg, p.detachedComment(f, previousEnd, field.Doc, field.Pos()), field.Doc)
		previousEnd = field.End()

		embedded := len(field.Names) == 0
		if name := typeName(field.Type); embedded && name != nil {
			p.fieldSources[name.Pos()] = source
		}
		encoded := false
		for _, name := range field.Names {
			p.fieldSources[name.Pos()] = source
			encoded = encoded || name.IsExported()
		}
		if field.Tag != nil {
			tag, _ := strconv.Unquote(field.Tag.Value) // the parser checked it
			encoded = encoded && !jsonfield.ParseTag(reflect.StructTag(tag)).Skip
		}
		// An embedded field lends its methods even if it is not encoded.
		if encoded || embedded {
			p.follow(f, field.Type)
			p.followDefaults(f.pkg, source.comments)
		}
	}
}

// followDefaults needs the constants in "+default=ref(Name)".
func (p *Program) followDefaults(pkg *Package, comments []Comment) {
	for _, comment := range comments {
		_, value, _ := strings.Cut(comment.Text, "=")
		if name, ok := ParseRef(strings.TrimSpace(value), pkg.Path); ok && p.metadata[name.Package] != nil {
			p.need(p.parse(p.metadata[name.Package]), name.Name)
		}
	}
}

// ParseRef reads "ref(Name)" or "ref(import/path.Name)".
func ParseRef(value, localPackage string) (types.Name, bool) {
	inner, ok := strings.CutPrefix(value, "ref(")
	name := types.ParseFullyQualifiedName(strings.TrimSuffix(inner, ")"))
	if name.Package == "" {
		name.Package = localPackage
	}
	return name, ok
}
