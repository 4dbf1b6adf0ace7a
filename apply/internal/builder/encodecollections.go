package builder

import (
	"bytes"
	"errors"
	"hash/maphash"
	"reflect"
	"slices"
	"strings"

	"github.com/applygen/applygen/internal/marker"
	"github.com/applygen/applygen/internal/schema"
)

// entry is a map's entry, or without a value the place of a mark.
type entry struct {
	key   string
	value record
}

// stackEntries puts the entries of a map on the encoder's stack.
func (e *encoder) stackEntries(v reflect.Value, s *shape) {
	if texts, ok := stringMap(v); ok {
		for key, text := range texts {
			e.texts = append(e.texts, text)
			e.stacked = append(e.stacked, entry{key, recordAt(&e.texts[len(e.texts)-1])})
		}
		return
	}
	key := reflect.New(s.typ.Key()).Elem()
	for iterator := v.MapRange(); iterator.Next(); {
		key.SetIterKey(iterator)
		text, err := mapKeyText(key)
		e.check(err)
		value := reflect.New(s.elem.typ).Elem()
		value.SetIterValue(iterator)
		e.stacked = append(e.stacked, entry{text, recordOf(value)})
	}
}

// members writes the entries of a map, beside the fields that an object declares if any.
func (e *encoder) members(r record, s *shape, t *schema.Type, marks *mark, declared map[string]*field) (written content) {
	first := len(e.stacked)
	e.stackEntries(r.value(s), s)
	for key := range marks.below {
		e.stacked = append(e.stacked, entry{key: key})
	}
	entries := e.stacked[first:]
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.key, b.key) })
	for i := range entries {
		current := &entries[i]
		if current.key == marker.Key {
			e.failf("the key %q is reserved for tombstones; use an Unset method", current.key)
		}
		e.push(step{in: t, name: current.key})
		if declared != nil && declared[current.key] != nil {
			e.failf("the schema declares this property, so it cannot be an additional one; use its own method")
		}
		if next := i + 1; next == len(entries) || entries[next].key != current.key {
			written |= e.entry(current, s.elem.get(), t.Child(current.key), marks.child(current.key))
		} else if entries[next].value.isNil() {
			entries[next] = *current
		} else if !current.value.isNil() {
			e.failf("two keys of the map have this spelling; keep one")
		}
		e.pop()
	}
	e.stacked = e.stacked[:first]
	return written
}

func (e *encoder) entry(current *entry, s *shape, t *schema.Type, marks *mark) content {
	start := len(e.out)
	out, err := appendString(e.out, current.key)
	e.check(err)
	e.out = append(out, ':')
	return e.endMember(start, e.member(current.value, s, t, marks))
}

func (e *encoder) list(r record, s *shape, t *schema.Type, marks *mark) (written content) {
	items, itemType, keys := r.items(s), t.Item(), t.ListKeys()
	e.out = append(e.out, '[')
	if t.IsAssociative() {
		e.checkIdentities(items, t, marks)
	}
	for i := range items.length {
		start := len(e.out)
		e.push(items.step(i, t))
		written |= e.endMember(start, e.value(items.at(i), items.shape, itemType, nil, keys))
		e.pop()
	}
	for id := range marks.below {
		start := len(e.out)
		written |= e.endMember(start, e.itemTombstone(id, t))
	}
	return e.closeWith(']', written)
}

// checkIdentities sees that each item has an identity of its own.
func (e *encoder) checkIdentities(items items, t *schema.Type, marks *mark) {
	e.seen.reset(items.length)
	for i := range items.length {
		e.push(items.step(i, t))
		text, err := appendIdentity(e.seen.text, items.at(i), items.shape, t, false)
		switch id := text[len(e.seen.text):]; {
		case err != nil:
			// These are reported where the value is written.
			if !errors.Is(err, errNilElement) && !errors.Is(err, errNotUTF8) {
				e.check(err)
			}
		case !e.seen.add(text):
			e.failf("the item is repeated; keep one, or edit it in place")
		case marks != nil && marks.child(string(id)) != nil:
			e.failf("the item stands beside its tombstone; keep one")
		}
		e.pop()
	}
}

// textSet is a set that allocates nothing once it has grown, unlike a map.
type textSet struct {
	// text holds the members one after another, and slots is a hash table of them.
	text  []byte
	slots []struct{ start, end int }
}

func (s *textSet) reset(members int) {
	s.text, s.slots = s.text[:0], slices.Grow(s.slots[:0], 2*members)[:2*members]
	clear(s.slots)
}

// add takes the set's text with a member appended, and reports whether that is new.
func (s *textSet) add(text []byte) bool {
	start := len(s.text)
	i := int(uint64(uint32(maphash.Bytes(hashSeed, text[start:]))) * uint64(len(s.slots)) >> 32)
	for ; s.slots[i].end != 0; i = (i + 1) % len(s.slots) {
		if bytes.Equal(text[s.slots[i].start:s.slots[i].end], text[start:]) {
			return false
		}
	}
	s.text, s.slots[i].start, s.slots[i].end = text, start, len(text)
	return true
}
