package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/applygen/applygen/apply/internal/builtin"
	"github.com/applygen/applygen/apply/internal/document"
	"github.com/applygen/applygen/apply/internal/paths"
	"github.com/applygen/applygen/internal/marker"
	"github.com/applygen/applygen/internal/schema"
)

// maxFaults bounds the report on a hopeless file.
const maxFaults = 100

// reader walks a manifest beside its type, and parts values from tombstones. Its
// messages quote no value, which may be a secret.
type reader struct {
	*Manifest
	kind *schema.Type
	// lenient lets unknown fields pass.
	lenient bool
	// keepsMarkers leaves tombstones among the values, and records none.
	keepsMarkers bool

	path       fieldpath.Path
	tombstones []tombstone
	faults     []error
}

type tombstone struct {
	path fieldpath.Path
	node *document.Node
}

func (r *reader) failf(node *document.Node, format string, args ...any) {
	if len(r.faults) == maxFaults {
		return
	}
	fault := fmt.Errorf(format, args...)
	if len(r.path) > 0 {
		fault = fmt.Errorf("%s: %w", paths.Format(r.path), fault)
	}
	if r.file != "" {
		fault = fmt.Errorf("%s:%d: %w", r.file, node.Line, fault)
	}
	r.faults = append(r.faults, paths.Legible(fault))
}

func (r *reader) err() error { return errors.Join(r.faults...) }

func (r *reader) push(element fieldpath.PathElement) { r.path = append(r.path, element) }
func (r *reader) pop()                               { r.path = r.path[:len(r.path)-1] }

func (r *reader) mismatch(node *document.Node, want string) {
	advice := ""
	switch {
	case want == string(document.String) && (node.Kind == document.Number || node.Kind == document.Bool):
		advice = "; put it in quotes"
	case node.Kind == document.String && (want == string(document.Number) || want == string(document.Bool)):
		advice = "; give it without quotes"
	}
	r.failf(node, "expected %s, got %s%s", want, node.Kind, advice)
}

var scalarKinds = map[schema.ScalarKind]document.Kind{schema.String: document.String, schema.Numeric: document.Number, schema.Boolean: document.Bool}

// value returns false for what holds nothing but tombstones. Keys names the fields
// that only address a list item.
func (r *reader) value(node *document.Node, t *schema.Type, keys []string) (_ any, hasValue bool) {
	switch t = t.Resolve(); {
	case node.Kind == document.Null:
		return nil, true
	case node.Kind == document.Object && (t == nil || t.Object):
		return r.object(node, t, keys)
	case node.Kind == document.List && (t == nil || t.Items != nil):
		return r.list(node, t)
	case node.IsWord() && t.ScalarKind() != schema.Boolean && t.IsScalar() && t.Scalar != schema.Numeric:
		return node.Spelling, true
	case node.Kind != document.Object && node.Kind != document.List && (t == nil || t.Scalar == schema.Untyped || scalarKinds[t.Scalar] == node.Kind):
		return r.scalar(node), true
	case t.Object:
		r.mismatch(node, string(document.Object))
	case t.Items != nil:
		r.mismatch(node, string(document.List))
	default:
		r.mismatch(node, cmp.Or(string(scalarKinds[t.Scalar]), "a string or a number"))
	}
	return nil, true
}

func (r *reader) scalar(node *document.Node) any {
	switch node.Kind {
	case document.Bool:
		return node.Text == "true"
	case document.String:
		return node.Text
	}
	if whole, err := strconv.ParseInt(node.Integer(), 10, 64); err == nil {
		return whole
	}
	number, err := strconv.ParseFloat(node.Text, 64)
	if err != nil {
		r.failf(node, "the number is too large")
	}
	return number
}

// null says what becomes of a null. It is a value where the schema allows that. As
// an entry or item where a Go type wants a string, a server takes it for "".
// Anywhere else it is what a template leaves behind, and says nothing.
func (r *reader) null(t *schema.Type, isField bool) (_ any, keep bool) {
	definition := t.Resolve()
	switch isGo := builtin.Is(r.kind); {
	case t == nil, t.IsNullable(), definition.Object && definition.Items != nil && !isField:
		return nil, true
	case !isField && definition.Scalar == schema.String && (isGo || paths.StartsWith(r.path, "metadata")):
		return "", true
	}
	return nil, false
}

func (r *reader) object(node *document.Node, t *schema.Type, keys []string) (_ map[string]any, hasValue bool) {
	object, tombstones := make(map[string]any, len(node.Children)), len(r.tombstones)
	for _, child := range node.Children {
		r.push(fieldpath.FieldNameElement(child.Key))
		if value, ok := r.member(child, t); ok {
			object[child.Key], hasValue = value, hasValue || !slices.Contains(keys, child.Key)
		}
		r.pop()
	}
	return object, hasValue || len(r.tombstones) == tombstones
}

func (r *reader) member(node *document.Node, parent *schema.Type) (_ any, hasValue bool) {
	switch t := parent.Child(node.Key); {
	case node.Key == marker.Key:
		r.failf(node, "the whole manifest cannot be a tombstone")
	case t == nil && !r.lenient && node.Kind == document.Null:
		// An older tool may print a field that the server no longer has.
	case t == nil && !r.lenient:
		r.failf(node, "unknown field; %s", hintFor(node.Key, parent))
	case node.Key == marker.Annotation && r.isAnnotation(node, t):
	case node.Child(marker.Key) != nil:
		if r.checkMarker(node); r.keepsMarkers {
			return newMarker(), true
		}
		r.tombstones = append(r.tombstones, tombstone{r.path.Copy(), node})
	case node.Kind == document.Null:
		return r.null(t, parent.Field(node.Key) != nil)
	default:
		return r.value(node, t, nil)
	}
	return nil, false
}

// isAnnotation also recognizes the copies that kustomize puts into templates.
func (r *reader) isAnnotation(node *document.Node, t *schema.Type) bool {
	depth := len(r.path)
	if depth < 3 || !paths.StartsWith(r.path[depth-3:], "metadata", "annotations") || depth > 3 && !t.IsScalar() {
		return false
	}
	if own := r.annotation(); own == nil || own.Text != node.Text {
		r.failf(node, "this belongs in the annotations of the object itself, with paths that start there")
	}
	return true
}

func hintFor(unknown string, parent *schema.Type) string {
	if parent = parent.Resolve(); parent != nil {
		for _, field := range parent.Fields {
			if strings.EqualFold(field.Name, unknown) {
				return fmt.Sprintf("did you mean %q?", field.Name)
			}
		}
	}
	return "check its spelling and indentation"
}

// checkMarker allows nothing beside a marker but the given keys.
func (r *reader) checkMarker(node *document.Node, keys ...string) {
	for _, child := range node.Children {
		if child.Key != marker.Key && !slices.Contains(keys, child.Key) {
			r.failf(child, "the tombstone marker stands beside %q; keep one of them", child.Key)
		} else if child.Key == marker.Key && (child.Kind != document.String || child.Text != marker.Unset) {
			r.failf(child, "the only value of %s is %q", marker.Key, marker.Unset)
		}
	}
}

func (r *reader) list(node *document.Node, t *schema.Type) (_ []any, hasValue bool) {
	items, tombstones, lines := make([]any, 0, len(node.Children)), len(r.tombstones), map[string]int{}
	for i, child := range node.Children {
		r.push(fieldpath.IndexElement(i))
		switch isMarker := child.Child(marker.Key) != nil; {
		case child.Kind == document.Null:
			if item, keep := r.null(t.Item(), false); keep && !t.IsAssociative() {
				items = append(items, item)
			}
		case isMarker && t != nil && !t.IsAssociative():
			r.failf(child, "only the items of a set or keyed list can have tombstones; replace or unset the list")
		case isMarker:
			if isNamed := r.nameItem(child, cmp.Or(t, listOf(child)), lines); isNamed && r.keepsMarkers {
				items = append(items, named(newMarker(), r.path[len(r.path)-1]))
			} else if isNamed {
				r.tombstones = append(r.tombstones, tombstone{r.path.Copy(), child})
			}
		case !t.IsAssociative() || r.nameItem(child, t, lines):
			if item, ok := r.value(child, t.Item(), t.ListKeys()); ok {
				items = append(items, item)
			}
		}
		r.pop()
	}
	return items, len(items) > 0 || len(r.tombstones) == tombstones
}

// listOf returns the type that an item's marker suggests for its list.
func listOf(item *document.Node) *schema.Type {
	list := &schema.Type{Associative: true}
	for _, child := range item.Children {
		if child.Key != marker.Key && (child.Key != marker.SetValue || len(item.Children) > 2) {
			list.Keys = append(list.Keys, child.Key)
		}
	}
	return list
}

// nameItem ends the path with an item's name in place of its index. Lines has where
// each name of the list has been seen.
func (r *reader) nameItem(item *document.Node, list *schema.Type, lines map[string]int) bool {
	name, keys, faults := item, list.ListKeys(), len(r.faults)
	isMarker := item.Child(marker.Key) != nil
	switch {
	case len(keys) > 0 && item.Kind == document.Object:
		if isMarker {
			r.checkMarker(item, keys...)
		}
		name = &document.Node{Kind: document.Object, Line: item.Line}
		for _, key := range item.Children {
			if slices.Contains(keys, key.Key) && key.Child(marker.Key) != nil {
				r.failf(key, "the key %q cannot have a tombstone; unset the item", key.Key)
			} else if slices.Contains(keys, key.Key) {
				name.Children = append(name.Children, key)
			}
		}
	case isMarker:
		r.checkMarker(item, marker.SetValue)
		if name = item.Child(marker.SetValue); name == nil || name.Kind == document.Null {
			r.failf(item, "the tombstone does not say which item to remove; add its keys, or for a set %q", marker.SetValue)
			return false
		}
	}
	value, _ := r.value(name, list.Item(), nil)
	if len(r.faults) > faults {
		return false
	}
	identity, err := list.Identity(value)
	if err == nil {
		r.path[len(r.path)-1], err = list.ItemElement(identity)
	}
	if line, repeated := lines[identity]; err == nil && repeated && r.file != "" {
		err = fmt.Errorf("the item is on line %d too; keep one", line)
	} else if err == nil && repeated {
		err = errors.New("the item is repeated; keep one")
	}
	if lines[identity] = item.Line; err != nil {
		r.failf(item, "%w", err)
	}
	return err == nil
}
