package decide

import (
	"cmp"
	"encoding/json"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/applygen/applygen/apply/internal/builtin"
	"github.com/applygen/applygen/apply/internal/intent"
	"github.com/applygen/applygen/apply/internal/owners"
	"github.com/applygen/applygen/apply/internal/paths"
	"github.com/applygen/applygen/internal/schema"
)

// Action is what a change does. Package applier explains each.
type Action string

// The actions, as saved plans spell them.
const (
	ActionAdd     Action = "add"
	ActionChange  Action = "change"
	ActionRemove  Action = "remove"
	ActionReorder Action = "reorder"
	ActionTake    Action = "take"
	ActionHold    Action = "hold"
	ActionRelease Action = "release"
	ActionDisown  Action = "disown"
)

// Change is one effect of a call.
type Change struct {
	Path     string
	Action   Action
	Old, New json.RawMessage
	// Displaces lists entries without their versions.
	Displaces []owners.ID

	// path is nil in a change that was read from a file.
	path fieldpath.Path
}

// changesBetween compares two states of an object. Before is nil for a new one.
func changesBetween(g *Goal, before, after *unstructured.Unstructured) ([]Change, error) {
	oldTree, newTree := g.Tree(map[string]any{}), contentOf(g, after)
	var oldOwners owners.Table
	if before != nil {
		state, err := g.snapshot(before)
		if err != nil {
			return nil, err
		}
		oldTree, oldOwners = contentOf(g, before), state.owners
	}
	newOwners, err := owners.Decode(after.GetManagedFields())
	if err != nil {
		return nil, err
	}
	d, err := intent.Compare(oldTree, newTree)
	if err != nil {
		return nil, err
	}
	// An entry that is only relabelled loses nothing.
	oldOwners = oldOwners.Relabelled(slices.DeleteFunc(oldOwners.OtherVersions(g.apiVersion), func(version string) bool {
		return slices.Contains(newOwners.OtherVersions(g.apiVersion), version)
	}), g.apiVersion)
	lost := oldOwners.Minus(newOwners).Where(func(id owners.ID) bool { return id != g.self && id != g.self.Holder() && !id.IsKeeper() })
	values := d.Added.Union(d.Changed).Union(d.Removed)
	shown, taken := values.Union(paths.Ancestors(values)), fieldpath.NewSet()
	for _, e := range lost {
		taken = taken.Union(e.Fields.RecursiveDifference(values).Difference(shown))
	}
	oldHolds, newHolds := oldOwners.Fields(g.self.Holder()), newOwners.Fields(g.self.Holder())

	var changes []Change
	for action, set := range map[Action]*fieldpath.Set{
		ActionAdd: d.Added, ActionChange: d.Changed, ActionRemove: d.Removed, ActionReorder: d.Reordered, ActionTake: taken.Leaves(),
		ActionHold: newHolds.Difference(oldHolds).Difference(shown), ActionRelease: oldHolds.Difference(newHolds).Difference(shown),
		ActionDisown: paths.Filter(g.released, func(path fieldpath.Path) bool { return paths.Reaches(oldOwners.Fields(g.self), path) }),
	} {
		for _, path := range paths.List(set) {
			change, old, next := Change{Path: paths.Format(path), Action: action, path: path}, oldTree.At(path...), newTree.At(path...)
			switch action {
			case ActionAdd, ActionChange, ActionRemove:
				change.Old, change.New, change.Displaces = valueText(old), valueText(next), ownersAt(lost, path)
			case ActionReorder:
				change.Old, change.New = orderText(old, next), orderText(next, old)
			case ActionTake:
				change.Displaces = ownersAt(lost, path)
			}
			changes = append(changes, change)
		}
	}
	slices.SortFunc(changes, func(a, b Change) int { return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Action, b.Action)) })
	return changes, nil
}

// contentOf leaves out an object's identity and what a server counts.
func contentOf(g *Goal, obj *unstructured.Unstructured) *intent.Tree {
	object := ownable(obj.Object)
	if intent.IsEmpty(object[Status]) {
		delete(object, Status)
	}
	counter := paths.Of("metadata", "annotations", builtin.Of(g.Kind.GroupKind()).Counter)
	return g.Tree(g.Tree(object).Without(fieldpath.NewSet(counter)))
}

// ownersAt returns the owners of anything at or below path.
func ownersAt(table owners.Table, path fieldpath.Path) (found []owners.ID) {
	for _, id := range table.IDs() {
		if paths.Reaches(table.Fields(id), path) && !slices.Contains(found, id.In("")) {
			found = append(found, id.In(""))
		}
	}
	return found
}

func valueText(t *intent.Tree) json.RawMessage {
	if t == nil {
		return nil
	}
	shown := t.Value
	if len(t.Repeats) > 0 {
		shown = append([]any{t.Value}, t.Repeats...)
	}
	text, _ := json.Marshal(shown) // it was read from JSON
	return text
}

// orderText lists the identities of the items that both lists have.
func orderText(list, other *intent.Tree) json.RawMessage {
	var names []json.RawMessage
	for _, element := range list.ElementsAlsoIn(other) {
		names = append(names, json.RawMessage(schema.IdentityOf(element)))
	}
	return valueText(&intent.Tree{Value: names})
}
