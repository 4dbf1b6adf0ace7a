package paths

import "sigs.k8s.io/structured-merge-diff/v6/fieldpath"

// The results of operations on a fieldpath.Set share nodes with their operands,
// so insert only into a set that you have just made with NewSet.

// Of returns the path that leads through the named fields.
func Of(names ...string) fieldpath.Path {
	path := make(fieldpath.Path, len(names))
	for i, name := range names {
		path[i] = fieldpath.FieldNameElement(name)
	}
	return path
}

// StartsWith reports whether path is, or leads through, the named fields.
func StartsWith(path fieldpath.Path, names ...string) bool {
	return len(path) >= len(names) && path[:len(names)].Equals(Of(names...))
}

// List returns the members of a set.
func List(set *fieldpath.Set) (members []fieldpath.Path) {
	set.Iterate(func(path fieldpath.Path) { members = append(members, path.Copy()) })
	return members
}

// Filter returns the members that keep accepts. It must not retain its argument.
func Filter(set *fieldpath.Set, keep func(fieldpath.Path) bool) *fieldpath.Set {
	kept := fieldpath.NewSet()
	set.Iterate(func(path fieldpath.Path) {
		if keep(path) {
			kept.Insert(path)
		}
	})
	return kept
}

// Within returns the members of set that are at or below one of the roots.
func Within(set, roots *fieldpath.Set) *fieldpath.Set {
	return set.Difference(set.RecursiveDifference(roots))
}

// Reaches reports whether set has a member at or below path.
func Reaches(set *fieldpath.Set, path fieldpath.Path) bool {
	return set.Has(path) || !Below(set, path).Empty()
}

// Below returns the members below path, relative to it.
func Below(set *fieldpath.Set, path fieldpath.Path) *fieldpath.Set {
	for _, element := range path {
		set = set.WithPrefix(element)
	}
	return set
}

// Under is the inverse of Below.
func Under(path fieldpath.Path, set *fieldpath.Set) *fieldpath.Set {
	for i := len(path) - 1; i >= 0 && !set.Empty(); i-- {
		parent := fieldpath.NewSet()
		*parent.Children.Descend(path[i]) = *set
		set = parent
	}
	return set
}

// Ancestors returns every path that is above a member of set.
func Ancestors(set *fieldpath.Set) *fieldpath.Set {
	ancestors := fieldpath.NewSet()
	set.Iterate(func(path fieldpath.Path) {
		for depth := len(path) - 1; depth > 0 && !ancestors.Has(path[:depth]); depth-- {
			ancestors.Insert(path[:depth])
		}
	})
	return ancestors
}

// Outermost returns the members that are below no other.
func Outermost(set *fieldpath.Set) *fieldpath.Set {
	return Filter(set, func(path fieldpath.Path) bool {
		for depth := 1; depth < len(path); depth++ {
			if set.Has(path[:depth]) {
				return false
			}
		}
		return true
	})
}
