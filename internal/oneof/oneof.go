// Package oneof says which fields of a type exclude each other. The generator
// and the runtime share it, because k8s.io/api marks few of its one-ofs, and
// code from the first release has none in its schema.
package oneof

import (
	"slices"
	"strings"

	"github.com/applygen/applygen/internal/schema"
)

// In returns the one-ofs of an object's type. Those of a built-in type may have
// members that this version of it lacks. The caller must not change them.
func In(t *schema.Type) []schema.OneOf {
	if t = t.Resolve(); t == nil {
		return nil
	}
	if len(t.OneOfs) > 0 {
		return t.OneOfs
	}
	oneOfs, _ := BuiltIn(t.Name)
	return oneOfs
}

// BuiltIn returns the one-ofs of the type with a name in a schema, and whether
// that is a type of k8s.io/api.
func BuiltIn(definition string) (_ []schema.OneOf, isBuiltIn bool) {
	name, isBuiltIn := strings.CutPrefix(definition, "io.k8s.api.")
	if !isBuiltIn {
		return nil, false
	}
	// What follows group, version and type names a variant, as in a custom resource.
	for strings.Count(name, ".") > 2 {
		name = name[:strings.LastIndexByte(name, '.')]
	}
	return Table()[name], true
}

// Excludes reports whether a field shares a one-of with another field that is set.
func Excludes(oneOfs []schema.OneOf, field string, isSet func(field string) bool) bool {
	return slices.ContainsFunc(oneOfs, func(o schema.OneOf) bool {
		return o.Has(field) && slices.ContainsFunc(o.Members, func(other string) bool { return other != field && isSet(other) })
	})
}
