package plugin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func newApply(s *session) *cobra.Command {
	var (
		r     request
		w     writing
		until waiting
		plan  string
	)
	command := &cobra.Command{
		Use:   "apply (-f FILE | --plan FILE)",
		Short: "Apply manifests with their tombstones, or carry out a saved plan",
		Example: `  kubectl applygen apply -f web.yaml --force-conflicts
  kubectl kustomize prod | kubectl applygen apply -f - --applyset web --prune --wait
  kubectl applygen apply --plan web.plan`,
	}
	r.bind(command)
	var fixed []*pflag.Flag
	command.Flags().VisitAll(func(flag *pflag.Flag) { fixed = append(fixed, flag) })
	w.bind(command)
	until.bind(command, "Wait until the objects are ready, and the pruned ones have gone")
	command.Flags().StringVar(&plan, "plan", "", "Carry out the plan in this `file`, unless the cluster has moved away from it")
	command.RunE = func(command *cobra.Command, _ []string) (err error) {
		var c change
		fixed := append(fixed, command.Flag("namespace"))
		if !command.Flags().Changed("plan") {
			c, err = s.propose(command.Context(), &r)
		} else if i := slices.IndexFunc(fixed, func(flag *pflag.Flag) bool { return flag.Changed }); i >= 0 {
			err = fmt.Errorf("--%s cannot go with --plan, which is carried out as it was approved", fixed[i].Name)
		} else {
			c, err = s.openPlan(command, plan, &until)
		}
		if err := cmp.Or(err, until.check(command)); err != nil {
			return err
		}
		return s.write(command.Context(), c, &w, until)
	}
	return command
}

// write carries out a change, and prints what became of its objects.
func (c *console) write(ctx context.Context, wanted change, w *writing, until waiting) error {
	t := &tally{console: c, show: func(o *object) {
		if o.err == nil {
			c.showOutcome(o, w)
		}
	}}
	err := wanted.carryOut(ctx, w.isDryRun(), t)
	if err = errors.Join(err, c.showObjects(t.succeeded, t.total > 1, w)); err != nil || !until.wait || w.isDryRun() {
		return err
	}
	if err = c.await(ctx, wanted, until.timeout); err == nil && w.format.value == "" {
		c.print("all objects are ready\n")
	}
	return err
}
