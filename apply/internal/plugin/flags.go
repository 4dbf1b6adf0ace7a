package plugin

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/apply/internal/members"
)

// choice is a flag that takes one of a few words.
type choice struct {
	value   string
	allowed []string
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return strings.Join(c.allowed, "|") }

func (c *choice) Set(value string) error {
	if !slices.Contains(c.allowed, value) {
		return fmt.Errorf("it must be %s", strings.Join(c.allowed, " or "))
	}
	c.value = value
	return nil
}

func (c *choice) bind(command *cobra.Command, flags *pflag.FlagSet, name, short, usage string) {
	flags.VarP(c, name, short, usage)
	_ = command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(c.allowed, cobra.ShellCompDirectiveNoFileComp)) // the flag is new
}

// defaultManager is not "kubectl", for which a server rewrites the annotation of
// client-side apply with each request.
const defaultManager = "kubectl-applygen"

// policy is the flags that say how to apply, which a plan fixes.
type policy struct {
	manager                   string
	force, noHold, alwaysHold bool
	adopt                     []string
	subresource               choice
	recreate                  bool
	// allowDelete has the names that were typed, and deletable their kinds.
	allowDelete []string
	deletable   []schema.GroupKind
}

func (p *policy) bind(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&p.manager, "field-manager", defaultManager, "Name of the manager that owns the fields")
	flags.BoolVar(&p.force, "force-conflicts", false, "Take fields from the managers that own them or hold their absence")
	flags.BoolVar(&p.noHold, "no-hold", false, "Remove fields, and let other managers set them again")
	flags.BoolVar(&p.alwaysHold, "always-hold", false, "Hold every tombstone, even where that could break another manager's apply")
	command.MarkFlagsMutuallyExclusive("no-hold", "always-hold")
	p.subresource.allowed = []string{"status"}
	p.subresource.bind(command, flags, "subresource", "", "Change this subresource in place of the object")
}

// bindForFiles adds the flags that need whole manifests.
func (p *policy) bindForFiles(command *cobra.Command) {
	p.bind(command)
	command.Flags().StringSliceVar(&p.adopt, "adopt", nil, "Take over all that this `manager` owns, and remove what the manifests leave out")
	command.Flags().BoolVar(&p.recreate, "recreate", false, "Delete an object and create it again if an immutable field differs")
	command.Flags().StringSliceVar(&p.allowDelete, "allow-delete", nil, "Let --prune and --recreate delete this `kind` too: ns, crd, pvc or pv")
	command.Flags().Bool("server-side", true, "")
	_ = command.Flags().MarkHidden("server-side") // it is there for habit's sake
}

func (p *policy) options(more ...applier.Option) []applier.Option {
	opts := append(slices.Clone(more), applier.Adopt(p.adopt...))
	if p.force {
		opts = append(opts, applier.Force)
	}
	if p.noHold {
		opts = append(opts, applier.NoHold)
	}
	if p.alwaysHold {
		opts = append(opts, applier.AlwaysHold)
	}
	return opts
}

// optionsFor adds those for an object that is in no set. Recreate spares what a set's would.
func (p *policy) optionsFor(o *object, opts []applier.Option) []applier.Option {
	terms := members.Set{Terms: members.Terms{AlsoPrune: p.deletable}}
	written := map[string]string{}
	if value, ok := o.manifest.Get("metadata", "annotations", members.KeepAnnotation).(string); ok {
		written[members.KeepAnnotation] = value
	}
	if p.recreate && terms.IsDisposable(o.groupKind(), written) && (o.live == nil || !members.IsExempt(o.live.GetAnnotations())) {
		opts = append(opts, applier.Recreate)
	}
	return append(opts, applier.Report(&o.result))
}

func (p *policy) isStatus() bool { return p.subresource.value != "" }

func (p *policy) apply(ctx context.Context, a *applier.Applier, cfg runtime.ApplyConfiguration, more ...applier.Option) (*unstructured.Unstructured, error) {
	if p.isStatus() {
		return a.ApplyStatus(ctx, cfg, p.options(more...)...)
	}
	return a.Apply(ctx, cfg, p.options(more...)...)
}

func (p *policy) plan(ctx context.Context, a *applier.Applier, cfg runtime.ApplyConfiguration, more ...applier.Option) (*applier.Plan, error) {
	if p.isStatus() {
		return a.PlanStatus(ctx, cfg, p.options(more...)...)
	}
	return a.Plan(ctx, cfg, p.options(more...)...)
}

// isNoOp also checks a configuration, for which live may be nil.
func (p *policy) isNoOp(cfg runtime.ApplyConfiguration, live *unstructured.Unstructured) (bool, error) {
	if p.isStatus() {
		return applier.IsStatusNoOp(cfg, live, p.manager, p.options()...)
	}
	return applier.IsNoOp(cfg, live, p.manager, p.options()...)
}

// writing is the flags of the commands that change objects.
type writing struct {
	dryRun, format choice
	showSecrets    bool
}

func (w *writing) bind(command *cobra.Command) {
	w.dryRun, w.format = choice{"none", []string{"none", "server"}}, choice{"", []string{"json", "yaml", "name"}}
	w.dryRun.bind(command, command.Flags(), "dry-run", "", "With server, ask the server and write nothing")
	command.Flags().Lookup("dry-run").NoOptDefVal = "server"
	w.format.bind(command, command.Flags(), "output", "o", "Print the objects in this format")
	command.Flags().BoolVar(&w.showSecrets, "show-secrets", false, "Do not mask the values of Secrets in -o json and -o yaml")
}

func (w *writing) isDryRun() bool { return w.dryRun.value == "server" }
