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
// inline. It changes base, which then shares nothing with overlay.
func Overlay(base, overlay any, t *schema.Type) error {
	m := merger{walk: walk{path: make([]step, 0, 8)}}
	v := reflect.ValueOf(base)
	root := shapeOf(v.Type().Elem()).rootSite(t)
	m.merge(&part{at: recordBehind(v), site: root}, part{at: recordBehind(reflect.ValueOf(overlay)), site: root})
	// Maps are walked in no fixed order.
	slices.SortFunc(m.faults, func(a, b error) int { return cmp.Compare(a.Error(), b.Error()) })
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
	copier copier
}

// merge takes two parts with one site.
func (m *merger) merge(base *part, overlay part) {
	switch {
	case base.isSilent(), overlay.isTombstone() && !base.isTombstone():
	case base.isTombstone():
		if overlay.says(nil) != hasValue {
			return // it covers any tombstone below it
		}
	case base.isNull(), base.site.isScalar:
	case m.mergeBodies(base, overlay):
		return
	}
	if base.marks = overlay.marks; overlay.at.isNil() {
		base.at = record{}
		return
	} else if base.at.isNil() {
		base.at = newRecord(base.site.declared)
	}
	m.copier.replace(base.at, overlay.at, base.site.declared.copyPlan())
}

// mergeBodies reports false, and does nothing, where the overlay replaces the base.
func (m *merger) mergeBodies(base *part, overlay part) bool {
	into, from := base.body(), overlay.body()
	isGranular := into.isObject() && into.isGranular || into.kind == kindList && into.isAssociative
	switch {
	case !m.mayDescend():
		return true
	case into.kind == kindOpaque, from.kind == kindOpaque && !overlay.isNull():
		return (into.isGranular || into.isAssociative) && m.mergeOpaque(base, overlay)
	case overlay.isNull() && isGranular:
		return !into.isEmpty() // a server finds nothing in null to merge
	case into.shape != from.shape && !overlay.isNull():
		return false
	case into.topology == nil && (into.isObject() || into.kind == kindList):
		if !reflect.DeepEqual(into.value().Interface(), from.value().Interface()) {
			m.failf("more than one input has this, and no schema says how it merges; for one of the inputs, %s", SchemaAdvice)
		}
		return true
	case !isGranular:
		return false
	case into.hasTexts && into.marks == nil && from.marks == nil && !into.at.pointee().isNil():
		maps.Copy(*mapAt[string](into.at), *mapAt[string](from.at))
	case into.isObject():
		m.mergeMembers(&into, from)
	default:
		m.mergeItems(&into, from)
	}
	base.setBody(into)
	return true
}

// mergeOpaque merges values that only encoding/json can look into, such as raw JSON.
func (m *merger) mergeOpaque(base *part, overlay part) bool {
	var values [2]any
	for i, p := range [...]part{*base, overlay} {
		if !p.isNull() {
			var err error
			b := p.body()
			if values[i], err = toUnstructured(b.value(), b.shape); !m.check(err) {
				return true
			}
		}
	}
	untyped := base.site.as(reflect.TypeFor[any]())
	into, from := part{at: recordAt(&values[0]), site: untyped}, part{at: recordAt(&values[1]), site: untyped}
	if into.body().kind == kindOpaque || from.body().kind == kindOpaque && !from.isNull() || !m.mergeBodies(&into, from) {
		return false
	}
	if text, err := json.Marshal(values[0]); m.check(err) {
		m.decodeInto(*base, text)
	}
	return true
}

func (m *merger) decodeInto(p part, text []byte) {
	fresh := reflect.New(p.site.declared.typ)
	m.check(kjson.UnmarshalCaseSensitivePreserveInts(text, fresh.Interface()))
	p.value().Set(fresh.Elem())
}

func (m *merger) mergeMembers(into *body, from body) {
	for _, o := range into.oneOfs(into.topology) {
		m.displace(into, from, o)
	}
	for name, overlay := range from.members {
		member := into.member(name)
		if name.field != nil && name.field == into.undeclared {
			m.merge(&member, overlay)
		} else {
			m.push(step{in: into.topology, name: name.text})
			m.merge(&member, overlay)
			m.pop()
		}
		m.check(into.setMember(name, member))
	}
}

// displace removes the members of a one-of that an overlay rules out, by setting
// another member or the discriminator.
func (m *merger) displace(into *body, from body, o schema.OneOf) {
	chosen := make([]string, 0, 1)
	for name, member := range from.members {
		if o.Has(name.text) && member.isSet() {
			chosen = append(chosen, name.text)
		}
	}
	if len(chosen) == 0 && o.Discriminator == "" {
		return
	}
	var left part
	if len(chosen) > 0 {
		// A base that ruled out the new member goes on to rule out the old one.
		if lifted := into.member(into.named(chosen[0])); lifted.isTombstone() {
			if left = lifted; lifted.marks != nil {
				left.at = record{}
			}
		}
	}
	isRuledOut := func(name string) bool { return len(chosen) > 0 && !slices.Contains(chosen, name) }
	if discriminator := into.named(o.Discriminator); o.Discriminator != "" {
		if said := from.member(discriminator); len(chosen) == 0 && said.isSet() {
			text, _ := appendName(nil, said.value(), said.site.declared, false) // it was validated
			isRuledOut = func(name string) bool { return string(text) != string(jsontext.AppendString(nil, o.Values[name])) }
		} else if old := into.member(discriminator); len(chosen) == 1 && old.isSet() {
			m.decodeInto(old, jsontext.AppendString(nil, o.Values[chosen[0]]))
			m.check(into.setMember(discriminator, old))
		}
	}
	for name, member := range into.members {
		if o.Has(name.text) && isRuledOut(name.text) && member.isSet() {
			m.check(into.setMember(name, left))
		}
	}
}

// mergeItems keeps the base's items in their order, and puts new ones after them.
func (m *merger) mergeItems(into *body, from body) {
	indexes := make(map[string]int, from.items().length)
	m.index(from, indexes)
	isMerged := make([]bool, from.items().length)
	dropped, added := make([]int, 0, 4), make([]int, 0, 4)
	for i := range into.items().length {
		if name := m.nameOf(*into, i); from.marks != nil && from.marks.child(into.identify(i)) != nil {
			dropped = append(dropped, i)
		} else if j, ok := indexes[name]; ok {
			item := into.item(i)
			m.push(step{in: into.topology, isItem: true, index: j, items: from.items()})
			if isMerged[j] {
				m.check(errRepeated)
			}
			if isMerged[j] = m.mergeItem(&item, from.item(j), into.keys); !isMerged[j] {
				dropped = append(dropped, i)
			}
			m.pop()
		}
	}
	for j, done := range isMerged {
		if !done && into.marks != nil {
			id := from.identify(j)
			if done = into.marks.child(id) != nil && from.item(j).says(into.keys) != hasValue; !done {
				into.marks = into.marks.with(id, nil)
			}
		}
		if !done {
			added = append(added, j)
		}
	}
	if from.marks != nil {
		for id, tombstone := range from.marks.below {
			into.marks = into.marks.with(id, tombstone)
		}
	}
	m.resize(*into, dropped, from, added)
}

// resize leaves the list's old memory alone, since copies of a builder may share that.
func (m *merger) resize(list body, dropped []int, from body, added []int) {
	if len(dropped) > 0 || list.at.pointee().isNil() {
		list.value().Set(without(list.value(), dropped))
	}
	if len(added) == 0 {
		return
	}
	v, length := list.value(), list.items().length
	v.SetCap(length)
	v.Grow(len(added))
	v.SetLen(length + len(added))
	for i, j := range added {
		m.copier.copy(list.items().at(length+i), from.items().at(j), list.elem.get().copyPlan())
	}
}

// mergeItem reports false if the overlay's item lifts a marker, and so is a new one.
func (m *merger) mergeItem(item *part, overlay part, keys []string) bool {
	if item.isTombstone() {
		return overlay.says(keys) != hasValue
	}
	m.merge(item, overlay)
	return true
}

func (m *merger) index(list body, indexes map[string]int) {
	for i := range list.items().length {
		if indexes[m.nameOf(list, i)] = i; len(indexes) <= i {
			m.push(step{in: list.topology, isItem: true, name: list.identify(i)})
			m.stop(errRepeated)
			m.pop()
		}
	}
}

// A value that has no schema of its own was not checked for these faults before.
var errRepeated = errors.New("the item is repeated; keep one")

// nameOf tells the items of a list apart, and reports one that has no identity. Most have
// one key, a string, which serves as it is.
func (m *merger) nameOf(list body, i int) string {
	if list.sampler.plain == reflect.String && len(list.keys) <= 1 {
		if sample, ok := list.sampler.of(list.items().at(i)); ok {
			return sample.text
		}
	}
	id, err := list.item(i).appendIdentity(make([]byte, 0, 64), list.site)
	if err != nil {
		m.pushIndex(i)
		m.check(err)
		m.pop()
	}
	return string(id)
}

// identify leaves it to nameOf to report a fault.
func (b body) identify(i int) string {
	id, _ := b.item(i).appendIdentity(make([]byte, 0, 64), b.site)
	return string(id)
}
