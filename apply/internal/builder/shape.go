// Package builder is the engine behind generated builders. It walks them by
// reflection, guided by a plan per Go type and by the generated merge schema.
// It also walks builders from other generators, which have no schema and hold
// no tombstones of their own.
package builder

import (
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/applygen/applygen/internal/jsonfield"
	"github.com/applygen/applygen/internal/jsontext"
	"github.com/applygen/applygen/internal/marker"
	"github.com/applygen/applygen/internal/schema"
)

type kind uint8

const (
	kindBool kind = iota
	kindInt
	kindUint
	kindFloat
	kindString
	kindBytes
	// kindOpaque is left to encoding/json: marshalers, interfaces, and API
	// structs that have no builder.
	kindOpaque
	kindPointer
	kindList
	kindMap
	kindBuilder
)

func (k kind) isScalar() bool { return k <= kindString }

// shape is the plan for one Go type.
type shape struct {
	typ  reflect.Type
	form reflect.Kind
	size int
	kind kind
	// plain is the kind of a scalar that word.go can read, if it is one.
	plain reflect.Kind
	elem  lazyShape // of pointers, lists and maps
	// hasTexts and hasQuantities mark the two usual forms of map, for mapAt.
	hasTexts, hasQuantities   bool
	isQuantity, isIntOrString bool

	// encodesItself is set for opaque types that have a method for it.
	encodesItself bool
	// mayHoldBuilder is put off, since few types are ever asked.
	mayHoldBuilder func() bool

	// Set for all structs, so that API types can be read field by field.
	fields []*field
	byName map[string]*field
	// offsets has the words of fields side by side, for passing over the many that are nil.
	offsets offsets
	// undeclared is the one of fields that is named marker.Undeclared, if any.
	undeclared *field

	// marks has the word of every State in a builder, those of inlined builders included.
	marks offsets
	// topology is nil unless the builder is one of ours.
	topology  *schema.Type
	ownOneOfs func() []schema.OneOf

	copier atomic.Pointer[copyPlan]
	root   atomic.Pointer[site]
}

type field struct {
	jsonfield.Field
	label string // the quoted name and a colon
	shape lazyShape
	word  word
	// position is the index in fields.
	position int
	// isUsual says that the word is known, and that the value is written as it is under the label.
	isUsual bool
	// topology is the field's in its builder's own topology.
	topology *schema.Type
	// state is the index of the State that holds the field's marks. If it is
	// nil, the nearest ancestor with a State holds them.
	state     []int
	stateWord word
	// steps leads from that State to the field's marks.
	steps []string
}

// lazyShape puts off planning a type until a value of it is met, which also
// ends recursion.
type lazyShape struct {
	typ    reflect.Type
	cached atomic.Pointer[shape]
}

func (l *lazyShape) get() *shape {
	if s := l.cached.Load(); s != nil {
		return s
	}
	return l.plan()
}

func (l *lazyShape) plan() *shape {
	l.cached.Store(shapeOf(l.typ))
	return l.cached.Load()
}

var shapes sync.Map // reflect.Type to *shape

func shapeOf(t reflect.Type) *shape {
	s, ok := shapes.Load(t)
	if !ok {
		s, _ = shapes.LoadOrStore(t, newShape(t))
	}
	return s.(*shape)
}

func newShape(t reflect.Type) *shape {
	s := &shape{typ: t, form: t.Kind(), size: int(t.Size()), kind: kindOf(t), plain: plainKind(t)}
	s.isQuantity, s.isIntOrString = t == reflect.TypeFor[resource.Quantity](), t == reflect.TypeFor[intstr.IntOrString]()
	s.encodesItself = s.kind == kindOpaque && marshalsItself(t)
	s.mayHoldBuilder = sync.OnceValue(func() bool { return mayHoldBuilder(t, map[reflect.Type]bool{}) })
	if s.kind == kindMap && t.Key().Kind() == reflect.String {
		s.hasTexts, s.hasQuantities = plainKind(t.Elem()) == reflect.String, t.Elem() == reflect.TypeFor[resource.Quantity]()
	}
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		s.elem.typ = t.Elem()
	case reflect.Struct:
		s.planFields()
		s.ownOneOfs = sync.OnceValue(s.findOneOfs)
	}
	return s
}

func kindOf(t reflect.Type) kind {
	switch zero := reflect.Zero(t); {
	case t.Kind() == reflect.Pointer:
		return kindPointer
	case t.Kind() == reflect.Struct && isBuilder(t):
		return kindBuilder
	case marshalsItself(t), t == reflect.TypeFor[json.Number]():
		return kindOpaque
	case t.Kind() == reflect.Bool:
		return kindBool
	case zero.CanInt():
		return kindInt
	case zero.CanUint():
		return kindUint
	case zero.CanFloat():
		return kindFloat
	case t.Kind() == reflect.String:
		return kindString
	case t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8 && !marshalsItself(t.Elem()):
		return kindBytes
	case t.Kind() == reflect.Slice, t.Kind() == reflect.Array:
		return kindList
	case t.Kind() == reflect.Map:
		return kindMap
	default:
		return kindOpaque
	}
}

func implements[Interface any](t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[Interface]())
}

func marshalsItself(t reflect.Type) bool {
	return implements[json.Marshaler](t) || implements[encoding.TextMarshaler](t)
}

func unmarshalsItself(t reflect.Type) bool {
	return implements[json.Unmarshaler](t) || implements[encoding.TextUnmarshaler](t)
}

func isBuilder(t reflect.Type) bool {
	if _, ours := stateField(t); ours {
		return true
	}
	if !strings.HasSuffix(t.Name(), "ApplyConfiguration") {
		return false
	}
	// Another generator's builder inherits MarshalJSON when it embeds one of
	// our kinds, and that method would drop the embedder's own fields.
	for i := range t.NumField() {
		member := t.Field(i)
		if inner := embeddedStruct(member); inner != nil {
			if _, ours := stateField(inner); ours {
				return true
			}
		}
	}
	return !marshalsItself(t)
}

func embeddedStruct(member reflect.StructField) reflect.Type {
	t := member.Type
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if !member.Anonymous || t.Kind() != reflect.Struct {
		return nil
	}
	return t
}

// schemaState is the type of a generated builder's last field: a struct that
// embeds State and leads to the schema of its output folder.
type schemaState interface {
	Schema() any
	isState()
}

// schemaStateV1 is schemaState as the first release generated it.
type schemaStateV1 interface {
	Schema() *schema.Schema
	isState()
}

func schemaOf(state reflect.Type) *schema.Schema {
	zero := reflect.Zero(state).Interface()
	if old, ok := zero.(schemaStateV1); ok {
		return old.Schema()
	}
	return zero.(schemaState).Schema().(*schema.Schema)
}

func stateField(t reflect.Type) (reflect.StructField, bool) {
	if t.NumField() == 0 {
		return reflect.StructField{}, false
	}
	last := t.Field(t.NumField() - 1)
	return last, last.Type.Implements(reflect.TypeFor[schemaState]()) || last.Type.Implements(reflect.TypeFor[schemaStateV1]())
}

func (s *shape) planFields() {
	resolved := jsonfield.Resolve(s.typ, func(t reflect.Type) []jsonfield.Member[reflect.Type] {
		members := make([]jsonfield.Member[reflect.Type], 0, t.NumField())
		for i := range t.NumField() {
			member := t.Field(i)
			members = append(members, jsonfield.Member[reflect.Type]{
				Name: member.Name, Exported: member.IsExported(), Tag: jsonfield.ParseTag(member.Tag), Embeds: embeddedStruct(member),
			})
		}
		if _, ours := stateField(t); ours {
			return members[:len(members)-1]
		}
		return members
	})
	if member, ours := stateField(s.typ); ours {
		name := strings.TrimPrefix(jsonfield.ParseTag(member.Tag).Name, marker.StatePrefix)
		s.topology = schemaOf(member.Type).Require(name)
	}
	s.byName = make(map[string]*field, len(resolved.Written))
	s.fields, s.offsets = make([]*field, 0, len(resolved.Written)), make(offsets, 0, len(resolved.Written))
	var parent, state []int
	var stateWord word
	for i, written := range resolved.Written {
		// The fields of one struct have one State.
		if in := written.Index[:len(written.Index)-1]; i == 0 || !slices.Equal(in, parent) {
			if parent, state, stateWord = in, nearestState(s.typ, written.Index), (word{}); state != nil {
				stateWord = wordOf(s.typ, append(slices.Clip(state), 0))
				s.marks = s.marks.with(stateWord)
			}
		}
		label := string(append(jsontext.AppendString(make([]byte, 0, 64), written.Name), ':'))
		f := &field{Field: written, label: label, state: state, stateWord: stateWord, steps: []string{written.Name}}
		f.shape.typ, f.word, f.topology = s.typ.FieldByIndex(f.Index).Type, wordOf(s.typ, f.Index), s.topology.Child(f.Name)
		if len(f.Index) == 1 && f.topology == nil && f.Name != marker.Undeclared {
			s.topology.ReportMissing(f.Name)
		}
		f.Tag.Quoted = f.Tag.Quoted && quotable(f.shape.typ)
		f.position = len(s.fields)
		f.isUsual = f.word.known && !f.Tag.Quoted && f.Name != marker.Undeclared
		s.fields, s.offsets, s.byName[f.Name] = append(s.fields, f), s.offsets.with(f.word), f
	}
	s.undeclared = s.byName[marker.Undeclared]
}

// isWord reports whether the type is a pointer, slice or map.
func (s *shape) isWord() bool {
	return s.form == reflect.Pointer || s.form == reflect.Slice || s.form == reflect.Map
}

// nextField returns the first index from start on of a field that may say something
// in the builder r, or else the number of fields.
func (s *shape) nextField(r record, start int, isMarked bool) int {
	if isMarked {
		return start
	}
	return s.offsets.nextSet(r, start)
}

// childTopology returns the topology of a field of a value whose own is t.
func (s *shape) childTopology(t *schema.Type, f *field) *schema.Type {
	if t.Resolve() == s.topology {
		return f.topology
	}
	return t.Child(f.Name)
}

// quotable reports whether the ",string" option has an effect on the type.
func quotable(t reflect.Type) bool {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return kindOf(t).isScalar() || t == reflect.TypeFor[json.Number]()
}

// nearestState finds the State of the innermost struct on the way to a field.
func nearestState(t reflect.Type, index []int) []int {
	var state []int
	for depth, i := range index {
		if member, ours := stateField(t); ours {
			state = slices.Concat(index[:depth], member.Index, []int{0})
		}
		t = embeddedStruct(t.Field(i))
	}
	return state
}

// fieldAt returns the zero Value if a nil embedded pointer is in the way.
func fieldAt(v reflect.Value, index []int) reflect.Value {
	if len(index) == 1 {
		return v.Field(index[0])
	}
	v, _ = v.FieldByIndexErr(index)
	return v
}

// in returns the field of the builder r, or nil if it says nothing.
func (f *field) in(r record, s *shape) record {
	if f.word.isNil(r) {
		return record{}
	} else if f.word.known {
		return f.word.at(r)
	} else if v := fieldAt(r.value(s), f.Index); !isUnset(v) {
		return recordOf(v)
	}
	return record{}
}

// ensureFieldAt allocates any nil embedded pointer in the way.
func ensureFieldAt(v reflect.Value, index []int) reflect.Value {
	for _, i := range index {
		if v.Kind() == reflect.Pointer {
			v = ensureElem(v)
		}
		v = v.Field(i)
	}
	return v
}

func ensureElem(pointer reflect.Value) reflect.Value {
	if pointer.IsNil() {
		pointer.Set(reflect.New(pointer.Type().Elem()))
	}
	return pointer.Elem()
}

// allocate gives v a new slice. Unlike reflect.MakeSlice it allocates only the items.
func allocate(v reflect.Value, length int) {
	if v.SetZero(); length == 0 {
		v.Set(reflect.MakeSlice(v.Type(), 0, 0))
	}
	v.Grow(length)
	v.SetLen(length)
	v.SetCap(length)
}

// ensure follows pointers to a value, allocating where they are nil.
func (s *shape) ensure(v reflect.Value) (reflect.Value, *shape) {
	for s.kind == kindPointer {
		v, s = ensureElem(v), s.elem.get()
	}
	return v, s
}

// target is the shape that pointers lead to.
func (s *shape) target() *shape {
	for s.kind == kindPointer {
		s = s.elem.get()
	}
	return s
}

// follow follows pointers to a value, which is the zero Value if one is nil.
func (s *shape) follow(v reflect.Value) (reflect.Value, *shape) {
	for s.kind == kindPointer {
		if s = s.elem.get(); v.IsValid() {
			v = v.Elem()
		}
	}
	return v, s
}

// isUnset reports whether a builder's field says nothing.
func isUnset(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map, reflect.Interface:
		return v.IsNil()
	default:
		return !v.IsValid()
	}
}

// addressable returns v or a copy of it, so that pointer methods can be used.
func addressable(v reflect.Value) reflect.Value {
	if v.CanAddr() {
		return v
	}
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	return copied
}

// rootOf checks an argument that a user passed as a builder.
func rootOf(cfg any) (reflect.Value, *shape, error) {
	if cfg == nil {
		return reflect.Value{}, nil, fmt.Errorf("the builder is nil")
	}
	v, s := shapeOf(reflect.TypeOf(cfg)).follow(reflect.ValueOf(cfg))
	if !v.IsValid() {
		return v, s, fmt.Errorf("the builder is a nil %T", cfg)
	}
	if _, configuration := cfg.(interface{ IsApplyConfiguration() }); s.kind != kindBuilder && !configuration {
		return v, s, fmt.Errorf("%T is not a builder; convert an API value with the From function generated for it", cfg)
	}
	return addressable(v), s, nil
}

// IsBuilder reports whether t is a builder type or a pointer to one.
func IsBuilder(t reflect.Type) bool {
	return shapeOf(t).target().kind == kindBuilder
}
