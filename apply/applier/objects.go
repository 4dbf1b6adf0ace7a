package applier

import (
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/applygen/applygen/apply/internal/builder"
	"github.com/applygen/applygen/apply/internal/decide"
	"github.com/applygen/applygen/apply/internal/govalue"
	"github.com/applygen/applygen/apply/internal/intent"
	"github.com/applygen/applygen/apply/internal/manifest"
)

// This file converts between the caller's Go values and package decide's.

// intentOf asks no server, so it takes the likely schema for a manifest that has none.
func intentOf(cfg runtime.ApplyConfiguration, subresource string) (intent.Intent, error) {
	switch m, err := manifest.Of(cfg); {
	case err != nil:
		return intent.Intent{}, err
	case m != nil && m.Type() != nil:
		return m.Intent(m.Type(), manifest.Through(subresource))
	case m != nil:
		return m.LikelyIntent(manifest.Through(subresource))
	}
	parts, err := builder.Split(cfg)
	if err != nil {
		return intent.Intent{}, err
	}
	return intent.FromJSON(parts.Body, parts.Tombstones, parts.Topology)
}

func goalOf(cfg runtime.ApplyConfiguration, o decide.Options) (*decide.Goal, error) {
	in, err := intentOf(cfg, o.Subresource)
	if err != nil {
		return nil, err
	}
	target := targetIn(in)
	switch {
	case target.Name == "" && (&unstructured.Unstructured{Object: in.Value}).GetGenerateName() != "":
		return nil, fmt.Errorf("the %s has a generateName and no name, but an apply needs a name to find its object by; give it one, or create the object with another client", target.Kind.Kind)
	case target.Kind.Kind == "" || target.Kind.Version == "" || target.Name == "":
		return nil, fmt.Errorf("the %T lacks its apiVersion, kind or name; make it with its constructor", cfg)
	}
	goal, err := decide.NewGoal(in, o)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", target, err)
	}
	return goal, nil
}

// targetIn returns as much of a target as an intent says.
func targetIn(in intent.Intent) Target {
	body := &unstructured.Unstructured{Object: in.Value}
	return Target{Kind: body.GroupVersionKind(), Namespace: body.GetNamespace(), Name: body.GetName()}
}

func targetOf(g *decide.Goal) Target {
	return Target{Kind: g.Kind, Namespace: g.Namespace, Name: g.Name}
}

func cachedOf(target Target, obj metav1.Object) (*decide.Cached, error) {
	switch {
	case obj == nil:
		return nil, nil
	case !mayBeOfKind(target, obj):
		return nil, fmt.Errorf("%s: the live object, a %T, is not a %s of %s", target, obj, target.Kind.Kind, target.Kind.GroupVersion())
	case obj.GetName() != target.Name, obj.GetNamespace() != "" && obj.GetNamespace() != target.Namespace:
		return nil, fmt.Errorf("%s: the live object is another one, %s/%s", target, obj.GetNamespace(), obj.GetName())
	}
	if generic, ok := obj.(*unstructured.Unstructured); ok {
		return &decide.Cached{Meta: obj, Value: govalue.Unstructured(generic.Object, scheme.Scheme.AllKnownTypes()[target.Kind])}, nil
	}
	return &decide.Cached{Meta: obj, Value: govalue.Typed(obj), Typed: true}, nil
}

func checkInto(target Target, into metav1.Object) error {
	if _, generic := into.(*unstructured.Unstructured); into != nil && !generic && !mayBeOfKind(target, into) {
		return fmt.Errorf("%s: a %T cannot hold a %s of %s", target, into, target.Kind.Kind, target.Kind.GroupVersion())
	}
	return nil
}

// mayBeOfKind is false if obj is known to be of another kind or version. Typed
// objects often leave their kind empty.
func mayBeOfKind(target Target, obj metav1.Object) bool {
	object, ok := obj.(runtime.Object)
	if !ok {
		return true
	}
	if kind := object.GetObjectKind().GroupVersionKind(); !kind.Empty() {
		return kind == target.Kind
	}
	kinds, _, err := scheme.Scheme.ObjectKinds(object)
	return err != nil || slices.Contains(kinds, target.Kind)
}

// deliver completes a result, and stores it where the option Into says.
func deliver(result *decide.Result, target Target, o options) error {
	if result.Object == nil && o.cached == nil {
		return nil
	} else if result.Object == nil {
		// The caller's own object must not be handed back.
		result.Object = &unstructured.Unstructured{}
		if err := govalue.Convert(o.cached, &result.Object.Object); err != nil || result.Object.Object == nil {
			return errors.Join(errors.New("the live object cannot be encoded"), err)
		}
		if result.Object.SetGroupVersionKind(target.Kind); o.into == o.cached {
			return nil
		}
	}
	if o.into == nil {
		return nil
	}
	if err := govalue.Convert(result.Object, o.into); err != nil {
		return fmt.Errorf("the apply succeeded, but its result does not fit a %T: %w", o.into, err)
	}
	return nil
}
