package emit

import (
	"bytes"
	"fmt"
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
