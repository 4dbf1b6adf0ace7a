package builder

import (
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/applygen/applygen/internal/schema"
)

// slot is a settable value inside a builder, with the place of its marks.
type slot struct {
	value    reflect.Value
	shape    *shape
	topology *schema.Type
	// The slot's marks are in state, below parents and then name. The state
	// is nil inside a list item that has no State.
	state   *State
	parents []string
	name    string
}

// pathSeparator joins JSON names in the paths that generated code passes. A
// struct tag cannot put it in a name.
const pathSeparator = ","

func rootSlot(b any) slot {
	v := reflect.ValueOf(b).Elem()
	s := shapeOf(v.Type())
	return slot{value: v, shape: s, topology: s.topology}
}

// locate finds a field, creating the builders on the way to it.
func locate(b any, path string) slot {
	s := rootSlot(b)
	for name := range strings.SplitSeq(path, pathSeparator) {
		s = s.field(name)
	}
	return s
}

// locateUnmarked is a shortcut for locate that fails if it meets any marks. The
// slot that it returns cannot take marks either.
func locateUnmarked(b any, path string) (slot, bool) {
	v := reflect.ValueOf(b).Elem()
	for s := shapeOf(v.Type()); !s.hasMarks(recordOf(v)); v, s = s.ensure(v) {
		name, rest, more := strings.Cut(path, pathSeparator)
		f := s.byName[name]
		if v, s, path = ensureFieldAt(v, f.Index), f.shape.get(), rest; !more {
			return slot{value: v, shape: s}, true
		}
	}
	return slot{}, false
}

func (s slot) steps() []string { return append(slices.Clip(s.parents), s.name) }

func (s slot) marks() *mark {
	if s.state == nil {
		return nil
	}
	m := s.state.Marks
	for _, parent := range s.parents {
		m = m.child(parent)
	}
	return m.child(s.name)
}

func (s slot) setMarks(m *mark) {
	if m != s.marks() {
		s.state.Marks = s.state.Marks.withAt(s.steps(), m)
	}
}

// open makes the slot hold a value, which lifts its tombstone or null.
func (s slot) open() (reflect.Value, *shape) {
	if s.marks().verb() != verbNone {
		s.setMarks(nil)
	}
	return s.shape.ensure(s.value)
}

func (s slot) field(name string) slot {
	v, parent := s.open()
	f := parent.byName[name]
	child := slot{value: ensureFieldAt(v, f.Index), shape: f.shape.get(), topology: parent.childTopology(s.topology, f), name: name}
	if f.state != nil {
		child.state = stateAt(v, f.state)
	} else {
		child.state, child.parents = s.state, s.steps()
	}
	return child
}

// say replaces everything in the slot with a tombstone or null.
func (s slot) say(v verb) {
	s.value.SetZero()
	s.setMarks(&mark{Verb: v})
}

// fail keeps a fault until the builder is used, since setters return no error.
func (s slot) fail(err error) {
	s.setMarks(&mark{Fault: err.Error(), Below: cmp.Or(s.marks(), &mark{}).Below})
}

// lift removes the tombstones that the elements of a list or map contradict.
func (s slot) lift(elements reflect.Value) {
	marks := s.marks()
	if marks == nil {
		return
	}
	// An element that cannot be named is reported when the builder is used.
	if elements.Kind() == reflect.Map {
		for _, key := range elements.MapKeys() {
			if text, err := mapKeyText(key); err == nil {
				marks = marks.with(text, nil)
			}
		}
	} else {
		list := itemsOf(elements)
		for i := range list.length {
			if id, err := appendIdentity(nil, list.at(i), list.shape, s.topology, false); err == nil {
				marks = marks.with(string(id), nil)
			}
		}
	}
	s.setMarks(marks)
}

func itemsOf(list reflect.Value) items {
	return recordOf(addressable(list)).items(shapeOf(list.Type()))
}

// add appends to a list or merges into a map. A list of builders takes them
// by pointer and keeps copies.
func (s slot) add(elements reflect.Value) {
	v, collection := s.open()
	s.lift(elements)
	if collection.typ.Kind() == reflect.Map {
		if v.IsNil() {
			v.Set(reflect.MakeMapWithSize(collection.typ, elements.Len()))
		}
		mergeEntries(v, elements)
		return
	}
	if v.IsNil() {
		v.Set(reflect.MakeSlice(collection.typ, 0, elements.Len()))
	}
	if elements.Type().Elem() == collection.typ.Elem() {
		v.Set(reflect.AppendSlice(v, elements))
		return
	}
	v.Grow(elements.Len())
	for i := range elements.Len() {
		if element := elements.Index(i); element.IsNil() {
			s.fail(errNilElement)
		} else {
			v.SetLen(v.Len() + 1)
			v.Index(v.Len() - 1).Set(element.Elem())
		}
	}
}

func mergeEntries(into, from reflect.Value) {
	if target, ok := stringMap(into); ok {
		if source, ok := stringMap(from); ok {
			maps.Copy(target, source)
			return
		}
	}
	key, value := reflect.New(from.Type().Key()).Elem(), reflect.New(from.Type().Elem()).Elem()
	for iterator := from.MapRange(); iterator.Next(); {
		key.SetIterKey(iterator)
		value.SetIterValue(iterator)
		into.SetMapIndex(key, value)
	}
}

// shrink stores what is left of a collection. It replaces the collection,
// which copies of the builder and the caller of a setter may still share.
func (s slot) shrink(rest reflect.Value) {
	s.value.SetZero()
	if rest.Len() > 0 {
		v, _ := s.shape.ensure(s.value)
		v.Set(rest)
	}
}

func (s slot) unsetKeys(keys ...reflect.Value) {
	old, collection := s.shape.follow(s.value)
	rest := reflect.MakeMap(collection.typ)
	if old.IsValid() {
		mergeEntries(rest, old)
	}
	for _, key := range keys {
		if text, err := mapKeyText(key); err != nil {
			s.fail(err)
		} else {
			rest.SetMapIndex(key, reflect.Value{})
			s.setMarks(s.marks().with(text, &mark{Verb: verbUnset}))
		}
	}
	s.shrink(rest)
}

// find returns the index of the first item from start on that has an identity, or -1.
func (s slot) find(list items, start int, id string) int {
	var text []byte
	for i := start; i < list.length; i++ {
		var err error
		if text, err = appendIdentity(text[:0], list.at(i), list.shape, s.topology, false); err == nil && string(text) == id {
			return i
		}
	}
	return -1
}

func (s slot) unsetItem(id string) {
	if old, list := s.shape.follow(s.value); old.IsValid() {
		rest, start := reflect.MakeSlice(list.typ, 0, old.Len()), 0
		for i := s.find(itemsOf(old), 0, id); i >= 0; i = s.find(itemsOf(old), start, id) {
			rest, start = reflect.AppendSlice(rest, old.Slice(start, i)), i+1
		}
		s.shrink(reflect.AppendSlice(rest, old.Slice(start, old.Len())))
	}
	s.setMarks(s.marks().with(id, &mark{Verb: verbUnset}))
}

// item finds the item with an identity, or appends one that has only its keys.
func (s slot) item(id string) (slot, error) {
	v, list := s.open()
	found := slot{shape: list.elem.get(), topology: s.topology.Item()}
	if i := s.find(itemsOf(v), 0, id); i >= 0 {
		found.value = v.Index(i)
		return found, nil
	}
	created := reflect.New(found.shape.typ)
	if err := json.Unmarshal([]byte(id), created.Interface()); err != nil {
		return found, err
	}
	s.setMarks(s.marks().with(id, nil))
	// A copy of the builder may be using the spare capacity.
	v.Set(reflect.Append(v.Slice3(0, v.Len(), v.Len()), created.Elem()))
	found.value = v.Index(v.Len() - 1)
	return found, nil
}
