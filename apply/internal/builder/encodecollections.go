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
	"github.com/applygen/applygen/internal/schema"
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
		e.check(err)
		value := reflect.New(s.elem.typ).Elem()
		value.SetIterValue(iterator)
		e.stacked = append(e.stacked, entry{text, recordOf(value)})
	}
}

// members writes the entries of a map, beside the fields that an object declares if any.
func (e *encoder) members(r record, s *shape, t *schema.Type, marks *mark, declared map[string]*field) (written content) {
	first := len(e.stacked)
	e.stackEntries(r, s)
	for key := range marks.below {
		e.stacked = append(e.stacked, entry{key: key})
	}
	entries := e.stacked[first:]
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.key, b.key) })
	for i := range entries {
		current := &entries[i]
		if current.key == marker.Key {
			e.failf("the key %q is reserved for tombstones; use an Unset method", current.key)
		}
		e.push(step{in: t, name: current.key})
		if declared != nil && declared[current.key] != nil {
			e.failf("the schema declares this property, so it cannot be an additional one; use its own method")
		}
		if next := i + 1; next == len(entries) || entries[next].key != current.key {
			written |= e.entry(current, s.elem.get(), t.Child(current.key), marks.child(current.key))
		} else if entries[next].value.isNil() {
			entries[next] = *current
		} else if !current.value.isNil() {
			e.failf("two keys of the map have this spelling; keep one")
		}
		e.pop()
	}
	e.stacked = e.stacked[:first]
	return written
}

func (e *encoder) entry(current *entry, s *shape, t *schema.Type, marks *mark) content {
	start := len(e.out)
	out, err := appendString(e.out, current.key)
	e.check(err)
	e.out = append(out, ':')
	return e.endMember(start, e.member(current.value, s, t, marks))
}

func (e *encoder) list(r record, s *shape, t *schema.Type, marks *mark) (written content) {
	items, itemType, keys := r.items(s), t.Item(), t.ListKeys()
	var seen map[string]bool
	if t.IsAssociative() && (marks != nil || !e.samplesDiffer(items, t)) {
		seen = make(map[string]bool, items.length)
	}
	e.out = append(e.out, '[')
	e.push(step{in: t, isItem: true, items: items})
	for i := range items.length {
		if e.path[len(e.path)-1].index = i; seen != nil {
			e.checkIdentity(items.at(i), items.shape, t, marks, seen)
		}
		start := len(e.out)
		written |= e.endMember(start, e.value(items.at(i), items.shape, itemType, nil, keys))
	}
	e.pop()
	for id := range marks.below {
		start := len(e.out)
		written |= e.endMember(start, e.itemTombstone(id, t))
	}
	return e.closeWith(']', written)
}

func (e *encoder) checkIdentity(item record, s *shape, list *schema.Type, marks *mark, seen map[string]bool) {
	text, err := appendIdentity(e.out[len(e.out):], item, s, list, false)
	id := string(text)
	switch {
	case errors.Is(err, errNilElement), errors.Is(err, errNotUTF8), !e.check(err):
		return // the first two are reported where the value is written
	case seen[id]:
		e.failf("the item is repeated; keep one, or edit it in place")
	case marks.child(id) != nil:
		e.failf("the item stands beside its tombstone; keep one")
	}
	seen[id] = true
}

// samplesDiffer reports whether each item is sure to have an identity of its
// own. It uses open addressing, which unlike a map allocates nothing.
func (e *encoder) samplesDiffer(items items, list *schema.Type) bool {
	sampler, ok := samplerFor(items.shape, list)
	size := uint64(2 * items.length)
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
