package emit

import (
	"bytes"
	"fmt"
	"go/doc/comment"
	"go/format"
	"go/token"
	gotypes "go/types"
	"path"
	"strconv"
	"strings"

	"k8s.io/gengo/v2/namer"
	"k8s.io/gengo/v2/types"

	"github.com/applygen/applygen/generators/internal/model"
)

// file is a Go file being printed. It is printed as gofmt would leave it,
// which the tests check: running go/format would double the cost of a run.
type file struct {
	emitter
	path    string
	body    bytes.Buffer
	imports namer.DefaultImportTracker
	// needsFormat is set once a struct literal is printed, on a single line.
	needsFormat bool
}

func (e emitter) newFile(pkg string) *file {
	f := &file{emitter: e, path: pkg, imports: namer.NewDefaultImportTracker(types.Name{Package: pkg})}
	f.imports.LocalName = f.importName
	f.imports.PrintImport = func(path, name string) string { return name + " " + strconv.Quote(path) }
	return f
}

func (f *file) printf(format string, args ...any) { fmt.Fprintf(&f.body, format, args...) }

// importName returns a name like corev1, or corev1ac for builders.
func (f *file) importName(symbol types.Name) string {
	dir, leaf := path.Split(symbol.Package)
	name := model.PackageName(leaf)
	switch {
	case symbol.Package == runtimePackage, symbol.Package == f.internalPackage():
		return name
	case len(leaf) > 1 && leaf[0] == 'v' && '0' <= leaf[1] && leaf[1] <= '9':
		name = model.PackageName(path.Base(dir) + leaf)
	}
	if strings.HasPrefix(symbol.Package, f.model.OutputPackage+"/") || strings.Contains(symbol.Package, "/applyconfiguration") {
		name += "ac"
	}
	for f.isTaken(name) {
		name += "_"
	}
	return name
}

func (f *file) isTaken(name string) bool {
	switch name {
	case "applyimpl", "internal", "b", "edit", "kind", "scheme", "init":
		return true // function bodies use these
	}
	_, imported := f.imports.PathOf(name)
	return imported || token.IsKeyword(name) || gotypes.Universe.Lookup(name) != nil
}

// qualifier imports a package and returns its name in this file.
func (f *file) qualifier(pkg string) string {
	f.imports.AddSymbol(types.Name{Package: pkg})
	return f.imports.LocalNameOf(pkg)
}

func (f *file) typeName(t gotypes.Type) string {
	name := gotypes.TypeString(t, func(pkg *gotypes.Package) string { return f.qualifier(pkg.Path()) })
	if strings.Contains(name, "struct{") {
		f.needsFormat = true
	}
	return name
}

// comment prints users' text. The space after the slashes keeps a line from
// being a directive, and markers were removed by model.Prose.
func (f *file) comment(indent string, lines []string) {
	for _, line := range lines {
		f.body.WriteString(indent + strings.TrimRight("// "+line, " ") + "\n")
	}
}

// docComment is comment for a top-level declaration, which gofmt would reflow.
func (f *file) docComment(lines []string) {
	text := strings.Join(lines, "\n") + "\n"
	// Reformatting can uncover more to reformat, such as a list under a list.
	for range 4 {
		formatted := string(new(comment.Printer).Comment(new(comment.Parser).Parse(text)))
		if formatted == text {
			break
		}
		text = formatted
	}
	for line := range strings.Lines(text) {
		if line != "\n" && line[0] != '\t' {
			line = " " + line
		}
		f.body.WriteString("//" + line)
	}
}

// bytes returns the whole file.
func (f *file) bytes(packageDoc, packageName string) []byte {
	out := bytes.NewBuffer(make([]byte, 0, len(f.header)+f.body.Len()+512))
	out.Write(f.header)
	out.WriteString(packageDoc + "package " + packageName + "\n")
	if lines := f.imports.ImportLines(); len(lines) > 0 {
		out.WriteString("\nimport (\n\t" + strings.Join(lines, "\n\t") + "\n)\n")
	}
	out.Write(f.body.Bytes())
	if f.needsFormat {
		if formatted, err := format.Source(out.Bytes()); err == nil {
			return formatted
		}
	}
	return out.Bytes()
}
