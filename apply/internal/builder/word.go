package builder

import (
	"reflect"
	"strconv"
	"unsafe"
)

// This is the only file that uses package unsafe. Most fields of a builder are
// nil, and most others point to a string, a boolean or an integer. Reading
// those by offset makes encoding and copying about twice as fast. All else is
// left to package reflect.

// record is the address of a value.
type record struct{ address unsafe.Pointer }

// recordOf needs an addressable value.
func recordOf(v reflect.Value) record { return record{unsafe.Pointer(v.UnsafeAddr())} }

func recordAt[T any](pointer *T) record { return record{unsafe.Pointer(pointer)} }

func (r record) isNil() bool { return r.address == nil }

// value is the inverse of recordOf.
func (r record) value(s *shape) reflect.Value { return reflect.NewAt(s.typ, r.address).Elem() }

// follow follows pointers to a value, which is nil if one of them is.
func (r record) follow(s *shape) (record, *shape) {
	for ; s.kind == kindPointer; s = s.elem.get() {
		if !r.isNil() {
			r.address = *(*unsafe.Pointer)(r.address)
		}
	}
	return r, s
}

// items are those of a slice or an array.
type items struct {
	first  record
	length int
	shape  *shape
}

func (r record) items(list *shape) items {
	if list.typ.Kind() == reflect.Array {
		return items{r, list.typ.Len(), list.elem.get()}
	}
	slice := *(*[]struct{})(r.address)
	return items{recordAt(unsafe.SliceData(slice)), len(slice), list.elem.get()}
}

func (l items) at(i int) record { return record{unsafe.Add(l.first.address, i*l.shape.size)} }

// word locates a pointer, slice or map in a struct. Each starts with a word
// that is nil exactly when the value is.
type word struct {
	// known is false for a field of another type or behind an embedded pointer.
	known  bool
	offset uintptr
	// target is the kind that a pointer points to, if that is a plain scalar.
	target reflect.Kind
}

func wordOf(t reflect.Type, index []int) (w word) {
	for _, i := range index {
		if t.Kind() != reflect.Struct {
			return word{}
		}
		member := t.Field(i)
		t, w.offset = member.Type, w.offset+member.Offset
	}
	w.known = t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice || t.Kind() == reflect.Map
	if t.Kind() == reflect.Pointer {
		switch kind := t.Elem().Kind(); kind {
		case reflect.String, reflect.Bool, reflect.Int32, reflect.Int64:
			if kindOf(t.Elem()).isScalar() {
				w.target = kind
			}
		}
	}
	return w
}

func (w word) at(r record) record { return record{unsafe.Add(r.address, w.offset)} }

func (w word) in(r record) *unsafe.Pointer { return (*unsafe.Pointer)(w.at(r).address) }

// isNil is false if the word is not known.
func (w word) isNil(r record) bool { return w.known && *w.in(r) == nil }

func (w word) isScalar() bool { return w.target != reflect.Invalid }

// appendScalar appends the JSON of a scalar that is not nil.
func (w word) appendScalar(out []byte, r record) ([]byte, error) {
	switch p := *w.in(r); w.target {
	case reflect.String:
		return appendString(out, *(*string)(p))
	case reflect.Bool:
		return strconv.AppendBool(out, *(*bool)(p)), nil
	case reflect.Int32:
		return strconv.AppendInt(out, int64(*(*int32)(p)), 10), nil
	default:
		return strconv.AppendInt(out, *(*int64)(p), 10), nil
	}
}

// spareScalars is what is left of the batches in which copies are allocated.
type spareScalars struct {
	strings []string
	bools   []bool
	int32s  []int32
	int64s  []int64
}

func copyToSpare[T any](from unsafe.Pointer, spare *[]T, batch int) unsafe.Pointer {
	if len(*spare) == 0 {
		*spare = make([]T, batch)
	}
	to := &(*spare)[0]
	*to, *spare = *(*T)(from), (*spare)[1:]
	return unsafe.Pointer(to)
}

// unshareScalar makes a scalar that is not nil point to a copy.
func (w word) unshareScalar(r record, spare *spareScalars) {
	switch p := w.in(r); w.target {
	case reflect.String:
		*p = copyToSpare(*p, &spare.strings, 16)
	case reflect.Bool:
		*p = copyToSpare(*p, &spare.bools, 8)
	case reflect.Int32:
		*p = copyToSpare(*p, &spare.int32s, 8)
	default:
		*p = copyToSpare(*p, &spare.int64s, 2)
	}
}
