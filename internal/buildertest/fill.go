package buildertest

import (
	"encoding"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Fill gives the API value that obj points to random content that JSON can
// carry. No scalar is zero and none repeats, so lists have distinct keys.
func Fill(obj any, seed uint64) {
	f := filler{random: rand.New(rand.NewPCG(seed, 0)), open: map[reflect.Type]int{}}
	f.fill(reflect.ValueOf(obj).Elem(), true)
}

// maxRecursion is how often a type may occur inside itself.
const maxRecursion = 2

type filler struct {
	random *rand.Rand
	serial int
	open   map[reflect.Type]int
}

// fill sets v. A collection or pointer that is not required may stay nil.
func (f *filler) fill(v reflect.Value, required bool) {
	f.open[v.Type()]++
	defer func() { f.open[v.Type()]-- }()
	f.serial++
	if v.CanSet() && v.Kind() != reflect.Pointer && f.fillSelfDecoding(v) {
		return
	}
	switch v.Kind() {
	case reflect.Struct:
		f.fillStruct(v)
	case reflect.Array:
		for i := range v.Len() {
			f.fill(v.Index(i), true)
		}
	case reflect.Pointer, reflect.Slice, reflect.Map:
		f.fillReference(v, required)
	case reflect.Interface:
		if v.NumMethod() == 0 {
			v.Set(reflect.ValueOf(map[string]any{"text": fmt.Sprint("s", f.serial), "list": []any{true}}))
		}
	case reflect.String:
		if v.Type() == reflect.TypeFor[json.Number]() {
			v.SetString(fmt.Sprint(f.serial))
		} else {
			v.SetString(fmt.Sprint("s", f.serial, [...]string{"", "é", `"<\`, "\n"}[f.random.IntN(4)]))
		}
	case reflect.Bool:
		v.SetBool(true)
	default:
		number := reflect.ValueOf(f.serial)
		if v.Type().Size() == 1 {
			number = reflect.ValueOf(1 + f.serial%127)
		}
		if number.CanConvert(v.Type()) {
			v.Set(number.Convert(v.Type()))
		}
	}
}

func (f *filler) fillStruct(v reflect.Value) {
	if v.Type() == reflect.TypeFor[metav1.ObjectMeta]() {
		v.Set(reflect.ValueOf(metav1.ObjectMeta{
			Name: "name", Namespace: "namespace", Labels: map[string]string{"a": "b"}, Finalizers: []string{"example.com/a"},
		}))
		return
	}
	for i := range v.NumField() {
		field, value := v.Type().Field(i), v.Field(i)
		if (field.IsExported() || field.Anonymous && value.Kind() == reflect.Struct) && field.Tag.Get("json") != "-" {
			f.fill(value, false)
		}
	}
}

func (f *filler) fillReference(v reflect.Value, required bool) {
	elem := v.Type().Elem()
	for elem.Kind() == reflect.Pointer {
		elem = elem.Elem()
	}
	// A pointer to a scalar may be a list's key.
	isComposite := elem.Kind() == reflect.Struct || v.Kind() != reflect.Pointer
	exhausted := isComposite && f.open[elem] >= maxRecursion
	if !required && (exhausted || isComposite && f.random.IntN(4) == 0) {
		return
	}
	length := 1 + f.random.IntN(2)
	if exhausted {
		length = 0
	}
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		f.fill(v.Elem(), true)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), length, length))
		for i := range length {
			f.fill(v.Index(i), true)
		}
	default:
		v.Set(reflect.MakeMap(v.Type()))
		for range length {
			key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
			f.fill(key, true)
			f.fill(value, true)
			v.SetMapIndex(key, value)
		}
	}
}

// fillSelfDecoding offers texts to a type that decodes itself, until it takes one.
func (f *filler) fillSelfDecoding(v reflect.Value) bool {
	switch v.Addr().Interface().(type) {
	case json.Unmarshaler, encoding.TextUnmarshaler:
	default:
		return false
	}
	for _, format := range [...]string{`{"n":%d}`, `"%dm"`, `"2020-01-02T03:04:%02dZ"`, `"2020-01-02T03:04:%02d.000000Z"`, `"10.0.0.%d"`, `%d`} {
		candidate := reflect.New(v.Type())
		if json.Unmarshal(fmt.Appendf(nil, format, 1+f.serial%59), candidate.Interface()) == nil && !candidate.Elem().IsZero() {
			v.Set(candidate.Elem())
			return true
		}
	}
	return false
}
