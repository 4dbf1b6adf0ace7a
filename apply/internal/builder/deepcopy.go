package builder

import (
	"bytes"
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"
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
	reflect.ValueOf(out).Elem().Set(reflect.ValueOf(DeepCopy(b)).Elem())
}

// copyInto fills dst, which is zero.
func copyInto(dst, src reflect.Value, s *shape) {
	var c copier
	c.copy(recordOf(dst), recordOf(addressable(src)), s.copyPlan())
}

// cycleDepth is the depth from which a copier watches for cycles. Remembering
// every reference from the start would slow down all ordinary copies.
const cycleDepth = 100

type copier struct {
	depth  int
	copies map[reference]reflect.Value
	spare  batches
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
func (c *copier) copy(dst, src record, p *copyPlan) {
	switch {
	case p.sparse && !p.method.IsValid():
		c.copyMembers(dst, src, p)
	case p.isIntOrString:
		*valueAt[intstr.IntOrString](dst) = *valueAt[intstr.IntOrString](src)
	case p.isFlat(src):
		dst.value(p.shape).Set(src.value(p.shape))
	case p.form == reflect.Struct:
		c.copyStruct(dst, src, p)
	case p.form == reflect.Array:
		c.copyItems(dst, src, p)
	case src.pointee().isNil():
	case p.form == reflect.Interface:
		dynamic := src.value(p.shape).Elem()
		copied := reflect.New(dynamic.Type()).Elem()
		c.copy(recordOf(copied), recordOf(addressable(dynamic)), shapeOf(dynamic.Type()).copyPlan())
		dst.value(p.shape).Set(copied)
	default:
		c.copyReference(dst, src, p)
	}
}

// replace is copy for a dst that may hold anything.
func (c *copier) replace(dst, src record, p *copyPlan) {
	if !p.isWord() || src.pointee().isNil() {
		dst.value(p.shape).SetZero()
	}
	c.copy(dst, src, p)
}

func (c *copier) copyStruct(dst, src record, p *copyPlan) {
	to, from := dst.value(p.shape), src.value(p.shape)
	if p.method.IsValid() {
		to.SetZero()
		p.method.Call([]reflect.Value{from.Addr(), to.Addr()})
	} else if to.Set(from); p.hidden == nil || !copyThroughJSON(to) {
		c.copyMembers(dst, src, p)
	}
}

func (c *copier) copyMembers(dst, src record, p *copyPlan) {
	for i := p.offsets.nextSet(src, 0); i < len(p.members); i = p.offsets.nextSet(src, i+1) {
		switch member := &p.members[i]; {
		case member.word.isScalar():
			member.word.at(dst).pointTo(c.spare.copy(member.word.pointee(src), member.word.target))
		case member.isMarks:
			member.word.at(dst).pointTo(member.word.pointee(src))
		case member.word.known:
			c.copyReference(member.word.at(dst), member.word.at(src), member.plan.get())
		default:
			c.copy(member.word.at(dst), member.word.at(src), member.plan.get())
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

func (c *copier) copyItems(dst, src record, p *copyPlan) {
	item := p.elem.get()
	if item.flat {
		reflect.Copy(dst.value(p.shape), src.value(p.shape))
		return
	}
	to, from := dst.items(p.shape), src.items(p.shape)
	for i := range from.length {
		c.copy(to.at(i), from.at(i), item)
	}
}

// copyReference copies a pointer, slice or map that is not nil.
func (c *copier) copyReference(dst, src record, p *copyPlan) {
	if (c.depth > cycleDepth || c.copies != nil) && c.reuse(dst, src, p) {
		return
	}
	c.depth++
	switch elem := p.elem.get(); {
	case p.form == reflect.Pointer && elem.plain != reflect.Invalid:
		dst.pointTo(c.spare.copy(src.pointee(), elem.plain))
	case p.form == reflect.Pointer:
		if elem.pointers > 0 {
			dst.pointTo(c.spare.pointersFor(elem.pointers))
		} else {
			dst.pointTo(newRecord(elem.shape))
		}
		c.copy(dst.pointee(), src.pointee(), elem)
	case p.form == reflect.Slice && elem.plain == reflect.String:
		*valueAt[[]string](dst) = slices.Clip(slices.Clone(*valueAt[[]string](src)))
	case p.form == reflect.Slice:
		if length := src.items(p.shape).length; length*elem.pointers > 0 {
			dst.setItems(c.spare.pointersFor(length*elem.pointers), length)
		} else {
			allocate(dst.value(p.shape), length)
		}
		c.copyItems(dst, src, p)
	case p.hasTexts:
		*mapAt[string](dst) = maps.Clone(*mapAt[string](src))
	case p.hasQuantities:
		*mapAt[resource.Quantity](dst) = copyQuantities(*mapAt[resource.Quantity](src), elem)
	default:
		c.copyEntries(dst.value(p.shape), src.value(p.shape), elem)
	}
	c.depth--
}

// reuse gives dst an earlier copy of the reference, or else notes that it will hold one.
// copyReference fills dst before it descends, so a cycle finds the copy there.
func (c *copier) reuse(dst, src record, p *copyPlan) bool {
	original := referenceOf(src.value(p.shape))
	if copied, ok := c.copies[original]; ok {
		dst.value(p.shape).Set(copied)
		return true
	} else if c.copies == nil {
		c.copies = map[reference]reflect.Value{}
	}
	c.copies[original] = dst.value(p.shape)
	return false
}

func copyQuantities(from map[string]resource.Quantity, p *copyPlan) map[string]resource.Quantity {
	to := maps.Clone(from)
	for key, quantity := range from {
		if !p.isFlat(recordAt(&quantity)) {
			to[key] = quantity.DeepCopy()
		}
	}
	return to
}

func (c *copier) copyEntries(to, from reflect.Value, elem *copyPlan) {
	to.Set(reflect.MakeMapWithSize(from.Type(), from.Len()))
	key, value := reflect.New(from.Type().Key()).Elem(), reflect.New(elem.typ).Elem()
	for iterator := from.MapRange(); iterator.Next(); {
		key.SetIterKey(iterator)
		value.SetIterValue(iterator)
		if elem.isFlat(recordOf(value)) {
			to.SetMapIndex(key, value)
			continue
		}
		copied := newRecord(elem.shape)
		c.copy(copied, recordOf(value), elem)
		to.SetMapIndex(key, copied.value(elem.shape))
	}
}
