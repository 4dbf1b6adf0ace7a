package members

import (
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// This file keeps the parent's record.

func (r *run) readParent() error {
	parent, err := r.cluster.ReadParent()
	switch uid := r.parent.GetUID(); {
	case err != nil:
		return fmt.Errorf("reading the parent: %w", err)
	case uid == "": // it has just been created
	case uid != parent.GetUID():
		return r.conflict("it has been deleted, and another object has its name")
	case r.parent.GetResourceVersion() != parent.GetResourceVersion():
		r.outdated = true
	}
	r.parent = parent
	return r.checkTool()
}

func (r *run) conflict(cause string) error {
	return apierrors.NewConflict(schema.GroupResource{Group: r.Kind.Group, Resource: r.Kind.Kind}, r.Name, errors.New(cause))
}

func (r *run) record(v inventory) error {
	if r.DryRun || v.isOn(r.parent, r.ID) {
		return nil
	}
	parent, err := r.cluster.PatchParent(v.patchFor(r.parent, r.ID))
	if err != nil {
		return fmt.Errorf("recording the set on its parent: %w", err)
	}
	r.parent = parent
	return nil
}

// grow makes sure that the server's parent lists at least this much.
func (r *run) grow(v inventory) error {
	for attempt := 1; ; attempt++ {
		if err := r.readParent(); err != nil {
			return err
		}
		if err := r.record(v.union(inventoryOf(r.parent))); !apierrors.IsConflict(err) || attempt == maxAttempts {
			return err
		}
	}
}

// shrink drops what pruning left empty, and then looks there again. A pass that adds a
// member does the same two steps the other way round, so one of them sees the other.
func (r *run) shrink() error {
	before, after := inventoryOf(r.parent), r.remaining()
	if before.equal(after) {
		return nil
	}
	if err := r.record(after); apierrors.IsConflict(err) {
		return nil // to list too much is harmless, and the next pass tries again
	} else if err != nil {
		return err
	}
	late, err := r.search(before, false, &after)
	if err != nil || slices.ContainsFunc(late, func(o *Object) bool { return o.Live.GetDeletionTimestamp() == nil }) {
		return errors.Join(err, r.grow(before))
	}
	return nil
}
