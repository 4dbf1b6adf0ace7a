package peers

import (
	"encoding/json"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/client-go/kubernetes/scheme"
)

// owner names an Apply entry of managedFields.
type owner struct{ Manager, Subresource string }

// stored is an object as an API server would keep it, made by the real field
// manager with client-go's schema. There is no validation, which random values
// would fail.
type stored struct {
	gvk    schema.GroupVersionKind
	object runtime.Object
}

func newStored(gvk schema.GroupVersionKind) stored {
	s := stored{gvk, must(scheme.Scheme.New(gvk))}
	s.object.GetObjectKind().SetGroupVersionKind(gvk)
	return s
}

// applied returns the object after an apply with force.
func (s stored) applied(t *testing.T, content map[string]any, by owner) stored {
	t.Helper()
	fields := must(managedfields.NewDefaultFieldManager(theirConverter(), scheme.Scheme, scheme.Scheme, scheme.Scheme,
		s.gvk, s.gvk.GroupVersion(), by.Subresource, nil))
	result, err := fields.Apply(s.object.DeepCopyObject(), &unstructured.Unstructured{Object: content}, by.Manager, true)
	if err != nil {
		t.Fatal(err)
	}
	next := newStored(s.gvk)
	if err := json.Unmarshal(mustMarshal(t, json.Marshal, result), next.object); err != nil {
		t.Fatal(err)
	}
	return next
}

// state is an object's content and ownership, without the times of writes.
type state struct {
	Content map[string]any
	Owned   map[string]map[string]any
}

func (s stored) state(t *testing.T) state {
	t.Helper()
	current := state{manifest(t, s.object), map[string]map[string]any{}}
	unstructured.RemoveNestedField(current.Content, "metadata", "managedFields")
	for _, entry := range must(meta.Accessor(s.object)).GetManagedFields() {
		current.Owned[entry.Manager+"/"+entry.Subresource] = decode(t, entry.FieldsV1.GetRawBytes())
	}
	return current
}
