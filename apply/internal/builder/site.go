package builder

import (
	"cmp"
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/applygen/applygen/internal/schema"
)

// site is a Go type at one place in a schema. It holds what a walk would otherwise
// look up in the schema at every visit.
type site struct {
	// shape is what is left of the declared one after so many pointers.
	*shape
	declared *shape
	pointers int
	// topology is nil if nothing is known. isDetached says that the place has none, so
	// that it is the builder's own.
	topology   *schema.Type
	isDetached bool
	// These repeat what the topology says.
	isScalar, isGranular, isAssociative, hasFields bool
	keys                                           []string
	// sampler is set for an associative list.
	sampler sampler

	// below has the sites of a builder's fields, or that of a collection's elements.
	below []atomic.Pointer[site]
	all   *sites
}

// sites are those that one root leads to. They are shared to end recursion, and are
// not global, since a schema from a server must not be kept forever.
type sites struct {
	mutex sync.Mutex
	known map[siteKey]*site
}

type siteKey struct {
	shape    *shape
	topology *schema.Type
}

// rootSite returns the site of a whole value. Its topology may be nil.
func (s *shape) rootSite(t *schema.Type) *site {
	if t != nil && t != s.target().topology {
		return new(sites).of(s, t)
	}
	root := s.root.Load()
	if root == nil {
		root = new(sites).of(s, nil)
		s.root.Store(root)
	}
	return root
}

func (all *sites) of(declared *shape, t *schema.Type) *site {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	if known := all.known[siteKey{declared, t}]; known != nil {
		return known
	}
	s := &site{shape: declared, declared: declared, all: all}
	for ; s.kind == kindPointer; s.pointers++ {
		s.shape = s.elem.get()
	}
	s.topology, s.isDetached = cmp.Or(t, s.shape.topology), t == nil
	s.isScalar, s.isGranular, s.isAssociative, s.keys = t.IsScalar(), s.topology.IsGranular(), t.IsAssociative(), t.ListKeys()
	s.hasFields = t != nil && len(t.Resolve().Fields) > 0
	switch s.kind {
	case kindBuilder:
		s.below = make([]atomic.Pointer[site], len(s.fields))
	case kindList:
		if s.isAssociative {
			s.sampler = samplerFor(s.elem.get(), t)
		}
		fallthrough
	case kindMap:
		s.below = make([]atomic.Pointer[site], 1)
	}
	if all.known == nil {
		all.known = map[siteKey]*site{}
	}
	all.known[siteKey{declared, t}] = s
	return s
}

// child returns the site of a builder's field with an index. For 0 it returns that of a
// list's items, or of the entries of a map that has no fields.
func (s *site) child(i int) (child *site) {
	if child = s.below[i].Load(); child != nil {
		return child
	}
	return s.planChild(i)
}

func (s *site) planChild(i int) (child *site) {
	switch t := s.topology; {
	case s.kind == kindList:
		child = s.all.of(s.elem.get(), t.Item())
	case s.kind == kindMap:
		child = s.all.of(s.elem.get(), t.Child(""))
	case s.fields[i] == s.undeclared:
		child = s.all.of(s.undeclared.shape.get(), t) // its entries are the object's own
	default:
		child = s.all.of(s.fields[i].shape.get(), t.Child(s.fields[i].Name))
	}
	s.below[i].Store(child)
	return child
}

// as returns the site of another Go type at the same place.
func (s *site) as(t reflect.Type) *site { return s.all.of(shapeOf(t), s.topology) }

// entry returns the site of a map's entry.
func (s *site) entry(key string) *site {
	if s.hasFields {
		return s.all.of(s.elem.get(), s.topology.Child(key))
	}
	return s.child(0)
}

// target follows the site's pointers. The result is nil if one of them is.
func (s *site) target(r record) record {
	for i := 0; i < s.pointers && !r.isNil(); i++ {
		r = r.pointee()
	}
	return r
}
