package builder

import (
	"bytes"
	"reflect"
	"slices"
	"strings"

	"github.com/applygen/applygen/apply/internal/document"
	"github.com/applygen/applygen/internal/marker"
	"github.com/applygen/applygen/internal/mergeschema"
)

func (e *encoder) entries(v reflect.Value, s *shape, p place) (written content) {
	if texts, ok := stringMap(v); ok && p.marks == nil {
		if _, reserved := texts[marker.Key]; !reserved {
			return e.stringEntries(texts)
		}
	}
	type entry struct {
		key   string
		value reflect.Value
	}
	all := make([]entry, 0, shortCollection)
	key := reflect.New(s.typ.Key()).Elem()
	for iterator := v.MapRange(); iterator.Next(); {
		key.SetIterKey(iterator)
		text, err := mapKeyText(key)
		if err != nil {
			e.failf("%w", err)
		}
		value := reflect.New(s.elem.typ).Elem()
		value.SetIterValue(iterator)
		all = append(all, entry{text, value})
	}
	for _, m := range p.marks.below() {
		all = append(all, entry{key: m.Step})
	}
	slices.SortStableFunc(all, func(a, b entry) int { return strings.Compare(a.key, b.key) })

	child := e.enter(p, p.topology.IsGranular())
	e.out = append(e.out, '{')
	for i, current := range all {
		if current.key == marker.Key {
			e.failf("the key %q is reserved for tombstones; use an Unset method", current.key)
		}
		e.pushField(current.key)
		if i == 0 || all[i-1].key != current.key {
			child.topology, child.marks = p.topology.Child(current.key), p.marks.child(current.key)
			start := len(e.out)
			e.out = append(document.AppendString(e.out, current.key), ':')
			written |= e.member(start, current.value, s.elem.get(), child, false)
		} else if current.value.IsValid() {
			e.failf("two keys of the map have this spelling; keep one")
		}
		e.pop()
	}
	return e.closeWith('}', written)
}

// stringEntries is entries for labels and their like, without reflection.
func (e *encoder) stringEntries(texts map[string]string) content {
	keys := make([]string, 0, shortCollection)
	for key := range texts {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	e.out = append(e.out, '{')
	for _, key := range keys {
		e.out = append(document.AppendString(e.out, key), ':')
		e.out = append(document.AppendString(e.out, texts[key]), ',')
	}
	return e.closeWith('}', hasValue)
}

func (e *encoder) list(v reflect.Value, s *shape, p place) (written content) {
	associative := p.topology.IsAssociative()
	child := e.enter(p, associative)
	child.topology, child.keys = p.topology.Item(), p.topology.ListKeys()
	var seen map[string]bool
	if associative && (e.namesItems || p.marks != nil || !e.plainlyDistinct(v, s.elem.get(), p.topology)) {
		seen = make(map[string]bool, v.Len())
	}
	e.out = append(e.out, '[')
	for i := range v.Len() {
		e.push(step{index: i})
		if seen != nil {
			e.nameItem(v.Index(i), s.elem.get(), p, seen)
		}
		start := len(e.out)
		written |= e.endMember(start, e.value(v.Index(i), s.elem.get(), child))
		e.pop()
	}
	for _, m := range p.marks.below() {
		start := len(e.out)
		written |= e.endMember(start, e.itemTombstone(m.Step, p.topology, child))
	}
	return e.closeWith(']', written)
}

// shortCollection is a length that fits on the stack, and at which comparing
// every pair of items is quicker than hashing them.
const shortCollection = 8

// plainlyDistinct reports whether a short keyed list is sure to pass nameItem,
// because no item lacks a key that it needs and the first key never repeats.
func (e *encoder) plainlyDistinct(list reflect.Value, item *shape, t *mergeschema.Type) bool {
	if list.Len() > shortCollection || item.kind != kindBuilder || len(t.ListKeys()) == 0 {
		return false
	}
	for position, key := range t.ListKeys() {
		f := item.byName[key]
		if f == nil || !f.word.isScalar() {
			return false
		}
		// The spare end of the output holds the values for a moment.
		var values [shortCollection][]byte
		spare := e.out[len(e.out):]
		for i := range list.Len() {
			r := recordOf(list.Index(i))
			if f.word.isNil(r) {
				if declared := t.Item().Child(key); position == 0 || declared == nil || !declared.OptionalKey {
					return false
				}
			} else if position == 0 {
				values[i] = f.word.appendScalar(spare, r)
				spare = values[i][len(values[i]):]
				if slices.ContainsFunc(values[:i], func(earlier []byte) bool { return bytes.Equal(earlier, values[i]) }) {
					return false
				}
			}
		}
	}
	return true
}

// nameItem checks an item's identity and makes it the last step of the path.
func (e *encoder) nameItem(item reflect.Value, s *shape, list place, seen map[string]bool) {
	if isUnset(item) && s.kind == kindPointer {
		return // reported when the item is written
	}
	id, err := identity(item, s, list.topology)
	if err != nil {
		e.failf("%w", err)
		return
	}
	last := &e.path[len(e.path)-1]
	last.prefix, last.text = itemPrefix(list.topology), id
	if seen[id] {
		e.failf("the item is repeated; keep one, or edit it in place")
	} else if list.marks.child(id) != nil {
		e.failf("the item stands beside its tombstone; keep one")
	}
	seen[id] = true
}
