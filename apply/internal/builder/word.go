package builder

import (
	"reflect"
	"strconv"
	"unsafe"

	"github.com/applygen/applygen/internal/jsontext"
)

// This is the only file that uses package unsafe. Most fields of a builder are
// nil, and most others point to a string, a boolean or an integer. Reading
// those by offset makes encoding and copying about twice as fast. All else is
// left to package reflect.

// record is the address of a value.
type record struct{ address unsafe.Pointer }

// recordOf needs an addressable value.
func recordOf(v reflect.Value) record { return record{unsafe.Pointer(v.UnsafeAddr())} }

// value is the inverse of recordOf.
func (r record) value(s *shape) reflect.Value { return reflect.NewAt(s.typ, r.address).Elem() }

// pointee follows the pointer in r, unless that is nil.
func (r record) pointee() (record, bool) {
	address := *(*unsafe.Pointer)(r.address)
	return record{address}, address != nil
}

// length and element read the slice in r, whatever its type.
func (r record) length() int { return len(*(*[]struct{})(r.address)) }

func (r record) element(i int, s *shape) record {
	first, _ := r.pointee()
	return record{unsafe.Add(first.address, i*int(s.typ.Size()))}
}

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
func (w word) appendScalar(out []byte, r record) []byte {
	switch p := *w.in(r); w.target {
	case reflect.String:
		return jsontext.AppendString(out, *(*string)(p))
	case reflect.Bool:
		return strconv.AppendBool(out, *(*bool)(p))
	case reflect.Int32:
		return strconv.AppendInt(out, int64(*(*int32)(p)), 10)
	default:
		return strconv.AppendInt(out, *(*int64)(p), 10)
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
