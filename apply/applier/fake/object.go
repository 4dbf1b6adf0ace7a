package fake

import (
	"maps"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/applygen/applygen/apply/internal/intent"
)

const (
	metadataField = "metadata"
	specField     = "spec"
	statusField   = "status"
)

// object keeps managedFields beside its content, because an Unstructured
// converts them each time that they are read. Once stored, it never changes.
type object struct {
	unstructured.Unstructured
	owners []metav1.ManagedFieldsEntry
	// hidden names the empty maps and lists that an apply left in a custom resource's
	// metadata. A server stores them and never shows them, so dropping one is a write.
	hidden []string
}

func newObject(content map[string]any, owners []metav1.ManagedFieldsEntry) *object {
	return &object{Unstructured: unstructured.Unstructured{Object: content}, owners: owners}
}

func (o *object) GetManagedFields() []metav1.ManagedFieldsEntry       { return o.owners }
func (o *object) SetManagedFields(owners []metav1.ManagedFieldsEntry) { o.owners = owners }

func (o *object) DeepCopyObject() runtime.Object {
	return newObject(runtime.DeepCopyJSON(o.Object), slices.Clone(o.owners))
}

// shallowCopy returns a copy whose top level and metadata may be assigned to.
func (o *object) shallowCopy() *object {
	content := maps.Clone(o.Object)
	if metadata, ok := content[metadataField].(map[string]any); ok {
		content[metadataField] = maps.Clone(metadata)
	}
	return newObject(content, o.owners)
}

// export returns the object as a client sees it, sharing nothing.
func (o *object) export() *unstructured.Unstructured {
	exported := o.DeepCopy()
	if len(o.owners) > 0 {
		exported.SetManagedFields(o.owners)
	}
	return exported
}

// takeField makes a top-level field as it is in another object.
func (o *object) takeField(name string, from *object) {
	if value, ok := from.Object[name]; ok {
		o.Object[name] = value
	} else {
		delete(o.Object, name)
	}
}

// emptyInMetadata names the maps and lists that are there with nothing in them.
func (o *object) emptyInMetadata() (names []string) {
	metadata, _ := o.Object[metadataField].(map[string]any)
	for _, name := range []string{"annotations", "finalizers", "labels", "ownerReferences"} {
		if value, present := metadata[name]; present && intent.IsEmpty(value) {
			names = append(names, name)
		}
	}
	return names
}

// differsBeyond reports whether a top-level field other than those named differs.
func (o *object) differsBeyond(other *object, names ...string) bool {
	a, b := maps.Clone(o.Object), maps.Clone(other.Object)
	for _, name := range names {
		delete(a, name)
		delete(b, name)
	}
	return !reflect.DeepEqual(a, b)
}

// equal ignores the times in managedFields, for which a server writes nothing.
func (o *object) equal(other *object) bool {
	for _, a := range o.owners {
		if !slices.ContainsFunc(other.owners, func(b metav1.ManagedFieldsEntry) bool { return sameEntry(a, b) }) {
			return false
		}
	}
	return len(o.owners) == len(other.owners) && slices.Equal(o.hidden, other.hidden) && reflect.DeepEqual(o.Object, other.Object)
}

func sameEntry(a, b metav1.ManagedFieldsEntry) bool {
	return a.Manager == b.Manager && a.Operation == b.Operation && a.APIVersion == b.APIVersion &&
		a.Subresource == b.Subresource && reflect.DeepEqual(a.FieldsV1, b.FieldsV1)
}
