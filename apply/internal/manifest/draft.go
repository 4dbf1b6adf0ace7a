package manifest

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/applygen/applygen/apply/internal/document"
	"github.com/applygen/applygen/apply/internal/intent"
	"github.com/applygen/applygen/apply/internal/paths"
	"github.com/applygen/applygen/internal/marker"
	"github.com/applygen/applygen/internal/schema"
)

// Draft is a manifest in a form that can be edited.
type Draft struct {
	// Object has its markers inline, and lacks the annotation for tombstones.
	Object map[string]any
	// Unplaced has the lines of that annotation that lead out of the known type.
	Unplaced []string
}

// Draft reads the manifest as a value of type t, which may know only a part of it.
// It also returns the other paths of the annotation.
func (m *Manifest) Draft(t *schema.Type) (draft Draft, listed *fieldpath.Set, err error) {
	r := &reader{Manifest: m, kind: t, lenient: true, keepsMarkers: true}
	draft.Object, _ = r.object(m.root, t, nil)
	listed = fieldpath.NewSet()
	if node := m.annotation(); node != nil {
		if metadata := intent.Metadata(draft.Object); intent.IsEmpty(metadata["annotations"]) {
			delete(metadata, "annotations")
		}
		for _, line := range pathsIn(node.Text) {
			if path, err := paths.Parse(line, t); err == nil && (intent.Intent{Type: t}).CheckOwnable(path) == nil {
				listed.Insert(path)
			} else {
				draft.Unplaced = append(draft.Unplaced, line)
			}
		}
	}
	return draft, listed, errors.Join(t.Err(), r.err())
}

// Revised returns the manifest with the content of an edited draft.
func (m Manifest) Revised(draft Draft) (*Manifest, error) {
	text, err := json.Marshal(draft.Object)
	if err != nil {
		return nil, err
	}
	root, err := document.ParseJSON(text)
	if err != nil {
		return nil, err
	}
	if len(draft.Unplaced) > 0 {
		if nodeAt(root, "metadata", "annotations", marker.Key) != nil {
			return nil, errors.New("the annotations cannot be unset while they list tombstones")
		}
		root = with(root, &document.Node{Kind: document.String, Text: strings.Join(draft.Unplaced, "\n")}, "metadata", "annotations", marker.Annotation)
	}
	asWritten(root, m.root)
	m.root = root
	return &m, m.check()
}

// asWritten gives an edited node the lines, the order of keys and the spelling of
// the original. Only a schema can say whether a bare "on" is a string.
func asWritten(edited, original *document.Node) {
	if edited.Kind != original.Kind || edited.Text != original.Text {
		setLines(edited, original.Line)
		return
	}
	edited.Line, edited.Spelling = original.Line, original.Spelling
	places := make(map[string]int, len(original.Children))
	for i, child := range original.Children {
		places[child.Key] = i
	}
	placeOf := func(member *document.Node) int {
		if i, ok := places[member.Key]; ok {
			return i
		}
		return len(original.Children)
	}
	if edited.Kind == document.Object {
		slices.SortStableFunc(edited.Children, func(a, b *document.Node) int { return placeOf(a) - placeOf(b) })
	}
	for i, child := range edited.Children {
		if edited.Kind == document.Object {
			i = placeOf(child)
		}
		if i < len(original.Children) {
			asWritten(child, original.Children[i])
		} else {
			setLines(child, original.Line)
		}
	}
}

// Markers returns the unstructured value that has just these tombstones.
func Markers(set *fieldpath.Set) any {
	object, items := map[string]any{}, []any(nil)
	add := func(element fieldpath.PathElement, content any) {
		if element.FieldName != nil {
			object[*element.FieldName] = content
		} else if item, ok := content.(map[string]any); ok {
			items = append(items, named(item, element))
		}
	}
	set.Members.Iterate(func(element fieldpath.PathElement) { add(element, newMarker()) })
	set.Children.Iterate(func(element fieldpath.PathElement) {
		if !set.Members.Has(element) {
			add(element, Markers(set.WithPrefix(element)))
		}
	})
	if items != nil {
		return items
	}
	return object
}

func newMarker() map[string]any { return map[string]any{marker.Key: marker.Unset} }

// named adds the keys or the value that say which item of a list this is.
func named(item map[string]any, element fieldpath.PathElement) map[string]any {
	if element.Key == nil {
		item[marker.SetValue] = (*element.Value).Unstructured()
		return item
	}
	for _, key := range *element.Key {
		item[key.Name] = key.Value.Unstructured()
	}
	return item
}
