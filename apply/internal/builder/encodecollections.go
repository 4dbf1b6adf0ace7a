package builder

import (
	"reflect"
	"slices"
	"strings"

	"github.com/applygen/applygen/internal/jsontext"
	"github.com/applygen/applygen/internal/marker"
)

func (e *encoder) entries(v reflect.Value, s *shape, p place) (written content) {
	type entry struct {
		key   string
		value reflect.Value
	}
	all := make([]entry, 0, v.Len())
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
			e.out = append(jsontext.AppendString(e.out, current.key), ':')
			written |= e.member(start, current.value, s.elem.get(), child, false)
		} else if current.value.IsValid() {
			e.failf("two keys of the map have this spelling; keep one")
		}
		e.pop()
	}
	return e.closeWith('}', written)
}

func (e *encoder) list(v reflect.Value, s *shape, p place) (written content) {
	associative := p.topology.IsAssociative()
	child := e.enter(p, associative)
	child.topology, child.keys = p.topology.Item(), p.topology.ListKeys()
	var seen map[string]bool
	if associative {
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
