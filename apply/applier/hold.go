package applier

import (
	"context"
	"maps"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

// hold makes the holder own exactly the tombstoned paths, and ends the claim.
func (o *operation) hold(ctx context.Context, applied *unstructured.Unstructured) (result *unstructured.Unstructured, err error) {
	if o.tombstones.Empty() && o.ledger.isEmpty() && !hasEntry(applied.GetManagedFields(), o.isBookkeeping) {
		return applied, nil
	}
	afterApply, err := decodeOwners(applied.GetManagedFields())
	if err != nil {
		return nil, err
	}
	live, overtaken := applied, false
	// Retrying here and not from the start matters: controllers answer an apply
	// with a status update, so this patch often loses its first race.
	err = retryRaces(ctx, func() (err error) {
		if live == nil {
			if live, err = o.getAgain(ctx, applied.GetUID()); err != nil {
				return err
			} else if live == nil {
				result = applied // it went, perhaps with its last finalizer
				return nil
			}
		}
		current, err := decodeOwners(live.GetManagedFields())
		if err != nil {
			return err
		}
		tree := o.tree(live.Object)
		free := current.uncontested(tree, o.tombstones)
		// What was inspected is applied once only.
		overtaken = o.inspect == nil && (!free.Equals(o.tombstones) || !current.fields(o.self()).Equals(afterApply.fields(o.self())))
		if !overtaken {
			result, err = o.sendHolds(ctx, live, current, o.withHolds(tree, current, free.Intersection(o.holds())))
		}
		live = nil
		return err
	})
	if err == nil && overtaken {
		return nil, errRace
	}
	return result, err
}

func (o *operation) withHolds(live *tree, current owners, holds *fieldpath.Set) owners {
	wanted := maps.Clone(current)
	o.ledger.restoreHolds(live, wanted)
	delete(wanted, o.keeper())
	delete(wanted, o.holder())
	wanted.add(o.holder(), o.apiVersion(), holds)
	return wanted
}

func (o *operation) sendHolds(ctx context.Context, live *unstructured.Unstructured, current, wanted owners) (*unstructured.Unstructured, error) {
	if wanted.equal(current) {
		return live, nil
	}
	if o.dryRun {
		return withOwners(live, wanted)
	}
	result, err := o.sendOwners(ctx, live, wanted)
	if err != nil {
		return nil, err
	}
	return result, o.checkRecorded(result, wanted)
}
