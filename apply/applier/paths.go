package applier

import (
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"github.com/applygen/applygen/internal/schema"
)

// The results of operations on a fieldpath.Set share nodes with their operands,
// so this package inserts only into sets that it has just made with NewSet.

func pathsOf(set *fieldpath.Set) []fieldpath.Path {
	var paths []fieldpath.Path
	set.Iterate(func(path fieldpath.Path) { paths = append(paths, path.Copy()) })
	return paths
}

func filterSet(set *fieldpath.Set, keep func(fieldpath.Path) bool) *fieldpath.Set {
	kept := fieldpath.NewSet()
	set.Iterate(func(path fieldpath.Path) {
		if keep(path) {
			kept.Insert(path)
		}
	})
	return kept
}

// within returns the members of set that are at or below one of the roots.
func within(set, roots *fieldpath.Set) *fieldpath.Set {
	return set.Difference(set.RecursiveDifference(roots))
}

// reaches reports whether set has a member at or below path.
func reaches(set *fieldpath.Set, path fieldpath.Path) bool {
	if set.Has(path) {
		return true
	}
	for _, element := range path {
		var ok bool
		if set, ok = set.Children.Get(element); !ok {
			return false
		}
	}
	return !set.Empty()
}

// ancestorsOf returns every path that is above a member of set.
func ancestorsOf(set *fieldpath.Set) *fieldpath.Set {
	ancestors := fieldpath.NewSet()
	set.Iterate(func(path fieldpath.Path) {
		for depth := 1; depth < len(path); depth++ {
			ancestors.Insert(path[:depth])
		}
	})
	return ancestors
}

// withListKeys adds the key fields of every list item in set.
func withListKeys(set *fieldpath.Set) *fieldpath.Set {
	keys := fieldpath.NewSet()
	set.Iterate(func(path fieldpath.Path) {
		if item := path[len(path)-1]; item.Key != nil {
			for _, key := range *item.Key {
				keys.Insert(append(path.Copy(), fieldpath.FieldNameElement(key.Name)))
			}
		}
	})
	return set.Union(keys)
}

// isBelow reports whether path is, or leads through, the given top-level field.
func isBelow(path fieldpath.Path, field string) bool {
	return path[0].FieldName != nil && *path[0].FieldName == field
}

// tree is an unstructured value, with its type if that is known.
type tree struct {
	value    any
	topology *schema.Type
	// items indexes a list by the names of its items. It is built on demand, so
	// that many look-ups in one long list take linear time.
	items    map[string]*tree
	children map[string]*tree
	// repeats holds the later items that have this item's name. Built-in kinds
	// allow some, and a server then merges them all as one atomic value.
	repeats []any
}

func (r *request) tree(object map[string]any) *tree {
	return &tree{value: object, topology: r.topology}
}

// at returns the subtree at path, or nil if there is none.
func (t *tree) at(path fieldpath.Path) *tree {
	for _, element := range path {
		if element.FieldName != nil {
			t = t.child(*element.FieldName)
		} else {
			t = t.item(element)
		}
		if t == nil {
			return nil
		}
	}
	return t
}

func (t *tree) has(path fieldpath.Path) bool { return t.at(path) != nil }

func (t *tree) child(name string) *tree {
	if child := t.children[name]; child != nil {
		return child
	}
	object, _ := t.value.(map[string]any)
	member, ok := object[name]
	if !ok {
		return nil
	}
	if t.children == nil {
		t.children = map[string]*tree{}
	}
	t.children[name] = &tree{value: member, topology: t.topology.Child(name)}
	return t.children[name]
}

func (t *tree) item(element fieldpath.PathElement) *tree {
	if t.items == nil {
		t.items = map[string]*tree{}
		list, _ := t.value.([]any)
		for _, item := range list {
			name := itemElement(item, t.topology).String()
			if first := t.items[name]; first != nil {
				first.repeats = append(first.repeats, item)
			} else {
				t.items[name] = &tree{value: item, topology: t.topology.Item()}
			}
		}
	}
	return t.items[element.String()]
}

// itemElement names an item of an associative list as managedFields does.
func itemElement(item any, list *schema.Type) fieldpath.PathElement {
	if len(list.ListKeys()) == 0 {
		return fieldpath.ValueElement(value.NewValueInterface(item))
	}
	object, _ := item.(map[string]any)
	var keys value.FieldList
	for _, name := range list.ListKeys() {
		key, ok := object[name]
		if !ok {
			key, ok = declaredDefault(list.Item().Child(name))
		}
		if ok {
			keys = append(keys, value.Field{Name: name, Value: value.NewValueInterface(key)})
		}
	}
	keys.Sort()
	return fieldpath.PathElement{Key: &keys}
}

func declaredDefault(field *schema.Type) (declared any, ok bool) {
	if field == nil || field.Default == nil {
		return nil, false
	}
	err := utiljson.Unmarshal(field.Default, &declared)
	return declared, err == nil
}

// sameValue reports whether both subtrees exist and are equal.
func sameValue(a, b *tree) bool { return a != nil && b != nil && equalValues(a.value, b.value) }

func equalValues(a, b any) bool {
	return value.Equals(value.NewValueInterface(a), value.NewValueInterface(b))
}
