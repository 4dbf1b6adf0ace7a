package load

import (
	"errors"
	"go/ast"
	"go/token"
	gotypes "go/types"
	"slices"
	"strconv"
)

type importerFunc func(path string) (*gotypes.Package, error)

func (f importerFunc) Import(path string) (*gotypes.Package, error) { return f(path) }

// typeCheck checks a package's needed declarations. Errors are expected, since
// much was left out. They matter only where they make a reachable type invalid.
func (p *Program) typeCheck(pkg *Package) *gotypes.Package {
	if pkg.checked != nil {
		return pkg.checked
	}
	pkg.checked = gotypes.NewPackage(pkg.Path, pkg.Name)
	pkg.info = &gotypes.Info{Uses: map[*ast.Ident]gotypes.Object{}}
	var files []*ast.File
	for _, f := range pkg.files {
		if len(f.needed) == 0 {
			continue
		}
		pruned := *f.syntax
		pruned.Name = ast.NewIdent(pkg.Name)
		pruned.Decls = slices.DeleteFunc(slices.Clone(pruned.Decls), func(decl ast.Decl) bool {
			general, ok := decl.(*ast.GenDecl)
			return !ok || general.Tok != token.IMPORT
		})
		pruned.Decls = append(pruned.Decls, f.needed...)
		files = append(files, &pruned)
	}
	config := &gotypes.Config{
		IgnoreFuncBodies: true,
		Importer:         importerFunc(func(path string) (*gotypes.Package, error) { return p.importInto(pkg, path) }),
		Error: func(err error) {
			var typeError gotypes.Error
			if errors.As(err, &typeError) {
				pkg.typeErrors = append(pkg.typeErrors, typeError)
			}
		},
	}
	_ = gotypes.NewChecker(config, p.fset, pkg.checked, pkg.info).Files(files) // config.Error has them all
	return pkg.checked
}

func (p *Program) importInto(pkg *Package, path string) (*gotypes.Package, error) {
	imported := pkg.metadata.Imports[path]
	switch {
	case path == gotypes.Unsafe.Path():
		return gotypes.Unsafe, nil
	case imported == nil || imported.Name == "":
		return nil, errors.New("not found")
	case p.packages[imported.PkgPath] != nil:
		return p.typeCheck(p.packages[imported.PkgPath]), nil
	}
	unneeded := gotypes.NewPackage(imported.PkgPath, imported.Name)
	unneeded.MarkComplete()
	return unneeded, nil
}

// explain says why the type written at node is invalid.
func (pkg *Package) explain(node ast.Node) string {
	for _, typeError := range pkg.typeErrors {
		if node.Pos() <= typeError.Pos && typeError.Pos < node.End() {
			return oneLine(typeError.Msg)
		}
	}
	// The type checker is silent about names from a package that is missing.
	for _, f := range pkg.files {
		for _, spec := range f.syntax.Imports {
			path, _ := strconv.Unquote(spec.Path.Value)
			if imported := pkg.metadata.Imports[path]; imported != nil && imported.Name == "" && len(imported.Errors) > 0 &&
				f.syntax.FileStart <= node.Pos() && node.Pos() < f.syntax.FileEnd {
				return oneLine(imported.Errors[0].Msg)
			}
		}
	}
	return "it mentions a type that is invalid"
}
