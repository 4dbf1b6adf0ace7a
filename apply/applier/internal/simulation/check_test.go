package simulation

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/applygen/applygen/apply/internal/decide"
	"github.com/applygen/applygen/apply/internal/govalue"
	"github.com/applygen/applygen/apply/internal/intent"
	"github.com/applygen/applygen/apply/internal/owners"
	"github.com/applygen/applygen/apply/internal/paths"
)

type state struct {
	object *unstructured.Unstructured
	tree   *intent.Tree
	table  owners.Table
}

func stateOf(object *unstructured.Unstructured) state {
	if object == nil {
		return state{tree: &intent.Tree{}}
	}
	return state{object, &intent.Tree{Value: object.Object, Type: gadgetType}, must(owners.Decode(object.GetManagedFields()))}
}

// String leaves out what differs between servers, and so the notes, which have times.
func (s state) String() string {
	if s.object == nil {
		return "no object"
	}
	var out strings.Builder
	fmt.Fprint(&out, text(s.object.GetLabels()), text(s.object.Object["spec"]))
	for _, id := range s.table.IDs() {
		e := s.table[id]
		fmt.Fprintf(&out, " | %s %s %s", id.Manager, e.APIVersion[len(group)+1:], paths.FormatSet(owners.WithoutNotes(e.Fields)))
	}
	return out.String()
}

func (s state) isInterrupted() bool {
	for id, e := range s.table {
		if id.IsKeeper() || !owners.WithoutNotes(e.Fields).Equals(e.Fields) {
			return true
		}
	}
	return false
}

// changes reports whether a value comes, goes or, if it is a scalar, differs.
func changes(before, after state, path fieldpath.Path) bool {
	old, now := before.tree.At(path...), after.tree.At(path...)
	return (old == nil) != (now == nil) || old != nil && old.Type.IsScalar() && !old.Equals(now)
}

// checkWrite holds one write by an actor to the rules that no fault may break.
func (w *world) checkWrite(a *actor, before state) {
	g, self := a.goal, owners.Applier(a.name, "")
	isMine := func(id owners.ID) bool { return id.Principal() == a.name || slices.Contains(g.Adopt, id.Manager) }
	a.mayLose = a.mayLose.Union(g.Tombstones)
	for id, e := range before.table {
		if slices.Contains(g.Adopt, id.Manager) {
			a.mayLose = a.mayLose.Union(e.Fields.Leaves())
		}
	}
	isDoomed := func(path fieldpath.Path) bool { return !paths.Within(fieldpath.NewSet(path), a.mayLose).Empty() }
	// As in any apply, a value goes if no one else owns it, or the item that it is in.
	isOthers := func(path fieldpath.Path) bool {
		for _, table := range []owners.Table{before.table, a.took} {
			for id, e := range table {
				if id.OwnsValues() && !isMine(id) && e.Fields.Has(path) {
					return true
				}
			}
		}
		return false
	}
	values := g.Tree(g.Value)
	// A server adds back what others own one version at a time, so in any apply that
	// spans versions it may drop an item's field before it comes to the item's owner.
	spansVersions := len(before.table.OtherVersions(g.Kind.GroupVersion().String())) > 0
	inDroppedItem := func(path fieldpath.Path) bool {
		return len(path) > 3 && (!isOthers(path[:3]) && !values.Has(path[:3]) || spansVersions && before.table.Fields(self).Has(path))
	}
	for _, cell := range cells {
		old, now := before.tree.At(cell...), w.now.tree.At(cell...)
		switch isReleased := slices.Contains(g.Release, paths.Format(cell)); {
		case old != nil && now == nil && (isReleased || isOthers(cell) && !inDroppedItem(cell)) && !isDoomed(cell):
			w.failf("%s is lost, and had no tombstone", paths.Format(cell))
		case old != nil && now != nil && !old.Equals(now) && !values.Has(cell) && cell[len(cell)-1].FieldName != nil:
			w.failf("%s has changed", paths.Format(cell))
		}
	}

	for id, e := range before.table.Minus(w.now.table) {
		if id.Principal() == a.name || id.IsKeeper() {
			continue
		}
		a.took.Add(id, e)
		if isMine(id) || id.IsHolder() {
			continue // holds are checked at the end
		}
		for _, path := range paths.List(owners.WithoutNotes(e.Fields)) {
			isTaken := changes(before, w.now, path) && (g.Force || !w.now.tree.Has(path)) || g.Force && values.Has(path) && !before.tree.Has(path)
			if !isDoomed(path) && !paths.Reaches(a.mayLose, path) && !isTaken && !inDroppedItem(path) {
				w.failf("%s has lost the ownership of %s", id.Manager, paths.Format(path))
			}
		}
	}
	for id, e := range w.now.table.Minus(before.table) {
		// A server lets an update go on owning a parent that has gone, and so may an undo.
		gained := paths.Filter(e.Fields.Difference(a.took.Fields(id)), func(path fieldpath.Path) bool { return id.Applies() || w.now.tree.Has(path) })
		if id != self && id.Principal() != a.name && id.Manager != "before-first-apply" && !gained.Empty() {
			w.failf("%s has gained %s", id.Manager, paths.FormatSet(gained))
		}
	}
}

// checkReached is for a call that has reported success.
func (w *world) checkReached(a *actor, disturbed bool) {
	if disturbed {
		return // somebody may have written since
	}
	values := a.goal.Tree(a.goal.Value)
	for _, cell := range cells {
		if want, got := values.At(cell...), w.now.tree.At(cell...); want != nil && (got == nil || cell[len(cell)-1].FieldName != nil && !want.Equals(got)) {
			w.failf("%s is not as applied", paths.Format(cell))
		}
	}
	if left := paths.Filter(a.goal.Tombstones, w.now.tree.Has); !left.Empty() {
		w.failf("%s is still there", paths.FormatSet(left))
	}
	if a.goal.Holding == decide.HoldAll && !w.now.table.Fields(owners.Applier(a.name, "").Holder()).Equals(a.goal.Tombstones) {
		w.failf("the holds are not the tombstones")
	}
	if owners.IsInterrupted(w.now.object.GetManagedFields(), owners.Applier(a.name, "")) {
		w.failf("the claim is left")
	}
}

func (w *world) checkSettled(a *actor) {
	live := w.now.object.DeepCopy()
	live.SetAPIVersion(a.goal.Kind.GroupVersion().String())
	if !decide.IsNoOp(a.goal, &decide.Cached{Meta: live, Value: govalue.Unstructured(live.Object, nil)}) {
		w.failf("the goal is not judged to be reached")
	}
	if oneIn(w.random, 4) {
		settled := w.now.String()
		if w.call(a, false); w.now.String() != settled {
			w.failf("another apply changed the object")
		}
	}
}
