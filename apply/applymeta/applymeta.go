// Package applymeta reads and sets the metadata of any kind's builder or
// manifest, and builds the owner references and conditions that most controllers
// apply. It is apart from package apply because client-go's builders for them
// import a REST client.
package applymeta

import (
	"errors"
	"fmt"
	"reflect"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	metav1ac "k8s.io/client-go/applyconfigurations/meta/v1"
)

// ControllerReference returns a reference that makes owner an object's
// controller and blocks the owner's foreground deletion. The owner must have
// been read from a server, so that it has a UID.
func ControllerReference(owner runtime.Object, scheme *runtime.Scheme) (*metav1ac.OwnerReferenceApplyConfiguration, error) {
	if v := reflect.ValueOf(owner); !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil() || scheme == nil {
		return nil, errors.New("a controller reference needs an owner and a scheme")
	}
	kind, err := kindOf(owner, scheme)
	if err != nil {
		return nil, fmt.Errorf("finding the owner's kind: %w", err)
	}
	metadata, err := meta.Accessor(owner)
	if err != nil {
		return nil, fmt.Errorf("reading the owner's metadata: %w", err)
	}
	if metadata.GetName() == "" || metadata.GetUID() == "" {
		return nil, fmt.Errorf("the owner, %s %q, lacks a name or UID; read it from the API server first", kind.Kind, metadata.GetName())
	}
	return metav1ac.OwnerReference().
		WithAPIVersion(kind.GroupVersion().String()).
		WithKind(kind.Kind).
		WithName(metadata.GetName()).
		WithUID(metadata.GetUID()).
		WithController(true).
		WithBlockOwnerDeletion(true), nil
}

func kindOf(owner runtime.Object, scheme *runtime.Scheme) (schema.GroupVersionKind, error) {
	kinds, _, err := scheme.ObjectKinds(owner)
	// Metadata-only objects stand for any kind, and say which.
	_, isPartial := owner.(*metav1.PartialObjectMetadata)
	if err != nil && !isPartial {
		return schema.GroupVersionKind{}, err
	}
	if len(kinds) == 1 && !isPartial {
		return kinds[0], nil
	}
	if own := owner.GetObjectKind().GroupVersionKind(); own.Kind != "" && own.Version != "" {
		return own, nil
	}
	return schema.GroupVersionKind{}, fmt.Errorf("%T may be one of several kinds; set its apiVersion and kind", owner)
}

// Condition returns a builder for next. Its lastTransitionTime is that of the
// existing condition of the same type if the status is unchanged. Otherwise it
// is next's, or the current time if that is zero.
func Condition(existing []metav1.Condition, next metav1.Condition) *metav1ac.ConditionApplyConfiguration {
	if old := meta.FindStatusCondition(existing, next.Type); old != nil && old.Status == next.Status && !old.LastTransitionTime.IsZero() {
		next.LastTransitionTime = old.LastTransitionTime
	} else if next.LastTransitionTime.IsZero() {
		next.LastTransitionTime = metav1.Now()
	}
	condition := metav1ac.Condition().
		WithType(next.Type).
		WithStatus(next.Status).
		WithReason(next.Reason).
		WithMessage(next.Message).
		WithLastTransitionTime(next.LastTransitionTime)
	if next.ObservedGeneration != 0 {
		condition.WithObservedGeneration(next.ObservedGeneration)
	}
	return condition
}
