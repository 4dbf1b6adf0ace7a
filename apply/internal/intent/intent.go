// Package intent is the one form that all that a user can say takes, whether it
// came from a builder or from a manifest, and has the functions on such values.
package intent

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/applygen/applygen/apply/internal/paths"
	"github.com/applygen/applygen/internal/jsontext"
	"github.com/applygen/applygen/internal/schema"
)

// Intent is values that must be there and paths that must not. It never changes.
type Intent struct {
	// Value is unstructured. It has no parents that hold nothing but tombstones.
	Value      map[string]any
	Tombstones *fieldpath.Set
	// Type is nil if it is not known.
	Type *schema.Type
}

// FromJSON returns the intent with a value that the builders' encoder has written.
func FromJSON(value []byte, tombstones *fieldpath.Set, t *schema.Type) (Intent, error) {
	read, err := jsontext.ReadValue(value)
	object, isObject := read.(map[string]any)
	if err == nil && !isObject {
		err = errors.New("the configuration is not an object")
	}
	return Intent{Value: object, Tombstones: tombstones, Type: t}, err
}

// Tree returns an object of the intent's type, for looking things up in.
func (in Intent) Tree(object map[string]any) *Tree { return &Tree{Value: object, Type: in.Type} }

// Metadata returns an object's metadata, or nil.
func Metadata(object map[string]any) map[string]any {
	metadata, _ := object["metadata"].(map[string]any)
	return metadata
}

// WithMetadata returns a shallow copy of an object, with its metadata edited.
func WithMetadata(object map[string]any, edit func(metadata map[string]any)) map[string]any {
	copied, metadata := make(map[string]any, len(object)+1), map[string]any{}
	maps.Copy(copied, object)
	maps.Copy(metadata, Metadata(object))
	edit(metadata)
	copied["metadata"] = metadata
	return copied
}

// CheckOwnable says why a path cannot have an owner of its own, if it cannot. Only
// such a path can be removed, held or released alone.
func (in Intent) CheckOwnable(path fieldpath.Path) error {
	for _, identity := range [...][]string{{"apiVersion"}, {"kind"}, {"metadata"}, {"metadata", "name"}, {"metadata", "namespace"}} {
		if in.Value["kind"] != nil && path.Equals(paths.Of(identity...)) {
			return errors.New("this identifies the object")
		}
	}
	t := in.Type
	for depth, element := range path {
		switch {
		case element.Index != nil, t != nil && !t.IsGranular() && !t.IsAssociative():
			return fmt.Errorf("it is inside %s, which is atomic", paths.Format(path[:depth]))
		case depth > 0 && element.FieldName != nil && slices.Contains(in.Type.At(path[:depth-1]...).ListKeys(), *element.FieldName):
			return errors.New("it is a key of its list; name the item")
		}
		t = t.At(element)
	}
	return nil
}
