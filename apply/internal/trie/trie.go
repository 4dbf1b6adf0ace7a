// Package trie is an immutable map. Its form depends only on its keys, and its
// fields are exported, so equal maps are equal to any DeepEqual.
package trie

import (
	"hash/maphash"
	"slices"
	"strings"
)

// A hash has 16 digits in base 16.
const width, digits = 16, 16

// Map is one entry, or has several in Below. It is empty if it is nil, and
// does not hold nil values.
type Map[V any] struct {
	Key   string
	Value *V
	Below *[width]*Map[V]
}

var seed = maphash.MakeSeed()

// slot differs for any two keys at some depth, even if their hashes are equal.
func slot(key string, depth int) uint64 {
	if depth < digits {
		return maphash.String(seed, key) >> (4 * depth) % width
	}
	return slot(key+"+", depth-digits)
}

// Get returns the value for a key, or nil.
func (m *Map[V]) Get(key string) *V {
	for depth := 0; m != nil && m.Below != nil; depth++ {
		m = m.Below[slot(key, depth)]
	}
	if m == nil || m.Key != key {
		return nil
	}
	return m.Value
}

// With returns the map with an entry replaced, or removed if the value is nil.
// It copies the nodes on the way to the key, and no others.
func (m *Map[V]) With(key string, value *V) *Map[V] { return m.with(key, value, 0) }

func (m *Map[V]) with(key string, value *V, depth int) *Map[V] {
	if m == nil || m.Below == nil && m.Key == key {
		if value == nil {
			return nil
		}
		return &Map[V]{Key: key, Value: value}
	}
	node := new(struct {
		Map[V]
		below [width]*Map[V]
	})
	if node.Below = &node.below; m.Below != nil {
		node.below = *m.Below
	} else {
		node.below[slot(m.Key, depth)] = m
	}
	i := slot(key, depth)
	node.below[i] = node.below[i].with(key, value, depth+1)
	// An entry that is left alone takes its parent's place.
	var only *Map[V]
	for _, child := range node.Below {
		if child != nil {
			if only != nil || child.Below != nil {
				return &node.Map
			}
			only = child
		}
	}
	return only
}

// Sorted yields the entries in the order of their keys.
func (m *Map[V]) Sorted(yield func(string, *V) bool) {
	entries := m.appendEntries(nil)
	slices.SortFunc(entries, func(a, b *Map[V]) int { return strings.Compare(a.Key, b.Key) })
	for _, entry := range entries {
		if !yield(entry.Key, entry.Value) {
			return
		}
	}
}

func (m *Map[V]) appendEntries(entries []*Map[V]) []*Map[V] {
	if m == nil {
		return entries
	}
	if m.Below == nil {
		return append(entries, m)
	}
	for _, child := range m.Below {
		entries = child.appendEntries(entries)
	}
	return entries
}
