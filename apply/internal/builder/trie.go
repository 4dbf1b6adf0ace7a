package builder

import (
	"hash/maphash"
	"slices"
	"strings"
)

// A hash has 16 digits in base 16.
const trieWidth, hashDigits = 16, 16

// trie is an immutable map of marks: one entry, or several in Below. It is empty if it is
// nil. Its form depends only on its keys, and its fields are exported, so equal maps are
// equal to any DeepEqual. If it were generic, every user of a builder would compile it.
type trie struct {
	Key   string
	Value *mark
	Below *[trieWidth]*trie
}

var hashSeed = maphash.MakeSeed()

// branch differs for any two keys at some depth, even if their hashes are equal.
func branch(key string, depth int) uint64 {
	if depth < hashDigits {
		return maphash.String(hashSeed, key) >> (4 * depth) % trieWidth
	}
	return branch(key+"+", depth-hashDigits)
}

// get returns the value for a key, or nil.
func (m *trie) get(key string) *mark {
	for depth := 0; m != nil && m.Below != nil; depth++ {
		m = m.Below[branch(key, depth)]
	}
	if m == nil || m.Key != key {
		return nil
	}
	return m.Value
}

// with returns the map with an entry replaced, or removed if the value is nil.
// It copies the nodes on the way to the key, and no others.
func (m *trie) with(key string, value *mark) *trie { return m.withFrom(key, value, 0) }

func (m *trie) withFrom(key string, value *mark, depth int) *trie {
	if m == nil || m.Below == nil && m.Key == key {
		if value == nil {
			return nil
		}
		return &trie{Key: key, Value: value}
	}
	node := new(struct {
		trie
		below [trieWidth]*trie
	})
	if node.Below = &node.below; m.Below != nil {
		node.below = *m.Below
	} else {
		node.below[branch(m.Key, depth)] = m
	}
	i := branch(key, depth)
	node.below[i] = node.below[i].withFrom(key, value, depth+1)
	// An entry that is left alone takes its parent's place.
	var only *trie
	for _, child := range node.Below {
		if child != nil {
			if only != nil || child.Below != nil {
				return &node.trie
			}
			only = child
		}
	}
	return only
}

// sorted yields the entries in the order of their keys.
func (m *trie) sorted(yield func(string, *mark) bool) {
	entries := m.appendEntries(nil)
	slices.SortFunc(entries, func(a, b *trie) int { return strings.Compare(a.Key, b.Key) })
	for _, entry := range entries {
		if !yield(entry.Key, entry.Value) {
			return
		}
	}
}

func (m *trie) appendEntries(entries []*trie) []*trie {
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
