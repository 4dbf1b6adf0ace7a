package apply

import (
	"cmp"
	"fmt"
	"reflect"

	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/applygen/applygen/apply/internal/builder"
	"github.com/applygen/applygen/apply/internal/builtin"
	"github.com/applygen/applygen/apply/internal/manifest"
	"github.com/applygen/applygen/apply/internal/overlay"
	"github.com/applygen/applygen/internal/schema"
)

// Merge lays each overlay in turn over base, and returns a new value of base's
// type that shares nothing with them. They are builders of one type, or
// manifests of one kind. A nil overlay says nothing.
//
// It merges as a server does: keyed lists by their keys, sets by value, granular
// maps and structs by key, and atomic values whole. The later input wins. A
// tombstone removes the earlier value and stays in the result, a value lifts an
// earlier tombstone, and a member of a one-of replaces any other. Items keep
// their order, and new ones follow.
//
// To mix manifests, our builders and client-go's, make T an interface. For a custom
// kind one input must bring the schema: our builder, or a manifest that an
// applier has resolved.
func Merge[T any](base T, overlays ...T) (merged T, err error) {
	inputs := []any{base}
	for _, input := range overlays {
		inputs = append(inputs, input)
	}
	result, err := merge(inputs)
	if err != nil {
		return merged, err
	}
	if merged, ok := result.(T); ok && reflect.TypeOf(base).Kind() == reflect.Pointer {
		return merged, nil
	}
	return reflect.ValueOf(result).Elem().Interface().(T), nil
}

func merge(inputs []any) (merged any, err error) {
	var t *schema.Type
	for i, input := range inputs {
		if i > 0 && isNil(input) {
			continue
		}
		if err := Validate(input); err != nil {
			return nil, fmt.Errorf("%s: %w", nameOfInput(i), err)
		}
		if t, err = commonType(t, input); err != nil {
			return nil, fmt.Errorf("%s: %w", nameOfInput(i), err)
		}
	}
	if m, ok := pointerTo(inputs[0]).(*Manifest); ok {
		merged = m.DeepCopy()
	} else {
		merged = builder.DeepCopy(pointerTo(inputs[0]))
	}
	for i, input := range inputs {
		if i > 0 && !isNil(input) {
			if err := layOver(merged, pointerTo(input), t); err != nil {
				return nil, fmt.Errorf("%s: %w", nameOfInput(i), err)
			}
		}
	}
	return merged, nil
}

func layOver(merged, input any, t *schema.Type) error {
	if reflect.TypeOf(input) == reflect.TypeOf(merged) && !isManifest(merged) {
		return builder.Overlay(merged, input, t)
	}
	text, err := overlay.Text(input, t)
	if err != nil {
		return err
	}
	return overlay.Lay(merged, text, t)
}

func isManifest(cfg any) bool {
	m, _ := manifest.Of(cfg) // it was validated
	return m != nil
}

func nameOfInput(i int) string {
	if i == 0 {
		return "the base"
	}
	return fmt.Sprint("overlay ", i)
}

func isNil(cfg any) bool {
	v := reflect.ValueOf(cfg)
	return !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil()
}

func pointerTo(cfg any) any {
	v := reflect.ValueOf(cfg)
	if v.Kind() == reflect.Pointer {
		return cfg
	}
	pointer := reflect.New(v.Type())
	pointer.Elem().Set(v)
	return pointer.Interface()
}

// commonType adds what an input says of its type to what the earlier ones said.
func commonType(known *schema.Type, cfg any) (*schema.Type, error) {
	t, err := typeOf(cfg)
	switch {
	case err != nil || known == nil || t == known:
		return t, err
	case t == nil:
		return known, nil
	case t.Kind != "" && known.Kind != "" && (t.Kind != known.Kind || t.APIVersion != known.APIVersion):
		return nil, fmt.Errorf("a %s of %s cannot be merged into a %s of %s", t.Kind, t.APIVersion, known.Kind, known.APIVersion)
	case known.Name == "" && t.Name != "":
		return t, nil
	default:
		return known, nil
	}
}

// typeOf finds the schema of a builder or manifest. For an unknown kind that has
// no name, and describes only metadata.
func typeOf(cfg any) (*schema.Type, error) {
	if t := builder.Topology(cfg); t != nil {
		return t, nil
	}
	if m, _ := manifest.Of(cfg); m != nil && m.Type() != nil {
		return m.Type(), nil
	}
	if t := builtin.TypeOfBuilder(reflect.TypeOf(pointerTo(cfg)).Elem()); t != nil {
		return t, nil
	}
	text, err := Marshal(cfg)
	if err != nil {
		return nil, err
	}
	unknown := builtin.AnyKind()
	if err := utiljson.Unmarshal(text, &struct {
		APIVersion *string `json:"apiVersion"`
		Kind       *string `json:"kind"`
	}{&unknown.APIVersion, &unknown.Kind}); err != nil || unknown.Kind == "" {
		return nil, err
	}
	return cmp.Or(builtin.TypeOfKind(unknown.APIVersion, unknown.Kind), unknown), nil
}
