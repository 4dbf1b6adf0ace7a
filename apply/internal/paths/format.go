// Package paths spells and reads the paths of fields, one way for plans, diffs,
// errors and options, and has the operations on sets of them that fieldpath lacks.
//
//	.spec.template.spec.containers[name="app"].args[0]
//	.metadata.annotations["example.com/hash"]
//	.metadata.finalizers[="example.com/cleanup"]
package paths

import (
	"strconv"
	"strings"
	"unicode"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"github.com/applygen/applygen/internal/jsontext"
)

// Format spells a path. The result is printable, and Parse reads it back.
func Format(path fieldpath.Path) string {
	var text strings.Builder
	for _, element := range path {
		text.WriteString(FormatElement(element))
	}
	return text.String()
}

// FormatSet spells each member of a set.
func FormatSet(set *fieldpath.Set) (texts []string) {
	set.Iterate(func(path fieldpath.Path) { texts = append(texts, Format(path)) })
	return texts
}

// FormatElement spells one step of a path.
func FormatElement(element fieldpath.PathElement) string {
	switch {
	case element.FieldName != nil:
		return FormatField(*element.FieldName)
	case element.Key != nil:
		keys := make([]string, len(*element.Key))
		for i, key := range *element.Key {
			if keys[i] = key.Name; !isBare(key.Name) || strings.ContainsAny(key.Name, "=,") {
				keys[i] = strconv.Quote(key.Name)
			}
			keys[i] += "=" + formatValue(key.Value)
		}
		return "[" + strings.Join(keys, ",") + "]"
	case element.Value != nil:
		return "[=" + formatValue(*element.Value) + "]"
	default:
		return element.String()
	}
}

// FormatField spells the step to a field or map entry.
func FormatField(name string) string {
	if isBare(name) {
		return "." + name
	}
	return "[" + strconv.Quote(name) + "]"
}

func isBare(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsPrint(r) || strings.ContainsRune(".[]\"' \ufffd", r)
	})
}

func formatValue(v value.Value) string {
	if v.IsString() {
		return strconv.Quote(v.AsString())
	}
	text, _ := jsontext.AppendValue(nil, v.Unstructured()) // it was read from JSON
	return string(text)
}
