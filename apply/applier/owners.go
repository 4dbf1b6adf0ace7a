package applier

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	table "github.com/applygen/applygen/apply/internal/owners"
	"github.com/applygen/applygen/internal/marker"
)

// keeperSuffix names the entry that owns, between the claim and the hold, the
// parents of claimed fields. Without it the server would prune a parent in
// which nothing else has an owner, with all that is in it.
const keeperSuffix = ":keep"

// ownerID is what a server tells managedFields entries apart by.
type ownerID struct {
	manager     string
	operation   metav1.ManagedFieldsOperationType
	subresource string
	// apiVersion is empty for an applier, which has one entry for all versions.
	apiVersion string
}

func applyOwner(manager, subresource string) ownerID {
	return ownerID{manager: manager, operation: metav1.ManagedFieldsOperationApply, subresource: subresource}
}

func idOf(e metav1.ManagedFieldsEntry) ownerID {
	id := ownerID{manager: e.Manager, operation: e.Operation, subresource: e.Subresource}
	if e.Operation != metav1.ManagedFieldsOperationApply {
		id.apiVersion = e.APIVersion
	}
	return id
}

func (id ownerID) isHolder() bool {
	return id.operation == metav1.ManagedFieldsOperationApply && strings.HasSuffix(id.manager, marker.HolderSuffix)
}

// ownsValues is false for the entries that appliers keep their books in.
func (id ownerID) ownsValues() bool {
	isKeeper := id.operation == metav1.ManagedFieldsOperationApply && strings.HasSuffix(id.manager, keeperSuffix)
	return !isKeeper && !id.isHolder()
}

// entry is a decoded managedFields entry. Its set is never changed in place.
type entry struct {
	apiVersion string
	time       *metav1.Time
	fields     *fieldpath.Set
}

// owners is an object's managedFields, without empty entries.
type owners map[ownerID]entry

func decodeOwners(encoded []metav1.ManagedFieldsEntry) (owners, error) {
	decoded := make(owners, len(encoded))
	for _, e := range encoded {
		fields := fieldpath.NewSet()
		if e.FieldsV1 != nil {
			if err := fields.FromJSON(bytes.NewReader(table.Raw(e))); err != nil {
				return nil, fmt.Errorf("the managedFields entry of %q: %w", e.Manager, err)
			}
		}
		decoded.put(idOf(e), entry{apiVersion: e.APIVersion, time: e.Time, fields: fields})
	}
	return decoded, nil
}

func (o owners) encode() ([]metav1.ManagedFieldsEntry, error) {
	var encoded []metav1.ManagedFieldsEntry
	for id, e := range o {
		text, err := e.fields.ToJSON()
		if err != nil {
			return nil, fmt.Errorf("the managedFields entry of %q: %w", id.manager, err)
		}
		encoded = append(encoded, metav1.ManagedFieldsEntry{
			Manager: id.manager, Operation: id.operation, Subresource: id.subresource,
			APIVersion: e.apiVersion, Time: e.time, FieldsType: "FieldsV1", FieldsV1: table.FieldsV1(text),
		})
	}
	slices.SortFunc(encoded, func(a, b metav1.ManagedFieldsEntry) int {
		return cmp.Or(cmp.Compare(a.Operation, b.Operation), cmp.Compare(a.Manager, b.Manager),
			cmp.Compare(a.APIVersion, b.APIVersion), cmp.Compare(a.Subresource, b.Subresource))
	})
	return encoded, nil
}

// fields returns an owner's set, which is empty if it has no entry.
func (o owners) fields(id ownerID) *fieldpath.Set {
	if e, ok := o[id]; ok {
		return e.fields
	}
	return fieldpath.NewSet()
}

func (o owners) put(id ownerID, e entry) {
	if e.fields.Empty() {
		delete(o, id)
	} else {
		o[id] = e
	}
}

// add gives fields to an owner. The version counts only if its entry is new.
func (o owners) add(id ownerID, apiVersion string, fields *fieldpath.Set) {
	e, ok := o[id]
	if !ok {
		// A server sorts entries by time, and writes when their order changes. A
		// holder has none, so that its manager never overtakes it.
		if e.apiVersion = apiVersion; id.ownsValues() {
			e.time = ptr.To(metav1.Now())
		}
	}
	e.fields = o.fields(id).Union(fields)
	o.put(id, e)
}

func (o owners) remove(id ownerID, fields *fieldpath.Set) {
	if e, ok := o[id]; ok {
		e.fields = e.fields.Difference(fields)
		o.put(id, e)
	}
}

// minus returns what each owner has in o and lacks in other.
func (o owners) minus(other owners) owners {
	difference := maps.Clone(o)
	for id, e := range o {
		if other[id].apiVersion == e.apiVersion {
			difference.remove(id, other.fields(id))
		}
	}
	return difference
}

// equal ignores the entries' times.
func (o owners) equal(other owners) bool {
	return maps.EqualFunc(o, other, func(a, b entry) bool { return a.apiVersion == b.apiVersion && a.fields.Equals(b.fields) })
}

// valueOwners returns those that own a value at or below path.
func (o owners) valueOwners(path fieldpath.Path) []ownerID {
	var ids []ownerID
	for id, e := range o {
		if id.ownsValues() && reaches(e.fields, path) {
			ids = append(ids, id)
		}
	}
	return ids
}

func hasEntry(encoded []metav1.ManagedFieldsEntry, matches func(ownerID) bool) bool {
	return slices.ContainsFunc(encoded, func(e metav1.ManagedFieldsEntry) bool { return matches(idOf(e)) })
}

// isBookkeeping reports whether id is the manager's holder or keeper.
func (r *request) isBookkeeping(id ownerID) bool { return id == r.holder() || id == r.keeper() }

func (r *request) adopts(id ownerID) bool {
	return id.operation == metav1.ManagedFieldsOperationUpdate && id.subresource == r.subresource && slices.Contains(r.adopt, id.manager)
}
