package builder

import (
	"bytes"
	"encoding/json"
	"reflect"
	"unicode/utf8"

	"github.com/applygen/applygen/internal/jsontext"
)

// appendOpaque leaves a value to encoding/json, and makes up for two things that
// it lets pass: a cycle through a MarshalJSON method, and text that is not UTF-8.
func appendOpaque(out []byte, v reflect.Value, s *shape) ([]byte, error) {
	if s.mayHoldBuilder() && inspect(v).cyclic {
		return out, errCycle
	}
	value := addressable(v).Addr().Interface()
	if marshaler, ok := value.(json.Marshaler); ok {
		// Times and the like need no checking or compacting.
		if text, err := marshaler.MarshalJSON(); err == nil && isPlainString(text) {
			return append(out, text...), nil
		} else if err == nil && len(text) > 0 {
			value = json.RawMessage(text)
		}
	}
	text, err := json.Marshal(value)
	if err != nil {
		return out, err
	}
	start := len(out)
	out, ok := jsontext.AppendRespelt(out, text)
	if !ok || bytes.ContainsRune(out[start:], utf8.RuneError) && inspect(v).notUTF8 {
		return out, errNotUTF8
	}
	return out, nil
}

func isPlainString(text []byte) bool {
	last := len(text) - 1
	return last > 0 && text[0] == '"' && text[last] == '"' && jsontext.IsPlain(text[1:last])
}

// mayHoldBuilder looks for an interface or a builder among the parts of a type.
func mayHoldBuilder(t reflect.Type, seen map[reflect.Type]bool) bool {
	if seen[t] {
		return false
	}
	switch seen[t] = true; t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return mayHoldBuilder(t.Elem(), seen)
	case reflect.Struct:
		for i := range t.NumField() {
			if mayHoldBuilder(t.Field(i).Type, seen) {
				return true
			}
		}
		return isBuilder(t)
	default:
		return t.Kind() == reflect.Interface
	}
}

// inspection is what is found in all that a value may write.
type inspection struct {
	// cyclic says that a builder leads back to itself.
	cyclic, notUTF8 bool
	// entered has the number of builders above each reference that is being visited.
	entered map[reference]int
}

func inspect(v reflect.Value) inspection {
	found := inspection{entered: map[reference]int{}}
	found.visit(v, 0)
	return found
}

func (in *inspection) visit(v reflect.Value, builders int) {
	if kind := v.Kind(); kind == reflect.Pointer || kind == reflect.Map || kind == reflect.Slice {
		at := referenceOf(v)
		if above, seen := in.entered[at]; seen || v.IsNil() {
			in.cyclic = in.cyclic || seen && above >= 0 && above < builders
			return
		}
		in.entered[at] = builders
		defer func() { in.entered[at] = -1 }()
	}
	switch v.Kind() {
	case reflect.String:
		in.notUTF8 = in.notUTF8 || !utf8.ValidString(v.String())
	case reflect.Pointer, reflect.Interface:
		in.visit(v.Elem(), builders)
	case reflect.Slice, reflect.Array:
		for i := 0; i < v.Len() && v.Type().Elem().Kind() != reflect.Uint8; i++ {
			in.visit(v.Index(i), builders)
		}
	case reflect.Map:
		for key, value := range v.Seq2() {
			in.visit(key, builders)
			in.visit(value, builders)
		}
	case reflect.Struct:
		s := shapeOf(v.Type())
		if s.kind == kindBuilder {
			builders++
		}
		for i := 0; s.encodesItself && i < v.NumField(); i++ {
			// What lies behind a private pointer may be changing, as a time zone does.
			if member := v.Type().Field(i); member.IsExported() || member.Type.Kind() != reflect.Pointer || shapeOf(member.Type).mayHoldBuilder() {
				in.visit(v.Field(i), builders)
			}
		}
		for i := 0; !s.encodesItself && i < len(s.fields); i++ {
			in.visit(fieldAt(v, s.fields[i].Index), builders)
		}
	}
}
