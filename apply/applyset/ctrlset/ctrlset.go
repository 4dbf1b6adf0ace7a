// Package ctrlset connects package applyset to controller-runtime. It is apart so that
// only its importers build that library.
package ctrlset

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/cluster"

	"github.com/applygen/applygen/apply/applier/controllerruntime"
	"github.com/applygen/applygen/apply/applyset"
)

// ForManager returns an Applier that writes with a manager's client and reads members
// from its cache, which starts to watch their kinds if it does not yet.
func ForManager(mgr cluster.Cluster, fieldManager string, defaults ...applyset.Option) (*applyset.Applier, error) {
	if mgr == nil {
		return nil, errors.New("the manager is nil")
	}
	// The manager's own reader cannot watch.
	uncached, err := client.NewWithWatch(mgr.GetConfig(), client.Options{HTTPClient: mgr.GetHTTPClient(), Scheme: mgr.GetScheme(), Mapper: mgr.GetRESTMapper()})
	if err != nil {
		return nil, err
	}
	a, err := controllerruntime.NewApplier(mgr.GetClient(), uncached, fieldManager)
	if err == nil {
		a, err = a.WithOpenAPI(mgr.GetConfig())
	}
	if err != nil {
		return nil, err
	}
	return applyset.New(a, append([]applyset.Option{applyset.FromCache(cache{mgr.GetClient(), mgr.GetCache()})}, defaults...)...)
}

// ForClient returns an Applier for a client that has no cache, such as a fakeclient.
// Each call lists the members. To wait, the client must be a client.WithWatch.
func ForClient(c client.Client, fieldManager string, defaults ...applyset.Option) (*applyset.Applier, error) {
	a, err := controllerruntime.NewApplier(c, c, fieldManager)
	if err != nil {
		return nil, err
	}
	return applyset.New(a, defaults...)
}

// cache reads Go types through the client, which knows the kinds that are not to be
// cached. The client would ask the server for all others.
type cache struct {
	typed   client.Client
	generic client.Reader
}

func (c cache) List(ctx context.Context, kind schema.GroupVersionKind, namespace string, labels map[string]string) (objects []metav1.Object, err error) {
	kind.Kind += "List"
	empty, _ := c.typed.Scheme().New(kind)
	list, isTyped := empty.(client.ObjectList)
	reader := client.Reader(c.typed)
	if !isTyped {
		list, reader = &unstructured.UnstructuredList{}, c.generic
		list.GetObjectKind().SetGroupVersionKind(kind)
	}
	if err := reader.List(ctx, list, client.InNamespace(namespace), client.MatchingLabels(labels), client.UnsafeDisableDeepCopy); err != nil {
		return nil, err
	}
	err = meta.EachListItem(list, func(item runtime.Object) error {
		object, err := meta.Accessor(item)
		objects = append(objects, object)
		return err
	})
	return objects, err
}
