package builder

import (
	"maps"
	"reflect"
	"slices"

	"github.com/applygen/applygen/apply/internal/document"
	"github.com/applygen/applygen/internal/jsontext"
	"github.com/applygen/applygen/internal/marker"
	"github.com/applygen/applygen/internal/schema"
)

// An object that preserves unknown fields beside declared ones keeps them in a
// map[string]any. To setters and copies that is a field like any other. In a
// manifest its entries are members of the object itself.

// undeclared writes the entries of that map, for an object of shape s and type t.
func (e *encoder) undeclared(v reflect.Value, s *shape, t *schema.Type, p place) (written content) {
	entries, marks := v.Interface().(map[string]any), p.marks
	names := slices.Collect(maps.Keys(entries))
	for _, m := range marks.below() {
		names = append(names, m.Step)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		e.pushField(name)
		if s.byName[name] != nil {
			e.failf("the schema declares this property, so it cannot be an additional one; use its own method")
		} else if name == marker.Key {
			e.failf("the key %q is reserved for tombstones; use an Unset method", name)
		}
		p.topology, p.marks = t.Child(name), marks.child(name)
		start := len(e.out)
		e.out = append(jsontext.AppendString(e.out, name), ':')
		written |= e.member(start, v.MapIndex(reflect.ValueOf(name)), s.undeclared.shape.get().elem.get(), p, false)
		e.pop()
	}
	return written
}

// undeclared fills that map, and returns the node without the members it took.
func (d *decoder) undeclared(node *document.Node, v reflect.Value, s *shape, t *schema.Type) *document.Node {
	declared, rest := &document.Node{Kind: document.Object}, &document.Node{Kind: document.Object}
	for _, child := range node.Children {
		if f := s.byName[child.Key]; f != nil && f != s.undeclared || child.Key == marker.Key {
			declared.Children = append(declared.Children, child)
		} else {
			rest.Children = append(rest.Children, child)
		}
	}
	if len(rest.Children) > 0 {
		entries, entriesShape := ensureFieldAt(v, s.undeclared.Index), s.undeclared.shape.get()
		new(childMarks).addField(v, s.undeclared, d.collapse(entries, d.entries(rest, entries, entriesShape, t), entriesShape))
	}
	return declared
}
