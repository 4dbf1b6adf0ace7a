package emit

import (
	"unicode/utf8"

	"github.com/applygen/applygen/generators/internal/model"
)

// enumsFile declares the enums of a package that comes from CRDs.
func (e emitter) enumsFile(pkg *model.Package) []byte {
	f := e.newFile(pkg.Path)
	for _, enum := range pkg.Enums {
		for i, name := range enum.Names {
			definition := "= " + enum.Names[0].Go
			if i == 0 {
				definition = f.typeName(enum.Underlying)
			}
			f.printf("\n// %s is a value of %s.\ntype %[1]s %[3]s\n\n// The values of %[1]s.\nconst (\n", name.Go, name.Path, definition)
			width := 0
			for _, constant := range name.Constants {
				width = max(width, utf8.RuneCountInString(constant))
			}
			for j, constant := range name.Constants {
				f.printf("\t%-*s %s = %#v\n", width, constant, name.Go, enum.Enum[j])
			}
			f.printf(")\n")
		}
	}
	return f.bytes("", pkg.Name)
}

// aliases prints the names of the other places that have a builder's schema.
func (p builderPrinter) aliases() {
	if p.Struct.Described == nil {
		return
	}
	for _, alias := range p.Struct.Described.Names[1:] {
		p.printf(`
// %[1]s%[2]s builds %[3]s.
type %[1]s%[2]s = %[4]s

// %[1]s returns an empty builder.
func %[1]s() *%[1]s%[2]s {
	return %[5]s()
}
`, alias.Go, model.BuilderSuffix, alias.Path, p.name, p.Constructor)
	}
}
