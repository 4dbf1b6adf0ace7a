package plugin

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/applygen/applygen/apply/applier"
)

func newApply(s *session) *cobra.Command {
	var (
		f    files
		p    policy
		w    writing
		plan string
	)
	command := &cobra.Command{
		Use:   "apply (-f FILE | --plan FILE)",
		Short: "Apply manifests with their tombstones, or carry out a saved plan",
		Example: `  kubectl applygen apply -f web.yaml --force-conflicts
  kubectl kustomize prod | kubectl applygen apply -f -
  kubectl applygen apply --plan web.plan`,
	}
	// All flags up to here are fixed by a plan.
	f.bind(command)
	p.bindForFiles(command)
	var fixed []*pflag.Flag
	command.Flags().VisitAll(func(flag *pflag.Flag) { fixed = append(fixed, flag) })
	w.bind(command)
	command.Flags().StringVar(&plan, "plan", "", "Carry out the plan in this `file`, unless the cluster has moved away from it")
	command.RunE = func(command *cobra.Command, _ []string) error {
		if !command.Flags().Changed("plan") {
			return s.applyFiles(command.Context(), &f, &p, &w)
		}
		for _, flag := range append(fixed, command.Flag("namespace")) {
			if flag.Changed {
				return fmt.Errorf("--%s cannot go with --plan, which is carried out as it was approved", flag.Name)
			}
		}
		return s.applyPlan(command.Context(), plan, &w)
	}
	return command
}

func (s *session) applyFiles(ctx context.Context, f *files, p *policy, w *writing) error {
	inv, err := s.load(ctx, f, p)
	if err != nil {
		return err
	}
	send := func(ctx context.Context, o *object, a *applier.Applier) error {
		if err := inv.look(ctx, o); err != nil {
			return err
		}
		result, err := p.apply(ctx, a, o.manifest, append(w.options(&o.result), applier.Live(o.live))...)
		if err == nil {
			o.live = w.keep(result)
		}
		return err
	}
	do, err := inv.rehearsing(p.manager, send)
	if err != nil {
		return err
	}
	if !w.isDryRun() {
		a, err := inv.Applier(p.manager)
		if err != nil {
			return err
		}
		do = inv.patiently(func(ctx context.Context, o *object) error { return send(ctx, o, a) })
	}
	inv.list(ctx)
	return s.write(ctx, inv, w, do)
}

// write changes all objects, and prints what became of them.
func (s *session) write(ctx context.Context, inv *inventory, w *writing, do work) error {
	var succeeded []*object
	err := s.each(ctx, inv, "applying", do, func(o *object) {
		s.showOutcome(o, w)
		succeeded = append(succeeded, o)
	})
	return errors.Join(err, s.showObjects(succeeded, len(inv.objects) > 1, w))
}
