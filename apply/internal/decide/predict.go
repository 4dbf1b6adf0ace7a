package decide

import (
	"fmt"
	"strconv"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/merge"
	"sigs.k8s.io/structured-merge-diff/v6/typed"

	"github.com/applygen/applygen/apply/internal/builtin"
	"github.com/applygen/applygen/apply/internal/intent"
	"github.com/applygen/applygen/apply/internal/owners"
	"github.com/applygen/applygen/apply/internal/paths"
)

// oneVersion takes every managedFields entry to be in the goal's version.
type oneVersion struct{}

func (oneVersion) Convert(v *typed.TypedValue, _ fieldpath.APIVersion) (*typed.TypedValue, error) {
	return v, nil
}

func (oneVersion) IsMissingVersionError(error) bool { return false }

// prediction is what a forced apply makes of an object and its owners, up to the
// point where the server would add defaults and call admission.
type prediction struct {
	tree   *intent.Tree
	owners owners.Table
}

// predict merges with the server's own library.
func predict(g *Goal, live *intent.Tree, before owners.Table) (prediction, error) {
	const self = "self"
	version := fieldpath.APIVersion(g.apiVersion)
	ids, sets := map[string]owners.ID{self: g.self}, fieldpath.ManagedFields{}
	for id, e := range before {
		name := self
		if id != g.self {
			name = strconv.Itoa(len(ids))
		}
		ids[name], sets[name] = id, fieldpath.NewVersionedSet(e.Fields, version, id.Applies())
	}
	updater := (&merge.UpdaterBuilder{Converter: oneVersion{}, ReturnInputOnNoop: true}).BuildUpdater()
	merged, sets, err := updater.Apply(live.Typed(), g.Tree(g.Value).Typed(), version, sets, self, true)
	if err != nil {
		return prediction{}, fmt.Errorf("the object does not fit the configuration's schema: %w", err)
	}
	after := owners.Table{}
	for name, set := range sets {
		e := before[ids[name]].With(set.Set())
		if name == self {
			e.APIVersion, e.Fields = g.apiVersion, recorded(g, e.Fields, hasStatus(g, before.IDs()))
		}
		after.Add(ids[name], e)
	}
	return prediction{g.Tree(intent.Untyped(merged)), after}, nil
}

// hasStatus reports whether the kind is known to have the status subresource.
func hasStatus(g *Goal, entries []owners.ID) bool {
	for _, id := range entries {
		if id.Subresource == Status {
			return true
		}
	}
	return builtin.Is(g.Type) || g.Type != nil && g.Type.HasStatus
}

// ignores reports whether a server takes no notice of a top-level field.
func ignores(g *Goal, name string, hasStatus bool) bool {
	switch g.Subresource {
	case "":
		return name == Status && hasStatus
	case Status:
		return name == "spec" || name != Status && !builtin.Is(g.Type)
	default:
		return false
	}
}

// recorded returns the part of a configuration's fields that gets an owner.
func recorded(g *Goal, fields *fieldpath.Set, hasStatus bool) *fieldpath.Set {
	return paths.Filter(fields, func(path fieldpath.Path) bool {
		name := *path[0].FieldName
		isIdentity := name == "apiVersion" || name == "kind" || name == "metadata" && (len(path) == 1 || isUnownable(*path[1].FieldName))
		return !isIdentity && !ignores(g, name, hasStatus)
	})
}

// emptied returns the lists and objects that lose their last child and stay. A
// server before 1.36 makes them null, which a custom resource rejects and a
// built-in kind takes for absent. Where the goal itself says null, that stands.
func (p prediction) emptied(g *Goal, live *intent.Tree) *fieldpath.Set {
	wanted := g.Tree(g.Value)
	return p.tree.Find(func(path fieldpath.Path, t *intent.Tree) bool {
		if !intent.IsEmpty(t.Value) || !t.Type.IsGranular() && !t.Type.IsAssociative() {
			return false
		}
		before, said := live.At(path...), wanted.At(path...)
		_, isList := t.Value.([]any)
		return before != nil && !intent.IsEmpty(before.Value) && (said == nil || said.Value != nil) && (!isList || t.Type.IsAssociative())
	})
}

// withEmpty returns the object with an empty list or object at each path.
func withEmpty(object *intent.Tree, set *fieldpath.Set) map[string]any {
	return object.Replace(set, func(t *intent.Tree) (any, bool) {
		if t.Type.IsAssociative() {
			return []any{}, true
		}
		return map[string]any{}, true
	})
}
