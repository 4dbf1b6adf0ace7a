// Package testschema reads the JSON Schemas of manifests for kube-openapi's validator.
package testschema

import (
	"encoding/json"
	"errors"
	"net/url"
	"os"
	"strings"

	"k8s.io/kube-openapi/pkg/validation/spec"
)

// Read returns the schema in a file, with no references left.
func Read(path string) (*spec.Schema, error) {
	var document map[string]any
	text, err := os.ReadFile(path)
	if err := errors.Join(err, json.Unmarshal(text, &document)); err != nil {
		return nil, err
	}
	definitions, _ := document["definitions"].(map[string]any)
	delete(document, "definitions")
	schema := &spec.Schema{}
	text, err = json.Marshal(expand(document, definitions, map[string]int{}))
	return schema, errors.Join(err, json.Unmarshal(text, schema))
}

// expand inlines references, which kube-openapi's validator does not follow.
func expand(value any, definitions map[string]any, open map[string]int) any {
	switch value := value.(type) {
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = expand(item, definitions, open)
		}
		return items
	case map[string]any:
		members := map[string]any{}
		if ref, ok := value["$ref"].(string); ok {
			name, _ := url.PathUnescape(strings.TrimPrefix(ref, "#/definitions/"))
			if open[name] == 2 {
				return members
			}
			open[name]++
			defer func() { open[name]-- }()
			return expand(definitions[name], definitions, open)
		}
		for name, member := range value {
			members[name] = expand(member, definitions, open)
		}
		return members
	}
	return value
}
