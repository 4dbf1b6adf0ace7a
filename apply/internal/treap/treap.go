// Package treap is an immutable sorted map. Its form depends only on its keys,
// and its fields are exported, so equal maps are equal to any DeepEqual.
package treap

import (
	"cmp"
	"hash/maphash"
	"strings"
)

var seed = maphash.MakeSeed()

// Map is empty if it is nil. It does not hold nil values.
type Map[V any] struct {
	Key   string
	Value *V
	// Rank is a hash of Key, and is greater than any on either side.
	Rank          uint64
	Before, After *Map[V]
}

// Each yields the entries in order, and reports whether it reached the end.
func (m *Map[V]) Each(yield func(string, *V) bool) bool {
	return m == nil || m.Before.Each(yield) && yield(m.Key, m.Value) && m.After.Each(yield)
}

// Get returns the value for a key, or nil.
func (m *Map[V]) Get(key string) *V {
	for m != nil {
		switch strings.Compare(key, m.Key) {
		case -1:
			m = m.Before
		case 1:
			m = m.After
		default:
			return m.Value
		}
	}
	return nil
}

// With returns the map with an entry replaced, or removed if the value is nil.
// It copies the nodes on the way to the key, and no others.
func (m *Map[V]) With(key string, value *V) *Map[V] {
	switch {
	case m == nil && value == nil:
		return nil
	case m == nil:
		return &Map[V]{Key: key, Value: value, Rank: maphash.String(seed, key)}
	case m.Key == key && value == nil:
		return join(m.Before, m.After)
	}
	// Only a node that was just made can outrank its parent.
	top := *m
	switch strings.Compare(key, m.Key) {
	case -1:
		if top.Before = m.Before.With(key, value); top.Before != nil && top.Before.Rank > top.Rank {
			risen := top.Before
			top.Before, risen.After = risen.After, &top
			return risen
		}
	case 1:
		if top.After = m.After.With(key, value); top.After != nil && top.After.Rank > top.Rank {
			risen := top.After
			top.After, risen.Before = risen.Before, &top
			return risen
		}
	default:
		top.Value = value
	}
	return &top
}

func join[V any](before, after *Map[V]) *Map[V] {
	if before == nil || after == nil {
		return cmp.Or(before, after)
	}
	top := *after
	if before.Rank > after.Rank {
		top = *before
		top.After = join(before.After, after)
	} else {
		top.Before = join(before, after.Before)
	}
	return &top
}
