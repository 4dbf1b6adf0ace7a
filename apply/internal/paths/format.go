// Package paths spells and reads the paths of fields, one way for plans, diffs,
// errors and options, and has the operations on sets of them that fieldpath lacks.
//
//	.spec.template.spec.containers[name="app"].args[0]
//	.metadata.annotations["example.com/hash"]
//	.metadata.finalizers[="example.com/cleanup"]
package paths

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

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
				keys[i] = Quote(key.Name)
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
	return "[" + Quote(name) + "]"
}

func isBare(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return isInvisible(r) || strings.ContainsRune(".[]\"' \ufffd", r)
	})
}

// isInvisible also knows the fillers and selectors that Unicode calls printable.
func isInvisible(r rune) bool {
	return !unicode.IsPrint(r) || r > unicode.MaxASCII && (r == '\u2800' || unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector))
}

// Quote is strconv.Quote, with an escape for all that cannot be seen.
func Quote(text string) string { return reveal(strconv.Quote(text)) }

func reveal(text string) string {
	var shown strings.Builder
	for _, r := range text {
		if r != '\n' && isInvisible(r) {
			shown.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			shown.WriteRune(r)
		}
	}
	return shown.String()
}

// Legible wraps an error whose message may quote characters that cannot be seen.
func Legible(err error) error {
	if err == nil {
		return nil
	}
	return legibleError{err}
}

type legibleError struct{ error }

func (e legibleError) Error() string { return reveal(e.error.Error()) }
func (e legibleError) Unwrap() error { return e.error }

func formatValue(v value.Value) string {
	if v.IsString() {
		return Quote(v.AsString())
	}
	text, _ := jsontext.AppendValue(nil, v.Unstructured()) // it was read from JSON
	// Inside a list or an object the escapes must be JSON's.
	var shown strings.Builder
	for _, r := range string(text) {
		if !isInvisible(r) {
			shown.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&shown, `\u%04x`, unit)
		}
	}
	return shown.String()
}
