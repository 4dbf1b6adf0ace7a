package builder

import (
	"reflect"
	"slices"

	"github.com/applygen/applygen/internal/marker"
	"github.com/applygen/applygen/internal/schema"
)

// part is all that is said of one place: a value, and the marks that an ancestor
// holds for it. An unstructured value has its tombstones and nulls inline instead.
type part struct {
	// value is addressable, or the zero Value for a map's missing entry.
	value reflect.Value
	shape *shape
	marks *mark
}

func partOf(v reflect.Value) part { return part{value: addressable(v), shape: shapeOf(v.Type())} }

func (p part) isInterface() bool { return p.value.Kind() == reflect.Interface }

func (p part) isSilent() bool {
	return p.marks == nil && isUnset(p.value) && !p.isInterface()
}

func (p part) isNull() bool {
	return p.marks.verb() == verbNull || p.isInterface() && p.value.IsNil()
}

func (p part) isTombstone() bool { return p.marks.verb() == verbUnset || p.inlineMarker() != nil }

func (p part) inlineMarker() map[string]any {
	if p.isInterface() {
		if object, _ := p.value.Interface().(map[string]any); object[marker.Key] != nil {
			return object
		}
	}
	return nil
}

// content looks through pointers and into unstructured lists and objects. It has
// a value even where there are only marks. The result may be a copy.
func (p part) content() part {
	v, s := p.shape.follow(p.value)
	if !v.IsValid() {
		v = reflect.New(s.typ).Elem()
	} else if v.Kind() == reflect.Interface {
		switch v.Interface().(type) {
		case map[string]any, []any:
			return partOf(v.Elem())
		}
	}
	return part{v, s, p.marks}
}

// setContent is the inverse of content.
func (p *part) setContent(content part) {
	if !p.value.IsValid() {
		p.value = reflect.New(p.shape.typ).Elem()
	}
	if p.marks = content.marks; p.marks != nil && content.shape.kind != kindBuilder && content.value.Len() == 0 {
		p.value.SetZero() // as setters leave a collection that has only tombstones
	} else {
		v, _ := p.shape.ensure(p.value)
		v.Set(content.value)
	}
}

func (p part) isObject() bool { return p.shape.kind == kindBuilder || p.shape.kind == kindMap }

// members yields what is said in the content of a struct or map.
func (p part) members(yield func(name string, member part) bool) {
	if p.shape.kind == kindMap {
		for key, value := range p.value.Seq2() {
			name, _ := mapKeyText(key) // it was validated
			if !yield(name, part{addressable(value), p.shape.elem.get(), p.marks.child(name)}) {
				return
			}
		}
		for name := range p.marks.below {
			if member := p.member(name); !member.value.IsValid() && !yield(name, member) {
				return
			}
		}
		return
	}
	r := recordOf(p.value)
	isMarked := p.marks != nil || p.shape.mayHaveMarks(r)
	for i := p.shape.nextField(r, 0, isMarked); i < len(p.shape.fields); i = p.shape.nextField(r, i+1, isMarked) {
		f := p.shape.fields[i]
		if member := p.field(f); !member.isSilent() && !yield(f.Name, member) {
			return
		}
	}
}

func (p part) field(f *field) part {
	return part{fieldAt(p.value, f.Index), f.shape.get(), f.marks(recordOf(p.value), p.shape, p.marks)}
}

// member is silent for a name that the struct lacks.
func (p part) member(name string) part {
	if p.shape.kind == kindBuilder {
		if f := p.shape.byName[name]; f != nil {
			return p.field(f)
		}
		return part{}
	}
	member := part{shape: p.shape.elem.get(), marks: p.marks.child(name)}
	if key, err := parseMapKey(name, p.shape.typ.Key()); err == nil {
		if value := p.value.MapIndex(key); value.IsValid() {
			member.value = addressable(value)
		}
	}
	return member
}

// setMember replaces all that the content of a struct or map says of a member.
func (p *part) setMember(name string, member part) error {
	if p.shape.kind == kindMap {
		key, err := parseMapKey(name, p.shape.typ.Key())
		if err != nil {
			return err
		}
		if p.value.IsNil() {
			p.value.Set(reflect.MakeMap(p.shape.typ))
		}
		if member.marks.verb() != verbNone {
			member.value = reflect.Value{}
		}
		p.value.SetMapIndex(key, member.value)
		p.marks = p.marks.with(name, member.marks)
		return nil
	}
	f := p.shape.byName[name]
	if v := ensureFieldAt(p.value, f.Index); !member.value.IsValid() {
		v.SetZero()
	} else {
		v.Set(member.value)
	}
	if f.state == nil {
		p.marks = p.marks.with(name, member.marks)
	} else if marksAt(p.value, f.state).child(name) != member.marks {
		state := stateAt(p.value, f.state)
		state.Marks = state.Marks.with(name, member.marks)
	}
	return nil
}

func (p part) item(i int) part { return part{value: p.value.Index(i), shape: p.shape.elem.get()} }

// appendIdentity names an item of a set or keyed list, or the item that it is the marker for.
func (p part) appendIdentity(out []byte, list *schema.Type) ([]byte, error) {
	if tombstone := p.inlineMarker(); tombstone != nil && len(list.ListKeys()) == 0 {
		id, err := list.Identity(tombstone[marker.SetValue])
		return append(out, id...), err
	}
	return appendIdentity(out, recordOf(p.value), p.shape, list, false)
}

// isSet reports whether a server would be sent a value other than null.
func (p part) isSet(t *schema.Type) bool { return !p.isNull() && p.says(t, nil) == hasValue }

// says returns hasValue if there is any value, or else hasTombstone if there is
// any of those. Keys only address an item that has nothing else but tombstones.
func (p part) says(t *schema.Type, keys []string) (said content) {
	switch {
	case p.isSilent():
		return 0
	case p.isTombstone():
		return hasTombstone
	case p.isNull():
		return hasValue
	}
	switch p = p.content(); {
	case p.isObject():
		for name, member := range p.members {
			if !slices.Contains(keys, name) {
				if said |= member.says(t.Child(name), nil); said&hasValue != 0 {
					return hasValue
				}
			}
		}
	case p.shape.kind == kindList:
		for i := range p.value.Len() {
			if said |= p.item(i).says(t.Item(), t.ListKeys()); said&hasValue != 0 {
				return hasValue
			}
		}
		if p.marks != nil {
			return hasTombstone
		}
	}
	if said == 0 {
		return hasValue
	}
	return said
}

// isEmpty reports whether the content of a list or object says nothing.
func (p part) isEmpty() bool {
	if !p.isObject() {
		return p.marks == nil && p.value.Len() == 0
	}
	for range p.members {
		return false
	}
	return true
}
