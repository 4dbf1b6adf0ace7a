package applier

import (
	"fmt"
	"maps"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/csaupgrade"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

// claim is the change of ownership that must come before an apply, so that the
// server prunes the tombstoned fields and no others. Making one sends nothing.
type claim struct {
	*request
	live *unstructured.Unstructured
	// doomed is the tombstoned paths that the apply is to remove.
	doomed        *fieldpath.Set
	before, after owners
	// conflicts lists the owners of doomed paths.
	conflicts []Conflict
}

// newClaim works out a claim. Hidden is what entries in other API versions own
// of the doomed fields, under other names.
func (r *request) newClaim(live *unstructured.Unstructured, before owners, doomed *fieldpath.Set, hidden owners) (*claim, error) {
	c := &claim{request: r, live: live, doomed: doomed, before: before}
	var err error
	if c.after, err = r.adopted(before); err != nil {
		return nil, err
	}
	if len(before) == 0 && !doomed.Empty() {
		if err := c.startTracking(); err != nil {
			return nil, err
		}
	}
	c.releaseLifted()
	c.takeHidden(hidden)
	for _, path := range pathsOf(doomed) {
		for _, id := range c.after.valueOwners(path) {
			if id != r.self() {
				c.noteConflicts(id, path)
			}
		}
	}
	c.keepParents()
	c.take(doomed)
	if r.topology == nil || doomed.Empty() && !c.hasHolds() {
		return c, nil
	}
	result, err := c.takeEmptiedParents()
	if err != nil {
		return nil, err
	}
	c.suspendHolds(result)
	return c, nil
}

func (c *claim) isNeeded() bool { return !c.after.equal(c.before) }

func (c *claim) noteConflicts(id ownerID, paths ...fieldpath.Path) {
	for _, path := range paths {
		c.conflicts = append(c.conflicts, Conflict{Path: path.String(), Owner: id.owner()})
	}
}

func (c *claim) hasHolds() bool {
	for id := range c.after {
		if id.isHolder() {
			return true
		}
	}
	return false
}

// adopted returns a copy of the owners in which the option Adopt has had effect.
func (r *request) adopted(current owners) (owners, error) {
	if len(r.adopt) == 0 {
		return maps.Clone(current), nil
	}
	encoded, err := current.encode()
	if err != nil {
		return nil, err
	}
	obj := &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{ManagedFields: encoded}}
	// One at a time, because the first decides the version of a new entry.
	for _, manager := range r.adopt {
		if err := csaupgrade.UpgradeManagedFields(obj, sets.New(manager), r.manager, csaupgrade.Subresource(r.subresource)); err != nil {
			return nil, fmt.Errorf("adopting the fields of %q: %w", manager, err)
		}
	}
	return decodeOwners(obj.ManagedFields)
}

// startTracking gives an owner to all of an object that has no managedFields.
// A server does so on the first apply, but not after a claim, and would prune
// ownerless fields with the first parent that the manager drops.
func (c *claim) startTracking() error {
	comparison, err := c.typed(map[string]any{}).Compare(c.typed(c.live.Object))
	if err != nil {
		return err
	}
	id := ownerID{manager: "before-first-apply", operation: metav1.ManagedFieldsOperationUpdate, subresource: c.subresource, apiVersion: c.apiVersion()}
	c.after.add(id, c.apiVersion(), c.surelyOwnable(comparison.Added).Difference(unownable).RecursiveDifference(c.doomed))
	return nil
}

// releaseLifted lets go of holds that are no longer wanted, which might
// otherwise conflict with the apply.
func (c *claim) releaseLifted() {
	if c.after[c.holder()].apiVersion != c.apiVersion() {
		delete(c.after, c.holder())
	}
	c.after.remove(c.holder(), c.after.fields(c.holder()).Difference(c.holds()))
}

func (c *claim) takeHidden(hidden owners) {
	for id, e := range hidden {
		taken := e.fields.Intersection(c.after.fields(id))
		c.after.remove(id, taken)
		if id.ownsValues() {
			c.noteConflicts(id, pathsOf(taken.Leaves())...)
		}
	}
}

// keepParents protects the parents of doomed paths that the manager has no
// other stake in. Those that it has are kept or dropped as in any apply. While
// a server prunes, it recognizes a list item only if its keys have an owner.
func (c *claim) keepParents() {
	stake, body := c.after.fields(c.self()).RecursiveDifference(c.doomed), c.tree(c.body)
	c.after.add(c.keeper(), c.apiVersion(), filterSet(withListKeys(ancestorsOf(c.doomed)), func(parent fieldpath.Path) bool {
		for id, e := range c.after {
			if id.ownsValues() && e.fields.Has(parent) {
				return false
			}
		}
		return !body.has(parent) && !reaches(stake, parent)
	}))
}

// take makes the manager the only owner of roots and of all below them.
func (c *claim) take(roots *fieldpath.Set) {
	gained := roots
	for id, e := range c.after {
		if id == c.self() {
			continue
		}
		taken := within(e.fields, roots)
		c.after.remove(id, taken)
		if id.ownsValues() {
			gained = gained.Union(taken)
		}
	}
	c.after.add(c.self(), c.apiVersion(), gained)
}

// takeEmptiedParents also takes the parents that lose their last child. If one
// kept an owner it would be left as null, which a custom resource rejects. The
// result is the object after the apply, were there no holds.
func (c *claim) takeEmptiedParents() (*tree, error) {
	parents := ancestorsOf(c.doomed)
	for {
		withoutHolds := maps.Clone(c.after)
		maps.DeleteFunc(withoutHolds, func(id ownerID, _ entry) bool { return id.isHolder() })
		object, _, err := c.simulate(c.live.Object, withoutHolds)
		if err != nil {
			return nil, err
		}
		result := c.tree(object)
		emptied := filterSet(parents, func(parent fieldpath.Path) bool {
			left := result.at(parent)
			return left != nil && left.value == nil
		})
		if emptied.Empty() {
			return result, nil
		}
		c.noteWantedEmpty(emptied)
		c.take(emptied)
		parents = parents.Difference(emptied)
	}
}

// noteWantedEmpty records a conflict with those who applied a parent as {}. An
// update owns the parents of what it adds without wanting them.
func (c *claim) noteWantedEmpty(parents *fieldpath.Set) {
	for id, e := range c.before {
		if id == c.self() || !id.ownsValues() || id.operation != metav1.ManagedFieldsOperationApply {
			continue
		}
		c.noteConflicts(id, pathsOf(e.fields.Leaves().Intersection(parents))...)
	}
}

// suspendHolds sets aside the holds, anybody's, that would keep alive a parent
// which the apply drops. A list item goes whatever is held inside it.
func (c *claim) suspendHolds(result *tree) {
	live := c.tree(c.live.Object)
	for id, e := range c.after {
		if !id.isHolder() {
			continue
		}
		c.after.remove(id, filterSet(e.fields, func(held fieldpath.Path) bool {
			for depth := 1; depth <= len(held) && live.has(held[:depth]); depth++ {
				if !result.has(held[:depth]) {
					return held[depth-1].FieldName != nil
				}
			}
			return false
		}))
	}
}

// mayConflict reports whether the values in the configuration might conflict
// with another manager's once the claim is made.
func (c *claim) mayConflict() (bool, error) {
	if c.topology == nil || len(c.foreignOwners(c.live, c.after)) > 0 {
		return true, nil
	}
	_, result, err := c.simulate(c.live.Object, c.after)
	if err != nil {
		return false, err
	}
	lost := c.after.minus(result)
	delete(lost, c.self())
	return len(lost) > 0, nil
}
