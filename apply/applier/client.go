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

func (c dynamicClient) resource(ctx context.Context, target Target) (dynamic.ResourceInterface, error) {
	mapping, err := c.mapper.RESTMapping(target.Kind.GroupKind(), target.Kind.Version)
	if resettable, ok := c.mapper.(meta.ResettableRESTMapper); ok && meta.IsNoMatchError(err) {
		// The kind may have been installed since the last discovery.
		resettable.Reset()
		mapping, err = c.mapper.RESTMapping(target.Kind.GroupKind(), target.Kind.Version)
	}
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
