// Package buildertest checks generated builders against encoding/json.
//
// Tests copy it into the modules that they make up, so it imports nothing
// internal.
package buildertest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/managedfields"

	"github.com/applygen/applygen/apply"
)

// Kind holds what was generated for an API type O whose builder is B.
type Kind[O, B any] struct {
	From      func(*O) *B
	Extract   func(*O, string) (*B, error)
	Converter managedfields.TypeConverter
}

// NewKind spares callers the type arguments.
func NewKind[O, B any](from func(*O) *B, extract func(*O, string) (*B, error), converter managedfields.TypeConverter) Kind[O, B] {
	return Kind[O, B]{from, extract, converter}
}

// CheckManifest verifies that the setters alone, and Unmarshal, can make a
// builder say exactly what a manifest says.
func (k Kind[O, B]) CheckManifest(manifest []byte) error {
	built, decoded := new(B), new(B)
	if err := errors.Join(Build(built, manifest), apply.Unmarshal(manifest, decoded)); err != nil {
		return err
	}
	copied := reflect.ValueOf(built).MethodByName("DeepCopy").Call(nil)[0].Interface()
	return errors.Join(
		compare("the setters", manifest, built, apply.Marshal, false),
		compare("json.Marshal", manifest, built, json.Marshal, false),
		compare("DeepCopy", manifest, copied, apply.Marshal, false),
		compare("Unmarshal", manifest, decoded, apply.Marshal, false),
	)
}

// CheckRandom fills an object and verifies that it survives every way into a
// builder and out of it.
func (k Kind[O, B]) CheckRandom(seed uint64) error {
	obj := new(O)
	Fill(obj, seed)
	empty, err := k.Extract(new(O), "m")
	if err != nil {
		return err
	}
	identity, err := apply.ToUnstructured(empty)
	if err != nil {
		return err
	}
	reflect.ValueOf(obj).Elem().FieldByName("TypeMeta").Set(reflect.ValueOf(metav1.TypeMeta{APIVersion: identity.GetAPIVersion(), Kind: identity.GetKind()}))
	encoded, err := json.Marshal(obj)
	if err != nil {
		return err
	}
	manifest, err := json.Marshal(prune(parse(encoded), false))
	if err != nil {
		return err
	}
	err = errors.Join(k.CheckManifest(manifest), k.checkConversions(obj, manifest), k.checkExtract(obj, manifest))
	if err != nil {
		return fmt.Errorf("%T, seed %d: %w", obj, seed, err)
	}
	return nil
}

func (k Kind[O, B]) checkConversions(obj *O, manifest []byte) error {
	from, back := k.From(obj), new(O)
	if err := compare("From", manifest, from, apply.Marshal, true); err != nil {
		return err
	}
	// ToObject is held to what encoding/json can read back.
	if want := new(O); json.Unmarshal(manifest, want) == nil {
		if err := apply.ToObject(from, back); err != nil {
			return err
		}
		return compare("ToObject", manifest, back, json.Marshal, true)
	}
	return nil
}

// checkExtract makes one manager own all of a manifest, by the merge schema.
func (k Kind[O, B]) checkExtract(obj *O, manifest []byte) error {
	var u unstructured.Unstructured
	if err := u.UnmarshalJSON(manifest); err != nil {
		return err
	}
	value, err := k.Converter.ObjectToTyped(&u)
	if err != nil {
		return fmt.Errorf("the merge schema refuses the manifest: %w", err)
	}
	set, err := value.ToFieldSet()
	if err != nil {
		return err
	}
	fields, err := set.ToJSON()
	if err != nil {
		return err
	}
	entry := metav1.ManagedFieldsEntry{Manager: "m", Operation: metav1.ManagedFieldsOperationApply, APIVersion: u.GetAPIVersion(), FieldsV1: &metav1.FieldsV1{}}
	if err := entry.FieldsV1.UnmarshalJSON(fields); err != nil {
		return err
	}
	root := reflect.ValueOf(obj).Elem()
	for i := range root.NumField() {
		field, member := root.Type().Field(i), root.Field(i)
		if field.Type == reflect.TypeFor[metav1.ObjectMeta]() {
			member.Addr().Interface().(*metav1.ObjectMeta).ManagedFields = []metav1.ManagedFieldsEntry{entry}
		}
	}
	extracted, err := k.Extract(obj, "m")
	if err != nil {
		return err
	}
	return compare("Extract", manifest, extracted, apply.Marshal, true)
}

func compare(route string, manifest []byte, value any, marshal func(any) ([]byte, error), ignoreEmpty bool) error {
	text, err := marshal(value)
	if err != nil {
		return fmt.Errorf("by way of %s: %w", route, err)
	}
	want, got := parse(manifest), parse(text)
	if ignoreEmpty {
		want, got = prune(want, true), prune(got, true)
	}
	if reflect.DeepEqual(want, got) { // much quicker than go-cmp on large objects
		return nil
	}
	return fmt.Errorf("by way of %s (-want +got):\n%s", route, cmp.Diff(want, got))
}

func parse(text []byte) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		return err
	}
	return value
}

// prune removes the members that are null, and perhaps the empty objects.
func prune(value any, emptyObjects bool) any {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			prune(item, emptyObjects)
		}
	case map[string]any:
		maps.DeleteFunc(value, func(_ string, member any) bool {
			object, isObject := prune(member, emptyObjects).(map[string]any)
			return member == nil || emptyObjects && isObject && len(object) == 0
		})
	}
	return value
}
