package builder

import (
	"reflect"
	"slices"

	"github.com/applygen/applygen/internal/marker"
)

// part is all that is said of one place: a value, and the marks that an ancestor
// holds for it. An unstructured value has its tombstones and nulls inline instead.
type part struct {
	// at is nil for a map's missing entry, and for a field behind a nil embedded pointer.
	at    record
	site  *site
	marks *mark
}

func (p part) value() reflect.Value { return p.at.value(p.site.declared) }

func (p part) isInterface() bool { return !p.at.isNil() && p.site.declared.form == reflect.Interface }

func (p part) isSilent() bool {
	return p.marks == nil && (p.at.isNil() || p.site.declared.isWord() && p.at.pointee().isNil())
}

func (p part) isNull() bool {
	return p.marks.verb() == verbNull || p.isInterface() && p.at.pointee().isNil()
}

func (p part) isTombstone() bool {
	return p.marks.verb() == verbUnset || p.isInterface() && p.inlineMarker() != nil
}

// inlineMarker needs an interface.
func (p part) inlineMarker() map[string]any {
	if object, _ := p.value().Interface().(map[string]any); object[marker.Key] != nil {
		return object
	}
	return nil
}

// body is what a part has behind its pointers, or in its interface.
type body struct {
	*site
	at    record
	marks *mark
}

func (b body) value() reflect.Value { return b.at.value(b.shape) }

// body has a value even where there are only marks. The result may be a copy.
func (p part) body() body {
	b := body{p.site, p.site.target(p.at), p.marks}
	if b.at.isNil() {
		b.at = newRecord(b.shape)
	} else if b.form == reflect.Interface {
		switch v := b.value(); v.Interface().(type) {
		case map[string]any, []any:
			return body{site: b.as(v.Elem().Type()), at: recordOf(addressable(v.Elem()))}
		}
	}
	return b
}

// setBody is the inverse of body.
func (p *part) setBody(b body) {
	if p.at.isNil() {
		p.at = newRecord(p.site.declared)
	}
	if p.marks = b.marks; p.marks != nil && b.kind != kindBuilder && b.value().Len() == 0 {
		p.value().SetZero() // as setters leave a collection that has only tombstones
	} else if p.site.target(p.at) != b.at {
		v, _ := p.site.declared.ensure(p.value())
		v.Set(b.value())
	}
}

func (b body) isObject() bool { return b.kind == kindBuilder || b.kind == kindMap }

// memberName names a map's entry, or a builder's field.
type memberName struct {
	text string
	// field is nil for an entry, and for a name that the builder lacks.
	field *field
}

func (b body) named(text string) memberName { return memberName{text, b.byName[text]} }

// members yields what is said in a builder or map.
func (b body) members(yield func(memberName, part) bool) {
	if b.kind == kindMap {
		b.entries(yield)
		return
	}
	isMarked := b.marks != nil || b.mayHaveMarks(b.at)
	for i := b.nextField(b.at, 0, isMarked); i < len(b.fields); i = b.nextField(b.at, i+1, isMarked) {
		f := b.fields[i]
		if member := b.field(f); !member.isSilent() && !yield(memberName{f.Name, f}, member) {
			return
		}
	}
}

func (b body) entries(yield func(memberName, part) bool) {
	for iterator := b.value().MapRange(); iterator.Next(); {
		text, _ := mapKeyText(iterator.Key()) // it was validated
		if !yield(memberName{text: text}, part{recordOf(addressable(iterator.Value())), b.entry(text), b.marks.child(text)}) {
			return
		}
	}
	for text := range b.marks.below {
		if member := b.member(memberName{text: text}); member.at.isNil() && !yield(memberName{text: text}, member) {
			return
		}
	}
}

func (b body) field(f *field) part {
	p := part{site: b.child(f.position), marks: f.marks(b.at, b.shape, b.marks)}
	if f.word.known {
		p.at = f.word.at(b.at)
	} else if v := fieldAt(b.value(), f.Index); v.IsValid() {
		p.at = recordOf(v)
	}
	return p
}

// member is silent for a name that the builder lacks.
func (b body) member(name memberName) part {
	if name.field != nil {
		return b.field(name.field)
	} else if b.kind == kindBuilder {
		return part{}
	}
	member := part{site: b.entry(name.text), marks: b.marks.child(name.text)}
	if key, err := parseMapKey(name.text, b.typ.Key()); err == nil {
		if value := b.value().MapIndex(key); value.IsValid() {
			member.at = recordOf(addressable(value))
		}
	}
	return member
}

// setMember replaces all that a builder or map says of a member.
func (b *body) setMember(name memberName, member part) error {
	if b.kind == kindMap {
		return b.setEntry(name.text, member)
	}
	f, old := name.field, b.field(name.field)
	if member.at != old.at {
		if v := ensureFieldAt(b.value(), f.Index); member.at.isNil() {
			v.SetZero()
		} else {
			v.Set(member.value())
		}
	}
	if f.state == nil {
		b.marks = b.marks.with(f.Name, member.marks)
	} else if old.marks != member.marks {
		state := stateAt(b.value(), f.state)
		state.Marks = state.Marks.with(f.Name, member.marks)
	}
	return nil
}

func (b *body) setEntry(text string, member part) error {
	key, err := parseMapKey(text, b.typ.Key())
	if err != nil {
		return err
	}
	entries := b.value()
	if entries.IsNil() {
		entries.Set(reflect.MakeMap(b.typ))
	}
	var value reflect.Value
	if member.marks.verb() == verbNone && !member.at.isNil() {
		value = member.value()
	}
	entries.SetMapIndex(key, value)
	b.marks = b.marks.with(text, member.marks)
	return nil
}

func (b body) items() items { return b.at.items(b.shape) }

func (b body) item(i int) part { return part{at: b.items().at(i), site: b.child(0)} }

// appendIdentity names an item of a set or keyed list, or the item that it is the marker for.
func (p part) appendIdentity(out []byte, list *site) ([]byte, error) {
	if len(list.keys) == 0 && p.isTombstone() {
		id, err := list.topology.Identity(p.inlineMarker()[marker.SetValue])
		return append(out, id...), err
	}
	return appendIdentity(out, p.at, p.site.declared, list.topology, false)
}

// isSet reports whether a server would be sent a value other than null.
func (p part) isSet() bool { return !p.isNull() && p.says(nil) == hasValue }

// says returns hasValue if there is any value, or else hasTombstone if there is
// any of those. Keys only address an item that has nothing else but tombstones.
func (p part) says(keys []string) (said content) {
	switch {
	case p.isSilent():
		return 0
	case p.isTombstone():
		return hasTombstone
	case p.isNull():
		return hasValue
	}
	switch b := p.body(); {
	case b.isObject():
		for name, member := range b.members {
			if !slices.Contains(keys, name.text) {
				if said |= member.says(nil); said&hasValue != 0 {
					return hasValue
				}
			}
		}
	case b.kind == kindList:
		for i := range b.items().length {
			if said |= b.item(i).says(b.keys); said&hasValue != 0 {
				return hasValue
			}
		}
		if b.marks != nil {
			return hasTombstone
		}
	}
	if said == 0 {
		return hasValue
	}
	return said
}

// isEmpty reports whether a list or object says nothing.
func (b body) isEmpty() bool {
	if !b.isObject() {
		return b.marks == nil && b.items().length == 0
	}
	for range b.members {
		return false
	}
	return true
}
