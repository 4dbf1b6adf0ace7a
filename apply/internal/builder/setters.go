package builder

import (
	"errors"
	"reflect"
	"strings"
)

// The functions in this file carry out generated methods. Each takes a pointer
// to a builder and the JSON names that lead to a field, joined by commas.

// Lift removes the marks of a field that was just assigned.
func (s *State) Lift(name string) { s.Marks = s.Marks.with(name, nil) }

// Set stores a pointer in a field.
func Set(b any, path string, pointer any) {
	if s, ok := locateUnmarked(b, path); ok {
		s.value.Set(reflect.ValueOf(pointer))
		return
	}
	s := locate(b, path)
	s.value.Set(reflect.ValueOf(pointer))
	if v, target := s.shape.follow(s.value); v.IsValid() && (target.kind == kindList || target.kind == kindMap) {
		s.open()
		s.lift(v)
	} else {
		s.setMarks(nil)
	}
}

// Add appends a slice to a list, or merges a map into a map.
func Add(b any, path string, elements any) {
	v := reflect.ValueOf(elements)
	if v.Len() == 0 {
		return
	}
	// Only a list can have a fault to record.
	if v.Kind() == reflect.Map {
		if s, ok := locateUnmarked(b, path); ok {
			s.add(v)
			return
		}
	}
	locate(b, path).add(v)
}

// Appended removes the tombstones that a slice contradicts, after its elements
// were appended to a list.
func Appended(b any, path string, elements any) {
	if v := reflect.ValueOf(elements); v.Len() > 0 {
		s := locate(b, path)
		s.open()
		s.lift(v)
	}
}

// Replace makes a list or map hold the given elements and no tombstones.
func Replace(b any, path string, elements any) {
	s := locate(b, path)
	s.value.SetZero()
	s.setMarks(nil)
	s.add(reflect.ValueOf(elements))
}

// Child returns the builder in a field, which it creates if need be.
func Child(b any, path string) any {
	v, _ := locate(b, path).open()
	return v.Addr().Interface()
}

// Item returns the builder of a keyed item, which it creates if need be.
func Item(b any, path string, keys []any) any {
	s := locate(b, path)
	item := s.itemShape()
	id, err := identityOf(keys, item, s.topology)
	if err == nil {
		var found slot
		if found, err = s.item(id); err == nil {
			return found.value.Addr().Interface()
		}
	}
	s.fail(err)
	return reflect.New(item.typ).Interface()
}

func (s slot) itemShape() *shape { return s.shape.target().elem.get().target() }

// NilEdit keeps the fault that a field was to be edited by a nil function.
func NilEdit(b any, path string) {
	locate(b, path).fail(errors.New("the function given to an Edit method is nil; pass one, or leave out the call"))
}

// Null makes a field null.
func Null(b any, path string) { locate(b, path).say(verbNull) }

// Unset gives a field a tombstone.
func Unset(b any, path string) { locate(b, path).say(verbUnset) }

// UnsetKeys gives a tombstone to the map entry for each key in a slice.
func UnsetKeys(b any, path string, keys any) {
	slice := reflect.ValueOf(keys)
	values := make([]reflect.Value, slice.Len())
	for i := range values {
		values[i] = slice.Index(i)
	}
	if len(values) > 0 {
		locate(b, path).unsetKeys(values...)
	}
}

// UnsetItem gives a tombstone to the item of a set or keyed list.
func UnsetItem(b any, path string, keys []any) {
	s := locate(b, path)
	if id, err := identityOf(keys, s.itemShape(), s.topology); err != nil {
		s.fail(err)
	} else {
		s.unsetItem(id)
	}
}

// Get returns a string field, or nil. It creates nothing.
func Get(b any, path string) *string {
	text, _ := lookup(reflect.ValueOf(b), shapeOf(reflect.TypeOf(b)), path).(*string)
	return text
}

// lookup returns the value of a field, or nil if there is none.
func lookup(v reflect.Value, s *shape, path string) any {
	for name := range strings.SplitSeq(path, pathSeparator) {
		v, s = s.follow(v)
		f := s.byName[name]
		if f == nil || !v.IsValid() {
			return nil
		}
		v, s = fieldAt(v, f.Index), f.shape.get()
	}
	if !v.IsValid() {
		return nil
	}
	return v.Interface()
}
