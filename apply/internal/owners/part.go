package owners

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/applygen/applygen/internal/schema"
)

// OwnedPart returns the part of an unstructured value that a field set names.
func OwnedPart(value any, t *schema.Type, set *Tree) any {
	// Only the schema tells an atomic value from one of which nothing but the
	// presence is owned.
	switch value := value.(type) {
	case map[string]any:
		if set.IsLeaf() && !t.IsGranular() {
			return value
		}
		kept := map[string]any{}
		for name, entry := range value {
			if child := set.Child(FieldStep, name); child != nil {
				kept[name] = OwnedPart(entry, t.Child(name), child)
			}
		}
		return kept
	case []any:
		if set.IsLeaf() && !t.IsAssociative() {
			return value
		}
		list, kept := keyedAsIn(set, t), []any{}
		for _, item := range value {
			id, _ := list.Identity(item) // a server names an item that lacks a key too
			if child := set.Child(ItemStep(list), id); child != nil {
				kept = append(kept, withKeys(OwnedPart(item, t.Item(), child), item, t))
			}
		}
		return kept
	default:
		return value
	}
}

// withKeys adds to the owned part of an item the keys that its manager does not
// own. A key that its default stands in for stays out, or applying would claim it.
func withKeys(part, item any, list *schema.Type) any {
	kept, _ := part.(map[string]any)
	whole, _ := item.(map[string]any)
	for _, key := range list.ListKeys() {
		if value := whole[key]; kept[key] == nil && schema.ScalarKindOf(value) != "" && value != list.Item().Child(key).DefaultValue() {
			kept[key] = value
		}
	}
	return part
}

// keyedAsIn returns a list's type with the keys that the steps of its field set
// have. The server may know more of the list than its Go type says.
func keyedAsIn(set *Tree, list *schema.Type) *schema.Type {
	var keys map[string]any
	for _, child := range set.Below {
		if id, ok := strings.CutPrefix(child.Step, KeyStep); ok {
			_ = json.Unmarshal([]byte(id), &keys) // a malformed step matches no item
		}
	}
	return &schema.Type{Items: list.Item(), Keys: slices.Sorted(maps.Keys(keys))}
}
