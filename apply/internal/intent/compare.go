package intent

import (
	"slices"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/typed"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"github.com/applygen/applygen/apply/internal/paths"
)

// Typed hands the value to structured-merge-diff, whose operations validate what
// they read.
func (t *Tree) Typed() *typed.TypedValue {
	lenient := t.Type.Lenient()
	return typed.AsTypedUnvalidated(value.NewValueInterface(t.Value), lenient.Schema, lenient.TypeRef) //nolint:staticcheck // validating twice would double the cost
}

// Untyped is the inverse of Typed, for an object.
func Untyped(v *typed.TypedValue) map[string]any {
	object, _ := v.AsValue().Unstructured().(map[string]any)
	return object
}

// Difference lists where two values differ. Each path leads to a whole list item,
// an atomic value or a scalar. An object is never reported whole, so that another
// field in it does not change what is said of the rest.
type Difference struct {
	Added, Changed, Removed *fieldpath.Set
	// Reordered holds the keyed lists and sets whose common items move.
	Reordered *fieldpath.Set
}

// Compare returns the difference between two values of one type.
func Compare(before, after *Tree) (Difference, error) {
	comparison, err := before.Typed().Compare(after.Typed())
	if err != nil {
		return Difference{}, err
	}
	d := Difference{
		Changed:   comparison.Modified,
		Added:     wholeValues(comparison.Added.RecursiveDifference(comparison.Modified)),
		Removed:   wholeValues(comparison.Removed.RecursiveDifference(comparison.Modified)),
		Reordered: fieldpath.NewSet(),
	}
	before.Find(func(path fieldpath.Path, old *Tree) bool {
		next := after.At(path...)
		if next != nil && old.Type.IsAssociative() && !slices.EqualFunc(old.ElementsAlsoIn(next), next.ElementsAlsoIn(old), fieldpath.PathElement.Equals) {
			d.Reordered.Insert(path)
		}
		return next == nil // nothing below can have moved
	})
	return d, nil
}

func wholeValues(set *fieldpath.Set) *fieldpath.Set {
	items := paths.Outermost(paths.Filter(set, func(path fieldpath.Path) bool { return path[len(path)-1].FieldName == nil }))
	return set.RecursiveDifference(items).Union(items).Leaves()
}

// ElementsAlsoIn is Elements for the items that another list has too.
func (t *Tree) ElementsAlsoIn(other *Tree) []fieldpath.PathElement {
	return slices.DeleteFunc(t.Elements(), func(element fieldpath.PathElement) bool { return other.At(element) == nil })
}

// Unchanged returns the paths that have one value in both trees.
func Unchanged(set *fieldpath.Set, before, after *Tree) *fieldpath.Set {
	return paths.Filter(set, func(path fieldpath.Path) bool { return before.At(path...).Equals(after.At(path...)) })
}

// Covers reports whether t has every field that part has, whatever their values.
func (t *Tree) Covers(part *Tree) bool {
	if t == nil {
		return false
	}
	switch v := part.Value.(type) {
	case map[string]any:
		for name := range v {
			if !t.child(name).Covers(part.child(name)) {
				return false
			}
		}
	case []any:
		if part.Type.IsAssociative() {
			return !slices.ContainsFunc(part.Elements(), func(e fieldpath.PathElement) bool { return !t.At(e).Covers(part.At(e)) })
		}
		items, _ := t.Value.([]any)
		for i, item := range v {
			if i >= len(items) || !(&Tree{Value: items[i]}).Covers(&Tree{Value: item}) {
				return false
			}
		}
	}
	return true
}
