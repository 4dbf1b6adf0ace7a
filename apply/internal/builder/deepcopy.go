package builder

import (
	"bytes"
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"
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

// DeepCopyInto is DeepCopy with the result in the builder that out points to.
func DeepCopyInto(b, out any) {
	v := reflect.ValueOf(b).Elem()
	copyInto(reflect.ValueOf(out).Elem(), v, shapeOf(v.Type()))
}

func copyInto(dst, src reflect.Value, s *shape) {
	var c copier
	c.copy(recordOf(dst), recordOf(addressable(src)), s)
}

// copyPlan says how to make a deep copy of a value.
type copyPlan struct {
	// flat types share nothing that can change.
	flat bool
	// method is the type's own DeepCopyInto.
	method reflect.Value
	// hidden locates all that a struct refers to, if some of that is unexported.
	hidden []word
	// members lists the exported fields of a struct that are not flat.
	members []copyMember
	// sparse structs have nothing else but marks. Most of their fields are nil,
	// so it is quicker not to assign them first.
	sparse bool
	marks  word
}

type copyMember struct {
	word  word
	shape *lazyShape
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
	state, ours := stateField(s.typ)
	if plan.sparse = true; ours {
		plan.marks = wordOf(s.typ, append(state.Index, 0, 0))
	}
	for i := range s.typ.NumField() {
		switch member := s.typ.Field(i); {
		case isFlat(member.Type):
			plan.sparse = plan.sparse && ours && i == state.Index[0]
		case member.IsExported(), member.Anonymous && member.Type.Kind() == reflect.Struct && !marshalsItself(s.typ):
			plan.members = append(plan.members, copyMember{wordOf(s.typ, member.Index), &lazyShape{typ: member.Type}})
		default:
			plan.hidden, plan.sparse = referencesIn(s.typ, nil), false
		}
	}
	return plan
}

// isFlat also knows the values that happen to refer to nothing, as most quantities do.
func (p *copyPlan) isFlat(r record) bool {
	return p.flat || p.hidden != nil && !slices.ContainsFunc(p.hidden, func(w word) bool { return !w.isNil(r) })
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

// copy fills dst, which is zero or an assigned copy of src.
func (c *copier) copy(dst, src record, s *shape) {
	switch plan := s.copyPlan(); {
	case plan.isFlat(src):
		dst.value(s).Set(src.value(s))
	case s.form == reflect.Struct:
		c.copyStruct(dst, src, s, plan)
	case s.form == reflect.Array:
		c.copyItems(dst, src, s)
	case src.pointee().isNil():
	case s.form == reflect.Interface:
		dynamic := src.value(s).Elem()
		copied := reflect.New(dynamic.Type()).Elem()
		c.copy(recordOf(copied), recordOf(addressable(dynamic)), shapeOf(dynamic.Type()))
		dst.value(s).Set(copied)
	default:
		c.depth++
		c.copyReference(dst, src, s)
		c.depth--
	}
}

func (c *copier) copyStruct(dst, src record, s *shape, plan *copyPlan) {
	switch {
	case plan.method.IsValid():
		dst.value(s).SetZero()
		plan.method.Call([]reflect.Value{src.value(s).Addr(), dst.value(s).Addr()})
		return
	case !plan.sparse:
		if dst.value(s).Set(src.value(s)); plan.hidden != nil && copyThroughJSON(dst.value(s)) {
			return
		}
	case plan.marks.known:
		plan.marks.at(dst).pointTo(plan.marks.pointee(src))
	}
	for _, member := range plan.members {
		switch w := member.word; {
		case w.isNil(src):
		case w.isScalar():
			w.at(dst).pointTo(c.spare.copy(w.pointee(src), w.target))
		default:
			c.copy(w.at(dst), w.at(src), member.shape.get())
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

func (c *copier) copyItems(dst, src record, s *shape) {
	if s.elem.get().copyPlan().flat {
		reflect.Copy(dst.value(s), src.value(s))
		return
	}
	to, from := dst.items(s), src.items(s)
	for i := range from.length {
		c.copy(to.at(i), from.at(i), from.shape)
	}
}

func (c *copier) copyReference(dst, src record, s *shape) {
	if c.depth > cycleDepth && c.copies == nil {
		c.copies = map[reference]reflect.Value{}
	}
	if c.copies != nil {
		// Each case below fills dst before it descends, so a cycle finds the copy there.
		original := referenceOf(src.value(s))
		if copied, ok := c.copies[original]; ok {
			dst.value(s).Set(copied)
			return
		}
		c.copies[original] = dst.value(s)
	}
	switch elem := s.elem.get(); {
	case s.form == reflect.Pointer:
		dst.pointTo(newRecord(elem))
		c.copy(dst.pointee(), src.pointee(), elem)
	case s.form == reflect.Slice:
		allocate(dst.value(s), src.items(s).length)
		c.copyItems(dst, src, s)
	case s.hasTexts:
		*mapAt[string](dst) = maps.Clone(*mapAt[string](src))
	case s.hasQuantities:
		from := *mapAt[resource.Quantity](src)
		to := make(map[string]resource.Quantity, len(from))
		for key, quantity := range from {
			to[key] = quantity.DeepCopy()
		}
		*mapAt[resource.Quantity](dst) = to
	default:
		c.copyEntries(dst.value(s), src.value(s), elem)
	}
}

func (c *copier) copyEntries(to, from reflect.Value, elem *shape) {
	to.Set(reflect.MakeMapWithSize(from.Type(), from.Len()))
	key, value := reflect.New(from.Type().Key()).Elem(), reflect.New(elem.typ).Elem()
	for iterator := from.MapRange(); iterator.Next(); {
		key.SetIterKey(iterator)
		value.SetIterValue(iterator)
		if elem.copyPlan().isFlat(recordOf(value)) {
			to.SetMapIndex(key, value)
			continue
		}
		copied := newRecord(elem)
		c.copy(copied, recordOf(value), elem)
		to.SetMapIndex(key, copied.value(elem))
	}
}
