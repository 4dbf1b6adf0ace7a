package applier

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/utils/ptr"

	"github.com/applygen/applygen/apply/internal/decide"
	"github.com/applygen/applygen/apply/internal/mapping"
)

type waryKey struct {
	Target
	manager, subresource string
}

// execute sends what a call asks for, and hands over its result.
func (a *Applier) execute(ctx context.Context, call decide.Call, o options) (result decide.Result, err error) {
	target := targetOf(call.Goal)
	if call.Cached, err = cachedOf(target, o.cached); err != nil {
		return result, err
	}
	if err := checkInto(target, o.into); err != nil {
		return result, err
	}
	if !call.Subject.Empty() {
		target.Kind = call.Subject
	}
	key := waryKey{target, call.Goal.Manager, call.Goal.Subresource}
	_, call.Wary = a.wary.Get(key)
	call.DryRun, call.Missing, call.NeedsOutcome = o.dryRun, o.looked && o.cached == nil, o.report != nil

	call.Require, call.Predict = o.require, o.predict
	if o.predict && !o.dryRun {
		return result, errors.New("the option Predict is for a plan or a dry run")
	}

	var cleanupCtx context.Context
	for e := range call.Exchanges(&result) {
		if !e.Cleanup {
			e.Object, e.Err = a.send(ctx, target, call.Goal.Manager, e)
			continue
		}
		if cleanupCtx == nil {
			var cancel context.CancelFunc
			cleanupCtx, cancel = outliving(ctx)
			defer cancel()
		}
		e.Object, e.Err = a.send(cleanupCtx, target, call.Goal.Manager, e)
	}

	if result.Wary {
		a.wary.Add(key, nil)
	} else if call.Wary {
		a.wary.Remove(key)
	}
	if err = publicError(result.Err); err == nil {
		err = deliver(&result, target, o)
	}
	if err != nil {
		return decide.Result{}, fmt.Errorf("%s: %w", target, err)
	}
	if o.report != nil {
		*o.report = Result{Outcome: outcomes[result.Outcome], Unheld: call.Goal.Unheld()}
	}
	return result, nil
}

func publicError(err error) error {
	var conflicts decide.Conflicts
	var stale *decide.Stale
	switch {
	case errors.As(err, &conflicts):
		return newConflictError(conflicts)
	case errors.As(err, &stale):
		return &StalePlanError{Replaced: stale.Replaced, Paths: stale.Paths}
	default:
		return err
	}
}

func (a *Applier) send(ctx context.Context, target Target, manager string, e *decide.Exchange) (*unstructured.Unstructured, error) {
	target.Kind = schema.FromAPIVersionAndKind(e.APIVersion, target.Kind.Kind)
	var dryRun []string
	if e.DryRun {
		dryRun = []string{metav1.DryRunAll}
	}
	switch e.Verb {
	case decide.Get:
		return a.client.Get(ctx, target)
	case decide.Patch:
		opts := metav1.PatchOptions{FieldManager: manager, DryRun: dryRun}
		if e.PatchType == types.ApplyPatchType {
			opts.Force = &e.Force
		}
		return a.client.Patch(ctx, target, e.Subresource, e.PatchType, e.Body, opts)
	case decide.Discover:
		if client, ok := a.client.(mapped); ok && client.RESTMapper() != nil {
			_, err := mapping.Known(ctx, client.RESTMapper(), target.Kind)
			return nil, err
		}
		return nil, nil
	case decide.Wait:
		return nil, pause(ctx, e.Attempt)
	}
	client, ok := a.client.(Recreator)
	if !ok {
		return nil, fmt.Errorf("the option Recreate needs a client that is a Recreator, which a %T is not", a.client)
	}
	if e.Verb == decide.Delete {
		preconditions := &metav1.Preconditions{UID: &e.UID}
		if e.ResourceVersion != "" {
			preconditions.ResourceVersion = &e.ResourceVersion
		}
		return nil, client.Delete(ctx, target, metav1.DeleteOptions{
			DryRun: dryRun, Preconditions: preconditions, PropagationPolicy: ptr.To(metav1.DeletePropagationBackground),
		})
	}
	obj := &unstructured.Unstructured{}
	if err := obj.UnmarshalJSON(e.Body); err != nil {
		return nil, err
	}
	return nil, client.Create(ctx, target, obj, metav1.CreateOptions{FieldManager: manager, DryRun: dryRun})
}

// pause lets twelve attempts take about two seconds.
func pause(ctx context.Context, attempt int) error {
	select {
	case <-time.After(wait.Jitter(time.Duration(float64(5*time.Millisecond)*math.Pow(1.6, float64(attempt-1))), 1)):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// cleanupGrace is how long giving ownership back may go on once the caller has left.
const cleanupGrace = 5 * time.Second

// outliving returns a context that ends some time after another. It has no deadline,
// because client-go's rate limiter fails at once rather than wait past one.
func outliving(ctx context.Context) (context.Context, context.CancelFunc) {
	extended, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(cleanupGrace, cancel) })
	return extended, func() { stop(); cancel() }
}
