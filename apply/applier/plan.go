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
)

// Plan is an apply that has been worked out and not yet sent. It can be printed,
// saved as JSON and carried out with ApplyPlan. It never changes.
type Plan struct {
	goal *decide.Goal
	// manifest has the tombstones inline.
	manifest []byte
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

func (p *Plan) isEmpty() bool { return p == nil || p.goal == nil }

// Target returns the object that the plan is for.
func (p *Plan) Target() Target {
	if p.isEmpty() {
		return Target{}
	}
	return targetOf(p.goal)
}

// Creates reports whether the object did not exist when the plan was made.
func (p *Plan) Creates() bool { return p == nil || p.approval.UID == "" }

// Recreates reports whether the plan deletes the object and creates it again. Its
// changes are then the new object's fields, without the server's defaults.
func (p *Plan) Recreates() bool { return p != nil && p.approval.Recreates }

// Unheld is as in a Result.
func (p *Plan) Unheld() []string {
	if p.isEmpty() {
		return nil
	}
	return p.goal.Unheld()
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
// Apply would. All options but Live, Into and Report become part of the plan.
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
	p := &Plan{}
	if p.goal, err = goalOf(cfg, o.Options); err != nil {
		return nil, err
	}
	if p.manifest, err = apply.Marshal(cfg); err != nil {
		return nil, err
	}
	result, err := a.execute(ctx, decide.Call{Goal: p.goal, NeedsChanges: true}, o)
	if err != nil {
		return nil, err
	}
	p.approval = result.Plan
	return p, nil
}

// ApplyPlan carries out a plan made by the same manager. If it would no longer
// make the planned changes, it writes nothing and the error is a
// *StalePlanError. The write is conditional on the very state that was checked.
// Of the options, only Into, Report and DryRun are allowed.
func (a *Applier) ApplyPlan(ctx context.Context, plan *Plan, opts ...Option) (*unstructured.Unstructured, error) {
	if plan.isEmpty() {
		return nil, errors.New("the plan is empty; make it with Plan or UnmarshalPlan")
	}
	if plan.goal.Manager != a.manager {
		return nil, fmt.Errorf("the plan is for the manager %q, not %q", plan.goal.Manager, a.manager)
	}
	o, err := collect(opts)
	if err != nil {
		return nil, err
	}
	if !reflect.ValueOf(o.Options).IsZero() || o.cached != nil {
		return nil, errors.New("a plan takes only the options Into, Report and DryRun; the others would change what was approved")
	}
	result, err := a.execute(ctx, decide.Call{Goal: plan.goal, Approved: &plan.approval}, o)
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
