package applyset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/apply/internal/batch"
)

type readiness struct {
	// stalled says that the object has given up, as a failed Job has.
	ready, stalled bool
	message        string
}

func readinessOf(live *unstructured.Unstructured) readiness {
	if live == nil {
		return readiness{message: "it cannot be encoded"}
	}
	result, err := status.Compute(live)
	switch {
	case err != nil:
		return readiness{message: "its status cannot be read: " + err.Error()}
	case result.Status == status.CurrentStatus:
		return readiness{ready: true}
	case result.Message == "":
		result.Message = result.Status.String()
	}
	return readiness{stalled: result.Status == status.FailedStatus, message: result.Message}
}

func hasStalled(unready []*Member) bool {
	return slices.ContainsFunc(unready, func(m *Member) bool { return m.readiness.stalled })
}

// NotReadyError says what a wait was still waiting for when it ended.
type NotReadyError struct {
	// Members each say why in their Message.
	Members []*Member
	// Cause is the context's error, a failure to watch, or ErrStalled.
	Cause error
}

// ErrStalled ends a wait for an object that has given up, such as a failed Job.
var ErrStalled = errors.New("an object has failed")

func (e *NotReadyError) Error() string {
	return fmt.Sprintf("%v while waiting for %s", e.Cause, describe(e.Members))
}

func (e *NotReadyError) Unwrap() error { return e.Cause }

// Wait watches until the listed members of a result are ready and the pruned ones have
// gone, and brings the result up to date. The context sets the timeout. The error is a
// *NotReadyError, unless the result is itself that of a failure or of a dry run.
//
// A controller has no need of this, since a change to a member wakes it.
func (a *Applier) Wait(ctx context.Context, result *Result) error {
	switch {
	case result == nil || result.dryRun:
		return errors.New("there is nothing to wait for, because nothing was applied")
	case result.err != nil:
		return result.err
	}
	var awaited []*Member
	for i := range result.Members {
		if m := &result.Members[i]; m.Outcome == Pruned {
			m.readiness, m.Message = readiness{}, "it is being deleted"
			awaited = append(awaited, m)
		} else if m.isListed() && m.live != nil {
			awaited = append(awaited, m)
		}
	}
	return a.await(ctx, awaited)
}

// WaitFor is Wait for objects that need not be in a set, as an applier returned them.
func (a *Applier) WaitFor(ctx context.Context, objects ...metav1.Object) error {
	awaited := make([]*Member, len(objects))
	for i, obj := range objects {
		target, err := a.objects.TargetOf(obj)
		if err != nil {
			return err
		}
		awaited[i] = &Member{Target: target, live: obj}
		awaited[i].setReadiness(readinessOf(awaited[i].view()))
	}
	return a.await(ctx, awaited)
}

// await takes a member as done from the moment that it is first seen to be.
func (a *Applier) await(ctx context.Context, awaited []*Member) error {
	var watchers []*watcher
	byScope := map[applier.Target]*watcher{}
	awaited = slices.DeleteFunc(awaited, func(m *Member) bool {
		scope := applier.Target{Kind: m.Kind, Namespace: m.Namespace}
		if m.readiness.ready {
			return true
		} else if byScope[scope] == nil {
			byScope[scope] = &watcher{a.client, scope, map[string]*Member{}}
			watchers = append(watchers, byScope[scope])
		}
		isRepeat := byScope[scope].pending[m.Name] != nil
		if !isRepeat {
			byScope[scope].pending[m.Name] = m
		}
		return isRepeat
	})
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var setback error
	batch.Run(ctx, [][]*watcher{watchers}, len(watchers), func(ctx context.Context, w *watcher) error {
		return w.run(ctx, stop)
	}, func(_ *watcher, err error) {
		if !errors.Is(err, ctx.Err()) {
			setback = cmp.Or(setback, err)
		}
	})
	if awaited = slices.DeleteFunc(awaited, func(m *Member) bool { return m.readiness.ready }); len(awaited) == 0 {
		return nil
	} else if setback != nil {
		return &NotReadyError{Members: awaited, Cause: fmt.Errorf("%w (the last request failed: %w)", context.Cause(ctx), setback)}
	}
	return &NotReadyError{Members: awaited, Cause: context.Cause(ctx)}
}

// watcher follows the members of one kind in one namespace.
type watcher struct {
	client  applier.Lister
	scope   applier.Target
	pending map[string]*Member
}

// run outlasts a watch that ends and a server that is briefly away. It calls abort for
// a failure that will last, and returns one that it was trying to outlast.
func (w watcher) run(ctx context.Context, abort func(error)) (setback error) {
	backoff := wait.Backoff{Duration: 50 * time.Millisecond, Factor: 2, Jitter: 0.5, Steps: 7}
	_ = backoff.DelayFunc().Until(ctx, true, true, func(ctx context.Context) (bool, error) { // it fails only as the context does
		switch err := w.listAndWatch(ctx); {
		case errors.Is(err, ErrStalled), apierrors.IsForbidden(err), apierrors.IsUnauthorized(err),
			apierrors.IsMethodNotSupported(err), errors.Is(err, errors.ErrUnsupported):
			abort(err)
			setback = nil
		case ctx.Err() == nil:
			setback = err
		}
		return len(w.pending) == 0, nil
	})
	return setback
}

// selection is the narrowest that has all pending members.
func (w watcher) selection() (opts metav1.ListOptions) {
	sets := map[string]bool{}
	for name, m := range w.pending {
		if len(w.pending) == 1 {
			return metav1.ListOptions{FieldSelector: fields.OneTermEqualSelector("metadata.name", name).String()}
		}
		sets[m.live.GetLabels()[PartOfLabel]] = true
	}
	if ids := slices.Collect(maps.Keys(sets)); len(ids) == 1 && ids[0] != "" {
		opts.LabelSelector = PartOfLabel + "=" + ids[0]
	}
	return opts
}

func (w watcher) listAndWatch(ctx context.Context) error {
	opts := w.selection()
	list, err := w.client.List(ctx, w.scope, opts)
	if apierrors.IsNotFound(err) || meta.IsNoMatchError(err) {
		list = &unstructured.UnstructuredList{} // its definition was pruned too
	} else if err != nil {
		return err
	}
	found := map[string]*unstructured.Unstructured{}
	for i := range list.Items {
		found[list.Items[i].GetName()] = &list.Items[i]
	}
	var stalled error
	for name := range w.pending {
		stalled = cmp.Or(w.observe(name, found[name]), stalled)
	}
	if stalled != nil || len(w.pending) == 0 {
		return stalled
	}
	opts.ResourceVersion = list.GetResourceVersion()
	events, err := w.client.Watch(ctx, w.scope, opts)
	if err != nil {
		return err
	}
	defer events.Stop()
	defer context.AfterFunc(ctx, events.Stop)()
	for event := range events.ResultChan() {
		live, ok := event.Object.(*unstructured.Unstructured)
		if !ok || event.Type == watch.Error {
			return nil
		}
		name := live.GetName()
		if event.Type == watch.Deleted {
			live = nil
		}
		if err := w.observe(name, live); err != nil || len(w.pending) == 0 {
			return err
		}
	}
	return nil
}

// observe takes nil for an object that does not exist.
func (w watcher) observe(name string, live *unstructured.Unstructured) error {
	m := w.pending[name]
	switch {
	case m == nil:
		return nil
	case m.Outcome == Pruned && (live == nil || live.GetUID() != m.live.GetUID()):
		m.readiness.ready, m.Message = true, ""
	case m.Outcome == Pruned:
		if finalizers := live.GetFinalizers(); len(finalizers) > 0 {
			m.Message = fmt.Sprintf("it is being deleted, and has the finalizers %q", finalizers)
		}
	case live == nil:
		m.setReadiness(readiness{message: "it has been deleted"})
	default:
		m.live = live
		m.setReadiness(readinessOf(live))
	}
	if m.readiness.stalled {
		return ErrStalled
	} else if m.readiness.ready {
		delete(w.pending, name)
	}
	return nil
}
