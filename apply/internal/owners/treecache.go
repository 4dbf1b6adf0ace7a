package owners

import "sync"

// cachedBytes bounds the text of the cached trees, which take about six times as much.
const cachedBytes = 1 << 20

// treeCache spares a controller parsing the same few field sets at every reconcile.
type treeCache struct {
	mutex sync.RWMutex
	trees map[string]*Tree
	bytes int
}

var parsed treeCache

func (c *treeCache) get(text []byte) *Tree {
	c.mutex.RLock()
	defer c.mutex.RUnlock()
	return c.trees[string(text)]
}

// put starts afresh when the cache is full. No one tree may take much of it.
func (c *treeCache) put(text string, tree *Tree) {
	if len(text) > cachedBytes/32 {
		return
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.bytes += len(text); c.trees == nil || c.bytes > cachedBytes {
		c.trees, c.bytes = map[string]*Tree{}, len(text)
	}
	c.trees[text] = tree
}
