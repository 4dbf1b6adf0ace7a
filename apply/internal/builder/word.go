package builder

import (
	"encoding/json"
	"math"
	"reflect"
	"unsafe"
)

// This is the only file that uses package unsafe. Most fields of a builder are
// nil, and most others point to a string, a boolean or an integer. It reads those
// by offset, and allocates their copies in batches. All else is left to package reflect.

// record is the address of a value.
type record struct{ address unsafe.Pointer }

// recordOf needs an addressable value.
func recordOf(v reflect.Value) record { return record{unsafe.Pointer(v.UnsafeAddr())} }

func recordBehind(pointer reflect.Value) record { return record{pointer.UnsafePointer()} }

func newRecord(s *shape) record { return record{reflect.New(s.typ).UnsafePointer()} }

func recordAt[T any](pointer *T) record { return record{unsafe.Pointer(pointer)} }

// valueAt is the inverse of recordAt.
func valueAt[T any](r record) *T { return (*T)(r.address) }

func (r record) isNil() bool { return r.address == nil }

// value is the inverse of recordOf.
func (r record) value(s *shape) reflect.Value { return reflect.NewAt(s.typ, r.address).Elem() }

// pointee follows the first word of a pointer, slice, map or interface.
func (r record) pointee() record { return record{*(*unsafe.Pointer)(r.address)} }

func (r record) pointTo(target record) { *(*unsafe.Pointer)(r.address) = target.address }

// follow follows pointers to a value, which is nil if one of them is.
func (r record) follow(s *shape) (record, *shape) {
	for ; s.kind == kindPointer; s = s.elem.get() {
		if !r.isNil() {
			r = r.pointee()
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
	if list.form == reflect.Array {
		return items{r, list.typ.Len(), list.elem.get()}
	}
	slice := *(*[]struct{})(r.address)
	return items{recordAt(unsafe.SliceData(slice)), len(slice), list.elem.get()}
}

// setItems makes a slice of so many items.
func (r record) setItems(first record, length int) {
	*(*[]unsafe.Pointer)(r.address) = unsafe.Slice((*unsafe.Pointer)(first.address), length)
}

func (l items) at(i int) record { return record{unsafe.Add(l.first.address, i*l.shape.size)} }

// mapAt views a map whose keys are of any string type and whose values are laid out
// as V's. Reflection would take several times as long for each entry.
func mapAt[V any](r record) *map[string]V { return (*map[string]V)(r.address) }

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
		w.target = plainKind(t.Elem())
	}
	return w
}

func plainKind(t reflect.Type) reflect.Kind {
	if k := t.Kind(); (k == reflect.String || k == reflect.Bool || k == reflect.Int32 || k == reflect.Int64) && !marshalsItself(t) && t != reflect.TypeFor[json.Number]() {
		return k
	}
	return reflect.Invalid
}

func (w word) at(r record) record { return record{unsafe.Add(r.address, w.offset)} }

// isNil is false if the word is not known.
func (w word) isNil(r record) bool { return w.known && w.pointee(r).isNil() }

func (w word) isScalar() bool { return w.target != reflect.Invalid }

// offsets lists words in the least room. One that is not known is negative.
type offsets []int32

func (o offsets) with(w word) offsets {
	if !w.known || w.offset > math.MaxInt32 {
		return append(o, -1)
	}
	return append(o, int32(w.offset))
}

// nextSet returns the first index from start on whose word may not be nil, or else the length.
func (o offsets) nextSet(r record, start int) int {
	for i := uint(start); i < uint(len(o)); i++ {
		if offset := o[i]; offset < 0 || *(*unsafe.Pointer)(unsafe.Add(r.address, offset)) != nil {
			return int(i)
		}
	}
	return len(o)
}

// scalar is a comparable copy of a value of a plain kind.
type scalar struct {
	text   string
	number int64
}

func (r record) scalar(plain reflect.Kind) scalar {
	switch plain {
	case reflect.String:
		return scalar{text: *(*string)(r.address)}
	case reflect.Bool:
		return scalar{number: int64(*(*uint8)(r.address))}
	case reflect.Int32:
		return scalar{number: int64(*(*int32)(r.address))}
	default:
		return scalar{number: *(*int64)(r.address)}
	}
}

// tail is the end of a long string. That is where the names in a list tend to
// differ, and comparing it takes no call.
type tail [8]byte

func tailOf(text string) (end tail) {
	if len(text) >= len(end) {
		end = *(*tail)(unsafe.Pointer(unsafe.StringData(text[len(text)-len(end):])))
	}
	return end
}

// nextText returns the first index from start on whose item lacks the string that key
// points to or has the wanted one, or else the length.
func (l items) nextText(start int, key word, wanted string) int {
	end, size := tailOf(wanted), l.shape.size
	for i := start; i < l.length; i++ {
		text := *(**string)(unsafe.Add(l.first.address, i*size+int(key.offset)))
		if text == nil || len(*text) == len(wanted) && tailOf(*text) == end && *text == wanted {
			return i
		}
	}
	return l.length
}

// pointee follows a word that is known.
func (w word) pointee(r record) record { return w.at(r).pointee() }

// batches holds the room that is left for copies.
type batches struct {
	strings  batch[string]
	int64s   batch[int64]
	int32s   batch[int32]
	pointers batch[unsafe.Pointer]
}

type batch[T any] struct {
	all  []T
	left int
}

// take returns room for count values. A new batch has the given size.
func (b *batch[T]) take(count, size int) *T {
	if count > b.left {
		if count > size/2 {
			return &make([]T, count)[0]
		}
		b.all, b.left = make([]T, size), size
	}
	b.left -= count
	return &b.all[b.left]
}

// pointersFor returns room for a value that consists of so many pointers, as most builders
// do. To the garbage collector all such types are alike.
func (s *batches) pointersFor(count int) record { return recordAt(s.pointers.take(count, 32)) }

func (s *batches) copy(from record, plain reflect.Kind) record {
	switch plain {
	case reflect.String:
		to := s.strings.take(1, 16)
		*to = *valueAt[string](from)
		return recordAt(to)
	case reflect.Bool:
		to := (*bool)(unsafe.Pointer(s.int32s.take(1, 16)))
		*to = *valueAt[bool](from)
		return recordAt(to)
	case reflect.Int32:
		to := s.int32s.take(1, 16)
		*to = *valueAt[int32](from)
		return recordAt(to)
	default:
		to := s.int64s.take(1, 2)
		*to = *valueAt[int64](from)
		return recordAt(to)
	}
}
