package peers

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// filler calls the With methods of a builder with random arguments. It takes
// every decision from the seed and from client-go's type, so fillers with one
// seed make the same calls on our builder as on theirs.
type filler struct {
	*rand.Rand
	// zeros allows 0, false, "", empty builders, and calls with no values.
	zeros bool
}

const (
	maxDepth = 14
	// keyPool is small so that two fillers often name the same list item.
	keyPool = 5
	// anyKey lets a value be whatever the seed says.
	anyKey = -1
)

// identitySetters would turn a kind's builder into one for another object.
var identitySetters = map[string]bool{"WithKind": true, "WithAPIVersion": true, "WithName": true, "WithNamespace": true}

func newFiller(seed uint64, zeros bool) *filler {
	return &filler{Rand: rand.New(rand.NewPCG(seed, 0)), zeros: zeros}
}

// fillOurs and fillTheirs return the same random builder of a kind.
func (f *filler) fillOurs(k kind) builder {
	return f.fillLike(construct(k.ourConstructor), construct(k.theirConstructor))
}
func (f *filler) fillTheirs(k kind) builder {
	return f.fillLike(construct(k.theirConstructor), construct(k.theirConstructor))
}

// fillLike fills b through those of its setters that model has.
func (f *filler) fillLike(b, model builder) builder {
	f.fill(reflect.ValueOf(b), reflect.TypeOf(model), 0, anyKey)
	return b
}

// listKeyNames holds every JSON name that is a key of some built-in list.
var listKeyNames = sync.OnceValue(func() map[string]bool {
	names := map[string]bool{}
	for _, definition := range ourSchema().Types {
		if definition.Map == nil {
			continue
		}
		for _, field := range definition.Fields {
			if list := field.Type.Inlined.List; list != nil {
				for _, key := range list.Keys {
					names[key] = true
				}
			}
		}
	}
	return names
})

// setter is a With method of one of client-go's builders.
type setter struct {
	name     string
	argument reflect.Type
	variadic bool
	setsKey  bool
}

var setterCache sync.Map

func settersOf(pointer reflect.Type) []setter {
	if cached, ok := setterCache.Load(pointer); ok {
		return cached.([]setter)
	}
	var setters []setter
	for method := range pointer.Methods() {
		name, isSetter := strings.CutPrefix(method.Name, "With")
		// Our WithObjectMeta has no field of its name, and overlaps other setters.
		if field, ok := pointer.Elem().FieldByName(name); ok && isSetter {
			jsonName, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			setters = append(setters, setter{method.Name, method.Type.In(1), method.Type.IsVariadic(), listKeyNames()[jsonName]})
		}
	}
	setterCache.Store(pointer, setters)
	return setters
}

// fill calls setters on b. If b is a list item, its keys are derived from key.
func (f *filler) fill(b reflect.Value, model reflect.Type, depth, key int) {
	setters := settersOf(model)
	if len(setters) == 0 {
		return
	}
	certain := f.IntN(len(setters))
	for i, s := range setters {
		isKey := s.setsKey && key != anyKey
		// Wide types get about six calls, which keeps objects small.
		wanted := f.IntN(len(setters)+2) < min(len(setters), 6) || i == certain && !f.zeros
		if depth == 0 {
			wanted = !identitySetters[s.name]
		}
		if !isKey && (!wanted || depth >= maxDepth) {
			continue
		}
		method := b.MethodByName(s.name)
		if !method.IsValid() {
			panic(fmt.Sprintf("%v has no method %s", b.Type(), s.name))
		}
		t := method.Type().In(0)
		switch {
		case isKey && !s.variadic:
			method.Call([]reflect.Value{f.value(t, s.argument, depth+1, key)})
		case s.variadic:
			// A second call must append.
			items := f.value(t, s.argument, depth+1, anyKey)
			cut := 1 + f.IntN(2)
			if cut >= items.Len() {
				method.CallSlice([]reflect.Value{items})
				break
			}
			method.CallSlice([]reflect.Value{items.Slice(0, cut)})
			method.CallSlice([]reflect.Value{items.Slice(cut, items.Len())})
		default:
			// A second call must replace a value, and merge into a map.
			for range 1 + f.IntN(5)/4 {
				method.Call([]reflect.Value{f.value(t, s.argument, depth+1, anyKey)})
			}
		}
	}
}

// value returns a value of type t. Its counterpart in client-go is model.
func (f *filler) value(t, model reflect.Type, depth, key int) reflect.Value {
	if t.Kind() != model.Kind() {
		panic(fmt.Sprintf("ours takes a %v where client-go takes a %v", t, model))
	}
	v := reflect.New(t).Elem()
	n := key + 1
	if key == anyKey {
		if n = 1 + f.IntN(1000); f.zeros && f.IntN(5) == 0 {
			n = 0
		}
	}
	if special, ok := specialValue(t, n); ok {
		v.Set(reflect.ValueOf(special))
		return v
	}
	switch t.Kind() {
	case reflect.Bool:
		v.SetBool(n != 0)
	case reflect.String:
		v.SetString(text(n))
	case reflect.Int, reflect.Int32, reflect.Int64:
		v.SetInt(int64(n))
	case reflect.Uint8, reflect.Uint32, reflect.Uint64:
		v.SetUint(uint64(n % 256))
	case reflect.Pointer:
		v.Set(f.value(t.Elem(), model.Elem(), depth, key).Addr())
	case reflect.Slice:
		v.Set(reflect.MakeSlice(t, 0, 0))
		for _, key := range f.keys(n) {
			v.Set(reflect.Append(v, f.value(t.Elem(), model.Elem(), depth, key)))
		}
	case reflect.Map:
		v.Set(reflect.MakeMap(t))
		for _, key := range f.keys(n) {
			v.SetMapIndex(f.value(t.Key(), model.Key(), depth, key), f.value(t.Elem(), model.Elem(), depth, anyKey))
		}
	case reflect.Struct:
		if strings.HasSuffix(t.Name(), "ApplyConfiguration") {
			f.fill(v.Addr(), reflect.PointerTo(model), depth, key)
			break
		}
		for i := range t.NumField() {
			v.Field(i).Set(f.value(t.Field(i).Type, t.Field(i).Type, depth+1, key))
		}
	default:
		panic(fmt.Sprintf("cannot make a random %v", t))
	}
	return v
}

// keys returns one to three distinct keys, or none if n is zero.
func (f *filler) keys(n int) []int { return f.Perm(keyPool)[:min(n, 1+n%3)] }

// text includes characters that JSON encoders treat specially.
func text(n int) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprint([]string{"a", "b.c/d", "<e&f>", "\"g\"\\", "h\n\t\u2028", "é世"}[n%6], n)
}

// specialValue returns the nth value of a type that has its own JSON form.
func specialValue(t reflect.Type, n int) (any, bool) {
	instant := time.Unix(1_700_000_000+int64(n), 0)
	switch t {
	case reflect.TypeFor[resource.Quantity]():
		return resource.MustParse(fmt.Sprint(n, []string{"", "m", "Mi"}[n%3])), true
	case reflect.TypeFor[intstr.IntOrString]():
		return []intstr.IntOrString{intstr.FromInt(n), intstr.FromString(text(n))}[n%2], true
	case reflect.TypeFor[metav1.Time]():
		return metav1.NewTime(instant), true
	case reflect.TypeFor[metav1.MicroTime]():
		return metav1.NewMicroTime(instant), true
	case reflect.TypeFor[metav1.Duration]():
		return metav1.Duration{Duration: time.Duration(n) * time.Second}, true
	case reflect.TypeFor[runtime.RawExtension]():
		return runtime.RawExtension{Raw: fmt.Appendf(nil, `{"n":[%d]}`, n)}, true
	default:
		return nil, false
	}
}
