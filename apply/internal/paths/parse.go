package paths

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	kjson "sigs.k8s.io/json"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/applygen/applygen/internal/schema"
)

// maxSteps is the depth that a manifest may have.
const maxSteps = 1000

// Parse reads a path into a value of type t, which may be nil. Besides what
// Format writes it takes what people type: no leading dot, values without
// quotes, no key that has a default, and the key of a map of scalars after a dot.
func Parse(text string, t *schema.Type) (fieldpath.Path, error) {
	p := parser{rest: strings.TrimSpace(text)}
	if !strings.HasPrefix(p.rest, ".") && !strings.HasPrefix(p.rest, "[") {
		p.rest = "." + p.rest
	}
	if !utf8.ValidString(text) {
		return nil, fmt.Errorf("the path %.200q: %w", text, errNotUTF8)
	}
	var path fieldpath.Path
	for p.rest != "" {
		element, err := p.step(t)
		if err == nil && len(path) == maxSteps {
			err = fmt.Errorf("it has more than %d steps", maxSteps)
		}
		if err != nil {
			return nil, Legible(fmt.Errorf("the path %.200q: %w", text, err))
		}
		path, t = append(path, element), t.At(element)
	}
	return path, nil
}

var errNotUTF8 = errors.New("the text is not UTF-8")

type parser struct{ rest string }

func (p *parser) take(token string) (found bool) {
	if rest, found := strings.CutPrefix(strings.TrimLeft(p.rest, " "), token); found {
		p.rest = strings.TrimLeft(rest, " ")
		return true
	}
	return false
}

func (p *parser) until(stops string) (text string) {
	end := strings.IndexAny(p.rest, stops)
	if end < 0 {
		end = len(p.rest)
	}
	text, p.rest = p.rest[:end], p.rest[end:]
	return strings.TrimSpace(text)
}

func (p *parser) step(t *schema.Type) (element fieldpath.PathElement, err error) {
	switch {
	case p.take("."):
		stops := ".["
		if values := t.Resolve(); values != nil && len(values.Fields) == 0 && values.Values.IsScalar() {
			stops = "[" // nothing lies below such an entry
		}
		name := p.until(stops)
		if name == "" {
			return element, errors.New("a field's name is missing")
		}
		return field(name, t)
	case p.take("["):
		if element, err = p.selector(t); err == nil && !p.take("]") {
			err = errors.New(`a "]" is missing`)
		}
		return element, err
	default:
		return element, fmt.Errorf(`expected "." or "[" before %.40q`, p.rest)
	}
}

func field(name string, t *schema.Type) (fieldpath.PathElement, error) {
	switch definition := t.Resolve(); {
	case definition == nil || t.Child(name) != nil:
		return fieldpath.FieldNameElement(name), nil
	case definition.Items != nil:
		return fieldpath.PathElement{}, fmt.Errorf("%q follows a list; name an item first, as in %s", name, example(t))
	default:
		return fieldpath.PathElement{}, fmt.Errorf(`there is no field %q; check its spelling, and write a name that has dots as ["a.b"]`, name)
	}
}

func example(list *schema.Type) string {
	if !list.IsAssociative() {
		return "[0]"
	}
	return "[" + strings.Join(list.ListKeys(), "=VALUE,") + "=VALUE]"
}

// selector reads what stands in brackets.
func (p *parser) selector(t *schema.Type) (element fieldpath.PathElement, err error) {
	if p.take("=") {
		item, err := p.value(t.Item())
		if err != nil {
			return element, err
		}
		return itemOf(t, nil, item)
	}
	keys := map[string]any{}
	for more := true; more; more = p.take(",") {
		name, quoted, err := p.word("=,]")
		if err != nil {
			return element, err
		}
		if !p.take("=") {
			if len(keys) > 0 {
				return element, fmt.Errorf("the key %q has no value", name)
			}
			return fieldOrIndex(name, quoted, t)
		}
		if _, repeated := keys[name]; repeated {
			return element, fmt.Errorf("the key %q is repeated", name)
		}
		if keys[name], err = p.value(t.Item().Child(name)); err != nil {
			return element, err
		}
	}
	return itemOf(t, slices.Sorted(maps.Keys(keys)), keys)
}

func fieldOrIndex(word string, quoted bool, t *schema.Type) (fieldpath.PathElement, error) {
	index, err := strconv.Atoi(word)
	switch {
	case t.IsAssociative():
		return fieldpath.PathElement{}, fmt.Errorf("the items of this list are named as in %s", example(t))
	case !quoted && err == nil && index >= 0 && (t.Resolve() == nil || t.Item() != nil):
		return fieldpath.IndexElement(index), nil
	case !quoted && word == "":
		return fieldpath.PathElement{}, errors.New("the brackets are empty")
	default:
		return field(word, t)
	}
}

// itemOf names an item by the given keys, or without any by its value.
func itemOf(list *schema.Type, keys []string, item any) (fieldpath.PathElement, error) {
	isUnknown := func(key string) bool { return !slices.Contains(list.ListKeys(), key) }
	switch {
	case list.Resolve() == nil:
		list = &schema.Type{Keys: keys}
	case !list.IsAssociative():
		return fieldpath.PathElement{}, errors.New("this is not a set or keyed list, so its items have no names")
	case slices.ContainsFunc(keys, isUnknown) || len(keys) == 0 && len(list.ListKeys()) > 0:
		return fieldpath.PathElement{}, fmt.Errorf("the items of this list are named as in %s", example(list))
	}
	identity, err := list.Identity(item)
	if err != nil {
		return fieldpath.PathElement{}, err
	}
	return list.ItemElement(identity)
}

// word reads a quoted string, or text up to one of the stops.
func (p *parser) word(stops string) (text string, quoted bool, err error) {
	switch {
	case strings.HasPrefix(p.rest, `"`):
		if text, err = strconv.QuotedPrefix(p.rest); err != nil {
			return "", true, fmt.Errorf("the string at %.40q is not closed, or has a bad escape", p.rest)
		}
		p.rest = p.rest[len(text):]
		if text, err = strconv.Unquote(text); !utf8.ValidString(text) {
			err = errNotUTF8
		}
		return text, true, err
	case strings.HasPrefix(p.rest, "'"):
		if text, p.rest, quoted = strings.Cut(p.rest[1:], "'"); !quoted {
			return "", true, errors.New("a quote is not closed")
		}
		return text, true, nil
	default:
		return p.until(stops), false, nil
	}
}

// value reads a key or a set's item. Its type, not its quotes, says what it is.
func (p *parser) value(t *schema.Type) (v any, err error) {
	if strings.HasPrefix(p.rest, "{") || strings.HasPrefix(p.rest, "[") {
		var text json.RawMessage
		if err := json.NewDecoder(strings.NewReader(p.rest)).Decode(&text); err != nil {
			return nil, err
		}
		p.rest = p.rest[len(text):]
		err = kjson.UnmarshalCaseSensitivePreserveInts(text, &v)
		return v, err
	}
	text, quoted, err := p.word(",]")
	if err != nil {
		return nil, err
	}
	isJSON := kjson.UnmarshalCaseSensitivePreserveInts([]byte(text), &v) == nil
	switch scalar := t.ScalarKind(); {
	case text == "" && !quoted:
		return nil, errors.New("a value is missing")
	case scalar == schema.Numeric || scalar == schema.Boolean:
		if !isJSON || schema.ScalarKindOf(v) != scalar {
			return nil, fmt.Errorf("%q is not %s", text, scalar)
		}
		return v, nil
	case scalar == schema.String || quoted || !isJSON:
		return text, nil
	default:
		return v, nil
	}
}
