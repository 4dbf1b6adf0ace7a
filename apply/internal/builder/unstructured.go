package builder

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/applygen/applygen/apply/internal/owners"
	"github.com/applygen/applygen/internal/schema"
)

// ExtractUnstructured is Extract for a kind that has no Go type.
func ExtractUnstructured(b any, obj *unstructured.Unstructured, manager, subresource string, namespaced bool) error {
	if obj == nil {
		return errors.New("cannot extract from a nil *unstructured.Unstructured")
	}
	root := rootSlot(b)
	kind := root.topology
	if err := kind.Err(); err != nil {
		return err
	}
	if obj.GetAPIVersion() != kind.APIVersion || obj.GetKind() != kind.Kind {
		return fmt.Errorf("cannot extract a %s of %s from an object with kind %q and apiVersion %q", kind.Kind, kind.APIVersion, obj.GetKind(), obj.GetAPIVersion())
	}
	metadata := &metav1.ObjectMeta{
		Name: obj.GetName(), Namespace: obj.GetNamespace(), UID: obj.GetUID(),
		ResourceVersion: obj.GetResourceVersion(), ManagedFields: obj.GetManagedFields(),
	}
	return extract(root, metadata, manager, subresource, namespaced,
		func() bool { return hasUnstructuredContent(obj.Object, kind) },
		func(x *extractor, set *owners.Tree) { x.decodeOwned(b, obj.Object, kind, set) })
}

// decodeOwned fills b with the owned part of an object. It fails on a field
// that b lacks, since applying the builder would then delete that field.
func (x *extractor) decodeOwned(b any, object map[string]any, kind *schema.Type, set *owners.Tree) {
	if x.findMissing(kind, set); len(x.faults) > 0 || set.IsLeaf() {
		return
	}
	text, err := json.Marshal(owners.OwnedPart(object, kind, set))
	if err == nil {
		err = DecodeManifest(text, b)
	}
	x.check(err)
}

// findMissing reports the owned fields that a type has no place for.
func (x *extractor) findMissing(t *schema.Type, set *owners.Tree) {
	for i := range set.Below {
		child := &set.Below[i]
		at := stepTo(child, t)
		switch x.push(at); {
		case at.isItem:
			x.findMissing(t.Item(), child)
		case t == nil || t.Child(at.name) != nil:
			x.findMissing(t.Child(at.name), child)
		case x.otherVersion != "":
			x.failf("the field was applied in %s and this version lacks it; extract from that version", x.otherVersion)
		default:
			x.failf("the builder lacks this field; generate it from the CRD that the server has")
		}
		x.pop()
	}
}

// hasUnstructuredContent is hasContent for an unstructured object.
func hasUnstructuredContent(object map[string]any, kind *schema.Type) bool {
	metadata, _ := object["metadata"].(map[string]any)
	for _, ownable := range [...]string{"labels", "annotations", "finalizers", "ownerReferences", "generateName"} {
		if metadata[ownable] != nil {
			return true
		}
	}
	rest := maps.Clone(object)
	for _, identity := range [...]string{"apiVersion", "kind", "metadata"} {
		delete(rest, identity)
	}
	text, err := json.Marshal(rest)
	return err != nil || !isDefaulted(text, nil, kind)
}
