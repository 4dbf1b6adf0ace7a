package applyset

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/apply/internal/members"
)

// call turns the caller's arguments into a pass, and the pass into a result.
type call struct {
	*Applier
	roster  roster
	options options
	set     members.Set
	parent  applier.Target
	// given is the caller's parent, which for a standalone set is only a name.
	given metav1.Object
	last  memory
	// asksAlways keeps the call from taking any member to be right already.
	asksAlways bool
}

func (a *Applier) prepare(ctx context.Context, parent metav1.Object, objects []runtime.ApplyConfiguration, opts []Option) (*call, error) {
	o, err := collect(slices.Concat(a.defaults, opts))
	if err != nil {
		return nil, err
	}
	listed := make([]*member, len(objects))
	for i, cfg := range objects {
		if listed[i], err = newMember(cfg, o.each); err != nil {
			return nil, fmt.Errorf("object %d of the set: %w", i+1, err)
		}
	}
	return a.newCall(ctx, parent, listed, o)
}

func (a *Applier) newCall(ctx context.Context, parent metav1.Object, listed []*member, o options) (c *call, err error) {
	c = &call{Applier: a, options: o, given: parent}
	if err := c.findParent(ctx); err != nil {
		return nil, fmt.Errorf("the set's parent: %w", err)
	}
	if last, ok := a.sets.Get(c.set.ID); ok {
		c.last = last.(memory)
	}
	c.roster, err = newRoster(ctx, listed, c.parent.Namespace, a.kinds)
	return c, err
}

func (c *call) findParent(ctx context.Context) (err error) {
	if c.parent, err = c.objects.TargetOf(c.given); err != nil {
		return err
	}
	parent := c.given
	if c.options.Standalone {
		kind := c.kinds.lookUp(ctx, c.parent.Kind)
		if kind.err != nil {
			return kind.err
		} else if !kind.namespaced {
			c.parent.Namespace = ""
		}
		if parent, err = c.client.Get(ctx, c.parent); apierrors.IsNotFound(err) {
			parent = bare(c.parent)
		} else if err != nil {
			return err
		}
	} else if parent.GetUID() == "" || parent.GetResourceVersion() == "" {
		return errors.New("it has no UID or no resourceVersion; read it from the server first, or use the option Standalone")
	}
	c.set = members.Set{Key: keyOf(c.parent), ID: ID(c.parent), Parent: parent, Terms: c.options.Terms}
	return nil
}

// run makes a pass in which send deals with each member that may need it.
func (c *call) run(ctx context.Context, send sender) (*Result, error) {
	pass := members.Pass{Set: c.set, Recalled: slices.Collect(maps.Keys(c.last.notes)), Members: make([]*members.Member, len(c.roster.members))}
	for i, m := range c.roster.members {
		pass.Members[i] = &m.Member
	}
	outcome := pass.Run(cluster{c, ctx, send})
	if after := outcome.Parent; after != nil && !c.options.Standalone {
		c.given.SetLabels(after.GetLabels())
		c.given.SetAnnotations(after.GetAnnotations())
		c.given.SetManagedFields(after.GetManagedFields())
		c.given.SetResourceVersion(after.GetResourceVersion())
		c.given.SetGeneration(after.GetGeneration())
	}
	result := &Result{Members: make([]Member, 0, len(pass.Members)+len(outcome.Strays)), generation: c.set.Parent.GetGeneration(), dryRun: c.options.DryRun}
	if outcome.Err != nil {
		result.err = fmt.Errorf("the set of %s: %w", c.parent, outcome.Err)
	}
	for _, m := range c.roster.members {
		if m.report.Outcome == "" {
			c.conclude(m)
		}
		result.Members = append(result.Members, m.report)
	}
	for _, stray := range outcome.Strays {
		result.Members = append(result.Members, reportOfStray(stray))
	}
	if !c.options.DryRun {
		c.remember(outcome)
	}
	return result, result.err
}

// remember keeps what later calls need in order to notice a cache that is behind.
func (c *call) remember(outcome members.Result) {
	next := c.last.after(c.owner(), c.roster.members, outcome)
	for _, stray := range outcome.Strays {
		if stray.Pruned {
			c.deleted.Add(stray.Live.GetUID(), nil)
			c.departed.Add(stray.Key, nil)
		}
	}
	for key := range c.last.notes {
		if _, isNoted := next.notes[key]; !isNoted {
			c.departed.Add(key, nil)
		}
	}
	c.sets.Add(c.set.ID, next)
}

// conclude completes a member's report, and passes it on.
func (c *call) conclude(m *member) {
	report := &m.report
	switch report.Target = m.target(); {
	case m.Err != nil:
		*report = Member{Target: report.Target, Outcome: Failed, Err: m.Err}
	case report.Outcome == "":
		report.Outcome = Skipped
	case report.live == nil:
	case report.Outcome == Unchanged && c.last.notes[m.Key].isAbout(report.live):
		report.setReadiness(c.last.notes[m.Key].readiness)
	default:
		report.setReadiness(readinessOf(report.view()))
	}
	if c.options.progress != nil {
		c.options.progress(*report)
	}
}

func reportOfStray(stray *members.Object) Member {
	report := Member{Target: targetOf(stray), Outcome: Kept, Message: stray.Kept, Err: stray.Err, live: stray.Live}
	if stray.Pruned {
		report.Outcome = Pruned
	} else if stray.Err != nil {
		report.Outcome = Failed
	}
	return report
}

func targetOf(o *members.Object) applier.Target {
	return applier.Target{Kind: o.Kind.WithVersion(o.Version), Namespace: o.Namespace, Name: o.Name}
}

func (c *call) owner() owner {
	if c.options.Standalone {
		return owner{}
	}
	return owner{c.set.Parent.GetUID(), c.parent.Kind.Version}
}
