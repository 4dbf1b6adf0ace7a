package decide

import (
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/applygen/applygen/apply/internal/builtin"
	"github.com/applygen/applygen/apply/internal/intent"
	"github.com/applygen/applygen/apply/internal/paths"
	"github.com/applygen/applygen/internal/oneof"
)

// holdsOf returns the tombstones whose absence is to be held.
//
// A server keeps every declared field above a held path, as it does above an owned
// one. So when another manager drops such a parent, what is left of it stays, and
// is null or invalid. A hold is safe if none of its parents can go that way.
func holdsOf(in intent.Intent, holding Holding) *fieldpath.Set {
	if holding == HoldNone {
		return fieldpath.NewSet()
	}
	values := in.Tree(in.Value)
	if holding == HoldAll {
		return needingHolds(in, values)
	}
	return paths.Filter(needingHolds(in, values), func(path fieldpath.Path) bool {
		for depth := len(path) - 1; depth > 0; depth-- {
			if mine := values.At(path[:depth]...); mine != nil && !intent.IsHollow(mine.Value) {
				return true // the manager's own value keeps this, and so all above it
			}
			if mayLinger(in, path[:depth]) {
				return false
			}
		}
		return true
	})
}

// needingHolds leaves out the tombstones on members of a one-of of which the intent
// sets another. Owning that one is enough, since a server refuses a second.
func needingHolds(in intent.Intent, values *intent.Tree) *fieldpath.Set {
	return paths.Filter(in.Tombstones, func(path fieldpath.Path) bool {
		name, parent := path[len(path)-1].FieldName, values.At(path[:len(path)-1]...)
		if name == nil || parent == nil {
			return true
		}
		object, _ := parent.Value.(map[string]any)
		return !oneof.Excludes(oneof.In(parent.Type), *name, func(rival string) bool { return object[rival] != nil })
	})
}

// mayLinger reports whether a hold could keep a parent where it would do harm.
func mayLinger(in intent.Intent, parent fieldpath.Path) bool {
	name, holder := parent[len(parent)-1].FieldName, in.Type.At(parent[:len(parent)-1]...)
	switch {
	case name == nil || holder.Field(*name) == nil:
		return false // a list item or map entry goes, whatever is held in it
	case paths.StartsWith(parent, "metadata"), builtin.Is(in.Type) && !holder.Field(*name).IsStruct():
		return false // a Go type takes an empty collection for none
	case len(parent) == 1 && (*name == "spec" || *name == Status):
		return false
	default:
		return builtin.Default(in.Type, holder, *name, func(string) any { return nil }) == nil
	}
}

// Unheld returns the tombstones that are not held because that would not be safe.
func (g *Goal) Unheld() []string {
	if g.Holding != HoldWhereSafe {
		return nil
	}
	return paths.FormatSet(needingHolds(g.Intent, g.Tree(g.Value)).Difference(g.holds))
}
