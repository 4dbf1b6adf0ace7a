package plugin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	kjson "sigs.k8s.io/json"

	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/apply/internal/manifest"
)

// bundleVersion changes when a key changes its meaning.
const bundleVersion = 1

// maxBundleBytes is several times the largest file of manifests.
const maxBundleBytes = 256 << 20

// bundle is a saved plan for many objects. docs/kubectl.md describes it.
type bundle struct {
	Version int           `json:"version"`
	Server  string        `json:"server"`
	Objects []bundleEntry `json:"objects"`
}

type bundleEntry struct {
	// Predicted says that the plan lacks what the server would add.
	Predicted bool            `json:"predicted,omitempty"`
	Plan      json.RawMessage `json:"plan"`
}

func newPlan(s *session) *cobra.Command {
	var (
		f    files
		p    policy
		name string
	)
	command := &cobra.Command{
		Use:   "plan -f FILE -o PLAN",
		Short: "Show what apply would change, and save that for apply --plan",
		Long: `Show what apply would change, and save that for apply --plan.

The saved plan holds the values of Secrets, so only its owner may read it.`,
		RunE: func(command *cobra.Command, _ []string) error {
			if name == "" || name == standardInput {
				return errors.New("give -o and the file to save the plan in; to save nothing, use diff")
			}
			return s.plan(command.Context(), &f, &p, name)
		},
	}
	f.bind(command)
	p.bindForFiles(command)
	command.Flags().StringVarP(&name, "output", "o", "", "The `file` to save the plan in")
	return command
}

func (s *session) plan(ctx context.Context, f *files, p *policy, name string) error {
	inv, err := s.load(ctx, f, p)
	if err != nil {
		return err
	}
	if err := s.preview(ctx, inv, p, s.showPlan); err != nil {
		return advised{err, "No plan was saved."}
	}
	saved, counts := bundle{Version: bundleVersion, Server: inv.Server()}, map[applier.Outcome]int{}
	for _, o := range inv.objects {
		text, err := json.Marshal(o.plan)
		if err != nil {
			return err
		}
		saved.Objects = append(saved.Objects, bundleEntry{o.predicted, text})
		counts[o.result.Outcome]++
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
	s.print(legible(fmt.Sprintf("%d to create, %d to configure, %d unchanged. To carry this out: kubectl applygen apply --plan %s\n",
		counts[applier.Created], counts[applier.Configured], counts[applier.Unchanged], name)))
	return nil
}

// approval is a bundle that has been read.
type approval struct {
	server, manager string
	objects         []*object
	// holding has, for each predicted object, the option that its plan was made with.
	holding map[*object][]applier.Option
}

func readBundle(data []byte) (*approval, error) {
	var saved bundle
	if len(data) > maxBundleBytes {
		return nil, fmt.Errorf("it is past the limit of %d MiB", maxBundleBytes>>20)
	}
	unknown, err := kjson.UnmarshalStrict(data, &saved)
	if err == nil && saved.Version > bundleVersion {
		return nil, fmt.Errorf("it has version %d, and this release reads version %d", saved.Version, bundleVersion)
	} else if err != nil || len(unknown) > 0 || saved.Version != bundleVersion || len(saved.Objects) == 0 {
		return nil, errors.Join(errors.New("it is not a plan that kubectl applygen plan has saved"), err)
	}
	a := &approval{server: saved.Server, holding: map[*object][]applier.Option{}}
	for _, entry := range saved.Objects {
		var fields struct {
			Manager  string
			Manifest json.RawMessage
			NoHold   bool
			Unheld   []string
		}
		o := &object{predicted: entry.Predicted}
		if o.plan, err = applier.UnmarshalPlan(entry.Plan, nil); err != nil {
			return nil, err
		}
		if err := json.Unmarshal(entry.Plan, &fields); err != nil {
			return nil, err
		}
		if o.manifest, err = manifest.Parse(fields.Manifest); err != nil {
			return nil, err
		}
		if fields.NoHold {
			a.holding[o] = []applier.Option{applier.NoHold}
		} else if len(fields.Unheld) == 0 {
			a.holding[o] = []applier.Option{applier.AlwaysHold}
		}
		o.Target, a.manager, a.objects = o.plan.Target(), fields.Manager, append(a.objects, o)
	}
	return a, nil
}

func (s *session) applyPlan(ctx context.Context, name string, w *writing) error {
	data, err := readFile(ctx, name, s.stdin, maxBundleBytes+1)
	if err != nil {
		return err
	}
	approved, err := readBundle(data)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	c, err := s.connect()
	if err != nil {
		return err
	}
	if approved.server != c.Server() {
		return fmt.Errorf("%s is a plan for the server %s, not %s; choose that context, or plan again", name, approved.server, c.Server())
	}
	a, err := c.Applier(approved.manager)
	if err != nil {
		return err
	}
	inv := &inventory{Cluster: c, objects: approved.objects}
	if err := errors.Join(inv.resolve(ctx, func(*object) error { return nil }), inv.link()); err != nil {
		return err
	}
	check := func(ctx context.Context, o *object) error {
		if o.predicted {
			o.result.Outcome = applier.Created
			return inv.checkAbsent(ctx, o)
		}
		result, err := a.ApplyPlan(ctx, o.plan, applier.DryRun, applier.Report(&o.result))
		o.live = w.keep(result)
		return err
	}
	if w.isDryRun() {
		return s.write(ctx, inv, w, check)
	}
	if err := s.each(ctx, inv, "checking", check, func(*object) {}); err != nil {
		return advised{err, "Nothing was written. Plan again."}
	}
	return s.write(ctx, inv, w, inv.patiently(func(ctx context.Context, o *object) (err error) {
		plan := o.plan
		if o.predicted {
			// What was approved is this manifest as a new object, with whatever the server adds.
			if plan, err = a.Plan(ctx, o.manifest, approved.holding[o]...); err != nil {
				return err
			} else if !plan.Creates() {
				return errExists(o)
			}
		}
		result, err := a.ApplyPlan(ctx, plan, applier.Report(&o.result))
		o.live = w.keep(result)
		return err
	}))
}

func (inv *inventory) checkAbsent(ctx context.Context, o *object) error {
	switch _, err := inv.Get(ctx, o.Target); {
	case err == nil:
		return errExists(o)
	case apierrors.IsNotFound(err), meta.IsNoMatchError(err) && o.definition != nil:
		return nil
	default:
		return fmt.Errorf("%s: %w", o.Target, err)
	}
}

func errExists(o *object) error {
	return fmt.Errorf("%s: %w", o.Target, &applier.StalePlanError{Replaced: true})
}
