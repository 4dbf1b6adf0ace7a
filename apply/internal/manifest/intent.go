package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/applygen/applygen/apply/internal/builtin"
	"github.com/applygen/applygen/apply/internal/document"
	"github.com/applygen/applygen/apply/internal/intent"
	"github.com/applygen/applygen/apply/internal/paths"
	"github.com/applygen/applygen/internal/marker"
	"github.com/applygen/applygen/internal/schema"
)

// Part says which of a manifest's values count. All its tombstones always do, so
// that one in the wrong place is reported.
type Part uint8

const (
	// Whole is all of them.
	Whole Part = iota
	// Main leaves out the status, if the kind has a subresource for that.
	Main
	// Status is the status and the object's identity.
	Status
)

const status = "status"

// Through returns the part that an apply to a subresource, or to "", can change.
func Through(subresource string) Part {
	switch subresource {
	case "":
		return Main
	case status:
		return Status
	default:
		return Whole
	}
}

// Intent checks the manifest against the type of its kind. Each fault names its
// file, line and path.
func (m *Manifest) Intent(t *schema.Type, part Part) (intent.Intent, error) {
	return m.read(t, part, false)
}

// LikelyType returns the best type that can be had without a server: the one from
// WithType, or the built-in one, or else one that knows only the metadata.
func (m *Manifest) LikelyType() *schema.Type {
	if m.pinned != nil {
		return m.pinned
	}
	return cmp.Or(builtin.TypeOfKind(m.Kind().ToAPIVersionAndKind()), builtin.AnyKind())
}

// LikelyIntent is Intent with LikelyType. It lets unknown fields pass. In a list
// that is not known, a marker names an item by what stands beside it, and an item
// with tombstones inside is named by its index.
func (m *Manifest) LikelyIntent(part Part) (intent.Intent, error) {
	return m.read(m.LikelyType(), part, true)
}

// Settled returns JSON that says what the manifest does with the type from WithType,
// and no longer depends on how YAML spelt it.
func (m *Manifest) Settled(part Part) ([]byte, error) {
	in, err := m.Intent(m.pinned, part)
	if err != nil {
		return nil, err
	}
	settled, err := FromIntent(in)
	if err != nil {
		return nil, err
	}
	return settled.JSON(), nil
}

// CheckSendable fails if a server that got the JSON would store a tombstone as data.
func (m *Manifest) CheckSendable() error {
	const advice = "an API server would store this as data; send the manifest with the applier package, or write it with apply.Marshal"
	if m.ListsTombstones() {
		return fmt.Errorf("the annotation %s: %s", marker.Annotation, advice)
	}
	in, err := m.LikelyIntent(Whole)
	if err != nil {
		return err
	}
	for _, path := range paths.List(in.Tombstones) {
		if in.Type.At(path...).AcceptsAnyStringEntry() {
			return fmt.Errorf("the tombstone at %s: %s", paths.Format(path), advice)
		}
	}
	return nil
}

func (m *Manifest) read(t *schema.Type, part Part, lenient bool) (intent.Intent, error) {
	r := &reader{Manifest: m, kind: t, lenient: lenient}
	root, dropsStatus := m.root, part == Main && t != nil && t.HasStatus
	if node := root.Child(status); dropsStatus && node != nil && !hasMarker(node) {
		root = with(root, nil, status) // unchecked, since it may come from a newer server
	}
	object, _ := r.object(root, t, nil)
	if trim(object, part); dropsStatus {
		delete(object, status)
	}
	in := intent.Intent{Value: object, Type: t, Tombstones: fieldpath.NewSet()}
	r.readAnnotation()
	values := in.Tree(object)
	for _, stone := range r.tombstones {
		r.path = stone.path
		isGuess := lenient && slices.ContainsFunc(stone.path, func(e fieldpath.PathElement) bool { return e.Index != nil }) && t.At(stone.path...) == nil
		if err := in.CheckOwnable(stone.path); err != nil && !isGuess {
			r.failf(stone.node, "this cannot have a tombstone: %w", err)
		} else if value := values.At(stone.path...); value != nil && (value.Value != nil || !lenient) {
			r.failf(stone.node, "this has both a value and a tombstone; keep one")
		}
		in.Tombstones.Insert(stone.path)
	}
	if err := errors.Join(t.Err(), r.err()); err != nil {
		return intent.Intent{}, err
	}
	in.Tombstones = paths.Outermost(in.Tombstones)
	return in, nil
}

func hasMarker(node *document.Node) bool {
	return node.Key == marker.Key || slices.ContainsFunc(node.Children, hasMarker)
}

// trim removes what would be sent in vain.
func trim(object map[string]any, part Part) {
	metadata := intent.Metadata(object)
	for name, value := range metadata {
		// A server stores no empty labels, yet records an owner for them.
		if intent.IsEmpty(value) || value == any("") || part == Status && !slices.Contains([]string{"name", "namespace", "uid", "resourceVersion"}, name) {
			delete(metadata, name)
		}
	}
	for name := range object {
		if part == Status && !slices.Contains([]string{"apiVersion", "kind", "metadata", status}, name) {
			delete(object, name)
		}
	}
}

// pathsIn returns the lines of the annotation, less empty ones and comments.
func pathsIn(annotation string) (lines []string) {
	for line := range strings.Lines(annotation) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "#") {
			lines = append(lines, line)
		}
	}
	return lines
}

func (r *reader) readAnnotation() {
	node := r.annotation()
	if r.path = paths.Of("metadata", "annotations", marker.Annotation); node == nil || node.Kind == document.Null {
		return
	}
	if node.Kind != document.String {
		r.failf(node, "expected a string with one path a line, got %s", node.Kind)
		return
	}
	for _, line := range pathsIn(node.Text) {
		path, err := paths.Parse(line, r.kind)
		if err != nil && r.lenient {
			path, err = paths.Parse(line, nil)
		}
		if err != nil {
			r.failf(node, "%w", err)
			continue
		}
		r.tombstones = append(r.tombstones, tombstone{path, node})
	}
}
