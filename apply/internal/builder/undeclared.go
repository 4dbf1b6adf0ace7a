package builder

import (
	"reflect"

	"github.com/applygen/applygen/apply/internal/document"
	"github.com/applygen/applygen/internal/marker"
	"github.com/applygen/applygen/internal/schema"
)

// An object that preserves unknown fields beside declared ones keeps them in a
// map[string]any. To setters and copies that is a field like any other. In a
// manifest its entries are members of the object itself.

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
		s.undeclared.setMarks(v, nil, d.collapse(entries, d.entries(rest, entries, entriesShape, t), entriesShape))
	}
	return declared
}
