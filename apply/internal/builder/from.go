package builder

import (
	"cmp"
	"encoding/json"
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kjson "sigs.k8s.io/json"
)

// From fills the empty builder b from the API value that obj points to. A
// fault is kept in the builder, since From functions return no error.
func From(b, obj any) {
	root := rootSlot(b)
	src, from := shapeOf(reflect.TypeOf(obj)).follow(reflect.ValueOf(obj))
	c := converter{isObject: root.isKind()}
	if src.IsValid() {
		c.whole(root.value, root.shape, src, from)
	}
	if c.isObject {
		root.setKind()
		root.dropServerMetadata()
	}
	if err := c.err(); err != nil {
		root.field(cmp.Or(c.failedField, root.shape.fields[0].Name)).fail(err)
	}
}

func (s slot) isKind() bool {
	return s.topology.Kind != "" && s.shape.byName["apiVersion"] != nil && s.shape.byName["kind"] != nil
}

func (s slot) setKind() {
	s.field("apiVersion").setText(s.topology.APIVersion)
	s.field("kind").setText(s.topology.Kind)
}

func (s slot) setText(text string) {
	v, _ := s.open()
	v.SetString(text)
}

func (s slot) dropServerMetadata() {
	if s.shape.byName["metadata"] == nil {
		return
	}
	metadata := s.field("metadata")
	for _, name := range [...]string{"uid", "resourceVersion", "generation", "creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds"} {
		if metadata.shape.target().byName[name] != nil {
			metadata.field(name).value.SetZero()
		}
	}
	if v, _ := metadata.shape.follow(metadata.value); v.IsValid() && v.IsZero() {
		metadata.value.SetZero()
	}
}

// converter copies API values into builders.
type converter struct {
	walk
	isObject bool
	// keepZeroStructs turns off the one way in which the converter differs
	// from encoding/json: applying omitempty to structs.
	keepZeroStructs bool
	// failedField is the root's field under which the first fault lies.
	failedField string
}

// whole copies all of src, and reports whether it is an empty object.
func (c *converter) whole(dst reflect.Value, to *shape, src reflect.Value, from *shape) (empty bool) {
	if src, from = from.follow(src); !src.IsValid() {
		c.failf("%w", errNilElement)
		return false
	}
	if dst, to = to.ensure(dst); to.kind > kindPointer && !c.mayDescend() {
		return false
	}
	switch {
	case to.typ == from.typ:
		copyInto(dst, src, to)
	case to.kind == kindBuilder:
		return c.fields(dst, to, src, from)
	case to.kind == kindList && from.kind == kindList:
		c.items(dst, to, src, from)
	case to.kind == kindMap && from.kind == kindMap:
		c.entries(dst, to, src, from)
	default:
		// The API type cannot be named outside its package.
		text, err := appendLeaf(nil, src, from)
		if err == nil {
			err = kjson.UnmarshalCaseSensitivePreserveInts(text, dst.Addr().Interface())
		}
		c.check(err)
	}
	return false
}

func (c *converter) fields(dst reflect.Value, to *shape, src reflect.Value, from *shape) (empty bool) {
	empty = true
	for _, f := range from.fields {
		value := fieldAt(src, f.Index)
		if isUnset(value) || omits(f, value) {
			continue
		}
		atRoot := len(c.path) == 0
		optionalStruct := value.Kind() == reflect.Struct && !c.keepZeroStructs &&
			(f.Tag.OmitEmpty || f.Tag.OmitZero || c.isObject && atRoot && f.Name == "status")
		target := to.byName[f.Name]
		if optionalStruct && value.IsZero() || writesNull(value, f.shape.get()) {
			continue
		}
		if atRoot && len(c.faults) == 0 && target != nil {
			c.failedField = f.Name
		}
		c.pushField(f.Name)
		if target == nil {
			c.lacksField(to, from)
		} else if into := ensureFieldAt(dst, target.Index); c.whole(into, target.shape.get(), value, f.shape.get()) && optionalStruct {
			into.SetZero()
		} else {
			empty = false
		}
		c.pop()
	}
	return empty
}

// lacksField is called for a field that an API type has and its builder lacks.
// Builders leave out the metadata that only a server may write.
func (c *converter) lacksField(to, from *shape) {
	if from.typ != reflect.TypeFor[metav1.ObjectMeta]() {
		c.failf("%s lacks this field, so it is older than %s; generate builders from this version of the API", to.typ, from.typ)
	}
}

// omits reports whether a field's tag makes encoding/json leave out v.
func omits(f *field, v reflect.Value) bool {
	if f.Tag.OmitEmpty {
		switch v.Kind() {
		case reflect.Slice, reflect.Map, reflect.Array:
			if v.Len() == 0 {
				return true
			}
		case reflect.Struct:
		default:
			if v.IsZero() {
				return true
			}
		}
	}
	if !f.Tag.OmitZero {
		return false
	}
	if v.Kind() != reflect.Pointer && v.CanInterface() {
		v = addressable(v).Addr()
		if zeroer, ok := v.Interface().(interface{ IsZero() bool }); ok {
			return zeroer.IsZero()
		}
		return v.Elem().IsZero()
	}
	return v.IsZero()
}

// writesNull reports whether v is nil, or is a zero that encodes itself as
// null, as metav1.Time does.
func writesNull(v reflect.Value, s *shape) bool {
	if v, s = s.follow(v); !v.IsValid() {
		return true
	}
	if s.kind != kindOpaque || !v.IsZero() {
		return false
	}
	text, err := json.Marshal(addressable(v).Addr().Interface())
	return err == nil && string(text) == "null"
}

func (c *converter) items(dst reflect.Value, to *shape, src reflect.Value, from *shape) {
	if to.typ.Kind() == reflect.Slice {
		allocate(dst, src.Len())
	}
	for i := range src.Len() {
		c.pushIndex(i)
		c.whole(dst.Index(i), to.elem.get(), src.Index(i), from.elem.get())
		c.pop()
	}
}

func (c *converter) entries(dst reflect.Value, to *shape, src reflect.Value, from *shape) {
	dst.Set(reflect.MakeMapWithSize(to.typ, src.Len()))
	c.eachEntry(dst, src, func(_ string, into, value reflect.Value) bool {
		c.whole(into, to.elem.get(), value, from.elem.get())
		return true
	})
}

// eachEntry stores in dst the entries of src that convert fills and accepts.
func (c *converter) eachEntry(dst, src reflect.Value, convert func(key string, into, value reflect.Value) bool) {
	into := reflect.New(dst.Type().Elem()).Elem()
	for iterator := src.MapRange(); iterator.Next(); into.SetZero() {
		key := iterator.Key()
		text, err := mapKeyText(key)
		if err == nil && key.Type() != dst.Type().Key() {
			key, err = parseMapKey(text, dst.Type().Key())
		}
		c.pushField(text)
		if c.check(err) && convert(text, into, iterator.Value()) {
			dst.SetMapIndex(key, into)
		}
		c.pop()
	}
}
