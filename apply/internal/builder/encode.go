package builder

import (
	"bytes"
	"hash/maphash"
	"reflect"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/applygen/applygen/apply/internal/document"
	"github.com/applygen/applygen/internal/marker"
	"github.com/applygen/applygen/internal/schema"
)

// Mode says what becomes of tombstones.
type Mode uint8

const (
	// Inline writes each tombstone as a marker.
	Inline Mode = iota
	// InlineForServer is Inline, but refuses a marker that an API server
	// would store as data when it should reject it.
	InlineForServer
	// Strip leaves out tombstones, and parents that hold nothing else.
	Strip
)

// Encode validates a builder and returns its manifest as JSON.
func Encode(cfg any, mode Mode) ([]byte, error) { return encode(cfg, mode, nil) }

// Parts is a builder taken apart for a server that knows no tombstones.
type Parts struct {
	// Body is the manifest in Strip mode.
	Body []byte
	// Tombstones names list items as managedFields does, defaults included.
	Tombstones *fieldpath.Set
	// Topology is nil for another generator's builder.
	Topology *schema.Type
}

// Split validates a builder and takes it apart.
func Split(cfg any) (Parts, error) {
	tombstones := fieldpath.NewSet()
	body, err := encode(cfg, Strip, tombstones)
	if err != nil {
		return Parts{}, err
	}
	return Parts{Body: body, Tombstones: tombstones, Topology: Topology(cfg)}, nil
}

// Topology returns the merge schema of a builder's type, if it has one.
func Topology(cfg any) *schema.Type {
	_, s := shapeOf(reflect.TypeOf(cfg)).follow(reflect.Value{})
	return s.topology
}

type encoder struct {
	walk
	out        []byte
	mode       Mode
	tombstones *fieldpath.Set
	// isObject says that the root is a Kubernetes object.
	isObject bool
	plain    plainEncoder
}

var encoders sync.Pool

func encode(cfg any, mode Mode, tombstones *fieldpath.Set) ([]byte, error) {
	v, s, err := rootOf(cfg)
	if err != nil {
		return nil, err
	}
	e, _ := encoders.Get().(*encoder)
	if e == nil {
		e = &encoder{plain: plainEncoder{seed: maphash.MakeSeed()}}
	}
	defer encoders.Put(e)
	_, isObject := cfg.(interface{ IsApplyConfiguration() })
	*e = encoder{walk: walk{path: e.path[:0]}, out: e.out[:0], mode: mode, tombstones: tombstones, isObject: isObject, plain: e.plain}
	if e.value(v, s, place{}); len(e.faults) > 0 {
		return nil, e.err()
	}
	return bytes.Clone(e.out), nil
}

// place is what the encoder knows about a value from its ancestors.
type place struct {
	topology *schema.Type
	marks    *mark
	// keys names the value's key fields, if it is a keyed item.
	keys []string
	// atomicDepth is one more than the depth of the outermost atomic
	// ancestor, or zero if there is none.
	atomicDepth int
}

// content says what was written for a value.
type content uint8

const (
	hasValue content = 1 << iota
	hasTombstone
)

// enter returns what the children of a container inherit.
func (e *encoder) enter(p place, granular bool) place {
	if p.atomicDepth == 0 && p.topology != nil && !granular {
		return place{atomicDepth: len(e.path) + 1}
	}
	return place{atomicDepth: p.atomicDepth}
}

// value writes v. The zero Value stands for a container that has only marks.
func (e *encoder) value(v reflect.Value, s *shape, p place) content {
	if v, s = s.follow(v); !v.IsValid() {
		if p.marks == nil {
			e.failf("%w", errNilElement)
			return hasValue
		}
		v = reflect.New(s.typ).Elem()
	}
	if s.kind > kindPointer && (!e.mayDescend() || p.marks == nil && e.writePlain(v, s, p.topology)) {
		return hasValue
	}
	switch s.kind {
	case kindBuilder:
		return e.object(v, s, p)
	case kindList:
		return e.list(v, s, p)
	case kindMap:
		return e.entries(v, s, p)
	}
	start := len(e.out)
	var err error
	if e.out, err = appendLeaf(e.out, v, s); err != nil {
		e.failf("%w", err)
	} else if holdsMarker(e.out[start:], s) {
		e.failf("the value holds the key %q, which would be stored as data; a tombstone needs a builder's Unset method", marker.Key)
	}
	return hasValue
}

// writePlain writes v the quick way, or writes nothing.
func (e *encoder) writePlain(v reflect.Value, s *shape, t *schema.Type) bool {
	e.plain.out, e.plain.hashes, e.plain.levels = e.out, e.plain.hashes[:0], min(plainDepth, document.MaxDepth-len(e.path))
	ok := e.plain.value(recordOf(addressable(v)), s, t)
	if ok {
		e.out = e.plain.out
	}
	return ok
}

// member writes the value, null or marker that follows a key, and a comma.
// In Strip mode it may instead take back all that was written since start.
func (e *encoder) member(start int, v reflect.Value, s *shape, p place, quoted bool) (written content) {
	if p.marks != nil && p.marks.Fault != "" {
		e.failf("%s", p.marks.Fault)
	}
	verb := p.marks.verb()
	if verb != verbNone && !isUnset(v) {
		e.failf("a value stands beside a tombstone or null; set the field with its method, which lifts the other")
	}
	switch verb {
	case verbUnset:
		written = e.tombstone(p, "{"+marker.Member+"}")
	case verbNull:
		e.out, written = append(e.out, "null"...), hasValue
	default:
		valueStart := len(e.out)
		if written = e.value(v, s, p); quoted {
			e.out = quote(e.out, valueStart)
		}
	}
	return e.endMember(start, written)
}

func (e *encoder) endMember(start int, written content) content {
	if e.mode == Strip && written == hasTombstone {
		e.out = e.out[:start]
	} else {
		e.out = append(e.out, ',')
	}
	return written
}

// closeWith ends a container. An empty one is itself a value.
func (e *encoder) closeWith(bracket byte, written content) content {
	if e.out = appendClosing(e.out, bracket); written == 0 {
		return hasValue
	}
	return written
}

// appendClosing ends a container in place of its last comma.
func appendClosing(out []byte, bracket byte) []byte {
	if last := len(out) - 1; out[last] == ',' {
		out = out[:last]
	}
	return append(out, bracket)
}

func (e *encoder) object(v reflect.Value, s *shape, p place) (written content) {
	if p.topology == nil {
		p.topology = s.topology
	}
	inherited := e.enter(p, p.topology.IsGranular())
	e.out = append(e.out, '{')
	for _, f := range s.fields {
		child, fieldValue := inherited, fieldAt(v, f.Index)
		if child.marks = p.marks.child(f.Name); f.state != nil {
			child.marks = marksAt(v, f.state).child(f.Name)
		}
		if child.marks == nil && isUnset(fieldValue) {
			continue
		}
		if f == s.undeclared {
			written |= e.undeclared(fieldValue, s, p.topology, child)
			continue
		}
		child.topology = s.childTopology(p.topology, f)
		start := len(e.out)
		e.out = append(e.out, f.label...)
		e.pushField(f.Name)
		fieldContent := e.member(start, fieldValue, f.shape.get(), child, f.Tag.Quoted)
		// Keys only address an item: one with nothing else but tombstones
		// must not be created for their sake.
		if !slices.Contains(p.keys, f.Name) {
			written |= fieldContent
		} else if child.marks.verb() != verbNone {
			e.failf("a list's key cannot be unset or null; unset the item")
		}
		e.pop()
	}
	return e.closeWith('}', written)
}

func (e *encoder) itemTombstone(id string, list *schema.Type, item place) content {
	if !list.IsAssociative() {
		e.failf("the list is atomic in this kind, so its items cannot have tombstones; replace or unset the list")
		return hasTombstone
	}
	text := "{" + marker.Member + `,"` + marker.SetValue + `":` + id + "}"
	if len(item.keys) > 0 {
		text = strings.TrimSuffix(id, "}") + "," + marker.Member + "}"
	}
	e.push(step{prefix: itemPrefix(list), text: id})
	defer e.pop()
	return e.tombstone(item, text)
}

// tombstone checks and records a tombstone at the current path.
func (e *encoder) tombstone(p place, text string) content {
	e.out = append(e.out, text...)
	switch {
	case p.atomicDepth > 0:
		ancestor := walk{path: e.path[:p.atomicDepth-1]}
		name := ancestor.where()
		if name == "" {
			name = "the whole value"
		}
		e.failf("a tombstone cannot reach inside %s, which is atomic; set or unset that as a whole", name)
	case e.isObject && e.atIdentity():
		e.failf("this identifies the object, so it cannot have a tombstone")
	case e.mode == InlineForServer && p.topology.AcceptsAnyStringEntry():
		e.failf("an API server would store this tombstone as data; send the configuration with the applier package, or write it with apply.Marshal")
	case e.tombstones != nil:
		if path, err := e.fieldPath(); err != nil {
			e.failf("%w", err)
		} else {
			e.tombstones.Insert(path)
		}
	}
	return hasTombstone
}

func (e *encoder) atIdentity() bool {
	switch first := e.path[0].text; len(e.path) {
	case 1:
		return first == "apiVersion" || first == "kind" || first == "metadata"
	case 2:
		return first == "metadata" && (e.path[1].text == "name" || e.path[1].text == "namespace")
	default:
		return false
	}
}
