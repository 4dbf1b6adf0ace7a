package applier

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/applygen/applygen/apply/internal/decide"
	"github.com/applygen/applygen/apply/internal/intent"
	"github.com/applygen/applygen/apply/internal/manifest"
)

// ApplySubresource is Apply for any subresource of target that takes an apply, such
// as "scale" or "resize". TargetOf names an object that you have. Tombstones work
// only on "status".
//
// If the subresource has a kind of its own, as "scale" has, cfg and the result are of
// that kind, cfg needs no name, and the options are Force, DryRun and Into.
func (a *Applier) ApplySubresource(ctx context.Context, target Target, subresource string, cfg runtime.ApplyConfiguration, opts ...Option) (*unstructured.Unstructured, error) {
	if subresource == "" || target.Name == "" || target.Kind.Kind == "" || target.Kind.Version == "" {
		return nil, errors.New("an apply to a subresource needs its name, and a target with a version, a kind and a name")
	}
	o, err := collect(opts)
	if err != nil {
		return nil, err
	}
	o.Manager, o.Subresource = a.manager, subresource
	in, err := intentOf(cfg, subresource)
	if err != nil {
		return nil, err
	}
	m, _ := manifest.Of(cfg) // intentOf has reported any error
	var call decide.Call
	switch said := targetIn(in); {
	case said == target:
		if m != nil && m.Type() == nil {
			return a.apply(ctx, cfg, subresource, opts) // it must be read with the server's schema
		}
	case said.Kind.GroupKind() == target.Kind.GroupKind(),
		said.Name != "" && said.Name != target.Name, said.Namespace != "" && said.Namespace != target.Namespace:
		return nil, fmt.Errorf("%s of %s: the configuration is for %s of %s", target, target.Kind.GroupVersion(), said, said.Kind.GroupVersion())
	case o.looked || o.predict || o.report != nil || len(o.Adopt)+len(o.Release)+len(o.require) > 0:
		return nil, fmt.Errorf("%s: an apply of a %s takes no options but Force, DryRun and Into", target, said.Kind.Kind)
	default:
		call.Subject = target.Kind
		in.Value = intent.WithMetadata(in.Value, func(metadata map[string]any) {
			if metadata["name"] = target.Name; target.Namespace != "" {
				metadata["namespace"] = target.Namespace
			}
		})
	}
	if call.Goal, err = decide.NewGoal(in, o.Options); err != nil {
		return nil, fmt.Errorf("%s: %w", target, err)
	}
	result, err := a.execute(ctx, call, o)
	return result.Object, reading{manifest: m}.locate(err)
}
