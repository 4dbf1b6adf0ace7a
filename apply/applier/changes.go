package applier

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

// Action is what a plan does at a path.
type Action string

const (
	// ActionAdd sets a field or adds a list item.
	ActionAdd Action = "add"
	// ActionChange replaces a value.
	ActionChange Action = "change"
	// ActionRemove removes a field or a list item.
	ActionRemove Action = "remove"
	// ActionReorder moves the items of a keyed list or set. Old and New list the
	// names of the items that stay.
	ActionReorder Action = "reorder"
	// ActionTake displaces owners, and shows no value.
	ActionTake Action = "take"
	// ActionHold starts to hold the absence of a field that needs no removal.
	ActionHold Action = "hold"
	// ActionRelease ends a hold, and sets no value in its place.
	ActionRelease Action = "release"
)

// Change is one effect of a plan.
type Change struct {
	// Path is spelt as in a Conflict. It leads to a whole list item, an atomic
	// value or a scalar.
	Path   string `json:"path"`
	Action Action `json:"action"`
	// Old and New are JSON, and empty where there is no value.
	Old json.RawMessage `json:"old,omitempty"`
	New json.RawMessage `json:"new,omitempty"`
	// Displaces lists the managers that lose ownership at or below the path.
	Displaces []Owner `json:"displaces,omitempty"`
}

// changesBetween compares two states of an object. Before is nil for a new one.
func (r *request) changesBetween(before, after *unstructured.Unstructured) ([]Change, error) {
	oldObject, newObject := map[string]any{"metadata": map[string]any{}}, comparableContent(after)
	var oldEntries []metav1.ManagedFieldsEntry
	if before != nil {
		oldObject, oldEntries = comparableContent(before), before.GetManagedFields()
	}
	oldOwners, err := decodeOwners(oldEntries)
	if err != nil {
		return nil, err
	}
	newOwners, err := decodeOwners(after.GetManagedFields())
	if err != nil {
		return nil, err
	}
	lost := oldOwners.minus(newOwners)
	maps.DeleteFunc(lost, func(id ownerID, _ entry) bool {
		return id == r.self() || id == r.holder() || !id.ownsValues() && !id.isHolder()
	})
	comparison, err := r.typed(oldObject).Compare(r.typed(newObject))
	if err != nil {
		return nil, err
	}
	oldTree, newTree := r.tree(oldObject), r.tree(newObject)
	modified := comparison.Modified
	added, removed := wholeValues(comparison.Added.RecursiveDifference(modified)), wholeValues(comparison.Removed.RecursiveDifference(modified))
	all := modified.Union(added).Union(removed)
	taken := fieldpath.NewSet()
	for _, e := range lost {
		taken = taken.Union(e.fields.RecursiveDifference(all).Difference(ancestorsOf(all)))
	}
	changes := reorderings(nil, oldTree, newTree)
	for action, paths := range map[Action]*fieldpath.Set{ActionAdd: added, ActionChange: modified, ActionRemove: removed, ActionTake: taken.Leaves()} {
		for _, path := range pathsOf(paths) {
			change := Change{Path: path.String(), Action: action, Displaces: lost.at(path)}
			if action != ActionTake {
				change.Old, change.New = oldTree.at(path).json(), newTree.at(path).json()
			}
			changes = append(changes, change)
		}
	}
	oldHolds, newHolds, shown := oldOwners.fields(r.holder()), newOwners.fields(r.holder()), all.Union(ancestorsOf(all))
	for action, paths := range map[Action]*fieldpath.Set{ActionHold: newHolds.Difference(oldHolds), ActionRelease: oldHolds.Difference(newHolds)} {
		for _, path := range pathsOf(paths.Difference(shown)) {
			changes = append(changes, Change{Path: path.String(), Action: action})
		}
	}
	slices.SortFunc(changes, func(a, b Change) int { return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Action, b.Action)) })
	return changes, nil
}

// comparableContent leaves out an object's identity and what a server counts.
func comparableContent(obj *unstructured.Unstructured) map[string]any {
	object := withoutManagedFields(obj.Object)
	delete(object, "apiVersion")
	delete(object, "kind")
	maps.DeleteFunc(metadataOf(object), func(name string, _ any) bool {
		return unownable.Has(fieldpath.MakePathOrDie("metadata", name))
	})
	if annotations := obj.GetAnnotations(); annotations[appsv1.DeprecatedTemplateGeneration] != "" {
		delete(annotations, appsv1.DeprecatedTemplateGeneration)
		delete(metadataOf(object), "annotations")
		if len(annotations) > 0 {
			(&unstructured.Unstructured{Object: object}).SetAnnotations(annotations)
		}
	}
	if status, ok := object["status"].(map[string]any); ok && len(status) == 0 {
		delete(object, "status")
	}
	return object
}

// at returns the owners of anything at or below path.
func (o owners) at(path fieldpath.Path) []Owner {
	var found []Owner
	for id, e := range o {
		if reaches(e.fields, path) {
			found = append(found, id.owner())
		}
	}
	slices.SortFunc(found, compareOwners)
	return slices.Compact(found)
}

// wholeValues reduces a set to list items and leaves. An object is not reported
// whole, or a plan would go stale when someone puts another field into it.
func wholeValues(set *fieldpath.Set) *fieldpath.Set {
	items := filterSet(set, func(path fieldpath.Path) bool { return path[len(path)-1].FieldName == nil })
	outermost := filterSet(items, func(path fieldpath.Path) bool {
		for depth := 1; depth < len(path); depth++ {
			if items.Has(path[:depth]) {
				return false
			}
		}
		return true
	})
	return set.RecursiveDifference(outermost).Union(outermost).Leaves()
}

// reorderings finds the lists whose items move, which a comparison by
// structured-merge-diff does not report. Order matters to env, for one.
func reorderings(path fieldpath.Path, before, after *tree) (changes []Change) {
	if before == nil || after == nil {
		return nil
	}
	if object, ok := before.value.(map[string]any); ok && before.topology.IsGranular() {
		for name := range object {
			changes = append(changes, reorderings(append(path, fieldpath.FieldNameElement(name)), before.child(name), after.child(name))...)
		}
	}
	if !before.topology.IsAssociative() {
		return changes
	}
	oldOrder, newOrder := before.itemsAlsoIn(after), after.itemsAlsoIn(before)
	if !slices.EqualFunc(oldOrder, newOrder, fieldpath.PathElement.Equals) {
		changes = append(changes, Change{Path: path.String(), Action: ActionReorder, Old: itemNames(oldOrder), New: itemNames(newOrder)})
	}
	for _, element := range oldOrder {
		changes = append(changes, reorderings(append(path, element), before.item(element), after.item(element))...)
	}
	return changes
}

func (t *tree) itemsAlsoIn(other *tree) (elements []fieldpath.PathElement) {
	list, _ := t.value.([]any)
	for _, item := range list {
		if element := itemElement(item, t.topology); other.item(element) != nil {
			elements = append(elements, element)
		}
	}
	return elements
}

func itemNames(elements []fieldpath.PathElement) json.RawMessage {
	names := make([]any, len(elements))
	for i, element := range elements {
		if element.Key == nil {
			names[i] = (*element.Value).Unstructured()
			continue
		}
		keys := map[string]any{}
		for _, key := range *element.Key {
			keys[key.Name] = key.Value.Unstructured()
		}
		names[i] = keys
	}
	return (&tree{value: names}).json()
}

func (t *tree) json() json.RawMessage {
	if t == nil {
		return nil
	}
	shown := t.value
	if len(t.repeats) > 0 {
		shown = append([]any{t.value}, t.repeats...)
	}
	text, _ := json.Marshal(shown) // it was decoded from JSON
	return text
}

// equalJSON ignores layout, which a saved plan may not have kept.
func equalJSON(a, b json.RawMessage) bool {
	if len(a) == 0 || len(b) == 0 {
		return len(a) == len(b)
	}
	var x, y any
	return utiljson.Unmarshal(a, &x) == nil && utiljson.Unmarshal(b, &y) == nil && equalValues(x, y)
}
