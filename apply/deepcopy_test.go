package apply_test

import (
	"maps"
	"reflect"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/applygen/applygen/apply/applyimpl"
)

// references maps the address of all memory that v can reach to a path to it.
func references(v reflect.Value, path string, found map[uintptr]string) {
	// Both are immutable.
	if v.Type() == reflect.TypeFor[applyimpl.State]() || v.Type() == reflect.TypeFor[time.Time]() {
		return
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		if v.IsNil() {
			return
		}
		if v.Kind() == reflect.Pointer {
			found[v.Pointer()] = path
		}
		references(v.Elem(), path, found)
	case reflect.Slice, reflect.Array:
		if v.Kind() == reflect.Slice && v.Cap() > 0 {
			found[v.Pointer()] = path
		}
		for i := range v.Len() {
			references(v.Index(i), path+"[]", found)
		}
	case reflect.Map:
		if !v.IsNil() {
			found[v.Pointer()] = path
		}
		for _, value := range v.Seq2() {
			references(value, path+"[]", found)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			field, value := v.Type().Field(i), v.Field(i)
			references(value, path+"."+field.Name, found)
		}
	}
}

func wantNothingShared(t *testing.T, a, b any) {
	t.Helper()
	inA, inB := map[uintptr]string{}, map[uintptr]string{}
	references(reflect.ValueOf(a), "", inA)
	references(reflect.ValueOf(b), "", inB)
	for address := range maps.Keys(inA) {
		if path, shared := inB[address]; shared {
			t.Errorf("%s is shared", path)
		}
	}
}

func TestDeepCopySharesNoMemory(t *testing.T) {
	original := everyForm(t)
	original.Spec.
		// So large a quantity hides a pointer.
		WithSizes(map[string]resource.Quantity{"huge": resource.MustParse("123456789012345678901234567890")}).
		WithConfig(runtime.RawExtension{Object: &corev1.ConfigMap{Data: stringMap{"a": "b"}}})
	original.Spec.Args = make([]string, 0, 8)
	copied := original.DeepCopy()
	wantEqual(t, "manifest", marshal(t, original), marshal(t, copied))
	wantNothingShared(t, original, copied)
}

func TestDeepCopyIntoReplacesItsTarget(t *testing.T) {
	source, target := widget().WithLabels(stringMap{"a": "b"}), everyForm(t)
	source.DeepCopyInto(target)
	wantEqual(t, "manifest", marshal(t, source), marshal(t, target))
	wantNothingShared(t, source, target)
}

func TestDeepCopyHasItsOwnTombstones(t *testing.T) {
	change := func(w *widgetBuilder) {
		w.WithLabels(stringMap{"a": "b"}).UnsetAnnotationsKey("x").WithFinalizers("example.com/old").Spec.
			WithFirst("f").WithNote("n").WithCodes(404).UnsetZonesKey("east").
			EditTree(func(n *nodeBuilder) { n.Left.WithValue("v") }).
			EditPartsItem("app", func(p *partBuilder) { p.WithEnv(stringMap{"DEBUG": "1"}).UnsetPortsItem("TCP", 80).Limits.UnsetMax() })
	}
	want := marshal(t, everyForm(t))

	original := everyForm(t)
	change(original.DeepCopy())
	wantEqual(t, "the original, after a change to its copy", want, marshal(t, original))

	copied := original.DeepCopy()
	change(original)
	wantEqual(t, "the copy, after a change to its original", want, marshal(t, copied))
}

func TestDeepCopySeparatesItemsMadeFromOneBuilder(t *testing.T) {
	template := part("a").WithLimits(limits().UnsetMin()).WithEnv(stringMap{"x": "1"})
	s := spec().WithParts(template).WithParts(template.WithName("b")).DeepCopy()
	wantNothingShared(t, s.Parts[0], s.Parts[1])
	s.EditPartsItem("a", func(p *partBuilder) { p.WithEnv(stringMap{"x": "2"}).Limits.WithMin(1) })
	wantManifest(t, s, `parts: [{name: a, env: {x: "2"}, limits: {min: 1}}, {name: b, env: {x: "1"}, limits: {min: {UNSET}}}]`)
}

func TestDeepCopyOfNil(t *testing.T) {
	wantEqual(t, "copy", (*specBuilder)(nil), (*specBuilder)(nil).DeepCopy())
}

func TestDeepCopyOfACycleEnds(t *testing.T) {
	original := cyclicTree()
	for node, depth := original.DeepCopy(), 0; depth < 500; node, depth = node.Right, depth+1 {
		if node == original || node.Left == original {
			t.Fatalf("the copy leads to the original at depth %d", depth)
		}
	}
}
