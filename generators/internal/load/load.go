// Package load reads Go packages into a gengo Universe.
//
// gengo's own parser type-checks every transitive dependency in full. This
// loader asks the go command for metadata once, follows only the names that
// type declarations mention, and type-checks only those declarations. So code
// elsewhere in a package may be stale, missing or broken.
package load

import (
	"cmp"
	"context"
	"fmt"
	"go/token"
	gotypes "go/types"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/types/typeutil"
	"k8s.io/gengo/v2/types"

	"github.com/applygen/applygen/generators/internal/diag"
)

// Program is the input packages and every type that they mention.
type Program struct {
	Universe types.Universe
	// Inputs is sorted by import path.
	Inputs []*Package

	fset         *token.FileSet
	problems     *diag.List
	metadata     map[string]*packages.Package
	packages     map[string]*Package
	named        typeutil.Map // go/types type to *types.Type
	declarations map[*types.Type]*Declaration
	// These are keyed by the position of the declared name.
	typeSources  map[token.Pos]*typeSource
	fieldSources map[token.Pos]*fieldSource
	schemaTypes  map[token.Pos][]string
	// pending holds what is left to follow, in place of deep recursion.
	pending []func()
}

// Package is a parsed package.
type Package struct {
	Path, Name, Dir string
	// Place is the package clause.
	Place diag.Place
	// Comments holds the top-level comments of every file.
	Comments []Comment
	// Types lists the declared types, by name, if the package is an input.
	Types []*types.Type
	// IsDescribed is set for an input that comes from CRDs and has no source.
	IsDescribed bool

	metadata *packages.Package
	index
	checked    *gotypes.Package
	info       *gotypes.Info
	typeErrors []gotypes.Error
}

// Load reads the packages that the patterns name, as seen from dir.
func Load(ctx context.Context, dir string, patterns []string, problems *diag.List) (*Program, error) {
	const mode = packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedDeps | packages.NeedModule
	roots, err := packages.Load(&packages.Config{Context: ctx, Dir: dir, Mode: mode}, patterns...)
	if err != nil {
		return nil, fmt.Errorf("listing packages: %w", err)
	}
	if len(roots) == 0 {
		return nil, fmt.Errorf("no Go packages match %s; name the packages that hold the API types", strings.Join(patterns, " "))
	}
	p := newProgram(roots, problems)
	slices.SortFunc(roots, func(a, b *packages.Package) int { return cmp.Compare(a.PkgPath, b.PkgPath) })
	for _, root := range roots {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		p.addInput(root)
	}
	p.finish()
	return p, nil
}

func newProgram(roots []*packages.Package, problems *diag.List) *Program {
	p := &Program{
		Universe:     types.Universe{},
		fset:         token.NewFileSet(),
		problems:     problems,
		metadata:     map[string]*packages.Package{},
		packages:     map[string]*Package{},
		declarations: map[*types.Type]*Declaration{},
		typeSources:  map[token.Pos]*typeSource{},
		fieldSources: map[token.Pos]*fieldSource{},
		schemaTypes:  map[token.Pos][]string{},
	}
	packages.Visit(roots, nil, func(metadata *packages.Package) { p.metadata[metadata.PkgPath] = metadata })
	return p
}

// finish type-checks what was needed.
func (p *Program) finish() {
	for _, path := range slices.Sorted(maps.Keys(p.packages)) {
		p.typeCheck(p.packages[path])
	}
	p.fillUniverse()
}

func (p *Program) addInput(metadata *packages.Package) {
	if metadata.ID == "command-line-arguments" {
		p.problems.Error(diag.Place{}, "the arguments name Go files", "name their packages, such as ./api/v1")
		return
	}
	if len(metadata.GoFiles) == 0 {
		for _, err := range metadata.Errors {
			p.problems.Error(diag.Place{}, fmt.Sprintf("cannot load %s: %s", metadata.ID, oneLine(err.Msg)),
				"start a folder with ./, or check that go.mod requires the module")
		}
		return
	}
	pkg := p.parse(metadata)
	p.Inputs = append(p.Inputs, pkg)
	for _, name := range slices.Sorted(maps.Keys(pkg.types)) {
		p.need(pkg, name)
	}
	p.followPending()
}

func (p *Program) followPending() {
	for len(p.pending) > 0 {
		next := p.pending[len(p.pending)-1]
		p.pending = p.pending[:len(p.pending)-1]
		next()
	}
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// Package returns a package that was parsed, or nil.
func (p *Program) Package(path string) *Package { return p.packages[path] }

// DeclaresType reports whether the package has a type with the given name,
// whether or not that type was needed.
func (pkg *Package) DeclaresType(name string) bool { return pkg.types[name] != nil }

// ModuleVersion returns the version of the package's module that the build
// uses. For one that a folder replaces, it is the version that go.mod requires.
func (pkg *Package) ModuleVersion() string {
	switch module := pkg.metadata.Module; {
	case module == nil:
		return ""
	case module.Replace != nil:
		return cmp.Or(module.Replace.Version, module.Version)
	default:
		return module.Version
	}
}

func (p *Program) place(pkg *Package, pos token.Pos) diag.Place {
	module := pkg.metadata.Module
	// A module that is replaced by a folder has no Dir once it is vendored.
	editable := module != nil && (module.Main || module.Replace != nil && module.Replace.Version == "" && module.Dir != "")
	return diag.Place{Position: p.fset.Position(pos), Editable: editable}
}

// Existing returns those of the import paths that name a package.
func Existing(ctx context.Context, dir string, paths []string) ([]string, error) {
	found, err := packages.Load(&packages.Config{Context: ctx, Dir: dir, Mode: packages.NeedName | packages.NeedFiles}, paths...)
	if err != nil {
		return nil, fmt.Errorf("listing packages: %w", err)
	}
	var existing []string
	for _, pkg := range found {
		if len(pkg.GoFiles) > 0 {
			existing = append(existing, pkg.PkgPath)
		}
	}
	return existing, nil
}
