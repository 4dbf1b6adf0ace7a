package decide

import (
	"bytes"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/applygen/applygen/apply/internal/builtin"
	"github.com/applygen/applygen/apply/internal/govalue"
	"github.com/applygen/applygen/apply/internal/intent"
	"github.com/applygen/applygen/apply/internal/owners"
	"github.com/applygen/applygen/internal/schema"
)

// Cached is an object as a caller last saw it.
type Cached struct {
	Meta  metav1.Object
	Value govalue.Value
	// Typed says that it is of the kind's Go type.
	Typed bool
}

// needsMending reports whether the apply had better see the object first.
func (c *Cached) needsMending(g *Goal) bool {
	entries := c.Meta.GetManagedFields()
	return owners.Any(entries, func(id owners.ID) bool { return !id.OwnsValues() }) || owners.IsInterrupted(entries, g.self) ||
		slices.ContainsFunc(entries, func(e metav1.ManagedFieldsEntry) bool {
			return owners.IDOf(e) == g.self && builtin.OwnsWriteOnly(g.Type, owners.Raw(e))
		})
}

// IsNoOp reports whether the goal would change neither a value of an object nor
// its ownership. In doubt it says no, and the server decides.
func IsNoOp(g *Goal, live *Cached) bool {
	if g.Type == nil || g.precondition().check(g.Kind, live.Meta) != nil {
		return false
	}
	entries := live.Meta.GetManagedFields()
	if len(entries) == 0 || owners.IsInterrupted(entries, g.self) || owners.IsSetAside(entries, g.self.Holder()) || owners.Any(entries, g.adopts) {
		return false
	}
	j := &judge{
		goal: g, entries: entries, trees: make([]*owners.Tree, len(entries)), lossy: live.Typed && !builtin.Is(g.Type),
		steps: make([]step, 0, 12), identities: make([]byte, 0, 128),
	}
	owned, held := j.treeOf(g.self), j.treeOf(g.self.Holder())
	ids := make([]owners.ID, len(entries))
	for i, e := range entries {
		ids[i] = owners.IDOf(e)
	}
	values, status := ownable(g.Value), hasStatus(g, ids)
	for name := range values {
		// Some servers record an owner for what they ignore.
		if ignores(g, name, status) {
			delete(values, name)
		}
	}
	if g.Subresource == Status && !builtin.Is(g.Type) && owned != nil {
		owned = &owners.Tree{Below: slices.DeleteFunc(slices.Clone(owned.Below), func(t owners.Tree) bool {
			return t.Step != owners.FieldStep+Status && g.Value[t.Step[len(owners.FieldStep):]] != nil
		})}
	}
	return j.members(values, live.Value, g.Type, owned) && j.holdsExactly(held) && j.removes(g.Tombstones, live.Value, g.Type) && !j.doubt && g.Type.Err() == nil
}

// judge walks a goal, an object and the manager's field set side by side.
type judge struct {
	goal    *Goal
	entries []metav1.ManagedFieldsEntry
	// trees has the entries that have been parsed. Mostly that is only the manager's.
	trees []*owners.Tree
	// lossy says that the object may lack zeros that the server has, and have zeros
	// that it lacks, because it is a custom resource's Go type.
	lossy bool
	steps []step
	// identities is a buffer for naming items.
	identities []byte
	doubt      bool
}

type step struct{ prefix, text string }

func (j *judge) tree(i int) *owners.Tree {
	if j.trees[i] == nil {
		var err error
		j.trees[i], err = owners.TreeOf(j.entries[i])
		j.doubt = j.doubt || err != nil
	}
	return j.trees[i]
}

func (j *judge) treeOf(id owners.ID) *owners.Tree {
	i := slices.IndexFunc(j.entries, func(e metav1.ManagedFieldsEntry) bool { return owners.IDOf(e) == id })
	if i < 0 {
		return nil
	}
	j.doubt = j.doubt || j.entries[i].APIVersion != j.goal.apiVersion
	return j.tree(i)
}

func (j *judge) holdsExactly(held *owners.Tree) bool {
	missing := 0
	j.goal.holds.Iterate(func(path fieldpath.Path) {
		if node := held.At(path); node == nil || !node.Member {
			missing++
		}
	})
	return missing == 0 && countMembers(held) == j.goal.holds.Size()
}

func countMembers(t *owners.Tree) (n int) {
	if t == nil {
		return 0
	}
	for i := range t.Below {
		if n += countMembers(&t.Below[i]); t.Below[i].Member {
			n++
		}
	}
	return n
}

// members judges an object, of which the manager must own what it says and no more.
func (j *judge) members(want map[string]any, have govalue.Value, t *schema.Type, owned *owners.Tree) bool {
	judgeMember := func(name string, value any, child *owners.Tree) bool {
		j.steps = append(j.steps, step{owners.FieldStep, name})
		same := j.member(name, value, have, t, child)
		j.steps = j.steps[:len(j.steps)-1]
		return same
	}
	matched := 0
	for ; owned != nil && matched < len(owned.Below); matched++ {
		child := &owned.Below[matched]
		name, isField := child.Field()
		if value, wanted := want[name]; !isField || !wanted || !judgeMember(name, value, child) {
			return false
		}
	}
	if matched == len(want) {
		return true
	}
	// A member that has only empty lists in it has no owner.
	for name, value := range want {
		if owned.Child(owners.FieldStep, name) == nil && !judgeMember(name, value, nil) {
			return false
		}
	}
	return true
}

func (j *judge) member(name string, want any, parent govalue.Value, parentType *schema.Type, owned *owners.Tree) bool {
	t, have, isMember := parentType.Field(name), parent.Child(name), owned != nil && owned.Member
	isEntry := t == nil // an entry is owned itself, and a field only as a leaf
	if isEntry {
		t = parentType.Child(name)
	}
	switch want := want.(type) {
	case map[string]any:
		if t.IsGranular() {
			return isMember == (isEntry || len(want) == 0) &&
				(have.Exists() || j.isStored(name, want, parent, parentType)) && j.members(want, have, t, owned)
		}
	case []any:
		if t.IsAssociative() {
			// An empty list has no owner to prove that the server has it.
			return isMember == isEntry && (have.Exists() || !j.lossy && j.isStored(name, want, parent, parentType)) && j.items(want, have, t, owned)
		}
	}
	if t == nil || !isMember || !owned.IsLeaf() || j.lossy && (hasZeroMember(want) || t.IsNullable() && !have.Exists()) {
		return false
	}
	return (have.Exists() || have.IsNull) && equal(want, have) || j.isStored(name, want, parent, parentType)
}

func equal(want any, have govalue.Value) bool {
	if text, ok := have.Text(); ok {
		wanted, ok := want.(string)
		return ok && wanted == text
	}
	return intent.Equal(want, have.Plain())
}

// items judges a keyed list or set, which must have the goal's items in its order.
func (j *judge) items(want []any, have govalue.Value, list *schema.Type, owned *owners.Tree) bool {
	if (owned.IsLeaf() && len(want) > 0) || (!owned.IsLeaf() && len(owned.Below) != len(want)) {
		return false
	}
	prefix, next := owners.ItemStep(list), 0
	for i := range have.Len() {
		item := have.Item(i)
		identity := appendIdentity(j.identities[:0], item, list)
		child := owned.Item(list, identity)
		if child == nil {
			continue
		}
		if next == len(want) || !child.Member {
			return false
		}
		if j.identities, _ = list.AppendIdentityOf(identity, want[next]); !bytes.Equal(j.identities[len(identity):], identity) {
			return false
		}
		j.steps = append(j.steps, step{prefix, child.Step[len(prefix):]})
		if object, ok := want[next].(map[string]any); ok && list.Item().IsGranular() {
			if !j.members(object, item, list.Item(), child) {
				return false
			}
		} else if !child.IsLeaf() || j.lossy && hasZeroMember(want[next]) || !equal(want[next], item) {
			return false
		}
		j.steps, next = j.steps[:len(j.steps)-1], next+1
	}
	return next == len(want)
}

// removes judges tombstones: each path must be absent, or have its default.
func (j *judge) removes(set *fieldpath.Set, have govalue.Value, t *schema.Type) bool {
	if set.Empty() {
		return true
	}
	items := map[string][]govalue.Value{}
	for i := range have.Len() {
		identity := schema.Rounded(string(appendIdentity(j.identities[:0], have.Item(i), t)))
		items[identity] = append(items[identity], have.Item(i))
	}
	ok := true
	visit := func(element fieldpath.PathElement) {
		var child govalue.Value
		at := step{owners.ItemStep(t), schema.IdentityOf(element)}
		if element.FieldName != nil {
			at, child = step{owners.FieldStep, *element.FieldName}, have.Child(*element.FieldName)
		} else if found := items[schema.Rounded(at.text)]; len(found) > 0 {
			child, ok = found[0], ok && len(found) == 1
		}
		j.steps = append(j.steps, at)
		switch {
		case !set.Members.Has(element):
			ok = ok && j.removes(set.WithPrefix(element), child, t.At(element))
		case j.isOwned(owners.ID.OwnsValues, false), child.IsNull && !builtin.Is(j.goal.Type):
			ok = false
		case child.Exists():
			ok = ok && element.FieldName != nil && j.becomes(at.text, nil, have, t)
		}
		j.steps = j.steps[:len(j.steps)-1]
	}
	set.Members.Iterate(visit)
	set.Children.Iterate(visit)
	return ok
}

// isOwned reports whether an entry has the current path, or unless exactly is set,
// anything below it.
func (j *judge) isOwned(by func(owners.ID) bool, exactly bool) bool {
	for i, e := range j.entries {
		if !by(owners.IDOf(e)) {
			continue
		}
		node := j.tree(i)
		for _, s := range j.steps {
			node = node.Child(s.prefix, s.text)
		}
		if node != nil && (node.Member || !exactly) || exactly && e.APIVersion != j.goal.apiVersion {
			return true
		}
	}
	return false
}

// isStored reports whether a value that the object does not have as it is would be
// stored as what it does have, with no owner displaced. A server compares before
// it fills in defaults and respells values, so it takes such a field from others.
func (j *judge) isStored(name string, want any, parent govalue.Value, parentType *schema.Type) bool {
	// A zero that only the Go type dropped is stored, or it could not be shared.
	droppedHere := j.lossy && !parent.Child(name).Exists()
	return j.becomes(name, want, parent, parentType) && (droppedHere || !j.isOwned(func(id owners.ID) bool { return id != j.goal.self }, true))
}
