package builder

import (
	"errors"
	"hash/maphash"
	"math/bits"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/applygen/applygen/internal/marker"
)

// entry is a map's entry, or without a value the place of a mark.
type entry struct {
	key   string
	value record
}

// stack puts the entries of a map on the encoder's stack, with their values in a buffer.
func stack[V any](e *encoder, entries map[string]V, values *[]V) {
	for key, value := range entries {
		*values = append(*values, value)
		e.stacked = append(e.stacked, entry{key, recordAt(&(*values)[len(*values)-1])})
	}
}

// stackEntries is stack for a map of any type.
func (e *encoder) stackEntries(r record, s *shape) {
	if s.hasTexts {
		stack(e, *mapAt[string](r), &e.texts)
		return
	} else if s.hasQuantities {
		stack(e, *mapAt[resource.Quantity](r), &e.quantities)
		return
	}
	key := reflect.New(s.typ.Key()).Elem()
	for iterator := r.value(s).MapRange(); iterator.Next(); {
		key.SetIterKey(iterator)
		text, err := mapKeyText(key)
		if err != nil {
			e.here().check(err)
		}
		value := reflect.New(s.elem.typ).Elem()
		value.SetIterValue(iterator)
		e.stacked = append(e.stacked, entry{text, recordOf(value)})
	}
}

// members writes the entries of a map, beside the fields that an object declares if any.
func (e *encoder) members(r record, s *site, marks *mark, declared map[string]*field) (written content) {
	first := len(e.stacked)
	if e.stackEntries(r, s.shape); marks != nil {
		for key := range marks.below {
			e.stacked = append(e.stacked, entry{key: key})
		}
	}
	entries, depth := e.stacked[first:], e.enter(s, r)
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.key, b.key) })
	for i := range entries {
		current := &entries[i]
		if e.places[depth].name = current.key; current.key == marker.Key {
			e.at(depth).failf("the key %q is reserved for tombstones; use an Unset method", current.key)
		}
		if declared != nil && declared[current.key] != nil {
			e.here().failf("the schema declares this property, so it cannot be an additional one; use its own method")
		}
		if next := i + 1; next == len(entries) || entries[next].key != current.key {
			written |= e.entry(current, s.entry(current.key), marks.child(current.key))
		} else if entries[next].value.isNil() {
			entries[next] = *current
		} else if !current.value.isNil() {
			e.here().failf("two keys of the map have this spelling; keep one")
		}
	}
	e.leave()
	e.stacked = e.stacked[:first]
	return written
}

func (e *encoder) entry(current *entry, s *site, marks *mark) content {
	start := len(e.out)
	out, err := appendString(e.out, current.key)
	if e.out = append(out, ':'); err != nil {
		e.here().check(err)
	}
	return e.endMember(start, e.member(current.value, s, marks))
}

func (e *encoder) list(r record, s *site, marks *mark) (written content) {
	depth, items, item := e.enter(s, r), r.items(s.shape), s.child(0)
	var seen map[string]bool
	if s.isAssociative && (marks != nil || !e.samplesDiffer(items, s.sampler)) {
		seen = make(map[string]bool, items.length)
	}
	e.out = append(e.out, '[')
	for i := range items.length {
		if e.places[depth].index = i; seen != nil {
			e.checkIdentity(items.at(i), s, marks, seen)
		}
		start := len(e.out)
		written |= e.endMember(start, e.value(items.at(i), item, nil, s.keys))
	}
	if e.leave(); marks != nil {
		written |= e.itemTombstones(s, marks)
	}
	return e.closeWith(']', written)
}

func (e *encoder) checkIdentity(item record, list *site, marks *mark, seen map[string]bool) {
	text, err := appendIdentity(e.out[len(e.out):], item, list.elem.get(), list.topology, false)
	id := string(text)
	switch {
	case errors.Is(err, errNilElement), errors.Is(err, errNotUTF8):
		return // these are reported where the value is written
	case err != nil:
		e.here().check(err)
		return
	case seen[id]:
		e.here().failf("the item is repeated; keep one, or edit it in place")
	case marks.child(id) != nil:
		e.here().failf("the item stands beside its tombstone; keep one")
	}
	seen[id] = true
}

// samplesDiffer reports whether each item is sure to have an identity of its own.
func (e *encoder) samplesDiffer(items items, sampler sampler) bool {
	var few [8]scalar
	if items.length > len(few) || !sampler.exists() {
		return sampler.exists() && e.hashesDiffer(items, sampler)
	}
	for i := range items.length {
		var ok bool
		if few[i], ok = sampler.of(items.at(i)); !ok || slices.Contains(few[:i], few[i]) {
			return false
		}
	}
	return true
}

// hashesDiffer uses open addressing, which unlike a map allocates nothing.
func (e *encoder) hashesDiffer(items items, sampler sampler) bool {
	ok, size := true, uint64(2*items.length)
	e.hashes = append(e.hashes[:0], make([]uint64, size)...)
	for i := 0; ok && i < items.length; i++ {
		var sample scalar
		sample, ok = sampler.of(items.at(i))
		const spread = 0x9e3779b97f4a7c15
		hash := (maphash.String(hashSeed, sample.text) + uint64(sample.number)*spread) | 1 // zero marks a free slot
		slot, _ := bits.Mul64(hash, size)
		for ; e.hashes[slot] != 0; slot = (slot + 1) % size {
			ok = ok && e.hashes[slot] != hash
		}
		e.hashes[slot] = hash
	}
	return ok
}
