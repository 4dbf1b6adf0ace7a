package applier

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

// checkReachable refuses tombstones inside list items that are repeated.
func (r *request) checkReachable(live *tree) error {
	for _, parent := range pathsOf(ancestorsOf(r.tombstones)) {
		if item := live.at(parent); item != nil && len(item.repeats) > 0 {
			return fmt.Errorf("%s is in the object more than once, so a tombstone cannot reach inside it; unset the item, or remove the repeats", parent)
		}
	}
	return nil
}

// checkRemoval looks at the doomed fields that an apply left as they were. Most
// are defaults that came back. The rest are removed now, or reported.
func (o *operation) checkRemoval(ctx context.Context, c *claim, applied *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	after := o.tree(applied.Object)
	left := unchanged(c.doomed, o.tree(c.live.Object), after)
	if left.Empty() {
		return applied, nil
	}
	if version := c.after[o.self()].apiVersion; version != o.apiVersion() {
		// The claim was read in that version. The apply has moved the entry to this one.
		return nil, fmt.Errorf("%w: the manager's fields were in %s", errRace, version)
	}
	if o.topology.BuiltIn && !c.before.spanVersions(o.apiVersion()) {
		return applied, nil // its defaults are in the server's code, and its schema is known
	}
	hollow := filterSet(left, func(path fieldpath.Path) bool { return isHollow(after.at(path).value) })
	if !hollow.Empty() {
		var err error
		if applied, err = o.sendObject(ctx, applied, o.without(withoutManagedFields(applied.Object), hollow), false); err != nil {
			return nil, err
		}
	}
	suspects := filterSet(left.Difference(hollow), func(path fieldpath.Path) bool {
		_, hasDefault := declaredDefault(after.at(path).topology)
		return !hasDefault
	})
	if suspects.Empty() {
		return applied, nil
	}
	// A default comes back from any removal, so rehearse a direct one.
	result, err := o.sendObject(ctx, applied, o.without(withoutManagedFields(applied.Object), suspects), true)
	if errors.Is(err, errRace) {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("the rest was applied, but %s is still there, and finding out why failed: %w", pathsOf(suspects), err)
	}
	if stuck := suspects.Difference(unchanged(suspects, after, o.tree(result.Object))); !stuck.Empty() {
		return nil, fmt.Errorf("the rest was applied, but the server did not remove %s; its schema may differ from the builder's, or a manager may own the field in another API version", pathsOf(stuck))
	}
	return applied, nil
}

// spanVersions reports whether an entry is in another version than the given one.
func (o owners) spanVersions(apiVersion string) bool {
	for _, e := range o {
		if e.apiVersion != apiVersion {
			return true
		}
	}
	return false
}

// isHollow reports whether a value has only empty lists in it. An empty keyed
// list or set has no path that could be owned, so no apply can prune it.
func isHollow(v any) bool {
	switch v := v.(type) {
	case []any:
		return len(v) == 0
	case map[string]any:
		for _, member := range v {
			if !isHollow(member) {
				return false
			}
		}
		return len(v) > 0
	}
	return false
}
