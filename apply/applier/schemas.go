package applier

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"

	"github.com/applygen/applygen/apply"
	"github.com/applygen/applygen/apply/internal/builtin"
	"github.com/applygen/applygen/apply/internal/decide"
	"github.com/applygen/applygen/apply/internal/manifest"
	"github.com/applygen/applygen/apply/internal/mapping"
	"github.com/applygen/applygen/apply/internal/openapi"
	"github.com/applygen/applygen/internal/schema"
)

// This file finds the schema of a manifest, which has none of its own.

// WithOpenAPI returns an Applier like a that takes the schemas of manifests from the
// server's OpenAPI v3, as one from NewForConfig does.
//
// Without it, and unless its Client is a Describer, an Applier uses applygen's own
// schema for a built-in kind, which may differ from the server's. For a custom kind
// it needs permission to get the CustomResourceDefinition.
func (a *Applier) WithOpenAPI(config *rest.Config) (*Applier, error) {
	if config == nil {
		return nil, errors.New("fetching OpenAPI needs a REST configuration")
	}
	client, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, err
	}
	copied := *a
	copied.types = publishedTypes(openapi.Through(client.RESTClient()))
	return &copied, nil
}

// Resolve returns a copy of a manifest that carries the schema which the server now
// has for its kind. apply.Merge and apply.Unset need that for a custom kind. An
// applier does not look the copy's schema up again.
func (a *Applier) Resolve(ctx context.Context, m *apply.Manifest) (*apply.Manifest, error) {
	inside, err := manifest.Of(m)
	if inside == nil {
		return nil, cmp.Or(err, errors.New("the manifest is nil"))
	}
	t, err := a.types(ctx, inside.Kind(), time.Now())
	if err == nil && t == nil {
		err = errNoKind(inside.Kind())
	}
	if err != nil {
		return nil, reading{manifest: inside}.locate(err)
	}
	resolved := new(apply.Manifest)
	manifest.Store(resolved, inside.WithType(t))
	return resolved, nil
}

// typeSource returns a kind's type as it has been at some time since the given one,
// or nil if there was no such kind.
type typeSource func(ctx context.Context, kind runtimeschema.GroupVersionKind, since time.Time) (*schema.Type, error)

func publishedTypes(fetch openapi.Fetch) typeSource {
	documents := openapi.Published(fetch)
	return func(ctx context.Context, kind runtimeschema.GroupVersionKind, since time.Time) (*schema.Type, error) {
		document, err := documents.Get(ctx, kind.GroupVersion(), since)
		return document.Type(kind), err
	}
}

func typesOf(client Client) typeSource {
	if describer, ok := client.(Describer); ok {
		return publishedTypes(describer.OpenAPI)
	}
	definitions := &openapi.Cache[runtimeschema.GroupVersionKind]{
		Load: func(ctx context.Context, kind runtimeschema.GroupVersionKind, known openapi.Edition) (openapi.Edition, error) {
			return getDefinition(ctx, client, kind, known)
		},
	}
	return func(ctx context.Context, kind runtimeschema.GroupVersionKind, since time.Time) (*schema.Type, error) {
		if t := builtin.TypeOfKind(kind.ToAPIVersionAndKind()); t != nil {
			return t, nil
		}
		document, err := definitions.Get(ctx, kind, since)
		return document.Type(kind), err
	}
}

func getDefinition(ctx context.Context, client Client, kind runtimeschema.GroupVersionKind, known openapi.Edition) (none openapi.Edition, _ error) {
	const advice = "call WithOpenAPI on the applier, or make its client a Describer"
	c, ok := client.(mapped)
	if !ok || c.RESTMapper() == nil {
		return none, fmt.Errorf("a %T cannot find the schema of a %s; %s", client, kind.Kind, advice)
	}
	found, err := mapping.Current(ctx, c.RESTMapper(), kind)
	if err != nil {
		return none, err
	}
	object, err := client.Get(ctx, Target{Kind: builtin.Definition, Name: found.Resource.GroupResource().String()})
	if err != nil {
		// Not wrapped, so that it is not taken for an answer about the object.
		return none, fmt.Errorf("finding the schema of a %s: %s; %s", kind.Kind, err.Error(), advice)
	}
	if object.GetResourceVersion() == known.Tag {
		return known, nil
	}
	definition, err := openapi.ParseCRD(object.Object)
	if err != nil {
		return none, err
	}
	return openapi.Edition{Document: definition.Document, Tag: object.GetResourceVersion()}, nil
}

func errNoKind(kind runtimeschema.GroupVersionKind) error {
	return &meta.NoKindMatchError{GroupKind: kind.GroupKind(), SearchedVersions: []string{kind.Version}}
}

// reading is a configuration as a goal.
type reading struct {
	goal *decide.Goal
	// manifest is nil for a builder, and otherwise has its type.
	manifest *manifest.Manifest
}

// locate starts an error with the file and line of the manifest, if it has them.
func (r reading) locate(err error) error {
	if err == nil || r.manifest == nil || r.manifest.Source() == "" {
		return err
	}
	return fmt.Errorf("%s: %w", r.manifest.Source(), err)
}

const (
	// schemaLifetime is how long a schema serves unchecked, for a built-in kind or
	// for a call that sends nothing.
	schemaLifetime = time.Minute
	// publicationAttempts wait for a server, which publishes the schema of a CRD a
	// moment after it starts to use it.
	publicationAttempts = 12
)

func (a *Applier) read(ctx context.Context, cfg runtime.ApplyConfiguration, o options) (said reading, err error) {
	m, err := manifest.Of(cfg)
	if err != nil {
		return said, err
	}
	if said.manifest = m; m == nil || m.Type() != nil {
		said.goal, err = goalOf(cfg, o.Options)
		return said, err
	}
	start := time.Now()
	for attempt, since := 0, start.Add(-schemaLifetime); ; attempt++ {
		t, err := a.types(ctx, m.Kind(), since)
		if err != nil {
			return said, said.locate(err)
		}
		if said.manifest = m.WithType(t); t == nil {
			err = said.locate(errNoKind(m.Kind()))
		} else {
			said.goal, err = goalOf(said.manifest, o.Options)
		}
		switch {
		case attempt == 0 && (err != nil || !builtin.Is(t) && !isSettled(said.goal, o)):
			since = start
		case err == nil || builtin.Is(t) || attempt == publicationAttempts:
			return said, err
		default:
			if pause(ctx, attempt) != nil {
				return said, err
			}
			since = time.Now()
		}
	}
}

// isSettled reports whether the option Live spares all requests.
func isSettled(g *decide.Goal, o options) bool {
	cached, _ := cachedOf(targetOf(g), o.cached)
	return cached != nil && decide.IsNoOp(g, cached)
}
