package plugin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/apply/applyset"
	"github.com/applygen/applygen/apply/internal/batch"
	"github.com/applygen/applygen/apply/internal/builtin"
)

// loose is manifests that are applied each on its own.
type loose struct {
	*inventory
	applier *applier.Applier
	policy  *policy
}

func (l *loose) carryOut(ctx context.Context, dryRun bool, t *tally) error {
	l.list(ctx)
	send := func(ctx context.Context, o *object, opts ...applier.Option) (err error) {
		if err := l.look(ctx, o); err != nil {
			return err
		} else if l.hasNothingToSay(o) {
			o.result.Outcome = applier.Unchanged
			return nil
		}
		o.live, err = l.policy.apply(ctx, l.applier, o.manifest, append(l.policy.optionsFor(o, opts), applier.Live(o.live))...)
		return err
	}
	if dryRun {
		return l.each(ctx, t, "checking", rehearsing(send))
	}
	return l.each(ctx, t, "applying", l.patiently(func(ctx context.Context, o *object) error { return send(ctx, o) }))
}

// hasNothingToSay holds for a bare manifest of an object that nobody manages, such as a
// Namespace. An applier cannot tell that from an object that a cache has stripped.
func (l *loose) hasNothingToSay(o *object) bool {
	return o.isBare && o.live != nil && len(o.live.GetManagedFields()) == 0 && len(l.policy.adopt) == 0
}

func (l *loose) preview(ctx context.Context, t *tally) error { return l.plan(ctx, t, true) }

func (l *loose) save(ctx context.Context, t *tally, into *bundle) error {
	if err := l.plan(ctx, t, false); err != nil {
		return err
	}
	into.Server = l.Server()
	for _, o := range l.objects {
		text, err := json.Marshal(o.plan)
		if err != nil {
			return err
		}
		into.Objects = append(into.Objects, text)
	}
	return nil
}

func (l *loose) plan(ctx context.Context, t *tally, skipsNoOps bool) error {
	l.list(ctx)
	return l.each(ctx, t, "comparing", rehearsing(func(ctx context.Context, o *object, opts ...applier.Option) (err error) {
		if err := l.look(ctx, o); err != nil {
			return err
		}
		if o.result.Outcome = applier.Unchanged; skipsNoOps {
			if noOp, err := l.policy.isNoOp(o.manifest, o.live); noOp || err != nil {
				return err
			}
		}
		opts = l.policy.optionsFor(o, opts)
		if o.plan, err = l.policy.plan(ctx, l.applier, o.manifest, opts...); isConflict(err) {
			o.plan, _ = l.policy.plan(ctx, l.applier, o.manifest, append(opts, applier.Force)...) // the conflict is the error to report
		}
		return err
	}))
}

func isConflict(err error) bool { return errors.As(err, new(*applier.ConflictError)) }

func (l *loose) await(ctx context.Context) error { return awaitObjects(ctx, l.applier, l.objects) }

func awaitObjects(ctx context.Context, a *applier.Applier, objects []*object) error {
	sets, err := applyset.New(a)
	if err != nil {
		return err
	}
	written := make([]metav1.Object, len(objects))
	for i, o := range objects {
		written[i] = o.live
	}
	return sets.WaitFor(ctx, written...)
}

type work func(context.Context, *object) error

// each works on all objects in order, whatever fails, and returns the tally's summary.
func (inv *inventory) each(ctx context.Context, t *tally, doing string, do work) error {
	progress := t.startProgress(doing, len(inv.objects))
	defer progress.stop()
	batch.Run(ctx, inv.stages(), batch.Workers, func(ctx context.Context, o *object) error {
		defer progress.done.Add(1)
		return do(ctx, o)
	}, func(o *object, err error) {
		o.err = err
		t.add(ctx, o)
	})
	return t.summary()
}

// patiently makes a write wait for the kinds that the run itself defines.
func (inv *inventory) patiently(write work) work {
	return func(ctx context.Context, o *object) error {
		if o.definition != nil && o.definition.err != nil {
			return o.locate(fmt.Errorf("%s: not applied, because %s failed", o.Target, o.definition))
		}
		if o.definition != nil && o.definition.result.Outcome != applier.Unchanged {
			return batch.AfterDefinition(ctx, func() error { return write(ctx, o) })
		}
		err := write(ctx, o)
		if err != nil || o.Kind != builtin.Definition || o.result.Outcome == applier.Unchanged {
			return err
		}
		if err := batch.AwaitEstablished(ctx, func(ctx context.Context) (*unstructured.Unstructured, error) { return inv.Get(ctx, o.Target) }); err != nil {
			return o.locate(fmt.Errorf("%s was %s, but: %w", o.Target, o.result.Outcome, err))
		}
		return nil
	}
}

// rehearsing makes work a dry run, which predicts what the server cannot be asked.
func rehearsing(rehearse func(context.Context, *object, ...applier.Option) error) work {
	return func(ctx context.Context, o *object) error {
		if o.predicted = o.awaitsOthers(); o.predicted {
			return rehearse(ctx, o, applier.DryRun, applier.Predict)
		}
		err := rehearse(ctx, o, applier.DryRun)
		if o.definition != nil && o.definition.result.Outcome == applier.Configured && batch.MayBeEarly(err) {
			return advised{err, fmt.Sprintf("The server checks against the CRD that it has now. Apply %s first.", o.definition)}
		}
		return err
	}
}
