package applyset

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/applygen/applygen/apply/applier"
)

// Plan is a set's changes and prunes, worked out and not yet sent. It can be printed,
// saved as JSON and carried out with ApplyPlan. It never changes.
type Plan struct {
	file    planFile
	members []Member
}

// Plan asks the server what Apply would do, and writes nothing. It fails where Apply
// would; the option DryRun then shows the rest. All options but FromCache, Workers and
// Progress become part of the plan.
func (a *Applier) Plan(ctx context.Context, parent metav1.Object, objects []runtime.ApplyConfiguration, opts ...Option) (*Plan, error) {
	c, err := a.prepare(ctx, parent, objects, append(slices.Clip(opts), DryRun, FromCache(nil)))
	if err != nil {
		return nil, err
	}
	c.asksAlways = true
	result, err := c.run(ctx, rehearse)
	if err != nil {
		return nil, err
	}
	return &Plan{file: fileOf(c, result), members: result.Members}, nil
}

func (p *Plan) isEmpty() bool { return p == nil || p.file.Version == 0 }

// Parent returns the parent of the set.
func (p *Plan) Parent() applier.Target {
	if p.isEmpty() {
		return applier.Target{}
	}
	return p.file.Parent.target()
}

// Manager returns the field manager that the plan is for.
func (p *Plan) Manager() string {
	if p.isEmpty() {
		return ""
	}
	return p.file.Manager
}

// Members is as in a Result. Each listed member has its Plan. After UnmarshalPlan, none
// has a live object or is ready.
func (p *Plan) Members() []Member {
	if p.isEmpty() {
		return nil
	}
	return slices.Clone(p.members)
}

// String returns the diff of each member that changes, and a line for each that is no
// longer listed.
func (p *Plan) String() string {
	if p.isEmpty() {
		return "empty plan\n"
	}
	var out strings.Builder
	for _, m := range p.members {
		switch m.Outcome {
		case Unchanged:
		case Pruned:
			fmt.Fprintf(&out, "prune %s\n", m.Target)
		case Kept:
			fmt.Fprintf(&out, "keep %s, because %s\n", m.Target, m.Message)
		default:
			out.WriteString(m.Plan.String())
		}
	}
	if out.Len() == 0 {
		return "no changes\n"
	}
	return out.String()
}

// ApplyPlan carries out a plan made by the same manager. It first checks every member,
// and if one has moved away from the plan, it writes nothing and the error wraps an
// *applier.StalePlanError. It prunes only the very objects that the plan does.
//
// Of the options, only DryRun, Workers and Progress are allowed.
func (a *Applier) ApplyPlan(ctx context.Context, plan *Plan, opts ...Option) (*Result, error) {
	o, err := a.optionsFor(plan, opts)
	if err != nil {
		return &Result{err: err}, err
	}
	check := o
	if check.DryRun = true; !o.DryRun {
		check.progress = nil
	}
	result, err := plan.carryOut(ctx, a, check)
	if o.DryRun {
		return result, err
	} else if err != nil {
		for i, m := range result.Members {
			if m.Outcome != Failed {
				result.Members[i] = Member{Target: m.Target, Outcome: Skipped}
			}
		}
		return result, err
	}
	return plan.carryOut(ctx, a, o)
}

func (a *Applier) optionsFor(plan *Plan, opts []Option) (options, error) {
	given, err := collect(opts)
	switch {
	case err != nil:
		return given, err
	case plan.isEmpty():
		return given, errors.New("the plan is empty; make it with Plan or UnmarshalPlan")
	case plan.Manager() != a.objects.Manager():
		return given, fmt.Errorf("the plan is for the manager %q, not %q", plan.Manager(), a.objects.Manager())
	case given.recreate || given.TakeOver || given.AllowEmpty || given.NoPrune || given.Standalone || len(given.each)+len(given.AlsoPrune) > 0:
		return given, errors.New("a plan takes only the options DryRun, Workers and Progress; the others would change what was approved")
	}
	all, err := collect(slices.Concat(a.defaults, opts))
	o := options{Terms: plan.file.terms(), progress: all.progress, concurrency: all.concurrency}
	o.DryRun = all.DryRun
	return o, err
}

func (p *Plan) carryOut(ctx context.Context, a *Applier, o options) (*Result, error) {
	parent, err := p.findParent(ctx, a)
	if err != nil {
		return &Result{err: err}, err
	}
	listed := make([]*member, len(p.file.Members))
	for i, planned := range p.file.Members {
		listed[i] = planned.member(p.members[i].Target)
	}
	c, err := a.newCall(ctx, parent, listed, o)
	if err != nil {
		return &Result{err: err}, err
	}
	c.asksAlways = true
	return c.run(ctx, p.send)
}

// findParent refuses an owner that may now want other members.
func (p *Plan) findParent(ctx context.Context, a *Applier) (metav1.Object, error) {
	target := p.Parent()
	if p.file.Standalone {
		return bare(target), nil
	}
	parent, err := a.client.Get(ctx, target)
	switch {
	case err != nil:
	case parent.GetUID() != p.file.Parent.UID:
		err = &applier.StalePlanError{Replaced: true}
	case parent.GetGeneration() != p.file.Generation:
		err = &applier.StalePlanError{Paths: []string{".metadata.generation"}}
	default:
		return parent, nil
	}
	return nil, fmt.Errorf("the set's parent, %s: %w", target, err)
}

// send is a sender.
func (p *Plan) send(ctx context.Context, c *call, m *member) error {
	plan := p.members[m.Index].Plan
	var result applier.Result
	opts := []applier.Option{applier.Report(&result)}
	if c.options.DryRun && plan.IsPredicted() {
		m.report = Member{Outcome: Created, Plan: plan}
		return checkAbsent(ctx, c.client, m.target())
	} else if c.options.DryRun {
		opts = append(opts, applier.DryRun)
	}
	if !p.file.Members[m.Index].TakesOver {
		opts = append(opts, applier.Require(func(live metav1.Object) error { return admit(&c.set, live, m.controller, nil) }))
	}
	live, err := c.objects.ApplyPlan(ctx, plan, opts...)
	if err == nil {
		m.report = Member{Outcome: result.Outcome, Unheld: result.Unheld, Plan: plan, live: live}
	}
	return err
}

func checkAbsent(ctx context.Context, c applier.Client, target applier.Target) error {
	_, err := c.Get(ctx, target)
	if isUnserved(err) {
		return nil
	} else if err == nil {
		err = &applier.StalePlanError{Replaced: true}
	}
	return fmt.Errorf("%s: %w", target, err)
}
