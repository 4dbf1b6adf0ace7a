package builder

import (
	"errors"
	"reflect"
	"strings"
)

// The functions in this file carry out generated methods. Each takes a pointer
// to a builder and the JSON names that lead to a field, joined by commas.

// Lift removes the marks of a field that was just assigned.
func (s *State) Lift(path string) {
	if s.Marks != nil {
		s.Marks = s.Marks.withAt(strings.Split(path, pathSeparator), nil)
	}
}

// Set stores a pointer in a field.
func Set(b any, path string, pointer any) {
	s := locate(b, path)
	s.value.Set(reflect.ValueOf(pointer))
	if v, target := s.shape.follow(s.value); v.IsValid() && (target.kind == kindList || target.kind == kindMap) {
		s.lift(v)
	} else {
		s.setMarks(nil)
	}
}

// Add appends a slice to a list, or merges a map into a map.
func Add(b any, path string, elements any) {
	if v := reflect.ValueOf(elements); v.Len() > 0 {
		locate(b, path).add(v)
	}
}

// LiftKeys removes the tombstones that entries contradict, after they were added to a map.
func LiftKeys(state *State, path string, entries map[string]string) {
	steps := strings.Split(path, pathSeparator)
	for key := range entries {
		state.Marks = state.Marks.withAt(append(steps, key), nil)
	}
}

// LiftElements removes the tombstones that a slice or map contradicts, after its elements
// were put in a field of the builder whose pointer type and State are given.
func LiftElements(state *State, b reflect.Type, path string, elements any, hadNil bool) {
	// The slot gets a copy of the State, so that the builder may stay on the stack.
	s := slot{topology: shapeOf(b).target().topology, state: &State{state.Marks}, steps: strings.Split(path, pathSeparator)}
	for _, name := range s.steps {
		s.topology = s.topology.Child(name)
	}
	// A builder on the way, such as metadata, now has a value, so this withdraws its verb.
	s.state.Marks = s.state.Marks.withAt(s.steps, s.marks())
	s.lift(reflect.Indirect(reflect.ValueOf(elements)))
	if hadNil {
		s.fail(errNilElement)
	}
	*state = *s.state
}

// Replace makes a list or map hold the given elements and no tombstones.
func Replace(b any, path string, elements any) {
	s := locate(b, path)
	s.value.SetZero()
	s.setMarks(nil)
	s.add(reflect.ValueOf(elements))
}

// Child returns a pointer to the builder in a field, or with keys to that of an
// item. It creates the builder if need be.
func Child(b any, path string, keys []any) reflect.Value {
	s := locate(b, path)
	if len(keys) == 0 {
		v, _ := s.open()
		return v.Addr()
	}
	id, err := identityOf(keys, s.itemShape(), s.topology)
	if err == nil {
		var found slot
		if found, err = s.item(id); err == nil {
			return found.value.Addr()
		}
	}
	s.fail(err)
	return reflect.New(s.itemShape().typ)
}

// Edit calls a function with the result of Child.
func Edit(b any, path string, edit any, keys []any) {
	if function := reflect.ValueOf(edit); function.IsNil() {
		locate(b, path).fail(errors.New("the function given to an Edit method is nil; pass one, or leave out the call"))
	} else {
		function.Call([]reflect.Value{Child(b, path, keys)})
	}
}

func (s slot) itemShape() *shape { return s.shape.target().elem.get().target() }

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
