package builder

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"github.com/applygen/applygen/apply/internal/owners"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kjson "sigs.k8s.io/json"

	"github.com/applygen/applygen/apply/internal/document"
	"github.com/applygen/applygen/internal/marker"
	"github.com/applygen/applygen/internal/schema"
)

// Extract fills the empty builder b with the fields that a manager has applied
// to the object that obj points to, and with the manager's tombstones.
func Extract(b, obj any, manager, subresource string, namespaced bool) error {
	root := rootSlot(b)
	src, from := shapeOf(reflect.TypeOf(obj)).follow(reflect.ValueOf(obj))
	if !src.IsValid() {
		return fmt.Errorf("cannot extract from a nil %T", obj)
	}
	return extract(root, metadataOf(src, from), manager, subresource, namespaced,
		func() bool { return hasContent(root, obj) },
		func(x *extractor, set *owners.Tree) { x.fields(root.value, root.shape, src, from, root.topology, set) })
}

// extract is the part of Extract that does not depend on the object's form.
func extract(
	root slot, metadata *metav1.ObjectMeta, manager, subresource string, namespaced bool,
	hasContent func() bool, copyOwned func(*extractor, *owners.Tree),
) error {
	if len(metadata.ManagedFields) == 0 && (metadata.UID != "" || metadata.ResourceVersion != "") && hasContent() {
		return fmt.Errorf("extracting %s %q: %w", root.topology.Kind, metadata.Name, ErrNoManagedFields)
	}
	entries, err := owners.AtRest(metadata.ManagedFields, owners.Applier(manager, subresource))
	if err != nil {
		return fmt.Errorf("extracting %s %q: %w", root.topology.Kind, metadata.Name, err)
	}
	x := extractor{converter: converter{keepZeroStructs: root.topology.BuiltIn}}
	if set := x.entry(entries, manager, subresource, root.topology); set != nil {
		copyOwned(&x, set)
	}
	if set := x.entry(entries, manager+marker.HolderSuffix, subresource, root.topology); set != nil {
		x.restoreTombstones(root, set)
	}
	if err := x.err(); err != nil {
		return fmt.Errorf("extracting %s %q for %q: %w", root.topology.Kind, metadata.Name, manager, err)
	}
	root.setKind()
	root.field("metadata").field("name").setText(metadata.Name)
	if namespaced || metadata.Namespace != "" {
		root.field("metadata").field("namespace").setText(metadata.Namespace)
	}
	return nil
}

func metadataOf(src reflect.Value, from *shape) *metav1.ObjectMeta {
	f := from.byName["metadata"]
	if v, _ := f.shape.get().follow(fieldAt(src, f.Index)); v.IsValid() {
		return v.Addr().Interface().(*metav1.ObjectMeta)
	}
	return &metav1.ObjectMeta{}
}

type extractor struct {
	converter
	// otherVersion is the entry's apiVersion, if that is not the builder's.
	otherVersion string
}

// entry returns the field set of a manager's Apply entry, or nil.
func (x *extractor) entry(entries []metav1.ManagedFieldsEntry, manager, subresource string, t *schema.Type) *owners.Tree {
	for i := range entries {
		entry := &entries[i]
		if entry.Manager != manager || entry.Operation != metav1.ManagedFieldsOperationApply || entry.Subresource != subresource || entry.FieldsV1 == nil {
			continue
		}
		if x.otherVersion = ""; entry.APIVersion != t.APIVersion {
			x.otherVersion = entry.APIVersion
		}
		set, err := owners.ParseTree(string(owners.Raw(*entry)))
		if err != nil {
			x.failf("the managedFields entry of %q: %w", manager, err)
			return nil
		}
		return set
	}
	return nil
}

// part copies the owned part of src, and reports whether there is any.
func (x *extractor) part(dst reflect.Value, to *shape, src reflect.Value, from *shape, t *schema.Type, set *owners.Tree) (found bool) {
	if src, from = from.follow(src); writesNull(src, from) || !x.mayDescend() {
		return false
	}
	_, target := to.follow(reflect.Value{})
	if target.kind < kindOpaque || set.IsLeaf() && !t.IsGranular() && !t.IsAssociative() {
		x.whole(dst, to, src, from)
		if value, _ := to.follow(dst); isUnset(value) && value.IsValid() {
			makeEmpty(value) // a server stores an empty collection as none
		}
		return true
	}
	value, _ := to.ensure(dst)
	switch {
	case target.kind == kindBuilder:
		found = x.fields(value, target, src, from, t, set)
	case target.kind == kindMap:
		value.Set(reflect.MakeMap(target.typ))
		x.eachEntry(value, src, func(key string, into, entry reflect.Value) bool {
			child := set.Child(stepField, key)
			return child != nil && x.part(into, target.elem.get(), entry, from.elem.get(), t.Child(key), child)
		})
		found = value.Len() > 0
	case target.typ.Kind() == reflect.Slice && target.kind == kindList && t.IsAssociative():
		found = x.ownedItems(value, target, src, from, t, set)
	default:
		x.throughJSON(value, target, src, from, t, set)
		found = true
	}
	if !found && !set.Member {
		dst.SetZero()
	}
	return found || set.Member
}

func makeEmpty(v reflect.Value) {
	switch v.Kind() {
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 0, 0))
	case reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
	}
}

func (x *extractor) fields(dst reflect.Value, to *shape, src reflect.Value, from *shape, t *schema.Type, set *owners.Tree) (found bool) {
	for i := range set.Below {
		child := &set.Below[i]
		name := strings.TrimPrefix(child.Step, stepField)
		f, target := from.byName[name], to.byName[name]
		x.pushField(name)
		switch {
		case f == nil && x.otherVersion != "":
			x.failf("the field was applied in %s and this version lacks it; extract from that version", x.otherVersion)
		case f == nil:
			// The server is newer than the Go type.
		case target == nil:
			x.lacksField(to, from)
		case isUnset(fieldAt(src, f.Index)) && child.IsLeaf() && t.Child(name).IsNullable() && target.state != nil:
			new(childMarks).addField(dst, target, &mark{Verb: verbNull})
			found = true
		case x.part(ensureFieldAt(dst, target.Index), target.shape.get(), fieldAt(src, f.Index), f.shape.get(), t.Child(name), child):
			found = true
		}
		x.pop()
	}
	return found
}

func (x *extractor) ownedItems(dst reflect.Value, to *shape, src reflect.Value, from *shape, t *schema.Type, set *owners.Tree) bool {
	dst.Set(reflect.MakeSlice(to.typ, 0, min(src.Len(), len(set.Below))))
	for i := range src.Len() {
		item, itemShape := from.elem.get().follow(src.Index(i))
		id, child := findItem(item, itemShape, t, set)
		if child == nil {
			continue
		}
		dst.Grow(1)
		dst.SetLen(dst.Len() + 1)
		into := dst.Index(dst.Len() - 1)
		x.push(step{prefix: itemPrefix(t), text: id, index: i})
		x.part(into, to.elem.get(), item, itemShape, t.Item(), child)
		x.completeKeys(into, to.elem.get(), item, itemShape, t)
		x.pop()
	}
	return dst.Len() > 0
}

// findItem looks up an item of an API list in a field set.
func findItem(item reflect.Value, s *shape, list *schema.Type, set *owners.Tree) (string, *owners.Tree) {
	if !item.IsValid() {
		return "", nil
	}
	if len(list.ListKeys()) == 0 || marshalsItself(s.typ) {
		id, _ := identity(item, s, list) // an item without a name has no owner
		return id, set.Child(itemPrefix(list), id)
	}
	// A zero under omitempty may have been stored as it is, or be missing.
	for _, keepZeros := range [...]bool{true, false} {
		id, err := keyedIdentity(list, func(out []byte, key string) ([]byte, error) {
			f := s.byName[key]
			if f == nil {
				return out, nil
			}
			if value := fieldAt(item, f.Index); value.IsValid() && (keepZeros || !omits(f, value)) {
				return appendKey(out, value, f)
			}
			return out, nil
		})
		if child := set.Child(stepKey, id); err == nil && child != nil {
			return id, child
		}
	}
	return "", nil
}

// completeKeys adds the keys that an item needs but its manager does not own.
// A key that its default stands in for stays out, or applying would claim it.
func (x *extractor) completeKeys(dst reflect.Value, to *shape, src reflect.Value, from *shape, list *schema.Type) {
	if to.kind != kindBuilder {
		return
	}
	for _, key := range list.ListKeys() {
		f, target, declared := from.byName[key], to.byName[key], list.Item().Child(key)
		if f == nil || target == nil || !isUnset(fieldAt(dst, target.Index)) {
			continue
		}
		value := fieldAt(src, f.Index)
		if isUnset(value) {
			continue
		}
		if text, _ := appendKey(nil, value, f); declared.OptionalKey && (omits(f, value) || string(text) == string(declared.Default)) {
			continue
		}
		x.whole(ensureFieldAt(dst, target.Index), target.shape.get(), value, f.shape.get())
	}
}

func (x *extractor) throughJSON(dst reflect.Value, to *shape, src reflect.Value, from *shape, t *schema.Type, set *owners.Tree) {
	var value any
	text, err := appendLeaf(nil, src, from)
	if err == nil {
		err = kjson.UnmarshalCaseSensitivePreserveInts(text, &value)
	}
	if err == nil {
		text, err = json.Marshal(ownedPart(value, t, set))
	}
	if err == nil {
		var node *document.Node
		if node, err = document.Parse(text); err == nil {
			var d decoder
			d.value(node, dst, to, t)
			err = d.err()
		}
	}
	if err != nil {
		x.failf("%w", err)
	}
}
