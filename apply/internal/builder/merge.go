package builder

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	kjson "sigs.k8s.io/json"

	"github.com/applygen/applygen/internal/jsontext"
	"github.com/applygen/applygen/internal/schema"
)

// Overlay lays one value over another of the same Go type, whose topology is t.
// Each is a pointer to a builder, or to an unstructured object with its markers
// inline. It changes base, which may take over any part of overlay.
func Overlay(base, overlay any, t *schema.Type) error {
	m := merger{walk: walk{path: make([]step, 0, 8)}, id: make([]byte, 0, 64)}
	merged := partOf(reflect.ValueOf(base).Elem())
	m.merge(&merged, partOf(reflect.ValueOf(overlay).Elem()), t)
	return cmp.Or(t.Err(), m.err())
}

// OverlayManifest is Overlay for a builder and a manifest in JSON.
func OverlayManifest(base any, manifest []byte, t *schema.Type) error {
	if base != nil && reflect.TypeOf(base).Kind() != reflect.Pointer {
		return fmt.Errorf("cannot change a %T; pass a pointer to it", base)
	}
	if _, _, err := rootOf(base); err != nil {
		return err
	}
	overlay := reflect.New(reflect.TypeOf(base).Elem()).Interface()
	if err := DecodeManifest(manifest, overlay); err != nil {
		return err
	}
	return Overlay(base, overlay, t)
}

// SchemaAdvice says how a custom kind's configuration comes by a schema.
const SchemaAdvice = "use a builder that applygen made, or pass a manifest through an applier's Resolve"

type merger struct {
	walk
	// id is a buffer for the identity of an item.
	id []byte
}

func (m *merger) merge(base *part, overlay part, t *schema.Type) {
	switch {
	case base.isTombstone() && overlay.says(t, nil) != hasValue:
		return // it covers any tombstone below it
	case base.isSilent(), base.isTombstone(), base.isNull(), overlay.isTombstone(), t.IsScalar():
	case m.mergeContent(base, overlay, t):
		return
	}
	if base.marks = overlay.marks; base.value.IsValid() && overlay.value.IsValid() {
		base.value.Set(overlay.value)
	} else {
		base.value = overlay.value
	}
}

// mergeContent reports false, and does nothing, where the overlay replaces the base.
func (m *merger) mergeContent(base *part, overlay part, t *schema.Type) bool {
	into, from := base.content(), overlay.content()
	if t == nil {
		t = into.shape.topology
	}
	isGranular := into.isObject() && t.IsGranular() || into.shape.kind == kindList && t.IsAssociative()
	switch {
	case !m.mayDescend():
		return true
	case into.shape.kind == kindOpaque, from.shape.kind == kindOpaque && !from.isNull():
		return (t.IsGranular() || t.IsAssociative()) && m.mergeOpaque(base, overlay, t)
	case overlay.isNull() && isGranular:
		return !into.isEmpty() // a server finds nothing in null to merge
	case into.shape != from.shape && !overlay.isNull():
		return false
	case t == nil && (into.isObject() || into.shape.kind == kindList):
		if !reflect.DeepEqual(into.value.Interface(), from.value.Interface()) {
			m.failf("more than one input has this, and no schema says how it merges; for one of the inputs, %s", SchemaAdvice)
		}
		return true
	case !isGranular:
		return false
	case into.shape.hasTexts && into.marks == nil && from.marks == nil && !into.value.IsNil():
		maps.Copy(*mapAt[string](recordOf(into.value)), *mapAt[string](recordOf(from.value)))
	case into.isObject():
		m.mergeMembers(&into, from, t)
	default:
		m.mergeItems(&into, from, t)
	}
	base.setContent(into)
	return true
}

// mergeOpaque merges values that only encoding/json can look into, such as raw JSON.
func (m *merger) mergeOpaque(base *part, overlay part, t *schema.Type) bool {
	var values [2]any
	for i, p := range [...]part{*base, overlay} {
		if !p.isNull() {
			var err error
			content := p.content()
			if values[i], err = toUnstructured(content.value, content.shape); !m.check(err) {
				return true
			}
		}
	}
	into, from := partOf(reflect.ValueOf(&values[0]).Elem()), partOf(reflect.ValueOf(&values[1]).Elem())
	if into.content().shape.kind == kindOpaque || from.content().shape.kind == kindOpaque && !from.isNull() || !m.mergeContent(&into, from, t) {
		return false
	}
	if text, err := json.Marshal(values[0]); m.check(err) {
		m.decodeInto(base, text)
	}
	return true
}

func (m *merger) decodeInto(p *part, text []byte) {
	fresh := reflect.New(p.shape.typ)
	m.check(kjson.UnmarshalCaseSensitivePreserveInts(text, fresh.Interface()))
	p.value.Set(fresh.Elem())
}

func (m *merger) mergeMembers(into *part, from part, t *schema.Type) {
	for _, o := range into.shape.oneOfs(t) {
		m.displace(into, from, t, o)
	}
	for name, overlay := range from.members {
		member := into.member(name)
		if into.shape.undeclared != nil && name == into.shape.undeclared.Name {
			m.merge(&member, overlay, t)
		} else {
			m.push(step{in: t, name: name})
			m.merge(&member, overlay, t.Child(name))
			m.pop()
		}
		m.check(into.setMember(name, member))
	}
}

// displace removes the members of a one-of that an overlay rules out, by setting
// another member or the discriminator.
func (m *merger) displace(into *part, from part, t *schema.Type, o schema.OneOf) {
	var chosen []string
	for name, member := range from.members {
		if o.Has(name) && member.isSet(t.Child(name)) {
			chosen = append(chosen, name)
		}
	}
	if len(chosen) == 0 && o.Discriminator == "" {
		return
	}
	var left part
	if len(chosen) > 0 {
		// A base that ruled out the new member goes on to rule out the old one.
		if lifted := into.member(chosen[0]); lifted.isTombstone() {
			if left = lifted; lifted.marks != nil {
				left.value = reflect.Value{}
			}
		}
	}
	isRuledOut := func(name string) bool { return len(chosen) > 0 && !slices.Contains(chosen, name) }
	if o.Discriminator != "" {
		if said := from.member(o.Discriminator); len(chosen) == 0 && said.isSet(nil) {
			text, _ := appendName(nil, said.value, said.shape, false) // it was validated
			isRuledOut = func(name string) bool { return string(text) != string(jsontext.AppendString(nil, o.Values[name])) }
		} else if old := into.member(o.Discriminator); len(chosen) == 1 && old.isSet(nil) {
			m.decodeInto(&old, jsontext.AppendString(nil, o.Values[chosen[0]]))
			m.check(into.setMember(o.Discriminator, old))
		}
	}
	for name, member := range into.members {
		if o.Has(name) && isRuledOut(name) && member.isSet(t.Child(name)) {
			m.check(into.setMember(name, left))
		}
	}
}

// mergeItems keeps the base's items in their order, and puts new ones after them.
func (m *merger) mergeItems(into *part, from part, t *schema.Type) {
	indexes := make(map[string]int, from.value.Len())
	m.index(from, t, indexes)
	isMerged := make([]bool, from.value.Len())
	merged := reflect.New(into.shape.typ).Elem()
	allocate(merged, into.value.Len()+from.value.Len())
	length := 0
	keep := func(item part) {
		merged.Index(length).Set(item.value)
		length++
	}
	for i := range into.value.Len() {
		item, id := into.item(i), m.identify(*into, i, t)
		if from.marks != nil && from.marks.child(string(id)) != nil {
			continue
		}
		if j, ok := indexes[string(id)]; ok {
			m.push(step{in: t, isItem: true, name: string(id)})
			if isMerged[j] {
				m.check(errRepeated)
			}
			isMerged[j] = m.mergeItem(&item, from.item(j), t)
			if m.pop(); !isMerged[j] {
				continue
			}
		}
		keep(item)
	}
	for j, done := range isMerged {
		if done {
			continue
		}
		item := from.item(j)
		if into.marks != nil {
			id := string(m.identify(from, j, t))
			if into.marks.child(id) != nil && item.says(t.Item(), t.ListKeys()) != hasValue {
				continue
			}
			into.marks = into.marks.with(id, nil)
		}
		keep(item)
	}
	for id, tombstone := range from.marks.below {
		into.marks = into.marks.with(id, tombstone)
	}
	merged.SetLen(length)
	into.value.Set(merged)
}

// mergeItem reports false if the overlay's item lifts a marker, and so is a new one.
func (m *merger) mergeItem(item *part, overlay part, list *schema.Type) bool {
	if item.isTombstone() {
		return overlay.says(list.Item(), list.ListKeys()) != hasValue
	}
	m.merge(item, overlay, list.Item())
	return true
}

func (m *merger) index(list part, t *schema.Type, indexes map[string]int) {
	for i := range list.value.Len() {
		id := string(m.identify(list, i, t))
		if indexes[id] = i; len(indexes) <= i {
			m.push(step{in: t, isItem: true, name: id})
			m.stop(errRepeated)
			m.pop()
		}
	}
}

// A value that has no schema of its own was not checked for these faults before.
var errRepeated = errors.New("the item is repeated; keep one")

// identify returns an identity that is valid until the next call.
func (m *merger) identify(list part, i int, t *schema.Type) []byte {
	var err error
	if m.id, err = list.item(i).appendIdentity(m.id[:0], t); err != nil {
		m.pushIndex(i)
		m.check(err)
		m.pop()
	}
	return m.id
}
