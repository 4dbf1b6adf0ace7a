package applyset

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/apply/internal/manifest"
	"github.com/applygen/applygen/apply/internal/members"
	"github.com/applygen/applygen/apply/internal/openapi"
)

// sender deals with one member, and fills in its report.
type sender func(ctx context.Context, c *call, m *member) error

// write applies a member.
func write(ctx context.Context, c *call, m *member) error {
	return onTerms(c, m, func(cfg runtime.ApplyConfiguration, opts []applier.Option) error {
		if _, isNoted := c.last.notes[m.Key]; m.Seen == nil && !isNoted && !m.tookOver {
			opts = append(opts, applier.Live(nil))
		}
		var result applier.Result
		live, err := c.objects.Apply(ctx, cfg, append(opts, applier.Report(&result))...)
		if err == nil {
			m.report = Member{Outcome: result.Outcome, Unheld: result.Unheld, live: live}
		}
		return err
	})
}

// rehearse plans a member. It predicts one whose namespace or kind the dry run has only
// pretended to create.
func rehearse(ctx context.Context, c *call, m *member) error {
	isPredicted := hasOutcome(c.roster.namespace(m.Namespace), Created)
	definition := c.roster.definitionOf(m)
	if hasOutcome(definition, Created, Configured) {
		isPredicted = isPredicted || hasOutcome(definition, Created) || meta.IsNoMatchError(c.kinds.lookUp(ctx, m.target().Kind).err)
		if err := foresee(m, definition.report.view()); err != nil {
			return fmt.Errorf("%s: %w", m.Key, err)
		}
	}
	return onTerms(c, m, func(cfg runtime.ApplyConfiguration, opts []applier.Option) error {
		if isPredicted {
			opts = append(opts, applier.Predict)
		}
		var result applier.Result
		live := &unstructured.Unstructured{}
		plan, err := c.objects.Plan(ctx, cfg, append(opts, applier.Report(&result), applier.Into(live))...)
		if err == nil {
			m.report = Member{Outcome: result.Outcome, Unheld: result.Unheld, Plan: plan, live: live}
		}
		return err
	})
}

// foresee gives a manifest the schema that a definition is about to give it.
func foresee(m *member, definition *unstructured.Unstructured) error {
	written, ok := m.cfg.(*manifest.Manifest)
	if !ok || written.Type() != nil {
		return nil
	}
	parsed, err := openapi.ParseCRD(definition.Object)
	if err != nil {
		return err
	}
	t := parsed.Type(written.Kind())
	if t == nil {
		return &meta.NoKindMatchError{GroupKind: m.Kind, SearchedVersions: []string{m.version}}
	}
	m.cfg = written.WithType(t)
	return nil
}

var errExempt = errors.New("the object is not to be recreated")

// onTerms calls send with a member's stamped configuration and its options, and again if
// the object turns out to be exempt from Recreate, or to need taking over.
func onTerms(c *call, m *member, send func(runtime.ApplyConfiguration, []applier.Option) error) error {
	s, err := stamp(m, &c.set, c.parent)
	if err != nil {
		return fmt.Errorf("%s: %w", m.Key, err)
	}
	m.controller = s.controller
	var displaced *ForeignError
	mayRecreate := c.options.recreate && c.set.IsDisposable(m.Kind, s.annotations)
	for {
		opts := append(slices.Clip(m.opts), applier.Require(func(live metav1.Object) error {
			m.WasOutside = m.WasOutside || live.GetLabels()[PartOfLabel] != c.set.ID
			if mayRecreate && members.IsExempt(live.GetAnnotations()) {
				return errExempt
			}
			return admit(&c.set, live, s.controller, displaced)
		}))
		if mayRecreate {
			opts = append(opts, applier.Recreate)
		}
		if displaced != nil {
			opts = append(opts, applier.Force)
		}
		switch err := send(s.cfg, opts); {
		case errors.Is(err, errExempt):
			mayRecreate = false
		case displaced != nil || !c.options.TakeOver || !errors.As(err, &displaced):
			return err
		default:
			m.tookOver = true
			if s.cfg, err = withoutOwner(s.cfg, displaced.Controller); err != nil {
				return fmt.Errorf("%s: %w", m.Key, err)
			}
		}
	}
}
