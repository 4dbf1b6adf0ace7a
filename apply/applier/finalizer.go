package applier

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/applygen/applygen/apply/internal/decide"
	"github.com/applygen/applygen/apply/internal/intent"
)

// finalizerSuffix gives finalizers a manager of their own, so that no apply drops
// one, even if it adopts the manager's own updates.
const finalizerSuffix = ":final"

// AddFinalizer gives a finalizer to an object that was read from the server, and
// brings obj up to date. If obj has the finalizer, it sends nothing. It never
// creates the object, and leaves all that the manager has applied alone.
func (a *Applier) AddFinalizer(ctx context.Context, obj metav1.Object, finalizer string) error {
	return a.setFinalizer(ctx, obj, decide.Finalizer{Name: finalizer, Wanted: true})
}

// RemoveFinalizer is the inverse of AddFinalizer. It succeeds if the object has gone.
func (a *Applier) RemoveFinalizer(ctx context.Context, obj metav1.Object, finalizer string) error {
	return a.setFinalizer(ctx, obj, decide.Finalizer{Name: finalizer})
}

func (a *Applier) setFinalizer(ctx context.Context, obj metav1.Object, finalizer decide.Finalizer) error {
	target, err := a.TargetOf(obj)
	if err != nil || finalizer.IsSettled(obj.GetFinalizers()) {
		return err
	}
	identity := &unstructured.Unstructured{}
	identity.SetGroupVersionKind(target.Kind)
	identity.SetNamespace(target.Namespace)
	identity.SetName(target.Name)
	identity.SetUID(obj.GetUID())
	goal, err := decide.NewGoal(intent.Intent{Value: identity.Object, Tombstones: fieldpath.NewSet()}, decide.Options{Manager: a.manager + finalizerSuffix})
	if err == nil {
		_, err = a.execute(ctx, decide.Call{Goal: goal, Finalizer: &finalizer}, options{into: obj})
	}
	return err
}

// typer is a Client that knows the kinds of Go types.
type typer interface {
	GroupVersionKindFor(runtime.Object) (schema.GroupVersionKind, error)
}

// TargetOf names an object. If it does not say its kind, as most typed objects do
// not, it must be built in or be known to a controller-runtime client's scheme.
func (a *Applier) TargetOf(obj metav1.Object) (Target, error) {
	object, ok := obj.(runtime.Object)
	if v := reflect.ValueOf(obj); !ok || v.Kind() != reflect.Pointer || v.IsNil() || obj.GetName() == "" {
		return Target{}, errors.New("the object is nil, has no name or is no API object; read it from the server first")
	}
	target := Target{Kind: object.GetObjectKind().GroupVersionKind(), Namespace: obj.GetNamespace(), Name: obj.GetName()}
	if target.Kind.Kind != "" && target.Kind.Version != "" {
		return target, nil
	}
	var err error
	if client, ok := a.client.(typer); ok {
		target.Kind, err = client.GroupVersionKindFor(object)
		return target, err
	}
	kinds, _, err := scheme.Scheme.ObjectKinds(object)
	if err != nil {
		return Target{}, fmt.Errorf("the kind of a %T is not known; set its apiVersion and kind", obj)
	}
	target.Kind = kinds[0]
	return target, nil
}
