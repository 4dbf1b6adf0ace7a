package plugin

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/applygen/applygen/apply/internal/plugin/ownership"
)

func newOwners(s *session) *cobra.Command {
	format, showSecrets := choice{"yaml", []string{"yaml", "json"}}, false
	command := &cobra.Command{
		Use:   "owners KIND/NAME",
		Short: "Show an object with the owners of each field, and the holds",
		Long: `Show an object with the owners of each field, and the holds.

A field stays for as long as it has an owner, so leaving it out of your manifest does
not remove it if another manager owns it too. A tombstone does. A field with no owner
is mostly a default. With -o json, each field is listed with the path that unset takes.`,
		ValidArgsFunction: completeObject(s, false),
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("give one object, as in: owners deploy/web")
			}
			_, o, t, err := s.fetch(command.Context(), args[0])
			if err != nil {
				return err
			}
			view, err := ownership.Of(o.live, presentable(o.live, showSecrets), t)
			if err != nil {
				return err
			} else if format.value == "json" {
				return s.encode(view, format.value)
			}
			s.showOwners(view)
			return nil
		},
	}
	format.bind(command, command.Flags(), "output", "o", "Output format")
	command.Flags().BoolVar(&showSecrets, "show-secrets", false, "Do not mask the values of a Secret")
	return command
}

func (c *console) showOwners(view *ownership.View) {
	var text strings.Builder
	for _, line := range view.Lines {
		if text.WriteString(legible(line.Text)); line.Comment != "" {
			text.WriteString("  " + c.paint(cyan, "# "+line.Comment))
		}
		text.WriteByte('\n')
	}
	remark := func(format string, args ...any) {
		text.WriteString(c.paint(yellow, legible("# "+fmt.Sprintf(format, args...))) + "\n")
	}
	if len(view.Holds) > 0 {
		remark("Held absent, so that another manager's apply of them is a conflict:")
	}
	for _, hold := range view.Holds {
		for _, owner := range hold.Owners {
			owner.Tombstone = false
			remark("  %s by %s", hold.Path, owner)
		}
	}
	for _, version := range view.OtherVersions {
		remark("Some owners wrote in %s. A field that has another name there is shown without them.", version)
	}
	c.print(text.String())
}
