// Package manifest is the inside of apply.Manifest: an object of any kind as it
// was written, which becomes an intent once its schema is known.
package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"
	kjson "sigs.k8s.io/json"

	"github.com/applygen/applygen/apply/internal/document"
	"github.com/applygen/applygen/apply/internal/intent"
	"github.com/applygen/applygen/apply/internal/paths"
	"github.com/applygen/applygen/internal/marker"
	"github.com/applygen/applygen/internal/schema"
)

// Manifest has an apiVersion, a kind and a name. It never changes: an edit returns
// another, which shares the rest.
type Manifest struct {
	root *document.Node
	// file is empty for a manifest that was not read from one.
	file     string
	warnings []string
	pinned   *schema.Type
}

// IsApplyConfiguration lets an applier take a Manifest as it is.
func (*Manifest) IsApplyConfiguration() {}

// Holder is what apply.Manifest embeds. It adds nothing to that type's API.
type Holder struct{ held *Manifest }

func (h Holder) get() *Manifest   { return h.held }
func (h *Holder) set(m *Manifest) { h.held = m }

// Receiver is a pointer to an apply.Manifest.
type Receiver interface{ set(*Manifest) }

// Store puts m into an apply.Manifest.
func Store(into Receiver, m *Manifest) { into.set(m) }

// Of returns the manifest that cfg is or holds, which may also be an Unstructured or
// controller-runtime's wrapper of one. For anything else it returns nil.
func Of(cfg any) (m *Manifest, err error) {
	if v := reflect.ValueOf(cfg); v.Kind() == reflect.Pointer && v.IsNil() {
		return nil, nil // package builder has the words for that
	}
	switch cfg := cfg.(type) {
	case *Manifest:
		return cfg, nil
	case interface{ get() *Manifest }:
		if m = cfg.get(); m == nil {
			err = errors.New("the manifest is empty; make it with ReadManifests or FromUnstructured")
		}
		return m, err
	case interface{ UnstructuredContent() map[string]any }:
		return FromValue(cfg.UnstructuredContent())
	}
	return nil, nil
}

// FromValue is Parse for an unstructured object.
func FromValue(object map[string]any) (*Manifest, error) {
	text, err := json.Marshal(object)
	if err != nil {
		return nil, err
	}
	return Parse(text)
}

// FromIntent returns a manifest that says what an intent does, with the intent's
// type, and with its tombstones in their annotation.
func FromIntent(in intent.Intent) (*Manifest, error) {
	m, err := FromValue(in.Value)
	if err == nil && !in.Tombstones.Empty() {
		m, err = m.With(strings.Join(paths.FormatSet(in.Tombstones), "\n"), "metadata", "annotations", marker.Annotation)
	}
	if err != nil {
		return nil, err
	}
	return m.WithType(in.Type), nil
}

// Kind returns the apiVersion and kind.
func (m *Manifest) Kind() runtimeschema.GroupVersionKind {
	return runtimeschema.FromAPIVersionAndKind(textAt(m.root, "apiVersion"), textAt(m.root, "kind"))
}

// Name returns the object's name.
func (m *Manifest) Name() string { return textAt(m.root, "metadata", "name") }

// Namespace returns the object's namespace, or "".
func (m *Manifest) Namespace() string { return textAt(m.root, "metadata", "namespace") }

// ListsTombstones reports whether the manifest has the annotation for tombstones.
func (m *Manifest) ListsTombstones() bool { return m.annotation() != nil }

func (m *Manifest) annotation() *document.Node {
	return nodeAt(m.root, "metadata", "annotations", marker.Annotation)
}

// Source returns the file and line, as in "app.yaml:12", or "".
func (m *Manifest) Source() string {
	if m.file == "" {
		return ""
	}
	return fmt.Sprintf("%s:%d", m.file, m.root.Line)
}

// Warnings returns what was odd about the text.
func (m *Manifest) Warnings() []string { return slices.Clone(m.warnings) }

// Type returns what WithType set, or nil.
func (m *Manifest) Type() *schema.Type { return m.pinned }

// WithType returns a manifest for which an applier asks no server for a schema.
func (m Manifest) WithType(t *schema.Type) *Manifest {
	m.pinned = t
	return &m
}

// JSON returns the manifest as it was written, markers and nulls included.
func (m *Manifest) JSON() []byte { return m.root.AppendJSON(nil) }

// Get returns the unstructured value that some fields lead to, as it was written,
// or nil.
func (m *Manifest) Get(names ...string) (value any) {
	if node := nodeAt(m.root, names...); node != nil {
		_ = kjson.UnmarshalCaseSensitivePreserveInts(node.AppendJSON(nil), &value) // its numbers have been checked
	}
	return value
}

// With returns the manifest with a value where some fields lead to, or with nothing
// there if the value is nil. It replaces a parent that is null or a marker.
func (m Manifest) With(value any, names ...string) (*Manifest, error) {
	var node *document.Node
	if value != nil {
		text, err := json.Marshal(value)
		if err == nil {
			node, err = document.ParseJSON(text)
		}
		if err != nil {
			return nil, err
		}
		setLines(node, m.root.Line)
	}
	m.root = with(m.root, node, names...)
	return &m, m.check()
}

func setLines(node *document.Node, line int) {
	node.Line = line
	for _, child := range node.Children {
		setLines(child, line)
	}
}

// with copies the objects on the way to a member, and sets or removes that.
func with(object, value *document.Node, names ...string) *document.Node {
	if value == nil && nodeAt(object, names...) == nil {
		return object
	}
	copied := &document.Node{Kind: document.Object, Key: object.Key, Line: object.Line}
	if object.Kind == document.Object && object.Child(marker.Key) == nil {
		copied.Children = slices.Clone(object.Children)
	}
	i := slices.IndexFunc(copied.Children, func(child *document.Node) bool { return child.Key == names[0] })
	if i < 0 {
		i, copied.Children = len(copied.Children), append(copied.Children, &document.Node{Key: names[0], Line: object.Line})
	}
	switch {
	case len(names) > 1:
		copied.Children[i] = with(copied.Children[i], value, names[1:]...)
	case value == nil:
		copied.Children = slices.Delete(copied.Children, i, i+1)
	default:
		value.Key, copied.Children[i] = names[0], value
	}
	return copied
}

func nodeAt(node *document.Node, names ...string) *document.Node {
	for _, name := range names {
		if node = node.Child(name); node == nil {
			break
		}
	}
	return node
}

func textAt(node *document.Node, names ...string) string {
	switch node = nodeAt(node, names...); {
	case node != nil && node.IsWord():
		return node.Spelling
	case node != nil && node.Kind == document.String:
		return node.Text
	}
	return ""
}
