package builder

import (
	"cmp"
	"slices"
	"strings"

	"github.com/applygen/applygen/internal/marker"
	"github.com/applygen/applygen/internal/schema"
)

func (e *encoder) itemTombstones(list *site, marks *mark) (written content) {
	for id := range marks.below {
		start := len(e.out)
		written |= e.endMember(start, e.itemTombstone(id, list))
	}
	return written
}

func (e *encoder) itemTombstone(id string, list *site) content {
	if !list.isAssociative {
		e.here().failf("the list is atomic in this kind, so its items cannot have tombstones; replace or unset the list")
		return hasTombstone
	}
	text := "{" + marker.Member + `,"` + marker.SetValue + `":` + id + "}"
	if len(list.keys) > 0 {
		text = strings.TrimSuffix(id, "}") + "," + marker.Member + "}"
	}
	depth := e.enter(list, record{})
	defer e.leave()
	e.places[depth].name = id
	return e.tombstone(list.topology.Item(), text)
}

// tombstone checks and records a tombstone.
func (e *encoder) tombstone(t *schema.Type, text string) content {
	e.out = append(e.out, text...)
	path := e.here().path
	switch atomic := atomicDepth(path); {
	case atomic >= 0:
		e.failf("a tombstone cannot reach inside %s, which is atomic; set or unset that as a whole", cmp.Or(spell(path[:atomic]), "the whole value"))
	case e.isObject && isIdentity(path):
		e.failf("this identifies the object, so it cannot have a tombstone")
	case e.mode == InlineForServer && t.AcceptsAnyStringEntry():
		e.failf("an API server would store this tombstone as data; send the configuration with the applier package, or write it with apply.Marshal")
	case e.tombstones != nil:
		e.tombstones.Insert(fieldPath(path))
	}
	return hasTombstone
}

// atomicDepth returns the length of the path to the outermost atomic value on it, or -1.
func atomicDepth(path []step) int {
	return slices.IndexFunc(path, func(s step) bool {
		return s.in != nil && (s.isItem && !s.in.IsAssociative() || !s.isItem && !s.in.IsGranular())
	})
}

func isIdentity(path []step) bool {
	switch first := path[0].name; len(path) {
	case 1:
		return first == "apiVersion" || first == "kind" || first == "metadata"
	case 2:
		return first == "metadata" && (path[1].name == "name" || path[1].name == "namespace")
	default:
		return false
	}
}
