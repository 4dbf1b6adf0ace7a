package builder

import (
	"bytes"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
)

// DeepCopy returns a pointer to a copy of the builder that b points to.
func DeepCopy(b any) any {
	v := reflect.ValueOf(b)
	if v.IsNil() {
		return b
	}
	copied := reflect.New(v.Type().Elem())
	copyInto(copied.Elem(), v.Elem(), shapeOf(v.Type().Elem()))
	return copied.Interface()
}

func copyInto(dst, src reflect.Value, s *shape) {
	dst.Set(src)
	var c copier
	c.unshare(dst, s)
}

// copyPlan says how to turn an assigned copy of a value into a deep one.
type copyPlan struct {
	// flat types share nothing that can change.
	flat bool
	// method is the type's own DeepCopyInto.
	method reflect.Value
	// hidden structs have unexported fields that refer to memory.
	hidden bool
	// members lists the exported fields of a struct that are not flat.
	members []*copyMember
	// references locates all that a hidden struct refers to, however deep.
	references []word
}

type copyMember struct {
	index int
	word  word
	shape lazyShape
}

func (s *shape) copyPlan() *copyPlan {
	plan := s.copier.Load()
	if plan == nil {
		plan = newCopyPlan(s)
		s.copier.Store(plan)
	}
	return plan
}

func newCopyPlan(s *shape) *copyPlan {
	plan := &copyPlan{flat: isFlat(s.typ)}
	if plan.flat || s.typ.Kind() != reflect.Struct {
		return plan
	}
	if s.kind == kindOpaque {
		pointer := reflect.PointerTo(s.typ)
		// An embedded field's method has another signature.
		if method, ok := pointer.MethodByName("DeepCopyInto"); ok && method.Type == reflect.FuncOf([]reflect.Type{pointer, pointer}, nil, false) {
			plan.method = method.Func
		}
	}
	for i := range s.typ.NumField() {
		member := s.typ.Field(i)
		switch {
		case isFlat(member.Type):
		case member.IsExported(), member.Anonymous && member.Type.Kind() == reflect.Struct && !marshalsItself(s.typ):
			plan.members = append(plan.members, &copyMember{index: member.Index[0], word: wordOf(s.typ, member.Index), shape: lazyShape{typ: member.Type}})
		default:
			plan.hidden = true
		}
	}
	if plan.hidden {
		plan.references = referencesIn(s.typ, nil)
	}
	return plan
}

func referencesIn(root reflect.Type, index []int) (references []word) {
	t := root
	if len(index) > 0 {
		t = root.FieldByIndex(index).Type
	}
	if isFlat(t) {
		return nil
	}
	if t.Kind() != reflect.Struct {
		return []word{wordOf(root, index)}
	}
	for i := range t.NumField() {
		references = append(references, referencesIn(root, append(slices.Clip(index), i))...)
	}
	return references
}

func isFlat(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map, reflect.Interface:
		return false
	case reflect.Array:
		return isFlat(t.Elem())
	case reflect.Struct:
		for i := range t.NumField() {
			member := t.Field(i)
			if !isFlat(member.Type) {
				return t == reflect.TypeFor[State]()
			}
		}
	}
	return true
}

// cycleDepth is the depth from which a copier watches for cycles. Remembering
// every reference from the start would slow down all ordinary copies.
const cycleDepth = 100

type copier struct {
	depth  int
	copies map[reference]reflect.Value
	spare  spareScalars
}

type reference struct {
	typ     reflect.Type
	address uintptr
	length  int
}

func referenceOf(v reflect.Value) reference {
	if v.Kind() == reflect.Slice {
		return reference{v.Type(), v.Pointer(), v.Len()}
	}
	return reference{typ: v.Type(), address: v.Pointer()}
}

// unshare replaces everything that v refers to with a copy.
func (c *copier) unshare(v reflect.Value, s *shape) {
	plan := s.copyPlan()
	switch {
	case plan.flat:
	case v.Kind() == reflect.Struct:
		c.unshareStruct(v, plan)
	case v.Kind() == reflect.Array:
		for i := range v.Len() {
			c.unshare(v.Index(i), s.elem.get())
		}
	case v.IsNil():
	case v.Kind() == reflect.Interface:
		dynamic := addressable(v.Elem())
		c.unshare(dynamic, shapeOf(dynamic.Type()))
		v.Set(dynamic)
	default:
		c.depth++
		c.unshareReference(v, s)
		c.depth--
	}
}

func (c *copier) unshareStruct(v reflect.Value, plan *copyPlan) {
	r := recordOf(v)
	if plan.hidden && !slices.ContainsFunc(plan.references, func(w word) bool { return !w.isNil(r) }) {
		return // so it is with most quantities
	}
	if plan.method.IsValid() && v.CanSet() {
		copied := reflect.New(v.Type())
		plan.method.Call([]reflect.Value{v.Addr(), copied})
		v.Set(copied.Elem())
		return
	}
	if plan.hidden && v.CanSet() && copyThroughJSON(v) {
		return
	}
	for _, member := range plan.members {
		switch {
		case member.word.isNil(r):
		case member.word.isScalar():
			member.word.unshareScalar(r, &c.spare)
		default:
			c.unshare(v.Field(member.index), member.shape.get())
		}
	}
}

// copyThroughJSON copies a value such as a big.Int, whose content reflection
// cannot reach. It reports whether the copy is faithful.
func copyThroughJSON(v reflect.Value) bool {
	copied := reflect.New(v.Type())
	text, err := json.Marshal(v.Addr().Interface())
	if err != nil || json.Unmarshal(text, copied.Interface()) != nil {
		return false
	}
	if again, err := json.Marshal(copied.Interface()); err != nil || !bytes.Equal(again, text) {
		return false
	}
	v.Set(copied.Elem())
	return true
}

func (c *copier) unshareReference(v reflect.Value, s *shape) {
	if c.depth > cycleDepth && c.copies == nil {
		c.copies = map[reference]reflect.Value{}
	}
	var original reference
	if c.copies != nil {
		original = referenceOf(v)
		if copied, ok := c.copies[original]; ok {
			v.Set(copied)
			return
		}
	}
	// Each case stores the copy in v before it descends, so that a cycle finds it.
	remember := func() {
		if c.copies != nil {
			c.copies[original] = reflect.ValueOf(v.Interface())
		}
	}
	switch elem := s.elem.get(); v.Kind() {
	case reflect.Pointer:
		copied := reflect.New(elem.typ)
		copied.Elem().Set(v.Elem())
		v.Set(copied)
		remember()
		c.unshare(copied.Elem(), elem)
	case reflect.Slice:
		copied := reflect.MakeSlice(s.typ, v.Len(), v.Len())
		reflect.Copy(copied, v)
		v.Set(copied)
		remember()
		for i := 0; i < v.Len() && !elem.copyPlan().flat; i++ {
			c.unshare(v.Index(i), elem)
		}
	default:
		if texts, ok := stringMap(v); ok {
			v.Set(reflect.ValueOf(maps.Clone(texts)))
			return
		}
		old := reflect.ValueOf(v.Interface())
		v.Set(reflect.MakeMapWithSize(s.typ, old.Len()))
		remember()
		key, value := reflect.New(s.typ.Key()).Elem(), reflect.New(elem.typ).Elem()
		for iterator := old.MapRange(); iterator.Next(); {
			key.SetIterKey(iterator)
			value.SetIterValue(iterator)
			c.unshare(value, elem)
			v.SetMapIndex(key, value)
		}
	}
}
