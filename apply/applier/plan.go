package applier

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/applygen/applygen/apply"
)

// Plan is an apply that has been worked out and not yet sent. It can be printed,
// saved as JSON and carried out with ApplyPlan. It never changes.
type Plan struct {
	request *request
	// manifest has the tombstones inline.
	manifest []byte
	// uid is empty if the plan creates the object.
	uid     types.UID
	changes []Change
}

// Target returns the object that the plan is for.
func (p *Plan) Target() Target {
	if p == nil || p.request == nil {
		return Target{}
	}
	return p.request.target
}

// Creates reports whether the object did not exist when the plan was made.
func (p *Plan) Creates() bool { return p.uid == "" }

// Changes returns the changes, sorted by path. A Secret's values are not masked.
func (p *Plan) Changes() []Change {
	changes := slices.Clone(p.changes)
	for i, c := range changes {
		changes[i].Old, changes[i].New, changes[i].Displaces = slices.Clone(c.Old), slices.Clone(c.New), slices.Clone(c.Displaces)
	}
	return changes
}

// Plan asks the server what Apply would do, and writes nothing. It fails where
// Apply would. The options Force, NoHold and Adopt become part of the plan.
func (a *Applier) Plan(ctx context.Context, cfg runtime.ApplyConfiguration, opts ...Option) (*Plan, error) {
	return a.plan(ctx, cfg, "", opts)
}

// PlanStatus is Plan for the status subresource.
func (a *Applier) PlanStatus(ctx context.Context, cfg runtime.ApplyConfiguration, opts ...Option) (*Plan, error) {
	return a.plan(ctx, cfg, statusSubresource, opts)
}

func (a *Applier) plan(ctx context.Context, cfg runtime.ApplyConfiguration, subresource string, opts []Option) (*Plan, error) {
	r, err := newRequest(cfg, a.manager, subresource, opts)
	if err != nil {
		return nil, err
	}
	r.dryRun, r.cached = true, nil
	planned := *r
	planned.dryRun, planned.into = false, nil
	p := &Plan{request: &planned}
	if p.manifest, err = apply.Marshal(cfg); err != nil {
		return nil, err
	}
	var before *unstructured.Unstructured
	after, err := a.newOperation(r, func(_ context.Context, live *unstructured.Unstructured) error {
		before = live
		return nil
	}).execute(ctx)
	if err != nil {
		return nil, err
	}
	if before != nil {
		p.uid = before.GetUID()
	}
	if p.changes, err = r.changesBetween(before, after); err != nil {
		return nil, fmt.Errorf("%s: %w", r.target, err)
	}
	return p, nil
}

// ApplyPlan carries out a plan made by the same manager. If it would no longer
// make the planned changes, it writes nothing and the error is a
// *StalePlanError. The write is conditional on the very state that was checked.
// Of the options, only Into and DryRun are allowed.
func (a *Applier) ApplyPlan(ctx context.Context, plan *Plan, opts ...Option) (*unstructured.Unstructured, error) {
	if plan == nil || plan.request == nil {
		return nil, errors.New("the plan is empty; make it with Plan or UnmarshalPlan")
	}
	r := *plan.request
	if r.manager != a.manager {
		return nil, fmt.Errorf("the plan is for the manager %q, not %q", r.manager, a.manager)
	}
	extra, err := collect(opts)
	if err != nil {
		return nil, err
	}
	if extra.force || extra.noHold || extra.adopt != nil || extra.cached != nil {
		return nil, errors.New("a plan takes only the options Into and DryRun; the others would change what was approved")
	}
	r.into, r.dryRun = extra.into, extra.dryRun
	if err := r.checkInto(); err != nil {
		return nil, err
	}
	return a.newOperation(&r, func(ctx context.Context, live *unstructured.Unstructured) error {
		return plan.check(ctx, a, live)
	}).execute(ctx)
}

// check plans again, for the object as it is now, and compares.
func (p *Plan) check(ctx context.Context, a *Applier, live *unstructured.Unstructured) error {
	switch {
	case live == nil && p.Creates():
		return nil
	case live == nil || live.GetUID() != p.uid:
		return &StalePlanError{Replaced: true}
	}
	r := *p.request
	r.dryRun, r.force = true, true // a new conflict is to be reported as a change
	after, err := a.newOperation(&r, nil).update(ctx, live)
	if err != nil {
		return err
	}
	now, err := r.changesBetween(live, after)
	if err != nil {
		return err
	}
	if paths := departures(p.changes, now); len(paths) > 0 {
		return &StalePlanError{Paths: paths}
	}
	return nil
}

// departures returns the paths at which the changes are not the approved ones.
// New values count too, because a default may follow from other fields.
func departures(approved, now []Change) []string {
	type key struct {
		path   string
		action Action
	}
	pending := make(map[key]Change, len(approved))
	for _, c := range approved {
		pending[key{c.Path, c.Action}] = c
	}
	paths := map[string]bool{}
	for _, c := range now {
		if c.Action == ActionHold || c.Action == ActionRelease {
			continue // these follow from the manifest alone
		}
		planned, ok := pending[key{c.Path, c.Action}]
		delete(pending, key{c.Path, c.Action})
		if !ok || !equalJSON(planned.Old, c.Old) || !equalJSON(planned.New, c.New) ||
			slices.ContainsFunc(c.Displaces, func(o Owner) bool { return !slices.Contains(planned.Displaces, o) }) {
			paths[c.Path] = true
		}
	}
	for _, c := range pending {
		if len(c.Old)+len(c.New) > 0 { // to change less ownership is within the approval
			paths[c.Path] = true
		}
	}
	return slices.Sorted(maps.Keys(paths))
}

// StalePlanError says that an object has moved away from a plan.
type StalePlanError struct {
	// Replaced says that the object was created, deleted, or both.
	Replaced bool
	// Paths lists otherwise where the object or its ownership changed.
	Paths []string
}

func (e *StalePlanError) Error() string {
	if e.Replaced {
		return "the plan is stale: the object has since been created, deleted or replaced"
	}
	return "the plan is stale: there have since been changes to " + strings.Join(e.Paths, ", ")
}
