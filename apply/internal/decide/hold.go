package decide

import (
	"errors"
	"fmt"
	"maps"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/applygen/applygen/apply/internal/owners"
	"github.com/applygen/applygen/apply/internal/paths"
)

// hold makes the holder own exactly what is to be held, and ends the claim. If a
// tombstoned field has come back meanwhile, that is a race if mayRepeat is set.
func hold(s server, applied *unstructured.Unstructured, mayRepeat bool) (result *unstructured.Unstructured, err error) {
	g := s.goal
	if g.holds.Empty() && g.released.Empty() && !owners.Any(applied.GetManagedFields(), func(id owners.ID) bool { return id == g.self.Holder() || id.IsKeeper() }) {
		return applied, nil
	}
	var afterApply *fieldpath.Set
	object, overtaken := applied, false
	// Retrying here and not from the start matters: controllers answer an apply
	// with a status update, so this patch often loses its first race.
	err = s.retry(func() (err error) {
		if object == nil {
			if object, err = s.getAgain(applied.GetUID()); object == nil {
				result = applied // it went, perhaps with its last finalizer
				return err
			}
		}
		live, err := s.read(object)
		if object = nil; err != nil {
			return err
		}
		if afterApply == nil {
			afterApply = live.stored.Fields(g.self)
		}
		free := live.stored.Uncontested(g.Tombstones, live.tree.Has)
		if overtaken = mayRepeat && (!free.Equals(g.Tombstones) || !live.stored.Fields(g.self).Equals(afterApply)); !overtaken {
			result, err = writeHolds(s, live, free.Intersection(g.holds))
		}
		return err
	})
	if err == nil && overtaken {
		return nil, errRace
	}
	return result, err
}

func writeHolds(s server, live snapshot, holds *fieldpath.Set) (*unstructured.Unstructured, error) {
	g, wanted := s.goal, maps.Clone(live.owners)
	holder := g.self.Holder()
	wanted.ForgetAside(holder)
	delete(wanted, holder)
	wanted.Add(holder, g.entry(holds))
	// A new object got the released fields' first values from this manager.
	wanted.Remove(g.self, paths.Within(wanted.Fields(g.self), g.released))
	result, err := s.write(live, wanted)
	if err != nil {
		return nil, err
	}
	recorded, fault := checkRecorded(g, result, wanted)
	if fault == nil || recorded == nil {
		return result, fault
	}
	recorded.Remove(holder, recorded.Fields(holder).Difference(holds))
	_, err = s.cleaning().sendOwners(result, recorded)
	if errors.Is(err, errRace) {
		return nil, err
	}
	return nil, errors.Join(fault, err)
}

// checkRecorded makes sure that the server took the manager's tombstoned paths as
// they were sent. It widens a path inside an atomic value to the whole value, which
// the apply would then remove.
func checkRecorded(g *Goal, result *unstructured.Unstructured, sent owners.Table) (owners.Table, error) {
	recorded, err := owners.Decode(result.GetManagedFields())
	if err != nil {
		return nil, err
	}
	lost := sent.Minus(recorded)
	if missing := paths.Within(lost.Fields(g.self).Union(lost.Fields(g.self.Holder())), g.Tombstones); !missing.Empty() {
		err = fmt.Errorf("the server did not record the ownership of %s; its schema may make a parent atomic, or a webhook may rewrite managedFields", paths.FormatSet(missing))
	}
	return recorded, err
}

// giveBack undoes what a call that failed has left in managedFields.
func giveBack(s server, uid types.UID) error {
	return s.retry(func() error {
		object, err := s.getAgain(uid)
		if object == nil {
			return err
		}
		live, err := s.goal.snapshot(object)
		if err == nil {
			_, err = s.write(live, live.owners)
		}
		return err
	})
}
