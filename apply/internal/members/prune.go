package members

import (
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/applygen/applygen/apply/internal/batch"
	"github.com/applygen/applygen/apply/internal/builtin"
)

// straysAmong returns the objects that are not wanted, each with any reason to keep it.
func (r *run) straysAmong(objects []*Object) (strays []*Object) {
	// A server may serve one object in two groups, as it does Events.
	wanted := make(map[types.UID]bool, len(objects))
	for _, o := range objects {
		if r.wanted[o.Key] != nil {
			wanted[o.Live.GetUID()] = true
		}
	}
	for _, o := range objects {
		if !wanted[o.Live.GetUID()] && o.Key != r.Key && o.Live.GetLabels()[PartOfLabel] == r.ID && o.Live.GetDeletionTimestamp() == nil {
			o.Kept, strays = r.reasonToKeep(o), append(strays, o)
		}
	}
	for _, stray := range strays {
		if stray.Kept == "" && stray.Contains != (Container{}) {
			stray.Kept = r.occupantOf(stray.Contains, strays)
		}
	}
	return strays
}

// occupantOf names something that is to stay and would go with a container.
func (r *run) occupantOf(c Container, strays []*Object) string {
	if slices.Contains(r.unserved, c.Kind) {
		return "its kind cannot be searched for members"
	}
	staying := []Key{r.Key}
	for _, m := range r.Members {
		staying = append(staying, m.Key)
	}
	for _, stray := range strays {
		if stray.Kept != "" {
			staying = append(staying, stray.Key)
		}
	}
	if i := slices.IndexFunc(staying, c.holds); i >= 0 {
		return fmt.Sprintf("%s would go with it", staying[i])
	}
	return ""
}

// prune starts again when a stray changes between the list and the delete.
func (r *run) prune() (err error) {
	var pruned []*Object
	defer func() { r.strays = append(pruned, r.strays...) }()
	for attempt := 1; ; attempt++ {
		r.unserved, r.strays = nil, nil
		searched := inventoryOf(r.parent).union(r.needed)
		objects, err := r.search(searched, false, nil)
		if err != nil {
			return err
		}
		r.strays = r.straysAmong(objects)
		doomed := slices.DeleteFunc(slices.Clone(r.strays), func(o *Object) bool { return o.Kept != "" })
		if err := r.mayDelete(doomed); err != nil {
			return err
		}
		isRace, err := r.delete(doomed)
		if !isRace || attempt == maxAttempts {
			return err
		}
		pruned = append(pruned, slices.DeleteFunc(doomed, func(o *Object) bool { return !o.Pruned })...)
	}
}

// mayDelete reads the parent after the list, and so notices if any of the strays was
// made for a newer parent than the one from which the caller worked out its members.
func (r *run) mayDelete(doomed []*Object) error {
	switch {
	case len(doomed) == 0:
		return nil
	case len(r.Members) == 0 && !r.AllowEmpty:
		return ErrEmpty
	}
	if err := r.readParent(); err != nil || !r.outdated {
		return err
	}
	return r.conflict("it has changed since it was read, so nothing is pruned; try again")
}

func (r *run) delete(doomed []*Object) (isRace bool, err error) {
	for _, stage := range slices.Backward(batch.Stages(doomed, func(o *Object) schema.GroupKind { return o.Kind })) {
		r.cluster.Delete(stage)
		isRace = true
		for _, o := range stage {
			if o.Pruned = o.Err == nil || apierrors.IsNotFound(o.Err); o.Pruned {
				o.Err = nil
				continue
			}
			o.Err = fmt.Errorf("pruning %s: %w", o.Key, o.Err)
			isRace, err = isRace && apierrors.IsConflict(o.Err), errors.Join(err, o.Err)
		}
		if err != nil {
			return isRace, err
		}
	}
	return false, nil
}

// ContentsOf says what goes with an object. Text looks up a string in it.
func ContentsOf(key Key, text func(path ...string) string) Container {
	switch key.Kind {
	case builtin.Namespace.GroupKind():
		return Container{Namespace: key.Name}
	case builtin.Definition.GroupKind():
		return Container{Kind: schema.GroupKind{Group: text("spec", "group"), Kind: text("spec", "names", "kind")}}
	}
	return Container{}
}
