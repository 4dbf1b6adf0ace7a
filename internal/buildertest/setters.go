package buildertest

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// Build makes the builder that cfg points to say what a manifest says. It
// changes the builder only by calling its With and Replace methods.
func Build(cfg any, manifest []byte) error { return build(reflect.ValueOf(cfg), manifest) }

func build(builder reflect.Value, manifest json.RawMessage) error {
	var members map[string]json.RawMessage
	if err := json.Unmarshal(manifest, &members); err != nil {
		return err
	}
	setters := settersOf(builder.Type())
	for _, name := range slices.Sorted(maps.Keys(members)) {
		s, ok := setters[name]
		if !ok {
			return fmt.Errorf("%s has no setter for %q", builder.Type(), name)
		}
		if err := s.call(builder, members[name]); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// setter is the methods that set one JSON field.
type setter struct {
	with, replace string
	quoted        bool
}

func (s setter) call(builder reflect.Value, value json.RawMessage) error {
	method := builder.MethodByName(s.with)
	if empty := slices.Contains([]string{"[]", "{}", `""`}, string(value)); empty && s.replace != "" {
		method = builder.MethodByName(s.replace)
	}
	if s.quoted {
		var text string
		if err := json.Unmarshal(value, &text); err != nil {
			return err
		}
		value = json.RawMessage(text)
	}
	argument := reflect.New(method.Type().In(0)).Elem()
	if err := decode(argument, value); err != nil {
		return err
	}
	invoke(method, argument)
	return nil
}

func invoke(method, argument reflect.Value) {
	if method.Type().IsVariadic() {
		method.CallSlice([]reflect.Value{argument})
	} else {
		method.Call([]reflect.Value{argument})
	}
}

func isBuilder(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && strings.HasSuffix(t.Name(), "ApplyConfiguration")
}

// needsHelp reports whether a type holds a builder, or a named pointer, through
// which encoding/json can write but not always read.
func needsHelp(t reflect.Type) bool {
	containers := []reflect.Kind{reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map}
	for seen := map[reflect.Type]bool{}; !seen[t] && slices.Contains(containers, t.Kind()); t = t.Elem() {
		if seen[t] = true; t.Kind() == reflect.Pointer && t.Name() != "" {
			return true
		}
	}
	return isBuilder(t)
}

// decode is json.Unmarshal, except that builders are filled by their setters.
func decode(v reflect.Value, text json.RawMessage) error {
	if !needsHelp(v.Type()) {
		return json.Unmarshal(text, v.Addr().Interface())
	}
	switch v.Kind() {
	case reflect.Struct:
		return build(v.Addr(), text)
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return decode(v.Elem(), text)
	case reflect.Map:
		entries := reflect.New(reflect.MapOf(v.Type().Key(), reflect.TypeOf(text)))
		if err := json.Unmarshal(text, entries.Interface()); err != nil {
			return err
		}
		v.Set(reflect.MakeMap(v.Type()))
		for key, entry := range entries.Elem().Seq2() {
			value := reflect.New(v.Type().Elem()).Elem()
			if err := decode(value, entry.Bytes()); err != nil {
				return err
			}
			v.SetMapIndex(key, value)
		}
		return nil
	}
	var items []json.RawMessage
	if err := json.Unmarshal(text, &items); err != nil {
		return err
	}
	if v.Kind() == reflect.Slice {
		v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	}
	for i, item := range items {
		if err := decode(v.Index(i), item); err != nil {
			return err
		}
	}
	return nil
}

var setterCache sync.Map

// settersOf finds out which field each method sets by calling it, so that it
// does not depend on the naming rule.
func settersOf(builder reflect.Type) map[string]setter {
	if cached, ok := setterCache.Load(builder); ok {
		return cached.(map[string]setter)
	}
	setters := map[string]setter{}
	for i := range builder.NumMethod() {
		method := builder.Method(i)
		isWith := strings.HasPrefix(method.Name, "With")
		if !isWith && !strings.HasPrefix(method.Name, "Replace") {
			continue
		}
		probe := reflect.New(builder.Elem())
		invoke(probe.Method(method.Index), nonEmpty(method.Type.In(1)))
		tag, value := onlyField(probe.Elem())
		// A setter repeated from a named embedded struct leaves that non-zero.
		if tag == nil || value.Kind() == reflect.Pointer && isBuilder(value.Type().Elem()) && !value.Elem().IsZero() {
			continue
		}
		s := setters[tag[0]]
		if s.quoted = slices.Contains(tag[1:], "string"); isWith {
			s.with = method.Name
		} else {
			s.replace = method.Name
		}
		setters[tag[0]] = s
	}
	setterCache.Store(builder, setters)
	return setters
}

func nonEmpty(t reflect.Type) reflect.Value {
	switch t.Kind() {
	case reflect.Pointer:
		return reflect.New(t.Elem())
	case reflect.Slice:
		item := reflect.Zero(t.Elem())
		if t.Elem().Kind() == reflect.Pointer {
			item = reflect.New(t.Elem().Elem())
		}
		return reflect.Append(reflect.Zero(t), item)
	case reflect.Map:
		entries := reflect.MakeMap(t)
		entries.SetMapIndex(reflect.Zero(t.Key()), reflect.Zero(t.Elem()))
		return entries
	default:
		return reflect.Zero(t)
	}
}

// onlyField returns the split JSON tag and the value of the field that is set.
func onlyField(builder reflect.Value) ([]string, reflect.Value) {
	for i := range builder.NumField() {
		field, value := builder.Type().Field(i), builder.Field(i)
		if value.IsZero() {
			continue
		}
		if tag := strings.Split(field.Tag.Get("json"), ","); tag[0] != "" {
			return tag, value
		}
		return onlyField(value)
	}
	return nil, reflect.Value{}
}
