package decide

import (
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/applygen/applygen/apply/internal/builtin"
	"github.com/applygen/applygen/apply/internal/intent"
	"github.com/applygen/applygen/apply/internal/owners"
	"github.com/applygen/applygen/apply/internal/paths"
)

// claim is the change of ownership that must come before an apply, so that the
// server prunes the fields that are to go and no others. Making one sends nothing.
type claim struct {
	goal *Goal
	live snapshot
	// doomed is the tombstoned paths that the apply is to remove.
	doomed *fieldpath.Set
	after  owners.Table
	// conflicts lists the owners of doomed paths.
	conflicts Conflicts
}

// translation is what the server has said of entries in other API versions.
type translation struct {
	// hidden is what they own of the doomed fields, under other names.
	hidden owners.Table
	// adopted is what the adopted ones own, under this version's names. It may be nil.
	adopted *fieldpath.Set
}

// firstOwner is a server's name for whoever wrote an object before its first apply.
const firstOwner = "before-first-apply"

func newClaim(g *Goal, live snapshot, doomed *fieldpath.Set, translated translation) (*claim, error) {
	c := &claim{goal: g, live: live, doomed: doomed, after: maps.Clone(live.owners)}
	if len(c.after) == 0 && g.Type != nil && (!doomed.Empty() || slices.Contains(g.Adopt, firstOwner)) {
		if err := c.startTracking(); err != nil {
			return nil, err
		}
	}
	c.adopt(translated.adopted)
	c.releaseLifted()
	c.takeHeldItems()
	c.takeHidden(translated.hidden)
	for _, path := range paths.List(doomed) {
		for _, id := range c.after.ValueOwners(path) {
			c.noteConflicts(id, path)
		}
	}
	c.keepParents(doomed, c.after.Fields(g.self).RecursiveDifference(doomed))
	c.release()
	c.take(doomed)
	if err := c.keepReleased(); err != nil {
		return nil, err
	}
	if g.Type == nil || doomed.Empty() && len(c.after.Where(owners.ID.IsHolder)) == 0 {
		return c, nil
	}
	result, err := c.takeEmptiedParents()
	if err == nil {
		c.setHoldsAside(result)
	}
	return c, err
}

// isNeeded reports whether managedFields must be written before the apply.
func (c *claim) isNeeded() bool {
	return !c.after.Equal(c.live.owners) || !c.after.Equal(c.live.stored)
}

// movesVersion reports whether the manager last applied in another API version.
func (c *claim) movesVersion() bool {
	mine, ok := c.after[c.goal.self]
	return ok && mine.APIVersion != c.goal.apiVersion
}

// noted returns the managedFields to write.
func (c *claim) noted() owners.Table {
	return c.after.WithNotes(c.live.owners, c.goal.self, c.goal.apiVersion)
}

func (c *claim) noteConflicts(id owners.ID, at ...fieldpath.Path) {
	for _, path := range at {
		if id != c.goal.self {
			c.conflicts = append(c.conflicts, Conflict{Path: paths.Format(path), Owner: id.In("")})
		}
	}
}

// startTracking gives an owner to all of an object that has no managedFields.
// A server does so on the first apply, but not after a claim, and would prune
// ownerless fields with the first parent that the manager drops.
func (c *claim) startTracking() error {
	g := c.goal
	comparison, err := g.Tree(map[string]any{}).Typed().Compare(c.live.tree.Typed())
	if err != nil {
		return err
	}
	id := owners.ID{Manager: firstOwner, Operation: metav1.ManagedFieldsOperationUpdate, Subresource: g.Subresource, APIVersion: g.apiVersion}
	c.after.Add(id, g.entry(recorded(g, comparison.Added, true).RecursiveDifference(c.doomed)))
	return nil
}

// adopt makes the adopted managers' fields the manager's own, and ends their holds.
func (c *claim) adopt(translated *fieldpath.Set) {
	g := c.goal
	for _, manager := range g.Adopt {
		c.after = c.after.Undo(owners.Applier(manager, g.Subresource), c.live.tree.Has)
	}
	for _, id := range c.after.Where(g.adopts).IDs() {
		e := c.after[id]
		if e.APIVersion != g.apiVersion {
			e.APIVersion, e.Fields = g.apiVersion, paths.Filter(e.Fields, c.live.tree.Has)
		}
		if delete(c.after, id); id.OwnsValues() {
			c.after.Add(g.self, e)
		}
	}
	if translated != nil {
		c.after.Add(g.self, g.entry(translated))
	}
	if e, ok := c.after[g.self]; ok {
		c.after[g.self] = e.With(builtin.StoredFields(g.Type, e.Fields))
	}
}

// releaseLifted lets go of holds that are no longer wanted, which might
// otherwise conflict with the apply.
func (c *claim) releaseLifted() {
	holder := c.goal.self.Holder()
	if c.after[holder].APIVersion != c.goal.apiVersion {
		delete(c.after, holder)
	}
	c.after.Remove(holder, c.after.Fields(holder).Difference(c.goal.holds))
}

// takeHeldItems settles the conflicts with holds on list items that the goal sets,
// if the manager is moving to another version. The server would prune such an item
// to null, since the hold does not own its keys, and then fail to convert it.
func (c *claim) takeHeldItems() {
	if !c.movesVersion() {
		return
	}
	values := c.goal.Tree(c.goal.Value)
	for id, e := range c.after.Where(owners.ID.IsHolder) {
		items := paths.Filter(e.Fields, func(path fieldpath.Path) bool { return path[len(path)-1].Key != nil && values.Has(path) })
		c.noteConflicts(id, paths.List(items)...)
		c.after.SetAside(c.goal.self, id, items)
	}
}

// release gives up fields in such a way that the apply does not prune them.
func (c *claim) release() {
	owned := paths.Within(c.after.Fields(c.goal.self), c.goal.released)
	c.after.Remove(c.goal.self, owned)
	c.after.Add(c.goal.self.Keeper(), c.goal.entry(owned))
	c.keepParents(paths.Filter(owned, c.live.tree.Has), fieldpath.NewSet())
}

// keepReleased protects the fields that were released before, and so may have no
// owner, from going with a parent that the apply drops.
func (c *claim) keepReleased() error {
	g := c.goal
	present := paths.Filter(g.released, c.live.tree.Has)
	if g.Type == nil || present.Empty() {
		return nil
	}
	p, err := c.predictWithoutHolds()
	if err != nil {
		return err
	}
	endangered := present.Difference(paths.Filter(present, p.tree.Has))
	c.after.Add(g.self.Keeper(), g.entry(endangered))
	c.keepParents(endangered, fieldpath.NewSet())
	return nil
}

func (c *claim) predictWithoutHolds() (prediction, error) {
	return predict(c.goal, c.live.tree, c.after.Where(func(id owners.ID) bool { return !id.IsHolder() }))
}

// takeHidden leaves the goal's own values to the apply.
func (c *claim) takeHidden(hidden owners.Table) {
	values := c.goal.Tree(c.goal.Value)
	for id, e := range hidden {
		taken := paths.Filter(e.Fields.Intersection(c.after.Fields(id)), func(path fieldpath.Path) bool { return !values.Has(path) })
		c.after.Remove(id, taken)
		c.noteConflicts(id, paths.List(taken.Leaves())...)
	}
}

// keepParents protects the parents of some paths, but for those in which the
// manager has a stake: they are kept or dropped as in any apply. While a server
// prunes, it recognizes a list item only if its keys have an owner.
func (c *claim) keepParents(children, stake *fieldpath.Set) {
	g, parents := c.goal, paths.Ancestors(children)
	for _, parent := range paths.List(parents) {
		if item := parent[len(parent)-1]; item.Key != nil {
			for _, key := range *item.Key {
				parents.Insert(append(parent.Copy(), fieldpath.FieldNameElement(key.Name)))
			}
		}
	}
	values, others := g.Tree(g.Value), c.after.Where(func(id owners.ID) bool { return id.OwnsValues() && id != g.self })
	c.after.Add(g.self.Keeper(), g.entry(paths.Filter(parents, func(parent fieldpath.Path) bool {
		for _, e := range others {
			if e.Fields.Has(parent) {
				return false
			}
		}
		return !values.Has(parent) && !paths.Reaches(stake, parent)
	})))
}

// take makes the manager the only owner of roots and of all below them.
func (c *claim) take(roots *fieldpath.Set) {
	gained := roots
	for _, id := range c.after.IDs() {
		switch taken := paths.Within(c.after.Fields(id), roots); {
		case id == c.goal.self:
		case id.IsHolder():
			c.after.SetAside(c.goal.self, id, taken)
		default:
			if c.after.Remove(id, taken); id.OwnsValues() {
				gained = gained.Union(taken)
			}
		}
	}
	c.after.Add(c.goal.self, c.goal.entry(gained))
}

// takeEmptiedParents also takes the parents that lose their last child, so that
// they go too. The result is the object after the apply, were there no holds.
func (c *claim) takeEmptiedParents() (*intent.Tree, error) {
	parents, values := paths.Ancestors(c.doomed), c.goal.Tree(c.goal.Value)
	for {
		p, err := c.predictWithoutHolds()
		if err != nil {
			return nil, err
		}
		emptied := paths.Filter(parents, func(parent fieldpath.Path) bool {
			left := p.tree.At(parent...)
			return left != nil && intent.IsEmpty(left.Value) && !values.Has(parent)
		})
		if emptied.Empty() {
			return p.tree, nil
		}
		// An update owns the parents of what it adds without wanting them.
		for id, e := range c.live.owners {
			if id.OwnsValues() && id.Applies() && !c.goal.adopts(id) {
				c.noteConflicts(id, paths.List(e.Fields.Leaves().Intersection(emptied))...)
			}
		}
		c.take(emptied)
		parents = parents.Difference(emptied)
	}
}

// setHoldsAside suspends the holds, anybody's, that would keep alive a parent
// which the apply drops. A list item goes whatever is held inside it.
func (c *claim) setHoldsAside(result *intent.Tree) {
	for id, e := range c.after.Where(owners.ID.IsHolder) {
		c.after.SetAside(c.goal.self, id, paths.Filter(e.Fields, func(held fieldpath.Path) bool {
			for depth := 1; depth <= len(held) && c.live.tree.Has(held[:depth]); depth++ {
				if !result.Has(held[:depth]) {
					return held[depth-1].FieldName != nil
				}
			}
			return false
		}))
	}
}

// mayConflict reports whether the goal's values might conflict with another
// manager's once the claim is made.
func (c *claim) mayConflict() (bool, error) {
	if c.goal.Type == nil || len(foreignOwners(c.goal, c.live, c.after)) > 0 {
		return true, nil
	}
	p, err := predict(c.goal, c.live.tree, c.after)
	if err != nil {
		return false, err
	}
	lost := c.after.Minus(p.owners)
	delete(lost, c.goal.self)
	return len(lost) > 0, nil
}

// mayBeDefaults reports whether the doomed fields may all be defaults that came
// back after an earlier removal.
func (c *claim) mayBeDefaults() bool {
	unheld := c.goal.holds.Difference(c.live.owners.Fields(c.goal.self.Holder()))
	return !c.doomed.Empty() && paths.Filter(c.doomed, func(path fieldpath.Path) bool {
		return len(c.live.owners.ValueOwners(path)) > 0 || unheld.Has(path)
	}).Empty()
}
