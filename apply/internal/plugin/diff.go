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
		r      request
		until  waiting
		format = choice{"", []string{"json", "yaml", "name"}}
	)
	command := &cobra.Command{
		Use:   "diff -f FILE",
		Short: "Show what apply would change, and whom it would displace",
		Long: `Show what apply would change, and whom it would displace.

The exit status is 0 if nothing would change, 1 if something would, and 2 after an
error. A conflict is an error, and is shown with what --force-conflicts would do.`,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := until.check(command); err != nil {
				return err
			}
			return s.diff(command.Context(), &r, format.value)
		},
	}
	r.bind(command)
	until.bind(command, "Ignored, since nothing is written")
	format.bind(command, command.Flags(), "output", "o", "Print the changes in this format")
	return command
}

func (s *session) diff(ctx context.Context, r *request, format string) error {
	proposed, err := s.propose(ctx, r)
	if err != nil {
		return err
	}
	differences := []difference{}
	err = proposed.preview(ctx, &tally{console: s.console, show: func(o *object) {
		if o.onlySharesOwnership() {
			return
		} else if format == "" {
			s.showPlan(o)
		}
		if !o.changes() {
			return
		}
		if differences = append(differences, differenceOf(o)); format == "name" {
			s.print(legible(o.String()) + "\n")
		}
	}})
	if format == "json" || format == "yaml" {
		err = errors.Join(err, s.encode(differences, format))
	}
	if err == nil && s.writeErr == nil && len(differences) > 0 {
		return exitStatus(exitChanges)
	}
	return err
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
