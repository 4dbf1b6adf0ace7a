package owners

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/applygen/applygen/apply/internal/paths"
)

// What a claim moves is noted in managedFields itself, in the same write, so that
// it can be put back after any failure and by any later process. A note is a
// field set below one of these names and the header of the entry that it is
// about. No object has such a field, so a server carries notes along and they
// keep nothing alive.
const (
	notePrefix = "k8s_io__"
	// These are in the claimant's own entry. Its apply replaces that, so they are
	// there exactly as long as the claim has had no effect. What is taken goes to the
	// claimant or its keeper, and what is dropped goes to nobody.
	noteGiven   = notePrefix + "given"
	noteTaken   = notePrefix + "taken"
	noteDropped = notePrefix + "dropped"
	// This one is in the claimant's keeper, and lists holds that it must restore.
	noteAside = notePrefix + "aside"
)

func note(topic string, id ID, e Entry) *fieldpath.Set {
	label, _ := json.Marshal(header(id, e)) // strings and a time always encode
	return paths.Under(paths.Of(topic, string(label)), e.Fields)
}

// notes reads the notes on a topic in an entry.
func (t Table) notes(in ID, topic string) Table {
	found, labelled := Table{}, paths.Below(t.Fields(in), paths.Of(topic))
	labelled.Children.Iterate(func(label fieldpath.PathElement) {
		var h metav1.ManagedFieldsEntry
		if label.FieldName != nil && json.Unmarshal([]byte(*label.FieldName), &h) == nil {
			found.Add(IDOf(h), Entry{APIVersion: h.APIVersion, Time: h.Time, Fields: labelled.WithPrefix(label)})
		}
	})
	return found
}

// WithoutNotes returns the paths in a set that are an object's.
func WithoutNotes(fields *fieldpath.Set) *fieldpath.Set {
	return fields.RecursiveDifference(fieldpath.NewSet(paths.Of(noteGiven), paths.Of(noteTaken), paths.Of(noteDropped), paths.Of(noteAside)))
}

// IsInterrupted reports whether an applier has a removal that is not finished.
func IsInterrupted(entries []metav1.ManagedFieldsEntry, self ID) bool {
	return slices.ContainsFunc(entries, func(e metav1.ManagedFieldsEntry) bool {
		id := IDOf(e)
		return id == self && hasNote(Raw(e)) || id.IsKeeper() && id == self.Keeper()
	})
}

// hasNote looks for the end of the prefix first, because its start is everywhere.
func hasNote(fields []byte) bool {
	return bytes.Contains(fields, []byte(notePrefix[len(notePrefix)-2:])) && bytes.Contains(fields, []byte(FieldStep+notePrefix))
}

// SetAside takes holds from a holder until self finishes or undoes its claim.
func (t Table) SetAside(self, holder ID, holds *fieldpath.Set) {
	e := t[holder]
	t.Remove(holder, holds)
	t.Add(self.Keeper(), Entry{APIVersion: e.APIVersion, Fields: note(noteAside, holder, e.With(holds))})
}

// ForgetAside keeps holds that others have set aside from coming back, because
// their holder has since said what it wants.
func (t Table) ForgetAside(holder ID) {
	for keeper := range t.Where(ID.IsKeeper) {
		if e, ok := t.notes(keeper, noteAside)[holder]; ok {
			t.Remove(keeper, note(noteAside, holder, e))
		}
	}
}

// IsSetAside reports whether a claim may have set some of a holder's holds aside.
func IsSetAside(entries []metav1.ManagedFieldsEntry, holder ID) bool {
	if !Any(entries, ID.IsKeeper) {
		return false
	}
	table, err := Decode(entries)
	rest := maps.Clone(table)
	rest.ForgetAside(holder)
	return err != nil || !rest.Equal(table)
}

// WithNotes returns the claim t with the notes by which Undo gets back to before.
func (t Table) WithNotes(before Table, self ID, apiVersion string) Table {
	given := t.Minus(before)
	delete(given, self.Keeper())
	// A server widens a path inside an atomic value to the whole value.
	given.Add(self, t[self].With(paths.Ancestors(given.Fields(self)).Difference(before.Fields(self))))
	dropped, taken := before.Minus(t).Minus(t.notes(self.Keeper(), noteAside)), Table{}
	for id, e := range dropped.Where(ID.OwnsValues) {
		taken.Add(id, e.With(e.Fields.Intersection(t.claimedBy(self))))
	}
	notes := fieldpath.NewSet()
	for topic, moved := range map[string]Table{noteGiven: given, noteTaken: taken, noteDropped: dropped.Minus(taken)} {
		for id, e := range moved {
			notes = notes.Union(note(topic, id, e))
		}
	}
	noted := maps.Clone(t)
	noted.Add(self, Entry{APIVersion: apiVersion, Fields: notes})
	return noted
}

// Undo returns the table without what self has left in it: a claim that had no
// effect is given back, and holds that were set aside are restored. It is right
// whatever others did meanwhile. Exists says whether the object has a path.
func (t Table) Undo(self ID, exists func(fieldpath.Path) bool) Table {
	result := maps.Clone(t)
	delete(result, self.Keeper())
	delete(result, self)
	result.Add(self, t[self].With(WithoutNotes(t.Fields(self))))
	for id, e := range t.notes(self, noteGiven) {
		result.Remove(id, e.Fields)
	}
	for id, e := range t.notes(self, noteTaken) {
		// The server has taken from self whatever somebody has changed since.
		result.restore(id, e.With(e.Fields.Intersection(t.claimedBy(self))))
	}
	dropped := t.notes(self, noteDropped)
	for id, e := range dropped.Where(ID.OwnsValues) {
		result.restore(id, e)
	}
	for _, holds := range []Table{dropped.Where(ID.IsHolder), t.notes(self.Keeper(), noteAside)} {
		for id, e := range holds {
			result.restore(id, e.With(result.Uncontested(e.Fields, exists)))
		}
	}
	return result
}

func (t Table) claimedBy(self ID) *fieldpath.Set {
	return t.Fields(self).Union(t.Fields(self.Keeper()))
}

// restore adds fields to an entry, unless that has moved to another version.
func (t Table) restore(id ID, e Entry) {
	if now, ok := t[id]; !ok || now.APIVersion == e.APIVersion {
		t.Add(id, e)
	}
}

// Uncontested returns the paths that can be held: absent, or nobody's value.
func (t Table) Uncontested(set *fieldpath.Set, exists func(fieldpath.Path) bool) *fieldpath.Set {
	return paths.Filter(set, func(path fieldpath.Path) bool { return !exists(path) || len(t.ValueOwners(path)) == 0 })
}

// AtRest returns entries in which self's values and holds are as it left them,
// though a claim by anybody may be under way.
func AtRest(entries []metav1.ManagedFieldsEntry, self ID) ([]metav1.ManagedFieldsEntry, error) {
	if !Any(entries, ID.IsKeeper) && !IsInterrupted(entries, self) {
		return entries, nil
	}
	table, err := Decode(entries)
	if err != nil {
		return nil, err
	}
	absent := func(fieldpath.Path) bool { return false }
	table = table.Undo(self, absent)
	for keeper := range table.Where(ID.IsKeeper) {
		table = table.Undo(Applier(keeper.Principal(), keeper.Subresource), absent)
	}
	return table.Encode()
}
