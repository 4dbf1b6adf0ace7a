package applier

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"

	"github.com/applygen/applygen/apply/internal/mapping"
)

// Target names an object.
type Target struct {
	Kind      schema.GroupVersionKind
	Namespace string
	Name      string
}

// String returns the kind and name, as in "Deployment prod/web".
func (t Target) String() string {
	if t.Namespace == "" {
		return t.Kind.Kind + " " + t.Name
	}
	return t.Kind.Kind + " " + t.Namespace + "/" + t.Name
}

// Client is what an Applier needs from a connection to a cluster.
type Client interface {
	// Get must ask the server and not a cache: the applier writes back the
	// managedFields that it returns.
	Get(ctx context.Context, target Target) (*unstructured.Unstructured, error)
	// Patch patches the main resource if subresource is empty.
	Patch(ctx context.Context, target Target, subresource string, patchType types.PatchType, patch []byte, opts metav1.PatchOptions) (*unstructured.Unstructured, error)
}

// Recreator is a Client that can carry out the option Recreate.
type Recreator interface {
	Create(ctx context.Context, target Target, obj *unstructured.Unstructured, opts metav1.CreateOptions) error
	Delete(ctx context.Context, target Target, opts metav1.DeleteOptions) error
}

// Lister is a Client that can find the members of a set, for package applyset. It must
// ask the server and not a cache. The target has no name.
type Lister interface {
	List(ctx context.Context, target Target, opts metav1.ListOptions) (*unstructured.UnstructuredList, error)
	Watch(ctx context.Context, target Target, opts metav1.ListOptions) (watch.Interface, error)
	RESTMapper() meta.RESTMapper
}

// Describer is a Client that can fetch the server's schemas, for manifests.
type Describer interface {
	// OpenAPI returns the JSON at /openapi/v3, or at a URL that is listed there.
	OpenAPI(ctx context.Context, path string) ([]byte, error)
}

// mapped is a Client that can tell which API versions are served.
type mapped interface{ RESTMapper() meta.RESTMapper }

type dynamicClient struct {
	client dynamic.Interface
	mapper meta.RESTMapper
}

func (c dynamicClient) Get(ctx context.Context, target Target) (*unstructured.Unstructured, error) {
	resource, err := c.resource(ctx, target)
	if err != nil {
		return nil, err
	}
	return resource.Get(ctx, target.Name, metav1.GetOptions{})
}

func (c dynamicClient) Patch(ctx context.Context, target Target, subresource string, patchType types.PatchType, patch []byte, opts metav1.PatchOptions) (*unstructured.Unstructured, error) {
	resource, err := c.resource(ctx, target)
	if err != nil {
		return nil, err
	}
	if subresource == "" {
		return resource.Patch(ctx, target.Name, patchType, patch, opts)
	}
	return resource.Patch(ctx, target.Name, patchType, patch, opts, subresource)
}

func (c dynamicClient) Create(ctx context.Context, target Target, obj *unstructured.Unstructured, opts metav1.CreateOptions) error {
	resource, err := c.resource(ctx, target)
	if err == nil {
		_, err = resource.Create(ctx, obj, opts)
	}
	return err
}

func (c dynamicClient) Delete(ctx context.Context, target Target, opts metav1.DeleteOptions) error {
	resource, err := c.resource(ctx, target)
	if err != nil {
		return err
	}
	return resource.Delete(ctx, target.Name, opts)
}

func (c dynamicClient) List(ctx context.Context, target Target, opts metav1.ListOptions) (*unstructured.UnstructuredList, error) {
	resource, err := c.resource(ctx, target)
	if err != nil {
		return nil, err
	}
	return resource.List(ctx, opts)
}

func (c dynamicClient) Watch(ctx context.Context, target Target, opts metav1.ListOptions) (watch.Interface, error) {
	resource, err := c.resource(ctx, target)
	if err != nil {
		return nil, err
	}
	return resource.Watch(ctx, opts)
}

func (c dynamicClient) RESTMapper() meta.RESTMapper { return c.mapper }

func (c dynamicClient) resource(ctx context.Context, target Target) (dynamic.ResourceInterface, error) {
	found, err := mapping.Current(ctx, c.mapper, target.Kind)
	switch {
	case err != nil:
		return nil, err
	case found.Scope.Name() == meta.RESTScopeNameRoot:
		return c.client.Resource(found.Resource), nil
	case target.Namespace == "":
		return nil, fmt.Errorf("a %s needs a namespace", target.Kind.Kind)
	}
	return c.client.Resource(found.Resource).Namespace(target.Namespace), nil
}
