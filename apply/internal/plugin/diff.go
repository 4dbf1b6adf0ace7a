package plugin

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/spf13/cobra"

	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/apply/internal/builtin"
)

func newDiff(s *session) *cobra.Command {
	var (
		f      files
		p      policy
		format = choice{"", []string{"json", "yaml", "name"}}
	)
	command := &cobra.Command{
		Use:   "diff -f FILE",
		Short: "Show what apply would change, and whom it would displace",
		Long: `Show what apply would change, and whom it would displace.

The exit status is 0 if nothing would change, 1 if something would, and 2 after an
error. A conflict is an error, and is shown with what --force-conflicts would do.`,
		RunE: func(command *cobra.Command, _ []string) error { return s.diff(command.Context(), &f, &p, format.value) },
	}
	f.bind(command)
	p.bindForFiles(command)
	format.bind(command, command.Flags(), "output", "o", "Print the changes in this format")
	return command
}

func (s *session) diff(ctx context.Context, f *files, p *policy, format string) error {
	inv, err := s.load(ctx, f, p)
	if err != nil {
		return err
	}
	inv.list(ctx)
	differences := []difference{}
	err = s.preview(ctx, inv, p, func(o *object) {
		differences = append(differences, differenceOf(o))
		if format == "" {
			s.showPlan(o)
		} else if format == "name" {
			s.print(legible(o.String()) + "\n")
		}
	})
	if format == "json" || format == "yaml" {
		err = errors.Join(err, s.encode(differences, format))
	}
	if err == nil && s.writeErr == nil && len(differences) > 0 {
		return exitStatus(exitChanges)
	}
	return err
}

// preview plans each object that a list has not shown to be right already, and shows
// those that would change.
func (s *session) preview(ctx context.Context, inv *inventory, p *policy, show func(*object)) error {
	do, err := inv.rehearsing(p.manager, func(ctx context.Context, o *object, a *applier.Applier) (err error) {
		if o.result.Outcome = applier.Unchanged; o.live != nil {
			if noOp, err := p.isNoOp(o.manifest, o.live); noOp || err != nil {
				return err
			}
		}
		if o.plan, err = p.plan(ctx, a, o.manifest); errors.As(err, new(*applier.ConflictError)) {
			o.plan, _ = p.plan(ctx, a, o.manifest, applier.Force) // the conflict is the error to report
		}
		if o.plan != nil && o.plan.Creates() {
			o.result.Outcome = applier.Created
		} else if len(o.plan.Changes()) > 0 {
			o.result.Outcome = applier.Configured
		}
		return err
	})
	if err != nil {
		return err
	}
	return s.each(ctx, inv, "comparing", do, func(o *object) {
		if o.plan != nil && o.result.Outcome != applier.Unchanged {
			show(o)
		}
	})
}

// difference is an entry of diff -o json.
type difference struct {
	APIVersion string           `json:"apiVersion"`
	Kind       string           `json:"kind"`
	Namespace  string           `json:"namespace,omitempty"`
	Name       string           `json:"name"`
	Outcome    applier.Outcome  `json:"outcome"`
	Predicted  bool             `json:"predicted,omitempty"`
	Changes    []applier.Change `json:"changes"`
	Unheld     []string         `json:"unheld,omitempty"`
}

func differenceOf(o *object) difference {
	changes := append([]applier.Change{}, o.plan.Changes()...)
	for i := range changes {
		for _, value := range [...]*json.RawMessage{&changes[i].Old, &changes[i].New} {
			if len(*value) > 0 && builtin.Of(o.groupKind()).IsConfidential(changes[i].Path) {
				*value = json.RawMessage(`"` + mask + `"`)
			}
		}
	}
	return difference{o.Kind.GroupVersion().String(), o.Kind.Kind, o.Namespace, o.Name, o.result.Outcome, o.predicted, changes, o.plan.Unheld()}
}
