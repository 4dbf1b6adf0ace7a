package model

import (
	"cmp"
	"go/token"
	gotypes "go/types"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/mod/module"
)

// nameSet hands out names. One that is taken gets a trailing underscore.
type nameSet map[string]bool

func (n nameSet) claim(name string) string {
	for n[name] {
		name += "_"
	}
	n[name] = true
	return name
}

func isIdentifierRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' }

// exported makes an exported Go name of any text: "max-surge" gives MaxSurge.
func exported(text string) string {
	var name strings.Builder
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !isIdentifierRune(r) }) {
		first, size := utf8.DecodeRuneInString(word)
		name.WriteRune(unicode.ToUpper(first))
		name.WriteString(word[size:])
	}
	if !token.IsExported(name.String()) {
		return "X" + name.String()
	}
	return name.String()
}

// nameOfType names a builder after its type: Box[[]Item] gives BoxItemList.
func nameOfType(t gotypes.Type) string {
	switch t := t.(type) {
	case interface {
		Obj() *gotypes.TypeName
		TypeArgs() *gotypes.TypeList
	}:
		name := exported(t.Obj().Name())
		for argument := range t.TypeArgs().Types() {
			name += nameOfType(gotypes.Unalias(argument))
		}
		return name
	case *gotypes.Basic:
		return exported(t.Name())
	case *gotypes.Pointer:
		return nameOfType(t.Elem()) + "Pointer"
	case *gotypes.Map:
		return nameOfType(t.Elem()) + "Map"
	case interface{ Elem() gotypes.Type }:
		return nameOfType(t.Elem()) + "List"
	case *gotypes.Struct:
		return "Struct"
	default:
		return "Any"
	}
}

// compareStructs orders claims to a name, whatever the order in the source.
func compareStructs(a, b *Struct) int {
	rank := func(s *Struct) int {
		if s.isDeclared() {
			return 0
		}
		return 1
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Name, b.Name), cmp.Compare(a.API.Path, b.API.Path),
		cmp.Compare(a.Source.Name.String(), b.Source.Name.String()))
}

// PackageName makes a Go package name of a folder's name.
func PackageName(folder string) string {
	name := strings.Map(func(r rune) rune {
		if isIdentifierRune(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, folder)
	if !token.IsIdentifier(name) || name == "main" || name == "_" {
		return "api" + name
	}
	return name
}

// folder returns the last segments of an import path, as an output folder.
func folder(importPath string, segments int) string {
	parts := strings.Split(strings.ToLower(importPath), "/")
	parts = parts[max(0, len(parts)-segments):]
	for i, part := range parts {
		// The go command would hide or skip these.
		if part == "internal" || part == "vendor" || part == "testdata" || part[0] == '_' || part[0] == '.' {
			parts[i] = "api" + part
		}
	}
	return path.Join(parts...)
}

func (m *modeler) namePackages() {
	byAPI := map[*API]*Package{}
	for _, builder := range m.local {
		api := builder.Struct.API
		if byAPI[api] == nil {
			byAPI[api] = &Package{API: api, Enums: m.enumsOf(api)}
			m.Packages = append(m.Packages, byAPI[api])
		}
		byAPI[api].Builders = append(byAPI[api].Builders, builder)
	}
	slices.SortFunc(m.Packages, func(a, b *Package) int { return cmp.Compare(a.API.Path, b.API.Path) })
	m.assignFolders()
	for _, pkg := range m.Packages {
		pkg.Path, pkg.Name = path.Join(m.OutputPackage, pkg.Dir), PackageName(path.Base(pkg.Dir))
		m.nameBuilders(pkg)
	}
}

// assignFolders gives each package the last two segments of its import path,
// and more where two packages would meet. An input has the better claim.
func (m *modeler) assignFolders() {
	taken := nameSet{}
	for _, inputs := range [...]bool{true, false} {
		waiting := slices.DeleteFunc(slices.Clone(m.Packages), func(pkg *Package) bool { return pkg.API.IsInput != inputs })
		for segments := 2; len(waiting) > 0; segments++ {
			claims := map[string]int{}
			for _, pkg := range waiting {
				claims[folder(pkg.API.Path, segments)]++
			}
			waiting = slices.DeleteFunc(waiting, func(pkg *Package) bool {
				dir, whole := folder(pkg.API.Path, segments), segments > strings.Count(pkg.API.Path, "/")
				if !whole && (claims[dir] > 1 || taken[dir]) {
					return false
				}
				if pkg.Dir = taken.claim(dir); inputs && segments > 2 {
					m.problems.Warn(pkg.API.Place, "another input also ends in "+folder(pkg.API.Path, 2)+", so this one's builders are in "+pkg.Dir,
						"if client-gen must find them, give each input its own --output-dir")
				}
				return true
			})
		}
	}
}

// maxFileName keeps the names of files well below what file systems allow.
const maxFileName = 100

// nameBuilders settles the package-level names. Those that
// applyconfiguration-gen also generates choose first.
func (m *modeler) nameBuilders(pkg *Package) {
	slices.SortStableFunc(pkg.Builders, func(a, b *Builder) int { return compareStructs(a.Struct, b.Struct) })
	names, files := nameSet{}, map[string]int{}
	for _, b := range pkg.Builders {
		name := b.Struct.Name
		for names[name] || names[name+BuilderSuffix] {
			name += "_"
		}
		b.Constructor, b.Type = names.claim(name), standIn(pkg.Path, names.claim(name+BuilderSuffix))
		// Without underscores, no file name ends in _test or _linux.
		file := strings.ToLower(strings.ReplaceAll(name, "_", ""))
		file = strings.ToValidUTF8(file[:min(len(file), maxFileName)], "")
		if module.CheckFilePath(file) != nil {
			file = "api" + file // Windows reserves names such as "aux"
		}
		if files[file]++; files[file] > 1 {
			file += "-" + strconv.Itoa(files[file])
		}
		b.File = file + ".go"
	}
	m.reserveDescribedNames(pkg.API, names)
	nameable := slices.DeleteFunc(slices.Clone(pkg.Builders), func(b *Builder) bool {
		return b.Struct.Source.Name.Package == "" || !m.canName(b.Struct.Source.GoType)
	})
	resources := slices.DeleteFunc(slices.Clone(nameable), func(b *Builder) bool { return !b.Struct.IsResource() })
	for _, b := range resources {
		b.Extractors = []Extractor{{Name: names.claim("Extract" + b.Constructor)}}
	}
	for _, b := range resources {
		b.Extractors = append(b.Extractors, Extractor{Name: names.claim("Extract" + b.Constructor + "From"), TakesSubresource: true})
		for _, subresource := range b.Struct.Kind.Subresources {
			name := names.claim("Extract" + b.Constructor + exported(strings.ToLower(subresource)))
			b.Extractors = append(b.Extractors, Extractor{Name: name, Subresource: subresource})
		}
	}
	for _, b := range nameable {
		if b.Struct.Described == nil {
			b.From = names.claim(b.Constructor + "From")
		}
	}
	slices.SortFunc(pkg.Builders, func(a, b *Builder) int { return cmp.Compare(a.Constructor, b.Constructor) })
}

// parameterName makes a parameter's name of a list key's.
func parameterName(key string, taken nameSet) string {
	name := key
	if !token.IsIdentifier(name) || name == "_" {
		name = "key" + exported(key)
	}
	return taken.claim(name)
}
