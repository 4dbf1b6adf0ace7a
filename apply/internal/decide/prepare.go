package decide

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/applygen/applygen/apply/internal/builtin"
	"github.com/applygen/applygen/apply/internal/intent"
	"github.com/applygen/applygen/apply/internal/owners"
	"github.com/applygen/applygen/apply/internal/paths"
	"github.com/applygen/applygen/internal/schema"
)

// This file works out a claim, with dry runs where only the server can tell.

// prepare returns the claim for an object. Settled says that even the apply is
// known to change nothing.
func prepare(s server, live snapshot) (c *claim, settled bool, err error) {
	g := s.goal
	if err := checkReachable(g, live.tree); err != nil {
		return nil, false, err
	}
	doomed := paths.Filter(g.Tombstones, live.tree.Has)
	var translated translation
	if translated.hidden, err = findHiddenOwners(s, live, doomed); err != nil {
		return nil, false, err
	}
	if translated.adopted, err = translateAdopted(s, live); err != nil {
		return nil, false, err
	}
	if c, err = newClaim(g, live, doomed, translated); err != nil || len(translated.hidden) > 0 || !c.mayBeDefaults() {
		return c, false, err
	}
	return spareDefaults(s, c)
}

// checkReachable refuses tombstones that a server could not aim at one item.
func checkReachable(g *Goal, live *intent.Tree) error {
	for _, parent := range paths.List(paths.Ancestors(g.Tombstones)) {
		if item := live.At(parent...); item != nil && len(item.Repeats) > 0 {
			return fmt.Errorf("%s is in the object more than once, so a tombstone cannot reach inside it; unset the item, or remove the repeats", paths.Format(parent))
		}
	}
	for _, path := range paths.List(g.Tombstones.Union(paths.Ancestors(g.Tombstones))) {
		want, item := schema.IdentityOf(path[len(path)-1]), live.At(path...)
		if want == "" || item == nil {
			continue
		}
		for _, found := range append([]any{item.Value}, item.Repeats...) {
			if got, _ := g.Type.At(path[:len(path)-1]...).Identity(found); got != want {
				return fmt.Errorf("%s: the server rounds such a large number, and would take the item %s for it; remove it with an update", paths.Format(path), got)
			}
		}
	}
	return nil
}

// spareDefaults drops a claim that would change no value. Making it would move
// the resourceVersion on every call, and so wake the caller's watch for ever.
func spareDefaults(s server, c *claim) (_ *claim, settled bool, err error) {
	g, before := s.goal, c.live.owners
	plain, err := newClaim(g, c.live, fieldpath.NewSet(), translation{})
	if err != nil || plain.isNeeded() {
		return c, false, err
	}
	p, err := predict(g, c.live.tree, before)
	if err != nil {
		return nil, false, err
	}
	if !recorded(g, p.owners.Fields(g.self), true).Equals(recorded(g, before.Fields(g.self), true)) {
		return c, false, nil // there will be a write anyway
	}
	result, err := rehearse(s, c)
	if err != nil || !intent.Equal(withoutManagedFields(result.Object), c.live.tree.Value) {
		return c, false, err
	}
	return plain, p.owners.Equal(before), nil
}

// foreignOwners returns the entries in other API versions that name a field
// which this version lacks. Only the server can translate their paths.
func foreignOwners(g *Goal, live snapshot, all owners.Table) owners.Table {
	return all.Where(func(id owners.ID) bool {
		fields := owners.WithoutNotes(all.Fields(id))
		return id != g.self && id.OwnsValues() && all[id].APIVersion != g.apiVersion && !paths.Filter(fields, live.tree.Has).Equals(fields)
	})
}

// findHiddenOwners returns what foreign owners would lose to the apply. The same
// request shows whether the server would keep a field regardless: one in the
// status of the main resource, or one that it is known to preserve.
func findHiddenOwners(s server, live snapshot, doomed *fieldpath.Set) (owners.Table, error) {
	g := s.goal
	if doomed.Empty() {
		return nil, nil
	}
	foreign := foreignOwners(g, live, live.owners)
	preserved := paths.Filter(doomed, func(path fieldpath.Path) bool { return builtin.MayBePreserved(g.Type, path) })
	inStatus := paths.Filter(doomed, func(path fieldpath.Path) bool { return g.Subresource == "" && paths.StartsWith(path, Status) })
	if len(foreign) == 0 && inStatus.Empty() && preserved.Empty() {
		return nil, nil
	}
	merged, err := live.tree.Typed().Merge(g.Tree(g.Value).Typed())
	if err != nil {
		return nil, err
	}
	proposal, err := withOwners(g.Tree(intent.Untyped(merged)).Without(doomed), live.owners)
	if err != nil {
		return nil, err
	}
	result, err := s.dry().replace(live.Unstructured, proposal.Object)
	if err != nil {
		return nil, err
	}
	if ignored := intent.Unchanged(inStatus, live.tree, g.Tree(result.Object)); !ignored.Empty() {
		return nil, fmt.Errorf("the main resource cannot remove %s; use ApplyStatus", paths.FormatSet(ignored))
	}
	if kept := intent.Unchanged(preserved, live.tree, g.Tree(result.Object)); !kept.Empty() {
		return nil, fmt.Errorf("the server does not let an apply remove %s", paths.FormatSet(kept))
	}
	after, err := owners.Decode(result.GetManagedFields())
	if len(after) == 0 && len(foreign) < len(live.owners) {
		return nil, err // it has dropped them all, which the claim will find and mend
	}
	return foreign.Minus(after), err
}

// translateAdopted names in the goal's version what adopted managers own under
// another version's names. It rehearses the removal of each such field in its own
// version, and sees what an owner of everything in ours loses by that.
func translateAdopted(s server, live snapshot) (*fieldpath.Set, error) {
	g := s.goal
	if len(live.owners) == 0 && g.Type == nil && slices.Contains(g.Adopt, firstOwner) {
		return untrackedFields(s, live)
	}
	foreign := foreignOwners(g, live, live.owners).Where(g.adopts)
	if len(foreign) == 0 || g.Type == nil {
		return nil, nil
	}
	everything, err := live.tree.Typed().ToFieldSet()
	if err != nil {
		return nil, err
	}
	witness := owners.ID{Manager: g.Manager, Operation: metav1.ManagedFieldsOperationApply}
	everything, translated := recorded(g, everything, true), fieldpath.NewSet()
	for _, id := range foreign.IDs() {
		there := s.in(foreign[id].APIVersion)
		object, err := there.get()
		if err != nil {
			return nil, err
		}
		tree := &intent.Tree{Value: object.Object}
		renamed := paths.Filter(foreign[id].Fields.Leaves(), func(path fieldpath.Path) bool { return tree.Has(path) && !live.tree.Has(path) })
		for _, path := range paths.List(renamed) {
			if g.Subresource != "" || slices.ContainsFunc(live.owners.ValueOwners(path), func(other owners.ID) bool { return !g.adopts(other) }) {
				continue // a subresource takes no witness, and a shared field stays anyway
			}
			proposal, err := withOwners(tree.Without(fieldpath.NewSet(path)), owners.Table{witness: g.entry(everything)})
			if err != nil {
				return nil, err
			}
			result, err := there.dry().replace(object, proposal.Object)
			if isRejection(err) {
				continue // the object cannot do without it
			} else if err != nil {
				return nil, err
			}
			after, err := owners.Decode(result.GetManagedFields())
			if err != nil {
				return nil, err
			}
			translated = translated.Union(everything.Difference(after.Fields(witness)))
		}
	}
	return translated, nil
}

// untrackedFields asks the server for the fields of an object with no managedFields,
// which without a schema only it can name.
func untrackedFields(s server, live snapshot) (*fieldpath.Set, error) {
	result, err := s.dry().forcing().applyOver(live.Unstructured)
	if err != nil {
		return nil, err
	}
	tracked, err := owners.Decode(result.GetManagedFields())
	fields := fieldpath.NewSet()
	for _, e := range tracked.Where(s.goal.adopts) {
		fields = fields.Union(e.Fields)
	}
	return fields, err
}

// checkConflicts finds conflicts before the claim, so that one writes nothing.
// Without a claim the apply itself finds them.
func checkConflicts(s server, c *claim) error {
	if s.force || !c.isNeeded() {
		return nil
	}
	conflicts := c.conflicts
	if suspect, err := c.mayConflict(); err != nil {
		return err
	} else if suspect {
		// Without the claim the result may well be invalid, but a server looks for
		// conflicts first.
		_, err := s.dry().applyOver(c.live.Unstructured)
		reported := conflictsIn(s.goal, err)
		// A move between versions can fail on a hold that the claim lifts. Then it is
		// left to the apply to find conflicts, which a rehearsal cannot do.
		needsClaim := isRejection(err) || isInternal(err) && c.movesVersion() && !s.dryRun
		if err != nil && reported == nil && (!needsClaim && len(conflicts) == 0 || isMisfit(err)) {
			return err
		}
		conflicts = append(conflicts, reported.withOthers(s.goal)...)
	}
	if len(conflicts) > 0 {
		return conflicts
	}
	return nil
}
