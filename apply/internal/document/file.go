package document

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/applygen/applygen/apply/internal/paths"
)

// Repeat is a key whose value took the place of an earlier one.
type Repeat struct {
	Line, Earlier int
	Path          string
}

// ParseFile reads all the documents of a file as kubectl does: JSON values need
// nothing between them, and the last of a repeated key counts.
func ParseFile(data []byte) (roots []*Node, repeats []Repeat, err error) {
	if len(data) > MaxBytes {
		return nil, nil, fmt.Errorf("the file has more than the limit of %d MiB; split it", MaxBytes>>20)
	}
	if data = bytes.TrimPrefix(data, []byte("\ufeff")); isJSONStream(data) {
		if countJSON(data) > MaxValues {
			return nil, nil, errTooMany
		}
		for p := newJSONParser(data, &repeats); p.More(); {
			root, err := p.value("")
			if err != nil {
				return nil, nil, err
			}
			roots = append(roots, root)
		}
		return roots, repeats, nil
	}
	sources, err := yamlDocuments(data)
	if err != nil {
		return nil, nil, paths.Legible(err)
	}
	p := newYAMLParser(data, &repeats)
	for _, source := range sources {
		root, err := p.value("", source)
		if err != nil {
			return nil, nil, paths.Legible(err)
		}
		roots = append(roots, root)
	}
	return roots, repeats, nil
}

func isJSONStream(data []byte) bool {
	for decoder := json.NewDecoder(bytes.NewReader(data)); ; {
		if err := decoder.Decode(&struct{}{}); err != nil {
			return errors.Is(err, io.EOF) && utf8.Valid(data)
		}
	}
}
