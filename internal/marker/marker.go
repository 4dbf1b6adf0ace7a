// Package marker spells the tombstone marker, as drafted in KEP-5051, and
// names the field manager that holds a tombstone's absence.
package marker

const (
	// Key is the key that makes a JSON object a marker.
	Key = "k8s_io__value"
	// Unset is the only value that Key takes.
	Unset = "unset"
	// SetValue is the key under which a set item's marker names the item.
	SetValue = "value"
	// Member is the marker as a member of a JSON object.
	Member = `"` + Key + `":"` + Unset + `"`

	// Annotation lists a manifest's tombstones as paths, one a line. It is never sent.
	Annotation = "applygen/unset"

	// Undeclared is the JSON name of a builder's map of the properties that its
	// schema allows but does not declare. The entries are encoded in its place.
	Undeclared = "k8s_io__undeclared"

	// StatePrefix starts the JSON name of the field that holds a builder's
	// tombstones. The rest of the name is the builder's name in the schema.
	StatePrefix = "tombstones:"

	// HolderSuffix turns a manager's name into that of the managedFields
	// entry that owns the manager's tombstoned paths.
	HolderSuffix = ":unset"
)
