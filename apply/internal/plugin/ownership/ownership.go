// Package ownership shows an object with the owners of each field.
package ownership

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/applygen/applygen/apply/applier"
	"github.com/applygen/applygen/apply/internal/document"
	"github.com/applygen/applygen/apply/internal/intent"
	"github.com/applygen/applygen/apply/internal/owners"
	"github.com/applygen/applygen/apply/internal/paths"
	"github.com/applygen/applygen/internal/schema"
)

// Field is a value that is owned as a whole, or a path whose absence is held.
type Field struct {
	Path   string          `json:"path"`
	Owners []applier.Owner `json:"owners"`
}

// Line is a line of YAML, and what is to be said beside it.
type Line struct{ Text, Comment string }

// View is an object and its ownership.
type View struct {
	Lines  []Line  `json:"-"`
	Fields []Field `json:"fields"`
	Holds  []Field `json:"holds"`
	// OtherVersions have owners too, whose fields may have other names here.
	OtherVersions []string `json:"otherVersions,omitempty"`
}

// Of returns the view of an object. It shows the values of shown, which is live less
// its managedFields and its secrets.
func Of(live *unstructured.Unstructured, shown map[string]any, t *schema.Type) (*View, error) {
	table, err := owners.Decode(live.GetManagedFields())
	if err != nil {
		return nil, err
	}
	v := &viewer{View: View{Fields: []Field{}, Holds: []Field{}, OtherVersions: table.OtherVersions(live.GetAPIVersion())}}
	var all []stake
	holders := map[string][]applier.Owner{}
	for _, id := range table.IDs() {
		owner := applier.Owner{Manager: id.Principal(), Operation: id.Operation, Subresource: id.Subresource, Tombstone: id.IsHolder()}
		if id.OwnsValues() {
			all = append(all, stake{owner: owner, below: table.Fields(id)})
		} else if id.IsHolder() {
			for _, path := range paths.FormatSet(table.Fields(id)) {
				holders[path] = append(holders[path], owner)
			}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(holders)) {
		v.Holds = append(v.Holds, Field{path, holders[path]})
	}
	v.members(nil, &intent.Tree{Value: shown, Type: t}, all, "")
	return &v.View, v.err
}

// stake is what one owner has at and below a value.
type stake struct {
	owner applier.Owner
	below *fieldpath.Set
}

func descend(stakes []stake, element fieldpath.PathElement) (inner []stake) {
	for _, s := range stakes {
		if paths.Reaches(s.below, fieldpath.Path{element}) {
			inner = append(inner, stake{s.owner, s.below.WithPrefix(element)})
		}
	}
	return inner
}

type viewer struct {
	View
	err error
}

func (v *viewer) members(path fieldpath.Path, t *intent.Tree, stakes []stake, indent string, first ...string) {
	object, _ := t.Value.(map[string]any)
	names := slices.Sorted(maps.Keys(object))
	isFirst := func(name string) bool { return slices.Contains(first, name) }
	keys := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !isFirst(name) })
	for _, name := range append(keys, slices.DeleteFunc(names, isFirst)...) {
		element := fieldpath.FieldNameElement(name)
		child, inner, at := t.At(element), descend(stakes, element), append(slices.Clip(path), element)
		_, isObject := child.Value.(map[string]any)
		if intent.IsEmpty(child.Value) || !child.Type.IsAssociative() && (!isObject || child.Type != nil && !child.Type.IsGranular()) {
			v.write(v.yaml(map[string]any{name: child.Value}), indent, v.note(at, inner, true))
			continue
		}
		// Only those are named here who own the parent and nothing in it.
		bare := slices.DeleteFunc(slices.Clone(inner), func(s stake) bool { return !s.below.Empty() })
		v.write(strings.TrimSuffix(v.yaml(map[string]any{name: nil}), " null"), indent, v.note(at, bare, false))
		if isObject {
			v.members(at, child, inner, indent+"  ")
		} else {
			v.items(at, child, inner, indent)
		}
	}
}

func (v *viewer) items(path fieldpath.Path, t *intent.Tree, stakes []stake, indent string) {
	items, _ := t.Value.([]any)
	for i, item := range items {
		identity, _ := t.Type.Identity(item) // a server names an item that lacks a key too
		element, err := t.Type.ItemElement(identity)
		if err != nil {
			element = fieldpath.IndexElement(i)
		}
		inner, at, start := descend(stakes, element), append(slices.Clip(path), element), len(v.Lines)
		if !t.Type.Item().IsGranular() || intent.IsEmpty(item) {
			v.write(v.yaml([]any{item}), indent, v.note(at, inner, true))
			continue
		}
		v.members(at, &intent.Tree{Value: item, Type: t.Type.Item()}, inner, indent+"  ", t.Type.ListKeys()...)
		if start < len(v.Lines) {
			v.Lines[start].Text = indent + "- " + v.Lines[start].Text[len(indent)+2:]
		}
	}
}

// note records the owners of a path, and returns the comment that names them.
func (v *viewer) note(path fieldpath.Path, stakes []stake, isValue bool) string {
	field, names := Field{Path: paths.Format(path), Owners: []applier.Owner{}}, []string{}
	for _, s := range stakes {
		if !slices.Contains(field.Owners, s.owner) {
			field.Owners, names = append(field.Owners, s.owner), append(names, s.owner.String())
		}
	}
	isIdentity := len(path) == 1 && slices.Contains([]string{"apiVersion", "kind"}, *path[0].FieldName) || len(path) == 2 && paths.StartsWith(path, "metadata")
	if len(names) == 0 && (!isValue || isIdentity) {
		return ""
	}
	v.Fields = append(v.Fields, field)
	return cmp.Or(strings.Join(names, ", "), "no owner")
}

func (v *viewer) yaml(value any) string {
	text, err := json.Marshal(value)
	if err == nil {
		text, err = document.JSONToYAML(text)
	}
	v.err = cmp.Or(v.err, err)
	return strings.TrimSuffix(string(text), "\n")
}

func (v *viewer) write(text, indent, comment string) {
	for line := range strings.SplitSeq(text, "\n") {
		v.Lines, comment = append(v.Lines, Line{indent + line, comment}), ""
	}
}
