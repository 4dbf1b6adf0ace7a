package decide

import (
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/applygen/applygen/apply/internal/builtin"
	"github.com/applygen/applygen/apply/internal/intent"
	"github.com/applygen/applygen/apply/internal/owners"
	"github.com/applygen/applygen/apply/internal/paths"
)

// This file makes up for what a server's pruning gets wrong.

// applyKeepingEmpty applies over the claimed object, and sees to it that a list or
// object which loses its last child ends up empty and not null.
func applyKeepingEmpty(s server, c *claim, claimed *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	g := s.goal
	result, err := s.applyOver(claimed)
	if lacksEmpty(g, result) {
		return s.applyOver(result) // now there is nothing to prune
	}
	if !apierrors.IsInvalid(err) || g.Type == nil {
		return result, err
	}
	p, failure := predict(g, c.live.tree, c.after)
	if failure != nil || p.emptied(g, c.live.tree).Empty() {
		return nil, err
	}
	// The children go first, by a patch, but only if the apply will then pass.
	again := *c
	again.live.Unstructured = claimed
	if _, err := rehearse(s, &again); err != nil {
		return nil, err
	}
	if claimed, err = s.replace(claimed, withEmpty(g.Tree(withoutManagedFields(claimed.Object)), p.emptied(g, c.live.tree))); err != nil {
		return nil, err
	}
	return s.applyOver(claimed)
}

// mayBeMended reports whether the full protocol might succeed where a plain apply
// has failed.
func mayBeMended(s server, object *unstructured.Unstructured) bool {
	g := s.goal
	live, err := s.read(object)
	if err != nil || !live.owners.Equal(live.stored) || len(live.owners.Where(owners.ID.IsHolder)) > 0 {
		return err == nil
	}
	p, err := predict(g, live.tree, live.owners)
	return err == nil && g.Type != nil && !p.emptied(g, live.tree).Empty()
}

// checkRemoval looks at the doomed fields that an apply left as they were. Most
// are defaults that came back. The rest are removed now, or reported.
func checkRemoval(s server, c *claim, applied *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	g := s.goal
	after := g.Tree(withoutManagedFields(applied.Object))
	left := intent.Unchanged(c.doomed, c.live.tree, after)
	if left.Empty() {
		return applied, nil
	}
	if version := c.after[g.self].APIVersion; version != g.apiVersion {
		// The claim was read in that version. The apply has moved the entry to this one.
		return nil, fmt.Errorf("%w: the manager's fields were in %s", errRace, version)
	}
	if builtin.Is(g.Type) && len(c.live.owners.OtherVersions(g.apiVersion)) == 0 {
		return applied, nil // its defaults are in the server's code, and its schema is known
	}
	hollow := paths.Filter(left, func(path fieldpath.Path) bool { return intent.IsHollow(after.At(path...).Value) })
	if !hollow.Empty() {
		var err error
		if applied, err = s.replace(applied, after.Without(hollow)); err != nil {
			return nil, err
		}
	}
	suspects := paths.Filter(left.Difference(hollow), func(path fieldpath.Path) bool {
		return g.Type.BuiltIn || g.Type.At(path...).DefaultValue() == nil
	})
	if suspects.Empty() {
		return applied, nil
	}
	// A default comes back from any removal, so rehearse a direct one.
	result, err := s.dry().replace(applied, g.Tree(withoutManagedFields(applied.Object)).Without(suspects))
	if errors.Is(err, errRace) {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("the rest was applied, but %s is still there, and finding out why failed: %w", paths.FormatSet(suspects), err)
	}
	if stuck := suspects.Difference(intent.Unchanged(suspects, after, g.Tree(result.Object))); !stuck.Empty() {
		return nil, fmt.Errorf("the rest was applied, but the server did not remove %s; its schema may differ from the builder's, or a manager may own the field in another API version", paths.FormatSet(stuck))
	}
	return applied, nil
}
