// Package applyimpl is what generated builders call. Nothing else should: its
// functions trust their arguments, which only generated signatures check.
//
// In every function b is a pointer to a builder, and path is the JSON names
// that lead to one of its fields, joined by commas.
package applyimpl

import (
	"maps"
	"reflect"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/applygen/applygen/apply/internal/builder"
	"github.com/applygen/applygen/internal/schema"
)

// SupportsGeneratedCodeV1 is mentioned by generated code, so that code which
// needs a newer runtime fails to compile with a telling name.
const SupportsGeneratedCodeV1 = true

// SupportsGeneratedCodeV2 is mentioned instead by code that needs what the
// first release lacked.
const SupportsGeneratedCodeV2 = true

// State holds a builder's tombstones and nulls.
type State = builder.State

// Schema is the merge schema of one output folder.
type Schema = schema.Schema

// The functions below are not inlined: thousands of methods call them, and
// inlining would add to every importer's compile time for no gain.

// Lift removes the tombstone or null of a field that was just assigned.
//
//go:noinline
func Lift(state *State, path string) {
	if state.Marks != nil {
		state.Lift(path)
	}
}

// Assigned is Lift for a list or map, given the pointer that was assigned. It keeps the
// tombstones of other elements, and uses only the type of b.
//
//go:noinline
func Assigned(b any, path string, state *State, pointer any) {
	if state.Marks != nil {
		builder.LiftElements(state, reflect.TypeOf(b), path, pointer, false)
	}
}

// Open returns the builder in a field, creating it if absent.
//
//go:noinline
func Open[T any](field **T) *T {
	if *field == nil {
		*field = new(T)
	}
	return *field
}

// Set stores a pointer in a field.
//
//go:noinline
func Set(b any, path string, pointer any) { builder.Set(b, path, pointer) }

// Add appends a slice to a list, or merges a map into a map.
//
//go:noinline
func Add(b any, path string, elements any) { builder.Add(b, path, elements) }

// AddStrings is Add for a map of strings, which it lets stay on the caller's stack.
//
//go:noinline
func AddStrings(state *State, path string, field *map[string]string, entries map[string]string) {
	if *field == nil && len(entries) > 0 {
		*field = make(map[string]string, len(entries))
	}
	if maps.Copy(*field, entries); state.Marks != nil {
		builder.LiftKeys(state, path, entries)
	}
}

// Append is Add for a list of values. It uses only the
// type of b, so that b may stay on the stack.
//
//go:noinline
func Append[T any](b any, path string, state *State, list *[]T, values []T) {
	if *list = append(*list, values...); state.Marks != nil && len(values) > 0 {
		builder.LiftElements(state, reflect.TypeOf(b), path, (*list)[len(*list)-len(values):], false)
	}
}

// AppendBuilders is Append for a list of builders.
//
//go:noinline
func AppendBuilders[T any](b any, path string, state *State, list *[]T, values []*T) {
	start := len(*list)
	if start < cap(*list) && builder.IsTaken(&(*list)[:start+1][start]) {
		*list = (*list)[:start:start]
	}
	items, end := append(*list, make([]T, len(values))...), start
	for _, value := range values {
		if value != nil {
			items[end] = *value
			end++
		}
	}
	if *list = items[:end]; end < len(items) || state.Marks != nil && end > start {
		builder.LiftElements(state, reflect.TypeOf(b), path, items[start:end], end < len(items))
	}
}

// Replace makes a list or map hold the given elements and no tombstones.
//
//go:noinline
func Replace(b any, path string, elements any) { builder.Replace(b, path, elements) }

// Child returns a pointer to the builder in a field, creating it if absent.
//
//go:noinline
func Child(b any, path string) any { return builder.Child(b, path, nil).Interface() }

// Item returns a pointer to a keyed item's builder, creating it if absent.
//
//go:noinline
func Item(b any, path string, keys ...any) any { return builder.Child(b, path, keys).Interface() }

// Edit calls a function with the result of Child, or of Item if there are keys.
//
//go:noinline
func Edit(b any, path string, edit any, keys ...any) { builder.Edit(b, path, edit, keys) }

// Null makes a field null.
//
//go:noinline
func Null(b any, path string) { builder.Null(b, path) }

// Unset gives a field a tombstone.
//
//go:noinline
func Unset(b any, path string) { builder.Unset(b, path) }

// UnsetKeys gives a tombstone to the map entry for each key in a slice.
//
//go:noinline
func UnsetKeys(b any, path string, keys any) { builder.UnsetKeys(b, path, keys) }

// UnsetItem gives a tombstone to the item of a set or keyed list.
//
//go:noinline
func UnsetItem(b any, path string, keys ...any) { builder.UnsetItem(b, path, keys) }

// Only gives tombstones to the other members of each one-of that a field is in,
// after the field was set, and sets their discriminators.
//
//go:noinline
func Only(b any, path string) { builder.Only(b, path) }

// Get returns a string field, or nil.
//
//go:noinline
func Get(b any, path string) *string { return builder.Get(b, path) }

// DeepCopy returns a pointer to a copy of a builder.
//
//go:noinline
func DeepCopy(b any) any { return builder.DeepCopy(b) }

// DeepCopyInto makes the builder that out points to a copy of b.
//
//go:noinline
func DeepCopyInto(b, out any) { builder.DeepCopyInto(b, out) }

// From fills an empty builder from the API value that obj points to.
//
//go:noinline
func From(b, obj any) { builder.From(b, obj) }

// Extract fills an empty builder with what a manager has applied to an object.
//
//go:noinline
func Extract(b, obj any, manager, subresource string, namespaced bool) error {
	return builder.Extract(b, obj, manager, subresource, namespaced)
}

// ExtractUnstructured is Extract for a kind that has no Go type.
//
//go:noinline
func ExtractUnstructured(b any, obj *unstructured.Unstructured, manager, subresource string, namespaced bool) error {
	return builder.ExtractUnstructured(b, obj, manager, subresource, namespaced)
}

// Marshal implements json.Marshaler for a kind.
//
//go:noinline
func Marshal(b any) ([]byte, error) { return builder.Encode(b, builder.InlineForServer) }

// Unmarshal implements json.Unmarshaler for a kind.
//
//go:noinline
func Unmarshal(b any, data []byte) error { return builder.DecodeReply(data, b) }
