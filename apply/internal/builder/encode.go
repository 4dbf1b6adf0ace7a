package builder

import (
	"bytes"
	"cmp"
	"reflect"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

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
func Encode(cfg any, mode Mode) (text []byte, err error) {
	err = encode(cfg, mode, nil, func(out []byte) { text = bytes.Clone(out) })
	return text, err
}

// Validate reports the faults that Encode would.
func Validate(cfg any) error { return encode(cfg, Inline, nil, func([]byte) {}) }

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
	parts := Parts{Tombstones: fieldpath.NewSet(), Topology: Topology(cfg)}
	if err := encode(cfg, Strip, parts.Tombstones, func(out []byte) { parts.Body = bytes.Clone(out) }); err != nil {
		return Parts{}, err
	}
	return parts, nil
}

// Topology returns the merge schema of a builder's type, if it has one.
func Topology(cfg any) *schema.Type {
	if cfg == nil {
		return nil
	}
	return shapeOf(reflect.TypeOf(cfg)).target().topology
}

type encoder struct {
	walk
	out        []byte
	mode       Mode
	tombstones *fieldpath.Set
	// isObject says that the root is a Kubernetes object.
	isObject bool
	// stacked holds the entries of the maps that are being written, and the next two
	// the values from maps of their type.
	stacked    []entry
	texts      []string
	quantities []resource.Quantity
	hashes     []uint64
}

var encoders sync.Pool

// encode lends its result to use.
func encode(cfg any, mode Mode, tombstones *fieldpath.Set, use func(out []byte)) error {
	v, s, err := rootOf(cfg)
	if err != nil {
		return err
	}
	e, _ := encoders.Get().(*encoder)
	if e == nil {
		e = new(encoder)
	}
	defer encoders.Put(e)
	_, isObject := cfg.(interface{ IsApplyConfiguration() })
	e.mode, e.tombstones, e.isObject = mode, tombstones, isObject
	e.walk, e.out, e.stacked, e.texts, e.quantities = walk{path: e.path[:0]}, e.out[:0], e.stacked[:0], e.texts[:0], e.quantities[:0]
	if e.value(recordOf(v), s, nil, nil, nil); len(e.faults) > 0 {
		return cmp.Or(s.topology.Err(), e.err())
	}
	use(e.out)
	return nil
}

// content says what was written for a value.
type content uint8

const (
	hasValue content = 1 << iota
	hasTombstone
)

// value writes r, which may be nil for a container that has only marks. If it
// is a keyed item, keys names its key fields.
func (e *encoder) value(r record, s *shape, t *schema.Type, marks *mark, keys []string) content {
	if r, s = r.follow(s); r.isNil() {
		if marks == nil {
			e.check(errNilElement)
			return hasValue
		}
		r = newRecord(s)
	}
	switch {
	case s.kind < kindPointer:
		e.leaf(r, s)
		return hasValue
	case !e.mayDescend():
		return hasValue
	case s.kind == kindList:
		return e.list(r, s, t, marks)
	case s.kind == kindMap:
		e.out = append(e.out, '{')
		return e.closeWith('}', e.members(r, s, t, marks, nil))
	}
	written := e.object(r, s, cmp.Or(t, s.topology), marks, keys)
	// A schema is read as it is needed, so damage shows only afterwards.
	if t == nil && s.topology.Err() != nil {
		e.stop(s.topology.Err())
	}
	return written
}

func (e *encoder) leaf(r record, s *shape) {
	start := len(e.out)
	var err error
	if s.plain != reflect.Invalid {
		e.out, err = appendPlain(e.out, r, s.plain)
	} else {
		e.out, err = appendLeaf(e.out, r.value(s), s)
	}
	if e.check(err) && s.kind == kindOpaque && bytes.Contains(e.out[start:], []byte(`"`+marker.Key+`":`)) {
		e.failf("the value holds the key %q, which would be stored as data; a tombstone needs a builder's Unset method", marker.Key)
	}
}

// member writes the value, null or marker that follows a key.
func (e *encoder) member(r record, s *shape, t *schema.Type, marks *mark) content {
	if marks != nil && marks.Fault != "" {
		e.failf("%s", marks.Fault)
	}
	if marks.verb() == verbNone {
		return e.value(r, s, t, marks, nil)
	}
	if !r.isNil() {
		e.failf("a value stands beside a tombstone or null; set the field with its method, which lifts the other")
	}
	if marks.Verb == verbUnset {
		return e.tombstone(t, "{"+marker.Member+"}")
	}
	e.out = append(e.out, "null"...)
	return hasValue
}

// endMember writes a comma. In Strip mode it may instead take back all that
// was written since start.
func (e *encoder) endMember(start int, written content) content {
	if e.mode == Strip && written == hasTombstone {
		e.out = e.out[:start]
	} else {
		e.out = append(e.out, ',')
	}
	return written
}

// closeWith ends a container in place of its last comma. An empty one is
// itself a value.
func (e *encoder) closeWith(bracket byte, written content) content {
	if last := len(e.out) - 1; e.out[last] == ',' {
		e.out = e.out[:last]
	}
	e.out = append(e.out, bracket)
	return cmp.Or(written, hasValue)
}

func (e *encoder) object(r record, s *shape, t *schema.Type, inherited *mark, keys []string) (written content) {
	marked, isOwn := inherited != nil || s.hasMarks(r), t.Resolve() == s.topology
	e.out = append(e.out, '{')
	for i := s.nextField(r, 0, marked); i < len(s.fields); i = s.nextField(r, i+1, marked) {
		f := s.fields[i]
		var marks *mark
		if marked {
			if marks = f.marks(r, s, inherited); marks.verb() == verbUnset && e.isImplied(part{r.value(s), s, inherited}, f, t, keys) {
				continue
			}
		}
		if marks == nil && f.word.isNil(r) {
			continue
		}
		fieldContent := hasValue
		if f == s.undeclared {
			fieldContent = e.members(recordOf(fieldAt(r.value(s), f.Index)), f.shape.get(), t, marks, s.byName)
		} else if marks != nil || !e.scalarField(r, f) {
			fieldType := f.topology
			if !isOwn {
				fieldType = t.Child(f.Name)
			}
			e.push(step{in: t, name: f.Name})
			fieldContent = e.field(f.in(r, s), f, fieldType, marks)
			if marks.verb() != verbNone && slices.Contains(keys, f.Name) {
				e.failf("a list's key cannot be unset or null; unset the item")
			}
			e.pop()
		}
		// Keys only address an item: one with nothing else but tombstones
		// must not be created for their sake.
		if written|fieldContent != written && !slices.Contains(keys, f.Name) {
			written |= fieldContent
		}
	}
	return e.closeWith('}', written)
}

// scalarField writes a field if that needs no step in the path, as most do not.
func (e *encoder) scalarField(r record, f *field) bool {
	if !f.word.isScalar() || f.Tag.Quoted {
		return false
	}
	out, err := appendPlain(append(e.out, f.label...), f.word.pointee(r), f.word.target)
	if err == nil {
		e.out = append(out, ',')
	}
	return err == nil
}

func (e *encoder) field(r record, f *field, t *schema.Type, marks *mark) content {
	if r.isNil() && marks == nil {
		return 0
	}
	start := len(e.out)
	e.out = append(e.out, f.label...)
	written := e.member(r, f.shape.get(), t, marks)
	if f.Tag.Quoted && marks.verb() == verbNone {
		e.out = quote(e.out, start+len(f.label))
	}
	return e.endMember(start, written)
}

func (e *encoder) itemTombstone(id string, list *schema.Type) content {
	if !list.IsAssociative() {
		e.failf("the list is atomic in this kind, so its items cannot have tombstones; replace or unset the list")
		return hasTombstone
	}
	text := "{" + marker.Member + `,"` + marker.SetValue + `":` + id + "}"
	if len(list.ListKeys()) > 0 {
		text = strings.TrimSuffix(id, "}") + "," + marker.Member + "}"
	}
	e.push(step{in: list, isItem: true, name: id})
	defer e.pop()
	return e.tombstone(list.Item(), text)
}

// tombstone checks and records a tombstone at the current path.
func (e *encoder) tombstone(t *schema.Type, text string) content {
	e.out = append(e.out, text...)
	switch atomic := e.atomicDepth(); {
	case atomic >= 0:
		e.failf("a tombstone cannot reach inside %s, which is atomic; set or unset that as a whole", cmp.Or(spell(e.path[:atomic]), "the whole value"))
	case e.isObject && e.atIdentity():
		e.failf("this identifies the object, so it cannot have a tombstone")
	case e.mode == InlineForServer && t.AcceptsAnyStringEntry():
		e.failf("an API server would store this tombstone as data; send the configuration with the applier package, or write it with apply.Marshal")
	case e.tombstones != nil:
		e.tombstones.Insert(fieldPath(e.path))
	}
	return hasTombstone
}

// atomicDepth returns the length of the path to the outermost atomic value that is being written, or -1.
func (e *encoder) atomicDepth() int {
	return slices.IndexFunc(e.path, func(s step) bool {
		return s.in != nil && (s.isItem && !s.in.IsAssociative() || !s.isItem && !s.in.IsGranular())
	})
}

func (e *encoder) atIdentity() bool {
	switch first := e.path[0].name; len(e.path) {
	case 1:
		return first == "apiVersion" || first == "kind" || first == "metadata"
	case 2:
		return first == "metadata" && (e.path[1].name == "name" || e.path[1].name == "namespace")
	default:
		return false
	}
}
