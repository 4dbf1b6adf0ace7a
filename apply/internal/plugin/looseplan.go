package plugin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/apply/internal/manifest"
	"github.com/applygen/applygen/apply/internal/plugin/cluster"
)

// loosePlan is a saved plan for objects that are in no set.
type loosePlan struct {
	*inventory
	applier *applier.Applier
}

func newLoosePlan(ctx context.Context, c *cluster.Cluster, saved *bundle) (_ *loosePlan, err error) {
	p := &loosePlan{inventory: &inventory{Cluster: c}}
	for _, text := range saved.Objects {
		var fields struct{ Manifest json.RawMessage }
		o := &object{}
		if o.plan, err = applier.UnmarshalPlan(text, nil); err != nil {
			return nil, err
		}
		if err := json.Unmarshal(text, &fields); err != nil {
			return nil, err
		}
		if o.manifest, err = manifest.Parse(fields.Manifest); err != nil {
			return nil, err
		}
		o.Target, o.predicted, p.objects = o.plan.Target(), o.plan.IsPredicted(), append(p.objects, o)
	}
	if p.applier, err = c.Applier(saved.Manager); err != nil {
		return nil, err
	}
	return p, errors.Join(p.resolve(ctx, func(*object) error { return nil }), p.link())
}

func (p *loosePlan) carryOut(ctx context.Context, dryRun bool, t *tally) error {
	if dryRun {
		return p.each(ctx, t, "checking", p.verify)
	}
	if err := p.each(ctx, &tally{console: t.console, show: func(*object) {}}, "checking", p.verify); err != nil {
		return advised{err, "Nothing was written. Plan again."}
	}
	return p.each(ctx, t, "applying", p.patiently(func(ctx context.Context, o *object) error {
		if o.result.Outcome == applier.Unchanged {
			return nil
		}
		return p.send(ctx, o)
	}))
}

func (p *loosePlan) send(ctx context.Context, o *object, opts ...applier.Option) (err error) {
	o.live, err = p.applier.ApplyPlan(ctx, o.plan, append(opts, applier.Report(&o.result))...)
	return err
}

// verify fails for an object that has moved away from its plan.
func (p *loosePlan) verify(ctx context.Context, o *object) error {
	if !o.predicted {
		return p.send(ctx, o, applier.DryRun)
	}
	_, err := p.Get(ctx, o.Target)
	if apierrors.IsNotFound(err) || meta.IsNoMatchError(err) && o.definition != nil {
		o.result.Outcome = applier.Created
		return nil
	} else if err == nil {
		err = &applier.StalePlanError{Replaced: true}
	}
	return fmt.Errorf("%s: %w", o.Target, err)
}

func (p *loosePlan) await(ctx context.Context) error { return awaitObjects(ctx, p.applier, p.objects) }
