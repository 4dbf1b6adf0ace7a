// Package owners reads and rewrites an object's managedFields: who owns which
// field in which API version, who holds an absence, and what a claim has moved.
package owners

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/applygen/applygen/apply/internal/paths"
	"github.com/applygen/applygen/internal/marker"
)

// KeeperSuffix names the entry that owns, between a claim and the hold, the
// parents of claimed fields. Without it the server would prune a parent in which
// nothing else has an owner, with all that is in it.
const KeeperSuffix = ":keep"

// ID is what a server tells entries apart by.
type ID struct {
	Manager     string
	Operation   metav1.ManagedFieldsOperationType
	Subresource string
	// APIVersion is empty for an applier, which has one entry for all versions.
	APIVersion string
}

// Applier returns the ID of what a manager has applied.
func Applier(manager, subresource string) ID {
	return ID{Manager: manager, Operation: metav1.ManagedFieldsOperationApply, Subresource: subresource}
}

// IDOf returns an entry's ID.
func IDOf(e metav1.ManagedFieldsEntry) ID {
	return ID{Manager: e.Manager, Operation: e.Operation, Subresource: e.Subresource}.In(e.APIVersion)
}

// In returns the ID that the same manager's entry has in an API version.
func (id ID) In(apiVersion string) ID {
	if !id.Applies() {
		id.APIVersion = apiVersion
	}
	return id
}

// Holder returns the entry that holds an applier's tombstones.
func (id ID) Holder() ID { return Applier(id.Manager+marker.HolderSuffix, id.Subresource) }

// Keeper returns the entry that an applier has while it removes fields.
func (id ID) Keeper() ID { return Applier(id.Manager+KeeperSuffix, id.Subresource) }

// Applies is false for the entries of updates and patches.
func (id ID) Applies() bool { return id.Operation == metav1.ManagedFieldsOperationApply }

// IsHolder reports whether the entry holds tombstones.
func (id ID) IsHolder() bool {
	return id.Applies() && strings.HasSuffix(id.Manager, marker.HolderSuffix)
}

// IsKeeper reports whether the entry is some applier's Keeper.
func (id ID) IsKeeper() bool { return id.Applies() && strings.HasSuffix(id.Manager, KeeperSuffix) }

// OwnsValues is false for holders and keepers.
func (id ID) OwnsValues() bool { return !id.IsHolder() && !id.IsKeeper() }

// Principal returns the manager for whom a holder or keeper acts.
func (id ID) Principal() string {
	if id.OwnsValues() {
		return id.Manager
	}
	return id.Manager[:strings.LastIndexByte(id.Manager, ':')]
}

// Any reports whether there is an entry that matches.
func Any(entries []metav1.ManagedFieldsEntry, matches func(ID) bool) bool {
	return slices.ContainsFunc(entries, func(e metav1.ManagedFieldsEntry) bool { return matches(IDOf(e)) })
}

// Entry is a decoded entry. Its set is never changed in place.
type Entry struct {
	APIVersion string
	// Time is left to the server in new entries. A server sorts entries by it and
	// writes when their order changes, so a holder must never have one.
	Time   *metav1.Time
	Fields *fieldpath.Set
}

// Table is an object's managedFields, without empty entries.
type Table map[ID]Entry

// Decode reads managedFields.
func Decode(entries []metav1.ManagedFieldsEntry) (Table, error) {
	table := make(Table, len(entries))
	for _, e := range entries {
		fields := fieldpath.NewSet()
		if e.FieldsV1 != nil {
			if err := fields.FromJSON(bytes.NewReader(Raw(e))); err != nil {
				return nil, fmt.Errorf("the managedFields entry of %q: %w", e.Manager, err)
			}
		}
		table.Add(IDOf(e), Entry{APIVersion: e.APIVersion, Time: e.Time, Fields: fields})
	}
	return table, nil
}

// Raw returns the text of an entry's field set. Use it in place of the field
// FieldsV1.Raw, which apimachinery v0.38 lacks.
func Raw(e metav1.ManagedFieldsEntry) []byte {
	if e.FieldsV1 == nil || e.FieldsV1.Size() == 0 {
		return []byte("{}")
	}
	text, err := e.FieldsV1.MarshalJSON()
	if err != nil {
		return []byte(e.FieldsV1.String()) // damaged CBOR, which no parser will take
	}
	return text
}

// FieldsV1 is the inverse of Raw.
func FieldsV1(text []byte) *metav1.FieldsV1 {
	fields := &metav1.FieldsV1{}
	_ = fields.UnmarshalJSON(text) // only copies
	return fields
}

// Encode is the inverse of Decode.
func (t Table) Encode() ([]metav1.ManagedFieldsEntry, error) {
	var entries []metav1.ManagedFieldsEntry
	for _, id := range t.IDs() {
		text, err := t[id].Fields.ToJSON()
		if err != nil {
			return nil, fmt.Errorf("the managedFields entry of %q: %w", id.Manager, err)
		}
		e := header(id, t[id])
		e.FieldsType, e.FieldsV1 = "FieldsV1", FieldsV1(text)
		entries = append(entries, e)
	}
	return entries, nil
}

func header(id ID, e Entry) metav1.ManagedFieldsEntry {
	return metav1.ManagedFieldsEntry{Manager: id.Manager, Operation: id.Operation, Subresource: id.Subresource, APIVersion: e.APIVersion, Time: e.Time}
}

// IDs lists the entries in a fixed order.
func (t Table) IDs() []ID {
	return slices.SortedFunc(maps.Keys(t), func(a, b ID) int {
		return cmp.Or(cmp.Compare(a.Operation, b.Operation), cmp.Compare(a.Manager, b.Manager),
			cmp.Compare(a.APIVersion, b.APIVersion), cmp.Compare(a.Subresource, b.Subresource))
	})
}

// Fields returns an owner's set, which is empty if it has no entry.
func (t Table) Fields(id ID) *fieldpath.Set {
	if e, ok := t[id]; ok {
		return e.Fields
	}
	return fieldpath.NewSet()
}

// Add gives fields to an owner. The version and time count only in a new entry.
func (t Table) Add(id ID, e Entry) {
	if old, ok := t[id]; ok {
		e = old.With(old.Fields.Union(e.Fields))
	}
	if !e.Fields.Empty() {
		t[id] = e
	}
}

// With returns the entry with other fields.
func (e Entry) With(fields *fieldpath.Set) Entry {
	e.Fields = fields
	return e
}

// Remove takes fields from an owner.
func (t Table) Remove(id ID, fields *fieldpath.Set) {
	if e, ok := t[id]; ok {
		delete(t, id)
		t.Add(id, e.With(e.Fields.Difference(fields)))
	}
}

// Where returns a new table of the entries that match.
func (t Table) Where(matches func(ID) bool) Table {
	kept := maps.Clone(t)
	maps.DeleteFunc(kept, func(id ID, _ Entry) bool { return !matches(id) })
	return kept
}

// Minus returns what each owner has in t and lacks in other.
func (t Table) Minus(other Table) Table {
	difference := maps.Clone(t)
	for id, e := range t {
		if other[id].APIVersion == e.APIVersion {
			difference.Remove(id, other.Fields(id))
		}
	}
	return difference
}

// Equal ignores the entries' times.
func (t Table) Equal(other Table) bool {
	return maps.EqualFunc(t, other, func(a, b Entry) bool { return a.APIVersion == b.APIVersion && a.Fields.Equals(b.Fields) })
}

// ValueOwners returns those that own a value at or below path.
func (t Table) ValueOwners(path fieldpath.Path) (ids []ID) {
	for id, e := range t {
		if id.OwnsValues() && paths.Reaches(e.Fields, path) {
			ids = append(ids, id)
		}
	}
	return ids
}

// OtherVersions lists the API versions that entries have, apart from one.
func (t Table) OtherVersions(apiVersion string) (versions []string) {
	for _, e := range t {
		if e.APIVersion != apiVersion {
			versions = append(versions, e.APIVersion)
		}
	}
	slices.Sort(versions)
	return slices.Compact(versions)
}

// Relabelled returns the table with the entries of some versions in another.
func (t Table) Relabelled(from []string, to string) Table {
	result := make(Table, len(t))
	for _, id := range t.IDs() {
		e := t[id]
		if slices.Contains(from, e.APIVersion) {
			id, e.APIVersion = id.In(to), to
		}
		result.Add(id, e)
	}
	return result
}
