// Package govalue reads a typed or unstructured object as the JSON that it would
// encode to, but only as far as it is asked. Encoding a cached object whole would
// cost more than all the rest of judging it.
package govalue

import (
	"encoding/json"
	"errors"
	"reflect"

	kjson "sigs.k8s.io/json"
)

// Value is a part of an object. The zero Value is absent.
type Value struct {
	// A value that is present is in one of these.
	typed reflect.Value
	plain any
	// IsNull tells null from absent, which only an unstructured object can.
	IsNull bool
	// through is the Go type that the value passes through, if that is known.
	through *lazyPlan
}

// Typed returns the object that a pointer to a Go type points to.
func Typed(obj any) Value {
	return typedValue(reflect.ValueOf(obj), &lazyPlan{typ: reflect.TypeOf(obj)})
}

// Unstructured returns an object that was written from a Go type, which may be nil.
func Unstructured(object map[string]any, through reflect.Type) Value {
	if through == nil {
		return Value{plain: object}
	}
	return Value{plain: object, through: &lazyPlan{typ: through}}
}

func typedValue(v reflect.Value, through *lazyPlan) Value {
	for v.Kind() == reflect.Pointer {
		v = v.Elem()
	}
	switch {
	case v.IsValid() && through.get().opaque:
		return Value{plain: throughJSON(v), through: through}
	case isNil(v):
		return Value{through: through}
	}
	return Value{typed: v, through: through}
}

func isNil(v reflect.Value) bool {
	return (v.Kind() == reflect.Map || v.Kind() == reflect.Slice) && v.IsNil()
}

// unreadable stands for a value that does not encode. It equals nothing.
type unreadable struct{}

func throughJSON(v reflect.Value) (plain any) {
	if v.CanAddr() {
		v = v.Addr()
	}
	var text []byte
	var err error
	if marshaler, ok := v.Interface().(json.Marshaler); ok {
		text, err = marshaler.MarshalJSON()
	} else {
		text, err = json.Marshal(v.Interface())
	}
	if simple, ok := simpleString(text); ok && err == nil {
		return simple
	}
	if err != nil || kjson.UnmarshalCaseSensitivePreserveInts(text, &plain) != nil {
		return unreadable{}
	}
	return plain
}

// simpleString spares quantities and times the decoder.
func simpleString(text []byte) (string, bool) {
	if len(text) < 2 || text[0] != '"' {
		return "", false
	}
	for _, c := range text[1 : len(text)-1] {
		if c == '\\' || c == '"' {
			return "", false
		}
	}
	return string(text[1 : len(text)-1]), true
}

// Exists is false for an absent value and for null.
func (v Value) Exists() bool { return v.typed.IsValid() || v.plain != nil }

// Child returns an object's member.
func (v Value) Child(name string) Value {
	switch v.typed.Kind() {
	case reflect.Struct:
		if f := v.through.get().fields[name]; f != nil {
			if member, err := v.typed.FieldByIndexErr(f.Index); err == nil && !f.Omits(member) {
				return typedValue(member, &f.plan)
			}
		}
	case reflect.Map:
		if member := v.typed.MapIndex(reflect.ValueOf(name).Convert(v.typed.Type().Key())); member.IsValid() {
			return typedValue(member, v.through.get().elem)
		}
	}
	object, _ := v.plain.(map[string]any)
	member, ok := object[name]
	return Value{plain: member, IsNull: ok && member == nil, through: v.through.inside(name)}
}

// Len returns the number of a list's items.
func (v Value) Len() int {
	if v.typed.Kind() == reflect.Slice {
		return v.typed.Len()
	}
	items, _ := v.plain.([]any)
	return len(items)
}

// Item returns a list's item.
func (v Value) Item(i int) Value {
	if v.typed.IsValid() {
		return typedValue(v.typed.Index(i), v.through.get().elem)
	}
	return Value{plain: v.plain.([]any)[i], through: v.through.inside("")}
}

// Text is Plain for a string, without the allocation.
func (v Value) Text() (string, bool) {
	if v.typed.Kind() == reflect.String {
		return v.typed.String(), true
	}
	text, ok := v.plain.(string)
	return text, ok
}

// Plain returns the whole value unstructured. The caller must not change it.
func (v Value) Plain() any {
	switch typed := v.typed; typed.Kind() {
	case reflect.Invalid:
		return v.plain
	case reflect.String:
		return typed.String()
	case reflect.Bool:
		return typed.Bool()
	case reflect.Slice:
		items := make([]any, typed.Len())
		for i := range items {
			items[i] = v.Item(i).Plain()
		}
		return items
	case reflect.Map:
		object := make(map[string]any, typed.Len())
		for entries := typed.MapRange(); entries.Next(); {
			object[entries.Key().String()] = typedValue(entries.Value(), v.through.get().elem).Plain()
		}
		return object
	case reflect.Struct:
		object := map[string]any{}
		for name := range v.through.get().fields {
			if member := v.Child(name); member.Exists() {
				object[name] = member.Plain()
			}
		}
		return object
	default:
		return typed.Int()
	}
}

// Stored returns what an object's member would be after a pass through the Go
// type, which drops zeros and has one spelling for quantities and times. A nil
// member is absent.
func (v Value) Stored(name string, member any) (Value, error) {
	if v.through == nil {
		return Value{}, errors.New("the Go type is not known")
	}
	object := map[string]any{}
	if member != nil {
		object[name] = member
	}
	text, err := json.Marshal(object)
	if err != nil {
		return Value{}, err
	}
	// Strictly, or a type that lacks some fields would hide changes to them.
	fresh := reflect.New(v.through.get().typ)
	unknown, err := kjson.UnmarshalStrict(text, fresh.Interface(), kjson.DisallowUnknownFields)
	return typedValue(fresh, v.through).Child(name), errors.Join(append(unknown, err)...)
}
