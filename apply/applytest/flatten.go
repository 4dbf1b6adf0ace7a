package applytest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	kjson "sigs.k8s.io/json"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/applygen/applygen/apply"
	"github.com/applygen/applygen/apply/internal/document"
	"github.com/applygen/applygen/apply/internal/paths"
	"github.com/applygen/applygen/internal/marker"
	"github.com/applygen/applygen/internal/schema"
)

// tombstone is not JSON, so it equals no value.
const tombstone = "<unset>"

// leaves maps the path of each scalar, empty container and tombstone to its
// JSON.
type leaves map[string]string

type flattener struct {
	values leaves
	ignore []string
}

// flatten reads cfg with what is known of all the builders that are compared.
func flatten(cfg any, ignore []string, compared ...any) (leaves, error) {
	text, err := apply.Marshal(cfg)
	if err != nil {
		return nil, err
	}
	root, err := document.ParseJSON(text)
	if err != nil {
		return nil, err
	}
	t, err := topologyOf(compared...)
	if err != nil {
		return nil, err
	}
	// Each path also counts as it was typed, since Diff has a spelling for a
	// repeated item, and a path that names nothing ignores nothing.
	f := flattener{values: leaves{}, ignore: slices.Clone(ignore)}
	for _, text := range ignore {
		path, err := paths.Parse(text, t)
		if err != nil {
			path, _ = paths.Parse(text, nil) // t may know only the metadata
		}
		f.ignore = append(f.ignore, paths.Format(path))
	}
	f.members("", root, t)
	return f.values, t.Err()
}

func (f *flattener) value(path string, node *document.Node, t *schema.Type) {
	switch {
	case slices.Contains(f.ignore, path):
	case node.Child(marker.Key) != nil:
		f.values[path] = tombstone
	case node.Kind == document.String:
		f.values[path] = paths.Quote(node.Text) // spares the reader JSON's escapes for HTML
	case len(node.Children) == 0:
		f.values[path] = string(node.AppendJSON(nil))
	case node.Kind == document.Object:
		f.members(path, node, t)
	default:
		f.items(path, node, t)
	}
}

func (f *flattener) members(path string, object *document.Node, t *schema.Type) {
	for _, member := range object.Children {
		// A path to ignore need not quote a name for the white space around it.
		if strings.TrimSpace(member.Key) == member.Key || !slices.Contains(f.ignore, path+"."+member.Key) {
			f.value(path+paths.FormatField(member.Key), member, t.Child(member.Key))
		}
	}
}

func (f *flattener) items(path string, list *document.Node, t *schema.Type) {
	seen := map[string]int{}
	for i, item := range list.Children {
		step := paths.FormatElement(elementOf(item, i, t))
		// Nothing stops another generator's builder from repeating an item.
		if seen[step]++; seen[step] > 1 {
			step = fmt.Sprintf("%s#%d]", strings.TrimSuffix(step, "]"), seen[step])
		}
		f.value(path+step, item, t.Item())
	}
}

func elementOf(item *document.Node, index int, list *schema.Type) fieldpath.PathElement {
	if len(list.ListKeys()) == 0 && item.Child(marker.Key) != nil {
		item = cmp.Or(item.Child(marker.SetValue), item)
	}
	var value any
	if list.IsAssociative() && kjson.UnmarshalCaseSensitivePreserveInts(item.AppendJSON(nil), &value) == nil {
		id, _ := list.Identity(value) // an item that lacks a key has a name too
		if element, err := list.ItemElement(id); err == nil {
			return element
		}
	}
	return fieldpath.IndexElement(index)
}
