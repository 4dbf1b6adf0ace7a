package applier

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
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

func (c dynamicClient) RESTMapper() meta.RESTMapper { return c.mapper }

func (c dynamicClient) resource(ctx context.Context, target Target) (dynamic.ResourceInterface, error) {
	mapping, err := currentMappingOf(ctx, c.mapper, target.Kind)
	switch {
	case err != nil:
		return nil, err
	case mapping.Scope.Name() == meta.RESTScopeNameRoot:
		return c.client.Resource(mapping.Resource), nil
	case target.Namespace == "":
		return nil, fmt.Errorf("a %s needs a namespace", target.Kind.Kind)
	}
	return c.client.Resource(mapping.Resource).Namespace(target.Namespace), nil
}

// currentMappingOf also finds a kind that was installed since the last discovery.
func currentMappingOf(ctx context.Context, mapper meta.RESTMapper, kind schema.GroupVersionKind) (*meta.RESTMapping, error) {
	mapping, err := mappingOf(ctx, mapper, kind)
	if resettable, ok := mapper.(meta.ResettableRESTMapper); ok && meta.IsNoMatchError(err) {
		resettable.Reset()
		return mappingOf(ctx, mapper, kind)
	}
	return mapping, err
}

// mappingOf returns when the context ends, which a mapper that is busy with
// discovery does not.
func mappingOf(ctx context.Context, mapper meta.RESTMapper, kind schema.GroupVersionKind) (*meta.RESTMapping, error) {
	var mapping *meta.RESTMapping
	done := make(chan error, 1)
	go func() {
		var err error
		mapping, err = mapper.RESTMapping(kind.GroupKind(), kind.Version)
		done <- err
	}()
	select {
	case err := <-done:
		return mapping, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
