package emit

import (
	"bytes"
	"fmt"
	"go/build/constraint"
	"go/format"
	"go/parser"
	"go/token"

	"k8s.io/gengo/v2"
)

// Header reads the comment that starts every Go file, with YEAR replaced.
func Header(path string) ([]byte, error) {
	text, err := gengo.GoBoilerplate(path, "", "")
	if err != nil {
		return nil, fmt.Errorf("reading the header file: %w", err)
	}
	if text = bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\ufeff"))); len(text) == 0 {
		return nil, nil
	}
	const clause = "// end\n\npackage header\n"
	source := append(text, "\n\n"+clause...)
	if parsed, err := parser.ParseFile(token.NewFileSet(), path, source, 0); err != nil || parsed.Name.Name != "header" {
		return nil, fmt.Errorf("the header file %s is not a Go comment in UTF-8; start each line with //, or put the text between /* and */", path)
	}
	formatted, err := format.Source(source)
	return bytes.TrimSuffix(formatted, []byte(clause)), err
}

// HideFromGoGenerate adds a build constraint to a header. go generate lists all
// files before it runs anything, and stops if one is then deleted, as the builder
// of a renamed type is. It sets the tag "generate" for that listing alone.
func HideFromGoGenerate(header []byte) []byte {
	var condition constraint.Expr = &constraint.NotExpr{X: &constraint.TagExpr{Tag: "generate"}}
	var rest []byte
	for line := range bytes.Lines(header) {
		// A file may have one constraint. Header has given each old-style line a go:build twin.
		if own, err := constraint.Parse(string(line)); err != nil {
			rest = append(rest, line...)
		} else if constraint.IsGoBuild(string(line)) {
			condition = &constraint.AndExpr{X: own, Y: condition}
		}
	}
	rest = bytes.ReplaceAll(bytes.TrimLeft(rest, "\n"), []byte("\n\n\n"), []byte("\n\n"))
	return fmt.Appendf(nil, "//go:build %s\n\n%s", condition, rest)
}
