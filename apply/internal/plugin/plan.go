package plugin

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kjson "sigs.k8s.io/json"

	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/apply/applyset"
)

// bundleVersion changes when a key changes its meaning.
const bundleVersion = 1

// maxBundleBytes is several times the largest file of manifests.
const maxBundleBytes = 256 << 20

// bundle is a saved plan for many objects. docs/kubectl.md describes it.
type bundle struct {
	Version int    `json:"version"`
	Server  string `json:"server"`
	Manager string `json:"manager"`
	// Wait is the timeout, if there is to be a wait.
	Wait *metav1.Duration `json:"wait,omitempty"`
	// One of these is set.
	Objects []json.RawMessage `json:"objects,omitempty"`
	Set     json.RawMessage   `json:"set,omitempty"`
}

func newPlan(s *session) *cobra.Command {
	var (
		r     request
		until waiting
		name  string
	)
	command := &cobra.Command{
		Use:   "plan -f FILE -o PLAN",
		Short: "Show what apply would change, and save that for apply --plan",
		Long: `Show what apply would change, and save that for apply --plan.

The saved plan holds the values of Secrets, so only its owner may read it.`,
		RunE: func(command *cobra.Command, _ []string) error {
			if name == "" || name == standardInput {
				return errors.New("give -o and the file to save the plan in; to save nothing, use diff")
			} else if err := until.check(command); err != nil {
				return err
			}
			return s.plan(command.Context(), &r, until, name)
		},
	}
	r.bind(command)
	until.bind(command, "Make apply --plan wait until the objects are ready")
	command.Flags().StringVarP(&name, "output", "o", "", "The `file` to save the plan in")
	return command
}

func (s *session) plan(ctx context.Context, r *request, until waiting, name string) error {
	proposed, err := s.propose(ctx, r)
	if err != nil {
		return err
	}
	saved, t := &bundle{Version: bundleVersion, Manager: r.manager}, &tally{console: s.console, show: s.showPlan}
	if until.wait {
		saved.Wait = &metav1.Duration{Duration: until.timeout}
	}
	if err := proposed.save(ctx, t, saved); err != nil {
		return advised{err, "No plan was saved."}
	}
	text, err := json.MarshalIndent(saved, "", "  ")
	if err != nil {
		return err
	} else if len(text) >= maxBundleBytes {
		return fmt.Errorf("the plan is past the limit of %d MiB; plan fewer objects at a time", maxBundleBytes>>20)
	}
	if err := replaceFile(name, append(text, '\n'), 0o600); err != nil {
		return err
	}
	s.print(legible(fmt.Sprintf("Plan: %s. To carry it out: kubectl applygen apply --plan %s\n", countOutcomes(t.succeeded), name)))
	return nil
}

func countOutcomes(objects []*object) string {
	counts := map[applier.Outcome]int{}
	for _, o := range objects {
		counts[o.result.Outcome]++
	}
	var parts []string
	for _, outcome := range [...]applier.Outcome{applier.Created, applier.Configured, applier.Recreated, applyset.Pruned, applyset.Kept, applier.Unchanged} {
		if counts[outcome] > 0 {
			parts = append(parts, fmt.Sprint(counts[outcome], " ", outcome))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "no objects")
}

func readBundle(data []byte) (*bundle, error) {
	if len(data) > maxBundleBytes {
		return nil, fmt.Errorf("it is past the limit of %d MiB", maxBundleBytes>>20)
	}
	saved := &bundle{}
	unknown, err := kjson.UnmarshalStrict(data, saved)
	if saved.Version > bundleVersion {
		return nil, fmt.Errorf("it has version %d, and this release reads version %d", saved.Version, bundleVersion)
	} else if err != nil || len(unknown) > 0 || saved.Version != bundleVersion || (len(saved.Objects) == 0) == (saved.Set == nil) {
		return nil, errors.Join(errors.New("it is not a plan that kubectl applygen plan has saved"), err)
	}
	return saved, nil
}

// openPlan also takes from the plan what the command line does not say about waiting.
func (s *session) openPlan(command *cobra.Command, name string, until *waiting) (approved change, _ error) {
	data, err := readFile(command.Context(), name, s.stdin, maxBundleBytes+1)
	if err != nil {
		return nil, err
	}
	saved, err := readBundle(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if saved.Wait != nil && !command.Flags().Changed("wait") {
		until.wait = true
	}
	if saved.Wait != nil && !command.Flags().Changed("timeout") {
		until.timeout = saved.Wait.Duration
	}
	c, err := s.connect()
	switch {
	case err != nil:
		return nil, err
	case saved.Server != c.Server():
		return nil, fmt.Errorf("%s is a plan for the server %s, not %s; choose that context, or plan again", name, saved.Server, c.Server())
	case saved.Set != nil:
		approved, err = newSetPlan(c, saved)
	default:
		approved, err = newLoosePlan(command.Context(), c, saved)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return approved, nil
}
