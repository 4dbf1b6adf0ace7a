package builder

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/applygen/applygen/apply/internal/builtin"
	"github.com/applygen/applygen/apply/internal/owners"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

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
	if !root.isKind() {
		return cmp.Or(root.topology.Err(), fmt.Errorf("the schema does not have %s as a kind; generate it again", root.shape.typ))
	}
	if len(metadata.ManagedFields) == 0 && (metadata.UID != "" || metadata.ResourceVersion != "") && hasContent() {
		return fmt.Errorf("extracting %s %q: %w", root.topology.Kind, metadata.Name, cmp.Or(root.topology.Err(), ErrNoManagedFields))
	}
	entries, err := owners.AtRest(metadata.ManagedFields, owners.Applier(manager, subresource))
	if err != nil {
		return fmt.Errorf("extracting %s %q: %w", root.topology.Kind, metadata.Name, err)
	}
	x := extractor{converter: converter{walk: walk{path: make([]step, 0, 12)}, keepZeroStructs: builtin.Is(root.topology)}, identity: make([]byte, 0, 64)}
	if set := x.entry(entries, manager, subresource, root.topology); set != nil {
		copyOwned(&x, set)
	}
	if set := x.entry(entries, manager+marker.HolderSuffix, subresource, root.topology); set != nil {
		x.restoreTombstones(root, set)
	}
	if err := cmp.Or(root.topology.Err(), x.err()); err != nil {
		return fmt.Errorf("extracting %s %q for %q: %w", root.topology.Kind, metadata.Name, manager, err)
	}
	root.setKind()
	identity := root.field("metadata")
	identity.field("name").setText(metadata.Name)
	if namespaced || metadata.Namespace != "" {
		identity.field("namespace").setText(metadata.Namespace)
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
	identity     []byte
	spare        batches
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
		set, err := owners.TreeOf(*entry)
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
	target := to.target()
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
	case target.hasTexts && from.typ == target.typ:
		found = ownedEntries(value, src, set, func(text string) string { return text })
	case target.hasQuantities && from.typ == target.typ:
		found = ownedEntries(value, src, set, resource.Quantity.DeepCopy)
	case target.kind == kindMap:
		value.Set(reflect.MakeMap(target.typ))
		x.eachEntry(value, src, func(key string, into, entry reflect.Value) bool {
			child := set.Child(owners.FieldStep, key)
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

// ownedEntries is part for a map that suits mapAt.
func ownedEntries[V any](dst, src reflect.Value, set *owners.Tree, clone func(V) V) bool {
	live := *mapAt[V](recordOf(addressable(src)))
	owned := make(map[string]V, min(len(live), len(set.Below)))
	for i := range set.Below {
		key, isEntry := set.Below[i].Field()
		if value, ok := live[key]; ok && isEntry {
			owned[key] = clone(value)
		}
	}
	*mapAt[V](recordOf(dst)) = owned
	return len(owned) > 0
}

func makeEmpty(v reflect.Value) {
	switch v.Kind() {
	case reflect.Slice:
		allocate(v, 0)
	case reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
	}
}

func (x *extractor) fields(dst reflect.Value, to *shape, src reflect.Value, from *shape, t *schema.Type, set *owners.Tree) (found bool) {
	for i := range set.Below {
		child := &set.Below[i]
		name, _ := child.Field()
		f, target := from.byName[name], to.byName[name]
		if f != nil && target != nil && x.copyScalar(dst, target, fieldAt(src, f.Index), f.shape.get()) {
			found = true
			continue
		}
		x.pushField(name)
		switch {
		case f == nil && x.otherVersion != "":
			x.failf("the field was applied in %s and this version lacks it; extract from that version", x.otherVersion)
		case f == nil:
			// The server is newer than the Go type.
		case target == nil:
			x.lacksField(to, from)
		case isUnset(fieldAt(src, f.Index)) && child.IsLeaf() && t.Child(name).IsNullable() && target.state != nil:
			target.setMarks(dst, nil, &mark{Verb: verbNull})
			found = true
		case x.part(ensureFieldAt(dst, target.Index), target.shape.get(), fieldAt(src, f.Index), f.shape.get(), to.childTopology(t, target), child):
			found = true
		}
		x.pop()
	}
	return found
}

// copyScalar fills a field if that needs no step in the path, as most do not.
func (x *extractor) copyScalar(dst reflect.Value, target *field, src reflect.Value, from *shape) bool {
	if !target.word.isScalar() {
		return false
	}
	if src, from = from.follow(src); from.plain != target.word.target || !src.IsValid() {
		return false
	}
	target.word.at(recordOf(dst)).pointTo(x.spare.copy(recordOf(addressable(src)), from.plain))
	return true
}

func (x *extractor) ownedItems(dst reflect.Value, to *shape, src reflect.Value, from *shape, t *schema.Type, set *owners.Tree) bool {
	allocate(dst, min(src.Len(), len(set.Below)))
	dst.SetLen(0)
	live, target := recordOf(addressable(src)).items(from), to.elem.get()
	x.push(step{in: t, isItem: true, items: live})
	for i := range live.length {
		child := x.findItem(live.at(i), live.shape, t, set)
		if child == nil {
			continue
		}
		x.path[len(x.path)-1].index = i
		dst.Grow(1)
		dst.SetLen(dst.Len() + 1)
		into := dst.Index(dst.Len() - 1)
		item, itemShape := live.shape.follow(src.Index(i))
		x.part(into, target, item, itemShape, t.Item(), child)
		x.completeKeys(into, target, item, itemShape, t)
	}
	x.pop()
	return dst.Len() > 0
}

// findItem looks up an item of an API list in a field set.
func (x *extractor) findItem(item record, s *shape, list *schema.Type, set *owners.Tree) *owners.Tree {
	// A zero under omitempty may have been stored as it is, or be missing.
	for _, keepZeros := range [...]bool{true, false} {
		var err error
		x.identity, err = appendIdentity(x.identity[:0], item, s, list, keepZeros)
		if child := set.Item(list, x.identity); err == nil && child != nil {
			return child
		}
	}
	return nil
}

// completeKeys adds the keys that an item needs but its manager does not own.
// A key that its default stands in for stays out, or applying would claim it.
func (x *extractor) completeKeys(dst reflect.Value, to *shape, src reflect.Value, from *shape, list *schema.Type) {
	if to.kind != kindBuilder {
		return
	}
	for _, key := range list.ListKeys() {
		target := to.byName[key]
		if target == nil || !isUnset(fieldAt(dst, target.Index)) || from.byName[key] == nil {
			continue
		}
		f, declared := from.byName[key], list.Item().Child(key)
		value := fieldAt(src, f.Index)
		if isUnset(value) {
			continue
		}
		if text, _ := appendName(nil, value, f.shape.get(), f.Tag.Quoted); declared != nil && declared.OptionalKey && (omits(f, value) || string(text) == string(declared.Default)) {
			continue
		}
		x.whole(ensureFieldAt(dst, target.Index), target.shape.get(), value, f.shape.get())
	}
}

func (x *extractor) throughJSON(dst reflect.Value, to *shape, src reflect.Value, from *shape, t *schema.Type, set *owners.Tree) {
	var text []byte
	value, err := toUnstructured(src, from)
	if err == nil {
		text, err = json.Marshal(owners.OwnedPart(value, t, set))
	}
	if err == nil {
		var node *document.Node
		if node, err = document.Parse(text); err == nil {
			var d decoder
			d.value(node, dst, to, t)
			err = d.err()
		}
	}
	x.check(err)
}
