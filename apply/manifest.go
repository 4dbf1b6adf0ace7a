package apply

import (
	"errors"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/applygen/applygen/apply/internal/manifest"
)

// Manifest is the apply configuration of any kind, with no Go type. It may have
// tombstones, as markers or as paths in the annotation applygen/unset.
//
// An applier checks it against the server's schema. The functions of this package
// have no server, so they use applygen's own schema for a built-in kind, know only the
// metadata of any other, and let unknown fields pass.
type Manifest struct{ holder } //nolint:unused // package manifest calls its promoted methods

type holder = manifest.Holder //nolint:unused // see Manifest

var _ runtime.ApplyConfiguration = (*Manifest)(nil)

func wrap(inside *manifest.Manifest) *Manifest {
	m := &Manifest{}
	manifest.Store(m, inside)
	return m
}

// inside returns nil for a Manifest that is nil or empty.
func (m *Manifest) inside() *manifest.Manifest {
	inside, _ := manifest.Of(m)
	return inside
}

// ReadManifests returns every object in a YAML or JSON file, which may have many
// documents and lists. Errors and warnings start with the name and a line.
//
// It takes what kubectl get and helm template print. It drops the metadata that a
// server sets, and takes the last of a repeated key, with a warning. A file may have
// up to 32 MiB, 800,000 values and 1,000 levels.
func ReadManifests(name string, data []byte) ([]*Manifest, error) {
	all, err := manifest.Read(name, data)
	var manifests []*Manifest
	for _, inside := range all {
		manifests = append(manifests, wrap(inside))
	}
	return manifests, err
}

// FromUnstructured returns a copy of an object as a manifest. It drops the metadata
// that a server sets, except for a uid or resourceVersion: as in a builder, those
// are preconditions.
func FromUnstructured(obj *unstructured.Unstructured) (*Manifest, error) {
	if obj == nil {
		return nil, errors.New("the object is nil")
	}
	inside, err := manifest.FromValue(obj.Object)
	if err != nil {
		return nil, err
	}
	return wrap(inside), nil
}

// IsApplyConfiguration makes a Manifest a runtime.ApplyConfiguration.
func (*Manifest) IsApplyConfiguration() {}

// DeepCopy returns a manifest that does not change with m.
func (m *Manifest) DeepCopy() *Manifest {
	if m == nil {
		return nil
	}
	return wrap(m.inside())
}

// GroupVersionKind returns the object's apiVersion and kind.
func (m *Manifest) GroupVersionKind() schema.GroupVersionKind {
	if inside := m.inside(); inside != nil {
		return inside.Kind()
	}
	return schema.GroupVersionKind{}
}

// GetAPIVersion returns the apiVersion, as a builder does.
func (m *Manifest) GetAPIVersion() *string {
	return ifSet(m.GroupVersionKind().GroupVersion().String())
}

// GetKind returns the kind, as a builder does.
func (m *Manifest) GetKind() *string { return ifSet(m.GroupVersionKind().Kind) }

// GetName returns the object's name, as a builder does.
func (m *Manifest) GetName() *string { return ifSet(m.text((*manifest.Manifest).Name)) }

// GetNamespace returns the object's namespace, or nil if it has none.
func (m *Manifest) GetNamespace() *string { return ifSet(m.text((*manifest.Manifest).Namespace)) }

// Source returns where the object starts, as in "app.yaml:12". It is empty for a
// manifest that did not come from ReadManifests.
func (m *Manifest) Source() string { return m.text((*manifest.Manifest).Source) }

func (m *Manifest) text(get func(*manifest.Manifest) string) string {
	if inside := m.inside(); inside != nil {
		return get(inside)
	}
	return ""
}

func ifSet(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// WithNamespace sets the object's namespace, and returns m.
func (m *Manifest) WithNamespace(namespace string) *Manifest {
	if inside := m.inside(); inside != nil {
		edited, _ := inside.With(namespace, "metadata", "namespace") // any string will do
		manifest.Store(m, edited)
	}
	return m
}

// Warnings returns a line for each repeated key in the object's text.
func (m *Manifest) Warnings() []string {
	if inside := m.inside(); inside != nil {
		return inside.Warnings()
	}
	return nil
}

// MarshalJSON is Marshal, but fails where a server is known to store a tombstone as
// data: in place of a map of strings, or in the annotation applygen/unset.
func (m Manifest) MarshalJSON() ([]byte, error) {
	inside, err := manifest.Of(m)
	if err == nil {
		err = inside.CheckSendable()
	}
	if err != nil {
		return nil, err
	}
	return inside.JSON(), nil
}

// UnmarshalJSON reads one object, as FromUnstructured does.
func (m *Manifest) UnmarshalJSON(data []byte) error {
	inside, err := manifest.Parse(data)
	if err == nil {
		manifest.Store(m, inside)
	}
	return err
}
