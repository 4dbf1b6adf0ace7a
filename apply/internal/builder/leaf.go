package builder

import (
	"encoding"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"unicode/utf8"

	"github.com/applygen/applygen/internal/jsontext"
)

var errNotUTF8 = errors.New("the text is not UTF-8, which JSON cannot hold; convert it, or use a field that takes bytes")

func appendString(out []byte, text string) ([]byte, error) {
	if jsontext.IsPlain(text) {
		return append(append(append(out, '"'), text...), '"'), nil
	} else if out = jsontext.AppendString(out, text); !utf8.ValidString(text) {
		return out, errNotUTF8
	}
	return out, nil
}

func appendPlain(out []byte, r record, plain reflect.Kind) ([]byte, error) {
	switch plain {
	case reflect.String:
		return appendString(out, *valueAt[string](r))
	case reflect.Bool:
		return strconv.AppendBool(out, *valueAt[bool](r)), nil
	default:
		return strconv.AppendInt(out, r.scalar(plain).number, 10), nil
	}
}

// appendLeaf appends the JSON of a value that has no builder inside it.
func appendLeaf(out []byte, v reflect.Value, s *shape) ([]byte, error) {
	switch s.kind {
	case kindString:
		return appendString(out, v.String())
	case kindBool:
		return strconv.AppendBool(out, v.Bool()), nil
	case kindInt:
		return strconv.AppendInt(out, v.Int(), 10), nil
	case kindUint:
		return strconv.AppendUint(out, v.Uint(), 10), nil
	case kindBytes:
		return append(base64.StdEncoding.AppendEncode(append(out, '"'), v.Bytes()), '"'), nil
	default:
		return appendOpaque(out, v, s)
	}
}

// quote turns the JSON at the end of out into a string, as ",string" asks.
func quote(out []byte, start int) []byte {
	return jsontext.AppendString(out[:start], string(out[start:]))
}

// mapKeyText spells a map key by encoding/json's rules.
func mapKeyText(key reflect.Value) (string, error) {
	if key.Kind() == reflect.String {
		return key.String(), nil
	}
	if marshaler, ok := key.Interface().(encoding.TextMarshaler); ok && !isUnset(key) {
		text, err := marshaler.MarshalText()
		return string(text), err
	}
	switch {
	case key.CanInt():
		return strconv.FormatInt(key.Int(), 10), nil
	case key.CanUint():
		return strconv.FormatUint(key.Uint(), 10), nil
	default:
		return "", fmt.Errorf("JSON cannot hold the map key %v", key)
	}
}

// parseMapKey is the inverse of mapKeyText.
func parseMapKey(text string, t reflect.Type) (reflect.Value, error) {
	if t.Kind() == reflect.String {
		return reflect.ValueOf(text).Convert(t), nil
	}
	holder := reflect.New(reflect.MapOf(t, reflect.TypeFor[bool]()))
	entry := append(jsontext.AppendString([]byte("{"), text), ":true}"...)
	if err := json.Unmarshal(entry, holder.Interface()); err != nil {
		return reflect.Value{}, fmt.Errorf("the key is not a valid %s: %w", t, err)
	}
	return holder.Elem().MapKeys()[0], nil
}
