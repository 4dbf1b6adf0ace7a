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
	// The slot's marks are in state, at the end of steps. The state is nil
	// inside a list item that has no State.
	state *State
	steps []string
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

func (s slot) marks() *mark {
	if s.state == nil {
		return nil
	}
	m := s.state.Marks
	for _, step := range s.steps {
		m = m.child(step)
	}
	return m
}

func (s slot) setMarks(m *mark) {
	if m != s.marks() {
		s.state.Marks = s.state.Marks.withAt(s.steps, m)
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
	child := slot{value: ensureFieldAt(v, f.Index), shape: f.shape.get(), topology: parent.childTopology(s.topology, f)}
	if f.state != nil {
		child.state, child.steps = stateAt(v, f.state), f.steps
	} else {
		child.state, child.steps = s.state, append(slices.Clip(s.steps), f.Name)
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
	if marks == nil || marks.Verb != verbNone {
		s.setMarks(nil)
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
	clipIfTaken(v)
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
	if source, ok := from.Interface().(map[string]string); ok && into.Type() == from.Type() {
		maps.Copy(into.Interface().(map[string]string), source)
		return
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

// fewElements is the size up to which a tombstone or an edit's new item always gives
// a builder a collection of its own. A larger one is copied only if it must be.
const fewElements = 64

func (s slot) unsetKeys(keys ...reflect.Value) {
	old, collection := s.shape.follow(s.value)
	if old.IsValid() && (old.Len() <= fewElements || slices.ContainsFunc(keys, func(key reflect.Value) bool { return old.MapIndex(key).IsValid() })) {
		rest := reflect.MakeMapWithSize(collection.typ, old.Len())
		mergeEntries(rest, old)
		for _, key := range keys {
			rest.SetMapIndex(key, reflect.Value{})
		}
		s.shrink(rest)
	}
	for _, key := range keys {
		if text, err := mapKeyText(key); err != nil {
			s.fail(err)
		} else {
			s.setMarks(s.marks().with(text, &mark{Verb: verbUnset}))
		}
	}
}

// find returns the indexes of the items that have an identity. It must look at
// every item, since anybody may have assigned to the list or to a key.
func (s slot) find(v reflect.Value, id string) (found []int) {
	list, text := itemsOf(v), []byte(nil)
	sampler := samplerFor(list.shape, s.topology)
	var wanted scalar
	sampled := sampler.exists() && list.length > fewElements
	if sampled {
		item, err := newItem(list.shape, id)
		wanted, sampled = sampler.of(recordOf(item))
		sampled = sampled && err == nil
	}
	for i := 0; ; i++ {
		if sampled {
			i = sampler.next(list, i, wanted)
		}
		if i == list.length {
			return found
		}
		var err error
		if text, err = appendIdentity(text[:0], list.at(i), list.shape, s.topology, false); err == nil && string(text) == id {
			found = append(found, i)
		}
	}
}

// newItem returns an item that has only its keys.
func newItem(s *shape, id string) (reflect.Value, error) {
	item := reflect.New(s.typ)
	return item.Elem(), json.Unmarshal([]byte(id), item.Interface())
}

func (s slot) unsetItem(id string) {
	if old, _ := s.shape.follow(s.value); old.IsValid() {
		if found := s.find(old, id); len(found) > 0 || old.Len() <= fewElements {
			s.shrink(without(old, found))
		}
	}
	s.setMarks(s.marks().with(id, &mark{Verb: verbUnset}))
}

// without returns a new list that lacks the items with these sorted indexes.
func without(list reflect.Value, indexes []int) reflect.Value {
	rest, start := reflect.MakeSlice(list.Type(), 0, list.Len()), 0
	for _, i := range indexes {
		rest, start = reflect.AppendSlice(rest, list.Slice(start, i)), i+1
	}
	return reflect.AppendSlice(rest, list.Slice(start, list.Len()))
}

// IsTaken reports whether a copy of a builder has appended to a list that they share,
// given a pointer to the first element of the list's spare capacity.
func IsTaken(spare any) bool { return !reflect.ValueOf(spare).Elem().IsZero() }

// clipIfTaken keeps an append from overwriting what a copy of the builder appended.
func clipIfTaken(list reflect.Value) {
	if length := list.Len(); length < list.Cap() && IsTaken(list.Slice(length, length+1).Index(0).Addr().Interface()) {
		list.SetCap(length)
	}
}

// item finds the item with an identity, or appends one that has only its keys.
func (s slot) item(id string) (slot, error) {
	v, list := s.open()
	found := slot{shape: list.elem.get(), topology: s.topology.Item()}
	if indexes := s.find(v, id); len(indexes) > 0 {
		found.value = v.Index(indexes[0])
		return found, nil
	}
	created, err := newItem(found.shape, id)
	if err != nil {
		return found, err
	}
	s.setMarks(s.marks().with(id, nil))
	if clipIfTaken(v); v.Len() <= fewElements {
		v.SetCap(v.Len())
	}
	v.Set(reflect.Append(v, created))
	found.value = v.Index(v.Len() - 1)
	return found, nil
}
