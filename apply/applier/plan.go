package applier

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/applygen/applygen/apply"
	"github.com/applygen/applygen/apply/internal/decide"
	"github.com/applygen/applygen/apply/internal/manifest"
)

// Plan is an apply that has been worked out and not yet sent. It can be printed,
// saved as JSON and carried out with ApplyPlan. It never changes.
type Plan struct {
	target  Target
	options decide.Options
	unheld  []string
	// manifest has the tombstones inline, or in their annotation.
	manifest []byte
	// goal is nil for a kind that has no builder. Its schema is the server's at the
	// time when the plan is carried out.
	goal     *decide.Goal
	approval decide.Approval
}

// Action is what a plan does at a path.
type Action string

const (
	// ActionAdd sets a field or adds a list item.
	ActionAdd Action = "add"
	// ActionChange replaces a value.
	ActionChange Action = "change"
	// ActionRemove removes a field or a list item.
	ActionRemove Action = "remove"
	// ActionReorder moves the items of a keyed list or set. Old and New list the
	// names of the items that stay.
	ActionReorder Action = "reorder"
	// ActionTake displaces owners, and shows no value.
	ActionTake Action = "take"
	// ActionHold starts to hold the absence of a field that needs no removal.
	ActionHold Action = "hold"
	// ActionRelease ends a hold, and sets no value in its place.
	ActionRelease Action = "release"
	// ActionDisown gives up a field and leaves its value, as the option Release asks.
	ActionDisown Action = "disown"
)

// Change is one effect of a plan.
type Change struct {
	// Path is spelt as in a Conflict. It leads to a whole list item, an atomic
	// value or a scalar.
	Path   string `json:"path"`
	Action Action `json:"action"`
	// Old and New are JSON, and empty where there is no value.
	Old json.RawMessage `json:"old,omitempty"`
	New json.RawMessage `json:"new,omitempty"`
	// Displaces lists the managers that lose ownership at or below the path.
	Displaces []Owner `json:"displaces,omitempty"`
}

func (p *Plan) isEmpty() bool { return p == nil || p.manifest == nil }

// Target returns the object that the plan is for.
func (p *Plan) Target() Target {
	if p.isEmpty() {
		return Target{}
	}
	return p.target
}

// Creates reports whether the object did not exist when the plan was made.
func (p *Plan) Creates() bool { return p == nil || p.approval.UID == "" }

// Recreates reports whether the plan deletes the object and creates it again. Its
// changes are then the new object's fields, without the server's defaults.
func (p *Plan) Recreates() bool { return p != nil && p.approval.Recreates }

// IsPredicted reports whether the plan was made with the option Predict.
func (p *Plan) IsPredicted() bool { return p != nil && p.approval.Predicted }

// Unheld is as in a Result.
func (p *Plan) Unheld() []string {
	if p.isEmpty() {
		return nil
	}
	return slices.Clone(p.unheld)
}

// Changes returns the changes, sorted by path. A Secret's values are not masked.
func (p *Plan) Changes() (changes []Change) {
	if p.isEmpty() {
		return nil
	}
	for _, c := range p.approval.Changes {
		change := Change{Path: c.Path, Action: Action(c.Action), Old: slices.Clone(c.Old), New: slices.Clone(c.New)}
		for _, id := range c.Displaces {
			change.Displaces = append(change.Displaces, ownerOf(id))
		}
		slices.SortFunc(change.Displaces, compareOwners)
		changes = append(changes, change)
	}
	return changes
}

// Plan asks the server what Apply would do, and writes nothing. It fails where
// Apply would. All options but Live, Into, Report and Require become part of the plan.
func (a *Applier) Plan(ctx context.Context, cfg runtime.ApplyConfiguration, opts ...Option) (*Plan, error) {
	return a.plan(ctx, cfg, "", opts)
}

// PlanStatus is Plan for the status subresource.
func (a *Applier) PlanStatus(ctx context.Context, cfg runtime.ApplyConfiguration, opts ...Option) (*Plan, error) {
	return a.plan(ctx, cfg, decide.Status, opts)
}

func (a *Applier) plan(ctx context.Context, cfg runtime.ApplyConfiguration, subresource string, opts []Option) (*Plan, error) {
	o, err := collect(opts)
	if err != nil {
		return nil, err
	}
	o.Manager, o.Subresource, o.dryRun, o.cached, o.looked = a.manager, subresource, true, nil, false
	said, err := a.read(ctx, cfg, o)
	if err != nil {
		return nil, err
	}
	p := &Plan{target: targetOf(said.goal), options: o.Options, unheld: said.goal.Unheld()}
	if said.manifest == nil {
		p.goal = said.goal
		p.manifest, err = apply.Marshal(cfg)
	} else {
		p.manifest, err = said.manifest.Settled(manifest.Through(subresource))
	}
	if err != nil {
		return nil, err
	}
	result, err := a.execute(ctx, decide.Call{Goal: said.goal, NeedsChanges: true}, o)
	if err != nil {
		return nil, said.locate(err)
	}
	p.approval = result.Plan
	return p, nil
}

// ApplyPlan carries out a plan made by the same manager. If it would no longer
// make the planned changes, it writes nothing and the error is a
// *StalePlanError. The write is conditional on the very state that was checked.
// Of the options, only Into, Report, Require and DryRun are allowed.
func (a *Applier) ApplyPlan(ctx context.Context, plan *Plan, opts ...Option) (*unstructured.Unstructured, error) {
	if plan.isEmpty() {
		return nil, errors.New("the plan is empty; make it with Plan or UnmarshalPlan")
	}
	if plan.options.Manager != a.manager {
		return nil, fmt.Errorf("the plan is for the manager %q, not %q", plan.options.Manager, a.manager)
	}
	o, err := collect(opts)
	if err != nil {
		return nil, err
	}
	if !reflect.ValueOf(o.Options).IsZero() || o.cached != nil || o.predict {
		return nil, errors.New("a plan takes only the options Into, Report, Require and DryRun; the others would change what was approved")
	}
	said := reading{goal: plan.goal}
	if said.goal == nil {
		m, err := manifest.Parse(plan.manifest)
		if err != nil {
			return nil, err
		}
		if said, err = a.read(ctx, m, options{Options: plan.options}); err != nil {
			return nil, fmt.Errorf("%s: %w", plan.target, err)
		}
	}
	result, err := a.execute(ctx, decide.Call{Goal: said.goal, Approved: &plan.approval}, o)
	return result.Object, err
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
