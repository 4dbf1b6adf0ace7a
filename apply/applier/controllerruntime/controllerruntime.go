// Package controllerruntime connects an applier to a controller-runtime client, so
// that a reconciler's applies share its manager's connection, scheme and mapper.
//
// It is a package of its own so that other programs do not link that library.
package controllerruntime

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/applygen/applygen/apply/applier"
)

// NewApplier returns an Applier that writes with c and reads with reader.
//
// The reader must not be backed by a cache, which may be stale or may have
// stripped managedFields. With a manager, pass its GetClient and GetAPIReader.
//
// Such a client cannot fetch OpenAPI. For manifests, see Applier.WithOpenAPI.
func NewApplier(c client.Client, reader client.Reader, manager string) (*applier.Applier, error) {
	if c == nil || reader == nil {
		return nil, errors.New("an applier needs a client and a reader")
	}
	if describer, ok := c.(applier.Describer); ok {
		return applier.New(describingAdapter{adapter{client: c, reader: reader}, describer}, manager)
	}
	return applier.New(adapter{client: c, reader: reader}, manager)
}

type describingAdapter struct {
	adapter
	applier.Describer
}

type adapter struct {
	client client.Client
	reader client.Reader
}

func (a adapter) Get(ctx context.Context, target applier.Target) (*unstructured.Unstructured, error) {
	obj := objectFor(target)
	if err := a.reader.Get(ctx, client.ObjectKeyFromObject(obj), obj); err != nil {
		return nil, err
	}
	return obj, nil
}

func (a adapter) Patch(ctx context.Context, target applier.Target, subresource string, patchType types.PatchType, patch []byte, opts metav1.PatchOptions) (*unstructured.Unstructured, error) {
	obj, raw := objectFor(target), client.RawPatch(patchType, patch)
	options := client.PatchOptions{DryRun: opts.DryRun, Force: opts.Force, FieldManager: opts.FieldManager}
	var err error
	if subresource == "" {
		err = a.client.Patch(ctx, obj, raw, &options)
	} else {
		// The answer may be of another kind, which the client would overwrite in the object that it patches.
		err = a.client.SubResource(subresource).Patch(ctx, objectFor(target), raw, &client.SubResourcePatchOptions{PatchOptions: options, SubResourceBody: obj})
	}
	if err != nil {
		return nil, err
	}
	return obj, nil
}

func (a adapter) Create(ctx context.Context, _ applier.Target, obj *unstructured.Unstructured, opts metav1.CreateOptions) error {
	return a.client.Create(ctx, obj, &client.CreateOptions{DryRun: opts.DryRun, FieldManager: opts.FieldManager, FieldValidation: opts.FieldValidation})
}

func (a adapter) Delete(ctx context.Context, target applier.Target, opts metav1.DeleteOptions) error {
	return a.client.Delete(ctx, objectFor(target), &client.DeleteOptions{DryRun: opts.DryRun, Preconditions: opts.Preconditions, PropagationPolicy: opts.PropagationPolicy})
}

func (a adapter) List(ctx context.Context, target applier.Target, opts metav1.ListOptions) (*unstructured.UnstructuredList, error) {
	list := listFor(target)
	if err := a.reader.List(ctx, list, listOptions(target, opts)); err != nil {
		return nil, err
	}
	return list, nil
}

func (a adapter) Watch(ctx context.Context, target applier.Target, opts metav1.ListOptions) (watch.Interface, error) {
	watcher, ok := a.reader.(client.WithWatch)
	if !ok {
		return nil, fmt.Errorf("the reader, a %T, is not a client.WithWatch: %w", a.reader, errors.ErrUnsupported)
	}
	return watcher.Watch(ctx, listFor(target), listOptions(target, opts))
}

func listOptions(target applier.Target, opts metav1.ListOptions) *client.ListOptions {
	return &client.ListOptions{Namespace: target.Namespace, Limit: opts.Limit, Continue: opts.Continue, Raw: &opts}
}

func listFor(target applier.Target) *unstructured.UnstructuredList {
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(target.Kind.GroupVersion().WithKind(target.Kind.Kind + "List"))
	return list
}

func (a adapter) RESTMapper() meta.RESTMapper { return a.client.RESTMapper() }

func (a adapter) GroupVersionKindFor(obj runtime.Object) (schema.GroupVersionKind, error) {
	return a.client.GroupVersionKindFor(obj)
}

func objectFor(target applier.Target) *unstructured.Unstructured {
	obj := &unstructured.Unstructured{}
	obj.SetGroupVersionKind(target.Kind)
	obj.SetNamespace(target.Namespace)
	obj.SetName(target.Name)
	return obj
}
