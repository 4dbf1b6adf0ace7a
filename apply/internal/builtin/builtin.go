// Package builtin has all that is known about particular built-in kinds, as data.
// No other package of the runtime tests a kind's name.
package builtin

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"

	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/applygen/applygen/apply/internal/intent"
	"github.com/applygen/applygen/apply/internal/paths"
	"github.com/applygen/applygen/internal/schema"
)

// apiPrefix starts the names of k8s.io/api's types in a schema.
const apiPrefix = "io.k8s.api."

// Is reports whether a server is sure to store a kind by way of its Go type. The
// tags of a built-in kind prove nothing, since custom kinds carry them too.
func Is(kind *schema.Type) bool {
	return kind != nil && kind.BuiltIn && slices.ContainsFunc([]string{apiPrefix, "io.k8s.apiextensions-apiserver.", "io.k8s.kube-aggregator."},
		func(prefix string) bool { return strings.HasPrefix(kind.Name, prefix) })
}

// Of returns what is known of a kind, which for most is nothing.
func Of(kind runtimeschema.GroupKind) Kind { return kinds.Get()[kind.String()] }

// IsConfidential reports whether the value at a path, as package paths spells it, is
// not to be shown.
func (k Kind) IsConfidential(path string) bool {
	return slices.ContainsFunc(k.Confidential, func(start string) bool { return strings.HasPrefix(path, start) })
}

func fieldsOf(t *schema.Type) map[string]field {
	if t = t.Resolve(); t == nil {
		return nil
	}
	return fields.Get()[strings.TrimPrefix(t.Name, apiPrefix)]
}

// Default returns what a server gives a field that an object of type t lacks, in
// an object of the given kind. It is nil if there is none, or none is known. The
// caller must not change it.
func Default(kind, t *schema.Type, name string, sibling Siblings) any {
	if !Is(kind) && kind.BuiltIn {
		return nil // its schema has the zeros of Go for defaults, and its CRD may not
	}
	if fill := fieldsOf(t)[name].fill; fill != nil && Is(kind) {
		return fill(sibling)
	}
	return t.Field(name).DefaultValue()
}

// MayBePreserved reports whether a server may keep a field that a write drops.
func MayBePreserved(kind *schema.Type, path fieldpath.Path) bool {
	t := kind
	for _, element := range path {
		if element.FieldName != nil && Is(kind) && fieldsOf(t)[*element.FieldName].preserved {
			return true
		}
		t = t.At(element)
	}
	return false
}

// SaysImmutable reports whether a message of validation refuses any change.
func SaysImmutable(message string) bool {
	return slices.ContainsFunc(immutablePhrases[:], func(phrase string) bool { return strings.Contains(strings.ToLower(message), phrase) })
}

// AsStored restates an intent in terms of the fields that a server stores, since
// only those are owned, pruned and held as one expects.
func AsStored(in intent.Intent) (intent.Intent, error) {
	if !Is(in.Type) {
		return in, nil
	}
	aliases, values := fieldpath.NewSet(), in.Tree(in.Value)
	for _, path := range paths.List(in.Tombstones) {
		parent, last := path[:len(path)-1], path[len(path)-1]
		if name := fieldsOf(in.Type)[*path[0].FieldName].storedIn; name != "" {
			return in, fmt.Errorf("%s: the server moves %s into %s, so put the tombstone there", paths.Format(path), *path[0].FieldName, name)
		}
		if last.FieldName == nil {
			continue
		}
		if name := fieldsOf(in.Type.At(parent...))[*last.FieldName].alias; name != "" {
			if alias := append(parent.Copy(), fieldpath.FieldNameElement(name)); !values.Has(alias) {
				aliases.Insert(alias)
			}
		}
	}
	in.Tombstones = in.Tombstones.Union(aliases)
	for name, f := range fieldsOf(in.Type) {
		if f.storedIn != "" && in.Value[name] != nil {
			return fold(in, name, f.storedIn)
		}
	}
	return in, nil
}

// fold moves the entries of a write-only map to where the server stores them.
func fold(in intent.Intent, from, into string) (intent.Intent, error) {
	plain, _ := in.Value[from].(map[string]any)
	stored, _ := in.Value[into].(map[string]any)
	folded := make(map[string]any, len(plain)+len(stored))
	maps.Copy(folded, stored)
	for _, key := range slices.Sorted(maps.Keys(plain)) {
		if in.Tombstones.Has(paths.Of(into)) || in.Tombstones.Has(paths.Of(into, key)) {
			return in, fmt.Errorf("%s: the server stores this in %s, where it stands beside a tombstone; keep one", paths.Format(paths.Of(from, key)), into)
		}
		text, _ := plain[key].(string)
		folded[key] = base64.StdEncoding.EncodeToString([]byte(text))
	}
	in.Value = maps.Clone(in.Value)
	if delete(in.Value, from); len(folded) > 0 {
		in.Value[into] = folded
	}
	return in, nil
}

// StoredFields is AsStored for what a manager owns. Another client, or the first
// release, may have applied a write-only map as it is.
func StoredFields(kind *schema.Type, owned *fieldpath.Set) *fieldpath.Set {
	for name, f := range fieldsOf(kind) {
		if entries := paths.Below(owned, paths.Of(name)); f.storedIn != "" && !entries.Empty() {
			owned = owned.RecursiveDifference(fieldpath.NewSet(paths.Of(name))).Union(paths.Under(paths.Of(f.storedIn), entries))
		}
	}
	return owned
}

// OwnsWriteOnly reports whether StoredFields may change the field set with this text.
func OwnsWriteOnly(kind *schema.Type, fieldsV1 []byte) bool {
	for name, f := range fieldsOf(kind) {
		if f.storedIn != "" && bytes.Contains(fieldsV1, []byte(name)) {
			return true
		}
	}
	return false
}

// Definition is the kind whose objects define custom kinds.
var Definition = runtimeschema.GroupVersionKind{Group: "apiextensions.k8s.io", Version: "v1", Kind: "CustomResourceDefinition"}
