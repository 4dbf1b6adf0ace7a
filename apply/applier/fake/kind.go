package fake

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apimachinery/pkg/version"
)

// kind is one served version of a kind. Servers share it, so it never changes.
type kind struct {
	schema.GroupVersionKind
	form
	plural     string
	namespaced bool
	hasStatus  bool
	// managers returns the field manager of each subresource.
	managers func() (map[string]*managedfields.FieldManager, error)
}

// form is what differs between built-in kinds and custom resources.
type form interface {
	// zero returns the content of an object with nothing set.
	zero() map[string]any
	// coerce returns content as a server decodes it, and the fields that it drops.
	coerce(content map[string]any) (_ map[string]any, unknown []error, _ error)
	// complete is coerce for the result of an apply, which is not decoded.
	complete(content map[string]any) (map[string]any, error)
	validate(content map[string]any) field.ErrorList
	validateName(name string, prefix bool) []string
	// openAPI returns the kind's definition and all that it refers to.
	openAPI() (definitions, error)
}

func (k *kind) isBuiltIn() bool {
	_, ok := k.form.(goType)
	return ok
}

func (k *kind) resource() schema.GroupResource {
	return schema.GroupResource{Group: k.Group, Resource: k.plural}
}

func (k *kind) empty() *object {
	obj := newObject(k.zero(), nil)
	obj.SetGroupVersionKind(k.GroupVersionKind)
	return obj
}

// view returns a stored object in k's version.
func (k *kind) view(stored *object) (*object, error) {
	if stored.GroupVersionKind() == k.GroupVersionKind {
		return stored, nil
	}
	if k.isBuiltIn() {
		return nil, failure(http.StatusNotImplemented, metav1.StatusReasonUnknown, "the fake server cannot convert the %s %q from %s to %s",
			k.Kind, stored.GetName(), stored.GetAPIVersion(), k.GroupVersion())
	}
	obj := stored.shallowCopy()
	obj.hidden = stored.hidden
	obj.SetGroupVersionKind(k.GroupVersionKind)
	return obj, nil
}

// decode reads a whole object, as it is created, updated or patched.
func (k *kind) decode(text []byte, fieldValidation string) (*object, error) {
	var content map[string]any
	if err := utiljson.Unmarshal(text, &content); err != nil {
		return nil, err
	} else if content == nil {
		return nil, errors.New("the object is null")
	}
	for name, want := range map[string]string{"apiVersion": k.GroupVersion().String(), "kind": k.Kind} {
		if got := content[name]; got != nil && got != want {
			return nil, fmt.Errorf("the %s is %v, but must be %s", name, got, want)
		}
		content[name] = want
	}
	var head struct {
		Metadata struct {
			ManagedFields []metav1.ManagedFieldsEntry `json:"managedFields"`
		} `json:"metadata"`
	}
	if err := utiljson.Unmarshal(text, &head); err != nil {
		return nil, err
	}
	if metadata, ok := content[metadataField].(map[string]any); ok {
		delete(metadata, "managedFields")
	}
	content, unknown, err := k.coerce(content)
	if err != nil {
		return nil, err
	}
	if len(unknown) > 0 && fieldValidation == metav1.FieldValidationStrict {
		return nil, runtime.NewStrictDecodingError(unknown)
	}
	owners := head.Metadata.ManagedFields
	if len(owners) == 0 && !k.isBuiltIn() {
		owners = nil // the server drops an empty list here, so it clears nothing
	}
	return newObject(content, owners), nil
}

// throughGoType decodes content into a Go value and encodes it again.
func throughGoType(content map[string]any, value any) (_ map[string]any, unknown []error, err error) {
	err = runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(content, value, true)
	if strict, ok := runtime.AsStrictDecodingError(err); ok {
		unknown = strict.Errors()
	} else if err != nil {
		return nil, nil, err
	}
	content, err = runtime.DefaultUnstructuredConverter.ToUnstructured(value)
	return content, unknown, err
}

// catalog is the kinds that a server serves. It is replaced, never changed.
type catalog map[schema.GroupVersionKind]*kind

// replace returns a catalog in which a kind has exactly the given versions.
func (c catalog) replace(name schema.GroupKind, versions []*kind) catalog {
	next := maps.Clone(c)
	maps.DeleteFunc(next, func(gvk schema.GroupVersionKind, _ *kind) bool { return gvk.GroupKind() == name })
	for _, k := range versions {
		next[k.GroupVersionKind] = k
	}
	return next
}

// sorted puts the preferred version of each group first.
func (c catalog) sorted() []*kind {
	return slices.SortedFunc(maps.Values(c), func(a, b *kind) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), version.CompareKubeAwareVersionStrings(b.Version, a.Version), cmp.Compare(a.Kind, b.Kind))
	})
}

func (c catalog) byResource(gv schema.GroupVersion, plural string) *kind {
	for _, k := range c {
		if k.plural == plural && k.GroupVersion() == gv {
			return k
		}
	}
	return nil
}
