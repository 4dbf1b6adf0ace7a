package builder

import (
	"bytes"
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"sync"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/applygen/applygen/apply/internal/document"
	"github.com/applygen/applygen/internal/jsontext"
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
	// checkOnly is Inline for a caller that drops the text, so scalars need not be written.
	checkOnly
)

// Encode validates a builder and returns its manifest as JSON.
func Encode(cfg any, mode Mode) (text []byte, err error) {
	err = encode(cfg, mode, nil, func(out []byte) { text = bytes.Clone(out) })
	return text, err
}

// Validate reports the faults that Encode would.
func Validate(cfg any) error { return encode(cfg, checkOnly, nil, func([]byte) {}) }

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
	// walk has a path only while something is being reported.
	walk
	places     []place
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
	e.walk, e.places, e.out = walk{path: e.path[:0]}, e.places[:0], e.out[:0]
	e.stacked, e.texts, e.quantities = e.stacked[:0], e.texts[:0], e.quantities[:0]
	if e.value(recordOf(v), s.rootSite(nil), nil, nil); len(e.faults) > 0 {
		return cmp.Or(s.topology.Err(), e.err())
	}
	use(e.out)
	return nil
}

// enter starts on the children of a builder or collection, and returns the index of their place.
func (e *encoder) enter(s *site, r record) int {
	depth := len(e.places)
	e.places = slices.Grow(e.places, 1)[:depth+1]
	e.places[depth].in, e.places[depth].value = s, r
	return depth
}

func (e *encoder) leave() { e.places = e.places[:len(e.places)-1] }

// at returns the walk with the path that leads to the place with an index.
func (e *encoder) at(depth int) *walk {
	e.path = e.path[:0]
	for i := range depth {
		e.push(e.places[i].step())
	}
	return &e.walk
}

// here is at for the value that is being written.
func (e *encoder) here() *walk { return e.at(len(e.places)) }

// content says what was written for a value.
type content uint8

const (
	hasValue content = 1 << iota
	hasTombstone
)

// value writes r, which may be nil for a container that has only marks. If it
// is a keyed item, keys names its key fields.
func (e *encoder) value(r record, s *site, marks *mark, keys []string) content {
	if r = s.target(r); r.isNil() {
		if marks == nil {
			e.here().check(errNilElement)
			return hasValue
		}
		r = newRecord(s.shape)
	}
	switch {
	case s.kind < kindPointer:
		e.leaf(r, s.shape)
		return hasValue
	case e.stopped || len(e.places) >= document.MaxDepth && !e.here().mayDescend():
		return hasValue
	case s.kind == kindList:
		return e.list(r, s, marks)
	case s.kind == kindMap:
		e.out = append(e.out, '{')
		return e.closeWith('}', e.members(r, s, marks, nil))
	}
	written := e.object(r, s, marks, keys)
	// A schema is read as it is needed, so damage shows only afterwards.
	if s.isDetached && s.topology.Err() != nil {
		e.here().stop(s.topology.Err())
	}
	return written
}

// leaf knows two types of apimachinery, whose own methods would allocate, or
// start encoding/json, for every quantity and port.
func (e *encoder) leaf(r record, s *shape) {
	start := len(e.out)
	var err error
	switch {
	case (s.plain != reflect.Invalid || s.isQuantity) && e.skips(r, s.plain):
	case s.plain != reflect.Invalid:
		e.out, err = appendPlain(e.out, r, s.plain)
	case s.isQuantity:
		e.quantities = append(e.quantities, *valueAt[resource.Quantity](r)) // String writes to it
		e.out, err = appendString(e.out, e.quantities[len(e.quantities)-1].String())
	case s.isIntOrString && valueAt[intstr.IntOrString](r).Type == intstr.Int:
		e.out = strconv.AppendInt(e.out, int64(valueAt[intstr.IntOrString](r).IntVal), 10)
	case s.isIntOrString && valueAt[intstr.IntOrString](r).Type == intstr.String:
		e.out, err = appendString(e.out, valueAt[intstr.IntOrString](r).StrVal)
	default:
		e.out, err = appendLeaf(e.out, r.value(s), s)
		if err == nil && s.kind == kindOpaque && bytes.Contains(e.out[start:], []byte(`"`+marker.Key+`":`)) {
			err = fmt.Errorf("the value holds the key %q, which would be stored as data; a tombstone needs a builder's Unset method", marker.Key)
		}
	}
	if err != nil {
		e.here().check(err)
	}
}

// skips reports whether a scalar is not wanted, and is sure to have no fault.
func (e *encoder) skips(r record, plain reflect.Kind) bool {
	return e.mode == checkOnly && (plain != reflect.String || jsontext.IsPlain(*valueAt[string](r)))
}

// member writes the value, null or marker that follows a key.
func (e *encoder) member(r record, s *site, marks *mark) content {
	if marks != nil && marks.Fault != "" {
		e.here().failf("%s", marks.Fault)
	}
	if marks.verb() == verbNone {
		return e.value(r, s, marks, nil)
	}
	if !r.isNil() {
		e.here().failf("a value stands beside a tombstone or null; set the field with its method, which lifts the other")
	}
	if marks.Verb == verbUnset {
		return e.tombstone(s.topology, "{"+marker.Member+"}")
	}
	e.out = append(e.out, "null"...)
	return hasValue
}

// endMember writes a comma. In Strip mode it may instead take back all that
// was written since start.
func (e *encoder) endMember(start int, written content) content {
	if written == hasTombstone && e.mode == Strip {
		e.out = e.out[:start]
	} else {
		e.out = append(e.out, ',')
	}
	return written
}

// closeWith ends a container in place of its last comma. An empty one is
// itself a value.
func (e *encoder) closeWith(bracket byte, written content) content {
	if last := &e.out[len(e.out)-1]; *last == ',' {
		*last = bracket
	} else {
		e.out = append(e.out, bracket)
	}
	if written == 0 {
		return hasValue
	}
	return written
}

func (e *encoder) object(r record, s *site, inherited *mark, keys []string) (written content) {
	depth, isMarked := e.enter(s, r), inherited != nil || s.mayHaveMarks(r)
	// Each store to e.out may cost a write barrier, so scalars do without.
	out := append(e.out, '{')
	for i := s.nextField(r, 0, isMarked); i < len(s.fields); i = s.nextField(r, i+1, isMarked) {
		f, fieldContent := s.fields[i], hasValue
		var marks *mark
		if isMarked {
			if marks = f.marks(r, s.shape, inherited); marks == nil && f.word.isNil(r) {
				continue
			}
		}
		switch isUsual := f.isUsual && marks == nil; {
		case isUsual && f.word.isScalar() && e.skips(f.word.pointee(r), f.word.target):
		case isUsual && f.word.isScalar():
			var err error
			if out, err = appendPlain(append(out, f.label...), f.word.pointee(r), f.word.target); err != nil {
				e.places[depth].index = i
				e.here().check(err)
			}
			out = append(out, ',')
		case isUsual:
			e.out, e.places[depth].index = append(out, f.label...), i
			fieldContent = e.endMember(len(out), e.value(f.word.at(r), s.child(i), nil, nil))
			out = e.out
		default:
			e.out, e.places[depth].index = out, i
			fieldContent = e.field(body{s, r, inherited}, f, marks, keys)
			out = e.out
		}
		// Keys only address an item: one with nothing else but tombstones
		// must not be created for their sake.
		if written|fieldContent != written && !slices.Contains(keys, f.Name) {
			written |= fieldContent
		}
	}
	e.out = out
	e.leave()
	return e.closeWith('}', written)
}

// field writes a field that has marks or is not usual.
func (e *encoder) field(object body, f *field, marks *mark, keys []string) (written content) {
	value, s, start := f.in(object.at, object.shape), object.child(f.position), len(e.out)
	switch {
	case value.isNil() && marks == nil, marks.verb() == verbUnset && isImplied(e.at(len(e.places)-1).path, object, f, keys):
		return 0
	case f == object.undeclared:
		e.leave() // its entries are the object's own
		defer e.enter(object.site, object.at)
		return e.members(recordOf(fieldAt(object.value(), f.Index)), s, marks, object.byName)
	}
	e.out = append(e.out, f.label...)
	written = e.member(value, s, marks)
	if marks.verb() == verbNone && f.Tag.Quoted {
		e.out = quote(e.out, start+len(f.label))
	} else if marks.verb() != verbNone && slices.Contains(keys, f.Name) {
		e.here().failf("a list's key cannot be unset or null; unset the item")
	}
	return e.endMember(start, written)
}
