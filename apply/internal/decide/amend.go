package decide

import (
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/applygen/applygen/apply/internal/builtin"
	"github.com/applygen/applygen/apply/internal/intent"
	"github.com/applygen/applygen/apply/internal/owners"
	"github.com/applygen/applygen/apply/internal/paths"
	"github.com/applygen/applygen/internal/schema"
)

// NewRemoval returns the goal that removes some paths, and restates all else that the
// manager owns and holds. It is conditional on the state that it was made from.
func NewRemoval(live *unstructured.Unstructured, t *schema.Type, texts []string, options Options) (*Goal, error) {
	in, held, err := applied(live, t, owners.Applier(options.Manager, options.Subresource))
	if err != nil {
		return nil, err
	}
	removed := fieldpath.NewSet()
	var faults []error
	for _, text := range texts {
		if path, err := paths.Parse(text, t); err != nil {
			faults = append(faults, err)
		} else if err := in.CheckOwnable(path); err != nil {
			faults = append(faults, fmt.Errorf("cannot unset %s: %w", paths.Format(path), err))
		} else {
			removed.Insert(path)
		}
	}
	if len(faults) > 0 {
		return nil, errors.Join(faults...)
	}
	in.Value, in.Tombstones = in.Tree(in.Value).Without(removed), paths.Outermost(removed.Union(held))
	g, err := NewGoal(in, options)
	if err != nil {
		return nil, err
	}
	if options.Holding == HoldNone {
		held = held.Difference(removed)
	}
	g.holds = g.holds.Union(held.Intersection(g.Tombstones))
	return g, nil
}

// applied returns the values that an applier owns, with the object's identity and
// state, and the paths that it holds.
func applied(live *unstructured.Unstructured, t *schema.Type, self owners.ID) (in intent.Intent, held *fieldpath.Set, err error) {
	entries, err := owners.AtRest(live.GetManagedFields(), self)
	if err != nil {
		return in, nil, err
	}
	table, err := owners.Decode(entries)
	if err != nil {
		return in, nil, err
	}
	for _, id := range [...]owners.ID{self, self.Holder()} {
		if e, ok := table[id]; ok && e.APIVersion != live.GetAPIVersion() {
			return in, nil, fmt.Errorf("%q has applied the object as %s; name that version, so that its other fields can be kept", self.Manager, e.APIVersion)
		}
	}
	in.Type = t
	x := extractor{keepsAbsent: builtin.Is(t)}
	object := &unstructured.Unstructured{Object: x.members(in.Tree(live.Object), builtin.StoredFields(t, table.Fields(self)))}
	object.SetGroupVersionKind(live.GroupVersionKind())
	object.SetNamespace(live.GetNamespace())
	object.SetName(live.GetName())
	object.SetUID(live.GetUID())
	object.SetResourceVersion(live.GetResourceVersion())
	in.Value = object.Object
	return in, table.Fields(self.Holder()), nil
}

// extractor copies the part of a value that a field set names.
type extractor struct {
	// keepsAbsent is for a Go type, which drops zeros. A null owns such a field again.
	keepsAbsent bool
}

func (x extractor) part(t *intent.Tree, set *fieldpath.Set) any {
	switch t.Value.(type) {
	case map[string]any:
		if t.Type.IsGranular() || !set.Empty() && t.Type == nil {
			return x.members(t, set)
		}
	case []any:
		if t.Type.IsAssociative() {
			return x.items(t, set)
		}
	}
	return t.Value
}

func (x extractor) members(t *intent.Tree, set *fieldpath.Set) map[string]any {
	object := map[string]any{}
	visit := func(element fieldpath.PathElement) {
		below := set.WithPrefix(element)
		switch child := t.At(element); {
		case element.FieldName == nil:
		case child != nil:
			object[*element.FieldName] = x.part(child, below)
		case x.keepsAbsent && below.Empty() && t.Type.Field(*element.FieldName) != nil:
			object[*element.FieldName] = nil
		}
	}
	set.Members.Iterate(visit)
	set.Children.Iterate(func(element fieldpath.PathElement) {
		if !set.Members.Has(element) {
			visit(element)
		}
	})
	return object
}

func (x extractor) items(t *intent.Tree, set *fieldpath.Set) []any {
	items := []any{}
	for _, element := range t.Elements() {
		if !paths.Reaches(set, fieldpath.Path{element}) {
			continue
		}
		item := x.part(t.At(element), set.WithPrefix(element))
		// A key that has its default is named only if it is owned.
		if identity, err := t.Type.Identity(item); element.Key != nil && (err != nil || identity != schema.IdentityOf(element)) {
			for _, key := range *element.Key {
				asObject(item)[key.Name] = key.Value.Unstructured()
			}
		}
		items = append(items, item)
	}
	return items
}
