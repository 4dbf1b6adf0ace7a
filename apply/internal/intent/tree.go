package intent

import (
	"maps"
	"slices"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"github.com/applygen/applygen/internal/schema"
)

// Tree is an unstructured value, with its type if that is known. It indexes what
// it is asked for, so many look-ups in one long list take linear time, and it is
// for one goroutine. A nil *Tree stands for a value that is absent.
type Tree struct {
	Value any
	Type  *schema.Type
	// Repeats holds the later items that a server takes for this one. Built-in
	// kinds allow some, and a server then merges them all as one atomic value.
	Repeats []any

	children map[string]*Tree
}

// At returns the subtree at path, or nil.
func (t *Tree) At(path ...fieldpath.PathElement) *Tree {
	for _, element := range path {
		switch {
		case t == nil:
		case element.FieldName != nil:
			t = t.child(*element.FieldName)
		default:
			t = t.item(element)
		}
	}
	return t
}

// Has reports whether there is a value, if only null, at path.
func (t *Tree) Has(path fieldpath.Path) bool { return t.At(path...) != nil }

func (t *Tree) child(name string) *Tree {
	object, _ := t.Value.(map[string]any)
	member, ok := object[name]
	if !ok {
		return nil
	}
	if t.children == nil {
		t.children = map[string]*Tree{}
	}
	if t.children[name] == nil {
		t.children[name] = &Tree{Value: member, Type: t.Type.Child(name)}
	}
	return t.children[name]
}

func (t *Tree) item(element fieldpath.PathElement) *Tree {
	items, ok := t.Value.([]any)
	if !ok {
		return nil
	}
	if t.children == nil {
		t.children = make(map[string]*Tree, len(items))
		list := t.listType(element)
		for _, item := range items {
			if name := nameOf(item, list); t.children[name] != nil {
				t.children[name].Repeats = append(t.children[name].Repeats, item)
			} else {
				t.children[name] = &Tree{Value: item, Type: t.Type.Item()}
			}
		}
	}
	return t.children[schema.Rounded(schema.IdentityOf(element))]
}

// listType takes the keys of a list from a path into it, if the schema has none.
func (t *Tree) listType(element fieldpath.PathElement) *schema.Type {
	if t.Type.IsAssociative() || element.Key == nil {
		return t.Type
	}
	list := &schema.Type{}
	for _, key := range *element.Key {
		list.Keys = append(list.Keys, key.Name)
	}
	return list
}

func nameOf(item any, list *schema.Type) string {
	identity, _ := list.Identity(item) // a server names an item that lacks a key too
	return schema.Rounded(identity)
}

// Elements names the items of an associative list, in order.
func (t *Tree) Elements() (elements []fieldpath.PathElement) {
	items, _ := t.Value.([]any)
	for _, item := range items {
		identity, _ := t.Type.Identity(item)
		if element, err := t.Type.ItemElement(identity); err == nil {
			elements = append(elements, element)
		}
	}
	return elements
}

// Without returns the object less the given paths and the parents that they leave
// empty. It shares the rest with t.
func (t *Tree) Without(set *fieldpath.Set) map[string]any {
	return t.Replace(set, func(*Tree) (any, bool) { return nil, false })
}

// Replace returns the object with what replacement returns at each of the paths
// that it has. If that is false the value goes, as in Without.
func (t *Tree) Replace(set *fieldpath.Set, replacement func(*Tree) (any, bool)) map[string]any {
	result, _ := t.replace(set, replacement)
	object, _ := result.(map[string]any)
	return object
}

func (t *Tree) replace(set *fieldpath.Set, replacement func(*Tree) (any, bool)) (any, bool) {
	type edit struct {
		value any
		keep  bool
	}
	edits, list := map[string]edit{}, t.Type
	visit := func(element fieldpath.PathElement) {
		child := t.At(element)
		if child == nil {
			return
		}
		var e edit
		if set.Members.Has(element) {
			e.value, e.keep = replacement(child)
		} else {
			e.value, e.keep = child.replace(set.WithPrefix(element), replacement)
		}
		if element.FieldName != nil {
			edits[*element.FieldName] = e
		} else {
			list = t.listType(element)
			edits[nameOf(child.Value, list)] = e
		}
	}
	set.Children.Iterate(visit)
	set.Members.Iterate(visit)
	if len(edits) == 0 {
		return t.Value, true
	}
	if object, ok := t.Value.(map[string]any); ok {
		object = maps.Clone(object)
		for name, e := range edits {
			if object[name] = e.value; !e.keep {
				delete(object, name)
			}
		}
		return object, len(object) > 0
	}
	items := []any{}
	for _, item := range t.Value.([]any) {
		if e, edited := edits[nameOf(item, list)]; !edited {
			items = append(items, item)
		} else if e.keep {
			items = append(items, e.value)
		}
	}
	return items, len(items) > 0
}

// Find returns the outermost paths that match. It looks only at what a server
// gives owners to, and so not inside atomic values.
func (t *Tree) Find(matches func(fieldpath.Path, *Tree) bool) *fieldpath.Set {
	found := fieldpath.NewSet()
	var visit func(fieldpath.Path, *Tree)
	visit = func(path fieldpath.Path, t *Tree) {
		if len(path) > 0 && matches(path, t) {
			found.Insert(path)
			return
		}
		var elements []fieldpath.PathElement
		if object, ok := t.Value.(map[string]any); ok && t.Type.IsGranular() {
			for name := range object {
				elements = append(elements, fieldpath.FieldNameElement(name))
			}
		} else if t.Type.IsAssociative() {
			elements = t.Elements()
		}
		for _, element := range elements {
			visit(append(slices.Clip(path), element), t.At(element))
		}
	}
	visit(nil, t)
	return found
}

// Equals reports whether both values exist and are equal.
func (t *Tree) Equals(other *Tree) bool {
	return t != nil && other != nil && Equal(t.Value, other.Value)
}

// Equal compares unstructured values as a server does, so 1 equals 1.0.
func Equal(a, b any) bool {
	switch a.(type) {
	case string, bool:
		return a == b
	case int64:
		if _, whole := b.(int64); whole {
			return a == b
		}
	}
	return value.Equals(value.NewValueInterface(a), value.NewValueInterface(b))
}

// IsEmpty reports whether a value is null, or a list or object with nothing in it.
func IsEmpty(v any) bool {
	switch v := v.(type) {
	case []any:
		return len(v) == 0
	case map[string]any:
		return len(v) == 0
	}
	return v == nil
}

// IsHollow reports whether a value has only empty lists in it. An empty keyed
// list or set has no path that could be owned, so no apply can prune it.
func IsHollow(v any) bool {
	switch v := v.(type) {
	case []any:
		return len(v) == 0
	case map[string]any:
		for _, member := range v {
			if !IsHollow(member) {
				return false
			}
		}
		return len(v) > 0
	}
	return false
}
