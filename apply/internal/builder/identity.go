package builder

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/applygen/applygen/internal/jsontext"
	"github.com/applygen/applygen/internal/schema"
)

// An item's identity is the JSON that names it in managedFields: a set item's
// value, or an object of a keyed item's keys, sorted and with their defaults.

func itemPrefix(list *schema.Type) string {
	if len(list.ListKeys()) == 0 {
		return stepValue
	}
	return stepKey
}

// keyWriter appends the JSON of one key, or nothing if the item lacks it.
type keyWriter func(out []byte, key string) ([]byte, error)

func keyedIdentity(list *schema.Type, write keyWriter) (string, error) {
	keys := list.ListKeys()
	if !slices.IsSorted(keys) {
		keys = slices.Sorted(slices.Values(keys))
	}
	out := append(make([]byte, 0, 64), '{')
	for _, key := range keys {
		start := len(out)
		out = append(jsontext.AppendString(out, key), ':')
		labelled := len(out)
		var err error
		if out, err = write(out, key); err != nil {
			return "", err
		}
		if len(out) == labelled {
			declared := list.Item().Child(key)
			if declared == nil || !declared.OptionalKey {
				return "", fmt.Errorf("the item lacks its key %q; set it", key)
			}
			if declared.Default == nil {
				out = out[:start]
				continue
			}
			out = append(out, declared.Default...)
		}
		out = append(out, ',')
	}
	if len(out) == 1 {
		return "", fmt.Errorf("the item lacks its keys %q; set them", keys)
	}
	out[len(out)-1] = '}'
	return string(out), nil
}

var errNilElement = errors.New("the element is nil; leave it out")

// identity names an item of an associative list in a builder.
func identity(item reflect.Value, s *shape, list *schema.Type) (string, error) {
	if item, s = s.follow(item); !item.IsValid() {
		return "", errNilElement
	}
	keyed := len(list.ListKeys()) > 0
	if keyed && s.kind == kindBuilder {
		return keyedIdentity(list, func(out []byte, key string) ([]byte, error) {
			f := s.byName[key]
			if f == nil {
				return out, nil
			}
			return appendKey(out, fieldAt(item, f.Index), f)
		})
	}
	text, err := appendLeaf(nil, item, s)
	if err != nil || !keyed {
		return string(text), err
	}
	var members map[string]json.RawMessage
	if err := json.Unmarshal(text, &members); err != nil {
		return "", err
	}
	return keyedIdentity(list, func(out []byte, key string) ([]byte, error) { return append(out, members[key]...), nil })
}

// appendKey appends the value of a key field, or nothing if it is nil.
func appendKey(out []byte, v reflect.Value, f *field) ([]byte, error) {
	v, s := f.shape.get().follow(v)
	if !v.IsValid() {
		return out, nil
	}
	start := len(out)
	out, err := appendLeaf(out, v, s)
	if f.Tag.Quoted {
		out = quote(out, start)
	}
	return out, err
}

// identityFromArguments names an item by the arguments of a generated method.
// They come in the order of the list's keys; a nil pointer is an omitted key.
func identityFromArguments(arguments []any, item *shape, list *schema.Type) (string, error) {
	write := func(out []byte, argument any) ([]byte, error) {
		v, s := shapeOf(reflect.TypeOf(argument)).follow(reflect.ValueOf(argument))
		if !v.IsValid() {
			return out, nil
		}
		return appendLeaf(out, v, s)
	}
	keys := list.ListKeys()
	if len(keys) == 0 {
		text, err := write(nil, arguments[0])
		return string(text), err
	}
	return keyedIdentity(list, func(out []byte, key string) ([]byte, error) {
		start := len(out)
		out, err := write(out, arguments[slices.Index(keys, key)])
		if f := item.byName[key]; f != nil && f.Tag.Quoted && len(out) > start {
			out = quote(out, start)
		}
		return out, err
	})
}
