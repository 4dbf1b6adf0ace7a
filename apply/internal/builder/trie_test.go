package builder

import (
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"testing"
)

func TestEveryVersionOfATrieEqualsAMapBuiltInOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	versions, models := []*trie{nil}, []map[string]*mark{{}}
	for i := range 1000 {
		key, value, model := strconv.Itoa(random.IntN(60)), &mark{Fault: strconv.Itoa(i)}, maps.Clone(models[i])
		if model[key] = value; random.IntN(3) == 0 {
			value = nil
			delete(model, key)
		}
		versions, models = append(versions, versions[i].with(key, value)), append(models, model)
	}
	for i, got := range versions {
		var want *trie
		var yielded []string
		keys := slices.Sorted(maps.Keys(models[i]))
		for _, key := range keys {
			if want = want.with(key, models[i][key]); got.get(key) != models[i][key] {
				t.Fatalf("version %d has another value for %s", i, key)
			}
		}
		got.sorted(func(key string, _ *mark) bool { yielded = append(yielded, key); return true })
		if !reflect.DeepEqual(want, got) || !slices.Equal(keys, yielded) {
			t.Fatalf("version %d has the keys %v, want %v in the same form", i, yielded, keys)
		}
	}
}
