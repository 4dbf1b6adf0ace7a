package applier

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/applygen/applygen/apply/internal/decide"
)

// Unset removes fields from an object, as tombstones at the paths would, and needs no
// configuration. The manager keeps all else that it owns and holds, even if it is
// applying elsewhere at the same time. Its next Apply ends the new holds, unless that
// has the tombstones too.
//
// It never creates the object. Adopt, Release and Recreate are not allowed.
func (a *Applier) Unset(ctx context.Context, target Target, paths []string, opts ...Option) (*unstructured.Unstructured, error) {
	return a.unset(ctx, target, "", paths, opts)
}

// UnsetStatus is Unset for the status subresource.
func (a *Applier) UnsetStatus(ctx context.Context, target Target, paths []string, opts ...Option) (*unstructured.Unstructured, error) {
	return a.unset(ctx, target, decide.Status, paths, opts)
}

const unsetAttempts = 12

func (a *Applier) unset(ctx context.Context, target Target, subresource string, paths []string, opts []Option) (*unstructured.Unstructured, error) {
	o, err := collect(opts)
	switch {
	case err != nil:
		return nil, err
	case len(paths) == 0:
		return nil, fmt.Errorf("%s: there is no path to unset", target)
	case len(o.Adopt)+len(o.Release) > 0 || o.Recreate:
		return nil, errors.New("the options Adopt, Release and Recreate need a whole configuration; use Apply")
	}
	o.Manager, o.Subresource, o.cached, o.looked = a.manager, subresource, nil, false
	for attempt := 1; ; attempt++ {
		goal, err := a.removalFor(ctx, target, paths, o.Options)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", target, err)
		}
		result, err := a.execute(ctx, decide.Call{Goal: goal}, o)
		if !apierrors.IsConflict(err) || errors.As(err, new(*ConflictError)) || attempt == unsetAttempts || pause(ctx, attempt) != nil {
			return result.Object, err
		}
	}
}

func (a *Applier) removalFor(ctx context.Context, target Target, paths []string, o decide.Options) (*decide.Goal, error) {
	t, err := a.types(ctx, target.Kind, time.Now())
	if err != nil {
		return nil, err
	} else if t == nil {
		return nil, errNoKind(target.Kind)
	}
	live, err := a.client.Get(ctx, target)
	if err != nil {
		return nil, err
	}
	return decide.NewRemoval(live, t, paths, o)
}
