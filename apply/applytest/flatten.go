package applytest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/applygen/applygen/apply"
	"github.com/applygen/applygen/apply/internal/document"
	"github.com/applygen/applygen/internal/marker"
	"github.com/applygen/applygen/internal/schema"
)

// tombstone is not JSON, so it equals no value.
const tombstone = "<unset>"

// manifest maps the path of each scalar, empty container and tombstone to its
// JSON.
type manifest map[string]string

type flattener struct {
	values manifest
	ignore []string
}

func flatten(cfg any, t *schema.Type, ignore []string) (manifest, error) {
	text, err := apply.Marshal(cfg)
	if err != nil {
		return nil, err
	}
	root, err := document.ParseJSON(text)
	if err != nil {
		return nil, err
	}
	f := flattener{values: manifest{}, ignore: ignore}
	f.members("", root, t)
	return f.values, nil
}

func (f *flattener) value(path string, node *document.Node, t *schema.Type) {
	switch {
	case slices.Contains(f.ignore, path):
	case node.Child(marker.Key) != nil:
		f.values[path] = tombstone
	case len(node.Children) == 0:
		f.values[path] = scalarText(node)
	case node.Kind == document.Object:
		f.members(path, node, t)
	default:
		f.items(path, node, t)
	}
}

func (f *flattener) members(path string, object *document.Node, t *schema.Type) {
	for _, member := range object.Children {
		step := "." + member.Key
		// Quoting keeps two places from having one path.
		if member.Key == "" || strings.ContainsAny(member.Key, ".[\"\n") {
			step = "[" + strconv.Quote(member.Key) + "]"
		}
		f.value(path+step, member, t.Child(member.Key))
	}
}

func (f *flattener) items(path string, list *document.Node, t *schema.Type) {
	seen := map[string]int{}
	for i, item := range list.Children {
		name := strconv.Itoa(i)
		if t.IsAssociative() {
			name = itemName(item, t)
		}
		// Nothing stops another generator's builder from repeating an item.
		if seen[name]++; seen[name] > 1 {
			name = fmt.Sprintf("%s#%d", name, seen[name])
		}
		f.value(path+"["+name+"]", item, t.Item())
	}
}

func itemName(item *document.Node, list *schema.Type) string {
	if len(list.ListKeys()) == 0 {
		if item.Child(marker.Key) != nil {
			item = item.Child(marker.SetValue)
		}
		return "=" + scalarText(item)
	}
	var keys []string
	for _, key := range slices.Sorted(slices.Values(list.ListKeys())) {
		if value := item.Child(key); value != nil {
			keys = append(keys, key+"="+scalarText(value))
		} else if declared := list.Item().Child(key); declared != nil && declared.Default != nil {
			keys = append(keys, key+"="+string(declared.Default))
		}
	}
	return strings.Join(keys, ",")
}

// scalarText is JSON, but spares the reader its escapes for HTML.
func scalarText(node *document.Node) string {
	if node.Kind == document.String {
		return strconv.Quote(node.Text)
	}
	return string(node.AppendJSON(nil))
}
