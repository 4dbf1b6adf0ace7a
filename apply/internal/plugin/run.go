package plugin

import (
	"context"
	"errors"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/apply/internal/batch"
	"github.com/applygen/applygen/apply/internal/builtin"
)

type work func(context.Context, *object) error

// mostNamed bounds the names in a summary, since each failure has had its own lines.
const mostNamed = 20

// each works on all objects in order, and shows each that succeeds. It reports
// failures as they come, and returns their summary.
func (s *session) each(ctx context.Context, inv *inventory, doing string, do work, show func(*object)) error {
	progress := s.startProgress(doing, len(inv.objects))
	defer progress.stop()
	var failed []string
	abandoned := 0
	batch.Run(ctx, inv.stages(), batch.Workers, func(ctx context.Context, o *object) error {
		defer progress.done.Add(1)
		return do(ctx, o)
	}, func(o *object, err error) {
		switch o.err = err; {
		case err == nil:
			show(o)
		case ctx.Err() != nil && errors.Is(err, ctx.Err()):
			abandoned++
		default:
			if errors.As(err, new(*applier.ConflictError)) && o.plan != nil {
				show(o) // what force would do
			}
			s.fail(advise(err, true))
			failed = append(failed, o.String())
		}
	})
	var summary []error
	if count := len(failed); count > 0 {
		if count > mostNamed {
			failed = append(failed[:mostNamed], "and the others above")
		}
		summary = append(summary, fmt.Errorf("%d of %s failed: %s", count, plural(len(inv.objects), "object"), strings.Join(failed, ", ")))
	}
	if abandoned > 0 {
		summary = append(summary, fmt.Errorf("interrupted, with %s unfinished", plural(abandoned, "object")))
	}
	return errors.Join(summary...)
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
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

// rehearsing gives a dry run the applier that can answer for its object.
func (inv *inventory) rehearsing(manager string, rehearse func(context.Context, *object, *applier.Applier) error) (work, error) {
	connected, err := inv.Applier(manager)
	if err != nil {
		return nil, err
	}
	offline, err := applier.New(emptyCluster{}, manager)
	return func(ctx context.Context, o *object) error {
		if o.predicted = o.awaitsOthers(); o.predicted {
			return rehearse(ctx, o, offline)
		}
		err := rehearse(ctx, o, connected)
		if o.definition != nil && o.definition.result.Outcome == applier.Configured && batch.MayBeEarly(err) {
			return advised{err, fmt.Sprintf("The server checks against the CRD that it has now. Apply %s first.", o.definition)}
		}
		return err
	}, err
}

// emptyCluster answers the dry runs of objects whose namespace or kind does not exist
// yet. It has no objects, and would store a new one as it is.
type emptyCluster struct{}

func (emptyCluster) Get(_ context.Context, target applier.Target) (*unstructured.Unstructured, error) {
	return nil, apierrors.NewNotFound(schema.GroupResource{Group: target.Kind.Group, Resource: target.Kind.Kind}, target.Name)
}

func (emptyCluster) Patch(_ context.Context, _ applier.Target, _ string, _ types.PatchType, patch []byte, _ metav1.PatchOptions) (*unstructured.Unstructured, error) {
	created := &unstructured.Unstructured{}
	err := created.UnmarshalJSON(patch)
	created.SetResourceVersion("")
	created.SetUID("00000000-0000-0000-0000-000000000000")
	return created, err
}
