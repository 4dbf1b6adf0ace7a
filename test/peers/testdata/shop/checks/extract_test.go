package checks

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"sigs.k8s.io/structured-merge-diff/v6/typed"

	oddv1 "example.com/shop/apis/odd/v1"
	"example.com/shop/generated/ours"
	oddv1ac "example.com/shop/generated/ours/odd/v1"
)

func owning(fields string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: "odd", Namespace: "default", ManagedFields: []metav1.ManagedFieldsEntry{{
		Manager: "owner", Operation: metav1.ManagedFieldsOperationApply, APIVersion: "odd.example.com/v1",
		FieldsType: "FieldsV1", FieldsV1: metav1.NewFieldsV1(fields),
	}}}
}

// theirExtract is what applyconfiguration-gen's Extract functions call.
func theirExtract(t *testing.T, kind string, obj runtime.Object, into any) error {
	empty := &unstructured.Unstructured{}
	empty.SetGroupVersionKind(schema.GroupVersionKind{Group: "odd.example.com", Version: "v1", Kind: kind})
	value, err := ours.NewTypeConverter(nil).ObjectToTyped(empty)
	check(t, err)
	return managedfields.ExtractInto(obj, typed.ParseableType{Schema: value.Schema(), TypeRef: value.TypeRef()}, "owner", into, "")
}

func TestExtractReadsStructsInlinedThreeDeep(t *testing.T) {
	nest := &oddv1.Nest{ObjectMeta: owning(`{"f:spec":{"f:first":{},"f:second":{}}}`)}
	nest.Spec.First, nest.Spec.Second = "one", "two"
	b, err := oddv1ac.ExtractNest(nest, "owner")
	check(t, err)
	expect(t, "{first: one, second: two}", b.Spec)

	var theirs oddv1ac.NestApplyConfiguration
	check(t, theirExtract(t, "Nest", nest, &theirs))
	expect(t, "{first: two, second: two}", theirs.Spec)
}

func TestExtractReadsArrays(t *testing.T) {
	point := &oddv1.Point{ObjectMeta: owning(`{"f:position":{}}`), Position: [2]int32{3, 4}}
	b, err := oddv1ac.ExtractPoint(point, "owner")
	check(t, err)
	expect(t, "[3, 4]", b.Position)

	defer func() { _ = recover() }()
	err = theirExtract(t, "Point", point, &oddv1ac.PointApplyConfiguration{})
	t.Errorf("their Extract no longer panics on an array; it returned %v", err)
}
