package plugin

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/apply/internal/intent"
	"github.com/applygen/applygen/apply/internal/paths"
	"github.com/applygen/applygen/apply/internal/plugin/cluster"
	"github.com/applygen/applygen/internal/schema"
)

func newUnset(s *session) *cobra.Command {
	var (
		p policy
		w writing
	)
	command := &cobra.Command{
		Use:   "unset KIND/NAME PATH...",
		Short: "Remove fields from an object, and hold their absence",
		Long: `Remove fields from an object, and hold their absence.

The manager keeps all else that it owns and holds. Its next apply of the object ends
the new holds, unless the manifest has the tombstones too.`,
		Example: `  kubectl applygen unset deploy/web 'spec.template.spec.containers[name=sidecar]' --force-conflicts
  kubectl applygen unset cm/settings data.debug metadata.labels.example.com/tier`,
		ValidArgsFunction: completeObject(s, true),
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) < 2 {
				return errors.New("give an object and a path, as in: unset deploy/web spec.replicas")
			}
			return s.unset(command.Context(), args[0], args[1:], &p, &w)
		},
	}
	p.bind(command)
	w.bind(command)
	return command
}

func (s *session) unset(ctx context.Context, name string, texts []string, p *policy, w *writing) error {
	c, o, t, err := s.fetch(ctx, name)
	if err != nil {
		return err
	}
	a, err := c.Applier(p.manager)
	if err != nil {
		return err
	}
	unset, before := a.Unset, &intent.Tree{Value: o.live.Object, Type: t}
	if p.isStatus() {
		unset = a.UnsetStatus
	}
	opts := p.options(applier.Report(&o.result))
	if w.isDryRun() {
		opts = append(opts, applier.DryRun)
	}
	if o.live, err = unset(ctx, o.Target, texts, opts...); err != nil {
		return adviseOnConflicts(err, false)
	}
	s.showOutcome(o, w)
	after := &intent.Tree{Value: o.live.Object, Type: t}
	for _, text := range texts {
		switch path, _ := paths.Parse(text, t); { // Unset has read it
		case !before.Has(path) && o.result.Outcome != applier.Unchanged:
			s.warn(fmt.Sprintf("%s had no %s", o, paths.Format(path)))
		case after.Has(path):
			s.warn(fmt.Sprintf("%s has %s again: the server fills it in", o, paths.Format(path)))
		}
	}
	return s.showObjects([]*object{o}, false, w)
}

// fetch reads the object that KIND/NAME stands for, and its type.
func (s *session) fetch(ctx context.Context, argument string) (c *cluster.Cluster, o *object, t *schema.Type, err error) {
	kind, name, _ := strings.Cut(argument, "/")
	if kind == "" || name == "" {
		return nil, nil, nil, fmt.Errorf("%q does not name an object; write KIND/NAME, as in deploy/web", argument)
	}
	if c, err = s.connect(); err != nil {
		return nil, nil, nil, err
	}
	o = &object{}
	if o.Target, err = s.collection(c, kind); err != nil {
		return nil, nil, nil, err
	}
	o.Name = name
	if o.live, err = c.Get(ctx, o.Target); err != nil {
		return nil, nil, nil, fmt.Errorf("%s: %w", o.Target, err)
	}
	document, err := c.Describe(ctx, o.Kind, time.Time{})
	return c, o, document.Type(o.Kind), err
}

// collection returns a target with no name.
func (s *session) collection(c *cluster.Cluster, kind string) (target applier.Target, err error) {
	if target.Kind, err = c.KindFor(kind); err != nil {
		return target, err
	}
	namespaced, err := c.IsNamespaced(target.Kind)
	if namespaced {
		target.Namespace, _, err = s.kubeconfig.Namespace()
	}
	return target, err
}
