package plugin

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/apply/applyset"
	"github.com/applygen/applygen/apply/internal/batch"
	"github.com/applygen/applygen/apply/internal/builtin"
	"github.com/applygen/applygen/apply/internal/intent"
	"github.com/applygen/applygen/apply/internal/manifest"
	"github.com/applygen/applygen/apply/internal/openapi"
	"github.com/applygen/applygen/apply/internal/plugin/cluster"
)

// This file turns manifests into objects that have been checked against a cluster.

// object is one thing to apply, and what has become of it.
type object struct {
	applier.Target
	// manifest has its namespace and its type.
	manifest *manifest.Manifest
	// namespace and definition are the objects among the others that this one needs.
	namespace, definition *object
	// isNewKind says that the server has the kind only once its definition is applied.
	isNewKind bool
	// isBare says that the manifest has nothing but the object's name.
	isBare bool
	// listed says that a list has shown the object as in live, or nil if it is absent.
	listed bool
	live   *unstructured.Unstructured

	result applier.Result
	plan   *applier.Plan
	// predicted says that the server could not be asked.
	predicted bool
	// reason says why a set keeps the object.
	reason string
	err    error
}

// String names the object as kubectl does, as in deployment.apps/web.
func (o *object) String() string {
	return strings.ToLower(o.Kind.GroupKind().String()) + "/" + strings.ReplaceAll(o.Name, "\n", `\n`)
}

func (o *object) groupKind() schema.GroupKind { return o.Kind.GroupKind() }

// changes reports whether the object was written or deleted, or would be.
func (o *object) changes() bool {
	return !slices.Contains([]applier.Outcome{applier.Unchanged, applyset.Kept, applyset.Skipped}, o.result.Outcome)
}

// onlySharesOwnership reports whether a plan changes no value or hold, and displaces nobody.
func (o *object) onlySharesOwnership() bool {
	return o.result.Outcome == applier.Configured && len(o.plan.Changes()) == 0
}

func (o *object) isApplied() bool {
	return !slices.Contains([]applier.Outcome{applyset.Pruned, applyset.Kept, applyset.Skipped}, o.result.Outcome)
}

// awaitsOthers reports whether a server can say nothing of the object until others exist.
func (o *object) awaitsOthers() bool {
	return o.isNewKind || o.namespace != nil && o.namespace.result.Outcome == applier.Created
}

// inventory is the objects of one run.
type inventory struct {
	*cluster.Cluster
	objects []*object
}

// takeInventory checks manifests against the cluster.
func (s *session) takeInventory(ctx context.Context, manifests []*manifest.Manifest, p *policy) (*inventory, error) {
	for _, m := range manifests {
		for _, warning := range m.Warnings() {
			s.warn(warning)
		}
	}
	c, err := s.connect()
	if err != nil {
		return nil, err
	}
	inv := newInventory(c, manifests)
	namespace, isExplicit, err := s.kubeconfig.Namespace()
	if err != nil {
		return nil, err
	}
	if err := inv.resolve(ctx, func(o *object) error {
		if err := inv.place(o, namespace, isExplicit); err != nil {
			return err
		}
		return inv.check(ctx, o, p)
	}); err != nil {
		return nil, err
	}
	return inv, inv.link()
}

func newInventory(c *cluster.Cluster, manifests []*manifest.Manifest) *inventory {
	inv := &inventory{Cluster: c}
	for _, m := range manifests {
		inv.objects = append(inv.objects, &object{Target: applier.Target{Kind: m.Kind(), Namespace: m.Namespace(), Name: m.Name()}, manifest: m})
	}
	return inv
}

func (inv *inventory) stages() [][]*object { return batch.Stages(inv.objects, (*object).groupKind) }

// resolve checks each object, and learns from each CRD before it comes to its resources.
func (inv *inventory) resolve(ctx context.Context, check func(*object) error) error {
	var faults []error
	byKind := map[schema.GroupVersionKind][]*object{}
	for _, o := range inv.objects {
		byKind[o.Kind] = append(byKind[o.Kind], o)
	}
	batch.Run(ctx, inv.stages(), batch.Workers, func(_ context.Context, o *object) error { return check(o) }, func(o *object, err error) {
		if err == nil && o.Kind == builtin.Definition {
			err = inv.define(o, byKind)
		}
		faults = append(faults, err)
	})
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return errors.Join(faults...)
}

// define gives the resources of a CRD the schema that they will have once it is applied.
func (inv *inventory) define(o *object, byKind map[schema.GroupVersionKind][]*object) error {
	in, err := o.manifest.LikelyIntent(manifest.Main)
	if err != nil {
		return err
	}
	definition, err := openapi.ParseCRD(in.Value)
	if err != nil {
		return o.locate(err)
	}
	for kind := range definition.Kinds {
		if len(byKind[kind]) == 0 || builtin.Stage(kind.GroupKind()) <= builtin.Stage(o.groupKind()) {
			continue
		}
		_, err := inv.IsNamespaced(kind)
		isNew := meta.IsNoMatchError(err)
		inv.Define(kind, definition)
		for _, resource := range byKind[kind] {
			resource.manifest, resource.definition, resource.isNewKind = resource.manifest.WithType(definition.Type(kind)), o, isNew
		}
	}
	return nil
}

func (o *object) locate(err error) error {
	if source := o.manifest.Source(); source != "" && err != nil {
		return fmt.Errorf("%s: %w", source, err)
	}
	return err
}

// place settles an object's namespace, by kubectl's rules.
func (inv *inventory) place(o *object, namespace string, isExplicit bool) error {
	namespaced, err := inv.IsNamespaced(o.Kind)
	var value any
	switch {
	case meta.IsNoMatchError(err):
		return o.locate(fmt.Errorf(".kind: the server has no %q in %q; check both, or add its CustomResourceDefinition to the files", o.Kind.Kind, o.Kind.GroupVersion()))
	case err != nil:
		return o.locate(err)
	case namespaced && o.Namespace == "":
		value = namespace
	case namespaced && o.Namespace != namespace && isExplicit:
		return o.locate(fmt.Errorf(".metadata.namespace: this is %q, but -n says %q; leave out one of them", o.Namespace, namespace))
	case namespaced || o.Namespace == "":
		return nil
	}
	o.manifest, err = o.manifest.With(value, "metadata", "namespace")
	o.Namespace = o.manifest.Namespace()
	return err
}

// publicationDelay is how long the published schema may lag behind a changed CRD.
const publicationDelay = time.Second

// started is when this process began, and so before any change that it could be the sequel to.
var started = time.Now()

// check gives the manifest its type, and finds its faults.
func (inv *inventory) check(ctx context.Context, o *object, p *policy) (err error) {
	var in intent.Intent
	for _, since := range [...]time.Time{{}, started.Add(publicationDelay)} {
		if o.definition == nil {
			time.Sleep(time.Until(since))
			document, err := inv.Describe(ctx, o.Kind, since)
			if err != nil {
				return o.locate(err)
			}
			o.manifest = o.manifest.WithType(document.Type(o.Kind))
		}
		if in, err = o.manifest.Intent(o.manifest.Type(), manifest.Through(p.subresource.value)); err == nil || builtin.Is(o.manifest.Type()) {
			break
		}
	}
	if err != nil {
		return err
	}
	rest := maps.Clone(intent.Metadata(in.Value))
	delete(rest, "namespace")
	o.isBare = len(rest) == 1 && len(in.Value) == len([...]string{"apiVersion", "kind", "metadata"}) && in.Tombstones.Empty()
	_, err = p.isNoOp(o.manifest, nil)
	return o.locate(err)
}

// link finds each object's namespace among the others. It drops an exact copy of an
// object, and refuses one that differs.
func (inv *inventory) link() error {
	type key struct {
		kind            schema.GroupKind
		namespace, name string
	}
	var faults []error
	seen, kept := map[key]*object{}, inv.objects[:0]
	for _, o := range inv.objects {
		k := key{o.groupKind(), o.Namespace, o.Name}
		if first := seen[k]; first == nil {
			seen[k], kept = o, append(kept, o)
		} else if !reflect.DeepEqual(first.manifest.Get(), o.manifest.Get()) {
			faults = append(faults, o.locate(fmt.Errorf("%s is also at %s, and one would undo the other; merge them", o, first.manifest.Source())))
		}
	}
	for _, o := range kept {
		if o.namespace = seen[key{kind: builtin.Namespace.GroupKind(), name: o.Namespace}]; o.definition != nil {
			o.definition = seen[key{kind: o.definition.groupKind(), name: o.definition.Name}]
		}
	}
	inv.objects = kept
	return errors.Join(faults...)
}
