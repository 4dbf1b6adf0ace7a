package builder

import (
	"bytes"
	"hash/maphash"
	"math/bits"
	"reflect"
	"slices"
	"strings"

	"github.com/applygen/applygen/internal/jsontext"
	"github.com/applygen/applygen/internal/marker"
	"github.com/applygen/applygen/internal/schema"
)

// plainDepth bounds what is written twice when a plainEncoder gives up.
const plainDepth = 32

// plainEncoder writes values that hold neither marks nor faults, as most do.
// It tracks no path, and so is quick. At the first doubt a method returns
// false, and leaves the value to the encoder.
type plainEncoder struct {
	out []byte
	// levels is how much deeper it may go.
	levels int
	// hashes stacks the identities of the items of all open lists.
	hashes []uint64
	table  []uint64
	seed   maphash.Seed
}

func (e *plainEncoder) value(r record, s *shape, t *schema.Type) (ok bool) {
	for ; s.kind == kindPointer; s = s.elem.get() {
		if r, ok = r.pointee(); !ok {
			return false
		}
	}
	if s.kind < kindPointer {
		return e.leaf(r, s)
	}
	if e.levels--; e.levels < 0 {
		return false
	}
	switch s.kind {
	case kindBuilder:
		ok = e.object(r, s, t)
	case kindList:
		ok = s.typ.Kind() == reflect.Slice && e.list(r, s.elem.get(), t)
	default:
		ok = e.entries(r.value(s), s, t)
	}
	e.levels++
	return ok
}

func (e *plainEncoder) leaf(r record, s *shape) bool {
	start := len(e.out)
	var err error
	e.out, err = appendLeaf(e.out, r.value(s), s)
	return err == nil && !holdsMarker(e.out[start:], s)
}

func (e *plainEncoder) closeWith(bracket byte) bool {
	e.out = appendClosing(e.out, bracket)
	return true
}

func (e *plainEncoder) object(r record, s *shape, t *schema.Type) bool {
	for _, state := range s.states {
		if !state.marks.isNil(r) {
			return false
		}
	}
	if t == nil {
		t = s.topology
	}
	e.out = append(e.out, '{')
	for _, f := range s.fields {
		switch {
		case f.word.isNil(r):
			continue
		case !f.word.known, f.Tag.Quoted, f == s.undeclared:
			return false
		case f.word.isScalar():
			e.out = f.word.appendScalar(append(e.out, f.label...), r)
		default:
			if e.out = append(e.out, f.label...); !e.value(f.word.at(r), f.shape.get(), s.childTopology(t, f)) {
				return false
			}
		}
		e.out = append(e.out, ',')
	}
	return e.closeWith('}')
}

func (e *plainEncoder) list(r record, item *shape, t *schema.Type) bool {
	associative, keyed, itemType, outer := t.IsAssociative(), len(t.ListKeys()) > 0, t.Item(), len(e.hashes)
	e.out = append(e.out, '[')
	for i := range r.length() {
		element, start := r.element(i, item), len(e.out)
		if !e.value(element, item, itemType) {
			return false
		}
		id, ok := e.out[start:], true
		if keyed {
			id, ok = appendPlainKeys(e.out[len(e.out):], element, item, t)
		}
		if !ok {
			return false
		} else if associative {
			e.hashes = append(e.hashes, maphash.Bytes(e.seed, id))
		}
		e.out = append(e.out, ',')
	}
	hashes := e.hashes[outer:]
	e.hashes = e.hashes[:outer]
	return e.areDistinct(hashes) && e.closeWith(']')
}

// areDistinct uses open addressing, which costs less than a map for two hashes
// and less than sorting for thousands.
func (e *plainEncoder) areDistinct(hashes []uint64) bool {
	size := 2 * len(hashes)
	e.table = append(e.table[:0], make([]uint64, size)...)
	for _, hash := range hashes {
		hash |= 1 // zero marks a free slot
		slot, _ := bits.Mul64(hash, uint64(size))
		for ; e.table[slot] != 0; slot = (slot + 1) % uint64(size) {
			if e.table[slot] == hash {
				return false
			}
		}
		e.table[slot] = hash
	}
	return true
}

// appendPlainKeys appends text that is equal for items with one identity.
func appendPlainKeys(out []byte, r record, item *shape, list *schema.Type) ([]byte, bool) {
	for _, key := range list.ListKeys() {
		f := item.byName[key]
		if f == nil || item.kind != kindBuilder || !f.word.isScalar() {
			return nil, false
		}
		if !f.word.isNil(r) {
			out = f.word.appendScalar(out, r)
		} else if declared := list.Item().Child(key); declared != nil && declared.OptionalKey && declared.Default != nil {
			out = append(out, declared.Default...)
		} else {
			return nil, false
		}
	}
	return out, true
}

// shortMap is a number of entries that can be sorted on the stack.
const shortMap = 8

// entries writes a map as it comes, which needs no copies of the values, and
// then sorts the text.
func (e *plainEncoder) entries(v reflect.Value, s *shape, t *schema.Type) bool {
	if texts, ok := stringMap(v); ok {
		return e.stringEntries(texts)
	}
	if s.typ.Key().Kind() != reflect.String {
		return false
	}
	type span struct {
		key        string
		start, end int
	}
	spans := make([]span, 0, shortMap)
	key, value := reflect.New(s.typ.Key()).Elem(), reflect.New(s.elem.typ).Elem()
	e.out = append(e.out, '{')
	first := len(e.out)
	for iterator := v.MapRange(); iterator.Next(); {
		key.SetIterKey(iterator)
		value.SetIterValue(iterator)
		start, text := len(e.out), key.String()
		e.out = append(jsontext.AppendString(e.out, text), ':')
		if text == marker.Key || !e.value(recordOf(value), s.elem.get(), t.Child(text)) {
			return false
		}
		e.out = append(e.out, ',')
		spans = append(spans, span{text, start, len(e.out)})
	}
	slices.SortFunc(spans, func(a, b span) int { return strings.Compare(a.key, b.key) })
	end := len(e.out)
	for _, entry := range spans {
		e.out = append(e.out, e.out[entry.start:entry.end]...)
	}
	e.out = append(e.out[:first], e.out[end:]...)
	return e.closeWith('}')
}

// stringEntries is entries for labels and their like, without reflection.
func (e *plainEncoder) stringEntries(texts map[string]string) bool {
	type entry struct{ key, value string }
	entries := make([]entry, 0, shortMap)
	for key, value := range texts {
		if entries = append(entries, entry{key, value}); key == marker.Key {
			return false
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.key, b.key) })
	e.out = append(e.out, '{')
	for _, entry := range entries {
		e.out = append(jsontext.AppendString(e.out, entry.key), ':')
		e.out = append(jsontext.AppendString(e.out, entry.value), ',')
	}
	return e.closeWith('}')
}

// holdsMarker reports whether the JSON of a leaf has the marker's key in it.
func holdsMarker(text []byte, s *shape) bool {
	return s.kind == kindOpaque && bytes.Contains(text, []byte(`"`+marker.Key+`":`))
}
