// Package cluster is the plugin's connection: it finds kinds by the names that people
// type, fetches their schemas, and lists objects.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"

	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/apply/internal/openapi"
)

// Cluster is safe for concurrent use.
type Cluster struct {
	config    *rest.Config
	client    dynamic.Interface
	discovery discovery.CachedDiscoveryInterface
	mapper    *mapper
	documents *openapi.Cache[schema.GroupVersion]
}

// Connect sends no request yet. In place of a rate limit, the connection holds back
// all its requests when the server says that there are too many.
func Connect(config *rest.Config) (*Cluster, error) {
	config = rest.CopyConfig(config)
	config.QPS = -1
	config.Wrap(new(brake).wrap)
	httpClient, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	client, err := dynamic.NewForConfigAndClient(config, httpClient)
	if err != nil {
		return nil, err
	}
	resources, err := discovery.NewDiscoveryClientForConfigAndClient(config, httpClient)
	if err != nil {
		return nil, err
	}
	cached := memory.NewMemCacheClient(resources)
	return &Cluster{
		config: config, client: client, discovery: cached, mapper: &mapper{RESTMapper: restmapper.NewDeferredDiscoveryRESTMapper(cached)},
		documents: openapi.Published(openapi.Through(resources.RESTClient())),
	}, nil
}

// Server returns the server's address.
func (c *Cluster) Server() string { return c.config.Host }

// Reach runs discovery, so that a server that is away is reported once.
func (c *Cluster) Reach() error {
	if _, err := c.discovery.ServerGroups(); err != nil {
		return fmt.Errorf("cannot reach the server: %w", err)
	}
	return nil
}

// Applier returns an applier that knows the kinds given to Define.
func (c *Cluster) Applier(manager string) (*applier.Applier, error) {
	a, err := applier.NewForDynamic(c.client, c.mapper, manager)
	if err != nil {
		return nil, err
	}
	return a.WithOpenAPI(c.config)
}

// DiscoveringApplier returns an applier that knows only the kinds that the server has.
func (c *Cluster) DiscoveringApplier(manager string) (*applier.Applier, error) {
	return applier.NewForConfig(c.config, manager)
}

// mapper remembers its answers, since discovery's mapper searches all groups for each.
type mapper struct {
	meta.RESTMapper
	known sync.Map
}

func (m *mapper) RESTMapping(kind schema.GroupKind, versions ...string) (*meta.RESTMapping, error) {
	key := kind.WithVersion(strings.Join(versions, ","))
	if known, ok := m.known.Load(key); ok {
		return known.(*meta.RESTMapping), nil
	}
	mapping, err := m.RESTMapper.RESTMapping(kind, versions...)
	if err == nil {
		m.known.Store(key, mapping)
	}
	return mapping, err
}

// Define makes known a version of a kind that a CRD is about to define.
func (c *Cluster) Define(kind schema.GroupVersionKind, definition *openapi.CRD) {
	mapping := &meta.RESTMapping{Resource: kind.GroupVersion().WithResource(definition.Plural), GroupVersionKind: kind, Scope: meta.RESTScopeRoot}
	if definition.Namespaced {
		mapping.Scope = meta.RESTScopeNamespace
	}
	c.mapper.known.Store(kind, mapping)
}

// IsNamespaced fails with a no-match error for a kind that is not known.
func (c *Cluster) IsNamespaced(kind schema.GroupVersionKind) (bool, error) {
	mapping, err := c.mapper.RESTMapping(kind.GroupKind(), kind.Version)
	return err == nil && mapping.Scope.Name() == meta.RESTScopeNameNamespace, err
}

// KindFor resolves a name as kubectl does: deploy, Deployment, deployments.apps or
// deployments.v1.apps.
func (c *Cluster) KindFor(name string) (schema.GroupVersionKind, error) {
	names := restmapper.NewShortcutExpander(c.mapper, c.discovery, nil)
	versioned, resource := schema.ParseResourceArg(strings.ToLower(name))
	if versioned != nil {
		if kind, err := names.KindFor(*versioned); err == nil {
			return kind, nil
		}
	}
	kind, err := names.KindFor(resource.WithVersion(""))
	if meta.IsNoMatchError(err) || name == "" {
		err = fmt.Errorf("the server has no resource type %q; kubectl api-resources lists those that it has", name)
	}
	return kind, err
}

// Resources returns each version of each resource that can be patched. With an error
// it may return those of the groups that answered.
func (c *Cluster) Resources() (all []metav1.APIResource, _ error) {
	_, lists, err := c.discovery.ServerGroupsAndResources()
	for _, list := range lists {
		version, _ := schema.ParseGroupVersion(list.GroupVersion)
		for _, resource := range list.APIResources {
			if !strings.Contains(resource.Name, "/") && slices.Contains(resource.Verbs, "patch") {
				resource.Group, resource.Version = version.Group, version.Version
				all = append(all, resource)
			}
		}
	}
	return all, err
}

// Describe returns a document with a kind that the server has, as it has been at some
// time since the given one. A server publishes a new kind a moment after it serves it.
func (c *Cluster) Describe(ctx context.Context, kind schema.GroupVersionKind, since time.Time) (document *openapi.Document, err error) {
	backoff := wait.Backoff{Duration: 50 * time.Millisecond, Factor: 2, Steps: 7}
	err = wait.ExponentialBackoffWithContext(ctx, backoff, func(ctx context.Context) (bool, error) {
		document, err = c.documents.Get(ctx, kind.GroupVersion(), since)
		since = time.Now()
		return document.Type(kind) != nil, err
	})
	if wait.Interrupted(err) && ctx.Err() == nil {
		err = errors.New("the server publishes no schema for " + kind.Kind + " in " + kind.GroupVersion().String())
	}
	return document, err
}

func (c *Cluster) resource(kind schema.GroupVersionKind, namespace string) (dynamic.ResourceInterface, error) {
	mapping, err := c.mapper.RESTMapping(kind.GroupKind(), kind.Version)
	if err != nil {
		return nil, err
	}
	return c.client.Resource(mapping.Resource).Namespace(namespace), nil
}

// Get reads an object.
func (c *Cluster) Get(ctx context.Context, target applier.Target) (*unstructured.Unstructured, error) {
	resource, err := c.resource(target.Kind, target.Namespace)
	if err != nil {
		return nil, err
	}
	return resource.Get(ctx, target.Name, metav1.GetOptions{})
}

// List returns up to limit objects by name, and whether those are all.
func (c *Cluster) List(ctx context.Context, kind schema.GroupVersionKind, namespace string, limit int) (_ map[string]*unstructured.Unstructured, complete bool, _ error) {
	resource, err := c.resource(kind, namespace)
	if err != nil {
		return nil, false, err
	}
	list, err := resource.List(ctx, metav1.ListOptions{Limit: int64(limit)})
	if err != nil {
		return nil, false, err
	}
	objects := make(map[string]*unstructured.Unstructured, len(list.Items))
	for i := range list.Items {
		objects[list.Items[i].GetName()] = &list.Items[i]
	}
	return objects, list.GetContinue() == "", nil
}
