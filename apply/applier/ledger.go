package applier

import (
	"maps"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

// ledger records the claims of one call, so that they can be undone.
type ledger struct {
	uid          types.UID
	taken, given owners
}

func (l ledger) isEmpty() bool { return len(l.taken) == 0 && len(l.given) == 0 }

// with returns the ledger after one more claim.
func (l ledger) with(c *claim) ledger {
	return ledger{uid: c.live.GetUID(), taken: union(l.taken, c.before.minus(c.after)), given: union(l.given, c.after.minus(c.before))}
}

func union(a, b owners) owners {
	both := owners{}
	maps.Copy(both, a)
	for id, e := range b {
		e.fields = e.fields.Union(both.fields(id))
		both.put(id, e)
	}
	return both
}

// spend forgets what a successful apply has made final. Holds are still owed.
func (l ledger) spend(r *request) {
	maps.DeleteFunc(l.taken, func(id ownerID, _ entry) bool { return !id.isHolder() })
	l.taken.remove(r.holder(), l.taken.fields(r.holder()).Difference(r.holds()))
	maps.DeleteFunc(l.given, func(id ownerID, _ entry) bool { return id.ownsValues() })
}

// undo returns the current owners without the claims. It returns only fields
// that the manager still has, so it is right whether or not an apply whose
// answer was lost took effect, and whatever others did meanwhile.
func (l ledger) undo(r *request, live *tree, current owners) owners {
	result := maps.Clone(current)
	claimed := current.fields(r.self())
	pending := !claimed.Intersection(l.given.fields(r.self())).Empty()
	for id, e := range l.given {
		result.remove(id, e.fields)
	}
	for id, e := range l.taken {
		switch {
		case id.isHolder():
		case id.ownsValues() && e.apiVersion == r.apiVersion():
			e.fields = e.fields.Intersection(claimed)
			result.restore(id, e)
		case pending:
			result.restore(id, e)
		}
	}
	l.restoreHolds(live, result)
	return result
}

// restoreHolds gives holders back the paths that nobody has set meanwhile.
func (l ledger) restoreHolds(live *tree, current owners) {
	for id, e := range l.taken {
		if id.isHolder() {
			e.fields = current.uncontested(live, e.fields)
			current.restore(id, e)
		}
	}
}

// restore adds fields to an entry, unless that has moved to another version.
func (o owners) restore(id ownerID, taken entry) {
	if e, ok := o[id]; !ok {
		o.put(id, taken)
	} else if e.apiVersion == taken.apiVersion {
		o.add(id, e.apiVersion, taken.fields)
	}
}

// uncontested returns the paths that can be held: absent, or nobody's value.
func (o owners) uncontested(live *tree, paths *fieldpath.Set) *fieldpath.Set {
	return filterSet(paths, func(path fieldpath.Path) bool { return !live.has(path) || len(o.valueOwners(path)) == 0 })
}
