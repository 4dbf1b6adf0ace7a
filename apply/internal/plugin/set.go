package plugin

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/apply/applyset"
	"github.com/applygen/applygen/apply/internal/members"
	"github.com/applygen/applygen/apply/internal/plugin/cluster"
)

// membership is the flags that make the objects a set.
type membership struct {
	parent                      parentName
	prune, allowEmpty, takeOver bool
}

// parentName is a flag. It refuses an empty name, as from a variable that is not set.
type parentName struct{ kind, name string }

func (p *parentName) String() string { return p.name }
func (p *parentName) Type() string   { return "[KIND/]NAME" }

func (p *parentName) Set(value string) error {
	var hasKind bool
	if p.kind, p.name, hasKind = strings.Cut(value, "/"); !hasKind {
		p.kind, p.name = "secrets.v1.", value
	}
	if p.name == "" {
		return errors.New("it needs a name")
	}
	return nil
}

func (m *membership) bind(command *cobra.Command) {
	flags := command.Flags()
	flags.Var(&m.parent, "applyset", "Apply the objects as one set, which this object records, by default a Secret")
	flags.BoolVar(&m.prune, "prune", false, "Delete the members of the set that the manifests no longer list")
	flags.BoolVar(&m.allowEmpty, "allow-empty", false, "Let an input with no object prune the whole set")
	flags.BoolVar(&m.takeOver, "take-over", false, "Take objects from other sets and controllers, and the set from another tool")
}

func (m *membership) check(p *policy) error {
	switch {
	case m.parent.name == "" && (m.prune || m.takeOver):
		return errors.New("--prune and --take-over need --applyset NAME, which says what belongs together")
	case m.allowEmpty && !m.prune:
		return errors.New("--allow-empty needs --prune")
	case p.isStatus() && (m.parent.name != "" || p.recreate):
		return errors.New("--applyset and --recreate are for whole objects, so they cannot go with --subresource")
	}
	return nil
}

// setRun reports the results of calls to package applyset.
type setRun struct {
	sets *applyset.Applier
	// result is that of the last call.
	result *applyset.Result
}

func newSetRun(c *cluster.Cluster, manager string) (setRun, error) {
	a, err := c.DiscoveringApplier(manager)
	if err != nil {
		return setRun{}, err
	}
	sets, err := applyset.New(a)
	return setRun{sets: sets}, err
}

func (r *setRun) await(ctx context.Context) error { return r.sets.Wait(ctx, r.result) }

// counting returns an option that shows progress, until stop is called.
func counting(t *tally, doing string, total int) (_ applyset.Option, stop func()) {
	progress := t.startProgress(doing, total)
	return applyset.Progress(func(applyset.Member) { progress.done.Add(1) }), progress.stop
}

// reportSet tallies the members. Their own failures stand for the set's.
func reportSet(ctx context.Context, t *tally, all []applyset.Member, err error) error {
	for _, m := range all {
		t.add(ctx, &object{
			Target: m.Target, live: m.Live(), result: applier.Result{Outcome: m.Outcome, Unheld: m.Unheld},
			plan: m.Plan, predicted: m.Plan.IsPredicted(), reason: m.Message, err: m.Err,
		})
	}
	if summary := t.summary(); summary != nil {
		return summary
	} else if errors.Is(err, members.ErrOtherTool) {
		return advised{err, takeOverAdvice}
	}
	return err
}

// set is manifests that are applied as one.
type set struct {
	setRun
	server  string
	parent  *unstructured.Unstructured
	objects []runtime.ApplyConfiguration
	opts    []applyset.Option
}

func (s *session) newSet(inv *inventory, r *request) (*set, error) {
	home, err := s.collection(inv.Cluster, r.parent.kind)
	if err != nil {
		return nil, fmt.Errorf("--applyset: %w", err)
	}
	result := &set{server: inv.Server(), parent: &unstructured.Unstructured{}}
	result.parent.SetGroupVersionKind(home.Kind)
	result.parent.SetNamespace(home.Namespace)
	result.parent.SetName(r.parent.name)
	for _, o := range slices.Concat(inv.stages()...) {
		result.objects = append(result.objects, o.manifest)
	}
	result.opts = []applyset.Option{applyset.Standalone, applyset.Each(r.options()...), applyset.AlsoPrune(r.deletable...)}
	for option, isOn := range map[applyset.Option]bool{
		applyset.NoPrune: !r.prune, applyset.AllowEmpty: r.allowEmpty, applyset.TakeOver: r.takeOver, applyset.Recreate: r.recreate,
	} {
		if isOn {
			result.opts = append(result.opts, option)
		}
	}
	result.setRun, err = newSetRun(inv.Cluster, r.manager)
	return result, err
}

func (s *set) apply(ctx context.Context, t *tally, doing string, more ...applyset.Option) (*applyset.Result, error) {
	progress, stop := counting(t, doing, len(s.objects))
	defer stop()
	return s.sets.Apply(ctx, s.parent, s.objects, slices.Concat(s.opts, more, []applyset.Option{progress})...)
}

func (s *set) carryOut(ctx context.Context, dryRun bool, t *tally) (err error) {
	if dryRun {
		s.result, err = s.apply(ctx, t, "checking", applyset.DryRun)
	} else {
		s.result, err = s.apply(ctx, t, "applying")
	}
	return reportSet(ctx, t, s.result.Members, err)
}

func (s *set) preview(ctx context.Context, t *tally) error {
	result, err := s.apply(ctx, t, "comparing", applyset.DryRun)
	if isConflict(err) {
		// Show what force would do, prunes included. The conflicts are the errors to report.
		if forced, err := s.apply(ctx, t, "comparing", applyset.DryRun, applyset.Force); err == nil {
			for i := range s.objects {
				forced.Members[i].Err = result.Members[i].Err
			}
			result = forced
		}
	}
	return reportSet(ctx, t, result.Members, err)
}

func (s *set) save(ctx context.Context, t *tally, into *bundle) error {
	progress, stop := counting(t, "comparing", len(s.objects))
	plan, err := s.sets.Plan(ctx, s.parent, s.objects, append(slices.Clip(s.opts), progress)...)
	if stop(); err != nil {
		return cmp.Or(s.preview(ctx, t), err) // a preview says what failed, and shows the rest
	}
	into.Server = s.server
	into.Set, err = json.Marshal(plan)
	return reportSet(ctx, t, plan.Members(), err)
}

// setPlan is a saved plan for a set.
type setPlan struct {
	setRun
	plan *applyset.Plan
}

func newSetPlan(c *cluster.Cluster, saved *bundle) (p *setPlan, err error) {
	p = &setPlan{}
	if p.plan, err = applyset.UnmarshalPlan(saved.Set, nil); err == nil {
		p.setRun, err = newSetRun(c, saved.Manager)
	}
	return p, err
}

func (p *setPlan) carryOut(ctx context.Context, dryRun bool, t *tally) (err error) {
	listed := slices.DeleteFunc(p.plan.Members(), func(m applyset.Member) bool { return m.Plan == nil })
	progress, stop := counting(t, "applying", len(listed))
	opts := []applyset.Option{progress}
	if dryRun {
		opts = append(opts, applyset.DryRun)
	}
	p.result, err = p.sets.ApplyPlan(ctx, p.plan, opts...)
	stop()
	return reportSet(ctx, t, p.result.Members, err)
}
